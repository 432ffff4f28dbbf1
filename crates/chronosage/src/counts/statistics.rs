//! Expected counts, as the E-step returns them.

use crate::archive::{Reader, Writer};
use crate::corpus::Grid;
use crate::error::Result;
use crate::math::{Matrix, SparseRows};

/// Those of two sets of documents add up to those of both.
#[derive(Clone, Debug, PartialEq)]
pub struct Statistics {
    pub grid: Grid,
    /// n[w,k]: words x topics.
    pub word_topics: Matrix,
    /// n[t,k]: slots x topics.
    pub sizes: Matrix,
    /// n[t,w]: words x slots.
    pub word_slots: SparseRows,
    /// The larger n[t,k,w]: words x cells.
    pub cells: SparseRows,
    /// For each word, the sum over documents of its squared count.
    pub word_squares: Vec<f32>,
    /// The sum of the documents' squared lengths.
    pub length_squares: f64,
    /// As the rule of the pass defines it.
    pub log_likelihood: f64,
}

impl Statistics {
    pub fn words(&self) -> usize {
        self.word_squares.len()
    }

    pub fn tokens(&self) -> f64 {
        self.sizes.column_sums().iter().sum()
    }

    /// Adds those of other documents.
    pub fn add(&mut self, other: &Self) {
        self.word_topics.add(&other.word_topics);
        self.sizes.add(&other.sizes);
        self.word_slots = self.word_slots.plus(&other.word_slots);
        self.cells = self.cells.plus(&other.cells);
        self.word_squares.iter_mut().zip(&other.word_squares).for_each(|(sum, square)| *sum += square);
        self.length_squares += other.length_squares;
        self.log_likelihood += other.log_likelihood;
    }

    /// Makes topic `order[i]` topic `i`.
    pub fn reorder(&mut self, order: &[usize]) {
        reorder_topics(&mut self.cells, self.grid, order);
        self.sizes = self.sizes.select_columns(order);
        self.word_topics = self.word_topics.select_columns(order);
    }

    pub fn write<'a>(&'a self, writer: &mut Writer<'a>) {
        writer.matrix("word_topics", &self.word_topics);
        writer.matrix("sizes", &self.sizes);
        writer.sparse("word_slots", &self.word_slots);
        writer.sparse("cells", &self.cells);
        writer.array("word_squares", &self.word_squares);
        writer.owned("totals", &[self.length_squares, self.log_likelihood]);
    }

    pub fn read(reader: &Reader, words: usize, grid: Grid) -> Result<Self> {
        let [length_squares, log_likelihood] = reader.array("totals")?[..] else {
            return Err(reader.inconsistent("totals"));
        };
        Ok(Self {
            grid,
            word_topics: reader.matrix("word_topics", words, grid.topics())?,
            sizes: reader.matrix("sizes", grid.all().len(), grid.topics())?,
            word_slots: reader.sparse("word_slots", words, grid.all().len())?,
            cells: reader.sparse("cells", words, grid.cells(grid.all()).len())?,
            word_squares: reader.amounts("word_squares", words)?,
            length_squares,
            log_likelihood,
        })
    }
}

/// n[k] from n[t,k], kept above zero so that it can divide.
pub fn topic_totals(sizes: &Matrix) -> Vec<f32> {
    sizes.column_sums().iter().map(|&total| total.max(1e-9) as f32).collect()
}

/// Makes topic `order[i]` topic `i`, in a table whose columns are cells or just topics.
pub fn reorder_topics(table: &mut SparseRows, grid: Grid, order: &[usize]) {
    let mut new_ids = vec![0; order.len()];
    order.iter().enumerate().for_each(|(new, &old)| new_ids[old] = new);
    table.move_columns(|cell| {
        let (slot, topic) = grid.place(cell);
        grid.cell(slot, new_ids[topic])
    });
}
