//! A fitted model.

use std::path::PathBuf;

use chronosage::tables::DocumentRow;
use chronosage::{Array, Evaluation, Report, Selection};
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyDict};

use crate::columns::{Columns, Sample};
use crate::options::{Told, told};
use crate::run::{Run, parse, raise};
use crate::table::columns;
use crate::texts::Texts;

type Table<'py> = Bound<'py, PyDict>;
/// The topic, and the length of lists.
type Selected = (Option<usize>, Option<usize>);
/// The first period and the last.
type Span = (Option<String>, Option<String>);

#[pyclass(frozen, module = "chronosage._core")]
pub struct Model(chronosage::Model);

impl Model {
    pub fn new(model: chronosage::Model) -> Self {
        Self(model)
    }

    fn between(&self, selected: Selected, (since, until): Span) -> PyResult<Selection> {
        selection(selected).between(&self.0, since.as_deref(), until.as_deref()).map_err(raise)
    }
}

fn selection((topic, top): Selected) -> Selection {
    let mut selection = Selection::default();
    selection.topic = topic;
    selection.top = top;
    selection
}

fn floats<'py>(py: Python<'py>, array: &Array) -> Bound<'py, PyByteArray> {
    PyByteArray::new(py, bytemuck::cast_slice(array.values()))
}

#[pymethods]
impl Model {
    #[new]
    fn from_bytes(py: Python, data: &[u8]) -> PyResult<Self> {
        py.detach(|| chronosage::Model::from_bytes(data)).map(Self).map_err(raise)
    }

    fn to_bytes(&self, py: Python) -> Vec<u8> {
        py.detach(|| self.0.to_bytes())
    }

    fn __getnewargs__(&self, py: Python) -> (Vec<u8>,) {
        (self.to_bytes(py),)
    }

    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> PyResult<Self> {
        py.detach(|| chronosage::Model::load(path)).map(Self).map_err(raise)
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(path)).map_err(raise)
    }

    fn export(&self, py: Python, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.export(path)).map_err(raise)
    }

    fn named(&self, names: Vec<(usize, String)>, path: Option<PathBuf>) -> PyResult<Self> {
        let mut model = self.0.clone();
        if let Some(path) = path { model.read_names(&path) } else { model.set_names(names) }
            .map_err(raise)?;
        Ok(Self(model))
    }

    /// The new model, what was read, and what is new.
    fn update(
        &self,
        py: Python,
        texts: &Texts,
        options: &str,
        run: Run,
    ) -> PyResult<(Self, Vec<String>, Vec<String>)> {
        let options = parse(options)?;
        let updated = run.watch(py, |runtime| texts.with(|texts| self.0.update(texts, &options, runtime)))?;
        Ok((Self(updated.model), updated.summary, updated.news))
    }

    fn level(&self, py: Python, name: &str, run: Run) -> PyResult<Self> {
        run.watch(py, |runtime| self.0.level(name, runtime)).map(Self)
    }

    fn info(&self) -> String {
        self.0.info().to_string()
    }

    fn summary(&self) -> Told {
        told(self.0.summary(), self.0.is_summary_notable())
    }

    fn has_text_labels(&self) -> bool {
        self.0.caller().has_text_labels
    }

    fn find_columns(&self, sample: Sample, input: &str, has_dates: bool) -> PyResult<Columns> {
        self.0.columns_in(&sample.into(), &parse(input)?, has_dates).map(Columns::from).map_err(raise)
    }

    fn topic_count(&self) -> usize {
        self.0.topic_count()
    }

    /// Words, periods, levels, classes, the words of a matrix's columns, or stop words.
    fn strings(&self, kind: &str) -> Vec<&str> {
        let listed = match kind {
            "words" => return self.0.vocabulary().collect(),
            "periods" => self.0.period_labels(),
            "levels" => self.0.levels(),
            "classes" => self.0.classes(),
            "matrix_words" => &self.0.caller().matrix_words,
            _ => self.0.stop_words(),
        };
        listed.iter().map(String::as_str).collect()
    }

    fn word_counts(&self) -> Vec<u32> {
        self.0.word_counts().to_vec()
    }

    fn topic_shares(&self) -> Vec<f64> {
        self.0.topic_shares()
    }

    fn word_probabilities<'py>(
        &self,
        py: Python<'py>,
        period: Option<usize>,
    ) -> PyResult<Bound<'py, PyByteArray>> {
        Ok(floats(py, &py.detach(|| self.0.word_probabilities(period)).map_err(raise)?))
    }

    fn row_shares<'py>(&self, py: Python<'py>) -> Option<(Bound<'py, PyByteArray>, Vec<u32>)> {
        self.0.row_shares().map(|(shares, lengths)| (floats(py, &shares), lengths.to_vec()))
    }

    fn topics<'py>(&self, py: Python<'py>, selected: Selected, ranking: &str) -> PyResult<Table<'py>> {
        columns(py, Some(&self.0), self.0.topics(selection(selected), parse(ranking)?).map_err(raise)?)
    }

    /// `words` are those to look up, or levels.
    fn table<'py>(
        &self,
        py: Python<'py>,
        name: &str,
        selected: Selected,
        words: Vec<String>,
        span: Span,
    ) -> PyResult<Table<'py>> {
        let model = &self.0;
        let selection = self.between(selected, span)?;
        match name {
            "story" => model.story(selection).map(|rows| columns(py, Some(model), rows)),
            "keywords" => model.keywords(selection).map(|rows| columns(py, Some(model), rows)),
            "eras" => model.eras(selection).map(|rows| columns(py, Some(model), rows)),
            "timeline" => model.timeline(selection).map(|rows| columns(py, Some(model), rows)),
            "periods" => model.periods(selection.top).map(|rows| columns(py, Some(model), rows)),
            "trends" => model.trends(selection).map(|rows| columns(py, Some(model), rows)),
            "changes" => model.changes(selection).map(|rows| columns(py, Some(model), rows)),
            "differences" => model
                .differences(words.first().map(String::as_str), selection)
                .map(|rows| columns(py, Some(model), rows)),
            "distance" => model.distance(&words, selection).map(|rows| columns(py, Some(model), rows)),
            "overall_distance" => model.overall_distance(&words).map(|rows| columns(py, Some(model), rows)),
            "word" => model.word(&words, selection).map(|rows| columns(py, Some(model), rows)),
            _ => model.documents(selection).map(|rows| columns(py, Some(model), rows)),
        }
        .map_err(raise)?
    }

    #[pyo3(name = "match")]
    fn match_topics<'py>(&self, py: Python<'py>, other: &Self, selected: Selected) -> PyResult<Table<'py>> {
        columns(
            py,
            Some(&self.0),
            py.detach(|| self.0.r#match(&other.0, selection(selected))).map_err(raise)?,
        )
    }

    fn names_table<'py>(&self, py: Python<'py>) -> PyResult<Table<'py>> {
        columns(py, None, self.0.names_table())
    }

    fn trends_by<'py>(
        &self,
        py: Python<'py>,
        column: String,
        is_mix_fixed: bool,
        texts: Option<&Texts>,
        selected: Selected,
        run: Run,
    ) -> PyResult<Table<'py>> {
        let model = &self.0;
        let selection = selection(selected);
        if is_mix_fixed {
            let rows = run.watch(py, |runtime| {
                Texts::with_any(texts, |texts| model.trends_at_fixed_mix(&column, texts, selection, runtime))
            })?;
            return columns(py, Some(model), rows);
        }
        let rows = run.watch(py, |runtime| {
            Texts::with_any(texts, |texts| model.trends_by(&column, texts, selection, runtime))
        })?;
        columns(py, Some(model), rows)
    }

    fn effects<'py>(
        &self,
        py: Python<'py>,
        on: Vec<String>,
        texts: Option<&Texts>,
        selected: Selected,
        run: Run,
    ) -> PyResult<Table<'py>> {
        let rows = run.watch(py, |runtime| {
            Texts::with_any(texts, |texts| self.0.effects(&on, texts, selection(selected), runtime))
        })?;
        columns(py, Some(&self.0), rows)
    }

    fn quotes<'py>(
        &self,
        py: Python<'py>,
        texts: &Texts,
        word: Option<&str>,
        selected: Selected,
        span: Span,
        run: Run,
    ) -> PyResult<Table<'py>> {
        let selection = self.between(selected, span)?;
        let rows =
            run.watch(py, |runtime| texts.with(|texts| self.0.quotes(texts, word, selection, runtime)))?;
        columns(py, Some(&self.0), rows)
    }

    fn transform<'py>(&self, py: Python<'py>, texts: &Texts, run: Run) -> PyResult<Bound<'py, PyByteArray>> {
        Ok(floats(py, &run.watch(py, |runtime| texts.with(|texts| self.0.transform(texts, runtime)))?))
    }

    fn infer<'py>(
        &self,
        py: Python<'py>,
        texts: &Texts,
        selected: Selected,
        run: Run,
    ) -> PyResult<Table<'py>> {
        let rows: Vec<DocumentRow> = run.watch(py, |runtime| {
            let mut rows = Vec::new();
            texts.with(|texts| {
                self.0.infer(texts, selection(selected), runtime, |row| {
                    rows.push(row);
                    Ok(())
                })
            })?;
            Ok(rows)
        })?;
        columns(py, Some(&self.0), rows)
    }

    /// The figures by model, topic or period, and the notes.
    fn evaluate<'py>(
        &self,
        py: Python<'py>,
        texts: (Option<PyRef<Texts>>, Option<PyRef<Texts>>),
        by: &str,
        ranking: &str,
        run: Run,
    ) -> PyResult<(Table<'py>, Vec<String>)> {
        let reference = texts.0.as_deref();
        let held_out = texts.1.as_deref();
        let ranking = parse(ranking)?;
        let quality = run.watch(py, |runtime| {
            Texts::with_any(reference, |reference| {
                Texts::with_any(held_out, |held_out| {
                    let mut evaluation = Evaluation::default();
                    evaluation.reference = reference;
                    evaluation.held_out = held_out;
                    evaluation.ranking = ranking;
                    evaluation.per_period = by == "period";
                    self.0.evaluate(evaluation, runtime)
                })
            })
        })?;
        let table = match by {
            "topic" => columns(py, Some(&self.0), quality.topics),
            "period" => columns(py, None, quality.periods),
            _ => columns(py, None, quality.metrics),
        };
        Ok((table?, quality.notes))
    }

    fn report(&self, py: Python, texts: Option<&Texts>, title: Option<&str>, run: Run) -> PyResult<String> {
        run.watch(py, |runtime| {
            Texts::with_any(texts, |texts| {
                let mut report = Report::default();
                report.texts = texts;
                report.title = title;
                self.0.report(report, runtime)
            })
        })
    }

    fn plot(
        &self,
        figure: &str,
        topics: Vec<usize>,
        top: Option<usize>,
        words: Vec<String>,
        span: Span,
    ) -> PyResult<String> {
        self.0.plot_topics(parse(figure)?, &topics, self.between((None, top), span)?, &words).map_err(raise)
    }
}
