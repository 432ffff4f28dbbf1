//! Records to a corpus: a vocabulary, periods, and each row's word counts.

mod builder;
mod chunk;
mod dating;
mod encoder;
mod hold_out;
mod label_order;
mod languages;
mod lexicon;
mod periods;
mod phrases;
mod strays;
mod summary;
mod survey;
mod vocabulary;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use self::builder::label_key;
pub use self::encoder::{Encoded, Encoding};
pub use self::lexicon::Lexicon;
pub use self::periods::{Period, Periods};
pub use self::summary::{Facts, thin_periods};
pub use self::survey::{date_survey, settle_dates, survey_dates};
pub use self::vocabulary::{set_limits, word_uses};
use crate::error::{Error, Result};
use crate::math::{SparseRow, SparseRows};
use crate::read::{Columns, Dates, Input, Needs, Record, Sample, Texts};
use crate::runtime::Runtime;
use crate::strings::Strings;
use crate::text::{Language, Pipeline, Rules, StopWords};

/// About a long paragraph.
const PASSAGE_WORDS: usize = 200;

/// How rows become words and periods.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
pub struct Preparation {
    /// auto, day, week, month, quarter, year, decade, a span such as 5y or 7d, or label (each distinct value)
    #[cfg_attr(feature = "cli", arg(long, value_name = "P", default_value_t, help_heading = "Time"))]
    pub period: Period,

    /// The labels of --period label from first to last, as in before,after [default: as they show]
    #[cfg_attr(feature = "cli", arg(long, value_name = "A,B", value_delimiter = ',', help_heading = "Time"))]
    pub period_order: Vec<String>,

    /// Keep rows from this date on
    #[cfg_attr(feature = "cli", arg(long, value_name = "D", help_heading = "Time"))]
    pub since: Option<String>,

    /// Keep rows up to and including this date
    #[cfg_attr(feature = "cli", arg(long, value_name = "D", help_heading = "Time"))]
    pub until: Option<String>,

    /// Language of the stop list and stemmer, as in "de" or "german"; or several, as in "en,de" [default: identified]
    #[cfg_attr(feature = "cli", arg(long, value_name = "L", help_heading = "Words"))]
    pub language: Option<Language>,

    /// Count the forms of a word as one, shown as the commonest
    #[cfg_attr(feature = "cli", arg(long, help_heading = "Words"))]
    pub stem: bool,

    /// Join words that belong together, as in climate_change
    #[cfg_attr(feature = "cli", arg(long, help_heading = "Words"))]
    pub phrases: bool,

    /// Cut long texts into passages, which keep their text as their group
    #[cfg_attr(feature = "cli", arg(long, help_heading = "Words"))]
    pub split: bool,

    /// The most words in a passage; implies --split [default: 200]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", help_heading = "Words"))]
    pub passage_words: Option<usize>,

    /// Split at white space and change nothing: no case folding, stop list or limits
    #[cfg_attr(feature = "cli", arg(long, help_heading = "Words"))]
    pub tokenized: bool,

    /// The words to leave out.
    #[cfg_attr(feature = "cli", arg(skip))]
    #[serde(skip)]
    pub stop_words: StopWords,

    /// More words to leave out, besides those of the stop list.
    #[cfg_attr(feature = "cli", arg(skip))]
    pub extra_stop_words: Vec<String>,

    /// Keep words found in at least this many rows [default: 5, fewer in a small corpus]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", help_heading = "Words"))]
    pub min_docs: Option<usize>,

    /// Keep at most this many of the commonest words [default: 50000]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", help_heading = "Words"))]
    pub max_words: Option<usize>,

    /// Refuse a file with no date column, instead of reading it undated.
    #[cfg_attr(feature = "cli", arg(skip))]
    #[serde(skip)]
    pub require_dates: bool,
}

impl Preparation {
    /// Refuses what is impossible whatever the texts.
    pub fn check(&self) -> Result<()> {
        if self.max_words == Some(0) {
            return Err(Error::Setting("--max-words must be at least 1".into()));
        }
        if self.passage_words.is_some_and(|words| words < 2) {
            return Err(Error::Setting("--passage-words must be at least 2".into()));
        }
        if !self.period_order.is_empty() && self.period != Period::Label {
            return Err(Error::Setting("--period-order applies only to --period label".into()));
        }
        self.period.to_string().parse::<Period>()?;
        dating::Range::new(self).map(drop)
    }

    fn rules(&self) -> Rules {
        if self.tokenized { Rules::Tokenized } else { Rules::default() }
    }

    /// The columns of a table in memory, found as they are in a file. `has_dates` says that the caller has the
    /// dates already.
    pub fn columns_in(&self, sample: &Sample, input: &Input, has_dates: bool) -> Result<Columns> {
        let needs = self.needs(input);
        Columns::choose(sample, input, if has_dates { needs.undated() } else { needs })
    }

    fn needs(&self, input: &Input) -> Needs<'static> {
        let asked = self.period != Period::Auto
            || [&self.since, &self.until, &input.date_format].iter().any(|set| set.is_some());
        let dates = if self.require_dates || asked { Dates::Required } else { Dates::IfPresent };
        Needs { dates_are_labels: self.period == Period::Label, ..Needs::new(dates) }
    }
}

/// What a corpus holds, and what became of its rows.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Census {
    /// Input rows.
    pub documents: usize,
    /// Occurrences of the words that were kept.
    pub tokens: u64,
    /// Distinct words kept.
    pub words: usize,
    /// Rows with no date, in a corpus that has dates. They count towards the topics but towards no period.
    pub undated_rows: usize,
    /// Rows whose date could not be read, and which were kept without one.
    pub unreadable_dates: usize,
    /// Rows whose date lies far from all the others, and which were kept without one.
    pub stray_dates: usize,
    /// Web and mail addresses that were left out.
    pub addresses: usize,
    /// Stand-ins for a missing text, copyright lines and "RT @name" that were left out.
    pub notices: usize,
    /// The passages that the rows were cut into; 0 if they were not.
    pub passages: usize,
    /// Rows with a label and a usable word.
    pub labelled_rows: usize,
    /// Rows with no usable word.
    pub empty_rows: usize,
    /// Rows left out by `since` or `until`.
    pub rows_out_of_range: usize,
    /// Distinct groups; 0 if rows have none.
    pub groups: usize,
    /// Rows in each period.
    pub period_documents: Vec<u64>,
    /// Tokens in each period.
    pub period_tokens: Vec<u64>,
}

/// Texts ready to be fitted. One corpus can serve many fits.
#[derive(Clone, Debug)]
pub struct Corpus {
    pub(crate) input: Input,
    /// As given, with every default filled in.
    pub(crate) preparation: Preparation,
    pub(crate) pipeline: Pipeline,
    pub(crate) periods: Periods,
    pub(crate) census: Census,
    /// By falling frequency.
    pub(crate) vocabulary: Strings,
    pub(crate) word_counts: Vec<u32>,
    /// Rows x words. Here and in the fit a row is a passage, if the texts were split.
    pub(crate) bags: SparseRows,
    /// Each row's period; for a row with none, the number of periods.
    pub(crate) slots: Vec<u32>,
    /// Each row's unit of evidence: its group, or else a number of its own.
    pub(crate) units: Vec<u32>,
    /// Each row's class among `classes`; empty if there are none.
    pub(crate) labels: Vec<Option<u32>>,
    pub(crate) classes: Vec<String>,
    /// Each row's input row.
    pub(crate) sources: Vec<u32>,
    /// By input row; empty if none has an id.
    pub(crate) ids: Strings,
    pub(crate) columns: Vec<String>,
    /// What was done with the input that a user would not assume.
    pub(crate) notes: Vec<String>,
    pub(crate) has_picked_columns: bool,
}

impl Corpus {
    /// Reads files and folders, one after the other.
    pub fn read(
        paths: &[impl AsRef<Path>],
        input: &Input,
        preparation: &Preparation,
        runtime: &Runtime,
    ) -> Result<Self> {
        let paths: Vec<PathBuf> = paths.iter().map(|path| path.as_ref().to_owned()).collect();
        Self::new(Texts::files(&paths, input), preparation, runtime)
    }

    /// Takes records from memory.
    ///
    /// ```
    /// use chronosage::{Corpus, Preparation, Record, Runtime};
    ///
    /// let rows = [("The telegraph reached the coast", "1861"), ("The internet reached the school", "1863")];
    /// let records = rows.map(|(text, date)| Record { text, date, ..Record::default() });
    /// let corpus = Corpus::from_records(records, &Preparation::default(), &Runtime::default())?;
    /// assert_eq!(corpus.periods(), ["1861", "1862", "1863"]);
    /// assert_eq!(corpus.census().words, 5);
    /// # Ok::<(), chronosage::Error>(())
    /// ```
    pub fn from_records<'a>(
        records: impl IntoIterator<Item = Record<'a>>,
        preparation: &Preparation,
        runtime: &Runtime,
    ) -> Result<Self> {
        Self::new(Texts::records(&Vec::from_iter(records)), preparation, runtime)
    }

    /// Reads any texts.
    pub fn new(texts: Texts, preparation: &Preparation, runtime: &Runtime) -> Result<Self> {
        preparation.check()?;
        runtime.install(|| builder::build(texts, preparation, runtime))
    }

    /// Counts of rows, tokens and words.
    pub fn census(&self) -> &Census {
        &self.census
    }

    /// The periods' labels, in order; none if no row has a date.
    pub fn periods(&self) -> &[String] {
        &self.periods.labels
    }

    /// The settings as they were applied, with `auto` and the defaults worked out.
    pub fn preparation(&self) -> &Preparation {
        &self.preparation
    }

    /// The passages of each input row.
    pub(crate) fn input_rows(&self) -> impl Iterator<Item = std::ops::Range<usize>> {
        let mut end = 0;
        self.sources.chunk_by(|a, b| a == b).map(move |passages| {
            end += passages.len();
            end - passages.len()..end
        })
    }

    /// The same for texts with the same words in the same rows.
    pub(crate) fn fingerprint(&self) -> u32 {
        let mut sum = Fingerprint::default();
        self.bags
            .iter()
            .zip(&self.sources)
            .zip(&self.slots)
            .for_each(|((bag, &row), &slot)| sum.add(row as usize, slot, bag));
        sum.0
    }

    /// The rows that have a word.
    pub(crate) fn usable_rows(&self) -> impl Iterator<Item = usize> {
        (0..self.bags.rows()).filter(|&row| !self.bags.row(row).is_empty())
    }
}

/// A checksum of rows' words and periods, whatever the batches that they come in.
#[derive(Default)]
pub struct Fingerprint(pub u32);

impl Fingerprint {
    pub fn add(&mut self, row: usize, slot: u32, bag: SparseRow) {
        let mix = |sum: u64, (word, count): (usize, f32)| {
            (sum ^ (word as u64) << 24 ^ count as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
        };
        if !bag.is_empty() {
            self.0 = self.0.wrapping_add(bag.iter().fold(mix(1, (row, slot as f32)), mix) as u32);
        }
    }
}
