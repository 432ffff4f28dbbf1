//! Topic shares for new text. Each document is solved alone, so its result does not depend on its batch.

use fearless_simd::{Level, dispatch};

use super::Model;
use super::document::{Document, Rule, Solver};
use crate::corpus::{Batch, Texts};
use crate::error::Result;
use crate::math::blocks::add_scaled;
use crate::math::{Block, Matrix, SparseRow, SparseRows};
use crate::runtime::Runtime;

impl Model {
    /// Each text's topic shares, row after row. A text with no known word gets zeros.
    ///
    /// A text is read in its own period; in the nearest, if its date is outside the model's; and with no time
    /// terms if it has no date.
    pub fn transform(&self, texts: Texts, runtime: &Runtime) -> Result<Vec<f32>> {
        let mut all = Vec::new();
        self.stream_shares(texts, runtime, |_, shares| {
            (0..shares.rows()).for_each(|row| all.extend_from_slice(shares.values(row)));
            Ok(())
        })?;
        Ok(all)
    }

    pub(crate) fn stream_shares(
        &self,
        texts: Texts,
        runtime: &Runtime,
        take: impl FnMut(&Batch, Matrix) -> Result<()> + Send,
    ) -> Result<()> {
        self.encoding().stream(texts, runtime, |batch| self.shares(runtime.level, &batch.bags(), &batch.slots), take)
    }

    /// The expected share of each row's tokens that each topic produced: rows x topics.
    pub(crate) fn shares(&self, level: Level, bags: &SparseRows, slots: &[u32]) -> Matrix {
        let (mut table, mut solver) = (Matrix::zeros(bags.rows(), self.topic_count()), Solver::new(self.topic_count()));
        let (width, mut room) = (table.width(), Vec::new());
        dispatch!(level, simd => for (row, bag) in bags.iter().enumerate().filter(|entry| !entry.1.is_empty()) {
            room.resize(bag.len() * width, Block::default());
            let document = Document { bag, slot: slots[row] as usize, start: SparseRow::default() };
            solver.solve(simd, width, &self.factors, Rule::SETTLE, document, &mut room);
            add_scaled(simd, table.row_mut(row), 1.0 / bag.sum(), &solver.counts);
        });
        table
    }
}
