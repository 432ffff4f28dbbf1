//! The parts of a fit on a cluster. An executor's task has one core.

use chronosage::distributed::{self, Passage, Size, WordUse};
use chronosage::{Input, Settings};
use pyo3::prelude::*;
use pyo3::pybacked::{PyBackedBytes, PyBackedStr};
use pyo3::types::PyList;

use crate::model::Model;
use crate::options::Preparing;
use crate::run::{Run, parse, raise};
use crate::texts::Texts;

/// Slots, groups and bags.
type Passages = (Vec<u32>, Vec<Option<i64>>, Vec<PyBackedBytes>);
/// Rows, slots, whether each is cut, bags, and then the sizes' rows, empty rows, passages and tokens.
type Encoded = (Vec<usize>, Vec<u32>, Vec<bool>, Vec<Vec<u8>>, Vec<u64>, Vec<u64>, Vec<u64>, Vec<u64>);
/// A slot, and its rows, empty rows, passages and tokens.
type SlotSize = (u32, u64, u64, u64, u64);
/// Each distinct date with its rows and tokens, and each distinct level with its rows.
type Survey = (Vec<(String, u64, u64)>, Vec<(String, u64)>);
/// A key, a spelling, its tokens and its documents.
type Use = (String, String, u64, u64);

fn to_uses(uses: Vec<Use>) -> Vec<WordUse> {
    uses.into_iter()
        .map(|(key, spelling, tokens, documents)| WordUse { key, spelling, tokens, documents })
        .collect()
}

fn from_uses(uses: Vec<WordUse>) -> Vec<Use> {
    uses.into_iter().map(|one| (one.key, one.spelling, one.tokens, one.documents)).collect()
}

fn passages((slots, groups, bags): &Passages) -> Vec<Passage<'_>> {
    slots.iter().zip(groups).zip(bags).map(|((&slot, &group), bag)| Passage { slot, group, bag }).collect()
}

#[pyfunction]
pub fn check_for_cluster(preparation: Preparing, settings: &str) -> PyResult<()> {
    distributed::Planner::check(&preparation.read(false)?, &parse(settings)?).map_err(raise)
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

#[pyfunction]
pub fn count_words(py: Python, task: &[u8], texts: &Texts) -> PyResult<Vec<Use>> {
    Run::on_one_thread()
        .watch(py, |runtime| distributed::count_words(task, &texts.records()?, runtime))
        .map(from_uses)
}

#[pyfunction]
pub fn choose_words(py: Python, task: &[u8], uses: Vec<Use>) -> PyResult<Vec<Use>> {
    Run::on_one_thread()
        .watch(py, |runtime| distributed::choose_words(task, to_uses(uses), runtime))
        .map(from_uses)
}

#[pyfunction]
pub fn encode(py: Python, task: &[u8], texts: &Texts) -> PyResult<Encoded> {
    let encoded = Run::on_one_thread()
        .watch(py, |runtime| distributed::encode_by(task, &texts.records()?, &texts.levels()?, runtime))?;
    let flat = |distributed::Encoded { row, slot, size, is_cut, bag }| {
        (row, slot, is_cut, bag, size.rows, size.empty_rows, size.passages, size.tokens)
    };
    Ok(encoded.into_iter().map(flat).collect())
}

#[pyfunction]
pub fn run_part(py: Python, task: &[u8], part: Passages) -> PyResult<Vec<u8>> {
    Run::on_one_thread().watch(py, |runtime| distributed::run(task, &passages(&part), runtime))
}

#[pyclass(frozen, module = "chronosage._core")]
pub struct Planner(distributed::Planner);

#[pymethods]
impl Planner {
    #[new]
    fn new(
        py: Python,
        survey: Survey,
        texts: Vec<PyBackedStr>,
        input: &str,
        preparation: Preparing,
        settings: &str,
        run: Run,
    ) -> PyResult<Self> {
        let (dates, levels) = survey;
        let dates: Vec<_> = dates.iter().map(|(date, rows, tokens)| (&date[..], [*rows, *tokens])).collect();
        let levels: Vec<_> = levels.iter().map(|(level, rows)| (&level[..], *rows)).collect();
        let texts: Vec<&str> = texts.iter().map(|text| &**text).collect();
        let input: Input = parse(input)?;
        let settings: Settings = parse(settings)?;
        let preparation = preparation.read(false)?;
        run.watch(py, |runtime| {
            distributed::Planner::new(&dates, &texts, &input, &preparation, &settings, runtime)?
                .with_levels(&levels)
        })
        .map(Self)
    }

    fn task(&self) -> Vec<u8> {
        self.0.task()
    }

    fn with_words(&self, py: Python, uses: Vec<Use>, run: Run) -> PyResult<Driver> {
        run.watch(py, |runtime| self.0.with_words(to_uses(uses), runtime)).map(Driver)
    }
}

#[pyclass(frozen, module = "chronosage._core")]
pub struct Driver(distributed::Driver);

#[pymethods]
impl Driver {
    fn task(&self) -> Vec<u8> {
        self.0.task()
    }

    /// `census` has each slot's sizes, and the number of groups. `rounds` has each slice's first and last slot, and a
    /// function from their tasks to the sum.
    fn fit(
        &self,
        py: Python,
        census: (Vec<SlotSize>, usize),
        sample: Passages,
        rounds: (Vec<(usize, usize)>, Py<PyAny>),
        run: Run,
    ) -> PyResult<Model> {
        let (sizes, groups) = census;
        let size =
            |(slot, rows, empty_rows, passages, tokens)| (slot, Size { rows, empty_rows, passages, tokens });
        let sizes: Vec<_> = sizes.into_iter().map(size).collect();
        let (ends, run_round) = rounds;
        let slices: Vec<_> = ends.into_iter().map(|(first, last)| first..last + 1).collect();
        let run_round =
            |py: Python, tasks: Vec<Vec<u8>>| run_round.call1(py, (PyList::new(py, tasks)?,))?.extract(py);
        run.watch_rounds(py, run_round, |runtime, scheduler| {
            self.0.fit(&sizes, groups, &passages(&sample), &slices, scheduler, runtime).map(Model::new)
        })
    }
}
