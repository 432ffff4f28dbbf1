//! The texts as a fit sees them: bags of words, each in a slot and a unit of evidence.

use std::borrow::Cow;

use super::levels::Levels;
use super::strata::{Axis, Grid, Slot, Stratum};
use crate::math::SparseRows;

/// All the documents of a corpus, or a part of them. A document is a row or, if the rows were split, a passage.
#[derive(Clone, Debug)]
pub struct Documents {
    /// Documents x words.
    pub bags: SparseRows,
    pub slots: Vec<Slot>,
    pub levels: Levels,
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

    /// The same documents with other words. The counts of the whole corpus stay.
    pub fn with_bags(&self, bags: SparseRows) -> Self {
        Self {
            tokens: bags.parts().2.iter().map(|&count| count as u64).sum(),
            bags,
            slots: self.slots.clone(),
            levels: self.levels.clone(),
            units: self.units.clone(),
            shared_units: self.shared_units,
            word_counts: self.word_counts.clone(),
        }
    }

    #[inline(always)]
    pub fn stratum(&self, document: usize) -> Stratum {
        Stratum { slot: self.slots[document], level: self.levels.get(document) }
    }

    /// Each one's slot in [`Grid::on`] an axis.
    pub fn slots_on(&self, axis: Axis, grid: Grid) -> Cow<'_, [Slot]> {
        match axis {
            Axis::Time => Cow::Borrowed(&self.slots),
            Axis::Strata => (0..self.len()).map(|document| grid.number(self.stratum(document))).collect(),
        }
    }

    /// Those that have a word.
    pub fn usable(&self) -> impl Iterator<Item = usize> {
        (0..self.len()).filter(|&document| !self.bags.row(document).is_empty())
    }

    /// For each word, how many of these documents have it.
    pub fn document_frequencies(&self) -> Vec<u32> {
        let mut frequencies = vec![0; self.words()];
        self.bags.parts().1.iter().for_each(|&word| frequencies[word as usize] += 1);
        frequencies
    }

    /// Each word's share of the whole corpus.
    pub fn frequencies(&self) -> Vec<f32> {
        let tokens: f64 = self.word_counts.iter().copied().map(f64::from).sum();
        self.word_counts.iter().map(|&count| (f64::from(count) / tokens) as f32).collect()
    }
}
