//! The collapsed likelihood, and the Dirichlet priors that maximise it (Minka's fixed point).

use rayon::prelude::*;

use super::chain::Chain;
use crate::math::scalar::{digamma, ln_gamma};

/// Keeps a topic that has lost its tokens able to win some back.
const MIN_PRIOR: f64 = 1e-4;
/// With one topic or a few documents the likelihood may rise for ever.
const MAX_PRIOR: f64 = 50.0;
const FIXED_POINT_STEPS: usize = 10;

/// How many cells hold each count.
#[derive(Clone, Default)]
struct Histogram(Vec<u32>);

impl Histogram {
    fn add(&mut self, count: usize, cells: u32) {
        if count >= self.0.len() {
            self.0.resize(count + 1, 0);
        }
        self.0[count] += cells;
    }

    fn merge(mut self, other: Self) -> Self {
        other.counts().for_each(|(count, cells)| self.add(count as usize, cells as u32));
        self
    }

    /// The positive counts, each with its number of cells.
    fn counts(&self) -> impl Iterator<Item = (f64, f64)> {
        let filled = self.0.iter().enumerate().skip(1).filter(|entry| *entry.1 > 0);
        filled.map(|(count, &cells)| (count as f64, f64::from(cells)))
    }
}

/// Σ f(count + prior) − f(prior)
fn rise(counts: impl Iterator<Item = (f64, f64)>, prior: f64, function: fn(f64) -> f64) -> f64 {
    let base = function(prior);
    counts.map(|(count, cells)| cells * (function(count + prior) - base)).sum()
}

impl Chain {
    pub fn learn_alpha(&mut self) {
        let (lengths, by_topic) = self.document_histograms();
        for _ in 0..FIXED_POINT_STEPS {
            let whole = rise(lengths.counts(), self.alpha.iter().sum(), digamma);
            for (alpha, counts) in self.alpha.iter_mut().zip(&by_topic) {
                *alpha =
                    (*alpha * rise(counts.counts(), *alpha, digamma) / whole).clamp(MIN_PRIOR, MAX_PRIOR);
            }
        }
    }

    pub fn learn_beta(&mut self) {
        let (cells, words) = (self.word_histogram(), self.counts.words() as f64);
        for _ in 0..FIXED_POINT_STEPS {
            let whole = words * rise(self.topic_sizes(), words * self.beta, digamma);
            self.beta = (self.beta * rise(cells.counts(), self.beta, digamma) / whole).clamp(MIN_PRIOR, 1.0);
        }
    }

    /// ln p(w, z), with the documents' and the topics' distributions integrated out.
    pub fn log_joint(&self) -> f64 {
        let (lengths, by_topic) = self.document_histograms();
        let documents: f64 = by_topic
            .iter()
            .zip(&self.alpha)
            .map(|(counts, &alpha)| rise(counts.counts(), alpha, ln_gamma))
            .sum();
        documents - rise(lengths.counts(), self.alpha.iter().sum(), ln_gamma)
            + rise(self.word_histogram().counts(), self.beta, ln_gamma)
            - rise(self.topic_sizes(), self.counts.words() as f64 * self.beta, ln_gamma)
    }

    fn topic_sizes(&self) -> impl Iterator<Item = (f64, f64)> {
        self.totals.iter().map(|&total| (total as f64, 1.0))
    }

    /// The documents' lengths, and each topic's n[d,k].
    fn document_histograms(&self) -> (Histogram, Vec<Histogram>) {
        let topics = self.alpha.len();
        let empty = || vec![Histogram::default(); topics + 1];
        let mut histograms = self
            .shards
            .par_iter()
            .fold(
                || (empty(), vec![0; topics]),
                |(mut histograms, mut counts), shard| {
                    for (document, own) in shard.documents() {
                        histograms[topics].add(document.length as usize, 1);
                        own.clone().for_each(|topic| counts[topic] += 1);
                        own.for_each(|topic| histograms[topic].add(std::mem::take(&mut counts[topic]), 1));
                    }
                    (histograms, counts)
                },
            )
            .map(|folded| folded.0)
            .reduce(empty, |left, right| left.into_iter().zip(right).map(|(a, b)| a.merge(b)).collect());
        (histograms.swap_remove(topics), histograms)
    }

    fn word_histogram(&self) -> Histogram {
        let add_word = |mut histogram: Histogram, word: usize| {
            self.counts.for_each(word, |_, count| histogram.add(count, 1));
            histogram
        };
        let words = (0..self.counts.words()).into_par_iter();
        words.fold(Histogram::default, add_word).reduce(Histogram::default, Histogram::merge)
    }
}
