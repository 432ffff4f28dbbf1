//! Named topics with their keywords, from a typed list or a spreadsheet.

use std::path::Path;

use icu_normalizer::ComposingNormalizer;
use serde::{Deserialize, Serialize};

use super::columns::names::key;
use super::lists::typed_rows;
use super::source::Content;
use super::spreadsheet;
use crate::error::{Error, Result, quoted};

const TOPIC: [&str; 6] = ["topic", "topics", "name", "category", "code", "label"];
/// A cell of the first kind of column may hold a list, and one of the second holds one word or phrase.
const LISTS: [&str; 5] = ["keywords", "words", "terms", "seeds", "seedwords"];
const SINGLES: [&str; 4] = ["keyword", "word", "term", "seed"];
const SEPARATORS: [char; 7] = [',', ';', '\n', '\t', '、', '，', '；'];
const FORMS: &str =
    "give a table with the columns topic and keywords (or word), or lines such as \"Farming: wheat, corn\"";

/// Topics by name, each with its keywords: words, phrases, or the starts of words followed by `*`.
///
/// ```
/// let codebook = chronosage::Codebook::from_iter([("Farming", ["wheat", "farm*"]), ("War", ["navy", "armed forces"])]);
/// assert_eq!(codebook.topics()[1].0, "War");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Codebook(Vec<(String, Vec<String>)>);

/// Text that holds keywords of a topic.
struct Cell {
    topic: String,
    text: String,
    is_list: bool,
}

impl<N: Into<String>, K: IntoIterator<Item: Into<String>>> FromIterator<(N, K)> for Codebook {
    /// A name that comes again, in any letter case, gets more keywords.
    fn from_iter<I: IntoIterator<Item = (N, K)>>(topics: I) -> Self {
        let mut all: Vec<(String, Vec<String>)> = Vec::new();
        let mut places = foldhash::HashMap::default();
        for (name, keywords) in topics {
            let name = name.into().trim().to_owned();
            let place = *places
                .entry(ComposingNormalizer::new_nfkc().normalize(&name).to_lowercase())
                .or_insert_with(|| {
                    all.push((name, Vec::new()));
                    all.len() - 1
                });
            all[place].1.extend(keywords.into_iter().map(Into::into));
        }
        Self(all)
    }
}

impl Codebook {
    /// In order.
    pub fn topics(&self) -> &[(String, Vec<String>)] {
        &self.0
    }

    /// Reads a table or a workbook with the columns `topic` and `keywords`, or one `word` a row; or lines of
    /// `Name: word, word`.
    pub fn read(path: &Path, encoding: Option<&str>) -> Result<Self> {
        let cells = match Content::open(path, encoding)? {
            Content::Workbook(bytes) => {
                spreadsheet::visible_cells(&bytes).map(|sheets| sheets.iter().find_map(|rows| in_table(rows)))
            }
            content => content.into_source(path)?.text().and_then(|text| in_text(&text)),
        };
        let cells = cells.and_then(|cells| {
            cells
                .filter(|cells| !cells.is_empty())
                .ok_or_else(|| Error::input(format!("found no keywords; {FORMS}")))
        });
        let cells = cells.map_err(|error| error.in_file(path))?;

        // Where no list has commas, spaces stand between keywords, and not within phrases.
        let has_separators = cells.iter().any(|cell| cell.is_list && is_separated(&cell.text));
        let entries =
            |Cell { topic, text, is_list }: Cell| (topic, keywords(&text, is_list && !has_separators));
        let codebook = Self::from_iter(cells.into_iter().map(entries));
        codebook.check().map_err(|error| Error::input(error.to_string()).in_file(path))?;
        Ok(codebook)
    }

    /// The keywords of a list as it is typed: between commas or semicolons or, if it has none, between spaces.
    ///
    /// ```
    /// assert_eq!(chronosage::Codebook::split("navy; armed forces"), ["navy", "armed forces"]);
    /// ```
    pub fn split(list: &str) -> Vec<String> {
        keywords(list, !is_separated(list))
    }

    pub(crate) fn check(&self) -> Result<()> {
        let mut names = foldhash::HashSet::default();
        for (name, keywords) in &self.0 {
            let problem = match () {
                () if name.trim().is_empty() => "some keywords have no topic".into(),
                () if keywords.is_empty() => format!("the topic {} has no keywords", quoted(name)),
                () if !names.insert(name.trim().to_lowercase()) => {
                    format!("the topic {} is named twice", quoted(name))
                }
                () if let Some(keyword) = keywords
                    .iter()
                    .find(|keyword| keyword.starts_with('-') || keyword.starts_with("NOT ")) =>
                {
                    format!(
                        "a keyword cannot exclude, as {} would; give such words a topic of their own",
                        quoted(keyword)
                    )
                }
                () => continue,
            };
            return Err(Error::Setting(problem));
        }
        Ok(())
    }
}

fn is_separated(list: &str) -> bool {
    list.trim_matches(SEPARATORS).contains(SEPARATORS)
}

/// What stands in quotation marks is one keyword.
fn keywords(text: &str, is_spaced: bool) -> Vec<String> {
    let parts = text.split(['"', '“', '”']).enumerate().flat_map(|(place, part)| {
        let is_spaced = is_spaced && place.is_multiple_of(2);
        part.split(move |sign: char| SEPARATORS.contains(&sign) || is_spaced && sign.is_whitespace())
    });
    parts.map(str::trim).filter(|part| !part.is_empty()).map(String::from).collect()
}

fn in_text(text: &str) -> Result<Option<Vec<Cell>>> {
    let as_table = |delimiter: u8| {
        in_table(&Vec::from_iter(
            typed_rows(text, delimiter).map(|row| row.iter().map(String::from).collect()),
        ))
    };
    b"\t;,|"
        .iter()
        .copied()
        .find_map(as_table)
        .map_or_else(|| in_lines(text).map(Some), |cells| Ok(Some(cells)))
}

/// None if no row is such a header. An empty topic is the one above, and a list may run on into further columns.
fn in_table(rows: &[Vec<String>]) -> Option<Vec<Cell>> {
    let name = |cell: &String| key(cell).trim_end_matches(|sign: char| sign.is_ascii_digit()).to_owned();
    let is_words = |cell: &String| LISTS.iter().chain(&SINGLES).any(|known| *known == name(cell));
    let find_columns = |(place, row): (usize, &Vec<String>)| {
        let topic = TOPIC.iter().find_map(|known| row.iter().position(|cell| key(cell) == *known))?;
        Some((place, topic, row.iter().position(is_words)?))
    };
    let (place, topic_column, first) = rows.iter().enumerate().find_map(find_columns)?;
    let header = &rows[place];
    let has_words = |column: usize| match header.get(column).filter(|cell| !cell.trim().is_empty()) {
        Some(cell) => is_words(cell),
        None => {
            column > first
                && header
                    .iter()
                    .skip(first)
                    .take(column - first)
                    .all(|cell| is_words(cell) || cell.trim().is_empty())
        }
    };

    let mut cells = Vec::new();
    let mut topic = "";
    for row in rows[place + 1..].iter().filter(|row| row.iter().any(|cell| !cell.trim().is_empty())) {
        topic =
            row.get(topic_column).map(|cell| cell.trim()).filter(|cell| !cell.is_empty()).unwrap_or(topic);
        let own = (0..row.len()).filter(|&column| has_words(column)).map(|column| row[column].trim());
        let text = Vec::from_iter(own.filter(|cell| !cell.is_empty())).join(",");
        cells.push(Cell { topic: topic.into(), text, is_list: LISTS.contains(&&*name(&header[first])) });
    }
    // Where a topic has several rows, a row has one keyword.
    if cells.array_windows().any(|[above, below]| above.topic == below.topic) {
        cells.iter_mut().for_each(|cell| cell.is_list = false);
    }
    Some(cells)
}

/// A hashtag is a keyword, unless it stands where a topic's name would.
fn without_comment(line: &str) -> &str {
    let line = line.trim();
    let is_comment = line
        .strip_prefix('#')
        .is_some_and(|rest| !rest.starts_with(char::is_alphanumeric) || rest.contains(':'));
    if is_comment { "" } else { line.split_once(" # ").map_or(line, |parts| parts.0) }
}

/// A line with no name goes on with the topic above. Before the first, it is a title.
fn in_lines(text: &str) -> Result<Vec<Cell>> {
    let mut cells: Vec<Cell> = Vec::new();
    let mut titles = 0;
    for line in text.lines().map(without_comment).filter(|line| !line.is_empty()) {
        let line = line.trim_start_matches(['-', '•']);
        match (line.rsplit_once([':', '：']), cells.last()) {
            (Some((topic, text)), _) => {
                cells.push(Cell { topic: topic.trim_matches('"').into(), text: text.into(), is_list: true })
            }
            (None, Some(last)) => cells.push(Cell {
                topic: last.topic.clone(),
                text: line.into(),
                is_list: line.contains(SEPARATORS),
            }),
            (None, None) => titles += 1,
        }
    }
    if titles > 1 && !cells.is_empty() {
        return Err(Error::input(format!("the first {titles} lines name no topic; {FORMS}")));
    }
    Ok(cells)
}
