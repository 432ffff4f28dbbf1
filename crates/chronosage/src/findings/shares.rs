//! 95% intervals for each topic's share of each period's tokens.
//!
//! The variance is cluster-robust, with a group's rows in a period as one unit. It is turned into a number of
//! independent trials, steadied by the topic's other periods, for a Wilson interval.

use crate::corpus::Slot;
use crate::counts::{Correction, Moments};
use crate::math::Matrix;
use crate::math::scalar::{Z_95, student_95, wilson_interval};

/// How many units' worth of weight the other periods get: about where a period's own variance starts to be usable.
const POOLED_UNITS: f64 = 8.0;
/// Fewer units than this are as good as one.
const LONE: f64 = 1.5;
/// Successive steps share their ends, so each is worth this part of an independent one.
const STEP_FREEDOM: f64 = 2.0 / 3.0;

/// Dated slots x topics. An empty slot gets 0 to 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Intervals {
    pub share: Matrix,
    pub low: Matrix,
    pub high: Matrix,
}

/// One topic in one slot.
struct Share {
    slot: Slot,
    share: f64,
    tokens: f64,
    /// As many units of equal length would weigh the same.
    units: f64,
    /// The squared residuals seen, and those there would be if each unit were all one topic.
    seen: f64,
    most: f64,
}

impl Intervals {
    /// `sizes` are n[t,k].
    pub fn new(sizes: &Matrix, moments: &Moments, correction: Option<&Correction>) -> Self {
        let grid = moments.grid;
        let filled_with = |value: f32| Matrix::from_fn(grid.dated().len(), grid.topics(), |_, _| value);
        let mut intervals = Self { share: filled_with(0.0), low: filled_with(0.0), high: filled_with(1.0) };
        for topic in 0..grid.topics() {
            let shares: Vec<Share> =
                grid.dated().iter().filter_map(|slot| Share::new(sizes, moments, slot, topic)).collect();
            let pool = Pool::new(&shares);
            let purity = if pool.freedom < 1.0 || pool.most <= 0.0 {
                1.0
            } else {
                (pool.seen / pool.most).clamp(1e-9, 1.0)
            };
            for one in shares {
                let slot = one.slot.index();
                let corrected = |correction: &Correction| {
                    (
                        correction.shares.values(slot)[topic].into(),
                        correction.variances.values(slot)[topic].into(),
                    )
                };
                let (share, variance) = correction.map_or((one.share, 0.0), corrected);
                let deviations = student_95((one.units - 1.0 + 2.0 * POOLED_UNITS).min(pool.freedom));
                let (low, high) = interval(share, one.trials(purity), variance, deviations);
                intervals.share.values_mut(slot)[topic] = share as f32;
                intervals.low.values_mut(slot)[topic] = low as f32;
                intervals.high.values_mut(slot)[topic] = high as f32;
            }
        }
        intervals
    }
}

/// Wilson's interval, with an independent error of this variance added to each side. A rare class that the labels
/// happen to lack seems to have less of that error than it has, so the upper end also allows for its growing with the share.
fn interval(share: f64, trials: f64, variance: f64, deviations: f64) -> (f64, f64) {
    let (low, high) = wilson_interval(share, trials, deviations);
    let widen = |side: f64| (side * side + Z_95 * Z_95 * variance).sqrt();
    let of_one_trial = (share * (1.0 - share)).max(variance.sqrt()).max(f64::MIN_POSITIVE);
    let (_, skewed) = wilson_interval(share, 1.0 / (1.0 / trials + variance / of_one_trial), deviations);
    ((share - widen(share - low)).max(0.0), (share + widen(high - share)).max(skewed).min(1.0))
}

/// A topic's squared residuals over all its slots.
#[derive(Default)]
struct Pool {
    seen: f64,
    most: f64,
    freedom: f64,
}

impl Pool {
    /// Where a slot has one unit, its step from the one before stands in for the spread within it.
    fn new(shares: &[Share]) -> Self {
        let mut pool = Self::default();
        for share in shares {
            pool.seen += share.seen;
            pool.most += share.most;
            pool.freedom += share.units - 1.0;
        }
        for [before, after] in shares.array_windows().filter(|[_, after]| after.units < LONE) {
            let mean = before.share.midpoint(after.share);
            pool.seen += (after.share - before.share).powi(2) / (1.0 / before.units + 1.0 / after.units);
            pool.most += mean * (1.0 - mean);
            pool.freedom += STEP_FREEDOM;
        }
        pool
    }
}

impl Share {
    fn new(sizes: &Matrix, moments: &Moments, slot: Slot, topic: usize) -> Option<Self> {
        let [tokens, length_squares] = moments.lengths[slot.index()];
        if tokens <= 0.0 {
            return None;
        }
        let [count, squares, products] = moments.counts[moments.grid.cell(slot, topic)];
        let centre = count / tokens;
        let units = tokens * tokens / length_squares;
        let residuals = (squares - 2.0 * centre * products + centre * centre * length_squares).max(0.0);
        let share = (f64::from(sizes.values(slot.index())[topic]) / tokens).min(1.0);
        let most = share * (1.0 - share) * (units - 1.0).max(0.0);
        Some(Self { slot, share, tokens, units, seen: residuals / length_squares * units, most })
    }

    /// Purity is seen over most. `pooled` is the topic's over all its slots.
    fn trials(&self, pooled: f64) -> f64 {
        // A rare topic's variance rests on the few units that have it.
        let own_weight = (self.most / pooled).min(self.units - 1.0).max(0.0);
        let own = if self.most > 0.0 { self.seen / self.most } else { 0.0 };
        let purity = ((own * own_weight + pooled * POOLED_UNITS) / (own_weight + POOLED_UNITS)).min(1.0);
        (self.units / purity).min(self.tokens)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::random::Stream;
    use crate::testing::grid;

    /// The first of two topics' intervals, from each period's units: their lengths, and their tokens of that topic.
    fn first_topic(periods: &[Vec<(f32, f32)>]) -> Vec<(f32, f32)> {
        let mut moments = Moments::new(grid(periods.len(), 2));
        let mut sizes = Matrix::zeros(periods.len(), 2);
        for (period, units) in periods.iter().enumerate() {
            for &(length, count) in units {
                moments.add(Slot::at(period), length, [(0, count), (1, length - count)].into_iter());
                sizes.values_mut(period)[0] += count;
                sizes.values_mut(period)[1] += length - count;
            }
        }
        let Intervals { low, high, .. } = Intervals::new(&sizes, &moments, None);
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
    fn with_one_unit_a_period_the_steps_between_periods_give_the_spread() {
        let mut stream = Stream::new(6, 0);
        let periods: Vec<_> = (0..1000)
            .map(|_| vec![(1000.0, 200.0 + (0..8).map(|_| stream.below(26) as f32).sum::<f32>())])
            .collect();
        let intervals = first_topic(&periods);
        let covered = intervals.iter().filter(|ends| (ends.0..ends.1).contains(&0.3)).count();
        assert!((930..=985).contains(&covered), "{covered}");
        assert!(intervals.iter().all(|ends| ends.1 - ends.0 < 0.1));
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
