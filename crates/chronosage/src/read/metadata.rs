//! A table about texts that are kept elsewhere.

use std::path::{Path, PathBuf};

use super::record::Record;
use super::sink::{Picked, Sink};
use crate::error::Result;

#[derive(Default)]
pub struct Metadata {
    pub path: PathBuf,
    rows: Vec<Row>,
    pub columns: String,
    pub other_names: Vec<String>,
}

struct Row {
    file: String,
    date: String,
    id: String,
    group: String,
    label: String,
    others: Vec<String>,
}

impl Metadata {
    pub fn new(path: &Path) -> Self {
        Self { path: path.to_owned(), ..Self::default() }
    }

    pub fn has_dates(&self) -> bool {
        self.columns.contains("date \"")
    }

    /// What each row calls its text: its file if the table has such a column, or else its id.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.rows.iter().map(|row| if row.file.is_empty() { &row.id[..] } else { &row.file })
    }

    /// A text with the cells of its row, if it has one.
    pub fn record<'a>(&'a self, row: Option<usize>, text: &'a str) -> (Record<'a>, Vec<&'a str>) {
        let Some(Row { date, id, group, label, others, .. }) = row.map(|row| &self.rows[row]) else {
            return (Record { text, ..Record::default() }, Vec::new());
        };
        (Record { text, date, id, group, label }, others.iter().map(String::as_str).collect())
    }
}

impl Sink for Metadata {
    fn start_table(&mut self, columns: &str, _: Picked) -> Result<()> {
        self.columns = format!("{} in {}", columns.replacen("text ", "file ", 1), self.path.display());
        Ok(())
    }

    fn name_others(&mut self, names: Vec<String>) {
        self.other_names = names;
    }

    fn take(&mut self, record: Record, others: &[&str]) -> Result<()> {
        self.rows.push(Row {
            file: record.text.trim().into(),
            date: record.date.into(),
            id: record.id.into(),
            group: record.group.into(),
            label: record.label.into(),
            others: others.iter().map(|&cell| cell.into()).collect(),
        });
        Ok(())
    }
}
