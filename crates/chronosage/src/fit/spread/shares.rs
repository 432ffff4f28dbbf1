//! The sums that say how large each topic is, and how much that varies.

use rayon::prelude::*;

use crate::corpus::{Documents, Grid, Slot};
use crate::counts::Moments;
use crate::math::{Accumulator, Matrix, SparseRows};

/// Some documents with their n[d,k], and which of them to take.
pub struct Part<'a> {
    pub documents: &'a Documents,
    /// Each one's, on the axis that is wanted.
    pub slots: &'a [Slot],
    pub counts: &'a SparseRows,
    pub is_taken: &'a (dyn Fn(usize) -> bool + Sync),
}

/// Over each unit's documents in each dated slot, whichever part they are in.
pub fn moments(parts: &[Part], grid: Grid) -> Moments {
    let mut members = Vec::new();
    for (number, Part { documents, slots, is_taken, .. }) in (0u32..).zip(parts) {
        let taken =
            documents.usable().filter(|&document| grid.is_dated(slots[document]) && is_taken(document));
        members.extend(
            taken.map(|document| (slots[document], documents.units[document], number, document as u32)),
        );
    }
    members.par_sort_unstable();
    let mut moments = Moments::new(grid);
    let mut sums = Accumulator::new(grid.topics());
    for unit in members.chunk_by(|a, b| a.0 == b.0 && a.1 == b.1) {
        let mut length = 0.0;
        for &(_, _, part, document) in unit {
            let Part { documents, counts, .. } = parts[part as usize];
            length += documents.bags.row(document as usize).sum();
            counts.row(document as usize).iter().for_each(|(topic, count)| sums.add(topic, count));
        }
        moments.add(unit[0].0, length, sums.drain());
    }
    moments
}

/// [`crate::counts::Spread::own_sizes`]
pub fn own_sizes(documents: &Documents, slots: &[Slot], counts: &SparseRows, grid: Grid) -> Matrix {
    let mut sums = vec![0.0; grid.cells(grid.dated()).len()];
    for document in documents.usable().filter(|&document| grid.is_dated(slots[document])) {
        let length = documents.bags.row(document).sum();
        let own = &mut sums[grid.cells(slots[document])];
        counts
            .row(document)
            .iter()
            .for_each(|(topic, count)| own[topic] += f64::from(count * count / length));
    }
    let cell = |slot: usize, topic: usize| sums[grid.cell(grid.dated().get(slot), topic)] as f32;
    Matrix::from_fn(grid.dated().len(), grid.topics(), cell)
}
