//! Dense rows of `f32`, padded with zeros to whole vectors, and the kernels on them.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x16, prelude::*};
use rayon::prelude::*;

/// Numbers in a vector.
pub const LANES: usize = 16;

/// One vector in memory: exactly one cache line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Block(pub [f32; LANES]);

impl Block {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> f32x16<S> {
        f32x16::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, vector: f32x16<S>) {
        vector.store_array(&mut self.0);
    }
}

/// A row of zeros with room for `len` numbers.
pub fn zeros(len: usize) -> Vec<Block> {
    vec![Block::default(); len.div_ceil(LANES)]
}

/// The values as a padded row.
pub fn padded(values: &[f32]) -> Vec<Block> {
    let mut row = zeros(values.len());
    flat_mut(&mut row)[..values.len()].copy_from_slice(values);
    row
}

/// The numbers of a row, padding included.
#[inline(always)]
pub fn flat(row: &[Block]) -> &[f32] {
    bytemuck::cast_slice(row)
}

#[inline(always)]
pub fn flat_mut(row: &mut [Block]) -> &mut [f32] {
    bytemuck::cast_slice_mut(row)
}

/// Where a row lies in a table of this width.
#[inline(always)]
pub fn span(width: usize, row: usize) -> std::ops::Range<usize> {
    row * width..row * width + width
}

/// A table whose rows are padded to whole blocks.
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    columns: usize,
    width: usize,
    blocks: Vec<Block>,
}

impl Matrix {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        let width = columns.div_ceil(LANES).max(1);
        Self { columns, width, blocks: bytemuck::zeroed_vec(rows * width) }
    }

    pub fn from_fn(rows: usize, columns: usize, mut cell: impl FnMut(usize, usize) -> f32) -> Self {
        let mut matrix = Self::zeros(rows, columns);
        for row in 0..rows {
            for (column, value) in matrix.values_mut(row).iter_mut().enumerate() {
                *value = cell(row, column);
            }
        }
        matrix
    }

    /// The tables one below the other. They must have this many columns.
    pub fn stack(columns: usize, tables: impl IntoIterator<Item = Self>) -> Self {
        let tables: Vec<Vec<Block>> = tables.into_iter().map(|table| table.blocks).collect();
        Self { blocks: tables.concat(), ..Self::zeros(0, columns) }
    }

    pub fn rows(&self) -> usize {
        self.blocks.len() / self.width
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    /// Blocks in a row.
    #[inline(always)]
    pub fn width(&self) -> usize {
        self.width
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[Block] {
        &self.blocks[span(self.width, row)]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [Block] {
        &mut self.blocks[span(self.width, row)]
    }

    /// A row without its padding.
    #[inline(always)]
    pub fn values(&self, row: usize) -> &[f32] {
        &flat(self.row(row))[..self.columns]
    }

    #[inline(always)]
    pub fn values_mut(&mut self, row: usize) -> &mut [f32] {
        let columns = self.columns;
        &mut flat_mut(self.row_mut(row))[..columns]
    }

    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    pub fn blocks_mut(&mut self) -> &mut [Block] {
        &mut self.blocks
    }

    /// Those of all the rows, padding included.
    pub fn all_values_mut(&mut self) -> &mut [f32] {
        flat_mut(&mut self.blocks)
    }

    /// Cuts the rows into bands that threads can change side by side; `ends` are row numbers.
    pub fn bands_mut(&mut self, ends: &[usize]) -> Vec<Band<'_>> {
        let width = self.width;
        let mut rest = &mut self.blocks[..];
        let mut first = 0;
        let band = |&end: &usize| {
            let (blocks, after) = std::mem::take(&mut rest).split_at_mut((end - first) * width);
            rest = after;
            Band { rows: std::mem::replace(&mut first, end)..end, width, blocks }
        };
        ends.iter().map(band).collect()
    }

    /// Adds a table of the same shape.
    pub fn add(&mut self, other: &Self) {
        flat_mut(&mut self.blocks).iter_mut().zip(flat(&other.blocks)).for_each(|(sum, term)| *sum += term);
    }

    /// Scales each row to length 1, unless it is all zeros.
    pub fn make_rows_unit(&mut self, level: fearless_simd::Level) {
        super::instructions::dispatch!(level, simd => for row in 0..self.rows() {
            let length = dot(simd, self.row(row), self.row(row)).sqrt();
            scale(simd, self.row_mut(row), 1.0 / length.max(1e-20));
        });
    }

    /// Each column's sum.
    pub fn column_sums(&self) -> Vec<f64> {
        let mut sums = vec![0.0; self.columns];
        for row in 0..self.rows() {
            sums.iter_mut().zip(self.values(row)).for_each(|(sum, &value)| *sum += f64::from(value));
        }
        sums
    }

    pub fn row_sums(&self) -> Vec<f32> {
        (0..self.rows()).map(|row| self.values(row).iter().sum()).collect()
    }

    /// Each column as probabilities, after adding `prior` to every cell.
    pub fn smoothed(&self, prior: f64) -> Self {
        let totals: Vec<f64> =
            self.column_sums().iter().map(|sum| sum + prior * self.rows() as f64).collect();
        Self::from_fn(self.rows(), self.columns, |row, column| {
            ((f64::from(self.values(row)[column]) + prior) / totals[column]) as f32
        })
    }

    /// With more rows and columns, whose cells are `new`.
    pub fn widened(&self, rows: usize, columns: usize, mut new: impl FnMut(usize, usize) -> f32) -> Self {
        let is_old = |row: usize, column: usize| row < self.rows() && column < self.columns();
        Self::from_fn(rows, columns, |row, column| {
            if is_old(row, column) { self.values(row)[column] } else { new(row, column) }
        })
    }

    pub fn transposed(&self) -> Self {
        let mut turned = Self::zeros(self.columns, self.rows());
        let length = LANES * turned.width;
        turned.blocks.par_chunks_mut(length).enumerate().for_each(|(block, rows)| {
            let cells = flat_mut(rows);
            for row in 0..self.rows() {
                let column = cells[row..].iter_mut().step_by(length);
                column.zip(self.row(row)[block].0).for_each(|(cell, value)| *cell = value);
            }
        });
        turned
    }

    pub fn select_rows(&self, rows: impl Iterator<Item = usize>) -> Self {
        Self { blocks: rows.flat_map(|row| self.row(row)).copied().collect(), ..Self::zeros(0, self.columns) }
    }

    /// The table whose column `i` is this one's column `order[i]`.
    pub fn select_columns(&self, order: &[usize]) -> Self {
        Self::from_fn(self.rows(), order.len(), |row, column| self.values(row)[order[column]])
    }
}

/// Consecutive rows of a [`Matrix`], addressed by their numbers in the whole.
pub struct Band<'a> {
    pub rows: std::ops::Range<usize>,
    width: usize,
    blocks: &'a mut [Block],
}

impl Band<'_> {
    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [Block] {
        &mut self.blocks[span(self.width, row - self.rows.start)]
    }
}

/// Each row's band, given where the bands end.
pub fn band_numbers(ends: &[usize]) -> Vec<u16> {
    let mut numbers = Vec::new();
    ends.iter().zip(0..).for_each(|(&end, band)| numbers.resize(end, band));
    numbers
}

/// Where to cut rows of these weights into at most `parts` bands of about equal weight.
pub fn balanced_ends(weights: &[u32], parts: usize) -> Vec<usize> {
    let total: u64 = weights.iter().map(|&weight| u64::from(weight)).sum();
    let mut ends = Vec::new();
    let mut so_far = 0;
    for (row, &weight) in weights.iter().enumerate() {
        so_far += u64::from(weight);
        if ends.len() + 1 < parts && so_far * parts as u64 >= total * (ends.len() as u64 + 1) {
            ends.push(row + 1);
        }
    }
    ends.push(weights.len());
    ends
}

#[inline(always)]
pub fn dot<S: Simd>(simd: S, left: &[Block], right: &[Block]) -> f32 {
    let mut sum = f32x16::splat(simd, 0.0);
    for (left, right) in left.iter().zip(right) {
        sum += left.load(simd) * right.load(simd);
    }
    sum.reduce_sum()
}

/// `sums += scale * terms`
#[inline(always)]
pub fn add_scaled<S: Simd>(simd: S, sums: &mut [Block], scale: f32, terms: &[Block]) {
    for (sum, term) in sums.iter_mut().zip(terms) {
        sum.store(sum.load(simd) + term.load(simd) * scale);
    }
}

/// `sums += left * right`, number by number.
#[inline(always)]
pub fn add_product<S: Simd>(simd: S, sums: &mut [Block], left: &[Block], right: &[Block]) {
    for ((sum, left), right) in sums.iter_mut().zip(left).zip(right) {
        sum.store(sum.load(simd) + left.load(simd) * right.load(simd));
    }
}

/// `row *= factor`
#[inline(always)]
pub fn scale<S: Simd>(simd: S, row: &mut [Block], factor: f32) {
    for block in row {
        block.store(block.load(simd) * factor);
    }
}

/// `products = left * right`, number by number. Returns their sum.
#[inline(always)]
pub fn multiply<S: Simd>(simd: S, products: &mut [Block], left: &[Block], right: &[Block]) -> f32 {
    let mut sum = f32x16::splat(simd, 0.0);
    for ((product, left), right) in products.iter_mut().zip(left).zip(right) {
        let vector = left.load(simd) * right.load(simd);
        product.store(vector);
        sum += vector;
    }
    sum.reduce_sum()
}

#[inline(always)]
pub fn count_above<S: Simd>(simd: S, row: &[Block], floor: f32) -> usize {
    let mut count = 0;
    for block in row {
        count += block.load(simd).simd_gt(floor).to_bitmask().count_ones() as usize;
    }
    count
}

#[inline(always)]
pub fn sum<S: Simd>(simd: S, row: &[Block]) -> f32 {
    let mut sum = f32x16::splat(simd, 0.0);
    for block in row {
        sum += block.load(simd);
    }
    sum.reduce_sum()
}

/// Calls `visit` with the position and value of each number above `floor`, in order.
#[inline(always)]
pub fn for_each_above<S: Simd>(simd: S, row: &[Block], floor: f32, mut visit: impl FnMut(usize, f32)) {
    for (index, block) in row.iter().enumerate() {
        let mut above = block.load(simd).simd_gt(floor).to_bitmask();
        while above != 0 {
            let lane = above.trailing_zeros() as usize % LANES;
            visit(index * LANES + lane, block.0[lane]);
            above &= above - 1;
        }
    }
}

/// Asks for a row to be in the cache by the time it is needed.
#[inline(always)]
pub fn prefetch(row: &[Block]) {
    prefetch_within(row, 0..row.len());
}

/// The same for some entries of a table, which may lie past its end.
#[inline(always)]
pub fn prefetch_within<T>(table: &[T], blocks: std::ops::Range<usize>) {
    #[cfg(target_arch = "x86_64")]
    for block in blocks {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        #[allow(unsafe_code)]
        // SAFETY: every x86-64 processor has SSE, and a prefetch reads and writes nothing.
        unsafe {
            _mm_prefetch::<_MM_HINT_T0>(table.as_ptr().wrapping_add(block).cast());
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (table, blocks);
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;
    use proptest::prelude::*;

    use super::*;
    use crate::math::every_level;
    use crate::math::vector::weighted_log_sum;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn row_kernels_agree_with_scalar_code(pairs in prop::collection::vec((0.0f32..9.0, 0.0f32..9.0), 1..70)) {
            let (left, right): (Vec<f32>, Vec<f32>) = pairs.iter().copied().unzip();
            let exact: f64 = pairs.iter().map(|&(a, b)| f64::from(a) * f64::from(b)).sum();
            let (a, b) = (padded(&left), padded(&right));
            let mut first = None;
            for level in every_level() {
                let (mut products, mut sums, mut above) = (zeros(left.len()), a.clone(), Vec::new());
                let total = dispatch!(level, simd => {
                    add_scaled(simd, &mut sums, 0.3, &b);
                    for_each_above(simd, &a, 4.0, |at, value| above.push((at, value)));
                    multiply(simd, &mut products, &a, &b)
                });
                prop_assert!((f64::from(total) - exact).abs() <= 1e-6 * exact);
                prop_assert_eq!(total, dispatch!(level, simd => dot(simd, &a, &b)));
                let logs: f64 = pairs.iter().map(|&(a, b)| f64::from(a) * f64::from(b).ln()).sum();
                prop_assert!((dispatch!(level, simd => weighted_log_sum(simd, &left, &b)) - logs).abs() < 1e-4);
                prop_assert_eq!(total, *first.get_or_insert(total));
                for (at, &(a, b)) in pairs.iter().enumerate() {
                    prop_assert_eq!(flat(&products)[at], a * b);
                    prop_assert_eq!(flat(&sums)[at], a + b * 0.3);
                }
                let expected: Vec<_> = left.iter().copied().enumerate().filter(|&(_, value)| value > 4.0).collect();
                prop_assert_eq!(above, expected);
            }
        }
    }

    #[test]
    fn bands_cover_every_row_and_share_the_weight() {
        assert_eq!(balanced_ends(&[6, 2, 2, 1, 1], 2), [1, 5]);
        assert_eq!(balanced_ends(&[6, 2, 2, 1, 1], 1), [5]);
        assert_eq!(balanced_ends(&[1], 3).last(), Some(&1));
    }
}
