//! What a word's rate would have done if only the mix of sources had moved.

use std::sync::Arc;

use crate::math::Steps;

/// A word whose rate moves, within a topic or in all of them.
#[derive(Clone, Debug)]
pub struct Move {
    pub word: usize,
    pub topic: Option<usize>,
    /// By period: its tokens, and how much text it had a chance in. Both are 0 where its topic is absent.
    pub counts: Vec<f32>,
    pub exposures: Arc<[f32]>,
    /// One over each period's dispersion, which is mostly the same.
    weights: Steps,
    /// Its smoothed rate, as a multiple of its average.
    pub ratios: Vec<f32>,
}

/// The course of a rate that is constant within each level of a column.
#[derive(Clone, Debug)]
pub struct Mix {
    pub column: String,
    /// By period, in any unit.
    pub rates: Vec<f32>,
}

impl Move {
    pub fn new(
        word: usize,
        topic: Option<usize>,
        counts: &[f32],
        exposures: Arc<[f32]>,
        weights: &[f32],
        ratios: &[f32],
    ) -> Self {
        let mut steps = Steps::default();
        steps.push(weights.iter().copied().enumerate(), 0.0);
        Self { word, topic, counts: counts.to_vec(), exposures, weights: steps, ratios: ratios.to_vec() }
    }

    /// One over a period's dispersion.
    pub fn weight(&self, period: usize) -> f32 {
        self.weights.row(0).at(period)
    }

    /// The part of the move that a course in proportion to these rates accounts for, by likelihood.
    pub fn part_made_by(&self, rates: &[f32]) -> f32 {
        self.gain(rates) / self.gain(&self.ratios)
    }

    /// By how much a log likelihood of `gain` beyond a constant rate's is better than the smoothed course's, with the
    /// tokens counted as independent ones.
    pub fn beaten_by(&self, gain: f32) -> f32 {
        let independent: f32 =
            self.counts.iter().enumerate().map(|(period, count)| count * self.weight(period)).sum();
        (gain - self.gain(&self.ratios)) * independent / self.counts.iter().sum::<f32>()
    }

    fn gain(&self, rates: &[f32]) -> f32 {
        gain(&self.counts, &self.exposures, rates)
    }
}

/// The log likelihood of counts whose rates are in proportion to these, less that under a constant rate.
pub fn gain(counts: &[f32], exposures: &[f32], rates: &[f32]) -> f32 {
    let weighted: f32 = exposures.iter().zip(rates).map(|(exposure, rate)| exposure * rate).sum();
    let mean = weighted / exposures.iter().sum::<f32>();
    let used = counts.iter().zip(rates).filter(|entry| *entry.0 > 0.0);
    used.map(|(count, rate)| count * libm::logf(rate / mean)).sum()
}
