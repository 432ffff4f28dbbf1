//! Documents as a scheduler holds them.

use crate::corpus::{Documents, Grid, Size};
use crate::error::{Error, Result};
use crate::math::{SparseRow, SparseRows};

/// A passage of a record that is within the range of dates.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Encoded {
    /// The record's place in its batch.
    pub row: usize,
    /// A number for its period. They rise with time, and text with no date comes last.
    pub slot: u32,
    /// The whole record's with its first passage, and zero with the others.
    pub size: Size,
    /// Whether the record has other passages.
    pub is_cut: bool,
    /// Its words and their counts.
    pub bag: Vec<u8>,
}

/// A passage as the scheduler hands it back.
#[derive(Clone, Copy, Debug)]
pub struct Passage<'a> {
    /// As encoded.
    pub slot: u32,
    /// Neighbours with the same slot and group are one unit of evidence.
    pub group: Option<i64>,
    /// As encoded.
    pub bag: &'a [u8],
}

pub fn bytes_of(bag: SparseRow) -> Vec<u8> {
    [bytemuck::cast_slice(bag.columns), bytemuck::cast_slice(bag.values)].concat()
}

pub fn foreign() -> Error {
    Error::Corpus("a passage is from another fit".into())
}

/// `word_counts` are those of the whole corpus.
pub fn documents(passages: &[Passage], word_counts: Vec<u32>, grid: Grid) -> Result<Documents> {
    let mut starts = vec![0];
    let mut words = Vec::new();
    let mut counts = Vec::new();
    let mut units = Vec::new();
    let is_together = |a: &Passage, b: &Passage| a.group.is_some() && a.group == b.group && a.slot == b.slot;
    for (unit, run) in (0..).zip(passages.chunk_by(is_together)) {
        for passage in run {
            let (columns, values) = passage.bag.split_at(passage.bag.len() / 2);
            words.extend(columns.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)));
            counts.extend(values.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)));
            starts.push(words.len() as u64);
            units.push(unit);
        }
    }
    let tokens = counts.iter().map(|&count| count as u64).sum();
    let bags = SparseRows::from_parts(starts, words, counts, (passages.len(), word_counts.len()))
        .ok_or_else(foreign)?;
    let slots = passages
        .iter()
        .map(|passage| grid.checked(passage.slot).ok_or_else(foreign))
        .collect::<Result<_>>()?;
    Ok(Documents { bags, slots, units, shared_units: passages.len(), tokens, word_counts })
}
