//! The axes along which texts differ, and every index that is made from them.
//!
//! A slot is a period or, after the last of them, the place of text with no date. A stratum is a level in a slot; text
//! of no level has one too. A cell is a topic in a slot, in a level or in a stratum.
//!
//! ```text
//! first slot: no level · level 0 · level 1 · …    second slot: no level · level 0 · …
//! ```

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::periods::Periods;

/// The periods and the levels of a corpus.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Strata {
    pub periods: Periods,
    /// The values of a column whose texts are told apart. A level's place here is its id.
    #[serde(default)]
    pub levels: Vec<String>,
}

/// The shape of a model's tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grid {
    periods: usize,
    levels: usize,
    topics: usize,
}

/// Where a text lies in time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable, Serialize)]
#[repr(transparent)]
pub struct Slot(u32);

/// Slots that lie side by side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slots {
    first: usize,
    end: usize,
}

/// Where a text lies on both axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stratum {
    pub slot: Slot,
    pub level: Option<usize>,
}

/// What documents are counted by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Axis {
    Time,
    /// Time and level together.
    Strata,
}

impl Strata {
    pub fn of(periods: Periods) -> Self {
        Self { periods, levels: Vec::new() }
    }

    pub fn grid(&self, topics: usize) -> Grid {
        Grid { periods: self.periods.len(), levels: self.levels.len(), topics }
    }

    pub fn slot(&self, period: Option<usize>) -> Slot {
        self.grid(0).slot(period)
    }

    pub fn period_of(&self, slot: Slot) -> Option<usize> {
        self.grid(0).period_of(slot)
    }
}

impl Grid {
    pub fn new(periods: usize, levels: usize, topics: usize) -> Self {
        Self { periods, levels, topics }
    }

    #[inline(always)]
    pub fn periods(self) -> usize {
        self.periods
    }

    #[inline(always)]
    pub fn levels(self) -> usize {
        self.levels
    }

    #[inline(always)]
    pub fn topics(self) -> usize {
        self.topics
    }

    pub fn all(self) -> Slots {
        Slots { first: 0, end: self.periods + 1 }
    }

    /// In the order of time.
    #[inline(always)]
    pub fn dated(self) -> Slots {
        Slots { first: 0, end: self.periods }
    }

    /// Those that a table has a line for: the periods or, without any, the undated text.
    pub fn shown(self) -> Slots {
        Slots { first: 0, end: self.periods.max(1) }
    }

    pub fn undated(self) -> Slot {
        Slot::at(self.periods)
    }

    pub fn slot(self, period: Option<usize>) -> Slot {
        period.map_or(self.undated(), Slot::at)
    }

    pub fn period_of(self, slot: Slot) -> Option<usize> {
        self.is_dated(slot).then(|| slot.index())
    }

    pub fn is_dated(self, slot: Slot) -> bool {
        slot.index() < self.periods
    }

    /// The slot with a number that came from outside, if there is one.
    pub fn checked(self, number: u32) -> Option<Slot> {
        ((number as usize) < self.all().end).then_some(Slot(number))
    }

    #[inline(always)]
    pub fn cell(self, slot: Slot, topic: usize) -> usize {
        slot.index() * self.topics + topic
    }

    /// The cells of some slots, which lie side by side too.
    #[inline(always)]
    pub fn cells(self, slots: impl Into<Slots>) -> Range<usize> {
        let Slots { first, end } = slots.into();
        first * self.topics..end * self.topics
    }

    /// A cell's slot and topic.
    #[inline(always)]
    pub fn place(self, cell: usize) -> (Slot, usize) {
        (Slot::at(cell / self.topics), cell % self.topics)
    }
}

impl Grid {
    /// The grid that has a dated slot for each stratum of this one. So all that is counted by period can be counted
    /// by stratum, with the same code.
    pub fn by_stratum(self) -> Self {
        Self { periods: self.strata_in(self.all()).len(), levels: 0, topics: self.topics }
    }

    pub fn on(self, axis: Axis) -> Self {
        if axis == Axis::Time { self } else { self.by_stratum() }
    }

    /// The grid of one level's text alone.
    pub fn of_one_level(self) -> Self {
        Self { levels: 1, ..self }
    }

    /// A stratum's slot in [`Grid::by_stratum`]. Without levels it is the stratum's own.
    #[inline(always)]
    pub fn number(self, Stratum { slot, level }: Stratum) -> Slot {
        Slot::at(slot.index() * (self.levels + 1) + level.map_or(0, |level| level + 1))
    }

    /// The stratum with that number.
    #[inline(always)]
    pub fn stratum(self, number: Slot) -> Stratum {
        let slot = Slot::at(number.index() / (self.levels + 1));
        Stratum { slot, level: (number.index() % (self.levels + 1)).checked_sub(1) }
    }

    /// The same for a number that came from outside.
    pub fn checked_stratum(self, number: u32) -> Option<Stratum> {
        Some(self.stratum(Slot(number))).filter(|stratum| stratum.slot <= self.undated())
    }

    /// The numbers of the strata in some slots.
    pub fn strata_in(self, slots: Slots) -> Slots {
        Slots { first: slots.first * (self.levels + 1), end: slots.end * (self.levels + 1) }
    }

    /// The numbers of a level's strata, by slot.
    pub fn strata_of(self, level: Option<usize>) -> impl ExactSizeIterator<Item = Slot> + Clone {
        self.all().iter().map(move |slot| self.number(Stratum { slot, level }))
    }

    /// The cells of a level, over all time.
    #[inline(always)]
    pub fn level_cells(self, level: usize) -> Range<usize> {
        self.cells(Slot::at(level))
    }
}

impl From<Slot> for Stratum {
    /// That of no level.
    #[inline(always)]
    fn from(slot: Slot) -> Self {
        Self { slot, level: None }
    }
}

impl Slot {
    /// The slot of a row of a table by slot.
    #[inline(always)]
    pub fn at(index: usize) -> Self {
        Self(index as u32)
    }

    /// Its row in a table by slot.
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Slots {
    /// The slots of some rows of a table by slot.
    pub fn at(indexes: Range<usize>) -> Self {
        Self { first: indexes.start, end: indexes.end }
    }

    #[inline(always)]
    pub fn indexes(self) -> Range<usize> {
        self.first..self.end
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.end - self.first
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn get(self, position: usize) -> Slot {
        Slot::at(self.first + position)
    }

    #[inline(always)]
    pub fn position(self, slot: Slot) -> usize {
        slot.index() - self.first
    }

    #[inline(always)]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = Slot> + ExactSizeIterator + Clone {
        self.indexes().map(Slot::at)
    }
}

impl From<Slot> for Slots {
    #[inline(always)]
    fn from(slot: Slot) -> Self {
        Self { first: slot.index(), end: slot.index() + 1 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_period_level_and_topic_has_a_cell_of_its_own() {
        for (periods, levels, topics) in [(0, 0, 1), (0, 2, 3), (1, 0, 2), (4, 0, 3), (3, 2, 5)] {
            let grid = Grid { periods, levels, topics };
            let mut cells = Vec::new();
            for level in (0..levels).map(Some).chain([None]) {
                for (period, number) in (0..periods).map(Some).chain([None]).zip(grid.strata_of(level)) {
                    let slot = grid.slot(period);
                    assert_eq!(grid.period_of(slot), period);
                    assert_eq!(grid.checked_stratum(number.0), Some(Stratum { slot, level }));
                    assert!(grid.strata_in(slot.into()).indexes().contains(&number.index()));
                    assert!(
                        grid.cells(number).map(|cell| grid.place(cell)).eq((0..topics).map(|k| (number, k)))
                    );
                    cells.extend(grid.cells(number));
                }
            }
            cells.sort_unstable();
            assert!(grid.cells(grid.by_stratum().dated()).eq(cells));
            assert_eq!(grid.checked(grid.all().len() as u32), None);
            assert_eq!(grid.checked_stratum(grid.by_stratum().periods() as u32), None);
        }
    }
}
