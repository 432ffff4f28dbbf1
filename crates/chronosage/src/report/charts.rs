//! The tables' rows as charts, the same in the report and in a file.

use std::ops::Range;

use super::axes::Size;
use super::series::{Chart, Line, Point, bars};
use super::svg::Drawing;
use crate::corpus::thin_periods;
use crate::model::Model;
use crate::tables::{ChangeRow, Selection, TrendRow, WordRow};

pub const PER_THOUSAND: &str = " per 1,000 words";
/// A period with this many uses of a word is never too thin to show.
const ENOUGH_USES: f32 = 5.0;
/// Nor is one whose interval is this narrow, as a ratio of its ends.
const NARROW: f32 = 1.6;

impl Model {
    pub(super) fn title(&self, topic: usize) -> String {
        format!("topic {topic}: {}", self.name(topic))
    }

    pub(super) fn share_line(&self, topic: usize) -> Line {
        let point = |(row, is_thin): (TrendRow, bool)| {
            let is_thin = is_thin && row.high? > NARROW * row.low?;
            Some(Point { value: 100.0 * row.share?, low: 100.0 * row.low?, high: 100.0 * row.high?, is_thin })
        };
        let rows = self.trends(Selection::topic(topic)).unwrap_or_default();
        let points = rows.into_iter().zip(thin_periods(&self.census().period_tokens)).map(point).collect();
        Line { name: self.title(topic), points }
    }

    pub(super) fn share_chart(&self, topic: usize) -> Chart {
        let eras = self.eras_of(&self.tracked(topic));
        Chart {
            heading: format!("Share of the text in {}", self.title(topic)),
            unit: "%",
            lines: vec![self.share_line(topic)],
            absent: self.absences(topic),
            turns: eras.iter().filter_map(|era| era.evidence.map(|_| era.periods.start)).collect(),
            peak: None,
        }
    }

    pub(super) fn absences(&self, topic: usize) -> Vec<usize> {
        (0..self.grid().periods()).filter(|&period| !self.findings.lives[topic][period]).collect()
    }

    /// `rows` are those of one word in one topic.
    pub(super) fn rate_line(&self, name: String, rows: &[WordRow], has_band: bool) -> Line {
        let sizes: Vec<u64> =
            self.present_sizes(rows[0].topic).iter().map(|size| size.ceil() as u64).collect();
        let point = |(row, is_thin): (&WordRow, bool)| {
            let plain = Point::plain(1e3 * row.rate?, is_thin && row.count < ENOUGH_USES);
            Some(if has_band { Point { low: 1e3 * row.low?, high: 1e3 * row.high?, ..plain } } else { plain })
        };
        Line { name, points: rows.iter().zip(thin_periods(&sizes)).map(point).collect() }
    }

    /// Some words' share of a topic's tokens or of the whole text's, as counted, for each thousand.
    pub(super) fn counted_line(&self, words: &[usize], topic: Option<usize>) -> Line {
        let sizes = topic.map_or_else(|| self.written_period_sizes(), |topic| self.present_sizes(topic));
        let counts = |&word: &usize| {
            topic.map_or_else(|| self.written_counts_of(word), |topic| self.counts_in(topic, word))
        };
        let by_word: Vec<Vec<f32>> = words.iter().map(counts).collect();
        let thin = thin_periods(&Vec::from_iter(sizes.iter().map(|size| size.ceil() as u64)));
        let point = |period: usize| {
            let count: f32 = by_word.iter().map(|counts| counts[period]).sum();
            (sizes[period] > 0.0).then(|| Point::plain(1e3 * count / sizes[period], thin[period]))
        };
        let names: Vec<&str> = words.iter().map(|&word| self.vocabulary.get(word)).collect();
        Line { name: names.join(", "), points: (0..sizes.len()).map(point).collect() }
    }

    /// The evidence is in the whole curve, and single periods' intervals would only drown it.
    pub(super) fn change_chart(&self, change: &ChangeRow, rows: &[WordRow]) -> Chart {
        let period = |label: &str| rows.iter().position(|row| row.period == Some(label));
        Chart {
            heading: format!("{}: {} in topic {}", change.word, change.direction, change.topic),
            unit: PER_THOUSAND,
            lines: vec![self.rate_line(change.word.into(), rows, false)],
            absent: self.absences(change.topic),
            turns: Vec::from_iter(period(change.onset)),
            peak: period(change.peak),
        }
    }

    pub(super) fn documents_chart(&self, span: Range<usize>) -> Drawing {
        let census = self.census();
        let thin = thin_periods(&census.period_tokens);
        let heading = "Documents in each period; a dot marks a thin one";
        bars(
            heading,
            &self.period_labels()[span.clone()],
            &census.period_documents[span.clone()],
            &thin[span],
            " documents",
        )
    }

    /// An SVG file of a chart over all time.
    pub(super) fn drawn(&self, chart: &Chart, size: Size) -> String {
        chart.draw(self.period_labels(), 0..self.grid().periods(), size).finish()
    }
}
