//! Findings in a model file.

use serde::{Deserialize, Serialize};

use super::causes::Cause;
use super::changes::Change;
use super::found::Findings;
use super::shape::{Direction, Swing};
use super::shares::Intervals;
use crate::archive::{Reader, Writer};
use crate::corpus::Grid;
use crate::error::Result;
use crate::math::Matrix;

/// A change: its topic, word, peak and direction, and then the bits of its four numbers.
type StoredChange = [u32; 8];

/// The changes that have a cause come last.
#[derive(Default, Serialize, Deserialize)]
struct Causes {
    of_last_changes: Vec<Cause>,
    of_words: Vec<(usize, Cause)>,
}

impl Findings {
    pub fn write<'a>(&'a self, writer: &mut Writer<'a>) {
        let changes: Vec<StoredChange> = self.changes.iter().map(stored).collect();
        let of_last_changes = self.changes.iter().filter_map(|change| change.cause.clone()).collect();
        let causes = Causes { of_last_changes, of_words: self.explained_words.clone() };
        writer.array("dispersion", &self.dispersion);
        writer.matrix("share", &self.shares.share);
        writer.matrix("share_low", &self.shares.low);
        writer.matrix("share_high", &self.shares.high);
        writer.sparse("timeline", &self.timeline);
        writer.sparse("period_words", &self.period_words);
        writer.owned("changes", changes.as_flattened());
        writer.json("causes", &causes);
        let numbers =
            |swing: &Swing| [swing.word, swing.peak, swing.direction as usize].map(|number| number as u32);
        writer.owned("common_swings", &Vec::from_iter(self.common_swings.iter().flat_map(numbers)));
        writer.owned(
            "lives",
            &Vec::from_iter(self.lives.iter().flatten().map(|&is_present| u8::from(is_present))),
        );
    }

    /// `first_shares` stand in for a file of format 1, which has no shares, causes, lives or common swings.
    pub fn read(reader: &Reader, words: usize, grid: Grid, first_shares: Option<Matrix>) -> Result<Self> {
        let mut changes = reader.records("changes", |numbers| restored(numbers, words, grid))?;
        let is_first = first_shares.is_some();
        let causes: Causes = if is_first { Causes::default() } else { reader.json("causes")? };
        for (change, cause) in changes.iter_mut().rev().zip(causes.of_last_changes.into_iter().rev()) {
            change.cause = Some(cause);
        }
        let by_slot = |name| reader.matrix(name, grid.dated().len(), grid.topics());
        let share = first_shares.map_or_else(|| by_slot("share"), Ok)?;
        Ok(Self {
            dispersion: reader.amounts("dispersion", words)?,
            shares: Intervals { share, low: by_slot("share_low")?, high: by_slot("share_high")? },
            timeline: reader.sparse("timeline", grid.cells(grid.dated()).len(), words)?,
            period_words: reader.sparse("period_words", grid.periods(), words)?,
            changes,
            lives: if is_first {
                vec![vec![true; grid.periods()]; grid.topics()]
            } else {
                read_lives(reader, grid)?
            },
            common_swings: if is_first { Vec::new() } else { read_swings(reader, words, grid)? },
            explained_words: causes.of_words,
        })
    }
}

fn read_lives(reader: &Reader, grid: Grid) -> Result<Vec<Vec<bool>>> {
    let flags: Vec<u8> = reader.array("lives")?;
    reader.require("lives", flags.len() == grid.topics() * grid.periods())?;
    let mut flags = flags.into_iter().map(|flag| flag > 0);
    Ok((0..grid.topics()).map(|_| flags.by_ref().take(grid.periods()).collect()).collect())
}

fn read_swings(reader: &Reader, words: usize, grid: Grid) -> Result<Vec<Swing>> {
    let restore = |numbers: [u32; 3]| {
        let [word, peak, direction] = numbers.map(|number| number as usize);
        let direction = *Direction::ALL.get(direction)?;
        (word < words && peak < grid.periods()).then_some(Swing { word, peak, direction })
    };
    reader.records("common_swings", restore)
}

fn stored(change: &Change) -> StoredChange {
    let indexes = [change.topic, change.word, change.peak, change.direction as usize];
    let numbers = [change.evidence, change.size, change.false_discovery_rate, change.count];
    bytemuck::cast([indexes.map(|index| index as u32), numbers.map(f32::to_bits)])
}

fn restored(stored: StoredChange, words: usize, grid: Grid) -> Option<Change> {
    let [indexes, numbers]: [[u32; 4]; 2] = bytemuck::cast(stored);
    let [topic, word, peak, direction] = indexes.map(|index| index as usize);
    let numbers = numbers.map(f32::from_bits);
    let [evidence, size, false_discovery_rate, count] = numbers;
    let direction = *Direction::ALL.get(direction)?;
    let is_placed = topic < grid.topics() && word < words && peak < grid.periods();
    let change =
        Change { topic, word, peak, direction, evidence, size, false_discovery_rate, count, cause: None };
    (is_placed && numbers.iter().all(|number| number.is_finite())).then_some(change)
}
