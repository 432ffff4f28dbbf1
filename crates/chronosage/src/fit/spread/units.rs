//! The independent units of a corpus: documents, or the groups that they belong to.

use rayon::prelude::*;

use crate::corpus::{Documents, Grid, Slot};
use crate::math::{Accumulator, Matrix, SparseRows};

/// Each part has its own sums. Their number does not depend on the threads, so neither does the rounding.
const MOST_PARTS: usize = 64;

#[derive(Clone, Copy)]
pub struct Place {
    pub unit: u32,
    pub slot: Slot,
    /// The level, which the slot need not tell.
    pub level: Option<u16>,
}

pub struct Units {
    /// The dated documents with words, a unit after another.
    pub documents: Vec<u32>,
    /// For each of those.
    pub places: Vec<Place>,
    /// n[u,k]; empty for a unit of one document, which has that document's.
    pub sizes: SparseRows,
    /// Σ n²: dated slots x topics.
    pub size_squares: Matrix,
    /// Each unit's tokens, and the sum of their squares by dated slot.
    pub lengths: Vec<f32>,
    pub length_squares: Vec<f32>,
}

/// The same for some whole groups.
struct Part {
    places: Vec<Place>,
    sizes: SparseRows,
    /// By dated cell.
    squares: Vec<f64>,
    lengths: Vec<f32>,
    length_squares: Vec<f64>,
    grid: Grid,
}

impl Units {
    /// `counts` are n[d,k].
    pub fn new(all: &Documents, slots: &[Slot], counts: &SparseRows, grid: Grid) -> Self {
        let is_used = |&at: &u32| grid.is_dated(slots[at as usize]) && !all.bags.row(at as usize).is_empty();
        let mut documents: Vec<u32> = (0..all.len() as u32).into_par_iter().filter(is_used).collect();
        // Groups come first and stay together; lone documents follow in period order.
        documents
            .par_sort_by_key(|&at| (all.units[at as usize].min(all.shared_units as u32), slots[at as usize]));
        let least = documents.len().div_ceil(MOST_PARTS).max(grid.cells(grid.dated()).len());
        let runs = whole_groups(all, &documents, least);
        let parts: Vec<Part> = runs.par_iter().map(|run| Part::new(all, slots, run, counts, grid)).collect();

        let mut places = Vec::with_capacity(documents.len());
        let mut earlier_units = 0;
        for part in &parts {
            places
                .extend(part.places.iter().map(|&place| Place { unit: earlier_units + place.unit, ..place }));
            earlier_units += part.sizes.rows() as u32;
        }
        let size_squares = Matrix::from_fn(grid.dated().len(), grid.topics(), |slot, topic| {
            let cell = grid.cell(Slot::at(slot), topic);
            parts.iter().map(|part| part.squares[cell]).sum::<f64>() as f32
        });
        let lengths = parts.iter().flat_map(|part| &part.lengths).copied().collect();
        let length_square =
            |slot: usize| parts.iter().map(|part| part.length_squares[slot]).sum::<f64>() as f32;
        let length_squares = grid.dated().indexes().map(length_square).collect();
        let sizes = SparseRows::stack(parts.into_iter().map(|part| part.sizes).collect());
        Self { documents, places, sizes, size_squares, lengths, length_squares }
    }
}

/// Cuts documents into runs of at least this many, but for the last, without parting a group.
fn whole_groups<'a>(all: &Documents, mut rest: &'a [u32], least: usize) -> Vec<&'a [u32]> {
    let mut runs = Vec::new();
    while !rest.is_empty() {
        let size = least.min(rest.len());
        let more = rest[size..].iter().take_while(|&&next| is_together(all, next, rest[size - 1])).count();
        runs.extend(rest.split_off(..size + more));
    }
    runs
}

fn is_together(all: &Documents, document: u32, other: u32) -> bool {
    all.units[document as usize] == all.units[other as usize]
}

impl Part {
    fn new(all: &Documents, slots: &[Slot], documents: &[u32], counts: &SparseRows, grid: Grid) -> Self {
        let squares = vec![0.0; grid.cells(grid.dated()).len()];
        let mut part = Self {
            places: Vec::new(),
            sizes: SparseRows::default(),
            squares,
            lengths: Vec::new(),
            length_squares: vec![0.0; grid.dated().len()],
            grid,
        };
        let mut room = Room { sums: Accumulator::new(grid.topics()), cells: Vec::new(), lengths: Vec::new() };
        let mut by_slot = Vec::new();
        for group in documents.chunk_by(|&a, &b| is_together(all, a, b)) {
            by_slot.clear();
            by_slot.extend(group.chunk_by(|&a, &b| slots[a as usize] == slots[b as usize]));
            // A group that is there most of the time, such as a journal, is a source of change and not of noise.
            let is_lasting = 2 * by_slot.len() > grid.periods();
            for unit in by_slot.chunks(if is_lasting { 1 } else { by_slot.len() }) {
                part.add_unit(all, slots, unit, counts, &mut room);
            }
        }
        part
    }

    /// `unit` has its documents in each of its slots.
    fn add_unit(
        &mut self,
        all: &Documents,
        slots: &[Slot],
        unit: &[&[u32]],
        counts: &SparseRows,
        Room { sums, cells, lengths }: &mut Room,
    ) {
        let number = self.sizes.rows() as u32;
        cells.clear();
        lengths.clear();
        for documents in unit {
            let slot = slots[documents[0] as usize];
            let mut length = 0.0;
            for &document in *documents {
                counts.row(document as usize).iter().for_each(|(topic, count)| sums.add(topic, count));
                length += all.bags.row(document as usize).sum();
                self.places.push(Place {
                    unit: number,
                    slot,
                    level: all.levels.get(document as usize).map(|level| level as u16),
                });
            }
            cells.extend(sums.drain().map(|(topic, count)| (slot, topic, count)));
            lengths.push((slot, length));
        }
        let whole: f32 = lengths.iter().map(|entry| entry.1).sum();
        lengths
            .iter()
            .for_each(|&(slot, length)| self.length_squares[slot.index()] += f64::from(length * whole));
        self.lengths.push(whole);
        cells.iter().for_each(|&(_, topic, count)| sums.add(topic, count));
        for &(slot, topic, count) in &*cells {
            self.squares[self.grid.cell(slot, topic)] += f64::from(count * sums.get(topic));
        }
        if matches!(unit, [[_]]) {
            sums.clear();
        }
        self.sizes.push_row(sums.drain());
    }
}

/// Reused from unit to unit.
struct Room {
    sums: Accumulator,
    /// The unit's tokens by slot and topic.
    cells: Vec<(Slot, usize, f32)>,
    lengths: Vec<(Slot, f32)>,
}
