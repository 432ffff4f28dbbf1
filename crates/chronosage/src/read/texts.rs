//! Files or records, ready to be read.

use std::path::{Path, PathBuf};

use super::batch::{Batch, Batcher};
use super::columns::Needs;
use super::folder::Folder;
use super::input::Input;
use super::record::{Column, Record};
use super::rows::{Place, Rows};
use super::sink::Sink;
use super::source::Content;
use super::{bag_of_words, folder};
use crate::error::{Error, Result, quoted};

/// Texts to be read: files, or records in memory.
#[derive(Clone, Copy)]
pub struct Texts<'a> {
    paths: &'a [PathBuf],
    records: &'a [Record<'a>],
    columns: &'a [Column<'a>],
    input: Option<&'a Input>,
}

impl<'a> Texts<'a> {
    /// Files and folders, one after the other; `-` is standard input.
    pub fn files(paths: &'a [PathBuf], input: &'a Input) -> Self {
        Self { paths, records: &[], columns: &[], input: Some(input) }
    }

    /// Records in memory.
    pub fn records(records: &'a [Record<'a>]) -> Self {
        Self { paths: &[], records, columns: &[], input: None }
    }

    /// Reads the records' dates as `input` says.
    #[must_use]
    pub fn with_input(self, input: &'a Input) -> Self {
        Self { input: Some(input), ..self }
    }

    /// Gives the records further columns. A fit looks in them for the rows' sources, as it does in those of a file.
    #[must_use]
    pub fn with_columns(self, columns: &'a [Column<'a>]) -> Self {
        Self { columns, ..self }
    }

    pub(crate) fn input(self) -> Input {
        self.input.cloned().unwrap_or_default()
    }

    /// Every file that reading would open.
    pub fn sources(self) -> Vec<PathBuf> {
        let Input { metadata, vocabulary, .. } = self.input();
        let beside = self.paths.iter().filter_map(|path| bag_of_words::vocabulary_beside(path));
        self.paths
            .iter()
            .flat_map(|path| folder::sources(path))
            .chain(beside)
            .chain(metadata)
            .chain(vocabulary)
            .collect()
    }

    pub(crate) fn paths(self) -> &'a [PathBuf] {
        self.paths
    }

    /// Whether they can be read twice, as a pipe cannot.
    pub fn can_be_reread(self) -> bool {
        self.paths.iter().all(|path| {
            path != Path::new("-") && !path.starts_with("/dev") && (path.is_file() || path.is_dir())
        })
    }

    /// Finds a mistyped name before a long run.
    pub(crate) fn check_exist(self) -> Result<()> {
        self.paths
            .iter()
            .filter(|path| *path != Path::new("-"))
            .try_for_each(|path| path.metadata().map(drop).map_err(Error::io(path)))
    }

    /// Passes the rows to `send` in order, a batch at a time.
    pub(crate) fn batches(self, needs: Needs, send: &mut dyn FnMut(Batch) -> Result<()>) -> Result<()> {
        let input = self.input();
        let mut sink = Batcher::new(send);
        self.send_records(&mut sink)?;
        let mut rows = Rows::new(&input, needs, &mut sink);
        match folder::as_documents(self.paths, &input) {
            Some(documents) => folder::read(documents, &mut rows)?,
            None => {
                self.paths.iter().try_for_each(|path| read_path(path, self.paths.len() > 1, &mut rows))?
            }
        }
        sink.finish()
    }

    fn send_records(self, sink: &mut dyn Sink) -> Result<()> {
        let rows = self.records.len();
        if let Some(Column { name, cells }) = self.columns.iter().find(|column| column.cells.len() != rows) {
            return Err(Error::input(format!(
                "there are {rows} texts but {} cells of {}",
                cells.len(),
                quoted(name)
            )));
        }
        sink.name_others(self.columns.iter().map(|column| column.name.to_owned()).collect());
        self.records.iter().enumerate().try_for_each(|(row, &record)| {
            let others: Vec<&str> = self.columns.iter().map(|column| column.cells[row]).collect();
            sink.take(record, &others)
        })
    }
}

fn read_path(path: &Path, is_part: bool, rows: &mut Rows) -> Result<()> {
    if path.is_dir() {
        return folder::read(Folder::on_disk(path)?, rows);
    }
    let constants = folder::partitions(&path.to_string_lossy().replace('\\', "/"));
    let content = Content::open(path, rows.input.encoding.as_deref())?;
    let place = Place { path: path.to_owned(), constants, folders: Vec::new(), is_part };
    folder::read_file_or_archive(content, place, rows)
}
