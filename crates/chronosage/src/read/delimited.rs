//! CSV, TSV and their kin.

use std::cmp::Reverse;
use std::io::{self, Read};

use csv::{ByteRecord, ReaderBuilder};

use super::columns::header_likeness;
use super::rows::Rows;
use super::source::Source;
use super::{Input, MAX_RECORD_BYTES, too_long};
use crate::error::{Error, Result};

const DELIMITERS: [u8; 4] = [b',', b'\t', b';', b'|'];
/// How many rows of titles and notes may stand above the header.
pub const HEADER_ROWS: usize = 30;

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
    let (dialect, header_row, _) = find_header(&source.sample, rows.input)?;
    let decoding = source.decoding;
    let mut reader =
        dialect.reader(Tape { inner: source.into_reader(), bytes: Vec::new(), start: 0, used: 0 });
    let mut record = ByteRecord::new();
    for index in 0.. {
        let line = reader.position().line();
        match reader.read_byte_record(&mut record) {
            Ok(true) => {}
            Ok(false) => break,
            Err(_) if reader.get_ref().is_full() => return Err(rows.error(too_long())),
            Err(cause) => return Err(Error::io(rows.path)(cause.into())),
        }
        let end = reader.position().byte();
        let raw = reader.get_mut().advance(end);
        if index < header_row {
            continue;
        }
        let line = line
            + raw.iter().take_while(|byte| b"\r\n".contains(byte)).filter(|&&b| b == b'\n').count() as u64;
        if dialect.has_runaway_quote(raw) {
            return Err(rows.error(format!(
                "a quotation mark on line {line} is never closed; close it, or give --no-quotes if cells are not quoted"
            )));
        }
        let text = decoding.text(record.as_slice(), line).map_err(|problem| rows.error(problem))?;
        let cell = |column: usize| record.range(column).and_then(|range| text.get(range)).unwrap_or("");
        let width = rows.columns.header.len();
        if index == header_row {
            rows.start((0..record.len()).map(|column| cell(column).trim().to_owned()).collect())?;
        } else if text.trim().is_empty() && width > 1 {
            continue;
        } else if (width..record.len()).any(|extra| !cell(extra).trim().is_empty())
            || (record.len()..width).any(|missing| !rows.columns.header[missing].is_empty())
        {
            return Err(rows.error(format!(
                "line {line} has {} cells but the header has {width}; a cell with a line break or {:?} in it needs \
                 quotation marks",
                record.len(),
                char::from(dialect.delimiter)
            )));
        } else {
            rows.push(cell)?;
        }
    }
    Ok(())
}

/// Whether a text starts like a table, and not like prose that happens to have a column's name in it.
pub fn has_header(sample: &[u8], input: &Input) -> bool {
    find_header(sample, input).is_ok_and(|(_, row, names)| names > usize::from(row > 0))
}

/// The dialect and row that give the most convincing header, and how many known names it has.
fn find_header(sample: &[u8], input: &Input) -> Result<(Dialect, usize, usize)> {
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
        let records =
            dialect.reader(sample).into_byte_records().map_while(|record| record.ok()).take(HEADER_ROWS);
        let cells = |record: ByteRecord| {
            record.iter().take(10_000).map(|cell| String::from_utf8_lossy(cell).into()).collect()
        };
        let (rank, row) = best_header(&records.map(cells).collect::<Vec<_>>(), input);
        (Reverse(rank), dialect, row)
    });
    let (Reverse(rank), dialect, row) =
        candidates.min_by_key(|candidate| candidate.0).expect("there is at least one delimiter");
    Ok((dialect, row, rank.0))
}

/// The row with the most known column names, then the first of the fullest; and how convincing it is.
pub fn best_header(rows: &[Vec<String>], input: &Input) -> ((usize, impl Ord + Copy + use<>), usize) {
    let filled = |cells: &[String]| cells.iter().filter(|cell| !cell.trim().is_empty()).count();
    let rank = |(row, cells): (usize, &Vec<String>)| {
        let as_wide_as_the_rest =
            rows[row..].iter().filter(|below| below.len() == cells.len()).count() * 2 > rows.len() - row;
        (
            (
                header_likeness(cells, input),
                (as_wide_as_the_rest, filled(cells).min(2), Reverse(row), filled(cells)),
            ),
            row,
        )
    };
    rows.iter().enumerate().map(rank).max().unwrap_or_default()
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
