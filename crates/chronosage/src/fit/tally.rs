//! The E-step's sums, for a band of words.

use std::ops::Range;

use fearless_simd::{Level, prelude::*};
use rayon::prelude::*;

use crate::corpus::{Grid, Slot};
use crate::counts::Statistics;
use crate::math::blocks::{add_scaled, for_each_above, prefetch, prefetch_within};
use crate::math::{Block, Matrix, SparseRows, dispatch};

/// How many uses ahead their sums are fetched.
const AHEAD: usize = 4;

/// A word in a document of a task.
#[derive(Clone, Copy)]
pub struct Use {
    pub word: u32,
    pub count: f32,
    /// Its row of the task's λ, and its place among the task's strata.
    pub row: u32,
    pub stratum: u16,
}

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

/// n[w,k], n[t,w], the larger n[t,k,w], and the squared counts.
type Sums = (Matrix, SparseRows, SparseRows, Vec<f32>);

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

    /// `shares` are λ, and `slot_of` gives the slot of a use's stratum. Slots must not fall.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, added: &[Use], slot_of: impl Fn(u16) -> Slot, shares: &[Block]) {
        let width = self.open.width();
        for (at, &Use { word, count, row, stratum }) in added.iter().enumerate() {
            if let Some(later) = added.get(at + AHEAD) {
                let word = later.word as usize - self.words.start;
                prefetch(self.open.row(word));
                prefetch_within(&self.uses, word..word + 1);
            }
            let word = word as usize - self.words.start;
            let slot = slot_of(stratum).index();
            if self.uses[word].open_slot != slot {
                self.close(simd, word);
            }
            let uses = &mut self.uses[word];
            uses.open_slot = slot;
            uses.open_count += count;
            uses.squares += count * count;
            add_scaled(simd, self.open.row_mut(word), count, &shares[row as usize * width..][..width]);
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

    /// Joins the tallies of all the bands. `sizes` are by cell. The sums over documents are left at zero.
    pub fn join(tallies: Vec<Self>, grid: Grid, sizes: &[f64], level: Level) -> Statistics {
        let parts: Vec<Sums> =
            tallies.into_par_iter().map(|tally| dispatch!(level, simd => tally.finish(simd))).collect();
        let (word_topics, word_slots, cells, squares): (Vec<_>, Vec<_>, Vec<_>, Vec<_>) =
            parts.into_iter().collect();
        let size = |slot: usize, topic: usize| sizes[grid.cell(Slot::at(slot), topic)] as f32;
        Statistics {
            grid,
            word_topics: Matrix::stack(grid.topics(), word_topics),
            sizes: Matrix::from_fn(grid.all().len(), grid.topics(), size),
            word_slots: SparseRows::stack(word_slots),
            cells: SparseRows::stack(cells),
            word_squares: squares.concat(),
            length_squares: 0.0,
            log_likelihood: 0.0,
            by_stratum: None,
        }
    }

    #[inline(always)]
    fn finish<S: Simd>(mut self, simd: S) -> Sums {
        for word in 0..self.words.len() {
            self.close(simd, word);
        }
        let mut slots = SparseRows::with_room(self.uses.iter().map(|uses| uses.slots.len()).sum());
        let mut cells = SparseRows::with_room(self.uses.iter().map(|uses| uses.cells.len()).sum());
        let mut squares = Vec::new();
        let widen = |(column, value): (u32, f32)| (column as usize, value);
        for uses in self.uses {
            slots.push_row(uses.slots.into_iter().map(widen));
            cells.push_row(uses.cells.into_iter().map(widen));
            squares.push(uses.squares);
        }
        (self.word_topics, slots, cells, squares)
    }
}
