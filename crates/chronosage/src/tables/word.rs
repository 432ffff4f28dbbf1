//! How one word was used, by topic and period.

use super::row::row;
use super::selection::Selection;
use crate::corpus::{Slot, Slots};
use crate::error::{Error, Result, quoted};
use crate::math::best;
use crate::math::scalar::{Z_95, wilson_interval};
use crate::model::Model;

/// A topic is listed for a word if it has this share of the word's tokens.
const MAIN_SHARE: f32 = 0.05;

row! {
    /// A word's use in a topic and period.
    WordRow<'a> {
        /// As the model spells it.
        word: &'a str,
        /// The topic's number.
        topic: usize,
        /// The period's label; none for a model without dates.
        period: Option<&'a str>,
        /// The word's share of the topic's tokens: the model's, or as counted if the model has no time terms.
        /// None if the period is empty.
        rate: Option<f32>,
        /// The word's expected tokens in this topic and period.
        count: f32,
        /// The lower end of a 95% interval from this period's tokens alone, widened to take in `rate`.
        low: Option<f32>,
        /// Its upper end.
        high: Option<f32>,
    }
}

impl Model {
    /// Each word's rate in each period, for the topics that use it most, or for the chosen topic.
    pub fn word(&self, words: &[impl AsRef<str>], selection: Selection) -> Result<Vec<WordRow<'_>>> {
        let chosen = selection.topics(self)?;
        let mut rows = Vec::new();
        for typed in words {
            let word = self.find_word(typed.as_ref())?;
            let uses = self.word_topics(word);
            let floor =
                if selection.top.is_some() { 0.0 } else { MAIN_SHARE * self.word_counts[word] as f32 };
            let mut topics =
                best(chosen.clone().map(|topic| (topic, uses[topic])), selection.top.unwrap_or(usize::MAX));
            topics.truncate(topics.partition_point(|entry| entry.1 >= floor).max(1));
            for (topic, _) in topics {
                rows.extend(self.word_slots().iter().map(|slot| self.word_row(word, topic, slot)));
            }
        }
        Ok(rows)
    }

    /// The periods or, without dates, the one slot that there is.
    fn word_slots(&self) -> Slots {
        let grid = self.grid();
        if grid.periods() == 0 { grid.undated(None).into() } else { grid.series(None) }
    }

    pub(crate) fn word_row(&self, word: usize, topic: usize, slot: Slot) -> WordRow<'_> {
        let size = self.size(slot, topic);
        let period = self.grid().period_of(slot).map(|period| self.period_labels()[period].as_str());
        let count =
            if period.is_some() { self.count(slot, topic, word) } else { self.timeless(topic, word) * size };
        let seen = (count / size).min(1.0);
        let rate = if self.has_time_terms() { self.factors.probability(slot, topic, word) } else { seen };
        let (low, high) = match size > 0.0 {
            true => {
                wilson_interval(seen.into(), f64::from(size / self.findings.dispersion[word].max(1.0)), Z_95)
            }
            false => (0.0, 1.0),
        };
        let [rate, low, high] =
            [rate, rate.min(low as f32), rate.max(high as f32)].map(|value| (size > 0.0).then_some(value));
        WordRow { word: self.vocabulary.get(word), topic, period, rate, count, low, high }
    }

    pub(crate) fn find_word(&self, typed: &str) -> Result<usize> {
        let joined = typed.replace(' ', crate::text::JOINER);
        if let Some(word) = self.vocabulary().position(|word| word == typed || word == joined) {
            return Ok(word);
        }
        if let [word] = self.lexicon().words(typed)[..] {
            return Ok(word as usize);
        }
        let start: String = typed.to_lowercase().chars().take(4).collect();
        let alike = (0..self.vocabulary.len()).filter(|&word| self.vocabulary.get(word).starts_with(&start));
        let near: Vec<&str> =
            self.by_frequency(alike).iter().take(5).map(|&word| self.vocabulary.get(word)).collect();
        let hint = if near.is_empty() { String::new() } else { format!("; it has {}", near.join(", ")) };
        Err(Error::Unavailable(format!(
            "the model has no word {}: it is a stop word, too rare, or not in the texts{hint}",
            quoted(typed)
        )))
    }
}
