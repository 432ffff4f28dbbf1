//! Which column holds what.

use super::Input;
use crate::error::{Error, Result, quoted};

/// Usual names, in tiers. The first tier with a match decides; two matches in it are ambiguous.
type Tiers = &'static [&'static [&'static str]];

const TEXT: Tiers = &[
    &["text"],
    &["fulltext", "texts", "texte", "texto", "testo", "tekst"],
    &["body", "content", "contents", "abstract", "paragraph", "transcript", "tokens"],
    &[
        "message", "tweet", "post", "comment", "review", "article", "document", "speech", "sentence",
        "passage",
    ],
    &["summary", "description"],
    &["title", "headline"],
];
const DATE: Tiers = &[
    &["date"],
    &["datetime", "timestamp", "datum", "fecha"],
    &["createdat", "created", "published", "publishedat", "publicationdate", "pubdate", "datepublished"],
    &["year", "publicationyear", "jahr", "année", "año"],
];
/// Names that often hold something other than a date, so they count only if dates are needed.
const PERIOD: Tiers = &[&["period"], &["time", "day", "week", "month", "quarter", "decade"]];
const ID: Tiers = &[&["id"], &["docid", "documentid"], &["identifier"]];
const LABEL: Tiers = &[&["label"]];
const FILE: Tiers = &[&["file", "filename", "path", "filepath"], &["name", "document"]];

/// How much the reader's caller needs dates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dates {
    Required,
    /// Found as when required, but text without them is still read.
    Wanted,
    IfPresent,
    Ignored,
}

/// What the reader's caller wants of a table.
#[derive(Clone, Copy, Debug)]
pub struct Needs<'a> {
    pub dates: Dates,
    /// Whether to look for labels that were not asked for by name.
    pub labels: bool,
    /// How a model's own texts were read. Its columns are used where a file has them.
    pub like: Option<&'a Input>,
    /// The table is about texts kept elsewhere, and has at most their files' names in place of them.
    pub is_metadata: bool,
}

impl Needs<'_> {
    pub fn new(dates: Dates) -> Self {
        Self { dates, labels: false, like: None, is_metadata: false }
    }
}

/// A table's header, and the positions in it of the columns in use.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Columns {
    /// The names of all the columns.
    pub header: Vec<String>,
    /// Those whose cells are joined into the text.
    pub text: Vec<usize>,
    /// Of the date.
    pub date: Option<usize>,
    /// Of the id.
    pub id: Option<usize>,
    /// Of the group.
    pub group: Option<usize>,
    /// Of the label.
    pub label: Option<usize>,
}

impl Columns {
    /// Finds the columns of a table in memory, as they are found in a file.
    pub fn find(header: Vec<String>, input: &Input, require_dates: bool) -> Result<Self> {
        Self::choose(header, input, Needs::new(if require_dates { Dates::Required } else { Dates::Wanted }))
    }

    pub(crate) fn choose(header: Vec<String>, input: &Input, needs: Needs) -> Result<Self> {
        let finder = Finder { keys: header.iter().map(|name| key(name)).collect(), header: &header };
        let input = finder.complete(input, needs);
        let text = match &input.text[..] {
            [] if needs.is_metadata => Vec::from_iter(finder.usual(FILE, "text")?),
            [] => vec![
                finder
                    .usual(TEXT, "text")?
                    .ok_or_else(|| finder.none("text", " (or give --lines if each line is a document)"))?,
            ],
            names => names.iter().map(|name| finder.named(name, "text")).collect::<Result<_>>()?,
        };
        let date = match (&input.date, needs.dates) {
            (Some(name), _) => Some(finder.named(name, "date")?),
            (None, Dates::Ignored) => None,
            (None, Dates::IfPresent) => finder.usual(DATE, "date")?,
            (None, Dates::Wanted) => finder.any_date()?,
            (None, Dates::Required) => Some(
                finder
                    .any_date()?
                    .ok_or_else(|| finder.none("date", " (--model sage and --model lda need no dates)"))?,
            ),
        };
        let id = match &input.id {
            Some(name) => Some(finder.named(name, "id")?),
            None => finder.usual(ID, "id")?,
        };
        let group = input.group.as_ref().map(|name| finder.named(name, "group")).transpose()?;
        let label = match &input.label {
            Some(name) => Some(finder.named(name, "label")?),
            None if needs.labels => finder.usual(LABEL, "label")?,
            None => None,
        };
        Ok(Self { header, text, date, id, group, label })
    }

    pub(crate) fn in_use(&self) -> impl Iterator<Item = usize> {
        self.text.iter().copied().chain([self.date, self.id, self.group, self.label].into_iter().flatten())
    }

    /// For the summary: `text "body", date "year"`.
    pub(crate) fn describe(&self) -> String {
        let texts = self.text.iter().map(|&column| ("text", Some(column)));
        let roles =
            texts.chain([("date", self.date), ("id", self.id), ("group", self.group), ("label", self.label)]);
        let parts =
            roles.filter_map(|(role, column)| Some(format!("{role} {}", quoted(&self.header[column?]))));
        parts.collect::<Vec<_>>().join(", ")
    }
}

/// How much a row looks like the header: the number of roles for which it has a name.
pub fn header_likeness(cells: &[String], input: &Input) -> usize {
    let keys: Vec<String> = cells.iter().map(|cell| key(cell)).collect();
    let has = |given: Option<&String>, tiers: &[Tiers]| match given {
        Some(name) => keys.contains(&key(name)),
        None => {
            tiers.iter().copied().flatten().copied().flatten().any(|name| keys.iter().any(|key| key == name))
        }
    };
    let roles = [
        has(input.text.first(), &[TEXT, &FILE[..1]]),
        has(input.date.as_ref(), &[DATE, PERIOD]),
        has(input.id.as_ref(), &[ID]),
        has(input.group.as_ref(), &[]),
        has(input.label.as_ref(), &[]),
    ];
    roles.into_iter().filter(|&found| found).count()
}

/// A name without its letter case, spaces and punctuation.
pub fn key(name: &str) -> String {
    name.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

struct Finder<'a> {
    header: &'a [String],
    keys: Vec<String>,
}

impl Finder<'_> {
    /// Fills in the columns that were not named from those of `needs.like`.
    fn complete(&self, input: &Input, needs: Needs) -> Input {
        let (mut input, has) = (input.clone(), |name: &String| self.keys.contains(&key(name)));
        if let Some(like) = needs.like {
            if input.text.is_empty() && like.text.iter().all(has) {
                input.text.clone_from(&like.text);
            }
            input.date = input.date.or(like.date.clone().filter(has));
            input.id = input.id.or(like.id.clone().filter(has));
            input.label = input.label.or(like.label.clone().filter(has));
        }
        input
    }

    fn named(&self, name: &str, role: &str) -> Result<usize> {
        let wanted = key(name);
        if let Some(exact) = self.only(role, |column| self.header[column] == name)? {
            return Ok(exact);
        }
        self.only(role, |column| !wanted.is_empty() && self.keys[column] == wanted)?.ok_or_else(|| {
            Error::input(format!(
                "there is no column {} for --{role}; the columns are {}",
                quoted(name),
                self.all()
            ))
        })
    }

    fn usual(&self, tiers: Tiers, role: &str) -> Result<Option<usize>> {
        let found =
            |names: &&[&str]| self.only(role, |column| names.contains(&&*self.keys[column])).transpose();
        tiers.iter().find_map(found).transpose()
    }

    fn any_date(&self) -> Result<Option<usize>> {
        let mentions_date = |column: usize| {
            self.header[column]
                .to_lowercase()
                .split([' ', '_', '-', '.'])
                .any(|word| word == "date" || word == "year")
        };
        match self.usual(DATE, "date")? {
            None => self
                .only("date", mentions_date)?
                .map_or_else(|| self.usual(PERIOD, "date"), |at| Ok(Some(at))),
            usual => Ok(usual),
        }
    }

    fn only(&self, role: &str, matches: impl Fn(usize) -> bool) -> Result<Option<usize>> {
        match (0..self.header.len()).filter(|&column| matches(column)).collect::<Vec<_>>()[..] {
            [] => Ok(None),
            [only] => Ok(Some(only)),
            ref several => Err(Error::input(format!(
                "the {role} could be in any of the columns {}; choose with --{role}, or rename one",
                self.list(several.iter().copied())
            ))),
        }
    }

    fn none(&self, role: &str, aside: &str) -> Error {
        Error::input(format!("found no {role} column among {}; name it with --{role}{aside}", self.all()))
    }

    fn all(&self) -> String {
        self.list(0..self.header.len())
    }

    fn list(&self, columns: impl ExactSizeIterator<Item = usize>) -> String {
        const SHOWN: usize = 40;
        let more = if columns.len() > SHOWN { ", …" } else { "" };
        columns.take(SHOWN).map(|column| quoted(&self.header[column])).collect::<Vec<_>>().join(", ") + more
    }
}
