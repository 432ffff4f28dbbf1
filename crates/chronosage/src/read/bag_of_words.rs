//! The UCI bag-of-words format: the numbers of documents, words and entries, then `document word count` lines.

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::columns::Dates;
use super::metadata::Metadata;
use super::record::{MAX_RECORD_BYTES, Record, too_long};
use super::rows::Rows;
use super::source::Source;
use crate::error::{Error, Result};

/// A document with no entry takes no room in the file, so their number needs a bound of its own.
const MAX_EMPTY_DOCUMENTS: usize = 1_000_000;

fn numbers<const N: usize>(line: &str) -> Option<[usize; N]> {
    let mut parts = line.split_ascii_whitespace();
    let mut numbers = [0; N];
    for number in &mut numbers {
        *number = parts.next()?.parse().ok()?;
    }
    parts.next().is_none().then_some(numbers)
}

pub fn is_one(sample: &[u8]) -> bool {
    let start = String::from_utf8_lossy(&sample[..sample.len().min(200)]);
    start.lines().filter(|line| !line.trim().is_empty()).take(3).filter_map(numbers::<1>).count() == 3
}

/// `vocab.X.txt` for `docword.X.txt`, compressed or not.
pub fn vocabulary_beside(path: &Path) -> Option<PathBuf> {
    let name = path.file_name()?.to_str()?;
    let vocabulary = name.contains("docword").then(|| name.replace("docword", "vocab"))?;
    [vocabulary.trim_end_matches(".gz"), &vocabulary]
        .map(|name| path.with_file_name(name))
        .into_iter()
        .find(|path| path.exists())
}

pub fn read(source: Source, metadata: Option<Metadata>, rows: &mut Rows) -> Result<()> {
    let vocabulary = rows.input.vocabulary.clone().or_else(|| vocabulary_beside(&rows.place.path));
    let vocabulary = vocabulary.ok_or_else(|| {
        Error::input("this is a bag of words; name the list of its words with --vocabulary")
    })?;
    let vocabulary = Source::open(&vocabulary, rows.input.encoding.as_deref())?.text()?;
    let words: Vec<String> =
        vocabulary.trim_end().lines().map(|word| word.trim().replace(char::is_whitespace, "_")).collect();
    if metadata.is_none() && rows.needs.dates == Dates::Required {
        return Err(Error::input(
            "a bag of words has no dates; give a table of them with --metadata, or use --model sage",
        ));
    }
    rows.announce(
        &metadata
            .iter()
            .fold("a bag of words".into(), |start: String, metadata| start + ", " + &metadata.columns),
    )?;
    rows.sink.name_others(metadata.as_ref().map_or_default(|metadata| metadata.other_names.clone()));
    let mut bags =
        Bags { order: metadata.as_ref().map(order).unwrap_or_default(), metadata, ..Bags::default() };
    source.lines(|text, line| match text.map_err(|problem| rows.error(problem))?.trim() {
        "" => Ok(()),
        text => bags.add(text, &words, rows).map_err(|error| match error {
            Error::Corpus(problem) => Error::input(format!("line {line}: {problem}")),
            other => other,
        }),
    })?;
    match bags.header[..] {
        [documents, _, entries] if entries == bags.entries => {
            bags.finish_before(documents.saturating_add(1), rows)
        }
        _ => Err(Error::input(format!(
            "the file has {} entries, which is not what its third line says; it may be cut short",
            bags.entries
        ))),
    }
}

/// Each document's row, if the table's ids are the documents' numbers.
fn order(metadata: &Metadata) -> HashMap<usize, usize> {
    let numbers = metadata
        .names()
        .map(|name| name.parse().ok().filter(|number| (1..=metadata.names().len()).contains(number)));
    let rows: HashMap<usize, usize> =
        numbers.zip(0..).filter_map(|(number, row)| Some((number?, row))).collect();
    if rows.len() == metadata.names().len() { rows } else { HashMap::default() }
}

#[derive(Default)]
struct Bags {
    /// The numbers of documents, words and entries.
    header: Vec<usize>,
    entries: usize,
    /// Documents passed on.
    done: usize,
    text: String,
    metadata: Option<Metadata>,
    order: HashMap<usize, usize>,
}

impl Bags {
    fn add(&mut self, line: &str, words: &[String], rows: &mut Rows) -> Result<()> {
        let refuse = |problem: String| Err(Error::Corpus(problem));
        let [documents, _, _] = self.header[..] else { return self.start(line, words) };
        match numbers(line) {
            Some([document, word, _])
                if !(1..=documents).contains(&document) || !(1..=words.len()).contains(&word) =>
            {
                refuse(format!(
                    "documents are numbered from 1 to {documents}, and words from 1 to {}",
                    words.len()
                ))
            }
            Some([document, ..]) if document <= self.done => {
                refuse("the entries must be sorted by document".into())
            }
            Some([document, word, count]) => {
                self.finish_before(document, rows)?;
                if count.saturating_mul(words[word - 1].len() + 1).saturating_add(self.text.len())
                    > MAX_RECORD_BYTES
                {
                    return refuse(too_long());
                }
                (0..count).for_each(|_| self.text.extend([&words[word - 1][..], " "]));
                self.entries += 1;
                Ok(())
            }
            None => refuse("this is not three whole numbers: document, word and count".into()),
        }
    }

    fn start(&mut self, line: &str, words: &[String]) -> Result<()> {
        self.header
            .push(numbers::<1>(line).ok_or_else(|| Error::Corpus("this is not a whole number".into()))?[0]);
        let listed = self.metadata.as_ref().map(|metadata| metadata.names().len());
        Err(Error::Corpus(match (&self.header[..], listed) {
            (&[documents], Some(listed)) if listed != documents => {
                format!("there are {documents} documents, but the metadata has {listed} rows")
            }
            (&[_, count], _) if count != words.len() => {
                format!("there are {count} words, but the vocabulary has {}", words.len())
            }
            _ => return Ok(()),
        }))
    }

    fn finish_before(&mut self, document: usize, rows: &mut Rows) -> Result<()> {
        if document - self.done > MAX_EMPTY_DOCUMENTS + self.entries.saturating_sub(self.done) {
            return Err(rows.error(format!(
                "more than {MAX_EMPTY_DOCUMENTS} documents have no entry; check the first line"
            )));
        }
        while self.done + 1 < document {
            let row = self.order.get(&(self.done + 1)).copied().unwrap_or(self.done);
            let bare = (Record { text: &self.text, ..Record::default() }, Vec::new());
            let (record, others) =
                self.metadata.as_ref().map_or(bare, |metadata| metadata.record(Some(row), &self.text));
            rows.take(record, &others)?;
            self.done += 1;
            self.text.clear();
        }
        Ok(())
    }
}
