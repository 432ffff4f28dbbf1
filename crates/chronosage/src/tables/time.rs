//! Topics over time: their words and their shares.

use super::row::row;
use super::selection::Selection;
use crate::error::Result;
use crate::math::best;
use crate::model::Model;

row! {
    /// A word that marks a topic in a period.
    TimelineRow<'a> {
        /// The topic's number.
        topic: usize,
        /// The period's label.
        period: &'a str,
        /// From 1.
        rank: usize,
        /// The word.
        word: &'a str,
        /// ln(rate / usual rate) · √count; for a `paper` fit, η³.
        score: f32,
        /// The word's expected tokens in this topic and period.
        count: f32,
    }
}

row! {
    /// A period.
    PeriodRow<'a> {
        /// Its label.
        period: &'a str,
        /// Rows in it.
        documents: u64,
        /// Tokens in it.
        tokens: u64,
        /// The words that mark it in all topics, best first.
        words: Vec<&'a str>,
    }
}

row! {
    /// A topic's part of a period's tokens.
    TrendRow<'a> {
        /// The topic's number.
        topic: usize,
        /// The period's label.
        period: &'a str,
        /// None if the period is empty.
        share: Option<f32>,
        /// The lower end of the 95% interval.
        low: Option<f32>,
        /// Its upper end.
        high: Option<f32>,
    }
}

impl Model {
    /// The words that mark each topic in each period; by default up to ten. A list is short where there is
    /// little to say.
    pub fn timeline(&self, selection: Selection) -> Result<Vec<TimelineRow<'_>>> {
        let mut rows = Vec::new();
        for (topic, number, period) in self.topic_periods(selection)? {
            let words = self.marking_words(topic, number, selection.top);
            rows.extend(words.into_iter().zip(1..).map(|((word, score), rank)| {
                let count = self.count(self.slot(number), topic, word);
                TimelineRow { topic, period, rank, word: self.vocabulary.get(word), score, count }
            }));
        }
        Ok(rows)
    }

    /// The words and scores of one of the timeline's lists.
    pub(crate) fn marking_words(&self, topic: usize, period: usize, top: Option<usize>) -> Vec<(usize, f32)> {
        let scores = self.findings.timeline.row(self.grid().cell(self.slot(period), topic));
        best(scores.iter(), top.unwrap_or(Selection::WORDS))
    }

    /// Each period's size, and the words that mark it in all topics; by default up to ten.
    pub fn periods(&self, top: Option<usize>) -> Result<Vec<PeriodRow<'_>>> {
        self.topic_periods(Selection::default().with_top(top)).map(drop)?;
        let row = |period: usize| PeriodRow {
            period: &self.period_labels()[period],
            documents: self.census().period_documents[period],
            tokens: self.census().period_tokens[period],
            words: self.period_words(period, top).map(|word| self.vocabulary.get(word)).collect(),
        };
        Ok((0..self.grid().periods()).map(row).collect())
    }

    /// Best first.
    pub(crate) fn period_words(&self, period: usize, top: Option<usize>) -> impl Iterator<Item = usize> {
        let scores = self.findings.period_words.row(period);
        best(scores.iter(), top.unwrap_or(Selection::WORDS)).into_iter().map(|entry| entry.0)
    }

    /// Each topic's share of each period's tokens, with a 95% interval.
    pub fn trends(&self, selection: Selection) -> Result<Vec<TrendRow<'_>>> {
        let row = |(topic, number, period): (usize, usize, _)| {
            let slot = self.slot(number);
            let tokens = self.census().period_tokens[number];
            let share = self.findings.shares.share.values(slot.index())[topic];
            let low = self.findings.shares.low.values(slot.index())[topic];
            let high = self.findings.shares.high.values(slot.index())[topic];
            let [share, low, high] = [share, low, high].map(|value| (tokens > 0).then_some(value));
            TrendRow { topic, period, share, low, high }
        };
        Ok(self.topic_periods(selection)?.map(row).collect())
    }

    /// Each chosen topic with each period's number and label.
    pub(super) fn topic_periods(
        &self,
        selection: Selection,
    ) -> Result<impl Iterator<Item = (usize, usize, &str)>> {
        self.require_dates()?;
        let periods = |topic: usize| {
            self.period_labels().iter().enumerate().map(move |(period, label)| (topic, period, &label[..]))
        };
        Ok(selection.topics(self)?.flat_map(periods))
    }
}
