//! The two Gibbs samplers. With m the other documents' counts and x⁽ᶜ⁾ = x (x+1) … (x+c−1):
//!
//! ```text
//! collapsed      p(k) ∝ (m[k] + α) · Π (n[w,k] + β)⁽ᶜ⁾ / (n[k] + Wβ)⁽ᴺ⁾
//! uncollapsed    p(k) ∝ (m[k] + α) · Π θ[k,w]ᶜ                              θ[k,·] ~ Dirichlet(n[·,k] + β)
//! ```
//!
//! An unlabelled document may count for less than 1. It then adds that weight for each token, also within its own
//! rising factorials.

use fearless_simd::prelude::*;
use rayon::prelude::*;

use crate::corpus::Corpus;
use crate::error::Result;
use crate::math::blocks::{add_scaled, flat_mut, for_each_above, prefetch, zeros};
use crate::math::random::Stream;
use crate::math::vector::{ln, normalise_logs, subtract_largest};
use crate::math::{Block, LANES, Matrix, SparseRow, SparseRows, dispatch, scalar};
use crate::runtime::Step;
use crate::settings::Sampler;

/// Smaller probabilities are left out of a sweep's record.
const LEAST_CHANCE: f32 = 5e-3;
/// Tokens between two shifts of the log weights.
const RECENTRE: usize = 64;
const UNPLACED: u16 = u16::MAX;

/// What a chain is run with.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Priors {
    pub alpha: f32,
    pub beta: f32,
    /// Pseudo-counts for a word of average frequency, beyond β. They grow with a word's frequency in all the text.
    pub background: f32,
    /// What an unlabelled document counts for. A power of two, or zero, so that counts stay exact.
    pub weight: f32,
}

impl Priors {
    /// The Dirichlet prior of each word.
    pub fn by_word(self, word_counts: &[u32]) -> Vec<f32> {
        let average =
            word_counts.iter().map(|&count| f64::from(count)).sum::<f64>() / word_counts.len() as f64;
        word_counts
            .iter()
            .map(|&count| self.beta + self.background * (f64::from(count) / average) as f32)
            .collect()
    }
}

/// The counts of the documents that have a class.
#[derive(Clone)]
pub struct Counts {
    /// n[w,k]
    pub words: Matrix,
    /// n[k]
    tokens: Vec<f64>,
    /// m[k]
    pub documents: Vec<f64>,
}

impl Counts {
    pub fn new(words: usize, classes: usize) -> Self {
        Self {
            words: Matrix::zeros(words, classes),
            tokens: vec![0.0; classes],
            documents: vec![0.0; classes],
        }
    }

    #[inline(always)]
    pub fn add(&mut self, bag: SparseRow, class: usize, weight: f32) {
        for (word, count) in bag.iter() {
            let cell = &mut flat_mut(self.words.row_mut(word))[class];
            *cell = (*cell + weight * count).max(0.0);
        }
        self.tokens[class] += f64::from(weight * bag.sum());
        self.documents[class] += f64::from(weight);
    }

    /// ln p(w, z), with the class shares and word probabilities integrated out.
    pub fn log_joint(&self, alpha: f64, betas: &[f32]) -> f64 {
        let rise = |count: f64, prior: f64| {
            if count > 0.0 { scalar::ln_gamma(count + prior) - scalar::ln_gamma(prior) } else { 0.0 }
        };
        let of_word = |(word, &beta): (usize, &f32)| {
            self.words.values(word).iter().map(|&count| rise(count.into(), beta.into())).sum::<f64>()
        };
        let mass = betas.iter().map(|&beta| f64::from(beta)).sum();
        betas.iter().enumerate().map(of_word).sum::<f64>()
            - self.tokens.iter().map(|&count| rise(count, mass)).sum::<f64>()
            + self.documents.iter().map(|&count| rise(count, alpha)).sum::<f64>()
            - rise(self.documents.iter().sum(), alpha * self.documents.len() as f64)
    }
}

pub struct Chain {
    /// Rows in the corpus.
    pub rows: usize,
    /// The free rows' words, in their order, so that a sweep reads straight through.
    bags: SparseRows,
    /// Whether a sweep's probabilities are wanted.
    pub records: bool,
    /// The rows whose class is to be inferred, and the class that each has now.
    pub free: Vec<u32>,
    pub classes: Vec<u16>,
    pub counts: Counts,
    pub priors: Priors,
    pub betas: Vec<f32>,
    pub sweeps: usize,
    sampler: Sampler,
    seed: u64,
}

/// n[k] + Wβ, m[k] + α, and the weights of one document.
struct Room {
    masses: Vec<Block>,
    shares: Vec<Block>,
    weights: Vec<Block>,
    /// Each token's word, and what is added to its count.
    tokens: Vec<(usize, f32)>,
}

impl Chain {
    /// The first sweep places each free row given those placed before it.
    pub fn new(
        corpus: &Corpus,
        labels: &[Option<u32>],
        classes: usize,
        priors: Priors,
        sampler: Sampler,
        seed: u64,
    ) -> Self {
        let bags = &corpus.documents.bags;
        let mut counts = Counts::new(corpus.documents.words(), classes);
        let mut free = Vec::new();
        for (row, bag) in bags.iter().enumerate().filter(|entry| !entry.1.is_empty()) {
            match labels.get(row).copied().flatten() {
                Some(class) => counts.add(bag, class as usize, 1.0),
                None => free.push(row as u32),
            }
        }
        Stream::new(seed, 0).shuffle(&mut free);
        Self {
            rows: bags.rows(),
            bags: SparseRows::from_rows(free.iter().map(|&row| bags.row(row as usize))),
            records: true,
            classes: vec![UNPLACED; free.len()],
            free,
            counts,
            priors,
            betas: priors.by_word(&corpus.documents.word_counts),
            sweeps: 0,
            sampler,
            seed,
        }
    }

    /// Gives the free rows of a new chain these classes.
    pub fn place(&mut self, classes: Vec<u16>) {
        for (bag, &class) in self.bags.iter().zip(&classes) {
            self.counts.add(bag, class.into(), self.priors.weight);
        }
        self.classes = classes;
    }

    /// Returns the probabilities that each free row's class was drawn from.
    pub fn sweep(&mut self, step: Step) -> Result<SparseRows> {
        let classes = self.counts.words.columns();
        let drawn =
            (self.sampler == Sampler::Uncollapsed && self.sweeps > 0).then(|| self.draw_word_probabilities());
        let ones = || vec![Block([1.0; _]); self.counts.words.width()];
        let mut room = Room { masses: ones(), shares: ones(), weights: zeros(classes), tokens: Vec::new() };
        (0..classes).for_each(|class| self.refresh(class, &mut room));
        let mut stream = Stream::of_sweep(self.seed, self.sweeps, 0);
        let mut chances = SparseRows::default();
        let floor = if self.records { LEAST_CHANCE.min(0.5 / classes as f32) } else { 2.0 };
        let bags = std::mem::take(&mut self.bags);
        let swept = (0..bags.rows()).step_by(512).try_for_each(|first| {
            dispatch!(step.level(), simd => for at in first..bags.rows().min(first + 512) {
                let bag = bags.row(at);
                for &word in bags.row((at + 1).min(bags.rows() - 1)).columns.iter().take(16) {
                    prefetch(self.counts.words.row(word as usize));
                }
                if self.classes[at] != UNPLACED {
                    self.shift(bag, self.classes[at].into(), -1.0, &mut room);
                }
                self.weigh(simd, bag, drawn.as_ref(), &mut room);
                for_each_above(simd, &room.weights, floor, |class, chance| chances.push(class, chance));
                chances.end_row();
                let class = draw(simd, &room.weights, stream.uniforms()).min(classes - 1);
                self.classes[at] = class as u16;
                self.shift(bag, class, 1.0, &mut room);
            });
            step.report()
        });
        self.bags = bags;
        swept?;
        self.sweeps += 1;
        Ok(chances)
    }

    #[inline(always)]
    fn shift(&mut self, bag: SparseRow, class: usize, sign: f32, room: &mut Room) {
        self.counts.add(bag, class, sign * self.priors.weight);
        self.refresh(class, room);
    }

    #[inline(always)]
    fn refresh(&self, class: usize, room: &mut Room) {
        let Counts { words, tokens, documents } = &self.counts;
        flat_mut(&mut room.masses)[class] =
            tokens[class] as f32 + (self.priors.beta + self.priors.background) * words.rows() as f32;
        flat_mut(&mut room.shares)[class] = documents[class] as f32 + self.priors.alpha;
    }

    /// Leaves p(k) in `room.weights`. `drawn` is ln θ, for the uncollapsed sampler.
    #[inline(always)]
    fn weigh<S: Simd>(&self, simd: S, bag: SparseRow, drawn: Option<&Matrix>, room: &mut Room) {
        let weight = self.priors.weight;
        let words = &self.counts.words;
        if let Some(drawn) = drawn {
            for (log, share) in room.weights.iter_mut().zip(&room.shares) {
                log.store(ln(share.load(simd)));
            }
            for (at, (word, count)) in bag.iter().enumerate() {
                add_scaled(simd, &mut room.weights, count, drawn.row(word));
                if at % RECENTRE == RECENTRE - 1 {
                    subtract_largest(simd, &mut room.weights, words.columns());
                }
            }
        } else {
            room.tokens.clear();
            for (word, count) in bag.iter() {
                room.tokens
                    .extend((0..count as usize).map(|seen| (word, self.betas[word] + weight * seen as f32)));
            }
            room.weights.fill(Block::default());
            // Two tokens, and the class's share with the first two, cannot overflow, and share one logarithm.
            for (at, pair) in room.tokens.chunks(2).enumerate() {
                let (first, first_extra) = pair[0];
                let (second, second_extra) = pair[pair.len() - 1];
                let counts = words.row(first).iter().zip(words.row(second));
                let others = room.masses.iter().zip(&room.shares);
                for ((log, (first, second)), (mass, share)) in room.weights.iter_mut().zip(counts).zip(others)
                {
                    let mass = mass.load(simd) + weight * (2 * at) as f32;
                    let mut above = first.load(simd) + first_extra;
                    let mut below = mass;
                    if pair.len() == 2 {
                        (above, below) =
                            (above * (second.load(simd) + second_extra), below * (mass + weight));
                    }
                    if at == 0 {
                        above *= share.load(simd);
                    }
                    log.store(log.load(simd) + ln((above / below).max(f32::MIN_POSITIVE)));
                }
                if (2 * at + 2) % RECENTRE == 0 {
                    subtract_largest(simd, &mut room.weights, words.columns());
                }
            }
        }
        normalise_logs(simd, &mut room.weights, words.columns());
    }

    /// ln θ: words x classes.
    fn draw_word_probabilities(&self) -> Matrix {
        let words = &self.counts.words;
        let draw = |class: usize| {
            let mut stream = Stream::of_sweep(self.seed, self.sweeps, 1 + class);
            let variate = |word: usize| {
                stream.ln_gamma_variate(f64::from(words.values(word)[class] + self.betas[word]))
            };
            let logs: Vec<f64> = (0..words.rows()).map(variate).collect();
            let largest = logs.iter().copied().fold(f64::MIN, f64::max);
            let total = largest + scalar::ln(logs.iter().map(|log| scalar::exp(log - largest)).sum());
            logs.iter().map(|log| (log - total) as f32).collect()
        };
        let columns: Vec<Vec<f32>> = (0..words.columns()).into_par_iter().map(draw).collect();
        Matrix::from_fn(words.rows(), words.columns(), |word, class| columns[class][word])
    }
}

/// A class from probabilities that add up to 1: first its block, then its lane.
#[inline(always)]
fn draw<S: Simd>(simd: S, chances: &[Block], [mut left]: [f32; 1]) -> usize {
    let mut index = 0;
    while index + 1 < chances.len() {
        let mass = chances[index].load(simd).reduce_sum();
        if left < mass {
            break;
        }
        (left, index) = (left - mass, index + 1);
    }
    let mut lane = 0;
    for chance in chances[index].0 {
        left -= chance;
        lane += usize::from(left >= 0.0);
    }
    LANES * index + lane
}
