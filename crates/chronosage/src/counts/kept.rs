//! The sums that a model keeps, so that it can be tested again or extended without its texts.

use super::correction::Correction;
use super::moments::Moments;
use super::spread::Spread;
use super::statistics::Statistics;
use crate::archive::{Kind, Reader, Writer};
use crate::corpus::Grid;
use crate::error::Result;
use crate::math::rounding::{each_to_bits, to_bits};
use crate::math::{Matrix, SparseRows};

const COUNTS: Kind = Kind { magic: b"chronosage count", format: 1, name: "model" };
/// This is one part in 4,096, under the chance variation of any count below sixteen million.
const COUNT_BITS: u32 = 11;
/// In tokens. Most n[w,k] are far smaller, and as zeros they take no room.
const LEAST_STEP: f32 = 1.0 / 256.0;

/// Everything that the findings are worked out from.
#[derive(Clone, Debug, PartialEq)]
pub struct Counts {
    pub statistics: Statistics,
    pub spread: Spread,
    /// For each word, the number of topics that it keeps company with; 0 where its documents cannot tell.
    pub breadths: Vec<f32>,
    /// For a classifier with rows that have no label.
    pub correction: Option<Correction>,
}

/// [`Counts`], rounded and packed. Few tables need any of them, so they stay packed until they are asked for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeptCounts(pub Vec<u8>);

pub fn round_counts(table: &mut SparseRows) {
    each_to_bits(table.values_mut(), COUNT_BITS);
}

impl KeptCounts {
    /// The cells are the largest table, and the model's own are usually the same; then they should be left empty.
    pub fn new(mut counts: Counts) -> Self {
        let Counts { statistics, spread, breadths, correction } = &mut counts;
        for count in statistics.word_topics.all_values_mut() {
            *count = to_bits((*count / LEAST_STEP).round_ties_even() * LEAST_STEP, COUNT_BITS);
        }
        round_counts(&mut statistics.cells);
        round_counts(&mut spread.cells);
        round_counts(&mut spread.words);
        each_to_bits(breadths, COUNT_BITS);
        let mut writer = Writer::packing(&());
        statistics.write(&mut writer);
        spread.write(&mut writer);
        writer.array("breadths", breadths);
        correction.iter().for_each(|correction| correction.write(&mut writer));
        let writer = writer.into_owned();
        drop(counts);
        Self(writer.into_bytes(COUNTS))
    }

    /// n[t,w] alone: words x slots.
    pub fn word_slots(&self, words: usize, grid: Grid) -> Result<SparseRows> {
        Reader::open(COUNTS, &self.0)?.sparse("word_slots", words, grid.all().len())
    }

    /// n[w,k] alone.
    pub fn word_topics(&self, words: usize, grid: Grid) -> Result<Matrix> {
        Reader::open(COUNTS, &self.0)?.matrix("word_topics", words, grid.topics())
    }

    /// [`Counts::breadths`] alone.
    pub fn breadths(&self, words: usize) -> Result<Vec<f32>> {
        Reader::open(COUNTS, &self.0)?.amounts("breadths", words)
    }

    /// [`Spread::shares`] alone.
    pub fn moments(&self, grid: Grid) -> Result<Moments> {
        Moments::read(&Reader::open(COUNTS, &self.0)?, grid)
    }

    /// [`Counts::correction`] alone.
    pub fn correction(&self, grid: Grid) -> Result<Option<Correction>> {
        Correction::read(&Reader::open(COUNTS, &self.0)?, grid)
    }

    /// `cells` are the model's, which stand in if none were kept here.
    pub fn open(&self, cells: &SparseRows, grid: Grid) -> Result<Counts> {
        let reader = Reader::open(COUNTS, &self.0)?;
        let words = cells.rows();
        let mut statistics = Statistics::read(&reader, words, grid)?;
        if statistics.cells.iter().all(|row| row.is_empty()) {
            statistics.cells = cells.clone();
        }
        let spread = Spread::read(&reader, words, grid)?;
        Ok(Counts {
            statistics,
            spread,
            breadths: reader.amounts("breadths", words)?,
            correction: Correction::read(&reader, grid)?,
        })
    }
}
