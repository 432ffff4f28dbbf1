//! Files with one thing on each line.

use std::path::Path;

use super::columns::Dates;
use super::record::Record;
use super::rows::Rows;
use super::source::Source;
use crate::error::{Error, Result};

pub fn read_lines(source: Source, rows: &mut Rows) -> Result<()> {
    if rows.needs.dates == Dates::Required {
        return Err(Error::input("lines of text have no dates; use --model sage or --model lda"));
    }
    rows.announce("each line is a text")?;
    source.lines(|text, _| {
        let text = text.map_err(|problem| rows.error(problem))?;
        rows.take(Record { text, ..Record::default() }, &[])
    })
}

/// The words of a file; see [`listed_words`].
pub fn word_list(path: &Path, encoding: Option<&str>) -> Result<Vec<String>> {
    Ok(listed_words(&Source::open(path, encoding)?.text()?))
}

/// The words of a list, between any white space, commas or semicolons. A `#` starts a comment line.
pub fn listed_words(text: &str) -> Vec<String> {
    let lines = text.lines().filter(|line| !line.starts_with('#'));
    let words = lines.flat_map(|line| line.split(|sign: char| sign.is_whitespace() || ",;".contains(sign)));
    words.map(|word| word.trim_matches('"')).filter(|word| !word.is_empty()).map(String::from).collect()
}

/// The rows of a small table that someone typed, with their cells trimmed.
pub fn typed_rows(text: &str, delimiter: u8) -> impl Iterator<Item = csv::StringRecord> {
    let mut reader = csv::ReaderBuilder::new();
    let reader = reader.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
    reader.from_reader(text.as_bytes()).into_records().flatten()
}
