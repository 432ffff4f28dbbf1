//! Draws from many categorical distributions, with no branch that depends on the data.
//!
//! The weights of one distribution are laid out in eight columns. [`draw_in_columns`] draws a category within every
//! column at once, and [`choose_columns`] then picks a column for each of eight distributions at once.

use fearless_simd::{f32x4, f32x8, f32x16, i32x8, i32x16, prelude::*, u8x32};

use super::blocks::Block;

/// Columns of weights, and distributions whose columns are chosen together.
pub const COLUMNS: usize = 8;

/// Each column's mass, and a category drawn within it.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub struct Columns {
    pub masses: [f32; COLUMNS],
    pub drawn: [u32; COLUMNS],
}

/// The weights are `(counts + smoothing) * scales`, and column `i` has every eighth from `i` on. Rounding can draw
/// one of the padding, about once in ten million times.
#[inline(always)]
pub fn draw_in_columns<S: Simd>(
    simd: S,
    counts: &[Block],
    smoothing: f32,
    scales: &[Block],
    uniform: f32,
    running: &mut [Block],
) -> Columns {
    // Adding to minus zero changes nothing, so the compiler leaves that out.
    let mut sum = f32x16::splat(simd, -0.0);
    for ((count, scale), running) in counts.iter().zip(scales).zip(&mut *running) {
        sum += (count.load(simd) + smoothing) * scale.load(simd);
        running.store(sum);
    }
    // A column is its numbers in the low halves of the blocks, and then those in the high halves.
    let (low, high) = sum.split();
    let masses = low + high;
    let depth = masses * uniform;
    // Sums are never negative, so they compare as their bits do, in units that the sums leave idle.
    let (depths, mut before): (i32x16<S>, _) =
        (depth.combine(depth - low).bitcast(), i32x16::splat(simd, running.len() as i32 - 1));
    for sum in &running[..running.len() - 1] {
        before += sum.load(simd).bitcast::<i32x16<S>>().simd_gt(depths).to_vector();
    }
    let (in_low, in_high) = before.split();
    let first = i32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]);
    let drawn = depth.simd_lt(low).select((in_low << 4) + first, (in_high << 4) + (first + 8));
    Columns { masses: masses.to_array(), drawn: drawn.cast_unsigned().to_array() }
}

/// For each distribution, the column in which its uniform number falls.
#[inline(always)]
pub fn choose_columns<S: Simd>(
    simd: S,
    distributions: &[Columns; COLUMNS],
    uniform: [f32; COLUMNS],
) -> [u32; COLUMNS] {
    let half = |half: usize| move |row: usize| distributions[row].masses.as_chunks().0[half];
    let mut halves = [transpose_quads(simd, half(0)), transpose_quads(simd, half(1))];
    let running = halves.as_flattened_mut();
    for column in 1..COLUMNS {
        running[column] += running[column - 1];
    }
    let (depth, mut column) =
        (running[COLUMNS - 1] * f32x8::load_array(simd, uniform), i32x8::splat(simd, 0));
    for &sum in &running[..COLUMNS - 1] {
        column -= sum.simd_le(depth).to_vector();
    }
    column.cast_unsigned().to_array()
}

/// Turns eight rows of four numbers into four columns. No number changes its half of a register, which is slow.
#[inline(always)]
pub fn transpose_quads<S: Simd>(simd: S, row: impl Fn(usize) -> [f32; 4]) -> [f32x8<S>; 4] {
    let pair =
        |first: usize| f32x4::load_array(simd, row(first)).combine(f32x4::load_array(simd, row(first + 4)));
    let ((a, b), (c, d)) = (zip_halves(pair(0), pair(2)), zip_halves(pair(1), pair(3)));
    let ((first, second), (third, fourth)) = (zip_halves(a, c), zip_halves(b, d));
    [first, second, third, fourth]
}

/// Interleaves each half of one vector with that of another. Each result compiles to one instruction.
#[inline(always)]
fn zip_halves<S: Simd>(even: f32x8<S>, odd: f32x8<S>) -> (f32x8<S>, f32x8<S>) {
    const TWICE: [u8; 32] =
        [0, 1, 2, 3, 0, 1, 2, 3, 4, 5, 6, 7, 4, 5, 6, 7, 0, 1, 2, 3, 0, 1, 2, 3, 4, 5, 6, 7, 4, 5, 6, 7];
    let (low, is_odd) = (
        u8x32::load_array(even.simd, TWICE),
        i32x8::load_array(even.simd, [0, 1, 0, 1, 0, 1, 0, 1]).simd_eq(1),
    );
    (
        is_odd.select(odd.swizzle_dyn_within_blocks(low), even.swizzle_dyn_within_blocks(low)),
        is_odd.select(odd.swizzle_dyn_within_blocks(low + 8), even.swizzle_dyn_within_blocks(low + 8)),
    )
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;
    use proptest::prelude::*;

    use super::*;
    use crate::math::blocks::{padded, zeros};
    use crate::math::every_level;
    use crate::testing::seeded;

    /// Inverts the distribution function of some categories.
    fn scalar_draw(categories: Vec<usize>, weight: impl Fn(usize) -> f64, uniform: f32) -> usize {
        let mut left = f64::from(uniform) * categories.iter().map(|&at| weight(at)).sum::<f64>();
        let reached = |&at: &usize| {
            left -= weight(at);
            left < 0.0
        };
        categories.into_iter().find(reached).unwrap()
    }

    proptest! {
        #![proptest_config(seeded())]

        // Small whole weights and uniforms on a coarse grid make the arithmetic exact.
        #[test]
        fn draws_agree_with_scalar_code(
            cells in prop::collection::vec((0u8..4, prop::array::uniform8(1u8..4)), 1..200),
            uniforms in prop::array::uniform2(prop::array::uniform8(0u16..1024)),
        ) {
            let [across, down] = uniforms.map(|steps| steps.map(|step| f32::from(step) / 1024.0));
            let counts: Vec<f32> = cells.iter().map(|cell| f32::from(cell.0)).collect();
            let scales: [Vec<f32>; COLUMNS] =
                std::array::from_fn(|draw| cells.iter().map(|cell| f32::from(cell.1[draw])).collect());
            for level in every_level() {
                let drawn: [u32; COLUMNS] = dispatch!(level, simd => {
                    let all = std::array::from_fn(|draw| {
                        draw_in_columns(simd, &padded(&counts), 0.5, &padded(&scales[draw]), down[draw], &mut zeros(counts.len()))
                    });
                    let columns = choose_columns(simd, &all, across);
                    std::array::from_fn(|draw| all[draw].drawn[columns[draw] as usize])
                });
                for draw in 0..COLUMNS {
                    let weight = |at: usize| f64::from((counts[at] + 0.5) * scales[draw][at]);
                    let members = |column: usize| (column..counts.len()).step_by(16).chain((column + 8..counts.len()).step_by(16));
                    let column = scalar_draw((0..COLUMNS).collect(), |column| members(column).map(weight).sum(), across[draw]);
                    prop_assert_eq!(drawn[draw] as usize, scalar_draw(members(column).collect(), weight, down[draw]));
                }
            }
        }
    }
}
