//! Smooths sixteen series of counts at once under an Ornstein-Uhlenbeck prior, in time linear in their length.
//!
//! ```text
//! count[t] ~ Poisson(expected[t] · exp(level + x[t]))      x ~ OU(deviation, memory), level flat
//! ```
//!
//! The posterior is approximated by the nearest Gaussian. Each period stands in as a Gaussian observation, a
//! Kalman filter and smoother combine them, and the stand-ins are set again from the result. The level is
//! integrated out by filtering a series of ones beside the data.

use fearless_simd::{f32x16, prelude::*};

use super::blocks::Block;
use super::{scalar, vector};

/// Keeps a step that overshoots finite.
const MAX_LOG_RATIO: f32 = 12.0;

/// An Ornstein-Uhlenbeck process seen at given times.
#[derive(Clone, Debug)]
pub struct Process {
    variance: f32,
    /// From each period to the next: the correlation, and the variance that is new.
    moves: Vec<(f32, f32)>,
}

impl Process {
    /// `memory` is the time in which the correlation falls to 1/e; `gaps` are the times between periods.
    pub fn new(deviation: f64, memory: f64, gaps: &[f64]) -> Self {
        let variance = deviation * deviation;
        let correlations = gaps.iter().map(|gap| scalar::exp(-gap / memory)).chain([0.0]);
        let moves = correlations.map(|rho| (rho as f32, (variance * (1.0 - rho * rho)) as f32));
        Self { variance: variance as f32, moves: moves.collect() }
    }
}

/// One period of sixteen series.
#[derive(Clone, Copy, Default)]
pub struct Point {
    pub count: Block,
    /// Over a series these must add up to the counts.
    pub expected: Block,
    /// The posterior mean of exp(level + x).
    pub ratio: Block,
    /// The stand-in observation: its precision, and its precision times its value.
    precision: Block,
    pull: Block,
    /// What the filter leaves for the smoother.
    mean: Block,
    ones: Block,
    variance: Block,
    gain: Block,
}

/// Sets the stand-ins close to the data, from where Newton's method does not overshoot.
#[inline(always)]
pub fn start<S: Simd>(simd: S, points: &mut [Point]) {
    for point in points {
        let (count, expected) = (point.count.load(simd), point.expected.load(simd));
        let damping = expected.min(0.5) + 1e-12;
        let ratio = (count + damping) / (expected + damping);
        let fitted = expected * ratio;
        point.precision.store(fitted);
        point.pull.store(count - fitted + fitted * vector::ln(ratio));
    }
}

/// Improves the posterior by one step. Returns a lower bound on the log Bayes factor of `process` against a
/// constant rate.
#[inline(always)]
pub fn refine<S: Simd>(simd: S, points: &mut [Point], process: &Process) -> f32x16<S> {
    let zero = f32x16::splat(simd, 0.0);
    let (mut mean, mut ones, mut variance) = (zero, zero, zero + process.variance);
    let (mut level_precision, mut level_pull, mut total, mut log_determinant) = (zero, zero, zero, zero);
    // Three factors cannot overflow, and share one logarithm.
    for (points, moves) in points.chunks_mut(3).zip(process.moves.chunks(3)) {
        let mut determinant = zero + 1.0;
        for (point, &(correlation, fresh)) in points.iter_mut().zip(moves) {
            let (precision, pull) = (point.precision.load(simd), point.pull.load(simd));
            let spread = variance * precision + 1.0;
            let (shrink, surprise) = (spread.recip(), zero + 1.0 - ones);
            determinant *= spread;
            total += point.count.load(simd);
            level_precision += precision * surprise * (shrink * surprise);
            level_pull += (pull - precision * mean) * (shrink * surprise);
            let filtered = variance * shrink;
            (mean, ones) = (mean * shrink + filtered * pull, ones * shrink + filtered * precision);
            variance = filtered * (correlation * correlation) + fresh;
            let inverse = variance.recip();
            let kept = inverse * fresh;
            point.mean.store(mean * kept);
            point.ones.store(ones * kept);
            point.variance.store(filtered * kept);
            point.gain.store(filtered * inverse * correlation);
            (mean, ones) = (mean * correlation, ones * correlation);
        }
        log_determinant += vector::ln(determinant);
    }

    let level_variance = level_precision.recip();
    let level = level_pull * level_variance;
    let mut bound = (log_determinant + vector::ln(level_precision / total)) * -0.5;
    for point in points.iter_mut().rev() {
        let gain = point.gain.load(simd);
        mean = point.mean.load(simd) + gain * mean;
        ones = point.ones.load(simd) + gain * ones;
        variance = point.variance.load(simd) + gain * gain * variance;
        let free = zero + 1.0 - ones;
        let (log_ratio, doubt) = (mean + level * free, variance + free * free * level_variance);
        let ratio = vector::exp((log_ratio + doubt * 0.5).min(MAX_LOG_RATIO));
        let (count, expected) = (point.count.load(simd), point.expected.load(simd));
        let (precision, pull, fitted) = (point.precision.load(simd), point.pull.load(simd), expected * ratio);
        bound += count * log_ratio - (fitted - expected)
            + (precision * doubt - log_ratio * (pull - precision * log_ratio)) * 0.5;
        point.ratio.store(ratio);
        point.precision.store(fitted);
        point.pull.store(count - fitted + fitted * log_ratio.min(MAX_LOG_RATIO));
    }
    bound
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;
    use crate::math::{LANES, every_level};

    /// The Bayes factor and the mean ratios for three periods, by summing over a grid. With the level
    /// integrated out, the counts are multinomial.
    fn by_quadrature(counts: [f64; 3], expected: [f64; 3], deviation: f64, rho: [f64; 2]) -> (f64, [f64; 3]) {
        let grid = || (-40..=40).map(|step| f64::from(step) / 8.0);
        let total: f64 = counts.iter().sum();
        let (mut prior, mut evidence, mut ratios) = (0.0, 0.0, [0.0; 3]);
        for (a, b, c) in grid().flat_map(|a| grid().flat_map(move |b| grid().map(move |c| (a, b, c)))) {
            let second = rho[0] * a + (1.0 - rho[0] * rho[0]).sqrt() * b;
            let x = [a, second, rho[1] * second + (1.0 - rho[1] * rho[1]).sqrt() * c]
                .map(|x| (x * deviation).exp());
            let scale = total / (0..3).map(|t| expected[t] * x[t]).sum::<f64>();
            let density = (-0.5 * (a * a + b * b + c * c)).exp();
            let weight = density * (0..3).map(|t| (x[t] * scale).powf(counts[t])).product::<f64>();
            prior += density;
            evidence += weight;
            (0..3).for_each(|t| ratios[t] += weight * x[t] * scale);
        }
        ((evidence / prior).ln(), ratios.map(|ratio| ratio / evidence))
    }

    #[test]
    fn evidence_and_ratios_agree_with_quadrature() {
        let (gaps, memory, deviation) = ([1.0, 3.0], 4.0, 0.8);
        let cases = [
            ([30.0, 10.0, 5.0], [15.0, 15.0, 15.0]),
            ([12.0, 20.0, 8.0], [12.0, 20.0, 8.0]),
            ([0.0, 3.0, 9.0], [6.0, 4.0, 2.0]),
            ([25.0, 0.0, 5.0], [15.0, 0.0, 15.0]),
        ];
        for (counts, expected) in cases {
            let (exact, ratios) =
                by_quadrature(counts, expected, deviation, gaps.map(|gap: f64| (-gap / memory).exp()));
            let mut first = None;
            for level in every_level() {
                let block = |value: f64| Block([value as f32; LANES]);
                let point = |t: usize| Point {
                    count: block(counts[t]),
                    expected: block(expected[t]),
                    ..Point::default()
                };
                let (mut points, process) = ([0, 1, 2].map(point), Process::new(deviation, memory, &gaps));
                let bound = dispatch!(level, simd => {
                    start(simd, &mut points);
                    (0..5).fold(0.0, |_, _| refine(simd, &mut points, &process)[0])
                });
                assert_eq!(bound, *first.get_or_insert(bound));
                assert!((-0.01..0.03).contains(&(exact - f64::from(bound))), "{bound} for {exact}");
                for (point, ratio) in points.iter().zip(ratios) {
                    assert!((f64::from(point.ratio.0[0]) / ratio - 1.0).abs() < 0.02, "{counts:?}");
                }
            }
        }
    }
}
