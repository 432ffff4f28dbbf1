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

use crate::math::Matrix;

/// The topic mix of each period, and its squared length.
pub struct UsualMix {
    shares: Matrix,
    squares: Vec<f32>,
}

impl UsualMix {
    /// `sizes` are n[t,k].
    pub fn new(sizes: &Matrix) -> Self {
        let totals: Vec<f32> = (0..sizes.rows()).map(|slot| sizes.values(slot).iter().sum()).collect();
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
    documents_by_slot: Vec<(usize, f32)>,
    company: Company,
}

/// What is kept of a [`Tally`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Company {
    /// The squared length of the usual mix, its product with the mean excess, and the square of that excess.
    terms: [f32; 3],
    /// Σ excess · λ, and what that would be if each document were all one topic.
    pull: [f32; 2],
}

impl<'a> Tally<'a> {
    pub fn new(usual: &'a UsualMix) -> Self {
        let mixes = vec![0.0; usual.shares.columns()];
        Self { usual, mixes, documents_by_slot: Vec::new(), company: Company::default() }
    }

    /// Adds a document: each of its topics, with its part of the word's tokens and of the other tokens.
    #[inline]
    pub fn add(&mut self, slot: usize, parts: impl Iterator<Item = (usize, f32, f32)>) {
        let (usual, Company { terms, pull }) = (self.usual.shares.values(slot), &mut self.company);
        terms[2] -= self.usual.squares[slot];
        for (topic, own, others) in parts {
            self.mixes[topic] += others;
            terms[2] -= others * (others - 2.0 * usual[topic]);
            *pull = [pull[0] + own * (others - usual[topic]), pull[1] + own * (1.0 - usual[topic])];
        }
        match self.documents_by_slot.last_mut() {
            Some(last) if last.0 == slot => last.1 += 1.0,
            _ => self.documents_by_slot.push((slot, 1.0)),
        }
    }

    pub fn finish(mut self) -> Company {
        let (mut usual, mut documents) = (vec![0.0; self.mixes.len()], 0.0);
        for (slot, count) in self.documents_by_slot {
            usual
                .iter_mut()
                .zip(self.usual.shares.values(slot))
                .for_each(|(sum, share)| *sum += count * share);
            documents += count;
        }
        if documents < 2.0 {
            return Company::default();
        }
        self.mixes.iter_mut().zip(&usual).for_each(|(mix, usual)| *mix -= usual);
        let product: f32 = self.mixes.iter().zip(&usual).map(|(excess, usual)| excess * usual).sum();
        // Each document's product with itself has been taken out, which leaves the square unbiased.
        let excess = (square(&self.mixes) + self.company.terms[2]) / (documents * (documents - 1.0));
        let pairs = documents * documents;
        Company { terms: [square(&usual) / pairs, product / pairs, excess], ..self.company }
    }
}

/// Each word's breadth; 0 where its documents cannot tell.
pub fn breadths(words: &[Company], topics: usize) -> Vec<f32> {
    let [seen, most] = [0, 1].map(|part| words.iter().map(|word| f64::from(word.pull[part])).sum::<f64>());
    let cohesion = (seen / most) as f32;
    let breadth =
        |&Company { terms: [usual, product, excess], .. }: &Company| match cohesion > 0.0 && usual > 0.0 {
            true => 1.0 / (usual + (2.0 * product + excess / cohesion) / cohesion).max(1.0 / topics as f32),
            false => 0.0,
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
            tally.add(period, (0..TOPICS).map(part).filter(|part| part.2 > 0.0));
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
