//! Keeping a tenth of a corpus back, to see how well a model predicts it.

use super::documents::Documents;
use super::prepared::Corpus;
use crate::math::SparseRows;
use crate::math::random::Stream;

const ONE_IN: usize = 10;
/// With fewer groups than this, whole ones would make too rough a sample.
const LEAST_UNITS: usize = 50;

impl Corpus {
    /// The corpus with some documents emptied, and the bags taken from them. A word's last tokens stay, so that every
    /// model knows it.
    pub(crate) fn hold_out(&self, seed: u64) -> (Self, SparseRows) {
        let mut rest = self.clone();
        let Documents { bags, tokens, word_counts, .. } = &mut rest.documents;
        let mut held = SparseRows::default();
        bags.clear();
        for (bag, is_drawn) in self.documents.bags.iter().zip(draw(&self.documents, seed)) {
            for (word, count) in bag.iter() {
                if is_drawn && word_counts[word] > count as u32 {
                    word_counts[word] -= count as u32;
                    *tokens -= count as u64;
                    held.push(word, count);
                } else {
                    bags.push(word, count);
                }
            }
            held.end_row();
            bags.end_row();
        }
        rest.outline.census.tokens = *tokens;
        (rest, held)
    }
}

/// Whether each document is held back.
fn draw(documents: &Documents, seed: u64) -> Vec<bool> {
    let each_alone: Vec<u32> = (0..documents.len() as u32).collect();
    let count = |units: &[u32]| units.iter().max().map_or(0, |&last| last as usize + 1);
    let units = if count(&documents.units) >= LEAST_UNITS { &documents.units } else { &each_alone };
    let mut lots: Vec<usize> = (0..count(units)).collect();
    Stream::new(seed, usize::MAX).shuffle(&mut lots);
    units.iter().map(|&unit| lots[unit as usize] % ONE_IN == ONE_IN - 1).collect()
}
