//! The axes along which texts differ, and every index that is made from them.
//!
//! A slot is a period of a level. Each level also has a slot for text with no date. The dated slots come first, a
//! level's periods side by side. Text of no level is in the first run of them, which is the only one without levels.
//!
//! ```text
//! periods of no level · periods of level 0 · … · undated of no level · undated of level 0 · …
//! ```
//!
//! A cell is a topic in a slot.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::periods::Periods;

/// The periods and the levels of a corpus.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Strata {
    pub periods: Periods,
    /// The values of a column whose texts are told apart.
    #[serde(default)]
    pub levels: Vec<String>,
}

/// The shape of a model's tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grid {
    periods: usize,
    /// The levels, and one more for text of none.
    runs: usize,
    topics: usize,
}

/// Where a text lies on the axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable, Serialize)]
#[repr(transparent)]
pub struct Slot(u32);

/// Slots that lie side by side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slots {
    first: usize,
    end: usize,
}

impl Strata {
    pub fn of(periods: Periods) -> Self {
        Self { periods, levels: Vec::new() }
    }

    pub fn grid(&self, topics: usize) -> Grid {
        Grid { periods: self.periods.len(), runs: self.levels.len() + 1, topics }
    }

    pub fn slot(&self, period: Option<usize>, level: Option<usize>) -> Slot {
        self.grid(0).slot(period, level)
    }

    pub fn period_of(&self, slot: Slot) -> Option<usize> {
        self.grid(0).period_of(slot)
    }
}

impl Grid {
    #[inline(always)]
    pub fn periods(self) -> usize {
        self.periods
    }

    #[inline(always)]
    pub fn topics(self) -> usize {
        self.topics
    }

    pub fn all(self) -> Slots {
        Slots { first: 0, end: (self.periods + 1) * self.runs }
    }

    #[inline(always)]
    pub fn dated(self) -> Slots {
        Slots { first: 0, end: self.periods * self.runs }
    }

    /// A level's slots in the order of time.
    pub fn series(self, level: Option<usize>) -> Slots {
        let first = run_of(level) * self.periods;
        Slots { first, end: first + self.periods }
    }

    pub fn undated(self, level: Option<usize>) -> Slot {
        Slot::at(self.dated().end + run_of(level))
    }

    pub fn slot(self, period: Option<usize>, level: Option<usize>) -> Slot {
        period.map_or(self.undated(level), |period| self.series(level).get(period))
    }

    pub fn period_of(self, slot: Slot) -> Option<usize> {
        self.is_dated(slot).then(|| slot.index() % self.periods)
    }

    pub fn is_dated(self, slot: Slot) -> bool {
        slot.index() < self.dated().end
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

fn run_of(level: Option<usize>) -> usize {
    level.map_or(0, |level| level + 1)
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

    fn or_none(count: usize) -> impl Iterator<Item = Option<usize>> + Clone {
        (0..count).map(Some).chain([None])
    }

    #[test]
    fn every_period_level_and_topic_has_a_cell_of_its_own() {
        for (periods, levels, topics) in [(0, 0, 1), (0, 2, 3), (1, 0, 2), (4, 0, 3), (3, 2, 5)] {
            let grid = Grid { periods, runs: levels + 1, topics };
            let mut cells = Vec::new();
            for level in or_none(levels) {
                let dated = (0..periods).map(|period| grid.slot(Some(period), level));
                assert!(grid.series(level).iter().eq(dated));
                for period in or_none(periods) {
                    let slot = grid.slot(period, level);
                    assert_eq!(grid.period_of(slot), period);
                    assert_eq!(grid.checked(slot.0), Some(slot));
                    assert!(grid.cells(slot).eq((0..topics).map(|topic| grid.cell(slot, topic))));
                    assert!(grid.cells(slot).map(|cell| grid.place(cell)).eq((0..topics).map(|k| (slot, k))));
                    cells.extend(grid.cells(slot));
                }
            }
            cells.sort_unstable();
            assert!(grid.cells(grid.all()).eq(cells));
            assert_eq!(grid.checked(grid.all().len() as u32), None);
        }
    }
}
