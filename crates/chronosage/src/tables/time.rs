//! Topics over time: their words, their shares and their changes.

use super::row::row;
use super::selection::Selection;
use crate::error::{Error, Result};
use crate::math::best;
use crate::model::{DIRECTIONS, Model};

row! {
    /// A word that marks a topic in a period.
    TimelineRow<'a> {
        /// From 0, by falling size.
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
        /// From 0, by falling size.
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
        /// From 0, by falling size.
        topic: usize,
        /// The word.
        word: &'a str,
        /// The period in which its rate is highest.
        peak: &'a str,
        /// The natural log of the Bayes factor against a constant rate.
        evidence: f32,
        /// `rise`, `fall`, `peak` or `dip`.
        direction: &'a str,
        /// The rate at the peak, as a multiple of the rate where it is lowest.
        size: f32,
        /// The word's expected tokens in the topic.
        count: f32,
        /// The expected share of false ones among the changes that are at least this sure.
        fdr: f32,
    }
}

impl Model {
    /// The words that mark each topic in each period; by default up to ten. A list is short where there is
    /// little to say.
    pub fn timeline(&self, selection: Selection) -> Result<Vec<TimelineRow<'_>>> {
        let mut rows = Vec::new();
        for (topic, slot, period) in self.cells(selection)? {
            let column = slot * self.topic_count() + topic;
            let words = self.marking_words(topic, slot, selection.top);
            rows.extend(words.into_iter().zip(1..).map(|((word, score), rank)| {
                let count = self.history.cells.row(word).get(column);
                TimelineRow { topic, period, rank, word: self.vocabulary.get(word), score, count }
            }));
        }
        Ok(rows)
    }

    /// The words and scores of one of the timeline's lists.
    pub(crate) fn marking_words(&self, topic: usize, slot: usize, top: Option<usize>) -> Vec<(usize, f32)> {
        best(
            self.history.timeline.row(slot * self.topic_count() + topic).iter(),
            top.unwrap_or(Selection::WORDS),
        )
    }

    /// Each period's size, and the words that mark it in all topics; by default up to ten.
    pub fn periods(&self, top: Option<usize>) -> Result<Vec<PeriodRow<'_>>> {
        self.cells(Selection { topic: None, top }).map(drop)?;
        let row = |slot: usize| {
            let words = best(self.history.period_words.row(slot).iter(), top.unwrap_or(Selection::WORDS));
            PeriodRow {
                period: &self.period_labels()[slot],
                documents: self.census().period_documents[slot],
                tokens: self.census().period_tokens[slot],
                words: words.into_iter().map(|(word, _)| self.vocabulary.get(word)).collect(),
            }
        };
        Ok((0..self.factors.periods()).map(row).collect())
    }

    /// Each topic's share of each period's tokens, with a 95% interval.
    pub fn trends(&self, selection: Selection) -> Result<Vec<TrendRow<'_>>> {
        let row = |(topic, slot, period): (usize, usize, _)| {
            let tokens = self.census().period_tokens[slot];
            let share = (f64::from(self.sizes.values(slot)[topic]) / tokens as f64).min(1.0) as f32;
            let [low, high] =
                [&self.history.share_low, &self.history.share_high].map(|ends| ends.values(slot)[topic]);
            let [share, low, high] = [share, low, high].map(|value| (tokens > 0).then_some(value));
            TrendRow { topic, period, share, low, high }
        };
        Ok(self.cells(selection)?.map(row).collect())
    }

    /// The words whose rate within a topic really moves, strongest first, at a false-discovery rate of 5%.
    pub fn changes(&self, selection: Selection) -> Result<Vec<ChangeRow<'_>>> {
        self.require_dates()?;
        let topics = selection.topics(self)?;
        let chosen = self.history.changes.iter().filter(|change| topics.contains(&(change.topic as usize)));
        let rows = chosen.take(selection.top.unwrap_or(usize::MAX)).map(|change| ChangeRow {
            topic: change.topic as usize,
            word: self.vocabulary.get(change.word as usize),
            peak: &self.period_labels()[change.peak as usize],
            evidence: change.evidence,
            direction: DIRECTIONS[change.direction as usize],
            size: change.size,
            count: change.count,
            fdr: change.false_discovery_rate,
        });
        Ok(rows.collect())
    }

    /// Each chosen topic with each period's number and label.
    pub(super) fn cells(&self, selection: Selection) -> Result<impl Iterator<Item = (usize, usize, &str)>> {
        self.require_dates()?;
        let periods = |topic: usize| {
            self.period_labels().iter().enumerate().map(move |(slot, label)| (topic, slot, &label[..]))
        };
        Ok(selection.topics(self)?.flat_map(periods))
    }

    pub(crate) fn require_dates(&self) -> Result<()> {
        if self.factors.periods() == 0 {
            return Err(Error::Unavailable(
                "this model was fitted without dates; fit it again with --date".into(),
            ));
        }
        Ok(())
    }
}
