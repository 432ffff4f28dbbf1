//! The word probabilities of every model, as a product that is never multiplied out.
//!
//! ```text
//! φ[t,k,w] = base[w,k] · period[w,t] · interaction[w,t,k] · scale[t,k]          (Eq. 1)
//!            exp(m + η¹)    exp(η²)         exp(η³)            1 / ξ
//! ```
//!
//! A slot is a period or, last, the place of text with no date, where both time factors are 1.

use fearless_simd::{Level, dispatch, prelude::*};
use rayon::prelude::*;

use crate::math::blocks::{add_scaled, flat, flat_mut, multiply, zeros};
use crate::math::{Block, Matrix, SparseRow, SparseRows, vector};

#[derive(Clone, Debug, PartialEq)]
pub struct Factors {
    /// Words x topics.
    pub base: Matrix,
    /// Words x periods; a missing cell is 1.
    pub period: SparseRows,
    /// Words x (period · topics + topic); a missing cell is 1.
    pub interaction: SparseRows,
    /// Slots x topics.
    pub scale: Matrix,
    /// α, the Dirichlet prior on a document's topics: slots x topics.
    pub prior: Matrix,
}

impl Factors {
    /// Factors with no time terms, from word probabilities.
    pub fn timeless(probabilities: Matrix, alpha: &[f64], slots: usize) -> Self {
        Self {
            period: SparseRows::empty(probabilities.rows()),
            interaction: SparseRows::empty(probabilities.rows()),
            scale: Matrix::from_fn(slots, alpha.len(), |_, _| 1.0),
            prior: Matrix::from_fn(slots, alpha.len(), |_, topic| alpha[topic] as f32),
            base: probabilities,
        }
    }

    pub fn words(&self) -> usize {
        self.base.rows()
    }

    #[inline(always)]
    pub fn topics(&self) -> usize {
        self.base.columns()
    }

    pub fn slots(&self) -> usize {
        self.scale.rows()
    }

    pub fn periods(&self) -> usize {
        self.slots() - 1
    }

    /// φ[t,k,w]
    pub fn probability(&self, slot: usize, topic: usize, word: usize) -> f32 {
        let interaction = factor(self.interaction.row(word), slot * self.topics() + topic);
        let timeless = self.base.values(word)[topic] * self.scale.values(slot)[topic];
        timeless * interaction * factor(self.period.row(word), slot)
    }

    /// φ[t,·,w] without the period factor, which is the same for all topics.
    #[inline(always)]
    pub fn gather<S: Simd>(&self, simd: S, slot: usize, word: usize, row: &mut [Block]) {
        multiply(simd, row, self.base.row(word), self.scale.row(slot));
        self.interact(slot, word, row);
    }

    /// Multiplies a row of topics by the word's interaction factors.
    #[inline(always)]
    pub fn interact(&self, slot: usize, word: usize, row: &mut [Block]) {
        let (topics, cells) = (self.topics(), self.interaction.row(word));
        if cells.is_empty() {
            return;
        }
        // Under the default prior each period has as many cells, which spares a search.
        let first = cells.first_from(slot * topics, cells.len() * slot / self.periods().max(1));
        for (column, factor) in cells.skip(first).iter().take_while(|cell| cell.0 < (slot + 1) * topics) {
            flat_mut(row)[column - slot * topics] *= factor;
        }
    }

    /// Sets `scale` so that each topic's probabilities add up to 1 in each slot.
    pub fn normalise(&mut self, level: Level) {
        let (slots, topics) = (self.slots(), self.topics());
        let parts = rayon::current_num_threads().min(slots);
        let ends: Vec<usize> = (1..=parts).map(|part| part * slots / parts).collect();
        let mut changes = Matrix::zeros(slots, topics);
        let add_time_terms = || {
            changes.bands_mut(&ends).into_par_iter().for_each(|mut band| {
                let (first, end) = (band.rows.start, band.rows.end);
                // Rare words first, so that the small terms are not lost.
                dispatch!(level, simd => for word in (0..self.words()).rev() {
                    let (base, period) = (self.base.row(word), self.period.row(word));
                    for (slot, factor) in period.within(first..end) {
                        add_scaled(simd, band.row_mut(first + slot), factor - 1.0, base);
                    }
                    for_each_interaction(period, self.interaction.row(word), topics, first..end, |slot, topic, extra| {
                        flat_mut(band.row_mut(slot))[topic] += extra * flat(base)[topic];
                    });
                });
            });
        };
        let (sums, ()) = rayon::join(|| self.base.column_sums(), add_time_terms);
        self.scale = Matrix::from_fn(slots, topics, |slot, topic| {
            (1.0 / (sums[topic] + f64::from(changes.values(slot)[topic])).max(1e-6 * sums[topic])) as f32
        });
    }

    /// The topics over all time: words x topics. Each is the geometric mean of its φ over its tokens, whose
    /// numbers by slot are `sizes`. `base` alone would also count periods in which the topic was hardly used.
    pub fn overall(&self, sizes: &Matrix) -> Matrix {
        let (topics, totals) = (self.topics(), sizes.column_sums());
        let weights = Matrix::from_fn(self.slots(), topics, |slot, topic| {
            sizes.values(slot)[topic] / totals[topic].max(1e-9) as f32
        });
        let (mut table, mut logs) = (self.base.clone(), zeros(topics));
        dispatch!(Level::new(), simd => for word in 0..self.words() {
            logs.fill(Block::default());
            for (slot, factor) in self.period.row(word).iter() {
                add_scaled(simd, &mut logs, libm::logf(factor.max(1e-30)), weights.row(slot));
            }
            for (column, factor) in self.interaction.row(word).iter() {
                flat_mut(&mut logs)[column % topics] += libm::logf(factor.max(1e-30)) * weights.values(column / topics)[column % topics];
            }
            for (cell, log) in table.row_mut(word).iter_mut().zip(&logs) {
                cell.store(cell.load(simd) * vector::exp(log.load(simd)));
            }
        });
        table.smoothed(0.0)
    }

    /// The factors with the time terms of these slots only, for text from them.
    pub fn for_slots(&self, slots: std::ops::Range<usize>) -> Self {
        Self {
            base: self.base.clone(),
            interaction: self
                .interaction
                .keep_columns(slots.start * self.topics()..slots.end * self.topics()),
            period: self.period.keep_columns(slots),
            scale: self.scale.clone(),
            prior: self.prior.clone(),
        }
    }

    /// The factors whose topic `i` is this one's topic `order[i]`.
    pub fn select_topics(mut self, order: &[usize]) -> Self {
        reorder_topics(&mut self.interaction, order);
        let [base, scale, prior] =
            [self.base, self.scale, self.prior].map(|table| table.select_columns(order));
        Self { base, scale, prior, ..self }
    }
}

/// A time factor, which is 1 where the row has no cell.
#[inline(always)]
pub fn factor(row: SparseRow, column: usize) -> f32 {
    // A curve has every period.
    let at = row.first_from(column, column);
    if row.columns.get(at) == Some(&(column as u32)) { row.values[at] } else { 1.0 }
}

/// Calls `visit` with the slot and topic of each interaction in these slots, and with what it adds to the
/// period factor alone: period · (interaction − 1).
#[inline(always)]
pub fn for_each_interaction(
    period: SparseRow,
    interaction: SparseRow,
    topics: usize,
    slots: std::ops::Range<usize>,
    mut visit: impl FnMut(usize, usize, f32),
) {
    let (mut slot, mut shared, mut end) = (0, 1.0, 0);
    for at in interaction.positions(slots.start * topics..slots.end * topics) {
        let column = interaction.columns[at] as usize;
        if column >= end {
            slot = column / topics;
            (shared, end) = (factor(period, slot), (slot + 1) * topics);
        }
        visit(slot, column - slot * topics, shared * (interaction.values[at] - 1.0));
    }
}

/// Renumbers a table whose columns are topics, or slot · topics + topic.
pub fn reorder_topics(table: &mut SparseRows, order: &[usize]) {
    let mut place = vec![0; order.len()];
    order.iter().enumerate().for_each(|(new, &old)| place[old] = new);
    table.move_columns(|column| column - column % order.len() + place[column % order.len()]);
}
