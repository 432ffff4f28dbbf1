//! A fitted model, and the plain facts that it gives.

use std::cmp::Reverse;
use std::sync::OnceLock;

use super::array::Array;
use super::by_level::ByLevel;
use super::factors::Factors;
use super::header::{Caller, Header};
use super::ranking::Profiles;
use super::rows::Rows;
use crate::corpus::{Census, Encoding, Grid, Lexicon, Preparation, Slot};
use crate::counts::{Cooccurrence, KeptCounts};
use crate::error::{Error, Result, quoted_list};
use crate::findings::Findings;
use crate::history::Clues;
use crate::math::{Matrix, SparseRows};
use crate::read::{Columns, Input, Needs, Sample};
use crate::settings::{ModelKind, Settings};
use crate::strings::Strings;

/// A fitted topic model: everything that the tables need, and none of the source text.
///
/// A topic's number, and a word's place in the vocabulary, are ids that last. A fit gives them out from 0, the largest
/// topic and the commonest word first, and nothing else relies on that order.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) header: Header,
    pub(crate) vocabulary: Strings,
    pub(crate) word_counts: Vec<u32>,
    /// Those that may be from too few rows to show to others.
    pub(crate) rare_words: Vec<u32>,
    pub(crate) factors: Factors,
    /// exp(m)
    pub(crate) background: Vec<f32>,
    /// n[t,k]: slots x topics.
    pub(crate) sizes: Matrix,
    /// The same with all that rows repeat of each other.
    pub(crate) written_sizes: Matrix,
    /// What they repeat: words x slots.
    pub(crate) repeats: SparseRows,
    /// The larger n[t,k,w]: words x cells. A model with neither dates nor levels has none.
    pub(crate) cells: SparseRows,
    /// The other sums. Format 1 did not keep them.
    pub(crate) counts: Option<KeptCounts>,
    pub(crate) findings: Findings,
    /// If there are levels.
    pub(crate) by_level: Option<ByLevel>,
    pub(crate) clues: Clues,
    /// Of each topic's best words, in the fitted text.
    pub(crate) cooccurrence: Cooccurrence,
    pub(crate) rows: Option<Rows>,
    /// By which its rows are known again: in their order, or sorted if it keeps no `rows`. A cluster makes none.
    pub(crate) keys: Vec<u64>,
    /// These are worked out from the rest when they are first needed.
    pub(crate) overall: OnceLock<Matrix>,
    pub(crate) lexicon: OnceLock<Lexicon>,
    pub(crate) word_slots: OnceLock<SparseRows>,
}

impl Model {
    /// The settings of the fit, with the defaults that are fixed numbers filled in.
    pub fn settings(&self) -> &Settings {
        &self.header.settings
    }

    /// How its texts were read.
    pub fn input(&self) -> &Input {
        &self.header.outline.input
    }

    /// How its rows became words and periods, with the defaults filled in.
    pub fn preparation(&self) -> &Preparation {
        &self.header.outline.preparation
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
        &self.header.outline.pipeline.stop_words
    }

    /// What the corpus held.
    pub fn census(&self) -> &Census {
        &self.header.outline.census
    }

    /// The number of topics.
    pub fn topic_count(&self) -> usize {
        self.factors.topics()
    }

    /// The periods' labels, in order; none if the texts had no dates.
    pub fn period_labels(&self) -> &[String] {
        &self.header.outline.strata.periods.labels
    }

    /// The words, by id.
    pub fn vocabulary(&self) -> impl ExactSizeIterator<Item = &str> {
        self.vocabulary.iter()
    }

    /// How often each word of the vocabulary occurred, with copies counted once.
    pub fn word_counts(&self) -> &[u32] {
        &self.word_counts
    }

    /// Each topic's share of all tokens.
    pub fn topic_shares(&self) -> Vec<f64> {
        let sizes = self.written_sizes.column_sums();
        let tokens = sizes.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        sizes.iter().map(|size| size / tokens).collect()
    }

    /// Whether the word probabilities depend on the period.
    pub fn has_time_terms(&self) -> bool {
        self.header.settings.model == ModelKind::Chronosage && self.grid().periods() > 0
    }

    /// The fitted rows' topic shares as rows x topics, and their numbers of tokens; unless the model keeps none.
    /// Shares under 1% are zero.
    pub fn row_shares(&self) -> Option<(Array, &[u32])> {
        let rows = self.rows.as_ref()?;
        let mut table = vec![0.0; rows.slots.len() * self.topic_count()];
        for (line, shares) in table.chunks_mut(self.topic_count()).zip(rows.shares.iter()) {
            shares.iter().for_each(|(topic, share)| line[topic] = share);
        }
        Some((Array::new(self.topic_count(), table), &rows.lengths))
    }

    /// The columns of new text in memory, found as they are in a file. `has_dates` says that the caller has the
    /// dates already.
    pub fn columns_in(&self, sample: &Sample, input: &Input, has_dates: bool) -> Result<Columns> {
        let needs = Needs { wished: self.header.outline.group_column(), ..self.encoding().needs };
        Columns::choose(sample, input, if has_dates { needs.undated() } else { needs })
    }

    /// A sentence on the keyword topics that the text does not support, if there are any.
    pub(crate) fn remark_on_support(&self) -> Option<String> {
        let names: Vec<String> =
            self.header.record.unsupported.iter().map(|&topic| self.name(topic)).collect();
        (!names.is_empty()).then(|| {
            format!(
                "Unsupported: {}. The keywords are too rare or have too little in common here, so such a topic is kept to them and the words beside them.",
                quoted_list(&names)
            )
        })
    }

    pub(crate) fn require_dates(&self) -> Result<()> {
        if self.grid().periods() == 0 {
            return Err(Error::Unavailable(
                "this model was fitted without dates; fit it again with --date".into(),
            ));
        }
        Ok(())
    }

    pub(crate) fn grid(&self) -> Grid {
        self.factors.grid
    }

    /// The slot of a period.
    pub(crate) fn slot(&self, period: usize) -> Slot {
        self.grid().slot(Some(period))
    }

    /// n[t,k]
    pub(crate) fn size(&self, slot: Slot, topic: usize) -> f32 {
        self.sizes.values(slot.index())[topic]
    }

    /// n[t,k,w], or zero where it is small.
    pub(crate) fn count(&self, slot: Slot, topic: usize, word: usize) -> f32 {
        self.cells.row(word).get(self.grid().cell(slot, topic))
    }

    /// n[w,·], as the model predicts it.
    pub(crate) fn word_topics(&self, word: usize) -> Vec<f32> {
        let grid = self.grid();
        if grid.periods() == 0 && grid.levels() == 0 {
            let count = |topic: usize| self.timeless(topic, word) * self.size(grid.undated(), topic);
            return (0..grid.topics()).map(count).collect();
        }
        let mut counts = vec![0.0; grid.topics()];
        for (cell, count) in self.cells.row(word).iter() {
            counts[grid.place(cell).1] += count;
        }
        counts
    }

    /// p(w | k) over all time.
    pub(crate) fn timeless(&self, topic: usize, word: usize) -> f32 {
        self.overall().values(word)[topic]
    }

    /// These words, the commonest first.
    pub(crate) fn by_frequency(&self, words: impl Iterator<Item = usize>) -> Vec<usize> {
        let mut words: Vec<usize> = words.collect();
        words.sort_by_key(|&word| Reverse(self.word_counts[word]));
        words
    }

    /// Each topic's ten best words, as the fit ranked them.
    pub(crate) fn usual_lists(&self) -> &[Vec<usize>] {
        &self.cooccurrence.lists
    }

    /// The user's name for a topic, its class, or else its first words.
    pub(crate) fn name(&self, topic: usize) -> String {
        let given = [&self.header.names, &self.header.classes]
            .into_iter()
            .filter_map(|names| names.get(topic))
            .find(|name| !name.is_empty());
        let words = || {
            self.usual_lists()[topic]
                .iter()
                .take(3)
                .map(|&word| self.vocabulary.get(word))
                .collect::<Vec<_>>()
                .join(", ")
        };
        given.cloned().unwrap_or_else(words)
    }

    pub(crate) fn profiles(&self) -> Profiles<'_> {
        Profiles {
            overall: self.overall(),
            base: &self.factors.base,
            background: &self.background,
            word_counts: &self.word_counts,
            settings: self.settings(),
        }
    }

    /// p(w | k) over all time: words x topics.
    pub(crate) fn overall(&self) -> &Matrix {
        self.overall.get_or_init(|| self.factors.overall(&self.sizes))
    }

    pub(crate) fn lexicon(&self) -> &Lexicon {
        self.lexicon.get_or_init(|| Lexicon::new(&self.header.outline.pipeline, &self.vocabulary))
    }

    pub(crate) fn encoding(&self) -> Encoding<'_> {
        let outline = &self.header.outline;
        let needs = Needs { trusts_names: self.header.format == 1, ..outline.needs() };
        Encoding { lexicon: self.lexicon(), strata: &outline.strata, fitted: None, needs }
    }
}
