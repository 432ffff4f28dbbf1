//! A word's use over time, and how much its tokens are worth as evidence.

use crate::corpus::{Grid, Slots};
use crate::counts::{Counts, topic_totals};

/// Counts, with the sums of them that every word needs.
pub struct Usage<'a> {
    pub counts: &'a Counts,
    pub grid: Grid,
    pub series: Slots,
    /// n[t,k]: topics x periods.
    pub sizes: Vec<Vec<f32>>,
    /// n[k], with the undated tokens.
    totals: Vec<f32>,
}

/// A word in all topics together, by period.
pub struct Pooled {
    pub seen: Vec<f32>,
    /// What would be seen if only the topics' sizes had changed.
    pub expected: Vec<f32>,
}

impl<'a> Usage<'a> {
    pub fn new(counts: &'a Counts) -> Self {
        let statistics = &counts.statistics;
        let grid = statistics.grid;
        let series = grid.series(None);
        let over_time =
            |topic| series.iter().map(|slot| statistics.sizes.values(slot.index())[topic]).collect();
        let sizes = (0..grid.topics()).map(over_time).collect();
        Self { counts, grid, series, sizes, totals: topic_totals(&statistics.sizes) }
    }

    /// How many tokens of a word count as one independent observation.
    pub fn dispersion(&self, word: usize) -> f32 {
        let Counts { statistics, spread, .. } = self.counts;
        let count = statistics.word_slots.row(word).sum().max(1.0);
        let squares = statistics.word_squares[word].max(spread.cells.row(word).sum());
        (squares / count).max(1.0)
    }

    /// The word's rate in a topic, over all time.
    fn rate(&self, word: usize, topic: usize) -> f32 {
        self.counts.statistics.word_topics.values(word)[topic] / self.totals[topic]
    }

    /// As many topics using a word equally would spread it as widely.
    pub fn topics_using(&self, word: usize) -> f32 {
        let counts = self.counts.statistics.word_topics.values(word);
        let squares = counts.iter().map(|count| count * count).sum::<f32>().max(1e-9);
        (counts.iter().sum::<f32>().powi(2) / squares).max(self.counts.breadths[word])
    }

    pub fn pooled(&self, word: usize) -> Pooled {
        let mut seen = vec![0.0; self.series.len()];
        for (period, count) in self.counts.statistics.word_slots.row(word).within(self.series.indexes()) {
            seen[period] = count;
        }
        let mut expected = vec![0.0; self.series.len()];
        for (topic, sizes) in self.sizes.iter().enumerate() {
            let rate = self.rate(word, topic);
            expected.iter_mut().zip(sizes).for_each(|(sum, size)| *sum += rate * size);
        }
        Pooled { seen, expected }
    }

    /// One over each period's dispersion: the series' own, or more where a single unit makes the period's count.
    /// `squares` are the series' cells of the spread.
    pub fn weights(&self, word: usize, topic: usize, counts: &[f32], squares: &[f32]) -> Vec<f32> {
        let rate = self.rate(word, topic);
        let periods = 0..counts.len();
        let residual = |period: usize| {
            let size_squares = self.counts.spread.size_squares.values(self.series.get(period).index());
            squares[period] + rate * rate * size_squares[topic]
        };
        let total = counts.iter().sum::<f32>().max(1.0);
        let overall = (periods.clone().map(residual).sum::<f32>() / total).max(1.0);
        let own = |period: usize| {
            let expected = rate * self.sizes[topic][period];
            residual(period) / counts[period].max(expected).max(1.0)
        };
        periods.map(|period| 1.0 / overall.max(own(period))).collect()
    }
}
