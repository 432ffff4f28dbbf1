//! The company that a word keeps: which others are in its documents.

use fearless_simd::Level;
use rayon::prelude::*;

use crate::corpus::Documents;
use crate::math::Block;
use crate::math::blocks::{add_scaled, dot, padded};
use crate::math::dispatch;

/// Company is counted among the commonest words, in a sample of the documents that has about this many words.
const COMPANIONS: usize = 2048;
const SAMPLED_WORDS: usize = 20_000;
/// In distinct words. All the words of longer documents keep the same company, which is that of their source.
const LONGEST: usize = 250;
/// Where two halves of a word's documents agree less than this, its company is mostly chance.
const LEAST_AGREEMENT: f32 = 0.2;

/// Documents that use certain words, from all over a corpus.
pub struct Samples<'a> {
    documents: &'a Documents,
    /// By word.
    users: Vec<Vec<u32>>,
}

/// How the companions' rates depart from those in the whole corpus. It is scaled so that its length would be 1 without
/// the noise of a sample; two words that are used alike then have a product near 1, however rare they are.
pub struct Company(Vec<Block>);

impl<'a> Samples<'a> {
    pub fn new(wanted: impl Iterator<Item = usize>, documents: &'a Documents) -> Self {
        let bags = &documents.bags;
        let mut users: Vec<Option<Vec<u32>>> = vec![None; documents.words()];
        wanted.for_each(|word| users[word] = Some(Vec::new()));
        for (document, bag) in (0..).zip(bags.iter()) {
            bag.iter().for_each(|(word, _)| users[word].iter_mut().for_each(|users| users.push(document)));
        }
        let thin = |users: Option<Vec<u32>>| {
            let users = users.unwrap_or_default();
            let words: usize = users.iter().map(|&document| bags.row(document as usize).len()).sum();
            users.into_iter().step_by(words.div_ceil(SAMPLED_WORDS).max(1)).collect()
        };
        Self { documents, users: users.into_par_iter().map(thin).collect() }
    }

    /// Each companion's share of the corpus, with none for those that are `left_out`.
    pub fn usual_company(&self, left_out: impl Iterator<Item = usize>) -> Vec<f32> {
        // A corpus numbers its words from the commonest.
        let mut counts: Vec<f32> =
            self.documents.word_counts.iter().take(COMPANIONS).map(|&count| count as f32).collect();
        left_out.filter(|&word| word < COMPANIONS).for_each(|word| counts[word] = 0.0);
        let total = counts.iter().sum::<f32>().max(1.0);
        counts.iter().map(|count| count / total).collect()
    }

    /// None if its documents are too few or too long to tell.
    pub fn company(&self, word: usize, usual: &[f32], level: Level) -> Option<Company> {
        let lengths =
            self.users[word].iter().map(|&document| self.documents.bags.row(document as usize).len());
        if lengths.sum::<usize>() > LONGEST * self.users[word].len() {
            return None;
        }
        let [mut sum, other] =
            [0, 1].map(|half| self.departures(self.users[word].iter().skip(half).step_by(2), usual));
        dispatch!(level, simd => {
            let agreed = dot(simd, &sum, &other);
            if agreed <= LEAST_AGREEMENT * dot(simd, &sum, &sum).midpoint(dot(simd, &other, &other)) {
                return None;
            }
            add_scaled(simd, &mut sum, 1.0, &other);
            let mut scaled = vec![Block::default(); sum.len()];
            add_scaled(simd, &mut scaled, 0.5 / agreed.sqrt(), &sum);
            Some(Company(scaled))
        })
    }

    /// Each in units of its own chance variation.
    fn departures<'d>(&self, documents: impl Iterator<Item = &'d u32>, usual: &[f32]) -> Vec<Block> {
        let mut counts = vec![0.0; usual.len()];
        let uses =
            documents.flat_map(|&document| self.documents.bags.row(document as usize).within(0..usual.len()));
        uses.filter(|entry| usual[entry.0] > 0.0).for_each(|(word, count)| counts[word] += count);
        let total: f32 = counts.iter().sum();
        let departure = |(count, &usual): (&f32, &f32)| {
            if usual * total > 0.0 { (count / total - usual) / usual.sqrt() } else { 0.0 }
        };
        padded(&Vec::from_iter(counts.iter().zip(usual).map(departure)))
    }
}

impl Company {
    pub fn likeness(&self, other: &Self, level: Level) -> f32 {
        dispatch!(level, simd => dot(simd, &self.0, &other.0)).min(1.0)
    }
}
