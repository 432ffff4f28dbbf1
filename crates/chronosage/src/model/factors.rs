//! The word probabilities of every model, as a product that is never multiplied out.
//!
//! ```text
//! φ[t,k,w] = base[w,k] · period[w,t] · interaction[w,t,k] · scale[t,k]          (Eq. 1)
//!            exp(m + η¹)    exp(η²)         exp(η³)            1 / ξ
//! ```
//!
//! `t` is a slot. In an undated one both time factors are 1. A level multiplies in more: see [`LevelFactors`].

use fearless_simd::{Level, Simd};

use super::level_factors::{LevelFactors, factor};
use crate::archive::{Reader, Writer};
use crate::corpus::{Grid, Slot, Slots, Stratum};
use crate::counts::reorder_topics;
use crate::error::Result;
use crate::math::blocks::{add_scaled, flat_mut, multiply, prefetch, prefetch_within, zeros};
use crate::math::rounding::each_to_bits;
use crate::math::vector::multiply_by_exp;
use crate::math::{Block, Curve, LANES, Matrix, SparseRow, SparseRows, Steps, dispatch};

/// Words are ranked by `base`, so it keeps one part in 65,536.
const BASE_BITS: u32 = 15;
/// One part in 4,096. A curve is never known to better than a few in a hundred, and curves are most of a model.
const CURVE_BITS: u32 = 11;

#[derive(Clone, Debug, PartialEq)]
pub struct Factors {
    pub grid: Grid,
    /// Words x topics.
    pub base: Matrix,
    /// Words x slots.
    pub period: Steps,
    /// Words x dated cells; a missing entry is 1.
    pub interaction: SparseRows,
    /// Slots x topics.
    pub scale: Matrix,
    /// α, the Dirichlet prior on a document's topics: slots x topics.
    pub prior: Matrix,
    /// None unless the levels are modelled.
    pub levels: Option<LevelFactors>,
}

impl Factors {
    /// Factors with no time terms, from word probabilities.
    pub fn timeless(probabilities: Matrix, alpha: &[f64], grid: Grid) -> Self {
        let slots = grid.all().len();
        Self {
            grid,
            period: Steps(SparseRows::empty(probabilities.rows())),
            interaction: SparseRows::empty(probabilities.rows()),
            scale: Matrix::from_fn(slots, grid.topics(), |_, _| 1.0),
            prior: Matrix::from_fn(slots, grid.topics(), |_, topic| alpha[topic] as f32),
            base: probabilities,
            levels: None,
        }
    }

    pub fn words(&self) -> usize {
        self.base.rows()
    }

    #[inline(always)]
    pub fn topics(&self) -> usize {
        self.grid.topics()
    }

    /// α where time says nothing.
    pub fn timeless_prior(&self) -> &[f32] {
        self.prior.values(self.grid.undated().index())
    }

    /// φ[t,k,w]
    pub fn probability(&self, slot: Slot, topic: usize, word: usize) -> f32 {
        let interaction = factor(self.interaction.row(word), self.grid.cell(slot, topic));
        let timeless = self.base.values(word)[topic] * self.scale.values(slot.index())[topic];
        timeless * interaction * self.shared(slot, word)
    }

    /// The part of φ[t,·,w] that is the same for all topics.
    #[inline(always)]
    pub fn shared(&self, slot: Slot, word: usize) -> f32 {
        self.period.row(word).at(slot.index())
    }

    /// The rest of φ[t,g,·,w].
    #[inline(always)]
    pub fn gather<S: Simd>(&self, simd: S, stratum: Stratum, word: usize, row: &mut [Block]) {
        if let Some((levels, level)) = self.levels.as_ref().zip(stratum.level) {
            multiply(simd, row, self.base.row(word), levels.scale.row(self.grid.number(stratum).index()));
            levels.apply(simd, stratum.slot, level, word, row);
        } else {
            multiply(simd, row, self.base.row(word), self.scale.row(stratum.slot.index()));
        }
        self.interact(stratum.slot, word, row);
    }

    /// Asks for what [`Self::gather`] will read.
    #[inline(always)]
    pub fn prefetch(&self, slot: Slot, word: usize) {
        prefetch(self.base.row(word));
        let entries = self.interaction.row(word);
        let guess = self.first_interaction(slot, entries);
        prefetch_within(entries.columns, guess..guess + 1);
        prefetch_within(entries.values, guess..guess + 1);
    }

    /// Where a slot's entries begin if each slot has as many, as it has under the default prior.
    #[inline(always)]
    fn first_interaction(&self, slot: Slot, entries: SparseRow) -> usize {
        (entries.len() as u32 / self.grid.dated().len().max(1) as u32) as usize * slot.index()
    }

    /// α in a stratum.
    #[inline(always)]
    pub fn load_prior<S: Simd>(&self, simd: S, stratum: Stratum, row: &mut [Block]) {
        let in_slot = self.prior.row(stratum.slot.index());
        if let Some((levels, level)) = self.levels.as_ref().zip(stratum.level) {
            multiply(simd, row, in_slot, levels.prior.row(level));
        } else {
            row.copy_from_slice(in_slot);
        }
    }

    /// Sets these slots' rows of a table by slot to the word's `period` · `interaction`.
    pub fn load_time_factors(&self, word: usize, slots: Slots, table: &mut Matrix) {
        for slot in slots.iter() {
            let row = table.row_mut(slot.index());
            row.fill(Block([self.shared(slot, word); LANES]));
            self.interact(slot, word, row);
        }
    }

    /// Multiplies a row of topics by the word's interaction factors.
    #[inline(always)]
    fn interact(&self, slot: Slot, word: usize, row: &mut [Block]) {
        let entries = self.interaction.row(word);
        if entries.is_empty() {
            return;
        }
        let cells = self.grid.cells(slot);
        let later = entries.skip(entries.first_from(cells.start, self.first_interaction(slot, entries)));
        for (cell, factor) in later.iter().take_while(|entry| entry.0 < cells.end) {
            flat_mut(row)[cell - cells.start] *= factor;
        }
    }

    /// The topics over all time: words x topics. Each is the geometric mean of its φ over its tokens, whose
    /// numbers by slot are `sizes`. `base` alone would also count periods in which the topic was hardly used.
    pub fn overall(&self, sizes: &Matrix) -> Matrix {
        let totals = sizes.column_sums();
        let weigh = |sizes: &Matrix| {
            let weight = |row: usize, topic: usize| sizes.values(row)[topic] / totals[topic].max(1e-9) as f32;
            Matrix::from_fn(sizes.rows(), self.topics(), weight)
        };
        let by_slot = weigh(sizes);
        let by_level = self.levels.as_ref().map(|levels| (levels, weigh(&levels.sizes)));
        let log = |factor: f32| libm::logf(factor.max(1e-30));
        let add_topical = |logs: &mut [Block], factors: SparseRow, weights: &Matrix| {
            for (cell, factor) in factors.iter() {
                let (row, topic) = self.grid.place(cell);
                flat_mut(logs)[topic] += log(factor) * weights.values(row.index())[topic];
            }
        };
        let mut table = self.base.clone();
        let mut logs = zeros(self.topics());
        dispatch!(Level::new(), simd => for word in 0..self.words() {
            logs.fill(Block::default());
            for (slots, factor) in self.period.row(word).steps() {
                let log = log(factor);
                for slot in slots {
                    add_scaled(simd, &mut logs, log, by_slot.row(slot));
                }
            }
            add_topical(&mut logs, self.interaction.row(word), &by_slot);
            if let Some((levels, weights)) = &by_level {
                for (level, factor) in levels.shared.row(word).iter() {
                    add_scaled(simd, &mut logs, log(factor), weights.row(level));
                }
                add_topical(&mut logs, levels.topical.row(word), weights);
            }
            multiply_by_exp(simd, table.row_mut(word), &logs);
        });
        table.smoothed(0.0)
    }

    /// The factors with the time terms of these slots only, for text from them.
    pub fn for_slots(&self, slots: Slots) -> Self {
        let mut period = Steps::default();
        for curve in self.period.iter() {
            period.push(slots.indexes().map(|slot| (slot, curve.at(slot))), 0.0);
        }
        self.with_terms(
            period,
            self.interaction.keep_columns(self.grid.cells(slots)),
            self.levels.as_ref().map(|levels| levels.for_slots(slots)),
        )
    }

    pub fn without_interactions(&self, level: Level) -> Self {
        let mut plain =
            self.with_terms(self.period.clone(), SparseRows::empty(self.words()), self.levels.clone());
        plain.normalise(level);
        plain
    }

    fn with_terms(&self, period: Steps, interaction: SparseRows, levels: Option<LevelFactors>) -> Self {
        let Self { grid, base, scale, prior, .. } = self;
        Self {
            grid: *grid,
            base: base.clone(),
            period,
            interaction,
            scale: scale.clone(),
            prior: prior.clone(),
            levels,
        }
    }

    /// Makes topic `order[i]` topic `i`.
    pub fn reorder(&mut self, order: &[usize]) {
        reorder_topics(&mut self.interaction, self.grid, order);
        self.levels.iter_mut().for_each(|levels| levels.reorder(order));
        for table in [&mut self.base, &mut self.scale, &mut self.prior] {
            *table = table.select_columns(order);
        }
    }

    /// Drops the bits that a file need not keep. A model in memory is then the same as its file.
    pub fn round(&mut self, level: Level) {
        each_to_bits(self.base.all_values_mut(), BASE_BITS);
        let of_levels =
            self.levels.iter_mut().flat_map(|own| [&mut own.shared, &mut own.topical, &mut own.courses]);
        for table in [&mut self.period.0, &mut self.interaction].into_iter().chain(of_levels) {
            each_to_bits(table.values_mut(), CURVE_BITS);
        }
        self.normalise(level);
    }

    pub fn write<'a>(&'a self, writer: &mut Writer<'a>) {
        writer.matrix("base", &self.base);
        writer.sparse("period.steps", &self.period.0);
        writer.sparse("interaction", &self.interaction);
        writer.matrix("scale", &self.scale);
        writer.matrix("prior", &self.prior);
        self.levels.iter().for_each(|levels| levels.write(writer));
    }

    pub fn read(reader: &Reader, words: usize, grid: Grid) -> Result<Self> {
        Ok(Self {
            grid,
            base: reader.matrix("base", words, grid.topics())?,
            period: read_period(reader, words, grid)?,
            interaction: reader.sparse("interaction", words, grid.cells(grid.dated()).len())?,
            scale: reader.matrix("scale", grid.all().len(), grid.topics())?,
            prior: reader.matrix("prior", grid.all().len(), grid.topics())?,
            levels: LevelFactors::read(reader, words, grid)?,
        })
    }
}

/// Format 1 has a cell for each period whose factor is not 1.
fn read_period(reader: &Reader, words: usize, grid: Grid) -> Result<Steps> {
    if reader.has("period.starts") {
        return Ok(Steps::from_cells(&reader.sparse("period", words, grid.dated().len())?));
    }
    let steps = Steps(reader.sparse("period.steps", words, grid.all().len())?);
    reader.require("period.steps", steps.is_closed())?;
    Ok(steps)
}

/// Calls `visit` with the slot and topic of each interaction in these slots, and with what it adds to the
/// period factor alone: period · (interaction − 1).
#[inline(always)]
pub fn for_each_interaction(
    period: Curve,
    interaction: SparseRow,
    grid: Grid,
    slots: Slots,
    mut visit: impl FnMut(Slot, usize, f32),
) {
    let mut slot = Slot::at(0);
    let mut cells = 0..0;
    let mut shared = 1.0;
    for at in interaction.positions(grid.cells(slots)) {
        let cell = interaction.columns[at] as usize;
        if cell >= cells.end {
            slot = grid.place(cell).0;
            cells = grid.cells(slot);
            shared = period.at(slot.index());
        }
        visit(slot, cell - cells.start, shared * (interaction.values[at] - 1.0));
    }
}
