//! Topics over time: their words, their shares and their changes.

use super::row::row;
use super::selection::Selection;
use crate::error::{Error, Result};
use crate::findings::{Cause, Direction};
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

row! {
    /// A word whose rate within a topic really moves.
    ChangeRow<'a> {
        /// The topic's number.
        topic: usize,
        /// The word.
        word: &'a str,
        /// The period in which its rate is highest.
        peak: &'a str,
        /// The natural log of the Bayes factor against a constant rate.
        evidence: f32,
        /// Which way it goes.
        direction: Direction,
        /// The rate at the peak, as a multiple of the rate where it is lowest.
        size: f32,
        /// The word's expected tokens in the topic.
        count: f32,
        /// The expected share of false ones among the changes that are at least this sure.
        fdr: f32,
        /// None for a finding. Else `spelling`, or the column whose mix accounts for the move.
        explained_by: Option<&'a str>,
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
        self.topic_periods(Selection { topic: None, top }).map(drop)?;
        let row = |period: usize| {
            let words = best(self.findings.period_words.row(period).iter(), top.unwrap_or(Selection::WORDS));
            PeriodRow {
                period: &self.period_labels()[period],
                documents: self.census().period_documents[period],
                tokens: self.census().period_tokens[period],
                words: words.into_iter().map(|(word, _)| self.vocabulary.get(word)).collect(),
            }
        };
        Ok((0..self.grid().periods()).map(row).collect())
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

    /// The words whose rate within a topic really moves, strongest first, at a false-discovery rate of 5%. Those
    /// that something else explains come last.
    pub fn changes(&self, selection: Selection) -> Result<Vec<ChangeRow<'_>>> {
        self.require_dates()?;
        let topics = selection.topics(self)?;
        let chosen = self.findings.changes.iter().filter(|change| topics.contains(&change.topic));
        let rows = chosen.take(selection.top.unwrap_or(usize::MAX)).map(|change| ChangeRow {
            topic: change.topic,
            word: self.vocabulary.get(change.word),
            peak: &self.period_labels()[change.peak],
            evidence: change.evidence,
            direction: change.direction,
            size: change.size,
            count: change.count,
            fdr: change.false_discovery_rate,
            explained_by: change.cause.as_ref().map(Cause::name),
        });
        Ok(rows.collect())
    }

    /// Each chosen topic with each period's number and label.
    fn topic_periods(&self, selection: Selection) -> Result<impl Iterator<Item = (usize, usize, &str)>> {
        self.require_dates()?;
        let periods = |topic: usize| {
            self.period_labels().iter().enumerate().map(move |(period, label)| (topic, period, &label[..]))
        };
        Ok(selection.topics(self)?.flat_map(periods))
    }

    pub(crate) fn require_dates(&self) -> Result<()> {
        if self.grid().periods() == 0 {
            return Err(Error::Unavailable(
                "this model was fitted without dates; fit it again with --date".into(),
            ));
        }
        Ok(())
    }
}
