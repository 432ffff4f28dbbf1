//! Files with one thing on each line.

use std::path::Path;

use super::columns::Dates;
use super::columns::names::key;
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

/// Topics and their names, from a table with the columns `topic` and `name`, from lines such as `3,Farming`, or
/// from one name a line.
pub fn topic_names(path: &Path) -> Result<Vec<(usize, String)>> {
    let text = Source::open(path, None)?.text()?;
    let numbered = |delimiter: u8| {
        let mut reader = csv::ReaderBuilder::new();
        let reader = reader
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .trim(csv::Trim::All)
            .from_reader(text.as_bytes());
        let rows: Vec<_> = reader.into_records().flatten().filter(|row| !row.as_slice().is_empty()).collect();
        let column = |row: &csv::StringRecord, names: &[&str]| {
            row.iter().position(|cell| names.contains(&&*key(cell)))
        };
        let header = |(at, row)| Some((at + 1, column(row, &["topic"])?, column(row, &["name", "label"])?));
        let (first, topic, name) = rows.iter().enumerate().find_map(header).unwrap_or((0, 0, 1));
        let pair = |row: &csv::StringRecord| {
            // A name with the delimiter in it is often typed without quotation marks.
            let parts = row.iter().skip(name).take(if first > 0 && rows[first - 1].len() > 2 || name == 0 {
                1
            } else {
                usize::MAX
            });
            let name = parts.collect::<Vec<_>>().join(&format!("{} ", char::from(delimiter)));
            Some((row.get(topic)?.parse().ok().filter(|_| row.len() > 1)?, name))
        };
        let pairs = rows[first..].iter().enumerate().map(|(at, row)| pair(row).ok_or(at + 1));
        Some(pairs.collect::<std::result::Result<Vec<_>, _>>()).filter(|pairs| first > 0 || *pairs != Err(1))
    };
    match b"\t;,:".iter().copied().find_map(numbered) {
        Some(Ok(pairs)) => Ok(pairs),
        Some(Err(row)) => {
            Err(Error::input("this is not a topic's number and its name").at_row(row).in_file(path))
        }
        None => Ok(text.trim_end().lines().map(|name| name.trim().to_owned()).enumerate().collect()),
    }
}
