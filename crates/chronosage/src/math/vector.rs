//! Special functions on sixteen numbers at once, to about the precision of `f32`.

use std::f32::consts::{FRAC_1_SQRT_2, LOG2_E};

use fearless_simd::{f32x16, i32x16, prelude::*};

use super::blocks::{Block, LANES, flat_mut};

/// ln 2 in two parts, the first so short that whole multiples of it are exact.
const LN_2_HIGH: f32 = 355.0 / 512.0;
const LN_2_LOW: f32 = (std::f64::consts::LN_2 - 355.0 / 512.0) as f32;

/// eˣ, with x held within ±87 so that the result is a normal number.
#[inline(always)]
pub fn exp<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    // Adding this rounds to a whole number, and leaves that number in the low bits.
    const ROUND: f32 = 12_582_912.0;
    let x = x.max(-87.0).min(87.0);
    let shifted = x * LOG2_E + ROUND;
    let twos = shifted - ROUND;
    let r = x - twos * LN_2_HIGH - twos * LN_2_LOW;
    let square = r * r;
    let tail = (r * (1.0 / 6.0) + 0.5) + square * ((r * (1.0 / 120.0) + 1.0 / 24.0) + square * (1.0 / 720.0));
    let series = tail * square + r + 1.0;
    (series.bitcast::<i32x16<S>>() + (shifted.bitcast::<i32x16<S>>() << 23)).bitcast()
}

/// ln x for normal x > 0.
#[inline(always)]
pub fn ln<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    let bits = x.bitcast::<i32x16<S>>();
    let twos = (bits - FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let near_one: f32x16<S> = (bits - (twos << 23)).bitcast();
    let s = (near_one - 1.0) / (near_one + 1.0);
    let square = s * s;
    let series = ((square * (2.0 / 7.0) + 2.0 / 5.0) * square + 2.0 / 3.0) * square * s + (s + s);
    let twos: f32x16<S> = twos.to_float();
    twos * LN_2_LOW + series + twos * LN_2_HIGH
}

/// ψ(x) and ln Γ(x) for 10⁻⁹ < x < 10⁹, by Stirling's series at x + 4.
#[inline(always)]
pub fn digamma_and_ln_gamma<S: Simd>(x: f32x16<S>) -> (f32x16<S>, f32x16<S>) {
    const HALF_LN_TWO_PI: f32 = 0.918_938_5;
    let outer = x * (x + 3.0);
    let inner = (x + 1.0) * (x + 2.0);
    let y = x + 4.0;
    let ln_y = ln(y);
    let inverse = y.recip();
    let square = inverse * inverse;
    let skipped = (x + x + 3.0) * (outer.recip() + inner.recip());
    let digamma = ln_y
        - inverse * 0.5
        - ((square * (1.0 / 252.0) - 1.0 / 120.0) * square + 1.0 / 12.0) * square
        - skipped;
    let series = ((square * (1.0 / 1260.0) - 1.0 / 360.0) * square + 1.0 / 12.0) * inverse;
    (digamma, (y - 0.5) * ln_y - y + HALF_LN_TWO_PI + series - ln(outer * inner))
}

/// Σ weights · ln values, over as many positive `values` as there are weights.
#[inline(always)]
pub fn weighted_log_sum<S: Simd>(simd: S, weights: &[f32], values: &[Block]) -> f64 {
    let mut sum = 0.0;
    for (weights, values) in weights.chunks(LANES).zip(values) {
        let logs = ln(values.load(simd).max(f32::MIN_POSITIVE)).to_array();
        sum += f64::from(weights.iter().zip(logs).map(|(weight, log)| weight * log).sum::<f32>());
    }
    sum
}

/// `row *= exp(logs)`, number by number.
#[inline(always)]
pub fn multiply_by_exp<S: Simd>(simd: S, row: &mut [Block], logs: &[Block]) {
    for (block, log) in row.iter_mut().zip(logs) {
        block.store(block.load(simd) * exp(log.load(simd)));
    }
}

/// Moves each rate to (count + `extra`) / exposure, and then on by `overshoot` times that step in its logarithm, of
/// which at most a doubling or a halving counts. A rate with no exposure stays.
#[inline(always)]
pub fn move_rates<S: Simd>(
    simd: S,
    rates: &mut [Block],
    counts: &[Block],
    extra: f32,
    exposures: &[Block],
    overshoot: f32,
) {
    /// Keeps the padding from dividing by zero.
    const LEAST: f32 = 1e-20;
    for ((rate, count), exposure) in rates.iter_mut().zip(counts).zip(exposures) {
        let old = rate.load(simd);
        let exposure = exposure.load(simd);
        let new = (count.load(simd) + extra) / exposure.max(LEAST);
        let step = (new / old.max(LEAST)).max(0.5).min(2.0);
        let further = exp(ln(step) * overshoot);
        rate.store(exposure.simd_gt(0.0).select(new * further, old));
    }
}

/// Shifts the first `len` logarithms of a row so that the largest is 0, which keeps long sums of them precise.
#[inline(always)]
pub fn subtract_largest<S: Simd>(simd: S, logs: &mut [Block], len: usize) {
    flat_mut(logs)[len..].fill(-1e30);
    let mut largest = logs[0].load(simd);
    for block in &logs[1..] {
        largest = largest.max(block.load(simd));
    }
    let largest = largest.reduce_max();
    for block in logs {
        block.store(block.load(simd) - largest);
    }
}

/// Turns the first `len` logarithms of a row into probabilities that add up to 1, and the rest into zeros.
#[inline(always)]
pub fn normalise_logs<S: Simd>(simd: S, logs: &mut [Block], len: usize) {
    subtract_largest(simd, logs, len);
    let zero = f32x16::splat(simd, 0.0);
    let mut sum = zero;
    for block in logs.iter_mut() {
        // Smaller weights would lead to subnormal numbers, which are slow.
        let weight = block.load(simd).simd_gt(-40.0).select(exp(block.load(simd)), zero);
        block.store(weight);
        sum += weight;
    }
    let inverse = 1.0 / sum.reduce_sum();
    for block in logs {
        block.store(block.load(simd) * inverse);
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;
    use proptest::prelude::*;
    use special::Gamma;

    use super::*;
    use crate::math::every_level;
    use crate::testing::seeded;

    /// Checks a kernel against its scalar twin, and that every level gives the same bits.
    macro_rules! check {
        ($inputs:expr, $x:ident => $kernel:expr, $twin:expr, $floor:expr, $tolerance:expr) => {
            let mut first = None;
            for level in every_level() {
                let outputs = dispatch!(level, simd => {
                    let $x = Block($inputs).load(simd);
                    $kernel.to_array()
                });
                prop_assert_eq!(outputs, *first.get_or_insert(outputs));
                for (input, output) in $inputs.into_iter().zip(outputs) {
                    let expected: f64 = $twin(f64::from(input));
                    let error = (f64::from(output) - expected).abs() / expected.abs().max($floor);
                    prop_assert!(error < $tolerance, "{output} for {expected} at {input}");
                }
            }
        };
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn exp_agrees_with_scalar_code(inputs in prop::array::uniform16(-87.0f32..87.0)) {
            check!(inputs, x => exp(x), f64::exp, 0.0, 4e-7);
        }

        #[test]
        fn ln_agrees_with_scalar_code(powers in prop::array::uniform16(-80.0f32..80.0)) {
            check!(powers.map(f32::exp), x => ln(x), f64::ln, 0.1, 4e-7);
        }

        #[test]
        fn normalised_logs_agree_with_scalar_code(logs in prop::collection::vec(-1030.0f32..-1000.0, 1..50)) {
            let total: f64 = logs.iter().map(|&log| (f64::from(log) + 1000.0).exp()).sum();
            for level in every_level() {
                let mut row = crate::math::blocks::padded(&logs);
                dispatch!(level, simd => normalise_logs(simd, &mut row, logs.len()));
                for (at, &chance) in flat_mut(&mut row).iter().enumerate() {
                    let expected = logs.get(at).map_or(0.0, |&log| (f64::from(log) + 1000.0).exp() / total);
                    prop_assert!((f64::from(chance) - expected).abs() <= 1e-5 * expected);
                }
            }
        }

        #[test]
        fn gamma_functions_agree_with_scalar_code(powers in prop::array::uniform16(-20.0f32..20.0)) {
            check!(powers.map(f32::exp), x => digamma_and_ln_gamma(x).0, Gamma::digamma, 1.0, 1e-6);
            check!(powers.map(f32::exp), x => digamma_and_ln_gamma(x).1, libm::lgamma, 1.0, 4e-6);
        }
    }
}
