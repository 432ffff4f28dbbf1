//! Charts of the levels, and the data of the view that compares two.

use serde_json::{Value, json};

use super::axes::Size;
use super::part::{Part, rounded};
use super::series::{Chart, Line, Point};
use super::words::Index;
use crate::corpus::thin_periods;
use crate::covariates::{LevelShares, Share};
use crate::error::Result;
use crate::findings::PAIRED_LEVELS;
use crate::model::Model;
use crate::tables::DistanceRow;

/// The view offers the largest levels: as many as these points allow, within this range.
const CHART_POINTS: usize = 100_000;
const LEVELS_SHOWN: std::ops::RangeInclusive<usize> = 2..=50;
/// For each level.
const DIFFERENCES_SHOWN: usize = 300;

impl Model {
    /// A topic's share in each of some levels.
    pub(super) fn levels_chart(
        &self,
        shares: &LevelShares,
        topic: usize,
        levels: std::ops::Range<usize>,
    ) -> Chart {
        let line = |level: usize| {
            let thin =
                thin_periods(&Vec::from_iter(shares.tokens(level).iter().map(|&tokens| tokens as u64)));
            let point = |period: usize| {
                let Share { value, low, high } = shares.get(level, period, topic)?;
                Some(Point {
                    value: 100.0 * value,
                    low: 100.0 * low,
                    high: 100.0 * high,
                    is_thin: thin[period],
                })
            };
            Line { name: shares.names[level].clone(), points: (0..thin.len()).map(point).collect() }
        };
        let heading = format!("Share of each level's text in {}", self.title(topic));
        Chart { heading, unit: "%", lines: levels.map(line).collect(), ..Chart::default() }
    }

    /// `rows` are those of one topic, or of all together. What lies below zero is drawn at it.
    pub(super) fn distance_chart(&self, subject: &str, rows: &[DistanceRow]) -> Chart {
        let index = Index::new(self);
        let mut points = vec![None; self.grid().periods()];
        for (row, period) in rows.iter().filter_map(|row| Some((row, index.period(row.period?)))) {
            let [value, low, high] = [row.distance, row.low, row.high].map(|end| end.max(0.0));
            points[period] = Some(Point { value, low, high, is_thin: false });
        }
        let heading = format!("Distance between the levels' wording in {subject}, with 95% intervals");
        Chart { heading, unit: "", lines: vec![Line { name: subject.into(), points }], ..Chart::default() }
    }

    /// None without levels.
    pub(super) fn levels_part(&self) -> Result<Option<Part>> {
        let Some(by_level) = &self.by_level else { return Ok(None) };
        let shares = LevelShares::of_model(self)?;
        let room = CHART_POINTS / (self.topic_count() * self.grid().shown().len());
        let shown = room.clamp(*LEVELS_SHOWN.start(), *LEVELS_SHOWN.end()).min(self.levels().len());

        let level = |level: usize| {
            let own = || by_level.differences.iter().filter(|one| one.level == level);
            let listed = own().take(DIFFERENCES_SHOWN);
            let rows = listed.map(|one| {
                json!([one.topic, one.word, rounded(one.size), one.count.round(), rounded(one.evidence)])
            });
            json!({
                "name": self.levels()[level],
                "tokens": shares.tokens(level),
                "topics": Vec::from_iter((0..self.topic_count()).map(|topic| self.level_in_topic(&shares, level, topic))),
                "differences": Vec::from_iter(rows),
                "found": own().count(),
            })
        };
        let pairs =
            (0..shown.min(PAIRED_LEVELS)).flat_map(|second| (0..second).map(move |first| (first, second)));
        let distances =
            pairs.map(|(first, second)| Ok((format!("{first} {second}"), self.pair_data([first, second])?)));
        let data = json!({
            "levels": Vec::from_iter((0..shown).map(level)),
            "distances": distances.collect::<Result<serde_json::Map<_, _>>>()?,
        });
        Ok(Some(Part { id: "levels".into(), data, places: Vec::new() }))
    }

    /// The script lays one level's line over another's, and so needs each chart's scale.
    fn level_in_topic(&self, shares: &LevelShares, level: usize, topic: usize) -> Value {
        let values = self
            .grid()
            .shown()
            .indexes()
            .map(|period| shares.get(level, period, topic).map(|share| rounded(share.value)));
        let chart = (self.grid().periods() > 1).then(|| self.levels_chart(shares, topic, level..level + 1));
        let drawing = chart
            .map(|chart| (self.drawn(&chart, Size::Small), chart.scale(self.period_labels(), Size::Small)));
        json!({ "share": Vec::from_iter(values), "drawing": drawing })
    }

    fn pair_data(&self, pair: [usize; 2]) -> Result<Value> {
        let names = pair.map(|level| &self.levels()[level]);
        let overall = self.overall_distance(&names)?;
        let row = |row: &DistanceRow| {
            json!([row.period, rounded(row.distance), rounded(row.low), rounded(row.high)])
        };
        let chart = (overall.len() > 1)
            .then(|| self.drawn(&self.distance_chart("all topics", &overall), Size::Large));
        Ok(json!({ "rows": Vec::from_iter(overall.iter().map(row)), "chart": chart }))
    }
}
