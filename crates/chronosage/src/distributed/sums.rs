//! What a task returns: sums over its documents, which add up to those over all.

use serde::{Deserialize, Serialize};

use super::MESSAGE;
use crate::error::Result;
use crate::fit::e_step::Statistics;
use crate::fit::summary::{Moments, Spread};
use crate::model::archive::{Reader, Writer};
use crate::model::cooccurrence::Cooccurrence;

pub enum Sums {
    Counts(Statistics),
    /// The breadths do not add up, and are left out.
    Spread(Spread, Cooccurrence),
}

#[derive(Serialize, Deserialize)]
struct Shape {
    words: usize,
    topics: usize,
    periods: usize,
}

/// The sum of two results of [`super::Task::run`].
pub fn add(left: &[u8], right: &[u8]) -> Result<Vec<u8>> {
    let sum = match (Sums::from_bytes(left)?, Sums::from_bytes(right)?) {
        (Sums::Counts(mut sum), Sums::Counts(other)) => {
            sum.word_topics.add(&other.word_topics);
            sum.sizes.add(&other.sizes);
            (sum.word_slots, sum.cells) =
                (sum.word_slots.plus(&other.word_slots), sum.cells.plus(&other.cells));
            sum.word_squares.iter_mut().zip(other.word_squares).for_each(|(sum, square)| *sum += square);
            sum.length_squares += other.length_squares;
            sum.log_likelihood += other.log_likelihood;
            Sums::Counts(sum)
        }
        (Sums::Spread(mut sum, found), Sums::Spread(other, more)) => {
            sum.cells = sum.cells.plus(&other.cells);
            sum.size_squares.add(&other.size_squares);
            sum.shares.merge(&other.shares);
            Sums::Spread(sum, found.merge(more))
        }
        _ => return Err(MESSAGE.damaged("it is from another round")),
    };
    Ok(sum.to_bytes())
}

impl Statistics {
    pub(super) fn write<'a>(&'a self, writer: &mut Writer<'a>) {
        writer.matrix("word_topics", &self.word_topics);
        writer.matrix("sizes", &self.sizes);
        writer.sparse("word_slots", &self.word_slots);
        writer.sparse("cells", &self.cells);
        writer.array("word_squares", &self.word_squares);
        writer.owned("totals", &[self.length_squares, self.log_likelihood]);
    }

    pub(super) fn read(reader: &Reader, words: usize, topics: usize, periods: usize) -> Result<Self> {
        let totals: Vec<f64> = reader.array("totals")?;
        reader.require("totals", totals.len() == 2)?;
        Ok(Self {
            word_topics: reader.matrix("word_topics", words, topics)?,
            sizes: reader.matrix("sizes", periods + 1, topics)?,
            word_slots: reader.sparse("word_slots", words, periods + 1)?,
            cells: reader.sparse("cells", words, (periods + 1) * topics)?,
            word_squares: reader.amounts("word_squares", words)?,
            length_squares: totals[0],
            log_likelihood: totals[1],
        })
    }
}

impl Sums {
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut writer;
        match self {
            Self::Counts(sums) => {
                writer = Writer::new(&Shape {
                    words: sums.cells.rows(),
                    topics: sums.sizes.columns(),
                    periods: sums.sizes.rows() - 1,
                });
                sums.write(&mut writer);
            }
            Self::Spread(Spread { cells, size_squares, shares, .. }, found) => {
                writer = Writer::new(&Shape {
                    words: cells.rows(),
                    topics: size_squares.columns(),
                    periods: size_squares.rows(),
                });
                writer.sparse("spread", cells);
                writer.matrix("size_squares", size_squares);
                writer.array("lengths", shares.lengths.as_flattened());
                writer.array("counts", shares.counts.as_flattened());
                found.write(&mut writer);
            }
        }
        writer.into_bytes(MESSAGE)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let reader = Reader::open(MESSAGE, bytes)?;
        let Shape { words, topics, periods } = reader.header()?;
        if !reader.has("spread.values") {
            return Statistics::read(&reader, words, topics, periods).map(Self::Counts);
        }
        let (lengths, counts): (Vec<f64>, Vec<f64>) = (reader.array("lengths")?, reader.array("counts")?);
        let spread = Spread {
            cells: reader.sparse("spread", words, periods * topics)?,
            size_squares: reader.matrix("size_squares", periods, topics)?,
            shares: Moments {
                lengths: lengths.as_chunks().0.to_vec(),
                counts: counts.as_chunks().0.to_vec(),
            },
            breadths: Vec::new(),
        };
        Ok(Self::Spread(spread, Cooccurrence::read(&reader, topics)?))
    }
}
