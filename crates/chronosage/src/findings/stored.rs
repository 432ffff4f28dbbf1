//! Findings in a model file.

use serde::{Deserialize, Serialize};

use super::causes::Cause;
use super::changes::Change;
use super::found::Findings;
use super::shape::Direction;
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
    }

    /// `first_shares` stand in for a file of format 1, which has neither shares nor causes.
    pub fn read(reader: &Reader, words: usize, grid: Grid, first_shares: Option<Matrix>) -> Result<Self> {
        let numbers: Vec<u32> = reader.array("changes")?;
        let (whole, rest) = numbers.as_chunks();
        let changes: Option<Vec<Change>> = whole.iter().map(|&one| restored(one, words, grid)).collect();
        let mut changes =
            changes.filter(|_| rest.is_empty()).ok_or_else(|| reader.inconsistent("changes"))?;
        let causes: Causes =
            if first_shares.is_some() { Causes::default() } else { reader.json("causes")? };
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
            explained_words: causes.of_words,
        })
    }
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
