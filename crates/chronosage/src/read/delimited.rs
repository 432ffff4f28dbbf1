//! CSV, TSV and their kin.

use std::io::{self, Read};

use csv::{ByteRecord, ReaderBuilder};

use super::date::Written;
use super::header::{HEADER_ROWS, Header};
use super::input::Input;
use super::record::{MAX_RECORD_BYTES, too_long};
use super::rows::Rows;
use super::sample::Sample;
use super::source::Source;
use crate::error::{Error, Result, quoted};

const DELIMITERS: [u8; 4] = *b",\t;|";
/// More cells than this in a row are not looked at in choosing the header.
const MOST_CELLS: usize = 100_000;

#[derive(Clone, Copy)]
struct Dialect {
    delimiter: u8,
    quoting: bool,
}

impl Dialect {
    fn reader<R: Read>(self, text: R) -> csv::Reader<R> {
        let mut builder = ReaderBuilder::new();
        builder.delimiter(self.delimiter).quoting(self.quoting).has_headers(false).flexible(true);
        builder.buffer_capacity(1 << 16).from_reader(text)
    }

    /// The first rows of a text.
    fn rows(self, text: &[u8], most: usize) -> Vec<Vec<String>> {
        let cells = |record: ByteRecord| {
            record.iter().take(MOST_CELLS).map(|cell| String::from_utf8_lossy(cell).into()).collect()
        };
        self.reader(text).into_byte_records().map_while(|record| record.ok()).take(most).map(cells).collect()
    }

    /// Whether a quotation mark opens a cell, takes in a line break and is not properly closed. The `csv` crate
    /// accepts that, and so would silently merge rows.
    fn has_runaway_quote(self, mut raw: &[u8]) -> bool {
        let ends_cell = |byte: &u8| [self.delimiter, b'\n', b'\r'].contains(byte);
        while self.quoting && !raw.is_empty() {
            if let Some(inside) = raw.strip_prefix(b"\"") {
                let mut quotes = memchr::memchr_iter(b'"', inside);
                let close = loop {
                    match quotes.next() {
                        Some(at) if inside.get(at + 1) == Some(&b'"') => drop(quotes.next()),
                        Some(at) => break at,
                        None => return true,
                    }
                };
                raw = &inside[close + 1..];
                let after = raw.iter().find(|&&byte| byte != b' ');
                if !after.is_none_or(ends_cell) && memchr::memchr2(b'\n', b'\r', &inside[..close]).is_some() {
                    return true;
                }
            }
            raw = memchr::memchr3(self.delimiter, b'\n', b'\r', raw).map_or(&[], |end| &raw[end + 1..]);
        }
        false
    }
}

pub fn read(source: Source, rows: &mut Rows) -> Result<()> {
    let (dialect, header) = find_header(&source.sample, rows.input)?;
    let first = dialect.rows(&source.sample, HEADER_ROWS + Sample::ROWS + 1);
    let sample = header.sample(first, source.is_whole);
    let table = Table {
        dialect,
        names: sample.header.len(),
        needed: sample.header.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1),
    };
    let decoding = source.decoding;
    let mut sample = Some(sample);
    let mut reader =
        dialect.reader(Tape { inner: source.into_reader(), bytes: Vec::new(), start: 0, used: 0 });
    let mut record = ByteRecord::new();
    for index in 0.. {
        let line = reader.position().line();
        match reader.read_byte_record(&mut record) {
            Ok(true) => {}
            Ok(false) => break,
            Err(_) if reader.get_ref().is_full() => return Err(rows.error(too_long())),
            Err(cause) => return Err(Error::io(&rows.place.path)(cause.into())),
        }
        let end = reader.position().byte();
        let raw = reader.get_mut().advance(end);
        if index < header.row {
            continue;
        }
        let line = line
            + raw.iter().take_while(|byte| b"\r\n".contains(byte)).filter(|&&b| b == b'\n').count() as u64;
        let text = decoding.text(record.as_slice(), line).map_err(|problem| rows.error(problem))?;
        let is_runaway = dialect.has_runaway_quote(raw);
        if index >= header.first_data && table.is_rows_run_together(raw, is_runaway, rows) {
            table.push_lines(&String::from_utf8_lossy(raw), rows)?;
        } else if is_runaway {
            return Err(rows.error(format!(
                "a quotation mark on line {line} is never closed; close it, or give --no-quotes if cells are not quoted"
            )));
        } else if let Some(sample) = sample.take() {
            rows.start(sample)?;
        } else if index >= header.first_data && !(text.trim().is_empty() && table.names > 1) {
            let cell = |column: usize| record.range(column).and_then(|range| text.get(range)).unwrap_or("");
            let extra = (table.names..record.len()).map(cell).find(|cell| !cell.trim().is_empty());
            if extra.is_some() || record.len() < table.needed {
                return Err(rows.error(table.misfit(line, record.len(), extra, raw)));
            }
            rows.push(cell)?;
        }
    }
    Ok(())
}

struct Table {
    dialect: Dialect,
    /// Cells in the header, and up to its last name.
    names: usize,
    needed: usize,
}

impl Table {
    /// Whether the lines of a record are each a whole row, joined only because one cell opens a quotation and a
    /// later one closes it. Lines of a real text have neither the cells nor the dates for that.
    fn is_rows_run_together(&self, raw: &[u8], is_runaway: bool, rows: &Rows) -> bool {
        let delimiter = self.dialect.delimiter;
        let is_tabbed = delimiter == b'\t';
        let is_break = |byte: &u8| b"\r\n".contains(byte);
        let start = raw.iter().position(|byte| !is_break(byte)).unwrap_or(0);
        let end = raw.iter().rposition(|byte| !is_break(byte)).unwrap_or(0);
        if self.names < 2
            || is_runaway && !is_tabbed
            || memchr::memchr2(b'\n', b'\r', &raw[start..end]).is_none()
        {
            return false;
        }
        let date = rows.columns.date.filter(|&date| date < self.names && !rows.needs.dates_are_labels);
        let is_row = |line: &[u8]| {
            let mut cells = line.split(|&byte| byte == delimiter);
            let is_date = |cell: &[u8]| Written::new(&String::from_utf8_lossy(cell)) != Written::Unreadable;
            let has_date = date.map_or(is_tabbed, |date| cells.clone().nth(date).is_some_and(is_date));
            has_date
                && (self.needed..=self.names + usize::from(line.ends_with(&[delimiter])))
                    .contains(&cells.by_ref().count())
        };
        raw.split(is_break).filter(|line| !line.is_empty()).all(is_row)
    }

    fn push_lines(&self, lines: &str, rows: &mut Rows) -> Result<()> {
        rows.sink.note("Quotation marks that would have joined whole rows were taken as text.".into());
        lines.split(['\r', '\n']).filter(|line| !line.is_empty()).try_for_each(|line| {
            let cells: Vec<&str> = line.split(char::from(self.dialect.delimiter)).collect();
            rows.push(|column| cells.get(column).copied().unwrap_or(""))
        })
    }

    /// Why a row does not fit the header.
    fn misfit(&self, line: u64, cells: usize, extra: Option<&str>, raw: &[u8]) -> String {
        let delimiter = char::from(self.dialect.delimiter);
        let cause = match (extra, raw.trim_ascii_end().ends_with(b"\"")) {
            (Some(extra), true) => {
                format!(
                    "the extra cell {} has no column; remove a cell, join two, or add a missing name",
                    quoted(extra)
                )
            }
            (Some(extra), false) => format!(
                "{} has no column; a cell with {delimiter:?} in it needs quotation marks",
                quoted(extra)
            ),
            (None, true) => format!("add {delimiter:?} for each cell that is empty"),
            (None, false) => format!(
                "add {delimiter:?} for each cell that is empty; one with a line break needs quotation marks"
            ),
        };
        format!("line {line} has {cells} cells but the header has {}: {cause}", self.names)
    }
}

/// Whether a text is a table, and not prose that happens to have commas or a column's name in it.
pub fn is_table(sample: &[u8], input: &Input) -> bool {
    let Ok((dialect, header)) = find_header(sample, input) else { return false };
    let rows = dialect.rows(sample, HEADER_ROWS);
    let names = rows.get(header.row).map_or(0, Vec::len);
    let is_tabbed = dialect.delimiter == b'\t'
        && header.row == 0
        && rows.iter().take(1).flatten().all(|name| (1..40).contains(&name.len()));
    let is_named = header.roles > usize::from(header.row > 0) || is_tabbed && names > 1;
    is_named
        && rows.len() > header.first_data
        && header.is_regular(&rows)
        && (names > 1 || !input.text.is_empty())
}

/// The dialect that gives the most convincing header, and that header.
fn find_header(sample: &[u8], input: &Input) -> Result<(Dialect, Header)> {
    let delimiters = match input.delimiter.as_deref() {
        None => match sample.strip_prefix(b"\"").unwrap_or(sample) {
            [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', declared, ..] if declared.is_ascii() => {
                vec![*declared]
            }
            _ => DELIMITERS.to_vec(),
        },
        Some("tab" | "\\t") => vec![b'\t'],
        Some(one) if one.len() == 1 && !"\"\r\n".contains(one) => one.as_bytes().to_vec(),
        Some(other) => {
            return Err(Error::Setting(format!("--delimiter {other:?} must be one character, or \"tab\"")));
        }
    };
    let candidates = delimiters.into_iter().map(|delimiter| {
        let quoted = Dialect { delimiter, quoting: !input.no_quotes };
        // Tab-separated files are as often written with no quoting at all.
        let dialect = Dialect {
            quoting: quoted.quoting && !(delimiter == b'\t' && is_unquoted(sample, quoted)),
            ..quoted
        };
        let rows = dialect.rows(sample, HEADER_ROWS + 2);
        let header = Header::find(&rows, input);
        (header.rank(&rows), dialect, header)
    });
    let best = candidates.rev().max_by(|left, right| left.0.cmp(&right.0));
    Ok(best.map(|(_, dialect, header)| (dialect, header)).expect("there is at least one delimiter"))
}

/// Whether quoting would run rows together, in a sample whose lines all have the same number of cells.
fn is_unquoted(sample: &[u8], quoted: Dialect) -> bool {
    let lines = sample.split(|&byte| byte == b'\n').filter(|line| line.contains(&quoted.delimiter));
    let widths: Vec<usize> = lines.map(|line| memchr::memchr_iter(quoted.delimiter, line).count()).collect();
    let broken_lines = sample.trim_ascii_end().split(|&byte| byte == b'\n').count() - widths.len();
    broken_lines == 0 && widths.windows(2).all(|pair| pair[0] == pair[1]) && quoted.has_runaway_quote(sample)
}

/// Keeps the bytes that the parser has read, so that a record can be seen as it was written.
struct Tape<R> {
    inner: R,
    bytes: Vec<u8>,
    /// The position in the file of `bytes[0]`.
    start: u64,
    /// How many of `bytes` belong to finished records.
    used: usize,
}

impl<R> Tape<R> {
    /// The bytes from the last record's end to this position.
    fn advance(&mut self, end: u64) -> &[u8] {
        let from = std::mem::replace(&mut self.used, (end - self.start) as usize);
        &self.bytes[from..self.used]
    }

    fn is_full(&self) -> bool {
        self.bytes.len() - self.used > MAX_RECORD_BYTES
    }
}

impl<R: Read> Read for Tape<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.is_full() {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.bytes.drain(..self.used);
        self.start += std::mem::take(&mut self.used) as u64;
        let read = self.inner.read(buffer)?;
        self.bytes.extend_from_slice(&buffer[..read]);
        Ok(read)
    }
}
