//! The options that turn rows into words and periods.

use serde::{Deserialize, Serialize};

use super::periods::Period;
use super::range::Range;
use crate::error::{Error, Result};
use crate::read::{Codebook, Columns, Dates, Input, Needs, Sample};
use crate::text::{Language, Rules, StopWords};

/// How rows become words and periods.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
#[non_exhaustive]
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

    /// Topics to hold to their keywords. They come first in the model, in this order.
    #[cfg_attr(feature = "cli", arg(skip))]
    pub keywords: Codebook,
    /// Count every copy of a text in the fit and as evidence, instead of one a period
    #[cfg_attr(feature = "cli", arg(long, help_heading = "Words"))]
    pub keep_copies: bool,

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
        self.keywords.check()?;
        self.period.to_string().parse::<Period>()?;
        self.range().map(drop)
    }

    pub(crate) fn range(&self) -> Result<Range> {
        Range::new(self.since.as_deref(), self.until.as_deref())
    }

    pub(crate) fn rules(&self) -> Rules {
        if self.tokenized { Rules::Tokenized } else { Rules::default() }
    }

    /// The columns of a table in memory, found as they are in a file. `has_dates` says that the caller has the
    /// dates already.
    pub fn columns_in(&self, sample: &Sample, input: &Input, has_dates: bool) -> Result<Columns> {
        let needs = self.needs(input);
        Columns::choose(sample, input, if has_dates { needs.undated() } else { needs })
    }

    pub(crate) fn needs(&self, input: &Input) -> Needs<'static> {
        let asked = self.period != Period::Auto
            || [&self.since, &self.until, &input.date_format].iter().any(|set| set.is_some());
        let dates = if self.require_dates || asked { Dates::Required } else { Dates::IfPresent };
        Needs { dates_are_labels: self.period == Period::Label, spare: true, ..Needs::new(dates) }
    }
}
