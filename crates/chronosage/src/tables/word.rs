//! How one word was used, by topic and period.

use std::ops::Range;

use fearless_simd::Level;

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
        /// The topic's number.
        topic: usize,
        /// The period's label; none for a model without dates.
        period: Option<&'a str>,
        /// The word's share of the topic's tokens, smoothed over time. None where the topic is absent or has no text.
        rate: Option<f32>,
        /// The word's expected tokens in this topic and period.
        count: f32,
        /// The lower end of a 95% interval from this period's tokens alone, widened to take in `rate`.
        low: Option<f32>,
        /// Its upper end.
        high: Option<f32>,
        /// The word's share of all the period's tokens, as counted. None if the period is empty.
        overall_rate: Option<f32>,
        /// Its tokens in the period, in all topics, copies too.
        overall_count: u64,
    }
}

impl Model {
    /// Each word's rate in each period, for the topics that use it most or for the chosen topic, and in the whole text.
    /// A phrase that the fit joined may be typed with spaces.
    pub fn word(&self, words: &[impl AsRef<str>], selection: Selection) -> Result<Vec<WordRow<'_>>> {
        let chosen = selection.topics(self)?;
        let mut rows = Vec::new();
        for typed in words {
            let word = self.find_word(typed.as_ref())?;
            for topic in self.main_topics(word, chosen.clone(), None, selection.top) {
                rows.extend(self.word_rows(word, topic));
            }
        }
        Ok(rows)
    }

    /// Among `topics`, those that use a word most, in some periods or in all: the `top`, or else the main ones.
    pub(crate) fn main_topics(
        &self,
        word: usize,
        topics: Range<usize>,
        periods: Option<&Range<usize>>,
        top: Option<usize>,
    ) -> Vec<usize> {
        let uses =
            periods.map_or_else(|| self.word_topics(word), |periods| self.word_topics_in(word, periods));
        let floor = if top.is_some() { 0.0 } else { MAIN_SHARE * uses.iter().sum::<f32>() };
        let mut topics = best(topics.map(|topic| (topic, uses[topic])), top.unwrap_or(usize::MAX));
        topics.truncate(topics.partition_point(|entry| entry.1 >= floor).max(1));
        topics.into_iter().map(|entry| entry.0).collect()
    }

    /// One for each period or, without dates, just one.
    pub(crate) fn word_rows(&self, word: usize, topic: usize) -> Vec<WordRow<'_>> {
        let (course, overall_counts, tokens) = match self.grid().periods() {
            0 => (
                self.undated_course(topic, word),
                vec![self.word_counts[word] as f32 + self.repeats.row(word).sum()],
                vec![self.census().tokens as f32],
            ),
            _ => (
                self.courses(&[(topic, word)], Level::new()).remove(0),
                self.written_counts_of(word),
                self.written_period_sizes(),
            ),
        };
        let row = |period: usize| {
            let count = course.counts[period];
            let rate = course.curve[period];
            let size = course.sizes[period];
            let trials = size / self.findings.dispersion[word].max(1.0);
            let (low, high) = wilson_interval((count / size).min(1.0).into(), trials.into(), Z_95);
            WordRow {
                word: self.vocabulary.get(word),
                topic,
                period: self.period_labels().get(period).map(String::as_str),
                rate,
                count,
                low: rate.map(|rate| rate.min(low as f32)),
                high: rate.map(|rate| rate.max(high as f32)),
                overall_rate: (tokens[period] > 0.0).then(|| overall_counts[period] / tokens[period]),
                overall_count: overall_counts[period].round() as u64,
            }
        };
        (0..tokens.len()).map(row).collect()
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
