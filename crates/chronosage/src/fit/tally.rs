//! The E-step's sums, for a band of words.

use std::ops::Range;

use fearless_simd::prelude::*;

use crate::corpus::{Grid, Slot};
use crate::math::blocks::{add_scaled, for_each_above, prefetch};
use crate::math::{Block, Matrix, SparseRow, SparseRows};

pub struct Tally {
    words: Range<usize>,
    grid: Grid,
    cell_floor: f32,
    /// n[t,·,w] for the slot in which each word was last seen.
    open: Matrix,
    word_topics: Matrix,
    uses: Vec<Uses>,
}

#[derive(Clone, Default)]
struct Uses {
    open_slot: usize,
    open_count: f32,
    squares: f32,
    slots: Vec<(u32, f32)>,
    cells: Vec<(u32, f32)>,
}

impl Tally {
    pub fn new(words: Range<usize>, grid: Grid, cell_floor: f32) -> Self {
        let table = || Matrix::zeros(words.len(), grid.topics());
        Self {
            grid,
            cell_floor,
            open: table(),
            word_topics: table(),
            uses: vec![Uses::default(); words.len()],
            words,
        }
    }

    /// `shares` are λ, for one bag after another. Slots must not fall.
    #[inline(always)]
    pub fn add<'a, S: Simd>(
        &mut self,
        simd: S,
        slot: Slot,
        bags: impl Iterator<Item = SparseRow<'a>>,
        mut shares: &[Block],
    ) {
        let width = self.open.width();
        for bag in bags {
            let own = bag.positions(self.words.clone());
            for at in own.clone() {
                if at + 1 < own.end && width > 2 {
                    prefetch(self.open.row(bag.columns[at + 1] as usize - self.words.start));
                }
                let word = bag.columns[at] as usize - self.words.start;
                let count = bag.values[at];
                if self.uses[word].open_slot != slot.index() {
                    self.close(simd, word);
                }
                let uses = &mut self.uses[word];
                uses.open_slot = slot.index();
                uses.open_count += count;
                uses.squares += count * count;
                add_scaled(simd, self.open.row_mut(word), count, &shares[at * width..][..width]);
            }
            shares = &shares[bag.len() * width..];
        }
    }

    #[inline(always)]
    fn close<S: Simd>(&mut self, simd: S, word: usize) {
        let uses = &mut self.uses[word];
        if uses.open_count > 0.0 {
            let open = self.open.row_mut(word);
            let first = self.grid.cells(Slot::at(uses.open_slot)).start;
            prefetch(self.word_topics.row(word));
            uses.slots.push((uses.open_slot as u32, std::mem::take(&mut uses.open_count)));
            for_each_above(simd, open, self.cell_floor, |topic, count| {
                uses.cells.push(((first + topic) as u32, count))
            });
            for (total, count) in self.word_topics.row_mut(word).iter_mut().zip(open) {
                total.store(total.load(simd) + std::mem::take(count).load(simd));
            }
        }
    }

    /// n[w,k], n[t,w], the larger n[t,k,w], and the squared counts.
    #[inline(always)]
    pub fn finish<S: Simd>(mut self, simd: S) -> (Matrix, SparseRows, SparseRows, Vec<f32>) {
        let mut slots = SparseRows::default();
        let mut cells = SparseRows::default();
        let mut squares = Vec::new();
        let widen = |(column, value): (u32, f32)| (column as usize, value);
        for word in 0..self.words.len() {
            self.close(simd, word);
            let uses = std::mem::take(&mut self.uses[word]);
            slots.push_row(uses.slots.into_iter().map(widen));
            cells.push_row(uses.cells.into_iter().map(widen));
            squares.push(uses.squares);
        }
        (self.word_topics, slots, cells, squares)
    }
}
