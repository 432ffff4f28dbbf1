//! Where a reader's records go.

use std::path::Path;

use super::record::Record;
use crate::error::Result;

/// The names of columns that were picked by their content.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Picked {
    /// Of the text.
    pub text: Option<String>,
    /// Of the date.
    pub date: Option<String>,
}

/// What receives the records of a file.
pub trait Sink {
    /// Announces a table before its records, with what is taken from where.
    fn start_table(&mut self, columns: &str, picked: Picked) -> Result<()>;
    /// Says which file the next records are from.
    fn start_file(&mut self, _file: &Path) {}
    /// Takes something that the user should be told.
    fn note(&mut self, _note: String) {}
    /// Names the further columns of the table that was just announced.
    fn name_others(&mut self, names: Vec<String>);
    /// `others` are the cells of those columns. Any that are missing at the end are empty.
    fn take(&mut self, record: Record, others: &[&str]) -> Result<()>;
}
