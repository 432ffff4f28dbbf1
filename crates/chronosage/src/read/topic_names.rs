//! A file of names for topics.

use std::path::Path;

use csv::StringRecord;

use super::columns::names::key;
use super::lists::typed_rows;
use super::source::Source;
use crate::error::{Error, Result};

pub struct NamedTopic {
    pub topic: usize,
    pub name: String,
    /// Those that the file lists for it, if any.
    pub words: Vec<String>,
}

/// Where a table has what.
struct Layout {
    topic: usize,
    name: usize,
    /// A list of words, or one word a row.
    words: Option<usize>,
    /// Whether the name is the last column, and so may run on into further ones.
    runs_on: bool,
}

/// From a table with the columns `topic` and `name`, from lines such as `3,Farming`, or from one name a line.
pub fn topic_names(path: &Path) -> Result<Vec<NamedTopic>> {
    let text = Source::open(path, None)?.text()?;
    let of_line =
        |(topic, name): (usize, &str)| NamedTopic { topic, name: name.trim().into(), words: Vec::new() };
    match b"\t;,:".iter().find_map(|&delimiter| in_table(&text, delimiter)) {
        Some(named) => named.map_err(|error| error.in_file(path)),
        None => Ok(text.trim_end().lines().enumerate().map(of_line).collect()),
    }
}

/// None if the text is no table with this delimiter.
fn in_table(text: &str, delimiter: u8) -> Option<Result<Vec<NamedTopic>>> {
    let rows: Vec<StringRecord> =
        typed_rows(text, delimiter).filter(|row| !row.as_slice().is_empty()).collect();
    let header = rows.iter().enumerate().find_map(|(place, row)| Some((place + 1, Layout::of(row)?)));
    let (first, layout) = header.unwrap_or((0, Layout { topic: 0, name: 1, words: None, runs_on: true }));

    let mut named: Vec<NamedTopic> = Vec::new();
    for (place, row) in rows[first..].iter().enumerate() {
        let Some(own) = layout.read(row, delimiter) else {
            let error = Error::input("this is not a topic's number and its name").at_row(place + 1);
            return (first + place > 0).then_some(Err(error));
        };
        // With a row for each word, the name may stand in any of them, or in all.
        let agree = |a: &str, b: &str| a == b || a.is_empty() || b.is_empty();
        match named
            .last_mut()
            .filter(|last| layout.words.is_some() && last.topic == own.topic && agree(&last.name, &own.name))
        {
            Some(last) => {
                last.words.extend(own.words);
                last.name = own.name.max(std::mem::take(&mut last.name));
            }
            None => named.push(own),
        }
    }
    Some(Ok(named))
}

impl Layout {
    /// None unless this is a header.
    fn of(row: &StringRecord) -> Option<Self> {
        let column =
            |names: &[&str]| names.iter().find_map(|name| row.iter().position(|cell| key(cell) == *name));
        let name = column(&["name", "label"])?;
        Some(Self {
            topic: column(&["topic"])?,
            name,
            words: column(&["words", "word"]),
            runs_on: name + 1 == row.len(),
        })
    }

    fn read(&self, row: &StringRecord, delimiter: u8) -> Option<NamedTopic> {
        let topic = row.get(self.topic)?.parse().ok().filter(|_| row.len() > 1)?;
        // A name with the delimiter in it is often typed without quotation marks.
        let parts: Vec<&str> =
            row.iter().skip(self.name).take(if self.runs_on { usize::MAX } else { 1 }).collect();
        let words = self.words.and_then(|column| row.get(column)).unwrap_or_default();
        Some(NamedTopic {
            topic,
            name: parts.join(&format!("{} ", char::from(delimiter))),
            words: words.split_whitespace().map(String::from).collect(),
        })
    }
}
