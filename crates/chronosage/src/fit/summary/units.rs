//! The independent units of a corpus: rows, or the groups that rows belong to.

use rayon::prelude::*;

use super::trends::Moments;
use crate::corpus::Corpus;
use crate::math::{Accumulator, Matrix, SparseRows};

/// Each part has its own sums. Their number does not depend on the threads, so neither does the rounding.
const MOST_PARTS: usize = 64;

/// The dated rows with words, a unit after another.
pub struct Units {
    pub rows: Vec<u32>,
    /// For each of `rows`, its unit and its slot.
    pub places: Vec<(u32, u32)>,
    /// n[u,k]; empty for a unit of one row, which has that row's.
    pub sizes: SparseRows,
    /// Σ n²: periods x topics.
    pub size_squares: Matrix,
    pub shares: Moments,
}

/// The same for some whole groups.
struct Part {
    places: Vec<(u32, u32)>,
    sizes: SparseRows,
    squares: Vec<f64>,
    shares: Moments,
}

impl Units {
    /// `counts` are n[d,k] by row.
    pub fn new(corpus: &Corpus, counts: &SparseRows, topics: usize) -> Self {
        let periods = corpus.periods.len();
        let is_used = |&row: &u32| {
            (corpus.slots[row as usize] as usize) < periods && !corpus.bags.row(row as usize).is_empty()
        };
        let mut rows: Vec<u32> = (0..corpus.bags.rows() as u32).into_par_iter().filter(is_used).collect();
        // Groups come first and stay together; lone rows follow in period order.
        rows.par_sort_by_key(|&row| {
            (corpus.units[row as usize].min(corpus.census.groups as u32), corpus.slots[row as usize])
        });
        let (size, mut runs, mut rest) =
            (rows.len().div_ceil(MOST_PARTS).max(periods * topics), Vec::new(), &rows[..]);
        while let Some(&last) = rest[..size.min(rest.len())].last() {
            let more = rest.iter().skip(size).take_while(|&&row| is_together(corpus, row, last)).count();
            runs.extend(rest.split_off(..size.min(rest.len()) + more));
        }
        let parts: Vec<Part> = runs.par_iter().map(|rows| Part::new(corpus, rows, counts, topics)).collect();

        let (mut places, mut shares, mut first) =
            (Vec::with_capacity(rows.len()), Moments::new(periods, topics), 0);
        for part in &parts {
            places.extend(part.places.iter().map(|&(unit, slot)| (first + unit, slot)));
            shares.merge(&part.shares);
            first += part.sizes.rows() as u32;
        }
        let square = |period, topic| {
            parts.iter().map(|part| part.squares[period * topics + topic]).sum::<f64>() as f32
        };
        let size_squares = Matrix::from_fn(periods, topics, square);
        let sizes = SparseRows::stack(parts.into_iter().map(|part| part.sizes).collect());
        Self { rows, places, sizes, size_squares, shares }
    }
}

fn is_together(corpus: &Corpus, row: u32, other: u32) -> bool {
    corpus.units[row as usize] == corpus.units[other as usize]
}

impl Part {
    fn new(corpus: &Corpus, rows: &[u32], counts: &SparseRows, topics: usize) -> Self {
        let periods = corpus.periods.len();
        let (mut places, mut sizes) = (Vec::new(), SparseRows::default());
        let (mut squares, mut shares) = (vec![0.0; periods * topics], Moments::new(periods, topics));
        let (mut sums, mut cells, mut by_period) = (Accumulator::new(topics), Vec::new(), Vec::new());
        let slot = |row: u32| corpus.slots[row as usize];
        for group in rows.chunk_by(|&a, &b| is_together(corpus, a, b)) {
            by_period.clear();
            by_period.extend(group.chunk_by(|&a, &b| slot(a) == slot(b)));
            // A group that is there most of the time, such as a journal, is a source of change and not of noise.
            for unit in by_period.chunks(if 2 * by_period.len() > periods { 1 } else { by_period.len() }) {
                cells.clear();
                for rows in unit {
                    let (period, first) = (slot(rows[0]) as usize, cells.len());
                    rows.iter()
                        .flat_map(|&row| counts.row(row as usize).iter())
                        .for_each(|(topic, count)| sums.add(topic, count));
                    cells.extend(sums.drain().map(|(topic, count)| (period, topic, count)));
                    let length = rows.iter().map(|&row| corpus.bags.row(row as usize).sum()).sum();
                    shares.add(period, length, cells[first..].iter().map(|cell| (cell.1, cell.2)));
                    places.extend(rows.iter().map(|&row| (sizes.rows() as u32, slot(row))));
                }
                cells.iter().for_each(|&(_, topic, count)| sums.add(topic, count));
                for &(period, topic, count) in &cells {
                    squares[period * topics + topic] += f64::from(count * sums.get(topic));
                }
                if matches!(unit, [[_]]) {
                    sums.clear();
                }
                sizes.push_row(sums.drain());
            }
        }
        Self { places, sizes, squares, shares }
    }
}
