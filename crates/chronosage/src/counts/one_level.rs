//! From the counts by stratum to those of one level's text, as if it were a corpus of its own.

use super::correction::Correction;
use super::kept::Counts;
use super::moments::Moments;
use super::spread::Spread;
use super::statistics::{Statistics, topic_totals};
use crate::corpus::{Grid, Slot, Slots};
use crate::math::{Matrix, SparseRows};

/// A level of a grid.
#[derive(Clone, Copy)]
pub struct OneLevel {
    pub grid: Grid,
    pub level: usize,
}

impl OneLevel {
    /// The numbers of its strata in some slots.
    fn numbers(self, slots: Slots) -> impl Iterator<Item = usize> {
        self.grid.strata_of(Some(self.level)).take(slots.len()).map(Slot::index)
    }

    fn slot(self, number: Slot, slots: Slots) -> Option<Slot> {
        let stratum = self.grid.stratum(number);
        (stratum.level == Some(self.level) && stratum.slot.index() < slots.len()).then_some(stratum.slot)
    }

    /// From a table by stratum to one by these slots, which start with the first.
    pub fn rows(self, table: &Matrix, slots: Slots) -> Matrix {
        table.select_rows(self.numbers(slots))
    }

    /// The same for a table whose columns are strata.
    pub fn columns(self, table: &SparseRows, slots: Slots) -> SparseRows {
        table.select_cells(|number| self.slot(Slot::at(number), slots).map(Slot::index))
    }

    /// And for one whose columns are their cells.
    pub fn cells(self, table: &SparseRows, slots: Slots) -> SparseRows {
        table.select_cells(|cell| {
            let (number, topic) = self.grid.place(cell);
            Some(self.grid.cell(self.slot(number, slots)?, topic))
        })
    }

    /// With these slots as its periods.
    pub fn moments(self, all: &Moments, slots: Slots) -> Moments {
        let numbers = || self.numbers(slots);
        Moments {
            grid: Grid::new(slots.len(), 1, self.grid.topics()),
            lengths: numbers().map(|number| all.lengths[number]).collect(),
            counts: numbers()
                .flat_map(|number| &all.counts[self.grid.cells(Slot::at(number))])
                .copied()
                .collect(),
        }
    }

    /// Without a correction. The `breadths` are those of all the text.
    pub fn counts(self, all: &Counts, breadths: Vec<f32>) -> Counts {
        let statistics = self.statistics(&all.statistics);
        let spread = self.spread(all, &statistics);
        Counts { statistics, spread, breadths, correction: None }
    }

    /// The sums over documents are not kept by level, so it gets its part of them.
    fn statistics(self, all: &Statistics) -> Statistics {
        let grid = self.grid.of_one_level();
        let cells = self.cells(&all.cells, grid.all());
        let word_slots = self.columns(&all.word_slots, grid.all());
        let sizes = self.rows(&all.sizes, grid.all());
        let mut word_topics = Matrix::zeros(all.words(), grid.topics());
        for (word, row) in cells.iter().enumerate() {
            row.iter().for_each(|(cell, count)| word_topics.values_mut(word)[grid.place(cell).1] += count);
        }
        let squares =
            |word: usize| word_slots.row(word).sum() / all.token_weight(word).max(f32::MIN_POSITIVE);
        Statistics {
            grid,
            word_squares: (0..all.words()).map(squares).collect(),
            length_squares: all.length_squares * sizes.column_sums().iter().sum::<f64>() / all.tokens(),
            log_likelihood: 0.0,
            by_stratum: None,
            word_topics,
            sizes,
            word_slots,
            cells,
        }
    }

    /// Σ c (c − 2bn) is moved to the level's own rate b, with a stratum's units taken to have that stratum's rate.
    fn spread(self, all: &Counts, own: &Statistics) -> Spread {
        let grid = own.grid;
        let size_squares = self.rows(&all.spread.size_squares, grid.dated());
        let length_squares: Vec<f32> =
            self.numbers(grid.dated()).map(|number| all.spread.length_squares[number]).collect();
        let totals = [own, &all.statistics].map(|statistics| topic_totals(&statistics.sizes));
        let rise = |word: usize, of: &dyn Fn(&[f32]) -> f32| {
            of(own.word_topics.values(word)) / of(&totals[0])
                - of(all.statistics.word_topics.values(word)) / of(&totals[1])
        };

        let mut cells = self.cells(&all.spread.cells, grid.dated());
        cells.change_rows(
            || (),
            |(), word, columns, sums| {
                for (&cell, sum) in columns.iter().zip(sums) {
                    let (slot, topic) = grid.place(cell as usize);
                    let rate = own.cells.row(word).get(cell as usize)
                        / own.sizes.values(slot.index())[topic].max(1e-9);
                    *sum -= 2.0
                        * rise(word, &|values| values[topic])
                        * rate
                        * size_squares.values(slot.index())[topic];
                }
            },
        );
        let lengths: Vec<f32> =
            grid.dated().indexes().map(|slot| own.sizes.values(slot).iter().sum()).collect();
        let mut words = self.columns(&all.spread.words, grid.dated());
        words.change_rows(
            || (),
            |(), word, columns, sums| {
                let rise = rise(word, &|values| values.iter().sum());
                for (slot, sum) in columns.iter().map(|&slot| slot as usize).zip(sums) {
                    *sum -= 2.0 * rise * own.word_slots.row(word).get(slot) / lengths[slot].max(1e-9)
                        * length_squares[slot];
                }
            },
        );
        let own_sizes = self.rows(&all.spread.own_sizes, grid.dated());
        Spread {
            cells,
            size_squares,
            words,
            length_squares,
            own_sizes,
            shares: self.moments(&all.spread.shares, grid.dated()),
        }
    }
}

impl Correction {
    /// For a part of the text, on which the classifier is taken to err as it does on the whole. Both are n[t,k].
    pub fn for_part(&self, whole: &Matrix, part: &Matrix) -> Self {
        let share = |sizes: &Matrix, slot: usize, topic: usize| {
            sizes.values(slot)[topic] / sizes.values(slot).iter().sum::<f32>().max(1e-9)
        };
        let corrected = |slot: usize, topic: usize| {
            (self.shares.values(slot)[topic] + (share(part, slot, topic) - share(whole, slot, topic)))
                .clamp(0.0, 1.0)
        };
        Self {
            shares: Matrix::from_fn(self.shares.rows(), self.shares.columns(), corrected),
            variances: self.variances.clone(),
        }
    }
}
