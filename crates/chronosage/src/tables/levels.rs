//! How the levels differ in their words.

use super::row::row;
use super::selection::Selection;
use crate::error::{Error, Result, quoted_list};
use crate::findings::{Difference, Distance, PAIRED_LEVELS};
use crate::math::scalar::Z_95;
use crate::model::Model;

row! {
    /// A word that a level uses more or less than the others do, at the same time and on the same topics.
    DifferenceRow<'a> {
        /// None where it does so in all topics alike.
        topic: Option<usize>,
        /// The word.
        word: &'a str,
        /// The level.
        level: &'a str,
        /// The natural log of the Bayes factor against equal rates.
        evidence: f32,
        /// The level's rate over the others': above 1 if it uses the word more.
        size: f32,
        /// The word's tokens in the level, and in the topic if there is one.
        count: f32,
        /// The expected share of false ones among the differences that are at least this sure.
        fdr: f32,
        /// What `count` would be if all levels used the word alike.
        expected: f32,
    }
}

row! {
    /// How far apart the levels' wording is.
    DistanceRow<'a> {
        /// None for the average over the topics.
        topic: Option<usize>,
        /// The period's label; none for a model without dates.
        period: Option<&'a str>,
        /// 0 for the same wording, and about 1 for two levels of one size that have no word in common. Chance can
        /// make it negative.
        distance: f32,
        /// The lower end of the 95% interval.
        low: f32,
        /// Its upper end.
        high: f32,
    }
}

impl Model {
    /// The words that one level, or each, uses more or less than the others; strongest first, at a false-discovery rate
    /// of 5%.
    pub fn differences(&self, level: Option<&str>, selection: Selection) -> Result<Vec<DifferenceRow<'_>>> {
        let all = &self.require_levels()?.differences;
        selection.topics(self)?;
        let level = level.map(|name| self.find_level(name)).transpose()?;
        let is_chosen = |one: &&Difference| {
            level.is_none_or(|level| one.level == level)
                && (selection.topic.is_none() || one.topic == selection.topic)
        };
        let rows =
            all.iter().filter(is_chosen).take(selection.top.unwrap_or(usize::MAX)).map(|one| DifferenceRow {
                topic: one.topic,
                word: self.vocabulary.get(one.word),
                level: &self.levels()[one.level],
                evidence: one.evidence,
                size: one.size,
                count: one.count,
                fdr: one.false_discovery_rate,
                expected: one.expected,
            });
        Ok(rows.collect())
    }

    /// By topic and period, between two levels or, with none named, on average between any two. A period has a row
    /// where two levels each have the topic in two units of evidence or more.
    pub fn distance(
        &self,
        between: &[impl AsRef<str>],
        selection: Selection,
    ) -> Result<Vec<DistanceRow<'_>>> {
        let topics = selection.topics(self)?;
        let mut rows =
            self.distance_rows(between, |topic| topic.is_some_and(|topic| topics.contains(&topic)))?;
        rows.sort_by_key(|row| row.topic);
        Ok(rows)
    }

    /// The same by period alone: the average over the topics, by their size.
    pub fn overall_distance(&self, between: &[impl AsRef<str>]) -> Result<Vec<DistanceRow<'_>>> {
        self.distance_rows(between, |topic| topic.is_none())
    }

    fn distance_rows(
        &self,
        between: &[impl AsRef<str>],
        is_chosen: impl Fn(Option<usize>) -> bool,
    ) -> Result<Vec<DistanceRow<'_>>> {
        let all = &self.require_levels()?.distances;
        let pair = self.find_pair(between)?;
        let row = |one: &Distance| DistanceRow {
            topic: one.topic,
            period: self.period_labels().get(one.slot.index()).map(String::as_str),
            distance: one.value,
            low: one.value - Z_95 as f32 * one.error,
            high: (one.value + Z_95 as f32 * one.error).max(0.0),
        };
        Ok(all.iter().filter(|one| one.levels == pair && is_chosen(one.topic)).map(row).collect())
    }

    /// As the distances are kept: none if they are all the levels.
    fn find_pair(&self, names: &[impl AsRef<str>]) -> Result<Option<[usize; 2]>> {
        let mut levels: Vec<usize> =
            names.iter().map(|name| self.find_level(name.as_ref())).collect::<Result<_>>()?;
        levels.sort_unstable();
        match levels[..] {
            [] => Ok(None),
            [first, second] if first < second && second < PAIRED_LEVELS => {
                Ok((self.levels().len() > 2).then_some([first, second]))
            }
            [first, second] if first < second => Err(Error::Unavailable(format!(
                "a pair's distance is kept for the largest levels, {}; for another pair, fit their texts alone",
                quoted_list(&self.levels()[..PAIRED_LEVELS])
            ))),
            _ => Err(Error::Setting(
                "a distance is between two different levels; give --level twice, or not at all".into(),
            )),
        }
    }
}
