//! A table about texts that are kept elsewhere.

use std::path::{Path, PathBuf};

use super::batch::Picked;
use super::columns::Needs;
use super::rows::{Place, Rows};
use super::source::Content;
use super::{Input, Record, Sink};
use crate::error::Result;

/// Each row's file, date, id, group and label.
#[derive(Default)]
pub struct Metadata {
    pub path: PathBuf,
    rows: Vec<[String; 5]>,
    pub columns: String,
}

impl Metadata {
    pub fn read(path: &Path, input: &Input, needs: Needs) -> Result<Self> {
        Self::of(Content::open(path, input.encoding.as_deref())?, path, input, needs)
    }

    pub fn of(content: Content, path: &Path, input: &Input, needs: Needs) -> Result<Self> {
        let mut metadata = Self { path: path.to_owned(), ..Self::default() };
        let input = Input { metadata: None, vocabulary: None, lines: false, ..input.clone() };
        let mut rows = Rows::new(&input, Needs { is_metadata: true, ..needs }, &mut metadata);
        super::read_file(content, Place::alone(path), &mut rows)?;
        Ok(metadata)
    }

    pub fn has_dates(&self) -> bool {
        self.columns.contains("date \"")
    }

    /// What each row calls its text: its file if the table has such a column, or else its id.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.rows.iter().map(|[file, _, id, ..]| if file.trim().is_empty() { id } else { file.trim() })
    }

    pub fn record<'a>(&'a self, row: usize, text: &'a str) -> Record<'a> {
        let [_, date, id, group, label] = &self.rows[row];
        Record { text, date, id, group, label }
    }
}

impl Sink for Metadata {
    fn start_table(&mut self, columns: &str, _: Picked) -> Result<()> {
        self.columns = format!("{} in {}", columns.replacen("text ", "file ", 1), self.path.display());
        Ok(())
    }

    fn take(&mut self, Record { text, date, id, group, label }: Record) -> Result<()> {
        self.rows.push([text, date, id, group, label].map(String::from));
        Ok(())
    }
}
