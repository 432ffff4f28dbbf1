//! A curve in a few words: where it peaks, how far it moves, and which way.

/// The part of a topic's tokens that counts as its start, its end, or its low stretch.
const STRETCH: f32 = 0.15;
/// A reader sees time, not tokens: the start and the end span at most one period in this many, but at
/// least the following part of the tokens.
const MOST_PERIODS: usize = 10;
const LEAST_STRETCH: f32 = 0.02;

pub struct Shape {
    pub peak: usize,
    /// The rate at the peak over the rate in the low stretch.
    pub size: f32,
    /// An index into [`crate::model::DIRECTIONS`].
    pub direction: usize,
}

impl Shape {
    /// By period: the smoothed rate, the word's count, and the topic's tokens.
    pub fn new(ratios: &[f32], counts: &[f32], sizes: &[f32]) -> Self {
        let (tokens, edge) = (sizes.iter().sum::<f32>(), sizes.len().div_ceil(MOST_PERIODS));
        let first_stretch = |periods: &mut dyn Iterator<Item = usize>, stretch: f32| {
            let mut left = stretch;
            let weigh = |period: usize| {
                let weight = sizes[period].min(left);
                left -= weight;
                weight * ratios[period]
            };
            periods.map(weigh).sum::<f32>() / stretch
        };
        // A period with next to no tokens has a rate only by its neighbours' word.
        let height = |period: usize| ratios[period] * counts[period] / (counts[period] + 0.5);
        let peak = (0..ratios.len()).max_by(|&a, &b| height(a).total_cmp(&height(b))).unwrap_or(0);
        let mut rising: Vec<usize> = (0..ratios.len()).collect();
        rising.sort_by(|&a, &b| ratios[a].total_cmp(&ratios[b]));
        let low = first_stretch(&mut rising.iter().copied(), STRETCH * tokens).max(1e-6);
        let is_high = |rate: f32| usize::from(rate > low + (ratios[peak] - low) / 3.0);
        let stretch =
            |sizes: &[f32]| sizes.iter().sum::<f32>().max(LEAST_STRETCH * tokens).min(STRETCH * tokens);
        let start = first_stretch(&mut (0..ratios.len()), stretch(&sizes[..edge]));
        let end = first_stretch(&mut (0..ratios.len()).rev(), stretch(&sizes[sizes.len() - edge..]));
        let direction = match is_high(start) + 2 * is_high(end) {
            3 if start.min(end) < 1.5 * low => {
                if start > end {
                    1
                } else {
                    2
                }
            }
            direction => direction,
        };
        Self { peak, size: ratios[peak] / low, direction }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::DIRECTIONS;

    #[test]
    fn the_direction_follows_time_where_the_text_is_uneven() {
        // The first two periods have under 5% of the text.
        let sizes: Vec<f32> = (0..20).map(|period| if period < 2 { 40.0 } else { 100.0 }).collect();
        let direction = |high: std::ops::Range<usize>| {
            let ratios: Vec<f32> =
                (0..20).map(|period| if high.contains(&period) { 9.0 } else { 0.5 }).collect();
            DIRECTIONS[Shape::new(&ratios, &[20.0; 20], &sizes).direction]
        };
        assert_eq!([0..2, 8..11, 15..18, 18..20].map(direction), ["fall", "peak", "peak", "rise"]);
    }
}
