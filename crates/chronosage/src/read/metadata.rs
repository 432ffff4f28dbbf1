//! A table about texts that are kept elsewhere.

use std::path::Path;

use super::columns::Needs;
use super::{Input, Reader, Record, Sink};
use crate::error::Result;

/// Each row's file, date, id, group and label.
#[derive(Default)]
pub struct Metadata {
    rows: Vec<[String; 5]>,
    pub columns: String,
}

impl Metadata {
    pub fn read(path: &Path, input: &Input, needs: Needs) -> Result<Self> {
        let (mut metadata, input) =
            (Self::default(), Input { metadata: None, vocabulary: None, lines: false, ..input.clone() });
        Reader { input: &input, needs: Needs { is_metadata: true, ..needs }, sink: &mut metadata }
            .file(path)?;
        Ok(metadata)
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
    fn start(&mut self, file: &Path, columns: &str) {
        self.columns = format!("{} in {}", columns.replacen("text ", "file ", 1), file.display());
    }

    fn take(&mut self, Record { text, date, id, group, label }: Record) -> Result<()> {
        self.rows.push([text, date, id, group, label].map(String::from));
        Ok(())
    }
}
