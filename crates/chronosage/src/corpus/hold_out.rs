//! Keeping a tenth of a corpus back, to see how well a model predicts it.

use super::Corpus;
use crate::math::SparseRows;
use crate::math::random::Stream;

const ONE_IN: usize = 10;
/// With fewer groups than this, whole ones would make too rough a sample.
const LEAST_UNITS: usize = 50;

impl Corpus {
    /// The corpus with some rows emptied, and the bags taken from them. A word's last tokens stay, so that every
    /// model knows it.
    pub(crate) fn hold_out(&self, seed: u64) -> (Self, SparseRows) {
        let by_row: Vec<u32> = (0..self.bags.rows() as u32).collect();
        let count = |units: &[u32]| units.iter().max().map_or(0, |&last| last as usize + 1);
        let units = if count(&self.units) >= LEAST_UNITS { &self.units } else { &by_row };
        let mut lots: Vec<usize> = (0..count(units)).collect();
        Stream::new(seed, usize::MAX).shuffle(&mut lots);
        let (mut rest, mut held) =
            (Self { bags: SparseRows::default(), ..self.clone() }, SparseRows::default());
        for (bag, &unit) in self.bags.iter().zip(units) {
            let is_drawn = lots[unit as usize] % ONE_IN == ONE_IN - 1;
            for (word, count) in bag.iter() {
                if is_drawn && rest.word_counts[word] > count as u32 {
                    rest.word_counts[word] -= count as u32;
                    rest.census.tokens -= count as u64;
                    held.push(word, count);
                } else {
                    rest.bags.push(word, count);
                }
            }
            held.end_row();
            rest.bags.end_row();
        }
        (rest, held)
    }
}
