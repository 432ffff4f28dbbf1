//! Keeping a tenth of a corpus back, to see how well a model predicts it.

use super::documents::Documents;
use super::prepared::Corpus;
use crate::math::SparseRows;
use crate::math::random::{Purpose, Stream};

const ONE_IN: usize = 10;
/// With fewer groups than this, not even two whole ones would be held back.
const LEAST_UNITS: usize = 2 * ONE_IN;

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

impl Documents {
    /// Whether whole units are held back. If not, a model can learn a source from one part and predict the other.
    pub fn has_units_to_spare(&self) -> bool {
        self.distinct_units().len() >= LEAST_UNITS.min(self.usable().count())
    }
}

/// Whether each document is held back.
fn draw(documents: &Documents, seed: u64) -> Vec<bool> {
    let mut stream = Stream::of(seed, Purpose::HoldOut);
    let lots = if documents.has_units_to_spare() {
        documents.unit_lots(stream)
    } else {
        stream.permutation(documents.len()).into_iter().map(Some).collect()
    };
    lots.iter().map(|lot| lot.is_some_and(|lot| lot % ONE_IN == ONE_IN - 1)).collect()
}
