//! The E-step's sums, for a band of words.

use std::mem::take;
use std::ops::Range;

use fearless_simd::{Level, prelude::*};
use rayon::prelude::*;

use crate::corpus::{Grid, Slot};
use crate::counts::Statistics;
use crate::math::blocks::{add_scaled, for_each_above, prefetch, span};
use crate::math::sparse::Entry;
use crate::math::{Block, Matrix, SparseRows, dispatch, vectorised};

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
    /// The slot that is being added up, with its n[t,·,w] and n[t,w], and a bit for each word that it has.
    open_slot: Slot,
    open: Matrix,
    open_counts: Vec<f32>,
    is_open: Vec<u64>,
    word_topics: Matrix,
    squares: Vec<f32>,
    /// n[t,w] and the larger n[t,k,w] of the earlier slots.
    slots: Vec<Entry>,
    cells: Vec<Entry>,
}

/// n[w,k], n[t,w], the larger n[t,k,w], and the squared counts.
type Sums = (Matrix, SparseRows, SparseRows, Vec<f32>);

impl Tally {
    pub fn new(words: Range<usize>, grid: Grid, cell_floor: f32) -> Self {
        let table = || Matrix::zeros(words.len(), grid.topics());
        Self {
            grid,
            cell_floor,
            open_slot: Slot::at(0),
            open: table(),
            open_counts: vec![0.0; words.len()],
            is_open: vec![0; words.len().div_ceil(64)],
            word_topics: table(),
            squares: vec![0.0; words.len()],
            slots: Vec::new(),
            cells: Vec::new(),
            words,
        }
    }

    /// `shares` are λ, and `slot_of` gives the slot of a use's stratum. Slots must not fall.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, added: &[Use], slot_of: impl Fn(u16) -> Slot, shares: &[Block]) {
        let width = self.open.width();
        for (at, &Use { word, count, row, stratum }) in added.iter().enumerate() {
            if let Some(later) = added.get(at + AHEAD) {
                prefetch(self.open.row(later.word as usize - self.words.start));
            }
            let slot = slot_of(stratum);
            if slot != self.open_slot {
                self.close(simd);
                self.open_slot = slot;
            }
            let word = word as usize - self.words.start;
            self.is_open[word / 64] |= 1 << (word % 64);
            self.open_counts[word] += count;
            self.squares[word] += count * count;
            add_scaled(simd, self.open.row_mut(word), count, &shares[span(width, row as usize)]);
        }
    }

    #[inline(never)]
    fn close<S: Simd>(&mut self, simd: S) {
        let first = self.grid.cells(self.open_slot).start;
        vectorised!(
            simd,
            for (index, bits) in self.is_open.iter_mut().enumerate() {
                while *bits != 0 {
                    let word = 64 * index + bits.trailing_zeros() as usize;
                    *bits &= *bits - 1;
                    let entry =
                        |column: usize, value: f32| Entry { row: word as u32, column: column as u32, value };
                    self.slots.push(entry(self.open_slot.index(), take(&mut self.open_counts[word])));
                    let open = self.open.row_mut(word);
                    for_each_above(simd, open, self.cell_floor, |topic, count| {
                        self.cells.push(entry(first + topic, count))
                    });
                    for (total, count) in self.word_topics.row_mut(word).iter_mut().zip(open) {
                        total.store(total.load(simd) + take(count).load(simd));
                    }
                }
            }
        );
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
        self.close(simd);
        drop(self.open);
        let by_word = |entries| SparseRows::from_entries(self.words.len(), entries);
        (self.word_topics, by_word(self.slots), by_word(self.cells), self.squares)
    }
}
