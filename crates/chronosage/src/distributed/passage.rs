//! Documents as a scheduler holds them.

use foldhash::HashMap;

use crate::corpus::{Documents, Grid, Size, Slot, Stratum};
use crate::error::{Error, Result};
use crate::math::{SparseRow, SparseRows};

/// A passage of a record that is within the range of dates.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Encoded {
    /// The record's place in its batch.
    pub row: usize,
    /// A number for its period and its level. They rise with time, and text with no date comes last.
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
    /// Those with the same period and group are one unit of evidence.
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
    for passage in passages {
        let (columns, values) = passage.bag.split_at(passage.bag.len() / 2);
        words.extend(columns.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)));
        counts.extend(values.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)));
        starts.push(words.len() as u64);
    }
    let tokens = counts.iter().map(|&count| count as u64).sum();
    let bags = SparseRows::from_parts(starts, words, counts, (passages.len(), word_counts.len()))
        .ok_or_else(foreign)?;
    let stratum = |passage: &Passage| grid.checked_stratum(passage.slot).ok_or_else(foreign);
    let strata: Vec<Stratum> = passages.iter().map(stratum).collect::<Result<_>>()?;
    let slots: Vec<Slot> = strata.iter().map(|stratum| stratum.slot).collect();
    let levels = strata.iter().map(|stratum| stratum.level).collect();

    // A unit goes by the place of its first passage.
    let mut firsts = HashMap::default();
    let unit = |(place, (passage, &slot)): (u32, (&Passage, &Slot))| {
        passage.group.map_or(place, |group| *firsts.entry((group, slot.index())).or_insert(place))
    };
    let units = (0..).zip(passages.iter().zip(&slots)).map(unit).collect();
    Ok(Documents { bags, slots, levels, units, shared_units: passages.len(), tokens, word_counts })
}
