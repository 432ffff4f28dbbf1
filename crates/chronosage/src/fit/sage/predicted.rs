//! The counts that the present factors predict, under the ξ bound (Eq. 11).
//!
//! ```text
//! E[t,k,w] = exposure[t,k] · base[w,k] · period[w,t] · interaction[w,t,k]        exposure = n[t,k] / ξ[t,k]
//! ```
//!
//! Given the exposures each word stands alone, so the M-step works word by word.

use fearless_simd::{Level, prelude::*};

use crate::corpus::{Grid, Slot};
use crate::math::blocks::{add_scaled, dot, flat, flat_mut, padded};
use crate::math::{Block, Curve, Matrix, SparseRow, dispatch};
use crate::model::factors::{Factors, for_each_interaction};

/// Sums of sparse corrections can cancel to nothing or less.
const LEAST_PART: f32 = 1e-5;
/// In tokens. A topic with none still needs word probabilities.
pub const TRACE: f32 = 1e-3;

#[derive(Clone)]
pub struct Exposure {
    level: Level,
    grid: Grid,
    /// Slots x topics.
    table: Matrix,
    /// Summed over the slots.
    totals: Vec<Block>,
}

impl Exposure {
    pub fn new(level: Level, factors: &Factors, sizes: &Matrix) -> Self {
        let grid = factors.grid;
        let timeless = grid.undated().index();
        let size = |slot: usize, topic: usize| {
            sizes.values(slot)[topic] + if slot == timeless { TRACE } else { 0.0 }
        };
        let cell = |slot, topic| size(slot, topic) * factors.scale.values(slot)[topic];
        Self::from_table(level, grid, Matrix::from_fn(grid.all().len(), grid.topics(), cell))
    }

    pub fn from_table(level: Level, grid: Grid, table: Matrix) -> Self {
        let totals = padded(&table.column_sums().iter().map(|&sum| sum as f32).collect::<Vec<_>>());
        Self { level, grid, table, totals }
    }

    /// Becomes `usual`, with what `change` adds to its table.
    #[inline(always)]
    pub fn set<S: Simd>(&mut self, simd: S, usual: &Self, change: impl FnOnce(&mut Matrix)) {
        self.table.blocks_mut().copy_from_slice(usual.table.blocks());
        change(&mut self.table);
        for (own, usual) in self.table.blocks_mut().iter_mut().zip(usual.table.blocks()) {
            own.store(own.load(simd).max(usual.load(simd) * LEAST_PART));
        }
        self.totals.fill(Block::default());
        (0..self.table.rows()).for_each(|slot| add_scaled(simd, &mut self.totals, 1.0, self.table.row(slot)));
    }

    pub fn of(&self, slot: Slot, topic: usize) -> f32 {
        self.table.values(slot.index())[topic]
    }

    /// Σₜ E[t,·,w] / base[w,·], for a word with these time factors.
    pub fn by_topic(&self, period: Curve, interaction: SparseRow, sums: &mut [Block]) {
        sums.copy_from_slice(&self.totals);
        dispatch!(self.level, simd => for (slots, factor) in period.steps() {
            for slot in slots {
                add_scaled(simd, sums, factor - 1.0, self.table.row(slot));
            }
        });
        let sums = flat_mut(sums);
        for_each_interaction(period, interaction, self.grid, self.grid.dated(), |slot, topic, extra| {
            sums[topic] += extra * self.of(slot, topic);
        });
        sums.iter_mut().zip(flat(&self.totals)).for_each(|(sum, total)| *sum = sum.max(LEAST_PART * total));
    }

    /// Σₖ E[t,k,w] / period[w,t] in each dated slot, for a word with this base and these interactions.
    pub fn by_period(&self, base: &[Block], interaction: SparseRow, sums: &mut [f32]) {
        dispatch!(self.level, simd => for (slot, sum) in sums.iter_mut().enumerate() {
            *sum = dot(simd, self.table.row(slot), base);
        });
        for_each_interaction(
            Curve::default(),
            interaction,
            self.grid,
            self.grid.dated(),
            |slot, topic, extra| {
                let sum = &mut sums[slot.index()];
                *sum = (*sum + extra * self.of(slot, topic) * flat(base)[topic]).max(LEAST_PART * *sum);
            },
        );
    }
}
