//! Files to records. Every command that reads text comes through here.

mod columns;
mod delimited;
mod json;
mod source;

use std::io::BufRead;
use std::path::{Path, PathBuf};

pub use columns::{Columns, Dates};
use source::Source;

use crate::error::{Error, Result};

/// The longest record, in bytes. A long novel has three million.
pub const MAX_RECORD_BYTES: usize = 64 << 20;

/// Which files to read, and which of their columns.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(next_help_heading = "Input"))]
pub struct Input {
    /// Text column; repeat it to join title and body [default: found by name]
    #[cfg_attr(feature = "cli", arg(long, value_name = "COL"))]
    pub text: Vec<String>,

    /// Date column [default: found by name]
    #[cfg_attr(feature = "cli", arg(long, value_name = "COL"))]
    pub date: Option<String>,

    /// Column that identifies a row [default: found by name, else the row number]
    #[cfg_attr(feature = "cli", arg(long, value_name = "COL"))]
    pub id: Option<String>,

    /// Column naming the source of a row, such as a speech; rows of a group are not independent evidence
    #[cfg_attr(feature = "cli", arg(long, value_name = "COL"))]
    pub group: Option<String>,

    /// Character encoding, such as windows-1252 [default: UTF-8, or as the byte-order mark says]
    #[cfg_attr(feature = "cli", arg(long, value_name = "E"))]
    pub encoding: Option<String>,

    /// Character between cells, or "tab" [default: found from the header]
    #[cfg_attr(feature = "cli", arg(long, value_name = "C"))]
    pub delimiter: Option<String>,

    /// Take quotation marks in a table as ordinary characters
    #[cfg_attr(feature = "cli", arg(long))]
    pub no_quotes: bool,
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
}

/// What receives the records of a file.
pub trait Sink {
    /// Announces a file, before its records.
    fn start(&mut self, file: &Path, columns: &Columns) -> Result<()>;
    fn take(&mut self, record: Record) -> Result<()>;
}

/// Passes the records of each file to `sink`, in order.
pub fn read(paths: &[PathBuf], input: &Input, dates: Dates, sink: &mut dyn Sink) -> Result<()> {
    for path in paths {
        let mut rows = Rows { path, input, dates, sink, columns: Columns::default(), count: 0, text: String::new() };
        read_file(&mut rows).map_err(|error| if matches!(error, Error::Input { .. }) { error.in_file(path) } else { error })?;
    }
    Ok(())
}

/// The words of a list, between any white space, commas or semicolons. A `#` starts a comment line.
pub fn word_list(path: &Path, encoding: Option<&str>) -> Result<Vec<String>> {
    let source = Source::open(path, encoding).map_err(|error| error.in_file(path))?;
    let (decoding, mut words) = (source.decoding, Vec::new());
    for (bytes, line) in source.into_reader().split(b'\n').zip(1..) {
        let bytes = bytes.map_err(Error::io(path))?;
        let text = decoding.text(&bytes, line).map_err(|problem| Error::input(problem).in_file(path))?;
        let listed = text.split(|character: char| character.is_whitespace() || ",;\"".contains(character));
        words.extend(listed.filter(|word| !word.is_empty() && !text.starts_with('#')).map(String::from));
    }
    Ok(words)
}

fn read_file(rows: &mut Rows) -> Result<()> {
    let source = Source::open(rows.path, rows.input.encoding.as_deref())?;
    match source.sample.trim_ascii_start().first() {
        None => Err(Error::input("the file is empty")),
        Some(b'{') if !source.is_named_as_table() => json::read_lines(source, rows),
        Some(_) => delimited::read(source, rows),
    }
}

/// Turns the cells that a format yields into records, and counts them.
struct Rows<'a> {
    path: &'a Path,
    input: &'a Input,
    dates: Dates,
    sink: &'a mut dyn Sink,
    columns: Columns,
    count: usize,
    text: String,
}

impl Rows<'_> {
    fn start(&mut self, header: Vec<String>) -> Result<()> {
        self.columns = Columns::choose(header, self.input, self.dates)?;
        self.sink.start(self.path, &self.columns)
    }

    fn push<'c>(&mut self, cell: impl Fn(usize) -> &'c str) -> Result<()> {
        let text = match self.columns.text[..] {
            [only] => cell(only),
            _ => {
                self.text.clear();
                self.columns.text.iter().for_each(|&column| self.text.extend([cell(column), "\n"]));
                self.text.trim_end()
            }
        };
        let field = |column: Option<usize>| column.map_or("", |column| cell(column).trim());
        let Columns { date, id, group, .. } = self.columns;
        self.count += 1;
        self.sink.take(Record { text, date: field(date), id: field(id), group: field(group) })
    }

    /// An error in the row that is about to be pushed.
    fn error(&self, problem: impl Into<String>) -> Error {
        Error::input(problem).at_row(self.count + 1)
    }

    fn too_long(&self) -> Error {
        self.error(format!(
            "the record is longer than {} MB; look for an unclosed quotation mark, or cut the text into parts",
            MAX_RECORD_BYTES >> 20
        ))
    }
}
