//! From the cells that a format yields to records.

use std::path::Path;

use super::columns::{Columns, Needs};
use super::{Input, MAX_RECORD_BYTES, Record, Sink, too_long};
use crate::error::{Error, Result};

/// The rows of one file.
pub struct Rows<'a> {
    pub path: &'a Path,
    pub input: &'a Input,
    pub needs: Needs<'a>,
    pub columns: Columns,
    sink: &'a mut dyn Sink,
    count: usize,
    text: String,
}

impl<'a> Rows<'a> {
    pub(super) fn new(path: &'a Path, input: &'a Input, needs: Needs<'a>, sink: &'a mut dyn Sink) -> Self {
        Self { path, input, needs, sink, columns: Columns::default(), count: 0, text: String::new() }
    }

    pub fn start(&mut self, header: Vec<String>) -> Result<()> {
        self.columns = Columns::choose(header, self.input, self.needs)?;
        self.announce(&self.columns.describe());
        Ok(())
    }

    /// Starts a file that has no columns.
    pub fn announce(&mut self, description: &str) {
        self.sink.start(self.path, description);
    }

    pub fn push<'c>(&mut self, cell: impl Fn(usize) -> &'c str) -> Result<()> {
        let mut joined = std::mem::take(&mut self.text);
        let text = match self.columns.text[..] {
            [only] => cell(only),
            _ => {
                joined.clear();
                self.columns.text.iter().for_each(|&column| joined.extend([cell(column), "\n"]));
                joined.trim_end()
            }
        };
        let Columns { date, id, group, label, .. } = self.columns;
        let [date, id, group, label] =
            [date, id, group, label].map(|column| column.map_or("", |column| cell(column).trim()));
        self.take(Record { text, date, id, group, label })?;
        self.text = joined;
        Ok(())
    }

    pub fn take(&mut self, record: Record) -> Result<()> {
        if record.text.len() > MAX_RECORD_BYTES {
            return Err(self.error(too_long()));
        }
        self.count += 1;
        self.sink.take(record)
    }

    /// An error in the row that is about to be pushed.
    pub fn error(&self, problem: impl Into<String>) -> Error {
        Error::input(problem).at_row(self.count + 1)
    }
}
