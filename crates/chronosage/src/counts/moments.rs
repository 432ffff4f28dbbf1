//! How a topic's share varies between the units of a slot.

use crate::archive::{Reader, Writer};
use crate::corpus::{Grid, Slot};
use crate::error::Result;

/// Sums over units, with `n` a topic's tokens in a unit and `l` the unit's length.
#[derive(Clone, Debug, PartialEq)]
pub struct Moments {
    pub grid: Grid,
    /// By dated slot: Σ l, Σ l².
    pub lengths: Vec<[f64; 2]>,
    /// By dated cell: Σ n, Σ n², Σ n l.
    pub counts: Vec<[f64; 3]>,
}

impl Moments {
    pub fn new(grid: Grid) -> Self {
        let lengths = vec![[0.0; 2]; grid.dated().len()];
        let counts = vec![[0.0; 3]; grid.cells(grid.dated()).len()];
        Self { grid, lengths, counts }
    }

    pub fn write<'a>(&'a self, writer: &mut Writer<'a>) {
        writer.array("unit_lengths", self.lengths.as_flattened());
        writer.array("unit_counts", self.counts.as_flattened());
    }

    pub fn read(reader: &Reader, grid: Grid) -> Result<Self> {
        let lengths = read_sums(reader, "unit_lengths", grid.dated().len())?;
        let counts = read_sums(reader, "unit_counts", grid.cells(grid.dated()).len())?;
        Ok(Self { grid, lengths, counts })
    }

    /// Adds the sums over other units.
    pub fn merge(&mut self, other: &Self) {
        let sums = self.lengths.as_flattened_mut().iter_mut().chain(self.counts.as_flattened_mut());
        let terms = other.lengths.as_flattened().iter().chain(other.counts.as_flattened());
        sums.zip(terms).for_each(|(sum, term)| *sum += term);
    }

    /// Adds a unit, with its tokens of each topic.
    pub fn add(&mut self, slot: Slot, length: f32, counts: impl Iterator<Item = (usize, f32)>) {
        let length = f64::from(length);
        let [lengths, length_squares] = &mut self.lengths[slot.index()];
        *lengths += length;
        *length_squares += length * length;
        for (topic, count) in counts {
            let count = f64::from(count);
            let [sum, squares, products] = &mut self.counts[self.grid.cell(slot, topic)];
            *sum += count;
            *squares += count * count;
            *products += count * length;
        }
    }
}

fn read_sums<const N: usize>(reader: &Reader, name: &str, len: usize) -> Result<Vec<[f64; N]>> {
    let sums: Vec<f64> = reader.array(name)?;
    reader.require(name, sums.len() == len * N && sums.iter().all(|sum| sum.is_finite()))?;
    Ok(sums.as_chunks().0.to_vec())
}
