//! A word's use over time, and how much its tokens are worth as evidence.

use std::sync::Arc;

use super::lives::lives;
use crate::corpus::{Grid, Slots};
use crate::counts::{Counts, topic_totals};
use crate::math::{Matrix, SparseRows};

/// A word that came with an update may have had a few uses before, which now count as none. With this many times as
/// many since, they cannot have been its usual rate for long.
const TIMES_MISSED: f32 = 4.0;

/// For a word that some level favours, how much the mix of levels raises its rate: periods x topics.
pub type Favours<'a> = dyn Fn(usize) -> Option<Matrix> + Sync + 'a;

/// Counts, with the sums of them that every word needs.
pub struct Usage<'a> {
    pub counts: &'a Counts,
    pub favours: &'a Favours<'a>,
    pub grid: Grid,
    pub series: Slots,
    /// n[t,k] where the topic is present, and else 0: topics x periods.
    pub sizes: Vec<Arc<[f32]>>,
    /// Whether it is: topics x periods.
    pub lives: Vec<Vec<bool>>,
    /// By period.
    pub tokens: Vec<f32>,
    /// n[t,k] wherever it is, and n[k] with the undated tokens.
    all_sizes: Vec<Arc<[f32]>>,
    totals: Vec<f32>,
    is_lifelong: Vec<bool>,
}

/// A word in all topics together, by period.
pub struct Pooled {
    pub seen: Vec<f32>,
    /// What would be seen if only the topics' sizes and the mix of levels had changed.
    pub expected: Vec<f32>,
}

impl<'a> Usage<'a> {
    pub fn new(counts: &'a Counts, favours: &'a Favours<'a>) -> Self {
        let table = &counts.statistics.sizes;
        let grid = counts.statistics.grid;
        let series = grid.dated();
        let over_time = |topic| series.indexes().map(|slot| table.values(slot)[topic]).collect();
        let all_sizes: Vec<Arc<[f32]>> = (0..grid.topics()).map(over_time).collect();
        let while_present = |(sizes, life): (&Arc<[f32]>, &Vec<bool>)| {
            sizes.iter().zip(life).map(|(&size, &is_present)| if is_present { size } else { 0.0 }).collect()
        };
        let lives = lives(counts, series);
        let is_lifelong = lives.iter().map(|life| !life.contains(&false)).collect();
        let sizes = all_sizes.iter().zip(&lives).map(while_present).collect();
        let tokens = table.row_sums()[series.indexes()].to_vec();
        Self {
            counts,
            favours,
            grid,
            series,
            sizes,
            lives,
            tokens,
            all_sizes,
            totals: topic_totals(table),
            is_lifelong,
        }
    }

    /// How many tokens of a word count as one independent observation.
    pub fn dispersion(&self, word: usize) -> f32 {
        let statistics = &self.counts.statistics;
        let count = statistics.word_slots.row(word).sum().max(1.0);
        let squares = statistics.word_squares[word].max(self.pooled_residuals(word).iter().sum());
        (squares / count).max(1.0)
    }

    /// Whether a word has uses enough that the `missed` ones cannot make it seem to move.
    pub fn outweighs(&self, word: usize, missed: f32) -> bool {
        let uses = || self.counts.statistics.word_slots.row(word).sum() / self.dispersion(word);
        missed == 0.0 || uses() >= TIMES_MISSED * missed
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

    /// A word's row of a table of words x slots.
    fn by_period(&self, table: &SparseRows, word: usize) -> Vec<f32> {
        let mut values = vec![0.0; self.series.len()];
        table.row(word).within(self.series.indexes()).for_each(|(period, value)| values[period] = value);
        values
    }

    /// The word's tokens in each period.
    pub fn seen(&self, word: usize) -> Vec<f32> {
        self.by_period(&self.counts.statistics.word_slots, word)
    }

    pub fn pooled(&self, word: usize) -> Pooled {
        let mut expected = vec![0.0; self.series.len()];
        let favours = (self.favours)(word);
        for (topic, sizes) in self.all_sizes.iter().enumerate() {
            let rate = self.rate(word, topic);
            expected
                .iter_mut()
                .zip(&*favoured(sizes, favours.as_ref(), topic))
                .for_each(|(sum, size)| *sum += rate * size);
        }
        Pooled { seen: self.seen(word), expected }
    }

    /// What the other topics would have of a word at constant rates. One that comes or goes is taken as always there, so
    /// that its words count as lost when it is not.
    pub fn expected_elsewhere(&self, word: usize, topic: usize) -> Vec<f32> {
        let all_tokens: f32 = self.tokens.iter().sum();
        let mut expected = vec![0.0; self.series.len()];
        for other in (0..self.grid.topics()).filter(|&other| other != topic) {
            let is_lifelong = self.is_lifelong[other];
            let exposures = if is_lifelong { &*self.sizes[other] } else { &self.tokens };
            let rate =
                self.rate(word, other) * if is_lifelong { 1.0 } else { self.totals[other] / all_tokens };
            expected.iter_mut().zip(exposures).for_each(|(sum, exposure)| *sum += rate * exposure);
        }
        expected
    }

    /// By period, Σ (c − bl)² over the units, for the word in all topics.
    fn pooled_residuals(&self, word: usize) -> Vec<f32> {
        let Counts { statistics, spread, .. } = self.counts;
        let rate = statistics.word_topics.values(word).iter().sum::<f32>() / self.totals.iter().sum::<f32>();
        let mut residuals = self.by_period(&spread.words, word);
        let length_squares = &spread.length_squares[self.series.indexes()];
        residuals.iter_mut().zip(length_squares).for_each(|(sum, squares)| *sum += rate * rate * squares);
        residuals
    }

    /// One over each period's dispersion, for the word in all topics.
    pub fn pooled_weights(&self, word: usize, pooled: &Pooled) -> Vec<f32> {
        weights(&pooled.seen, &self.pooled_residuals(word), |period| pooled.expected[period])
    }

    /// A series' counts where its topic is present.
    pub fn while_present(&self, topic: usize, counts: &[f32]) -> Vec<f32> {
        counts
            .iter()
            .zip(&*self.sizes[topic])
            .map(|(&count, &size)| if size > 0.0 { count } else { 0.0 })
            .collect()
    }

    /// One over each period's dispersion, for the word in a topic. `squares` are the series' cells of the spread.
    pub fn weights(&self, word: usize, topic: usize, counts: &[f32], squares: &[f32]) -> Vec<f32> {
        let rate = self.rate(word, topic);
        let residual = |(slot, squares): (usize, &f32)| {
            squares + rate * rate * self.counts.spread.size_squares.values(slot)[topic]
        };
        let residuals: Vec<f32> = self.series.indexes().zip(squares).map(residual).collect();
        weights(counts, &self.while_present(topic, &residuals), |period| rate * self.sizes[topic][period])
    }
}

/// A topic's tokens by period, as chances for a word with these favours.
pub fn favoured(sizes: &Arc<[f32]>, favours: Option<&Matrix>, topic: usize) -> Arc<[f32]> {
    let Some(favours) = favours else { return Arc::clone(sizes) };
    sizes.iter().enumerate().map(|(period, size)| size * favours.values(period)[topic]).collect()
}

/// The dispersion is the series' own, or more where a single unit makes a period's count.
fn weights(counts: &[f32], residuals: &[f32], expected: impl Fn(usize) -> f32) -> Vec<f32> {
    let overall = (residuals.iter().sum::<f32>() / counts.iter().sum::<f32>().max(1.0)).max(1.0);
    let own = |period: usize| residuals[period] / counts[period].max(expected(period)).max(1.0);
    (0..counts.len()).map(|period| 1.0 / overall.max(own(period))).collect()
}
