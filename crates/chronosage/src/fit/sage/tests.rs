//! The published inference against a plain transcription of its equations: dense, in `f64`, with nothing flushed.

use fearless_simd::{Level, f32x16, prelude::*};
use special::Gamma;

use super::paper::newton_step;
use crate::corpus::{Corpus, Slot};
use crate::fit::checkpoint::Checkpoint;
use crate::fit::job::Job;
use crate::fit::lda::{self, Sample};
use crate::fit::run;
use crate::fit::start::Start;
use crate::fit::threads::Threads;
use crate::math::dispatch;
use crate::plan::Plan;
use crate::runtime::Runtime;
use crate::settings::{ModelKind, Settings};
use crate::testing::topical_corpus;

const TOPICS: usize = 4;
const PERIODS: usize = 3;

#[derive(Clone)]
struct Dense {
    words: usize,
    /// m, η¹, η², η³
    effects: [Vec<f64>; 4],
    zeta: Vec<Vec<f64>>,
    alpha: f64,
    /// n[t,k,w]
    counts: Vec<f64>,
}

impl Dense {
    fn new(corpus: &Corpus, sample: &Sample, is_timed: bool) -> Self {
        let (words, start) = (corpus.census().words, f64::from(u8::from(is_timed)));
        let background: Vec<f64> =
            corpus.documents.frequencies().iter().map(|&share| f64::from(share).ln()).collect();
        let probabilities = sample.word_counts.smoothed(sample.beta);
        let topic = (0..TOPICS * words)
            .map(|at| f64::from(probabilities.values(at % words)[at / words]).ln() - background[at % words])
            .collect();
        let zeta = sample
            .document_counts
            .iter()
            .map(|row| (0..TOPICS).map(|topic| sample.alpha[0] + f64::from(row.get(topic))).collect());
        let effects =
            [background, topic, vec![start; PERIODS * words], vec![start; PERIODS * TOPICS * words]];
        Self { words, effects, zeta: zeta.collect(), alpha: sample.alpha[0], counts: Vec::new() }
    }

    /// Where a cell (t · K + k) · W + w finds each of its four effects.
    fn places(&self, cell: usize) -> [usize; 4] {
        let (word, topic, period) =
            (cell % self.words, cell / self.words % TOPICS, cell / self.words / TOPICS);
        [word, topic * self.words + word, period * self.words + word, cell]
    }

    fn unnormalised(&self) -> Vec<f64> {
        let sum = |cell| {
            self.places(cell).into_iter().zip(&self.effects).map(|(at, effects)| effects[at]).sum::<f64>()
        };
        (0..PERIODS * TOPICS * self.words).map(|cell| sum(cell).exp()).collect()
    }

    /// Eq. 1
    fn phi(&self) -> Vec<f64> {
        self.unnormalised()
            .chunks(self.words)
            .flat_map(|row| row.iter().map(|value| value / row.iter().sum::<f64>()))
            .collect()
    }

    /// Eq. 5. Returns the data part of the bound, a token.
    fn e_step(&mut self, corpus: &Corpus) -> f64 {
        let (phi, alpha, mut bound) = (self.phi(), self.alpha, 0.0);
        self.counts = vec![0.0; phi.len()];
        for ((bag, &period), zeta) in
            corpus.documents.bags.iter().zip(&corpus.documents.slots).zip(&mut self.zeta)
        {
            let logs: Vec<f64> = zeta
                .iter()
                .map(|&own| Gamma::digamma(own) - Gamma::digamma(zeta.iter().sum::<f64>()))
                .collect();
            bound += libm::lgamma(TOPICS as f64 * alpha) - libm::lgamma(zeta.iter().sum());
            bound += zeta
                .iter()
                .zip(&logs)
                .map(|(&own, log)| (alpha - own) * log + libm::lgamma(own) - libm::lgamma(alpha))
                .sum::<f64>();
            zeta.fill(alpha);
            for (word, count) in bag.iter() {
                let cell = |topic: usize| (period.index() * TOPICS + topic) * self.words + word;
                let weights: Vec<f64> =
                    (0..TOPICS).map(|topic| logs[topic].exp() * phi[cell(topic)]).collect();
                let total: f64 = weights.iter().sum();
                bound += f64::from(count) * total.ln();
                for (topic, weight) in weights.iter().enumerate() {
                    zeta[topic] += f64::from(count) * weight / total;
                    self.counts[cell(topic)] += f64::from(count) * weight / total;
                }
            }
        }
        bound / corpus.census().tokens as f64
    }

    /// For each effect of a block: the expected count of its cells, and the count predicted for them.
    fn sums(&self, block: usize) -> Vec<(f64, f64)> {
        let sizes: Vec<f64> = self.counts.chunks(self.words).map(|row| row.iter().sum()).collect();
        let mut sums = vec![(0.0, 0.0); self.effects[block].len()];
        for (cell, phi) in self.phi().into_iter().enumerate() {
            let sum = &mut sums[self.places(cell)[block]];
            *sum = (sum.0 + self.counts[cell], sum.1 + sizes[cell / self.words] * phi);
        }
        sums
    }

    /// Eqs. 13 and 15.
    fn m_step(&mut self, blocks: &[usize]) {
        for &block in blocks {
            for (at, (count, predicted)) in self.sums(block).into_iter().enumerate() {
                let eta = &mut self.effects[block][at];
                *eta += match block {
                    0 => (count / predicted).ln(),
                    _ => (((count - predicted) * *eta * *eta - *eta) / (predicted * *eta * *eta + 1.0))
                        .clamp(-1.0, 1.0),
                };
            }
        }
    }
}

fn start(corpus: &Corpus, model: ModelKind, iterations: usize) -> (Plan, Sample) {
    let settings = Settings {
        model,
        paper: true,
        topics: Some(TOPICS),
        alpha: Some(0.5),
        sweeps: Some(30),
        iterations: Some(iterations),
        ..Settings::default()
    };
    let plan = corpus.plan(&settings, &Runtime::default()).unwrap();
    let sample =
        lda::sample(&corpus.documents, &plan, &Runtime::default(), &mut Checkpoint::default()).unwrap();
    (plan, sample)
}

#[test]
fn sparse_inference_agrees_with_the_dense_equations() {
    let corpus = topical_corpus(240);
    for (model, blocks) in [(ModelKind::Sage, &[1, 0][..]), (ModelKind::Chronosage, &[1, 2, 3, 0])] {
        for iterations in [1, 3, 30] {
            let (plan, sample) = start(&corpus, model, iterations);
            let runtime = Runtime::default();
            let job = Job::of(&corpus, &plan, &runtime);
            let mut threads = Threads::new(&corpus, TOPICS);
            let fitted =
                run::estimate(job, Start::of(&corpus, &plan), &mut threads, &mut Checkpoint::default())
                    .unwrap();
            let mut dense = Dense::new(&corpus, &sample, model == ModelKind::Chronosage);
            for &bound in &fitted.record.bound_by_iteration {
                let exact = dense.e_step(&corpus);
                assert!((bound - exact).abs() < 1e-3, "{bound} for {exact}, {model}");
                dense.m_step(blocks);
            }
            let sparse = (0..PERIODS * TOPICS * dense.words).map(|cell| {
                let (row, word) = (cell / dense.words, cell % dense.words);
                fitted.factors.probability(Slot::at(row / TOPICS), row % TOPICS, word)
            });
            let error =
                sparse.zip(dense.phi()).map(|(sparse, dense)| (f64::from(sparse) - dense).abs()).sum::<f64>()
                    / (PERIODS * TOPICS) as f64;
            assert!(error < 3e-3, "{error} after {iterations} iterations of {model}");
        }
    }
}

#[test]
fn the_newton_step_agrees_with_finite_differences() {
    let corpus = topical_corpus(120);
    let mut dense = Dense::new(&corpus, &start(&corpus, ModelKind::Chronosage, 1).1, true);
    dense.e_step(&corpus);
    dense.effects[3].iter_mut().enumerate().for_each(|(at, eta)| *eta = 0.2 + 0.1 * (at % 7) as f64);
    let xi: Vec<f64> = dense.unnormalised().chunks(dense.words).map(|row| row.iter().sum()).collect();
    let mut uncapped = 0;
    for (block, at) in (1..=3).flat_map(|block| (0..40).map(move |at| (block, 7 * at))) {
        let eta = dense.effects[block][at];
        // The bound with ξ and the variance held where they are: E[1/τ] = 1/η².
        let bound = |shift: f64| {
            let mut moved = dense.clone();
            moved.effects[block][at] += shift;
            let weights = moved.unnormalised();
            let rows = weights.chunks(dense.words).zip(dense.counts.chunks(dense.words)).zip(&xi);
            let of_row = |((weights, counts), xi): ((&[f64], &[f64]), &f64)| {
                weights.iter().zip(counts).map(|(weight, count)| count * weight.ln()).sum::<f64>()
                    - counts.iter().sum::<f64>() * weights.iter().sum::<f64>() / xi
            };
            rows.map(of_row).sum::<f64>() - 0.5 * ((eta + shift) / eta).powi(2)
        };
        let (below, middle, above) = (bound(-1e-2), bound(0.0), bound(1e-2));
        let step = -(above - below) / 2e-2 / ((above - 2.0 * middle + below) / 1e-4);
        let (count, predicted) = dense.sums(block)[at];
        let [eta, count, predicted] = [eta, count, predicted].map(|value| value as f32);
        let factor = dispatch!(Level::new(), simd => newton_step(f32x16::splat(simd, eta), f32x16::splat(simd, count), f32x16::splat(simd, predicted))[0]);
        assert!((f64::from(factor.ln() - eta) - step.clamp(-1.0, 1.0)).abs() < 2e-3, "block {block} at {at}");
        uncapped += usize::from(step.abs() < 1.0);
    }
    assert!(uncapped > 60);
}
