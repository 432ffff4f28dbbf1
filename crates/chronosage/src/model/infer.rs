//! Topic shares for new text. Each document is solved alone, so its result does not depend on its batch.

use fearless_simd::{Level, dispatch};

use super::Model;
use super::document::{Document, Rule, Solver};
use crate::corpus::Encoded;
use crate::error::Result;
use crate::math::blocks::add_scaled;
use crate::math::{Block, Matrix, SparseRow, SparseRows};
use crate::read::Texts;
use crate::runtime::Runtime;

impl Model {
    /// Each text's topic shares, row after row. A text with no known word gets zeros.
    ///
    /// A text is read in its own period; in the nearest, if its date is outside the model's; and with no time
    /// terms if it has no date.
    pub fn transform(&self, texts: Texts, runtime: &Runtime) -> Result<Vec<f32>> {
        let mut all = Vec::new();
        self.encoding().stream(
            texts,
            runtime,
            |batch| self.shares(runtime.level, batch),
            |_, shares| {
                (0..shares.rows()).for_each(|row| all.extend_from_slice(shares.values(row)));
                Ok(())
            },
        )?;
        Ok(all)
    }

    /// The expected share of each row's tokens that each topic produced: rows x topics.
    pub(crate) fn shares(&self, level: Level, batch: &Encoded) -> Matrix {
        let (bags, row_of) = (batch.words.bags(), |passage: usize| batch.sources[passage] as usize);
        let (mut table, mut lengths) =
            (Matrix::zeros(batch.slots.len(), self.topic_count()), vec![0.0; batch.slots.len()]);
        bags.iter().enumerate().for_each(|(passage, bag)| lengths[row_of(passage)] += bag.sum());
        self.solve_each(level, &bags, &|passage| batch.slots[row_of(passage)], &mut |passage, counts| {
            let row = row_of(passage);
            dispatch!(level, simd => add_scaled(simd, table.row_mut(row), 1.0 / lengths[row], counts));
        });
        table
    }

    /// Gives `take` the number and n[d,·] of each bag that is not empty.
    pub(crate) fn solve_each(
        &self,
        level: Level,
        bags: &SparseRows,
        slot: &dyn Fn(usize) -> u32,
        take: &mut dyn FnMut(usize, &[Block]),
    ) {
        let (mut solver, rule) = (Solver::new(self.topic_count()), Rule::settling(self.settings().model));
        let (width, mut room) = (self.factors.base.width(), Vec::new());
        dispatch!(level, simd => for (row, bag) in bags.iter().enumerate().filter(|entry| !entry.1.is_empty()) {
            room.resize(bag.len() * width, Block::default());
            let document = Document { bag, slot: slot(row) as usize, start: SparseRow::default() };
            solver.solve(simd, width, &self.factors, rule, document, &mut room);
            take(row, &solver.counts);
        });
    }
}
