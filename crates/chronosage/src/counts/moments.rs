//! How a topic's share varies between the units of a slot.

use crate::corpus::{Grid, Slot};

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
