//! How one word was used, by topic and period.

use super::row::row;
use super::selection::Selection;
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
        /// From 0, by falling size.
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
        let (chosen, mut rows) = (selection.topics(self)?, Vec::new());
        for typed in words {
            let word = self.find_word(typed.as_ref())?;
            let uses = self.word_topics(word);
            let floor =
                if selection.top.is_some() { 0.0 } else { MAIN_SHARE * self.word_counts[word] as f32 };
            let mut topics =
                best(chosen.clone().map(|topic| (topic, uses[topic])), selection.top.unwrap_or(usize::MAX));
            topics.truncate(topics.partition_point(|entry| entry.1 >= floor).max(1));
            for (topic, _) in topics {
                rows.extend((0..self.factors.periods().max(1)).map(|slot| self.word_row(word, topic, slot)));
            }
        }
        Ok(rows)
    }

    /// n[w,·], as the model predicts it.
    pub(crate) fn word_topics(&self, word: usize) -> Vec<f32> {
        let mut counts = vec![0.0; self.topic_count()];
        match self.factors.periods() {
            0 => counts
                .iter_mut()
                .enumerate()
                .for_each(|(topic, count)| *count = self.timeless(topic, word) * self.sizes.values(0)[topic]),
            _ => self
                .history
                .cells
                .row(word)
                .iter()
                .for_each(|(column, count)| counts[column % self.topic_count()] += count),
        }
        counts
    }

    pub(crate) fn word_row(&self, word: usize, topic: usize, slot: usize) -> WordRow<'_> {
        let (size, period) =
            (self.sizes.values(slot)[topic], self.period_labels().get(slot).map(String::as_str));
        let count = match period {
            Some(_) => self.history.cells.row(word).get(slot * self.topic_count() + topic),
            None => self.timeless(topic, word) * size,
        };
        let seen = (count / size).min(1.0);
        let rate = if self.has_time_terms() { self.factors.probability(slot, topic, word) } else { seen };
        let (low, high) = match size > 0.0 {
            true => {
                wilson_interval(seen.into(), f64::from(size / self.history.dispersion[word].max(1.0)), Z_95)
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
        let near: Vec<&str> = self.vocabulary().filter(|word| word.starts_with(&start)).take(5).collect();
        let hint = if near.is_empty() { String::new() } else { format!("; it has {}", near.join(", ")) };
        Err(Error::Unavailable(format!(
            "the model has no word {}: it is a stop word, too rare, or not in the texts{hint}",
            quoted(typed)
        )))
    }
}
