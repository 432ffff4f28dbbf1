//! How far new text uses some words beyond their rates in the old.

use crate::corpus::Documents;
use crate::math::Matrix;
use crate::model::Model;

/// A word with this many times its old rate is as good as new.
const AS_NEW: f32 = 10.0;
/// With fewer units there is no variance to speak of.
const LEAST_UNITS: usize = 5;

/// Each word's share of the old text: of all of it or of the nearest periods, whichever is more.
pub struct OldRates {
    rates: Vec<f32>,
    old_words: usize,
    old_tokens: f64,
}

/// The use of some weighted words.
#[derive(Clone, Copy, Debug)]
pub struct Excess {
    /// The part of it that is beyond the old rates.
    pub part: f32,
    /// That in standard errors, which are taken over units.
    pub sureness: f32,
}

impl OldRates {
    /// `near` are the old topics' words in the nearest periods, and `shares` their shares there.
    pub fn new(model: &Model, near: &Matrix, shares: &[f32], added: &Documents) -> Self {
        let old_tokens: f64 = model.sizes.column_sums().iter().sum();
        // Beside much new text, an old count that is low by chance would pass for a rise.
        let doubt = (added.tokens as f64 / old_tokens).min(1.0) as f32;
        let uncounted = model.preparation().min_docs.unwrap_or(1) as f32;
        let rate = |word: usize| {
            let Some(&count) = model.word_counts.get(word) else { return uncounted / old_tokens as f32 };
            let most = count as f32 + 2.0 * doubt * (count as f32 * model.findings.dispersion[word]).sqrt();
            mixed(near.values(word), shares).max(most / old_tokens as f32)
        };
        Self { rates: (0..added.words()).map(rate).collect(), old_words: near.rows(), old_tokens }
    }

    /// For each word, the part of its tokens in these documents that is beyond its old rate by a standard error or more.
    pub fn novelties(&self, documents: &Documents) -> Vec<f32> {
        let sums =
            documents.word_sums(|count| count).into_iter().zip(documents.word_sums(|count| count * count));
        let novelty = |((count, squares), rate): ((f32, f32), &f32)| {
            (count - rate * documents.tokens as f32 - squares.sqrt()).max(0.0) / count.max(1.0)
        };
        sums.zip(&self.rates).map(novelty).collect()
    }

    /// Whether a word is new, or with this count among so many tokens is as good as new.
    pub fn is_new(&self, word: usize, count: f32, tokens: u64) -> bool {
        word >= self.old_words || count > AS_NEW * self.rates[word] * tokens as f32
    }

    /// Those of the old topics in other shares. `topics` are words x topics.
    pub fn remixed(&self, topics: &Matrix, shares: &[f32]) -> Self {
        let rate = |word: usize| {
            if word < self.old_words { mixed(topics.values(word), shares) } else { self.rates[word] }
        };
        Self { rates: (0..self.rates.len()).map(rate).collect(), ..*self }
    }

    /// `weights` are by word, and must owe nothing to these documents.
    pub fn excess(&self, weights: &[f32], documents: &Documents) -> Excess {
        let rate: f64 = weights.iter().zip(&self.rates).map(|(weight, rate)| f64::from(weight * rate)).sum();
        let mut order: Vec<usize> = documents.usable().collect();
        order.sort_by_key(|&document| documents.units[document]);
        let use_and_length = |unit: &[usize]| {
            let cells = unit.iter().flat_map(|&document| documents.bags.row(document).iter());
            cells.fold((0.0, 0.0), |sums, (word, count)| {
                (sums.0 + f64::from(count * weights[word]), sums.1 + f64::from(count))
            })
        };
        let units: Vec<(f64, f64)> =
            order.chunk_by(|&a, &b| documents.units[a] == documents.units[b]).map(use_and_length).collect();
        if units.len() < LEAST_UNITS {
            return Excess { part: 0.0, sureness: 0.0 };
        }

        let tokens = documents.tokens as f64;
        let used: f64 = units.iter().map(|unit| unit.0).sum();
        let squares: f64 = units.iter().map(|(own, length)| (own - length * used / tokens).powi(2)).sum();
        // The old rates are estimates too, and a variance from few units is often far too low.
        let variance = squares * (1.0 + tokens / self.old_tokens) * units.len() as f64
            / (units.len() - LEAST_UNITS + 1) as f64;
        let excess = used - rate * tokens;
        Excess { part: (excess / used.max(1.0)) as f32, sureness: (excess / variance.max(1.0).sqrt()) as f32 }
    }
}

fn mixed(rates: &[f32], shares: &[f32]) -> f32 {
    rates.iter().zip(shares).map(|(rate, share)| rate * share).sum()
}
