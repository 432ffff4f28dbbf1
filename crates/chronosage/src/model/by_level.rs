//! What a model keeps of its levels, besides their factors.

use crate::archive::{Reader, Writer};
use crate::corpus::Grid;
use crate::counts::{Counts, KeptCounts};
use crate::error::Result;
use crate::findings::{Difference, Distance};
use crate::math::{Matrix, SparseRows};

/// Stands for no topic, or for no level.
const NONE: u32 = u32::MAX;

#[derive(Clone, Debug, PartialEq)]
pub struct ByLevel {
    /// On [`Grid::by_stratum`], as are the next two.
    pub counts: KeptCounts,
    /// n[t,g,k] with all that rows repeat of each other, and what they repeat by word.
    pub sizes: Matrix,
    pub repeats: SparseRows,
    /// Strongest first.
    pub differences: Vec<Difference>,
    /// By slot.
    pub distances: Vec<Distance>,
}

impl ByLevel {
    pub fn open_counts(&self, grid: Grid) -> Result<Counts> {
        self.counts.open(&SparseRows::empty(self.repeats.rows()), grid.by_stratum())
    }

    pub fn write<'a>(&'a self, writer: &mut Writer<'a>) {
        let or_none = |index: Option<usize>| index.map_or(NONE, |index| index as u32);
        let difference = |one: &Difference| {
            let indexes = [or_none(one.topic), one.word as u32, one.level as u32];
            let numbers = [one.evidence, one.size, one.count, one.expected, one.false_discovery_rate];
            indexes.into_iter().chain(numbers.map(f32::to_bits))
        };
        let distance = |one: &Distance| {
            let [first, second] = [0, 1].map(|side| or_none(one.levels.map(|levels| levels[side])));
            [
                first,
                second,
                or_none(one.topic),
                one.slot.index() as u32,
                one.value.to_bits(),
                one.error.to_bits(),
            ]
        };
        writer.bytes("strata.counts", &self.counts.0);
        writer.matrix("strata.sizes", &self.sizes);
        writer.sparse("strata.repeats", &self.repeats);
        writer.owned("differences", &Vec::from_iter(self.differences.iter().flat_map(difference)));
        writer.owned("distances", &Vec::from_iter(self.distances.iter().flat_map(distance)));
    }

    /// Unless the file has none.
    pub fn read(reader: &Reader, words: usize, grid: Grid) -> Result<Option<Self>> {
        if !reader.has("strata.counts") {
            return Ok(None);
        }
        let strata = grid.by_stratum().all().len();
        Ok(Some(Self {
            counts: KeptCounts(reader.array("strata.counts")?),
            sizes: reader.matrix("strata.sizes", strata, grid.topics())?,
            repeats: reader.sparse("strata.repeats", words, strata)?,
            differences: reader.records("differences", |numbers| difference(numbers, words, grid))?,
            distances: reader.records("distances", |numbers| distance(numbers, grid))?,
        }))
    }
}

fn index(number: u32, limit: usize) -> Option<usize> {
    Some(number as usize).filter(|&index| index < limit)
}

fn finite(bits: u32) -> Option<f32> {
    Some(f32::from_bits(bits)).filter(|number| number.is_finite())
}

fn difference(numbers: [u32; 8], words: usize, grid: Grid) -> Option<Difference> {
    let [topic, word, level, evidence, size, count, expected, rate] = numbers;
    Some(Difference {
        topic: if topic == NONE { None } else { Some(index(topic, grid.topics())?) },
        word: index(word, words)?,
        level: index(level, grid.levels())?,
        evidence: finite(evidence)?,
        size: finite(size)?,
        count: finite(count)?,
        expected: finite(expected)?,
        false_discovery_rate: finite(rate)?,
    })
}

fn distance(numbers: [u32; 6], grid: Grid) -> Option<Distance> {
    let [first, second, topic, slot, value, error] = numbers;
    Some(Distance {
        levels: if first == NONE {
            None
        } else {
            Some([index(first, grid.levels())?, index(second, grid.levels())?])
        },
        topic: if topic == NONE { None } else { Some(index(topic, grid.topics())?) },
        slot: grid.checked(slot)?,
        value: finite(value)?,
        error: finite(error)?,
    })
}
