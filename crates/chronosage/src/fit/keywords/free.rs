//! The topics that have no keywords.
//!
//! Grown beside the keyword topics they would take over those, or else stay alike. So the sampler divides only
//! the tokens that went to the rests.

use super::rests::Rests;
use crate::corpus::Documents;
use crate::error::Result;
use crate::fit::checkpoint::Checkpoint;
use crate::fit::job::Job;
use crate::fit::lda;
use crate::math::random::{Purpose, Stream};
use crate::math::{Matrix, SparseRows};
use crate::model::factors::Factors;
use crate::plan::Plan;

const SWEEPS: usize = 50;
/// For each free topic. The sampler would divide fewer by chance, and one topic could then outweigh the keywords' own.
const LEAST_TOKENS: u64 = 10;
/// The part of each word that is divided by the topics' sizes alone, which keeps them no sharper than the keyword topics.
const EVEN_PART: f32 = 0.3;
/// In tokens, the same for a word that the sampler hardly saw.
const EVEN_TOKENS: f32 = 0.5;

pub struct FreeTopics {
    /// Of the rest of the text.
    pub shares: Vec<f32>,
    /// n[w,k]
    counts: Matrix,
}

impl FreeTopics {
    /// `factors` and `by_document`, which are n[d,k], are those of the last pass.
    pub fn new(
        documents: &Documents,
        factors: &Factors,
        by_document: &SparseRows,
        rests: &Rests,
        job: Job,
    ) -> Result<Self> {
        let topics = job.plan.topics - job.outline.keywords.len();
        let rest = (topics > 1).then(|| rest_of(documents, factors, by_document, rests, job.plan.seed));
        let counts = if let Some(rest) = rest.filter(|rest| rest.tokens >= LEAST_TOKENS * topics as u64) {
            let plan = Plan { topics, sweeps: SWEEPS, beta: None, ..job.plan.clone() };
            lda::sample(&rest, &plan, job.runtime, &mut Checkpoint::default())?.word_counts
        } else {
            Matrix::zeros(documents.words(), topics)
        };
        let sizes = counts.column_sums();
        let total = sizes.iter().sum::<f64>() + topics as f64;
        Ok(Self { shares: sizes.iter().map(|size| ((size + 1.0) / total) as f32).collect(), counts })
    }

    /// How a word of the rest is divided.
    pub fn parts_of(&self, word: usize) -> impl Iterator<Item = f32> {
        let counts = self.counts.values(word);
        let total = counts.iter().sum::<f32>() + EVEN_TOKENS;
        let part = move |(count, share): (&f32, &f32)| {
            EVEN_PART * share + (1.0 - EVEN_PART) * (count + EVEN_TOKENS * share) / total
        };
        counts.iter().zip(&self.shares).map(part)
    }
}

/// Keeps each token with its chance of being in a rest.
fn rest_of(
    documents: &Documents,
    factors: &Factors,
    by_document: &SparseRows,
    rests: &Rests,
    seed: u64,
) -> Documents {
    let (alpha, rest_alpha) = factors.timeless_prior().split_at(rests.named);
    let by_prior =
        |word: usize| factors.base.values(word).iter().zip(alpha).map(|(rate, alpha)| rate * alpha).sum();
    let by_prior: Vec<f32> = (0..documents.words()).map(by_prior).collect();
    let by_prior = &by_prior;

    documents.thinned(Stream::of(seed, Purpose::FreeTopics), |document| {
        let own = by_document.row(document);
        let rest = rests.of(documents.slots[document]).expect("there are free topics");
        let weight = own.get(rest) + rest_alpha[0];
        move |word| {
            let rates = factors.base.values(word);
            let of_named = by_prior[word]
                + own.within(0..rests.named).map(|(topic, size)| rates[topic] * size).sum::<f32>();
            let of_rest = weight * rates[rest];
            of_rest / (of_rest + of_named)
        }
    })
}
