//! The choice of a data frame's columns.

use chronosage::Preparation;
use pyo3::prelude::*;

use crate::run::{parse, raise};

/// A header, each column's first cells, and whether those are all.
#[derive(FromPyObject)]
pub struct Sample(Vec<String>, Vec<Vec<String>>, bool);

impl From<Sample> for chronosage::Sample {
    fn from(Sample(header, columns, is_whole): Sample) -> Self {
        Self::new(header, columns, is_whole)
    }
}

#[pyclass(frozen, get_all, module = "chronosage._core")]
pub struct Columns {
    text: Vec<usize>,
    shorter: Vec<usize>,
    /// The date, id, group and label.
    others: Vec<Option<usize>>,
    /// The names of the text and the date, if their content picked them.
    picked: (Option<String>, Option<String>),
    description: String,
}

impl From<chronosage::Columns> for Columns {
    fn from(found: chronosage::Columns) -> Self {
        Self {
            description: found.describe(),
            text: found.text,
            shorter: found.shorter,
            others: vec![found.date, found.id, found.group, found.label],
            picked: (found.picked.text, found.picked.date),
        }
    }
}

#[pyfunction]
pub fn find_columns(
    sample: Sample,
    input: &str,
    preparation: &str,
    require_dates: bool,
    has_dates: bool,
) -> PyResult<Columns> {
    let preparation = Preparation { require_dates, ..parse(preparation)? };
    preparation.columns_in(&sample.into(), &parse(input)?, has_dates).map(Columns::from).map_err(raise)
}
