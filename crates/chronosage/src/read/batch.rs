//! Records in batches, for threads to take.

use std::path::{Path, PathBuf};

use super::{Record, Sink};
use crate::error::{Error, Result};
use crate::strings::Strings;

/// Text that one thread works on at a time.
const BATCH_BYTES: usize = 128 << 10;

/// Consecutive rows, as written.
#[derive(Default)]
pub struct Batch {
    /// Rows before this batch, over all files.
    pub first_row: usize,
    pub origins: Origins,
    pub texts: Strings,
    pub dates: Strings,
    pub ids: Strings,
    pub groups: Strings,
    pub labels: Strings,
}

/// Where rows came from.
#[derive(Clone, Debug, Default)]
pub struct Origins {
    /// Each file, with the number of rows before it.
    files: Vec<(PathBuf, usize)>,
    /// Each distinct choice of columns, described.
    pub columns: Vec<String>,
}

impl Origins {
    pub fn extend(&mut self, later: Self) {
        self.files.extend(later.files);
        self.files.dedup();
        later.columns.iter().for_each(|columns| self.describe(columns));
    }

    fn describe(&mut self, columns: &str) {
        if !self.columns.iter().any(|known| known == columns) {
            self.columns.push(columns.to_owned());
        }
    }

    /// Turns a row that is counted over all files, after `skipped` rows, into a file and a row of it.
    pub fn locate(&self, error: Error, skipped: usize) -> Error {
        let Error::Input { row: Some(row), .. } = error else { return error };
        match self.files.iter().rfind(|file| file.1 < skipped + row) {
            Some((path, before)) => error.at_row(skipped + row - before).in_file(path),
            None => error.at_row(skipped + row),
        }
    }
}

pub struct Batcher<'a> {
    batch: Batch,
    bytes: usize,
    send: &'a mut dyn FnMut(Batch) -> Result<()>,
}

impl<'a> Batcher<'a> {
    pub fn new(send: &'a mut dyn FnMut(Batch) -> Result<()>) -> Self {
        Self { batch: Batch::default(), bytes: 0, send }
    }

    pub fn finish(self) -> Result<()> {
        (self.send)(self.batch)
    }
}

impl Sink for Batcher<'_> {
    fn start(&mut self, file: &Path, columns: &str) {
        self.batch.origins.files.push((file.to_owned(), self.batch.first_row + self.batch.texts.len()));
        self.batch.origins.describe(columns);
    }

    fn take(&mut self, Record { text, date, id, group, label }: Record) -> Result<()> {
        let Batch { first_row, origins, texts, dates, ids, groups, labels } = &mut self.batch;
        let first_row = *first_row + texts.len() + 1;
        for (column, cell) in [(texts, text), (dates, date), (ids, id), (groups, group), (labels, label)] {
            column.push(cell);
            self.bytes += cell.len() + size_of::<u64>();
        }
        if self.bytes < BATCH_BYTES {
            return Ok(());
        }
        self.bytes = 0;
        let origins =
            Origins { files: origins.files.last().cloned().into_iter().collect(), columns: Vec::new() };
        (self.send)(std::mem::replace(&mut self.batch, Batch { first_row, origins, ..Batch::default() }))
    }
}
