//! Options from Python, and summaries for it.

use std::path::PathBuf;

use chronosage::tables::printable;
use chronosage::{Input, Preparation, Settings, StopWords};
use pyo3::prelude::*;
use serde_json::json;

use crate::run::{parse, raise};

/// The settings of the text pipeline as JSON, and the stop words: a file's name or a list.
#[derive(FromPyObject)]
pub struct Preparing(String, Option<Stops>);

#[derive(FromPyObject)]
enum Stops {
    File(PathBuf),
    List(Vec<String>),
}

impl Preparing {
    pub fn read(self, require_dates: bool) -> PyResult<Preparation> {
        let stop_words = match self.1 {
            None => StopWords::Usual,
            Some(Stops::File(path)) => StopWords::read(&path, None).map_err(raise)?,
            Some(Stops::List(words)) => StopWords::List(words),
        };
        let mut preparation: Preparation = parse(&self.0)?;
        preparation.stop_words = stop_words;
        preparation.require_dates = require_dates;
        Ok(preparation)
    }
}

/// The summary's lines, made safe for a terminal, and whether they hold anything that a user would not assume.
pub type Told = (Vec<String>, bool);

pub fn told(summary: Vec<String>, is_notable: bool) -> Told {
    (summary.iter().map(|line| printable(line).into_owned()).collect(), is_notable)
}

/// Every option with its default, by the group that it belongs to, as JSON.
#[pyfunction]
pub fn defaults() -> String {
    json!({ "settings": Settings::default(), "preparation": Preparation::default(), "input": Input::default() }).to_string()
}
