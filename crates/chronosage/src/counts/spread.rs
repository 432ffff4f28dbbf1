//! How much counts vary between independent units: rows, or the groups that rows belong to.
//!
//! A word that one speech repeats thirty times is one piece of evidence, not thirty. For a word in a topic, with
//! c[u] its count in unit u, n[u] the topic's tokens there and b its overall rate, the variance of a count is
//! estimated by Σ (c[u] − b·n[u])², as a cluster-robust standard error is.

use super::moments::Moments;
use crate::archive::{Reader, Writer};
use crate::corpus::Grid;
use crate::error::Result;
use crate::math::{Matrix, SparseRows};

/// Sums over the dated units.
#[derive(Clone, Debug, PartialEq)]
pub struct Spread {
    /// Σ c (c − 2bn): words x dated cells.
    pub cells: SparseRows,
    /// Σ n²: dated slots x topics.
    pub size_squares: Matrix,
    /// The same two for each word in all topics together: words x dated slots, and by dated slot.
    pub words: SparseRows,
    pub length_squares: Vec<f32>,
    /// Over documents, each topic's tokens times its share of the document: dated slots x topics.
    pub own_sizes: Matrix,
    pub shares: Moments,
}

impl Spread {
    /// That of no units.
    pub fn zero(words: usize, grid: Grid) -> Self {
        let by_slot = || Matrix::zeros(grid.dated().len(), grid.topics());
        Self {
            cells: SparseRows::empty(words),
            size_squares: by_slot(),
            words: SparseRows::empty(words),
            length_squares: vec![0.0; grid.dated().len()],
            own_sizes: by_slot(),
            shares: Moments::new(grid),
        }
    }

    /// Adds that of other units.
    pub fn add(&mut self, other: &Self) {
        self.cells = self.cells.plus(&other.cells);
        self.size_squares.add(&other.size_squares);
        self.words = self.words.plus(&other.words);
        self.length_squares.iter_mut().zip(&other.length_squares).for_each(|(sum, term)| *sum += term);
        self.own_sizes.add(&other.own_sizes);
        self.shares.merge(&other.shares);
    }

    pub fn write<'a>(&'a self, writer: &mut Writer<'a>) {
        writer.sparse("spread", &self.cells);
        writer.matrix("size_squares", &self.size_squares);
        writer.sparse("word_spread", &self.words);
        writer.array("length_squares", &self.length_squares);
        writer.matrix("own_sizes", &self.own_sizes);
        self.shares.write(writer);
    }

    pub fn read(reader: &Reader, words: usize, grid: Grid) -> Result<Self> {
        let slots = grid.dated().len();
        let cells = grid.cells(grid.dated()).len();
        Ok(Self {
            cells: reader.sparse("spread", words, cells)?,
            size_squares: reader.matrix("size_squares", slots, grid.topics())?,
            words: reader.sparse("word_spread", words, slots)?,
            length_squares: reader.amounts("length_squares", slots)?,
            own_sizes: reader.matrix("own_sizes", slots, grid.topics())?,
            shares: Moments::read(reader, grid)?,
        })
    }
}
