//! Topic shares for new text. Each document is solved alone, so its result does not depend on its batch.

use fearless_simd::Level;

use super::array::Array;
use super::document::{Document, Rule, Solver};
use super::factors::Factors;
use super::fitted::Model;
use crate::corpus::{Encoded, Stratum};
use crate::error::Result;
use crate::math::blocks::add_scaled;
use crate::math::{Block, Matrix, SparseRow, SparseRows, dispatch};
use crate::read::Texts;
use crate::runtime::Runtime;

impl Model {
    /// Texts x topics: each text's topic shares. A text with no known word gets zeros.
    ///
    /// A text is read in its own period; in the nearest, if its date is outside the model's; and with no time
    /// terms if it has no date. A level that the model knows brings its own words and shares.
    pub fn transform(&self, texts: Texts, runtime: &Runtime) -> Result<Array> {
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
        Ok(Array::new(self.topic_count(), all))
    }

    /// The expected share of each row's tokens that each topic produced: rows x topics.
    pub(crate) fn shares(&self, level: Level, batch: &Encoded) -> Matrix {
        let bags = batch.words.bags();
        let row_of = |passage: usize| batch.sources[passage] as usize;
        let mut table = Matrix::zeros(batch.slots.len(), self.topic_count());
        let mut lengths = vec![0.0; batch.slots.len()];
        bags.iter().enumerate().for_each(|(passage, bag)| lengths[row_of(passage)] += bag.sum());
        let stratum = |passage: usize| batch.stratum(row_of(passage));
        self.factors.solve_each(
            level,
            Rule::settling(self.settings().model),
            &bags,
            &stratum,
            &mut |passage, counts| {
                let row = row_of(passage);
                dispatch!(level, simd => add_scaled(simd, table.row_mut(row), 1.0 / lengths[row], counts));
            },
        );
        table
    }
}

impl Factors {
    /// Gives `take` the number and n[d,·] of each bag that is not empty.
    pub fn solve_each(
        &self,
        level: Level,
        rule: Rule,
        bags: &SparseRows,
        stratum: &dyn Fn(usize) -> Stratum,
        take: &mut dyn FnMut(usize, &[Block]),
    ) {
        let mut solver = Solver::new(self.topics());
        let mut room = Vec::new();
        let width = self.base.width();
        dispatch!(level, simd => for (row, bag) in bags.iter().enumerate().filter(|entry| !entry.1.is_empty()) {
            room.resize(bag.len() * width, Block::default());
            let document = Document { bag, stratum: stratum(row), start: SparseRow::default() };
            solver.solve(simd, width, self, rule, document, &mut room);
            take(row, &solver.counts);
        });
    }
}
