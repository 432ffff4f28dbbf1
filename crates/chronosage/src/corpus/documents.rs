//! The texts as a fit sees them: bags of words, each in a slot and a unit of evidence.

use super::strata::Slot;
use crate::math::SparseRows;

/// All the documents of a corpus, or a part of them. A document is a row or, if the rows were split, a passage.
#[derive(Clone, Debug)]
pub struct Documents {
    /// Documents x words.
    pub bags: SparseRows,
    pub slots: Vec<Slot>,
    /// Each one's unit of evidence: its group, or else a number of its own.
    pub units: Vec<u32>,
    /// The units below this number may have documents that are not neighbours.
    pub shared_units: usize,
    /// In these bags.
    pub tokens: u64,
    /// Each word's tokens in the whole corpus, with copies counted once.
    pub word_counts: Vec<u32>,
}

impl Documents {
    pub fn len(&self) -> usize {
        self.bags.rows()
    }

    pub fn words(&self) -> usize {
        self.word_counts.len()
    }

    /// Those that have a word.
    pub fn usable(&self) -> impl Iterator<Item = usize> {
        (0..self.len()).filter(|&document| !self.bags.row(document).is_empty())
    }

    /// Each word's share of the whole corpus.
    pub fn frequencies(&self) -> Vec<f32> {
        let tokens: f64 = self.word_counts.iter().copied().map(f64::from).sum();
        self.word_counts.iter().map(|&count| (f64::from(count) / tokens) as f32).collect()
    }
}
