//! The texts as a fit sees them: bags of words, each in a slot and a unit of evidence.

use std::borrow::Cow;

use super::levels::Levels;
use super::strata::{Axis, Grid, Slot, Stratum};
use crate::math::random::Stream;
use crate::math::{SparseRow, SparseRows};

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

    /// With each token kept by chance. `chance` gets a document, and gives that of each of its words.
    pub fn thinned<Chance: Fn(usize) -> f32>(
        &self,
        mut stream: Stream,
        chance: impl Fn(usize) -> Chance,
    ) -> Self {
        let mut bags = SparseRows::default();
        for (document, bag) in self.bags.iter().enumerate() {
            let chance = chance(document);
            let thin = |(word, count): (usize, f32)| {
                let [lot] = stream.uniforms();
                (word, (count * chance(word) + lot).floor().min(count))
            };
            bags.push_row(bag.iter().map(thin).filter(|entry| entry.1 > 0.0));
        }
        self.with_bags(bags)
    }

    /// With the others emptied.
    pub fn only(&self, is_kept: impl Fn(usize) -> bool) -> Self {
        let bag =
            |document: usize| if is_kept(document) { self.bags.row(document) } else { SparseRow::default() };
        self.with_bags(SparseRows::from_rows((0..self.len()).map(&bag)))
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

    /// Of those that have a word, rising.
    pub fn distinct_units(&self) -> Vec<u32> {
        let mut units: Vec<u32> = self.usable().map(|document| self.units[document]).collect();
        units.sort_unstable();
        units.dedup();
        units
    }

    /// For each document, its unit's place in a shuffle of [`Self::distinct_units`].
    pub fn unit_lots(&self, mut stream: Stream) -> Vec<Option<usize>> {
        let units = self.distinct_units();
        let lots = stream.permutation(units.len());
        self.units.iter().map(|unit| Some(lots[units.binary_search(unit).ok()?])).collect()
    }

    /// For each word, the sum of `term` over its counts in these documents.
    pub fn word_sums(&self, term: impl Fn(f32) -> f32) -> Vec<f32> {
        self.bags.column_sums(self.words(), term)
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
