//! How many topics a word keeps company with.
//!
//! A fit tends to file a word that every topic uses, such as a date, under one catch-all topic, so its counts by
//! topic make it look narrow. The other words of its documents are not misled. If a word's tokens come from the
//! topics in proportions f, the rest of their documents have the mix
//!
//! ```text
//! usual + cohesion · (f − usual)
//! ```
//!
//! where `usual` is the period's mix. That gives f, and the breadth is 1 / Σ f².

use crate::corpus::Slot;
use crate::math::Matrix;

/// The topic mix of each period, and its squared length.
pub struct UsualMix {
    shares: Matrix,
    squares: Vec<f32>,
}

impl UsualMix {
    /// `sizes` are n[t,k].
    pub fn new(sizes: &Matrix) -> Self {
        let totals = sizes.row_sums();
        let share = |slot: usize, topic: usize| sizes.values(slot)[topic] / totals[slot].max(1e-9);
        let shares = Matrix::from_fn(sizes.rows(), sizes.columns(), share);
        Self { squares: (0..sizes.rows()).map(|slot| square(shares.values(slot))).collect(), shares }
    }
}

fn square(values: &[f32]) -> f32 {
    values.iter().map(|value| value * value).sum()
}

/// Sums over the documents that hold one word. A document's excess is its other words' mix less the usual one.
pub struct Tally<'a> {
    usual: &'a UsualMix,
    mixes: Vec<f32>,
    documents_by_slot: Vec<(Slot, f32)>,
    /// Less the sum of each document's squared excess.
    own_squares: f32,
    pull: Pull,
}

/// How far a word's tokens draw their documents' other words to their own topics.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Pull {
    /// Σ excess · λ
    seen: f32,
    /// What that would be if each document were all one topic.
    most: f32,
}

/// What is kept of a [`Tally`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Company {
    /// The squared length of the usual mix, its product with the mean excess, and the square of that excess.
    usual_square: f32,
    product: f32,
    excess_square: f32,
    pull: Pull,
}

impl<'a> Tally<'a> {
    pub fn new(usual: &'a UsualMix) -> Self {
        let mixes = vec![0.0; usual.shares.columns()];
        Self { usual, mixes, documents_by_slot: Vec::new(), own_squares: 0.0, pull: Pull::default() }
    }

    /// Adds a document: each of its topics, with its part of the word's tokens and of the other tokens.
    #[inline]
    pub fn add(&mut self, slot: Slot, parts: impl Iterator<Item = (usize, f32, f32)>) {
        let usual = self.usual.shares.values(slot.index());
        self.own_squares -= self.usual.squares[slot.index()];
        for (topic, own, others) in parts {
            self.mixes[topic] += others;
            self.own_squares -= others * (others - 2.0 * usual[topic]);
            self.pull.seen += own * (others - usual[topic]);
            self.pull.most += own * (1.0 - usual[topic]);
        }
        match self.documents_by_slot.last_mut() {
            Some(last) if last.0 == slot => last.1 += 1.0,
            _ => self.documents_by_slot.push((slot, 1.0)),
        }
    }

    pub fn finish(self) -> Company {
        let mut usual = vec![0.0; self.mixes.len()];
        let mut documents = 0.0;
        for (slot, count) in self.documents_by_slot {
            let shares = self.usual.shares.values(slot.index());
            usual.iter_mut().zip(shares).for_each(|(sum, share)| *sum += count * share);
            documents += count;
        }
        if documents < 2.0 {
            return Company::default();
        }
        let mut excess = self.mixes;
        excess.iter_mut().zip(&usual).for_each(|(mix, usual)| *mix -= usual);
        let product: f32 = excess.iter().zip(&usual).map(|(excess, usual)| excess * usual).sum();
        let pairs = documents * documents;
        Company {
            usual_square: square(&usual) / pairs,
            product: product / pairs,
            // Each document's product with itself is taken out, which leaves the square unbiased.
            excess_square: (square(&excess) + self.own_squares) / (documents * (documents - 1.0)),
            pull: self.pull,
        }
    }
}

/// Each word's breadth; 0 where its documents cannot tell.
pub fn breadths(words: &[Company], topics: usize) -> Vec<f32> {
    let seen: f64 = words.iter().map(|word| f64::from(word.pull.seen)).sum();
    let most: f64 = words.iter().map(|word| f64::from(word.pull.most)).sum();
    let cohesion = (seen / most) as f32;
    let breadth = |word: &Company| {
        let squares = word.usual_square + (2.0 * word.product + word.excess_square / cohesion) / cohesion;
        let can_tell = cohesion > 0.0 && word.usual_square > 0.0;
        if can_tell { 1.0 / squares.max(1.0 / topics as f32) } else { 0.0 }
    };
    words.iter().map(breadth).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::random::Stream;

    const TOPICS: usize = 8;

    /// A word whose tokens come evenly from the first topics, in documents that are in part about the same topic
    /// and otherwise about one drawn from the period's mix.
    fn company(usual: &UsualMix, topics: usize, documents: usize, cohesion: f32) -> Company {
        let mut stream = Stream::new(3, topics);
        let mut tally = Tally::new(usual);
        for document in 0..documents {
            let period = 2 * document / documents;
            let own = document % topics;
            let other = if period == 0 { stream.below(TOPICS) } else { stream.below(TOPICS / 2) };
            let part = |topic: usize| {
                let others =
                    cohesion * f32::from(topic == own) + (1.0 - cohesion) * f32::from(topic == other);
                (topic, f32::from(topic == own), others)
            };
            tally.add(Slot::at(period), (0..TOPICS).map(part).filter(|part| part.2 > 0.0));
        }
        tally.finish()
    }

    /// In the second period half of the topics are absent.
    fn usual() -> UsualMix {
        UsualMix::new(&Matrix::from_fn(2, TOPICS, |period, topic| {
            f32::from(period == 0 || topic < TOPICS / 2)
        }))
    }

    #[test]
    fn the_planted_number_of_topics_is_found_however_loose_the_documents() {
        for cohesion in [0.4, 0.9] {
            let planted = [1, 2, 4, 8];
            let words = planted.map(|topics| company(&usual(), topics, 4000, cohesion));
            for (found, planted) in breadths(&words, TOPICS).into_iter().zip(planted) {
                assert!((found / planted as f32 - 1.0).abs() < 0.1, "{found} for {planted} at {cohesion}");
            }
        }
    }

    #[test]
    fn one_document_cannot_tell() {
        let words = [company(&usual(), 1, 1, 0.5), company(&usual(), 2, 100, 0.5)];
        assert_eq!(breadths(&words, TOPICS)[0], 0.0);
    }
}
