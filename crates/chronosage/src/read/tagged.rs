//! Bibliographies with a tag before each field: RIS, and the plain exports of Web of Science and PubMed.

use super::date::{Days, runs};
use super::record::{MAX_RECORD_BYTES, too_long};
use super::rows::Rows;
use super::sample::Sample;
use super::source::{Source, line_end};
use crate::error::Result;
use crate::strings::Interner;

/// The tags for the journal, in RIS, Web of Science and PubMed.
const JOURNAL: [&str; 5] = ["JO", "JF", "T2", "SO", "JT"];
/// Columns made from the tags, each from the first of these that a record has. The tags follow as columns too.
const NAMED: [(&str, &[&str]); 3] = [
    ("title", &["TI", "T1", "BTI"]),
    ("abstract", &["AB", "N2", "OAB"]),
    ("id", &["PMID", "UT", "ID", "DO", "AN"]),
];
/// After those of [`NAMED`].
const DATE_COLUMN: usize = NAMED.len();
/// Exports have some lines about the provider before their first record.
const PREAMBLE_LINES: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// `TY  - JOUR`
    Ris,
    /// `PT J`
    WebOfScience,
    /// `PMID- 123`
    PubMed,
}

impl Style {
    /// The style of a text in which a record starts early, and goes on with another tag.
    pub fn of(sample: &[u8]) -> Option<Self> {
        let end = line_end(sample);
        let lines = sample.split(|&byte| byte == end).take(PREAMBLE_LINES);
        let lines: Vec<_> = lines
            .map(|line| String::from_utf8_lossy(&line[..line.len().min(80)]))
            .filter(|line| !line.trim().is_empty())
            .collect();
        let starts_record = |style: Self, [first, second]: &[_; 2]| {
            let [first, second] = [first, second].map(|line: &std::borrow::Cow<str>| {
                style.field(line.trim_end()).map(|field| field.0.to_owned())
            });
            first.as_deref() == Some(style.first_tag()) && second.is_some()
        };
        // A table may quote a record in a cell, but then it has its header first.
        let is_table = lines.first().is_some_and(|line| line.contains('\t'))
            || lines.iter().take(2).any(|line| line.contains(",\""));
        let styles = [Self::Ris, Self::PubMed, Self::WebOfScience].into_iter();
        styles
            .filter(|_| !is_table)
            .find(|&style| lines.array_windows().any(|pair| starts_record(style, pair)))
    }

    fn first_tag(self) -> &'static str {
        match self {
            Self::Ris => "TY",
            Self::WebOfScience => "PT",
            Self::PubMed => "PMID",
        }
    }

    /// The tag and value of a line that starts a field.
    fn field(self, line: &str) -> Option<(&str, &str)> {
        let length =
            line.bytes().take_while(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit()).count();
        let (tag, rest) = line.split_at(length);
        // A word processor may have changed the spaces and the dash.
        let after_dash = rest.trim_start().strip_prefix(['-', '–', '—']);
        let value = match (self, length) {
            (Self::WebOfScience, 2) => rest,
            (Self::Ris, 2) if rest.starts_with(char::is_whitespace) => after_dash?,
            (Self::PubMed, 2..=4) => after_dash?,
            _ => return None,
        };
        let is_field = tag.starts_with(|letter: char| letter.is_ascii_uppercase())
            && (value.is_empty() || value.starts_with(char::is_whitespace));
        is_field.then(|| (tag, value.trim()))
    }
}

/// Each tag with its value. A tag that comes again, as that of an author does, adds to its value.
#[derive(Default)]
struct Entry {
    fields: Vec<(String, String)>,
    /// The field that a line without a tag goes on with.
    current: usize,
    bytes: usize,
}

impl Entry {
    /// Far more than any style has, and a bound on the search for a tag.
    const MOST_TAGS: usize = 200;

    fn add(&mut self, tag: &str, value: &str) {
        self.current = self.fields.iter().position(|field| field.0 == tag).unwrap_or(self.fields.len());
        match self.fields.get_mut(self.current) {
            Some(field) => field.1.extend([if tag == "AB" { " " } else { "; " }, value]),
            None => self.fields.push((tag.into(), value.into())),
        }
    }

    fn go_on(&mut self, line: &str) {
        self.fields[self.current].1.extend([" ", line.trim()]);
    }

    fn first_of(&self, tags: &[&str]) -> &str {
        let value = |tag: &&str| self.fields.iter().find(|field| field.0 == *tag && !field.1.is_empty());
        tags.iter().find_map(value).map_or("", |field| field.1.trim())
    }

    /// The fullest date of publication. `DA` may be the day of the export, so it must agree with the year.
    fn date(&self) -> String {
        let main = self.first_of(&["PY", "Y1", "DP", "EY"]);
        let year = runs(main).find(|run| run.len() == 4 && run.parse::<u16>().is_ok());
        let Some(year) = year else {
            return if main.is_empty() { self.first_of(&["DA"]) } else { main }.into();
        };
        let is_ris = self.fields[0].0 == Style::Ris.first_tag();
        let detail = self.first_of(if is_ris { &["DA"] } else { &["PD"] });
        let is_sound =
            |date: &String| Days::parse(date).is_some_and(|days| days.first.year().to_string() == year);
        [format!("{main} {detail}"), detail.into(), main.into()]
            .into_iter()
            .find(is_sound)
            .unwrap_or(year.into())
    }

    fn cell(&self, column: usize, header: &[String]) -> String {
        match NAMED.get(column) {
            Some(named) => self.first_of(named.1).into(),
            None if column == DATE_COLUMN => self.date(),
            None => self.first_of(&[&header[column]]).into(),
        }
    }
}

/// Holds the first records back, until there are enough to choose the columns by.
#[derive(Default)]
struct Table {
    held: Vec<Entry>,
    held_bytes: usize,
    header: Vec<String>,
}

impl Table {
    fn add(&mut self, entry: Entry, rows: &mut Rows) -> Result<()> {
        if !self.header.is_empty() {
            return self.push(&entry, rows);
        }
        self.held_bytes += entry.bytes;
        self.held.push(entry);
        let is_full = self.held.len() >= Sample::ROWS || self.held_bytes >= super::sample::SAMPLE_BYTES;
        if is_full { self.start(false, rows) } else { Ok(()) }
    }

    fn start(&mut self, is_whole: bool, rows: &mut Rows) -> Result<()> {
        let held = std::mem::take(&mut self.held);
        let mut tags = Interner::default();
        // "ID" would be a second id.
        held.iter()
            .flat_map(|entry| &entry.fields)
            .filter(|field| field.0 != "ID")
            .for_each(|field| _ = tags.intern(&field.0));
        let named = NAMED.iter().map(|named| named.0).chain(["date"]);
        self.header = named.chain(tags.strings.iter()).map(String::from).collect();
        // The other tags are there to be named, and are no candidates for the text or the date.
        let cells = |column: usize| held.iter().map(|entry| entry.cell(column, &self.header)).collect();
        rows.start(Sample::new(self.header.clone(), (0..=DATE_COLUMN).map(cells).collect(), is_whole))?;
        rows.add_spare((0..self.header.len()).filter(|&column| JOURNAL.contains(&&*self.header[column])));
        held.iter().try_for_each(|entry| self.push(entry, rows))
    }

    fn push(&self, entry: &Entry, rows: &mut Rows) -> Result<()> {
        let own = rows.columns.in_use().filter(|&column| column < self.header.len());
        let cells: Vec<(usize, String)> =
            own.map(|column| (column, entry.cell(column, &self.header))).collect();
        rows.push(|column| cells.iter().find(|cell| cell.0 == column).map_or("", |cell| &cell.1))
    }
}

pub fn read(source: Source, style: Style, rows: &mut Rows) -> Result<()> {
    let mut table = Table::default();
    let mut open: Option<Entry> = None;
    source.lines(|text, line| {
        // Exports that were joined end to end have a byte-order mark each.
        let text = text.map_err(|problem| rows.error(problem))?.trim_prefix('\u{feff}');
        let field = style.field(text);
        let tag = field.map_or("", |field| field.0);
        let is_end = tag == "ER" && style != Style::PubMed;
        if let Some(done) = open.take_if(|_| is_end || tag == style.first_tag()) {
            table.add(done, rows)?;
        }
        if tag == style.first_tag() {
            open = Some(Entry::default());
        }
        let Some(entry) = &mut open else {
            let is_content = NAMED[..2].iter().any(|named| named.1.contains(&tag));
            let problem = || {
                format!("line {line} has a field outside any record; one starts with {}", style.first_tag())
            };
            return if is_content { Err(rows.error(problem())) } else { Ok(()) };
        };
        match field {
            Some((tag, value)) => entry.add(tag, value),
            None => entry.go_on(text),
        }
        entry.bytes += text.len() + 1;
        match (entry.bytes > MAX_RECORD_BYTES, entry.fields.len() > Entry::MOST_TAGS) {
            (true, _) => Err(rows.error(too_long())),
            (_, true) => Err(rows
                .error(format!("the record at line {line} has more than {} kinds of tag", Entry::MOST_TAGS))),
            _ => Ok(()),
        }
    })?;
    open.into_iter().try_for_each(|last| table.add(last, rows))?;
    if table.header.is_empty() { table.start(true, rows) } else { Ok(()) }
}
