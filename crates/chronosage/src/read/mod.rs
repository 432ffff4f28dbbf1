//! Files to records. Every command that reads text comes through here.

mod bag_of_words;
mod batch;
mod columns;
pub mod date;
mod delimited;
mod folder;
mod foreign;
mod format;
mod header;
mod json;
mod lists;
mod metadata;
mod parquet;
mod rows;
mod sample;
mod source;
mod spreadsheet;
mod tagged;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use self::batch::{Batch, Origins, Picked};
pub use self::columns::{Columns, Dates, Needs};
pub use self::date::DateForm;
use self::folder::Folder;
use self::format::Format;
pub use self::lists::{listed_words, topic_names, word_list};
use self::rows::{Place, Rows};
pub use self::sample::Sample;
use self::source::Content;
use crate::error::{Error, Result};

/// The longest record, in bytes. A long novel has three million.
pub const MAX_RECORD_BYTES: usize = 64 << 20;

fn too_long() -> String {
    format!(
        "the record is longer than the limit of {} MB; look for an unclosed quotation mark, or cut the text into parts",
        MAX_RECORD_BYTES >> 20
    )
}

/// How to read files, and which of their columns.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(next_help_heading = "Input"))]
pub struct Input {
    /// Text column; repeat it to join title and body. A dotted path reaches into nested records [default: found by name and content]
    #[cfg_attr(feature = "cli", arg(long, value_name = "COL"))]
    pub text: Vec<String>,

    /// Date column [default: found by name and content]
    #[cfg_attr(feature = "cli", arg(long, value_name = "COL"))]
    pub date: Option<String>,

    /// Column that identifies a row [default: found by name, else the row number]
    #[cfg_attr(feature = "cli", arg(long, value_name = "COL"))]
    pub id: Option<String>,

    /// Column naming the source of a row, such as a speech; rows of a group are not independent evidence
    #[cfg_attr(feature = "cli", arg(long, value_name = "COL"))]
    pub group: Option<String>,

    /// Column with the class of some rows, for naive-bayes; an empty cell is unknown
    #[cfg_attr(feature = "cli", arg(long, value_name = "COL"))]
    pub label: Option<String>,

    /// How dates are written: a pattern such as %d/%m/%Y, or day-first, month-first, excel, unix or unix-ms
    #[cfg_attr(feature = "cli", arg(long, value_name = "F"))]
    pub date_format: Option<String>,

    /// Keep rows whose date cannot be read, as undated, instead of stopping
    #[cfg_attr(feature = "cli", arg(long))]
    pub skip_bad_dates: bool,

    /// Character encoding, such as windows-1252 [default: UTF-8, or as the byte-order mark says]
    #[cfg_attr(feature = "cli", arg(long, value_name = "E"))]
    pub encoding: Option<String>,

    /// Character between cells, or "tab" [default: found from the header]
    #[cfg_attr(feature = "cli", arg(long, value_name = "C"))]
    pub delimiter: Option<String>,

    /// Take quotation marks in a table as ordinary characters
    #[cfg_attr(feature = "cli", arg(long))]
    pub no_quotes: bool,

    /// Take each line of a text file as a document
    #[cfg_attr(feature = "cli", arg(long))]
    pub lines: bool,

    /// The sheet of a workbook [default: all visible ones that have the same columns]
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub sheet: Option<String>,

    /// A table with the dates, groups and labels of text files or of a bag of words [default: metadata.csv in the folder]
    #[cfg_attr(feature = "cli", arg(long, value_name = "TABLE"))]
    #[serde(skip)]
    pub metadata: Option<PathBuf>,

    /// The words of a UCI bag of words [default: vocab.X.txt beside docword.X.txt]
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    #[serde(skip)]
    pub vocabulary: Option<PathBuf>,
}

/// One row of input. An empty field is a missing one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Record<'a> {
    /// The document.
    pub text: &'a str,
    /// Its date as written, or its period's label.
    pub date: &'a str,
    /// What the user calls this row.
    pub id: &'a str,
    /// The source that it shares with other rows.
    pub group: &'a str,
    /// Its class, if known.
    pub label: &'a str,
}

/// Texts to be read: files, or records in memory.
#[derive(Clone, Copy)]
pub struct Texts<'a> {
    paths: &'a [PathBuf],
    records: &'a [Record<'a>],
    input: Option<&'a Input>,
}

impl<'a> Texts<'a> {
    /// Files and folders, one after the other; `-` is standard input.
    pub fn files(paths: &'a [PathBuf], input: &'a Input) -> Self {
        Self { paths, records: &[], input: Some(input) }
    }

    /// Records in memory.
    pub fn records(records: &'a [Record<'a>]) -> Self {
        Self { paths: &[], records, input: None }
    }

    /// Reads the records' dates as `input` says.
    #[must_use]
    pub fn with_input(self, input: &'a Input) -> Self {
        Self { input: Some(input), ..self }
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

    /// The inputs' names without their folders, which are nobody else's business.
    pub(crate) fn file_names(self) -> Vec<String> {
        self.paths.iter().filter_map(|path| Some(path.file_name()?.to_string_lossy().into_owned())).collect()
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
        let (input, mut sink) = (self.input(), batch::Batcher::new(send));
        self.records.iter().try_for_each(|&record| sink.take(record))?;
        let mut rows = Rows::new(&input, needs, &mut sink);
        match folder::as_documents(self.paths, &input) {
            Some(documents) => folder::read(documents, &mut rows)?,
            None => {
                self.paths.iter().try_for_each(|path| read_path(path, self.paths.len() > 1, &mut rows))?
            }
        }
        sink.finish()
    }
}

/// What receives the records of a file.
trait Sink {
    /// Announces a table before its records, with what is taken from where.
    fn start_table(&mut self, columns: &str, picked: Picked) -> Result<()>;
    /// Says which file the next records are from.
    fn start_file(&mut self, _file: &Path) {}
    /// Takes something that the user should be told.
    fn note(&mut self, _note: String) {}
    fn take(&mut self, record: Record) -> Result<()>;
}

fn read_path(path: &Path, is_part: bool, rows: &mut Rows) -> Result<()> {
    if path.is_dir() {
        return folder::read(Folder::on_disk(path)?, rows);
    }
    let constants = folder::partitions(&path.to_string_lossy().replace('\\', "/"));
    let content = Content::open(path, rows.input.encoding.as_deref())?;
    read_file(content, Place { path: path.to_owned(), constants, is_part }, rows)
}

fn read_file(content: Content, place: Place, rows: &mut Rows) -> Result<()> {
    let path = place.path.clone();
    rows.go_to(place);
    let result = match content {
        Content::Parquet(bytes) => parquet::read(bytes, rows),
        Content::Workbook(bytes) => spreadsheet::read(&bytes, rows),
        Content::Archive(archive) => folder::read(Folder::in_archive(&path, archive)?, rows),
        Content::Text(source) => match Format::of(&source, rows.input) {
            Format::Empty => rows.pass_over_empty(),
            Format::Lines => lists::read_lines(source, rows),
            Format::Json => json::read(source, rows),
            Format::BagOfWords => bag_of_words::read(source, rows),
            Format::Tagged(style) => tagged::read(source, style, rows),
            Format::Delimited => {
                foreign::by_text(&source.sample).map_or_else(|| delimited::read(source, rows), Err)
            }
        },
    };
    result.map_err(|error| error.in_input(&path))
}
