//! Expected counts, as the E-step returns them.

use crate::archive::{Kind, Reader, Writer};
use crate::corpus::{Axis, Grid};
use crate::error::Result;
use crate::math::{Matrix, SparseRows};

const INNER: Kind = Kind { magic: b"chronosage inner", format: 1, name: "result" };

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
    /// The same on [`Grid::by_stratum`], if there are levels.
    pub by_stratum: Option<Box<Self>>,
}

impl Statistics {
    pub fn words(&self) -> usize {
        self.word_squares.len()
    }

    /// Those by stratum must have been asked for.
    pub fn on(&self, axis: Axis) -> &Self {
        self.by_stratum.as_deref().filter(|_| axis == Axis::Strata).unwrap_or(self)
    }

    pub fn tokens(&self) -> f64 {
        self.sizes.column_sums().iter().sum()
    }

    /// The weight of one token of a word: 1 if it never repeats within a document.
    pub fn token_weight(&self, word: usize) -> f32 {
        self.word_slots.row(word).sum() / self.word_squares[word].max(1.0)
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
        self.by_stratum.iter_mut().zip(&other.by_stratum).for_each(|(own, other)| own.add(other));
    }

    /// Makes topic `order[i]` topic `i`.
    pub fn reorder(&mut self, order: &[usize]) {
        reorder_topics(&mut self.cells, self.grid, order);
        self.sizes = self.sizes.select_columns(order);
        self.word_topics = self.word_topics.select_columns(order);
        self.by_stratum.iter_mut().for_each(|own| own.reorder(order));
    }

    pub fn write<'a>(&'a self, writer: &mut Writer<'a>) {
        writer.matrix("word_topics", &self.word_topics);
        writer.matrix("sizes", &self.sizes);
        writer.sparse("word_slots", &self.word_slots);
        writer.sparse("cells", &self.cells);
        writer.array("word_squares", &self.word_squares);
        writer.owned("totals", &[self.length_squares, self.log_likelihood]);
        if let Some(by_stratum) = &self.by_stratum {
            let mut inner = Writer::new(&());
            by_stratum.write(&mut inner);
            writer.owned("by_stratum", &inner.into_bytes(INNER));
        }
    }

    pub fn read(reader: &Reader, words: usize, grid: Grid) -> Result<Self> {
        let [length_squares, log_likelihood] = reader.array("totals")?[..] else {
            return Err(reader.inconsistent("totals"));
        };
        let read_inner = || {
            let bytes = reader.array("by_stratum")?;
            Self::read(&Reader::open(INNER, &bytes)?, words, grid.by_stratum()).map(Box::new)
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
            by_stratum: reader.has("by_stratum").then(read_inner).transpose()?,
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
    table.move_columns(&|cell| {
        let (slot, topic) = grid.place(cell);
        grid.cell(slot, new_ids[topic])
    });
}
