//! Draws from eight categorical distributions at once, with no branch that depends on the data.
//!
//! The weights of one distribution are laid out as rows of sixteen. [`accumulate`] keeps running sums down
//! the columns, [`choose_pairs`] picks a pair of columns for all eight distributions together, and [`locate`]
//! searches down the chosen column. One draw alone would wait on each of these steps; eight overlap.

use std::hint::select_unpredictable;

use fearless_simd::{f32x8, f32x16, prelude::*};

use super::blocks::{Block, LANES, flat};

/// Distributions drawn from together.
pub const DRAWS: usize = 8;

/// Sums the weights `(counts + smoothing) * scales` down the columns, into `running`.
/// Returns the mass of columns `i` and `i + 8` together, for each `i`.
#[inline(always)]
pub fn accumulate<S: Simd>(
    simd: S,
    counts: &[Block],
    smoothing: f32,
    scales: &[Block],
    running: &mut [Block],
) -> f32x8<S> {
    let mut sum = f32x16::splat(simd, 0.0);
    for ((count, scale), running) in counts.iter().zip(scales).zip(running) {
        sum += (count.load(simd) + smoothing) * scale.load(simd);
        running.store(sum);
    }
    let (low, high) = sum.split();
    low + high
}

/// For each distribution, the pair of columns in which its uniform number falls, and how far into the pair.
#[inline(always)]
pub fn choose_pairs<S: Simd>(
    simd: S,
    masses: [f32x8<S>; DRAWS],
    uniform: [f32; DRAWS],
) -> ([u32; DRAWS], [f32; DRAWS]) {
    let mut running = transpose(masses);
    for pair in 1..DRAWS {
        running[pair] += running[pair - 1];
    }
    let target = running[DRAWS - 1] * f32x8::load_array(simd, uniform);
    let (zero, mut pair) = (f32x8::splat(simd, 0.0), fearless_simd::i32x8::splat(simd, 0));
    let mut before = zero;
    for &sum in &running[..DRAWS - 1] {
        let passed = sum.simd_le(target);
        pair -= passed.to_vector();
        before = passed.select(sum, before);
    }
    (pair.cast_unsigned().to_array(), (target - before).to_array())
}

/// The category that lies `depth` into a pair of columns. Rounding can make this one of the padding, about
/// once in ten million draws, so the caller clamps it.
#[inline(always)]
pub fn locate(running: &[Block], pair: u32, depth: f32) -> usize {
    let (sums, column) = (flat(running), pair as usize % DRAWS);
    let first_column = running[running.len() - 1].0[column];
    // Sums are never negative, so they compare as their bits do, in the integer registers.
    let past_first = first_column.to_bits() <= depth.to_bits();
    let mut category = column + DRAWS * usize::from(past_first);
    let depth = select_unpredictable(past_first, (depth - first_column).to_bits(), depth.to_bits());
    let mut rows = running.len();
    while rows > 8 {
        let half = rows / 2;
        let later = category + half * LANES;
        category = select_unpredictable(sums[later - LANES].to_bits() <= depth, later, category);
        rows -= half;
    }
    let passed = (0..rows - 1).map(|row| usize::from(sums[category + row * LANES].to_bits() <= depth));
    category + LANES * passed.sum::<usize>()
}

#[inline(always)]
fn transpose<S: Simd>(mut rows: [f32x8<S>; DRAWS]) -> [f32x8<S>; DRAWS] {
    for _ in 0..3 {
        let before = rows;
        for index in 0..DRAWS / 2 {
            (rows[2 * index], rows[2 * index + 1]) = before[index].interleave(before[index + DRAWS / 2]);
        }
    }
    rows
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;
    use proptest::prelude::*;

    use super::*;
    use crate::math::blocks::{padded, zeros};
    use crate::math::every_level;
    use crate::testing::seeded;

    /// Inverts the distribution function, taking the categories in the kernel's order.
    fn scalar_draw(weights: &[f64], uniform: f64) -> usize {
        let mut order: Vec<usize> = (0..weights.len()).collect();
        order.sort_by_key(|&at| (at % DRAWS, at % LANES, at));
        let mut left = uniform * weights.iter().sum::<f64>();
        let reached = |&at: &usize| {
            left -= weights[at];
            left < 0.0
        };
        order.into_iter().find(reached).unwrap()
    }

    proptest! {
        #![proptest_config(seeded())]

        // Small whole weights and uniforms on a coarse grid make the arithmetic exact.
        #[test]
        fn draws_agree_with_scalar_code(
            cells in prop::collection::vec((0u8..4, prop::array::uniform8(1u8..4)), 1..200),
            uniform in prop::array::uniform8(0u16..1024),
        ) {
            let uniform = uniform.map(|step| f32::from(step) / 1024.0);
            let counts: Vec<f32> = cells.iter().map(|cell| f32::from(cell.0)).collect();
            let scales: [Vec<f32>; DRAWS] =
                std::array::from_fn(|draw| cells.iter().map(|cell| f32::from(cell.1[draw])).collect());
            for level in every_level() {
                let mut running = vec![zeros(counts.len()); DRAWS];
                let (pairs, depths) = dispatch!(level, simd => {
                    let masses = std::array::from_fn(|draw| {
                        accumulate(simd, &padded(&counts), 0.5, &padded(&scales[draw]), &mut running[draw])
                    });
                    choose_pairs(simd, masses, uniform)
                });
                for draw in 0..DRAWS {
                    let weights: Vec<f64> =
                        counts.iter().zip(&scales[draw]).map(|(count, scale)| f64::from((count + 0.5) * scale)).collect();
                    let expected = scalar_draw(&weights, f64::from(uniform[draw]));
                    prop_assert_eq!(locate(&running[draw], pairs[draw], depths[draw]), expected);
                }
            }
        }
    }
}
