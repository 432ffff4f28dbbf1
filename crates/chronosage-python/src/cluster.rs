//! The parts of a fit on a cluster. An executor's task has one core.

use chronosage::distributed::{self, Passage, SlotCensus, WordUse};
use chronosage::{Input, Settings};
use pyo3::prelude::*;
use pyo3::pybacked::{PyBackedBytes, PyBackedStr};

use crate::Preparing;
use crate::model::Model;
use crate::run::{Run, parse, raise};
use crate::texts::Texts;

/// Slots, groups and bags.
type Passages = (Vec<u32>, Vec<Option<i64>>, Vec<PyBackedBytes>);
/// Rows, slots, the records' tokens, and bags.
type Encoded = (Vec<usize>, Vec<u32>, Vec<Option<u64>>, Vec<Vec<u8>>);

fn passages((slots, groups, bags): &Passages) -> Vec<Passage<'_>> {
    slots.iter().zip(groups).zip(bags).map(|((&slot, &group), bag)| Passage { slot, group, bag }).collect()
}

#[pyfunction]
pub fn check_for_cluster(preparation: Preparing, settings: &str) -> PyResult<()> {
    distributed::Driver::check(&preparation.read(false)?, &parse(settings)?).map_err(raise)
}

#[pyfunction]
pub fn survey_dates(texts: &Texts, preparation: &str) -> PyResult<Vec<(String, u64, u64)>> {
    let dates =
        distributed::survey_dates(&texts.records().map_err(raise)?, &texts.input, &parse(preparation)?)
            .map_err(raise)?;
    Ok(dates.into_iter().map(|(date, [rows, tokens])| (date, rows, tokens)).collect())
}

/// The date format with which any batch can be read alone.
#[pyfunction]
pub fn settle_dates(dates: Vec<PyBackedStr>, input: &str, preparation: &str) -> PyResult<Option<String>> {
    let dates: Vec<&str> = dates.iter().map(|date| &**date).collect();
    Ok(distributed::settle_dates(&dates, &parse(input)?, &parse(preparation)?).map_err(raise)?.date_format)
}

#[pyfunction]
pub fn add_sums(left: &[u8], right: &[u8]) -> PyResult<Vec<u8>> {
    distributed::add(left, right).map_err(raise)
}

#[pyclass(frozen, module = "chronosage._core")]
pub struct Task(distributed::Task);

#[pymethods]
impl Task {
    #[new]
    fn from_bytes(data: &[u8]) -> PyResult<Self> {
        distributed::Task::from_bytes(data).map(Self).map_err(raise)
    }

    fn count_words(&self, py: Python, texts: &Texts) -> PyResult<Vec<WordUse>> {
        Run::on_one_thread().watch(py, |runtime| self.0.count_words(&texts.records()?, runtime))
    }

    fn encode(&self, py: Python, texts: &Texts) -> PyResult<Encoded> {
        let encoded = Run::on_one_thread().watch(py, |runtime| self.0.encode(&texts.records()?, runtime))?;
        Ok(encoded
            .into_iter()
            .map(|passage| (passage.row, passage.slot, passage.tokens, passage.bag))
            .collect())
    }

    fn run(&self, py: Python, part: Passages) -> PyResult<Vec<u8>> {
        Run::on_one_thread().watch(py, |runtime| self.0.run(&passages(&part), runtime))
    }
}

#[pyclass(module = "chronosage._core")]
pub struct Driver(distributed::Driver);

#[pymethods]
impl Driver {
    #[new]
    fn new(
        py: Python,
        dates: Vec<(String, u64, u64)>,
        texts: Vec<PyBackedStr>,
        input: &str,
        preparation: Preparing,
        settings: &str,
        run: Run,
    ) -> PyResult<Self> {
        let dates: Vec<_> = dates.iter().map(|(date, rows, tokens)| (&date[..], [*rows, *tokens])).collect();
        let (texts, input, settings): (Vec<&str>, Input, Settings) =
            (texts.iter().map(|text| &**text).collect(), parse(input)?, parse(settings)?);
        let preparation = preparation.read(false)?;
        run.watch(py, |runtime| {
            distributed::Driver::new(&dates, &texts, &input, &preparation, &settings, runtime)
        })
        .map(Self)
    }

    fn word_limits(&self) -> (usize, Option<usize>) {
        self.0.word_limits()
    }

    fn set_vocabulary(&mut self, words: Vec<(String, u64)>) -> PyResult<()> {
        self.0
            .set_vocabulary(&words.iter().map(|(word, count)| (&word[..], *count)).collect::<Vec<_>>())
            .map_err(raise)
    }

    fn start(
        &mut self,
        py: Python,
        slots: Vec<(u32, u64, u64, u64, u64)>,
        groups: usize,
        sample: Passages,
        run: Run,
    ) -> PyResult<()> {
        let census = |(slot, rows, empty_rows, passages, tokens)| SlotCensus {
            slot,
            rows,
            empty_rows,
            passages,
            tokens,
        };
        let slots: Vec<_> = slots.into_iter().map(census).collect();
        run.watch(py, |runtime| self.0.start(&slots, groups, &passages(&sample), runtime))
    }

    fn task(&self, first_slot: usize, last_slot: usize) -> Vec<u8> {
        self.0.task(first_slot..last_slot + 1)
    }

    fn take(&mut self, py: Python, sums: &[u8], run: Run) -> PyResult<Option<Model>> {
        run.watch(py, |runtime| Ok(self.0.take(sums, runtime)?.map(Model::new)))
    }
}
