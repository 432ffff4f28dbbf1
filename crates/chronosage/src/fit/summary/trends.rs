//! 95% intervals for each topic's share of each period's tokens.
//!
//! The variance is cluster-robust, with a group's rows in a period as one unit. It is turned into a number of
//! independent trials, steadied by the topic's other periods, for a Wilson interval.

use crate::math::Matrix;
use crate::math::scalar::{student_95, wilson_interval};

/// How many units' worth of weight the other periods get.
const POOLED_UNITS: f64 = 8.0;

/// Sums over units, with `n` a topic's tokens in a unit and `l` the unit's length.
#[derive(Clone, Debug, PartialEq)]
pub struct Moments {
    /// By period: Σ l, Σ l².
    pub lengths: Vec<[f64; 2]>,
    /// By period · topics + topic: Σ n, Σ n², Σ n l.
    pub counts: Vec<[f64; 3]>,
}

impl Moments {
    pub fn new(periods: usize, topics: usize) -> Self {
        Self { lengths: vec![[0.0; 2]; periods], counts: vec![[0.0; 3]; periods * topics] }
    }

    /// Adds the sums over other units.
    pub fn merge(&mut self, other: &Self) {
        let sums = self.lengths.as_flattened_mut().iter_mut().chain(self.counts.as_flattened_mut());
        let terms = other.lengths.as_flattened().iter().chain(other.counts.as_flattened());
        sums.zip(terms).for_each(|(sum, term)| *sum += term);
    }

    pub fn add(&mut self, period: usize, length: f32, counts: impl Iterator<Item = (usize, f32)>) {
        let (length, topics) = (f64::from(length), self.counts.len() / self.lengths.len());
        self.lengths[period][0] += length;
        self.lengths[period][1] += length * length;
        for (topic, count) in counts {
            let (sums, count) = (&mut self.counts[period * topics + topic], f64::from(count));
            *sums = [sums[0] + count, sums[1] + count * count, sums[2] + count * length];
        }
    }
}

/// One topic in one period.
struct Cell {
    share: f64,
    tokens: f64,
    /// As many units of equal length would weigh the same.
    units: f64,
    /// The squared residuals seen, and those there would be if each unit were all one topic.
    seen: f64,
    most: f64,
}

/// The lower and upper ends: periods x topics. An empty period gets 0 to 1.
pub fn intervals(sizes: &Matrix, moments: &Moments) -> (Matrix, Matrix) {
    let (periods, topics) = (moments.lengths.len(), sizes.columns());
    let (mut low, mut high) = (Matrix::zeros(periods, topics), Matrix::from_fn(periods, topics, |_, _| 1.0));
    let filled = || (0..periods).filter(|&period| moments.lengths[period][0] > 0.0);
    for topic in 0..topics {
        let cell = |period: usize| {
            let ([tokens, length_squares], [count, squares, products]) =
                (moments.lengths[period], moments.counts[period * topics + topic]);
            let (centre, units) = (count / tokens, tokens * tokens / length_squares);
            let seen = (squares - 2.0 * centre * products + centre * centre * length_squares).max(0.0)
                / length_squares
                * units;
            let share = (f64::from(sizes.values(period)[topic]) / tokens).min(1.0);
            Cell { share, tokens, units, seen, most: share * (1.0 - share) * (units - 1.0).max(0.0) }
        };
        let (seen, most, freedom) = filled().map(cell).fold((0.0, 0.0, 0.0), |sums, cell| {
            (sums.0 + cell.seen, sums.1 + cell.most, sums.2 + cell.units - 1.0)
        });
        let pooled = if freedom < 1.0 || most <= 0.0 { 1.0 } else { (seen / most).clamp(1e-9, 1.0) };
        for period in filled() {
            let cell = cell(period);
            // A rare topic's variance rests on the few units that have it.
            let own_weight = (cell.most / pooled).min(cell.units - 1.0).max(0.0);
            let own = if cell.most > 0.0 { cell.seen / cell.most } else { 0.0 };
            let purity = ((own * own_weight + pooled * POOLED_UNITS) / (own_weight + POOLED_UNITS)).min(1.0);
            let z = student_95((cell.units - 1.0 + 2.0 * POOLED_UNITS).min(freedom));
            let (from, to) = wilson_interval(cell.share, (cell.units / purity).min(cell.tokens), z);
            (low.values_mut(period)[topic], high.values_mut(period)[topic]) = (from as f32, to as f32);
        }
    }
    (low, high)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::random::Stream;

    /// The first of two topics' intervals, from each period's units: their lengths, and their tokens of that topic.
    fn first_topic(periods: &[Vec<(f32, f32)>]) -> Vec<(f32, f32)> {
        let mut moments = Moments::new(periods.len(), 2);
        let mut sizes = Matrix::zeros(periods.len(), 2);
        for (period, units) in periods.iter().enumerate() {
            for &(length, count) in units {
                moments.add(period, length, [(0, count), (1, length - count)].into_iter());
                sizes.values_mut(period)[0] += count;
                sizes.values_mut(period)[1] += length - count;
            }
        }
        let (low, high) = intervals(&sizes, &moments);
        (0..periods.len()).map(|period| (low.values(period)[0], high.values(period)[0])).collect()
    }

    #[test]
    fn units_of_one_topic_each_are_so_many_trials_whatever_their_length() {
        for length in [1.0, 300.0] {
            let units = (0..263).map(|unit| (length, if unit < 81 { length } else { 0.0 })).collect();
            let found = first_topic(&[units, Vec::new()]);
            // Wilson's interval for 81 in 263.
            assert!((found[0].0 - 0.2553).abs() < 5e-4 && (found[0].1 - 0.3662).abs() < 5e-4, "{found:?}");
            assert_eq!(found[1], (0.0, 1.0));
        }
    }

    #[test]
    fn intervals_cover_a_planted_share_nineteen_times_in_twenty() {
        let mut stream = Stream::new(5, 0);
        for (units, leanings) in [(15, [0, 60]), (150, [0, 60]), (40, [25, 35]), (40, [30, 30])] {
            let mut unit = || {
                let length = 5 + stream.below(200);
                let percent = leanings[stream.below(2)];
                (length as f32, (0..length).filter(|_| stream.below(100) < percent).count() as f32)
            };
            let periods: Vec<Vec<_>> = (0..1000).map(|_| (0..units).map(|_| unit()).collect()).collect();
            let covered = first_topic(&periods).iter().filter(|ends| (ends.0..ends.1).contains(&0.3)).count();
            assert!((930..=985).contains(&covered), "{covered} with {units} units that lean {leanings:?}");
        }
    }
}
