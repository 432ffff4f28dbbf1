//! The data of a topic's view.

use std::ops::RangeInclusive;

use serde_json::{Value, json};

use super::axes::Size;
use super::part::{Part, rounded};
use super::words::{Index, run_lengths};
use crate::error::Result;
use crate::model::Model;
use crate::quotes::Place;
use crate::tables::{ChangeRow, Selection, extend};

/// Changes drawn for a topic: fewer, as topics and periods multiply.
pub const CHANGES_DRAWN: RangeInclusive<usize> = 3..=12;
const CHART_POINTS: usize = 300_000;

impl Model {
    /// `changes` are the topic's findings, each with its word.
    pub(super) fn topic_part(
        &self,
        topic: usize,
        lasting: &[(usize, f32)],
        changes: &[(usize, &ChangeRow)],
        index: &Index,
    ) -> Result<Part> {
        let id = format!("topic-{topic}");
        let words = lasting.iter().map(|entry| entry.0).chain(changes.iter().map(|change| change.0));
        let mut places: Vec<Place> = words.map(Some).chain([None]).map(|word| (topic, None, word)).collect();
        let periods = self.grid().periods();
        if periods == 0 {
            return Ok(Part { id, data: json!({}), places });
        }
        let lists: Vec<_> = (0..periods).map(|period| self.marking_words(topic, period, None)).collect();
        for (period, list) in lists.iter().enumerate().filter(|entry| self.findings.lives[topic][entry.0]) {
            let words = list.iter().map(|entry| Some(entry.0)).chain([None]);
            places.extend(words.map(|word| (topic, Some(period), word)));
        }
        let traced =
            places.iter().filter_map(|place| place.2).chain(lists.iter().flatten().map(|entry| entry.0));
        let traced: std::collections::BTreeSet<usize> = traced.collect();
        let uses = traced
            .into_iter()
            .map(|word| (word.to_string(), json!(run_lengths(&self.counts_in(topic, word)))));
        let drawn = (CHART_POINTS / (periods * self.topic_count()))
            .clamp(*CHANGES_DRAWN.start(), *CHANGES_DRAWN.end());
        let change = |(rank, &(word, row)): (usize, &(usize, &ChangeRow))| {
            self.change_data(word, row, rank < drawn, index)
        };
        let era = |row: &crate::tables::EraRow| json!({ "first": index.period(row.first), "last": index.period(row.last), "evidence": row.evidence.map(rounded), "words": row.words });
        let data = json!({
            "chart": self.drawn(&self.share_chart(topic), Size::Large),
            "figure": self.draw_timeline(topic, lasting, &self.timeline(Selection::topic(topic))?).finish(),
            "eras": Vec::from_iter(self.eras(Selection::topic(topic))?.iter().map(era)),
            "lists": Vec::from_iter(lists.iter().map(|list| Vec::from_iter(list.iter().map(|entry| entry.0)))),
            "marks": Vec::from_iter(lists.iter().map(|list| list.first().map_or(0.0, |first| rounded(first.1)))),
            "uses": serde_json::Map::from_iter(uses),
            "changes": Vec::from_iter(changes.iter().enumerate().map(change)),
        });
        Ok(Part { id, data, places })
    }

    /// A row of `changes`; if it is drawn, with its chart and the rows of `word`.
    pub(super) fn change_data(&self, word: usize, row: &ChangeRow, is_drawn: bool, index: &Index) -> Value {
        let mut data = json!({
            "topic": row.topic,
            "word": word,
            "direction": row.direction,
            "onset": index.period(row.onset),
            "peak": index.period(row.peak),
            "size": rounded(row.size),
            "evidence": rounded(row.evidence),
            "count": row.count.round() as u64,
            "replaces": row.replaces,
            "replacedBy": row.replaced_by,
        });
        if is_drawn {
            let rows = self.word_rows(word, row.topic);
            let drawing = json!({
                "chart": self.drawn(&self.change_chart(row, &rows), Size::Small),
                "rates": Vec::from_iter(rows.iter().map(|row| row.rate)),
                "counts": Vec::from_iter(rows.iter().map(|row| rounded(row.count))),
            });
            extend(&mut data, json!({ "drawing": drawing }));
        }
        data
    }
}
