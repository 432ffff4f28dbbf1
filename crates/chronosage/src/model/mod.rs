//! The fitted result, its file, and inference for new text.

pub mod archive;
pub mod cooccurrence;
pub mod document;
mod export;
pub mod factors;
mod file;
mod infer;
mod migrate;

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use self::cooccurrence::Cooccurrence;
use self::factors::Factors;
use crate::corpus::{Census, Encoding, Lexicon, Period, Periods, Preparation};
use crate::error::Result;
use crate::math::{Matrix, SparseRows};
use crate::read::{Columns, Dates, Input, Needs, Sample};
use crate::settings::{ModelKind, Settings};
use crate::strings::Strings;
use crate::text::Pipeline;

/// Smaller shares of a row are neither kept nor listed, unless they are its largest.
pub const LEAST_SHARE: f32 = 0.01;

/// A fitted topic model: everything that the tables need, and none of the source text.
///
/// Topics are numbered from 0 by falling size.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) header: Header,
    /// By falling frequency.
    pub(crate) vocabulary: Strings,
    pub(crate) word_counts: Vec<u32>,
    pub(crate) factors: Factors,
    /// exp(m)
    pub(crate) background: Vec<f32>,
    /// n[t,k]: slots x topics.
    pub(crate) sizes: Matrix,
    pub(crate) history: History,
    /// Of the topics' usual lists, in the fitted text.
    pub(crate) cooccurrence: Cooccurrence,
    pub(crate) rows: Option<Rows>,
    pub(crate) derived: Derived,
}

/// What is worked out from the rest when it is first needed.
#[derive(Clone, Debug, Default)]
pub struct Derived {
    lexicon: OnceLock<Lexicon>,
    overall: OnceLock<Matrix>,
    pub lists: OnceLock<Vec<Vec<usize>>>,
}

/// The small parts of a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Header {
    /// Of the file that it was first saved in.
    pub format: u32,
    /// Of the program that fitted it.
    pub version: String,
    pub settings: Settings,
    /// Naive Bayes may keep fewer than were asked for.
    pub topics: usize,
    pub input: Input,
    pub preparation: Preparation,
    pub pipeline: Pipeline,
    pub periods: Periods,
    pub census: Census,
    pub record: FitRecord,
    /// Each topic's class, if the fit had labels, and what the user calls it, if any is named.
    pub classes: Vec<String>,
    pub names: Vec<String>,
    /// Of the rows' words and periods, to know the same texts again; none if they had no order.
    pub fingerprint: Option<u32>,
    pub caller: Caller,
}

/// What a front end knew about its input, and needs again to give results in the same terms.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Caller {
    /// If the texts came as a matrix of counts: the word of each of its columns.
    pub matrix_words: Vec<String>,
    /// Whether the labels were text although they read as numbers or as truth values.
    pub has_text_labels: bool,
}

/// How the fit went.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FitRecord {
    /// The sampler's last ln p(w, z) / N.
    pub log_joint_per_token: f64,
    /// The sampler's priors, given or learned.
    pub alpha_sum: f64,
    pub beta: f64,
    /// For each variational iteration: the data part of the bound, or by default the log likelihood of a
    /// token given the rest of its document.
    pub bound_by_iteration: Vec<f64>,
    /// For Naive Bayes with labels: what an unlabelled token counted for, and the accuracy on labelled rows
    /// that were held back in turn.
    pub unlabelled_weight: Option<f64>,
    pub cross_validated_accuracy: Option<f64>,
}

/// What happened over time. Without periods every table in it is empty.
#[derive(Clone, Debug, PartialEq)]
pub struct History {
    /// The larger n[t,k,w]: words x (slot · topics + topic).
    pub cells: SparseRows,
    /// How many tokens of each word count as one independent observation.
    pub dispersion: Vec<f32>,
    /// The 95% interval of each topic's share: periods x topics.
    pub share_low: Matrix,
    pub share_high: Matrix,
    /// Scores: (period · topics + topic) x words.
    pub timeline: SparseRows,
    /// Scores: periods x words.
    pub period_words: SparseRows,
    /// Strongest first.
    pub changes: Vec<Change>,
}

impl History {
    pub fn empty(words: usize, topics: usize) -> Self {
        Self {
            cells: SparseRows::empty(words),
            dispersion: vec![1.0; words],
            share_low: Matrix::zeros(0, topics),
            share_high: Matrix::zeros(0, topics),
            timeline: SparseRows::default(),
            period_words: SparseRows::default(),
            changes: Vec::new(),
        }
    }
}

/// A word whose rate within a topic moves.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Change {
    pub topic: u32,
    pub word: u32,
    pub peak: u32,
    /// An index into [`DIRECTIONS`].
    pub direction: u32,
    /// The log Bayes factor.
    pub evidence: f32,
    /// The rate at its peak over its low rate.
    pub size: f32,
    /// The expected share of false ones among the changes at least this sure.
    pub false_discovery_rate: f32,
    pub count: f32,
}

/// By whether the rate starts high (1) and ends high (2).
pub const DIRECTIONS: [&str; 4] = ["peak", "fall", "rise", "dip"];

/// The input rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Rows {
    /// Empty if no row has an id.
    pub ids: Strings,
    pub slots: Vec<u32>,
    pub lengths: Vec<u32>,
    /// The larger shares: rows x topics.
    pub shares: SparseRows,
}

impl Model {
    /// The settings of the fit, with the defaults that are fixed numbers filled in.
    pub fn settings(&self) -> &Settings {
        &self.header.settings
    }

    /// How its texts were read.
    pub fn input(&self) -> &Input {
        &self.header.input
    }

    /// How its rows became words and periods, with the defaults filled in.
    pub fn preparation(&self) -> &Preparation {
        &self.header.preparation
    }

    /// What the front end that fitted it knew about its input.
    pub fn caller(&self) -> &Caller {
        &self.header.caller
    }

    /// The same, to be set before the model is saved.
    pub fn caller_mut(&mut self) -> &mut Caller {
        &mut self.header.caller
    }

    /// The words that it leaves out.
    pub fn stop_words(&self) -> &[String] {
        &self.header.pipeline.stop_words
    }

    /// What the corpus held.
    pub fn census(&self) -> &Census {
        &self.header.census
    }

    /// The number of topics.
    pub fn topic_count(&self) -> usize {
        self.factors.topics()
    }

    /// The periods' labels, in order; none if the texts had no dates.
    pub fn period_labels(&self) -> &[String] {
        &self.header.periods.labels
    }

    /// The words, by falling frequency.
    pub fn vocabulary(&self) -> impl ExactSizeIterator<Item = &str> {
        self.vocabulary.iter()
    }

    /// How often each word of the vocabulary occurred.
    pub fn word_counts(&self) -> &[u32] {
        &self.word_counts
    }

    /// Each topic's share of all tokens.
    pub fn topic_shares(&self) -> Vec<f64> {
        let sizes = self.sizes.column_sums();
        let tokens = sizes.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        sizes.iter().map(|size| size / tokens).collect()
    }

    /// Whether the word probabilities depend on the period.
    pub fn has_time_terms(&self) -> bool {
        self.header.settings.model == ModelKind::Chronosage && self.factors.periods() > 0
    }

    /// The fitted rows' topic shares, row after row, and their numbers of tokens; unless the model keeps none.
    /// Shares under 1% are zero.
    pub fn row_shares(&self) -> Option<(Vec<f32>, &[u32])> {
        let rows = self.rows.as_ref()?;
        let mut table = vec![0.0; rows.slots.len() * self.topic_count()];
        for (line, shares) in table.chunks_mut(self.topic_count()).zip(rows.shares.iter()) {
            shares.iter().for_each(|(topic, share)| line[topic] = share);
        }
        Some((table, &rows.lengths))
    }

    /// The columns of new text in memory, found as they are in a file. `has_dates` says that the caller has the
    /// dates already.
    pub fn columns_in(&self, sample: &Sample, input: &Input, has_dates: bool) -> Result<Columns> {
        let needs = self.encoding().needs;
        Columns::choose(sample, input, if has_dates { needs.undated() } else { needs })
    }

    /// p(w | k) over all time: words x topics.
    pub(crate) fn overall(&self) -> &Matrix {
        self.derived.overall.get_or_init(|| self.factors.overall(&self.sizes))
    }

    pub(crate) fn lexicon(&self) -> &Lexicon {
        self.derived.lexicon.get_or_init(|| Lexicon::new(&self.header.pipeline, &self.vocabulary))
    }

    pub(crate) fn encoding(&self) -> Encoding<'_> {
        let Header { periods, input, .. } = &self.header;
        let dates = if periods.is_empty() { Dates::Ignored } else { Dates::Wanted };
        Encoding {
            lexicon: self.lexicon(),
            periods,
            fitted: None,
            needs: Needs {
                like: Some(input),
                dates_are_labels: periods.unit == Period::Label,
                trusts_names: self.header.format == 1,
                ..Needs::new(dates)
            },
        }
    }
}
