//! The extension module. It converts between Python's values and the crate's, and decides nothing.

mod cluster;
mod columns;
mod model;
mod options;
mod run;
mod table;
mod texts;

use std::ffi::OsString;
use std::path::PathBuf;

use chronosage::{Codebook, Contest, Corpus, FileKind, Settings, StopWords};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use self::model::Model;
use self::options::{Preparing, Told, told};
use self::run::{Run, parse, raise};
use self::texts::Texts;

/// Returns the model, the summary and the cautions.
#[pyfunction]
fn fit(
    py: Python,
    texts: &Texts,
    preparation: Preparing,
    settings: &str,
    caller: &str,
    run: Run,
) -> PyResult<(Model, Told, Vec<String>)> {
    let settings: Settings = parse(settings)?;
    let preparation = preparation.read(settings.needs_dates())?;
    let has_keywords = !preparation.keywords.topics().is_empty();
    settings.check().and(settings.check_labels(texts.input.label.is_some(), has_keywords)).map_err(raise)?;
    let caller = parse(caller)?;
    run.watch(py, |runtime| {
        let corpus = texts.with(|texts| Corpus::new(texts, &preparation, runtime))?;
        let mut model = chronosage::Model::fit(&corpus, &settings, runtime)?;
        *model.caller_mut() = caller;
        Ok((
            Model::new(model),
            told(corpus.summary(), corpus.is_summary_notable()),
            corpus.cautions(&settings),
        ))
    })
}

/// The table, the recommended number of topics, whether time and the levels help, the summary and the figure.
type Compared<'py> = (Bound<'py, PyDict>, usize, Option<bool>, Option<bool>, Vec<String>, String);

#[pyfunction]
fn compare<'py>(
    py: Python<'py>,
    texts: &Texts,
    reference: Option<&Texts>,
    preparation: Preparing,
    contest: &str,
    run: Run,
) -> PyResult<(Compared<'py>, Told)> {
    let contest: Contest = parse(contest)?;
    let preparation = preparation.read(false)?;
    contest.check().map_err(raise)?;
    let (found, read) = run.watch(py, |runtime| {
        let corpus = texts.with(|texts| Corpus::new(texts, &preparation, runtime))?;
        let found =
            Texts::with_any(reference, |reference| corpus.compare(&contest, reference, runtime, &|_| ()))?;
        Ok((found, told(corpus.summary(), corpus.is_summary_notable())))
    })?;
    Ok((
        (
            table::columns(py, None, found.rows.clone())?,
            found.recommended_topics,
            found.time_helps,
            found.levels_help,
            found.summary.clone(),
            found.plot(),
        ),
        read,
    ))
}

/// The words of a file, or those between commas.
#[pyfunction]
fn stop_words(given: PathBuf) -> PyResult<Vec<String>> {
    StopWords::typed_or_read(&given, None).map_err(raise)
}

/// The topics of a file, with their keywords.
#[pyfunction]
fn read_keywords(path: PathBuf) -> PyResult<Vec<(String, Vec<String>)>> {
    Ok(Codebook::read(&path, None).map_err(raise)?.topics().to_vec())
}

/// The keywords of a list as it is typed.
#[pyfunction]
fn split_keywords(list: &str) -> Vec<String> {
    Codebook::split(list)
}

/// Refuses a path that a file of this kind may not take.
#[pyfunction]
fn check_output(kind: &str, path: PathBuf, inputs: Option<&Texts>) -> PyResult<()> {
    let sources = Texts::with_any(inputs, |texts| Ok(texts.map_or_default(chronosage::Texts::sources)));
    parse::<FileKind>(kind)?.check(&path, &sources.map_err(raise)?).map_err(raise)
}

/// Writes a report or a figure.
#[pyfunction]
fn save_text(py: Python, kind: &str, path: PathBuf, text: &str) -> PyResult<()> {
    let kind: FileKind = parse(kind)?;
    let save = || {
        if kind == FileKind::Figure { chronosage::save_figure(&path, text) } else { kind.save(&path, text) }
    };
    py.detach(save).map_err(raise)
}

/// Runs the command, and returns its exit status.
#[pyfunction]
fn command(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| chronosage::cli::run(arguments))
}

#[pymodule]
mod _core {
    #[pymodule_export]
    #[allow(non_upper_case_globals)]
    const __version__: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    const SAMPLE_ROWS: usize = chronosage::Sample::ROWS;
    #[pymodule_export]
    const SAMPLE_COLUMNS: usize = chronosage::Sample::COLUMNS;

    #[pymodule_export]
    use super::cluster::{
        Driver, Planner, add_sums, check_for_cluster, choose_words, count_words, encode, run_part,
        settle_dates, survey_dates,
    };
    #[pymodule_export]
    use super::columns::{Columns, find_columns};
    #[pymodule_export]
    use super::options::defaults;
    #[pymodule_export]
    use super::{
        Model, Texts, check_output, command, compare, fit, read_keywords, save_text, split_keywords,
        stop_words,
    };
}
