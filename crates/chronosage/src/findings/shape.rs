//! A curve in a few words: where it peaks, how far it moves, and which way.

use std::fmt;

use serde::{Serialize, Serializer};

/// The part of a topic's tokens that counts as its start, its end, or its low stretch. One period would be too noisy.
const STRETCH: f32 = 0.15;
/// A reader sees time, not tokens: the start and the end span at most one period in this many, but at
/// least the following part of the tokens.
const MOST_PERIODS: usize = 10;
const LEAST_STRETCH: f32 = 0.02;
/// An end is high from one part in this many of the way from the low rate to the peak, so that a rise that has eased
/// is still a rise.
const HIGH: f32 = 3.0;
/// The least size of a change: with enough text every rate differs a little from constant.
pub const MIN_CONTRAST: f32 = 1.5;
/// In tokens. A period with next to none has a rate only by its neighbours' word, and should not be the peak.
const SCANT: f32 = 0.5;

/// Which way a word's rate goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Direction {
    /// Low at both ends.
    Peak,
    /// From high to low.
    Fall,
    /// From low to high.
    Rise,
    /// High at both ends.
    Dip,
}

impl Direction {
    /// As a model file numbers them.
    pub(crate) const ALL: [Self; 4] = [Self::Peak, Self::Fall, Self::Rise, Self::Dip];

    /// As the tables write it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Peak => "peak",
            Self::Fall => "fall",
            Self::Rise => "rise",
            Self::Dip => "dip",
        }
    }
}

impl fmt::Display for Direction {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl Serialize for Direction {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// Which way a word goes, and the period in which it is highest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Swing {
    pub word: usize,
    pub peak: usize,
    pub direction: Direction,
}

/// A curve as the tests see it, which no single period can sway.
pub struct Shape {
    pub peak: usize,
    /// The rate at the peak over the rate in the low stretch.
    pub contrast: f32,
    pub direction: Direction,
}

impl Shape {
    /// By period: the smoothed rate, the word's count, and the topic's tokens.
    pub fn new(ratios: &[f32], counts: &[f32], sizes: &[f32]) -> Self {
        let periods = 0..ratios.len();
        let tokens: f32 = sizes.iter().sum();
        let height = |period: usize| ratios[period] * counts[period] / (counts[period] + SCANT);
        let peak = periods.clone().max_by(|&a, &b| height(a).total_cmp(&height(b))).unwrap_or(0);

        let mut rising: Vec<usize> = periods.clone().collect();
        rising.sort_by(|&a, &b| ratios[a].total_cmp(&ratios[b]));
        let low = mean_of_first(STRETCH * tokens, rising, ratios, sizes).max(1e-6);

        let edge = sizes.len().div_ceil(MOST_PERIODS);
        let stretch =
            |sizes: &[f32]| sizes.iter().sum::<f32>().max(LEAST_STRETCH * tokens).min(STRETCH * tokens);
        let start = mean_of_first(stretch(&sizes[..edge]), periods.clone(), ratios, sizes);
        let end = mean_of_first(stretch(&sizes[sizes.len() - edge..]), periods.rev(), ratios, sizes);

        let high = low + (ratios[peak] - low) / HIGH;
        let direction = match (start > high, end > high) {
            (false, false) => Direction::Peak,
            (true, false) => Direction::Fall,
            (false, true) => Direction::Rise,
            (true, true) if start.min(end) >= MIN_CONTRAST * low => Direction::Dip,
            (true, true) if start > end => Direction::Fall,
            (true, true) => Direction::Rise,
        };
        Self { peak, contrast: ratios[peak] / low, direction }
    }
}

/// The mean ratio over the first so many tokens, with the periods in this order.
fn mean_of_first(
    tokens: f32,
    periods: impl IntoIterator<Item = usize>,
    ratios: &[f32],
    sizes: &[f32],
) -> f32 {
    let mut left = tokens;
    let mut sum = 0.0;
    for period in periods {
        let weight = sizes[period].min(left);
        left -= weight;
        sum += weight * ratios[period];
    }
    sum / tokens
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_direction_follows_time_where_the_text_is_uneven() {
        // The first two periods have under 5% of the text.
        let sizes: Vec<f32> = (0..20).map(|period| if period < 2 { 40.0 } else { 100.0 }).collect();
        let direction = |high: std::ops::Range<usize>| {
            let ratios: Vec<f32> =
                (0..20).map(|period| if high.contains(&period) { 9.0 } else { 0.5 }).collect();
            Shape::new(&ratios, &[20.0; 20], &sizes).direction.name()
        };
        assert_eq!([0..2, 8..11, 15..18, 18..20].map(direction), ["fall", "peak", "peak", "rise"]);
    }
}
