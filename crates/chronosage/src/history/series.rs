//! Counts over time, as a rate that is constant between cuts.

use std::ops::Range;
use std::sync::Arc;

use crate::math::Running;
use crate::math::scalar::ln;

/// Tokens by period, and the text that they had a chance in.
#[derive(Clone)]
pub struct Series {
    counts: Running,
    pub exposures: Arc<Running>,
    /// How many tokens count as one independent observation.
    dispersion: f64,
}

/// Two stretches of periods, one after the other.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Turn {
    pub before: Range<usize>,
    pub after: Range<usize>,
}

impl Turn {
    pub fn at(cut: usize, within: &Range<usize>) -> Self {
        Self { before: within.start..cut, after: cut..within.end }
    }
}

impl Series {
    /// Tokens are left out where there is no exposure.
    pub fn new(counts: &[f32], exposures: &Arc<Running>, dispersion: f32) -> Self {
        let exposed = |(period, &count): (usize, &f32)| if exposures.at(period) > 0.0 { count } else { 0.0 };
        let counts = Running::new(counts.iter().enumerate().map(exposed));
        Self { counts, exposures: Arc::clone(exposures), dispersion: dispersion.max(1.0).into() }
    }

    pub fn all(&self) -> Range<usize> {
        0..self.counts.len()
    }

    pub fn count(&self, periods: &Range<usize>) -> f64 {
        self.counts.over(periods)
    }

    pub fn rate(&self, periods: &Range<usize>) -> f64 {
        self.count(periods) / self.exposures.over(periods).max(1e-9)
    }

    /// By how much the rate rises.
    pub fn step(&self, turn: &Turn) -> f64 {
        self.rate(&turn.after) - self.rate(&turn.before)
    }

    /// The rate after over the rate before. Half a token keeps it finite, and modest where there are few.
    pub fn growth(&self, turn: &Turn) -> f64 {
        let [before, after] = [&turn.before, &turn.after];
        let half = 0.5 / self.exposures.over(before).min(self.exposures.over(after)).max(1e-9);
        (self.rate(after) + half) / (self.rate(before) + half)
    }

    /// The log likelihood of a stretch at its own rate, less terms that no cut changes.
    pub fn fit(&self, periods: &Range<usize>) -> f64 {
        let count = self.count(periods);
        if count > 0.0 { count * ln(self.rate(periods)) / self.dispersion } else { 0.0 }
    }

    /// What two rates gain over one. The two stretches must meet.
    pub fn gain(&self, turn: &Turn) -> f64 {
        self.fit(&turn.before) + self.fit(&turn.after) - self.fit(&(turn.before.start..turn.after.end))
    }

    /// The likeliest of `cuts` at which to part `within`, with a rise there or with a fall.
    pub fn best_cut(&self, within: &Range<usize>, cuts: Range<usize>, is_rise: bool) -> Option<usize> {
        let cuts = cuts.start.max(within.start + 1)..cuts.end.min(within.end);
        let with_text = cuts.filter(|&cut| self.exposures.at(cut) > 0.0).map(|cut| Turn::at(cut, within));
        let fitted = with_text
            .filter(|turn| self.exposures.over(&turn.before) > 0.0 && (self.step(turn) > 0.0) == is_rise)
            .map(|turn| (turn.after.start, self.fit(&turn.before) + self.fit(&turn.after)));
        fitted.max_by(|a, b| a.1.total_cmp(&b.1)).map(|best| best.0)
    }
}

#[cfg(test)]
pub(super) fn among_thousands(counts: &[f32]) -> Series {
    Series::new(counts, &Arc::new(Running::new(vec![1000.0; counts.len()])), 1.0)
}
