//! What a round returns: sums over a part's documents, which add up to those over all.

use serde::{Deserialize, Serialize};

use crate::archive::{Kind, Reader, Writer};
use crate::corpus::Grid;
use crate::counts::{Cooccurrence, Spread, Statistics};
use crate::error::{Error, Result};

const SUMS: Kind = Kind { magic: b"chronosage piece", format: 1, name: "result" };

pub enum Sums {
    Statistics(Statistics),
    Spread(Spread),
    Cooccurrence(Cooccurrence),
}

/// Which sums a message holds, and their shape.
#[derive(PartialEq, Serialize, Deserialize)]
enum Tag {
    Statistics { words: usize, grid: Grid },
    Spread { words: usize, grid: Grid },
    Cooccurrence(Vec<Vec<usize>>),
}

pub fn from_another_round() -> Error {
    SUMS.damaged("it is from another round")
}

/// The sum of two results of [`super::run`].
pub fn add(left: &[u8], right: &[u8]) -> Result<Vec<u8>> {
    let mut sum = Sums::from_bytes(left)?;
    let other = Sums::from_bytes(right)?;
    let is_alike = sum.tag() == other.tag();
    match (&mut sum, other) {
        (Sums::Statistics(sum), Sums::Statistics(other)) if is_alike => sum.add(&other),
        (Sums::Spread(sum), Sums::Spread(other)) if is_alike => sum.add(&other),
        (Sums::Cooccurrence(sum), Sums::Cooccurrence(other)) if is_alike => {
            *sum = other.merge(std::mem::take(sum))
        }
        _ => return Err(from_another_round()),
    }
    Ok(sum.to_bytes())
}

impl Sums {
    fn tag(&self) -> Tag {
        match self {
            Self::Statistics(sums) => Tag::Statistics { words: sums.words(), grid: sums.grid },
            Self::Spread(sums) => Tag::Spread { words: sums.cells.rows(), grid: sums.shares.grid },
            Self::Cooccurrence(sums) => Tag::Cooccurrence(sums.lists.clone()),
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut writer = Writer::new(&self.tag());
        match self {
            Self::Statistics(sums) => sums.write(&mut writer),
            Self::Spread(sums) => sums.write(&mut writer),
            Self::Cooccurrence(sums) => sums.write(&mut writer),
        }
        writer.into_bytes(SUMS)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let reader = Reader::open(SUMS, bytes)?;
        match reader.header()? {
            Tag::Statistics { words, grid } => Statistics::read(&reader, words, grid).map(Self::Statistics),
            Tag::Spread { words, grid } => Spread::read(&reader, words, grid).map(Self::Spread),
            Tag::Cooccurrence(lists) => Cooccurrence::read_for(&reader, lists).map(Self::Cooccurrence),
        }
    }
}
