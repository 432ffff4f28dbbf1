//! Tables as CSV or JSON, a line at a time. Users' text stays text in a spreadsheet and on a terminal.

use std::borrow::Cow;
use std::io::{self, Write};

use super::row::Cell;
use crate::error::Result;

/// A format for programs to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// With a header. Text that a spreadsheet would run as a formula gets an apostrophe before it.
    Csv,
    /// An array of objects.
    Json,
}

/// Writes one table.
pub struct TableWriter<W: Write> {
    out: W,
    format: Format,
    columns: Vec<String>,
    is_empty: bool,
}

impl<W: Write> TableWriter<W> {
    /// Nothing is written before the first line, so an early error leaves no half table.
    pub fn new(out: W, format: Format, columns: &[&str]) -> Self {
        Self { out, format, columns: columns.iter().map(|&name| name.into()).collect(), is_empty: true }
    }

    /// Adds a line.
    pub fn push(&mut self, cells: &[Cell]) -> Result<()> {
        self.start(",\n")?;
        for (index, (cell, column)) in cells.iter().zip(&self.columns).enumerate() {
            let out = &mut self.out;
            match (self.format, index) {
                (Format::Csv, 0) => {}
                (Format::Csv, _) => out.write_all(b",")?,
                (Format::Json, _) => write!(out, "{}\"{column}\":", if index == 0 { '{' } else { ',' })?,
            }
            match (cell, self.format) {
                (Cell::Empty, Format::Csv) => {}
                (Cell::Empty, Format::Json) => out.write_all(b"null")?,
                (Cell::Count(count), _) => serde_json::to_writer(out, count).map_err(io::Error::from)?,
                (Cell::Number(number), _) => serde_json::to_writer(out, number).map_err(io::Error::from)?,
                (Cell::Text(text), Format::Csv) => write_csv_text(out, text)?,
                (Cell::Text(text), Format::Json) => {
                    out.write_all(safe_json(&serde_json::Value::from(&**text).to_string()).as_bytes())?
                }
            }
        }
        Ok(self.out.write_all(if self.format == Format::Csv { b"\n" } else { b"}" })?)
    }

    /// Ends the table.
    pub fn finish(mut self) -> Result<()> {
        self.start("\n")?;
        self.out.write_all(if self.format == Format::Json { b"]\n" } else { b"" })?;
        Ok(self.out.flush()?)
    }

    fn start(&mut self, between_objects: &str) -> io::Result<()> {
        match (self.format, std::mem::take(&mut self.is_empty)) {
            (Format::Csv, true) => writeln!(self.out, "{}", self.columns.join(",")),
            (Format::Csv, false) => Ok(()),
            (Format::Json, true) => self.out.write_all(b"[\n"),
            (Format::Json, false) => self.out.write_all(between_objects.as_bytes()),
        }
    }
}

fn write_csv_text(out: &mut impl Write, text: &str) -> io::Result<()> {
    let is_formula =
        text.trim_start().starts_with(['=', '+', '-', '@']) && !text.parse().is_ok_and(f64::is_finite);
    let guard = if is_formula { "'" } else { "" };
    let text = printable(text);
    // Some spreadsheets split at semicolons.
    if text.contains([',', '"', ';']) {
        write!(out, "\"{guard}{}\"", text.replace('"', "\"\""))
    } else {
        write!(out, "{guard}{text}")
    }
}

/// A line of JSON with no raw control code; JSON itself lets some through.
pub(crate) fn safe_json(line: &str) -> Cow<'_, str> {
    escape(line, |code| format!("\\u{:04x}", u32::from(code)))
}

/// The text with its control codes spelled out, as in `\n`.
pub fn printable(text: &str) -> Cow<'_, str> {
    escape(text, |code| code.escape_default().to_string())
}

fn escape(text: &str, spell: fn(char) -> String) -> Cow<'_, str> {
    let is_code = |character: char| {
        character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(is_code) {
        return text.into();
    }
    text.chars()
        .map(|character| if is_code(character) { spell(character) } else { character.into() })
        .collect::<String>()
        .into()
}
