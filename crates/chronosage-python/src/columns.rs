//! The choice of a data frame's columns.

use std::collections::BTreeMap;

use chronosage::{Preparation, Settings};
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
    /// Those of the date, id, group and label that there are.
    roles: BTreeMap<&'static str, usize>,
    /// The further ones that were asked for, by the name that they were asked for under.
    others: BTreeMap<String, usize>,
    /// Those in which a fit looks for the rows' sources.
    spare: Vec<usize>,
    /// The names of the text and the date, if their content picked them.
    picked: (Option<String>, Option<String>),
    description: String,
}

impl From<chronosage::Columns> for Columns {
    fn from(found: chronosage::Columns) -> Self {
        let roles = [("date", found.date), ("id", found.id), ("group", found.group), ("label", found.label)];
        Self {
            description: found.describe(),
            text: found.text,
            shorter: found.shorter,
            roles: roles.into_iter().filter_map(|(role, column)| Some((role, column?))).collect(),
            others: found.other_names.into_iter().zip(found.others).collect(),
            spare: found.spare,
            picked: (found.picked.text, found.picked.date),
        }
    }
}

#[pyfunction]
pub fn find_columns(
    sample: Sample,
    input: &str,
    preparation: &str,
    settings: &str,
    has_dates: bool,
) -> PyResult<Columns> {
    let mut preparation: Preparation = parse(preparation)?;
    preparation.require_dates = parse::<Settings>(settings)?.needs_dates();
    preparation.columns_in(&sample.into(), &parse(input)?, has_dates).map(Columns::from).map_err(raise)
}
