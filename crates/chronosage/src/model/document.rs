//! Which topics produced the words of one document, given the model's factors.

use fearless_simd::{f32x16, prelude::*};

use super::factors::Factors;
use crate::corpus::Stratum;
use crate::math::blocks::{add_scaled, flat_mut, multiply, span, sum, zeros};
use crate::math::vector::{
    digamma_and_ln_gamma, exp, ln, normalise_logs, subtract_largest, weighted_log_sum,
};
use crate::math::{Block, LANES, SparseRow, scalar, vectorised};
use crate::settings::ModelKind;

/// All words move at once, so each takes only this much of its step; two words would otherwise swap for ever.
const STEP: f32 = 0.75;
/// Passes end when no topic's share moves by more.
const SETTLED: f32 = 0.002;
const MAX_PASSES: usize = 40;
/// How early a word's factors are fetched. A caller that knows the next document can fetch its first ones.
pub const WORDS_AHEAD: usize = 4;

/// How a document's words are shared among the topics.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub enum Rule {
    /// One pass of the paper's Eq. 5. Its likelihood is the data part of the bound.
    MeanField,
    /// Zero-order collapsed variational Bayes: each token is explained by the document's other tokens. Its
    /// likelihood is that of each token given the others.
    Collapsed { passes: usize },
    /// Naive Bayes: one topic produced them all. A document's `start`, if it has one, is its posterior.
    Mixture,
}

impl Rule {
    /// The rule for new text, and for a finished model's own rows.
    pub fn settling(model: ModelKind) -> Self {
        if model == ModelKind::NaiveBayes { Self::Mixture } else { Self::Collapsed { passes: MAX_PASSES } }
    }
}

/// One document.
#[derive(Clone, Copy)]
pub struct Document<'a> {
    pub bag: SparseRow<'a>,
    pub stratum: Stratum,
    /// Its larger n[d,k] from an earlier pass, if there was one.
    pub start: SparseRow<'a>,
}

/// Room to work on one document after another.
pub struct Solver {
    /// n[d,k] of the last document solved.
    pub counts: Vec<Block>,
    prior: Vec<Block>,
    weights: Vec<Block>,
    fresh: Vec<Block>,
    /// φ for each distinct word.
    rows: Vec<Block>,
    normalisers: Vec<Block>,
}

impl Solver {
    pub fn new(topics: usize) -> Self {
        let row = zeros(topics);
        Self {
            counts: row.clone(),
            prior: row.clone(),
            weights: row.clone(),
            fresh: row,
            rows: Vec::new(),
            normalisers: Vec::new(),
        }
    }

    /// Fills `shares` with λ: for each distinct word, a row of `width` blocks that adds up to 1. Returns the log
    /// likelihood without the period factors.
    #[inline(always)]
    pub fn solve<S: Simd>(
        &mut self,
        simd: S,
        width: usize,
        factors: &Factors,
        rule: Rule,
        document: Document,
        shares: &mut [Block],
    ) -> f64 {
        let Document { bag, stratum, start } = document;
        factors.load_prior(simd, stratum, &mut self.prior[..width]);
        self.rows.resize(self.rows.len().max(bag.len() * width), Block::default());
        self.normalisers.resize(self.normalisers.len().max(bag.len().div_ceil(LANES)), Block::default());
        let mut work = Work {
            bag,
            width,
            length: bag.sum(),
            prior: &self.prior[..width],
            counts: &mut self.counts[..width],
            weights: &mut self.weights[..width],
            fresh: &mut self.fresh[..width],
            rows: &mut self.rows[..bag.len() * width],
            normalisers: &mut self.normalisers,
            shares,
        };
        for (at, &word) in bag.columns.iter().enumerate() {
            if let Some(&later) = bag.columns.get(at + WORDS_AHEAD) {
                factors.prefetch(stratum.slot, later as usize);
            }
            factors.gather(simd, stratum, word as usize, &mut work.rows[span(width, at)]);
        }
        let rest = work.resume(start, factors.topics());
        match rule {
            Rule::MeanField => work.mean_field(simd, factors.topics(), rest),
            Rule::Collapsed { passes } => {
                work.share_by_weights(simd);
                work.collapse(simd, passes)
            }
            Rule::Mixture => work.classify(simd, start, factors.topics()),
        }
    }
}

struct Work<'a> {
    bag: SparseRow<'a>,
    width: usize,
    length: f32,
    prior: &'a [Block],
    counts: &'a mut [Block],
    weights: &'a mut [Block],
    fresh: &'a mut [Block],
    rows: &'a mut [Block],
    normalisers: &'a mut [Block],
    shares: &'a mut [Block],
}

impl Work<'_> {
    /// weights = α + n[d,·], with the tokens that `start` leaves out spread evenly. Returns each topic's part of them.
    #[inline(always)]
    fn resume(&mut self, start: SparseRow, topics: usize) -> f32 {
        self.weights.copy_from_slice(self.prior);
        if start.is_empty() {
            return 0.0;
        }
        let weights = &mut flat_mut(self.weights)[..topics];
        let rest = (self.length - start.sum()).max(0.0) / (topics - start.len()).max(1) as f32;
        weights.iter_mut().for_each(|weight| *weight += rest);
        start.iter().for_each(|(topic, count)| weights[topic] += count - rest);
        rest
    }

    /// λ ∝ φ · weights
    #[inline(always)]
    fn share_by_weights<S: Simd>(&mut self, simd: S) {
        self.counts.fill(Block::default());
        let width = self.width;
        let (weights, counts) = (&self.weights[..width], &mut self.counts[..width]);
        for (at, &count) in self.bag.values.iter().enumerate() {
            let (row, shares) = (&self.rows[span(width, at)], &mut self.shares[span(width, at)]);
            let normaliser = multiply(simd, shares, row, weights).max(f32::MIN_POSITIVE);
            flat_mut(self.normalisers)[at] = normaliser;
            let inverse = 1.0 / normaliser;
            for block in 0..width {
                let part = shares[block].load(simd) * inverse;
                shares[block].store(part);
                counts[block].store(counts[block].load(simd) + part * count);
            }
        }
    }

    #[inline(always)]
    fn mean_field<S: Simd>(&mut self, simd: S, topics: usize, rest: f32) -> f64 {
        let prior_sum = f64::from(sum(simd, self.prior));
        let sum = prior_sum + f64::from(self.length);
        let whole = scalar::digamma(sum) as f32;
        let divergence = set_expectations(simd, self.weights, self.prior, rest, whole);
        self.share_by_weights(simd);
        let constant =
            topics as f64 * scalar::ln_gamma(prior_sum / topics as f64) - scalar::ln_gamma(prior_sum);
        let divergence = f64::from(divergence) + scalar::ln_gamma(sum) + constant;
        weighted_log_sum(simd, self.bag.values, self.normalisers) - divergence
    }

    /// Gives every word the document's posterior. No caller needs its likelihood.
    #[inline(always)]
    fn classify<S: Simd>(&mut self, simd: S, given: SparseRow, topics: usize) -> f64 {
        self.weights.fill(Block::default());
        if given.is_empty() {
            set_posterior(simd, self.weights, self.prior, self.rows, self.bag.values, topics);
        }
        let total = given.sum();
        given.iter().for_each(|(topic, chance)| flat_mut(self.weights)[topic] = chance / total);
        self.shares[..self.rows.len()]
            .chunks_exact_mut(self.width)
            .for_each(|shares| shares.copy_from_slice(self.weights));
        self.counts.fill(Block::default());
        add_scaled(simd, self.counts, self.length, self.weights);
        0.0
    }

    #[inline(always)]
    fn collapse<S: Simd>(&mut self, simd: S, passes: usize) -> f64 {
        for _ in 0..passes {
            self.weights.copy_from_slice(self.counts);
            self.counts.fill(Block::default());
            let width = self.width;
            let (weights, prior) = (&self.weights[..width], &self.prior[..width]);
            let (fresh, counts) = (&mut self.fresh[..width], &mut self.counts[..width]);
            for (at, &count) in self.bag.values.iter().enumerate() {
                let (row, shares) = (&self.rows[span(width, at)], &mut self.shares[span(width, at)]);
                let mut sum = f32x16::splat(simd, 0.0);
                for block in 0..width {
                    let others = (weights[block].load(simd) - shares[block].load(simd)).max(0.0);
                    let weight = (others + prior[block].load(simd)) * row[block].load(simd);
                    fresh[block].store(weight);
                    sum += weight;
                }
                let normaliser = sum.reduce_sum().max(f32::MIN_POSITIVE);
                flat_mut(self.normalisers)[at] = normaliser;
                let step = STEP / normaliser;
                for block in 0..width {
                    let share = shares[block].load(simd) * (1.0 - STEP) + fresh[block].load(simd) * step;
                    shares[block].store(share);
                    counts[block].store(counts[block].load(simd) + share * count);
                }
            }
            let mut moved = f32x16::splat(simd, 0.0);
            for (before, after) in self.weights.iter().zip(&*self.counts) {
                moved = moved.max((before.load(simd) - after.load(simd)).abs());
            }
            if !moved.simd_gt(SETTLED * self.length).any_true() {
                break;
            }
        }
        let others = (self.length - 1.0).max(0.0) + sum(simd, self.prior);
        weighted_log_sum(simd, self.bag.values, self.normalisers)
            - f64::from(self.length * libm::logf(others))
    }
}

/// Sets `weights`, which start at zero, to the chance of each topic having produced all these words.
#[inline(never)]
fn set_posterior<S: Simd>(
    simd: S,
    weights: &mut [Block],
    prior: &[Block],
    rows: &[Block],
    counts: &[f32],
    topics: usize,
) {
    let terms = [(prior, 1.0)].into_iter().chain(rows.chunks_exact(prior.len()).zip(counts.iter().copied()));
    vectorised!(simd, {
        for (at, (row, count)) in terms.enumerate() {
            for (sum, cell) in weights.iter_mut().zip(row) {
                sum.store(sum.load(simd) + ln(cell.load(simd).max(f32::MIN_POSITIVE)) * count);
            }
            if at % 32 == 31 {
                subtract_largest(simd, weights, topics);
            }
        }
        normalise_logs(simd, weights, topics);
    });
}

/// Turns each ζ of `weights` into its [`expectations`], and returns the sum of the terms. `rest` is what an unused topic has
/// beyond its prior.
#[inline(never)]
fn set_expectations<S: Simd>(simd: S, weights: &mut [Block], prior: &[Block], rest: f32, whole: f32) -> f32 {
    vectorised!(simd, {
        let zero = f32x16::splat(simd, 0.0);
        let mut divergence = zero;
        // The published prior is symmetric, so in a short document most blocks are alike.
        let alpha = prior[0].0[0];
        let idle = expectations(zero + alpha + rest, zero + alpha, whole);
        for (weight, prior) in weights.iter_mut().zip(prior) {
            let zeta = weight.load(simd);
            let is_idle = zeta.simd_eq(alpha + rest).all_true();
            let (fresh, term) = if is_idle { idle } else { expectations(zeta, prior.load(simd), whole) };
            weight.store(fresh);
            divergence += term;
        }
        divergence.reduce_sum()
    })
}

/// exp E[ln θ] under Dirichlet(ζ), where `whole` is ψ(Σ ζ), and each topic's term of the divergence from the prior.
#[inline(always)]
fn expectations<S: Simd>(zeta: f32x16<S>, alpha: f32x16<S>, whole: f32) -> (f32x16<S>, f32x16<S>) {
    let real = alpha.simd_gt(0.0);
    let zero = f32x16::splat(zeta.simd, 0.0);
    let (digamma, ln_gamma) = digamma_and_ln_gamma(real.select(zeta, zero + 1.0));
    (
        real.select(exp(digamma - whole), zero),
        real.select((zeta - alpha) * (digamma - whole) - ln_gamma, zero),
    )
}
