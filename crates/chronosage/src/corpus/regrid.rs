//! Where a model's tables go when it gains periods, levels, topics and words.

use foldhash::HashMap;

use super::strata::{Grid, Slot, Strata, Stratum};
use crate::math::{Matrix, SparseRows, Steps};

/// Levels, topics and words keep their ids. Periods may come before others, so slots move, but keep their order.
#[derive(Clone)]
pub struct Regrid {
    pub from: Grid,
    pub to: Grid,
    pub words: usize,
    /// By old slot.
    places: Vec<Slot>,
    /// By new slot: the old one that it is, or is nearest to in time.
    nearest: Vec<Slot>,
}

impl Regrid {
    /// With as many topics as before.
    pub fn new(old: &Strata, new: &Strata, topics: usize, words: usize) -> Self {
        let numbers: HashMap<&String, usize> = new.periods.labels.iter().zip(0..).collect();
        let periods: Vec<usize> = old.periods.labels.iter().map(|label| numbers[label]).collect();
        let nearest = |period: usize| periods.partition_point(|&own| own <= period).saturating_sub(1);
        let nearest = (0..new.periods.len()).map(|period| Some(nearest(period))).chain([None]);
        Self {
            from: old.grid(topics),
            to: new.grid(topics),
            words,
            places: periods.iter().copied().map(Some).chain([None]).map(|period| new.slot(period)).collect(),
            nearest: nearest.map(|period| old.slot(period)).collect(),
        }
    }

    pub fn with_topics(self, topics: usize) -> Self {
        Self { to: Grid::new(self.to.periods(), self.to.levels(), topics), ..self }
    }

    /// The same on [`Grid::by_stratum`]. A new level is nearest to text of no level.
    pub fn by_stratum(&self) -> Self {
        let from = self.from.by_stratum();
        let to = self.to.by_stratum();
        let place = |number: Slot| {
            let Stratum { slot, level } = self.from.stratum(number);
            self.to.number(Stratum { slot: self.slot(slot), level })
        };
        let nearest = |number: Slot| {
            let Stratum { slot, level } = self.to.stratum(number);
            let level = level.filter(|&level| level < self.from.levels());
            self.from.number(Stratum { slot: self.nearest(slot), level })
        };
        Self {
            from,
            to,
            words: self.words,
            places: from.dated().iter().map(place).chain([to.undated()]).collect(),
            nearest: to.dated().iter().map(nearest).chain([from.undated()]).collect(),
        }
    }

    /// Where an old slot goes.
    pub fn slot(&self, old: Slot) -> Slot {
        self.places[old.index()]
    }

    /// The old slot that a new one is, or is nearest to.
    pub fn nearest(&self, new: Slot) -> Slot {
        self.nearest[new.index()]
    }

    /// The old slot that a new one is.
    pub fn source(&self, new: Slot) -> Option<Slot> {
        Some(self.nearest(new)).filter(|&old| self.slot(old) == new)
    }

    /// A list by dated slot.
    pub fn by_period<T: Copy + Default>(&self, values: &[T]) -> Vec<T> {
        let value = |slot: Slot| self.source(slot).map_or_default(|old| values[old.index()]);
        self.to.dated().iter().map(value).collect()
    }

    pub fn by_word<T: Clone + Default>(&self, mut values: Vec<T>) -> Vec<T> {
        values.resize(self.words, T::default());
        values
    }

    /// A table of slots x topics, with or without the undated slot. What is new is zero.
    pub fn slot_rows(&self, table: &Matrix) -> Matrix {
        let rows = table.rows() + self.to.periods() - self.from.periods();
        let cell = |slot: usize, topic: usize| table.values(self.source(Slot::at(slot))?.index()).get(topic);
        Matrix::from_fn(rows, self.to.topics(), |slot, topic| cell(slot, topic).copied().unwrap_or(0.0))
    }

    /// A table of words x slots.
    pub fn slot_columns(&self, table: SparseRows) -> SparseRows {
        self.moved(table, |slot| self.places[slot].index())
    }

    /// A table of words x cells.
    pub fn cell_columns(&self, table: SparseRows) -> SparseRows {
        let cell = |old: usize| {
            let (slot, topic) = self.from.place(old);
            self.to.cell(self.slot(slot), topic)
        };
        self.moved(table, cell)
    }

    /// A table by word.
    pub fn moved(&self, mut table: SparseRows, column: impl Fn(usize) -> usize + Sync) -> SparseRows {
        table.move_columns(&column);
        (table.rows()..self.words).for_each(|_| table.end_row());
        table
    }

    /// A table of curves, by word, in which each new period repeats the nearest old one. A slot has `from` columns in the
    /// old table, and `to` in the new.
    pub fn continued(&self, table: &SparseRows, from: usize, to: usize) -> SparseRows {
        let mut longer = SparseRows::with_room(table.parts().1.len());
        for row in table.iter() {
            for slot in self.to.dated().iter().filter(|_| !row.is_empty()) {
                let first = self.nearest(slot).index() * from;
                row.within(first..first + from)
                    .for_each(|(offset, value)| longer.push(slot.index() * to + offset, value));
            }
            longer.end_row();
        }
        (table.rows()..self.words).for_each(|_| longer.end_row());
        longer
    }

    /// The same for curves that have one column a slot.
    pub fn continued_steps(&self, steps: &Steps) -> Steps {
        let mut longer = Steps::default();
        for curve in steps.iter() {
            let factor = |slot: Slot| (slot.index(), curve.at(self.nearest(slot).index()));
            longer.push(self.to.dated().iter().map(factor), 0.0);
        }
        (steps.0.rows()..self.words).for_each(|_| longer.0.end_row());
        longer
    }
}
