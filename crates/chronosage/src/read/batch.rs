//! Records in batches, for threads to take.

use std::path::{Path, PathBuf};

use super::columns::find_column;
use super::record::Record;
use super::sink::{Picked, Sink};
use crate::error::{Error, Result};
use crate::strings::Strings;

/// Text that one thread works on at a time.
const BATCH_BYTES: usize = 128 << 10;

/// Consecutive rows of one table, as written.
#[derive(Default)]
pub struct Batch {
    /// Rows before this batch, over all files.
    pub first_row: usize,
    /// Tables before this one. A folder of text files is one table.
    pub table: usize,
    pub origins: Origins,
    pub texts: Strings,
    pub dates: Strings,
    pub ids: Strings,
    pub groups: Strings,
    pub labels: Strings,
    /// Further columns, by name.
    pub others: Vec<(String, Strings)>,
}

impl Batch {
    /// The further column with this name, if there is a name and such a column.
    pub fn other(&self, name: Option<&str>) -> Option<&Strings> {
        find_column(&self.others, name?)
    }
}

/// Where rows came from.
#[derive(Clone, Debug, Default)]
pub struct Origins {
    /// Each file, with the number of rows before it.
    files: Vec<(PathBuf, usize)>,
    /// Each distinct choice of columns, described.
    pub columns: Vec<String>,
    /// What was done with the input that a user would not assume.
    pub notes: Vec<String>,
    /// For each distinct choice, the columns that their content picked and their names would not have.
    pub picked: Vec<Picked>,
}

fn add_new<T: PartialEq>(known: &mut Vec<T>, more: impl IntoIterator<Item = T>) {
    /// Enough for a person to read, and a bound on the search.
    const MOST: usize = 20;
    for item in more {
        if known.len() < MOST && !known.contains(&item) {
            known.push(item);
        }
    }
}

impl Origins {
    pub fn extend(&mut self, later: Self) {
        let known = self.files.last().cloned();
        self.files.extend(later.files.into_iter().filter(|file| Some(file) != known.as_ref()));
        add_new(&mut self.columns, later.columns);
        add_new(&mut self.notes, later.notes);
        add_new(&mut self.picked, later.picked);
    }

    /// The file of a row that is counted from 1 over all files, and its number there.
    fn find(&self, row: usize) -> (Option<&Path>, usize) {
        let file = self.files.iter().rfind(|file| file.1 < row);
        file.map_or((None, row), |(path, before)| (Some(path), row - before))
    }

    /// Such a row, for a person.
    pub fn place(&self, row: usize) -> String {
        match self.find(row) {
            (Some(path), row) if self.files.len() > 1 => format!("{}, row {row}", path.display()),
            (_, row) => format!("row {row}"),
        }
    }

    /// Turns a row that is counted over all files, after `skipped` rows, into a file and a row of it.
    pub fn locate(&self, error: Error, skipped: usize) -> Error {
        let Error::Input { row: Some(row), .. } = error else { return error };
        let (file, row) = self.find(skipped + row);
        file.into_iter().fold(error.at_row(row), Error::in_file)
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

    fn flush(&mut self) -> Result<()> {
        let Batch { first_row, table, origins, texts, others, .. } = &self.batch;
        let others = others.iter().map(|column| (column.0.clone(), Strings::default())).collect();
        let origins = Origins { files: Vec::from_iter(origins.files.last().cloned()), ..Origins::default() };
        let next =
            Batch { first_row: first_row + texts.len(), table: *table, origins, others, ..Batch::default() };
        self.bytes = 0;
        (self.send)(std::mem::replace(&mut self.batch, next))
    }
}

impl Sink for Batcher<'_> {
    fn start_table(&mut self, columns: &str, picked: Picked) -> Result<()> {
        if self.batch.texts.len() > 0 {
            self.flush()?;
        }
        self.batch.others.clear();
        self.batch.table += usize::from(self.batch.first_row > 0);
        add_new(&mut self.batch.origins.columns, [columns.to_owned()]);
        add_new(&mut self.batch.origins.picked, [picked]);
        Ok(())
    }

    fn start_file(&mut self, file: &Path) {
        self.batch.origins.files.push((file.to_owned(), self.batch.first_row + self.batch.texts.len()));
    }

    fn name_others(&mut self, names: Vec<String>) {
        self.batch.others = names.into_iter().map(|name| (name, Strings::default())).collect();
    }

    fn note(&mut self, note: String) {
        add_new(&mut self.batch.origins.notes, [note]);
    }

    fn take(&mut self, Record { text, date, id, group, label }: Record, cells: &[&str]) -> Result<()> {
        let Batch { texts, dates, ids, groups, labels, others, .. } = &mut self.batch;
        let roles = [(texts, text), (dates, date), (ids, id), (groups, group), (labels, label)];
        let cells = cells.iter().copied().chain(std::iter::repeat(""));
        for (column, cell) in
            roles.into_iter().chain(others.iter_mut().map(|column| &mut column.1).zip(cells))
        {
            column.push(cell);
            self.bytes += cell.len() + size_of::<u64>();
        }
        if self.bytes < BATCH_BYTES { Ok(()) } else { self.flush() }
    }
}
