//! Records to a corpus: a vocabulary, periods, and each row's word counts.

mod builder;
mod date;
mod dating;
mod encoder;
mod periods;
mod summary;
mod vocabulary;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use self::builder::Builder;
pub use self::encoder::{Batch, Encoding, Lexicon, Texts};
pub use self::periods::{Period, Periods};
pub use self::summary::thousands;
use crate::error::{Error, Result};
use crate::math::SparseRows;
use crate::read::{self, Dates, Input, Record, Sink};
use crate::runtime::Runtime;
use crate::strings::Strings;
use crate::text::{Pipeline, StopWords};

/// How rows become words and periods.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
pub struct Preparation {
    /// auto, day, week, month, quarter, year, decade, a span such as 5y or 7d, or label (each distinct value)
    #[cfg_attr(feature = "cli", arg(long, value_name = "P", default_value_t, help_heading = "Time"))]
    pub period: Period,

    /// Keep rows from this date on
    #[cfg_attr(feature = "cli", arg(long, value_name = "D", help_heading = "Time"))]
    pub since: Option<String>,

    /// Keep rows up to and including this date
    #[cfg_attr(feature = "cli", arg(long, value_name = "D", help_heading = "Time"))]
    pub until: Option<String>,

    /// How dates are written, as in %d/%m/%Y
    #[cfg_attr(feature = "cli", arg(long, value_name = "F", help_heading = "Time"))]
    pub date_format: Option<String>,

    /// Split at white space and change nothing: no case folding, stop list or limits
    #[cfg_attr(feature = "cli", arg(long, help_heading = "Words"))]
    pub tokenized: bool,

    /// The words to leave out.
    #[cfg_attr(feature = "cli", arg(skip))]
    #[serde(skip)]
    pub stop_words: StopWords,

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
    fn check(&self) -> Result<()> {
        if self.max_words == Some(0) {
            return Err(Error::Setting("--max-words must be at least 1".into()));
        }
        self.period.to_string().parse::<Period>()?;
        dating::Range::new(self).map(drop)
    }

    fn dates(&self) -> Dates {
        let asked = self.period != Period::Auto || [&self.since, &self.until, &self.date_format].iter().any(|set| set.is_some());
        if self.require_dates || asked { Dates::Required } else { Dates::IfPresent }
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
    /// As given, with every default filled in.
    pub(crate) preparation: Preparation,
    pub(crate) pipeline: Pipeline,
    pub(crate) periods: Periods,
    pub(crate) census: Census,
    /// By falling frequency.
    pub(crate) vocabulary: Strings,
    pub(crate) word_counts: Vec<u32>,
    /// Rows x words.
    pub(crate) bags: SparseRows,
    /// Each row's period; for a row with none, the number of periods.
    pub(crate) slots: Vec<u32>,
    /// Each row's unit of evidence: its group, or else a number of its own.
    pub(crate) units: Vec<u32>,
    /// Empty if no row has an id.
    pub(crate) ids: Strings,
    columns: Vec<String>,
}

impl Corpus {
    /// Reads files, one after the other.
    pub fn read(paths: &[impl AsRef<Path>], input: &Input, preparation: &Preparation, runtime: &Runtime) -> Result<Self> {
        let paths: Vec<PathBuf> = paths.iter().map(|path| path.as_ref().to_owned()).collect();
        Self::build(preparation, runtime, |sink| read::read(&paths, input, preparation.dates(), sink))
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
        records: impl IntoIterator<Item = Record<'a>> + Send,
        preparation: &Preparation,
        runtime: &Runtime,
    ) -> Result<Self> {
        Self::build(preparation, runtime, |sink| records.into_iter().try_for_each(|record| sink.take(record)))
    }

    fn build(
        preparation: &Preparation,
        runtime: &Runtime,
        feed: impl FnOnce(&mut dyn Sink) -> Result<()> + Send,
    ) -> Result<Self> {
        preparation.check()?;
        runtime.install(|| {
            let mut builder = Builder::new(preparation, runtime);
            feed(&mut builder)?;
            builder.finish()
        })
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

    /// The rows that have a word.
    pub(crate) fn usable_rows(&self) -> impl Iterator<Item = usize> {
        (0..self.bags.rows()).filter(|&row| !self.bags.row(row).is_empty())
    }
}
