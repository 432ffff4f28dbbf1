//! The default M-step against a plain version of it: dense, in `f64`, and with matrices in place of the filter.

use super::state::State;
use crate::corpus::Slot;
use crate::counts::Statistics;
use crate::fit::checkpoint::Checkpoint;
use crate::fit::e_step::Schedule;
use crate::fit::estimate::Estimate;
use crate::fit::job::Job;
use crate::fit::lda;
use crate::runtime::Runtime;
use crate::settings::Settings;
use crate::testing::drifting_corpus;

const TOPICS: usize = 3;
const PERIODS: usize = 8;
const ITERATIONS: usize = 6;
const PROCESSES: usize = 16;
const CONSTANT: usize = 3;

type Square = [[f64; PERIODS]; PERIODS];
type Series = [f64; PERIODS];

/// The inverse of a positive definite matrix, and the logarithm of its determinant.
fn invert(mut matrix: Square) -> (Square, f64) {
    let mut inverse: Square = std::array::from_fn(|row| std::array::from_fn(|at| f64::from(row == at)));
    let mut log_determinant = 0.0;
    for pivot in 0..PERIODS {
        let size = matrix[pivot][pivot];
        log_determinant += size.ln();
        matrix[pivot] = matrix[pivot].map(|value| value / size);
        inverse[pivot] = inverse[pivot].map(|value| value / size);
        for row in (0..PERIODS).filter(|&row| row != pivot) {
            let times = matrix[row][pivot];
            matrix[row] = std::array::from_fn(|at| matrix[row][at] - times * matrix[pivot][at]);
            inverse[row] = std::array::from_fn(|at| inverse[row][at] - times * inverse[pivot][at]);
        }
    }
    (inverse, log_determinant)
}

fn sum(term: impl Fn(usize) -> f64) -> f64 {
    (0..PERIODS).map(term).sum()
}

/// The precision of a process plus a flat level, and the logarithm of its normaliser.
fn process_prior(process: usize) -> (Square, f64) {
    let deviation: f64 = [2.0, 1.0, 0.5, 0.25][process % 4];
    let memory = 0.5 * ((PERIODS - 1) as f64 / 0.5).powf((process / 4) as f64 / 3.0);
    let covariance = |a: usize, b: usize| deviation.powi(2) * (-(a.abs_diff(b) as f64) / memory).exp();
    let (precision, log_determinant) =
        invert(std::array::from_fn(|a| std::array::from_fn(|b| covariance(a, b))));
    let rows: Series = precision.map(|row| row.iter().sum());
    let total = sum(|period| rows[period]);
    let level_free =
        std::array::from_fn(|a| std::array::from_fn(|b| precision[a][b] - rows[a] * rows[b] / total));
    (level_free, -0.5 * (log_determinant + total.ln()))
}

/// A series' posterior mean ratios, its class, and its Bayes factors over the largest of them.
struct Curve {
    ratios: Series,
    class: usize,
    likelihoods: [f64; PROCESSES],
}

struct Mixture([[f64; PROCESSES]; 5]);

impl Mixture {
    fn new() -> Self {
        Self([std::array::from_fn(|process| if process == CONSTANT { 0.5 } else { 0.5 / 15.0 }); 5])
    }

    fn smooth(&self, counts: Series, exposures: Series) -> Option<Curve> {
        let total = sum(|period| counts[period]);
        if total < 1.5 {
            return None;
        }
        let expected = exposures.map(|exposure| exposure * total / sum(|period| exposures[period]));
        let mut bounds = [0.0; PROCESSES];
        let mut curves = [[1.0; PERIODS]; PROCESSES];
        let mut means = [0.0; PERIODS];
        let mut ratios = [1.0; PERIODS];
        for process in (0..PROCESSES).filter(|&process| process != CONSTANT) {
            let is_loosest = process % 4 == 0;
            if is_loosest {
                let damping = expected.map(|expected| expected.min(0.5));
                ratios = std::array::from_fn(|t| (counts[t] + damping[t]) / (expected[t] + damping[t]));
                means = ratios.map(f64::ln);
            }
            let (prior, normaliser) = process_prior(process);
            for _ in 0..if is_loosest { 2 } else { 1 } {
                let fitted: Series = std::array::from_fn(|t| expected[t] * ratios[t]);
                let pulls: Series = std::array::from_fn(|t| counts[t] - fitted[t] + fitted[t] * means[t]);
                let mut precision = prior;
                (0..PERIODS).for_each(|t| precision[t][t] += fitted[t]);
                let (covariance, log_determinant) = invert(precision);
                means = std::array::from_fn(|a| sum(|b| covariance[a][b] * pulls[b]));
                ratios = std::array::from_fn(|t| (means[t] + covariance[t][t] / 2.0).exp());
                let fit = sum(|t| counts[t] * means[t] - expected[t] * (ratios[t] - 1.0));
                let penalty = sum(|a| sum(|b| prior[a][b] * (means[a] * means[b] + covariance[a][b])));
                let entropy = PERIODS as f64 - log_determinant + total.ln();
                bounds[process] = fit + normaliser + (entropy - penalty) / 2.0;
            }
            curves[process] = ratios;
        }
        let largest = bounds.into_iter().fold(0.0, f64::max);
        let likelihoods = bounds.map(|bound| (bound - largest).exp());
        let class = [8.0, 20.0, 60.0, 250.0].into_iter().filter(|&limit| limit <= total).count();
        let posterior = self.posterior(class, &likelihoods);
        let mean = |t: usize| (0..PROCESSES).map(|process| posterior[process] * curves[process][t]).sum();
        Some(Curve { ratios: std::array::from_fn(mean), class, likelihoods })
    }

    fn posterior(&self, class: usize, likelihoods: &[f64; PROCESSES]) -> [f64; PROCESSES] {
        let masses: [f64; PROCESSES] = std::array::from_fn(|at| self.0[class][at] * likelihoods[at]);
        masses.map(|mass| mass / masses.iter().sum::<f64>())
    }

    fn learn(&mut self, curves: &[Curve]) {
        for class in 0..5 {
            let own: Vec<&Curve> = curves.iter().filter(|curve| curve.class == class).collect();
            for _ in 0..40 {
                let mut counts = [0.01; PROCESSES];
                counts[CONSTANT] = (1.0 + own.len() as f64 / 20.0).min(10.0);
                for curve in &own {
                    let posterior = self.posterior(class, &curve.likelihoods);
                    (0..PROCESSES).for_each(|process| counts[process] += posterior[process]);
                }
                self.0[class] = counts.map(|count| count / counts.iter().sum::<f64>());
            }
        }
    }
}

/// The curve if it moves, which is also noted for the mixture to learn from; else ones.
fn kept(curve: Option<Curve>, noted: &mut Vec<Curve>) -> Series {
    let ratios = curve.as_ref().map(|curve| curve.ratios);
    noted.extend(curve);
    ratios.filter(|ratios| ratios.iter().any(|ratio| (ratio - 1.0).abs() > 0.1)).unwrap_or([1.0; PERIODS])
}

#[derive(Clone)]
struct Word {
    frequency: f64,
    base: [f64; TOPICS],
    period: Series,
    interaction: [Series; TOPICS],
}

impl Word {
    /// The slot after the periods is the undated one.
    fn time_factor(&self, slot: usize, topic: usize) -> f64 {
        if slot < PERIODS { self.period[slot] * self.interaction[topic][slot] } else { 1.0 }
    }
}

struct Plain {
    words: Vec<Word>,
    alpha: [[f64; TOPICS]; PERIODS + 1],
    of_periods: Mixture,
    of_interactions: Mixture,
}

type Exposure = [[f64; TOPICS]; PERIODS + 1];

impl Plain {
    fn normaliser(&self, slot: usize, topic: usize) -> f64 {
        self.words.iter().map(|word| word.base[topic] * word.time_factor(slot, topic)).sum()
    }

    fn update(&mut self, statistics: &Statistics, done: usize) {
        let is_last = done + 1 == ITERATIONS;
        let size = |slot: usize, topic: usize| {
            f64::from(statistics.sizes.values(slot)[topic]) + if slot == PERIODS { 1e-3 } else { 0.0 }
        };
        let exposure: Exposure =
            std::array::from_fn(|slot| std::array::from_fn(|k| size(slot, k) / self.normaliser(slot, k)));
        if done == 0 {
            self.alpha = self.alpha.map(|row| row.map(|alpha| alpha / 8.0));
            self.words.iter_mut().for_each(|word| word.base = [word.frequency; TOPICS]);
        }
        if done < 2 || done % 2 == 1 {
            self.update_curves(statistics, &exposure);
        }
        if is_last {
            self.alpha = self.alpha.map(|row| row.map(|alpha| alpha * 8.0));
            self.follow_shares(statistics);
        }
        let overshoot = if done < 2 || is_last { 0.0 } else { 0.8 };
        let vocabulary = self.words.len() as f64;
        for (number, word) in self.words.iter_mut().enumerate() {
            let smoothing = 0.03 + 0.1 * word.frequency * vocabulary;
            word.base = std::array::from_fn(|k| {
                let exposed: f64 =
                    (0..=PERIODS).map(|slot| exposure[slot][k] * word.time_factor(slot, k)).sum();
                let rate = (f64::from(statistics.word_topics.values(number)[k]) + smoothing) / exposed;
                rate * (rate / word.base[k]).clamp(0.5, 2.0).powf(overshoot)
            });
        }
    }

    fn update_curves(&mut self, statistics: &Statistics, exposure: &Exposure) {
        let mut of_periods = Vec::new();
        let mut of_interactions = Vec::new();
        for (number, word) in self.words.iter_mut().enumerate() {
            let uses = statistics.word_slots.row(number);
            let weight = f64::from(uses.sum()) / f64::from(statistics.word_squares[number]);
            let counts = std::array::from_fn(|t| weight * f64::from(uses.get(t)));
            let predicted =
                |t: usize| (0..TOPICS).map(|k| exposure[t][k] * word.base[k] * word.interaction[k][t]).sum();
            word.period =
                kept(self.of_periods.smooth(counts, std::array::from_fn(predicted)), &mut of_periods);
            let cells = statistics.cells.row(number);
            word.interaction = std::array::from_fn(|k| {
                let counts = std::array::from_fn(|t| weight * f64::from(cells.get(t * TOPICS + k)));
                let exposures = std::array::from_fn(|t| exposure[t][k] * word.period[t]);
                let has_enough = statistics.word_topics.values(number)[k] >= 5.0;
                kept(
                    self.of_interactions.smooth(counts, exposures).filter(|_| has_enough),
                    &mut of_interactions,
                )
            });
        }
        self.of_periods.learn(&of_periods);
        self.of_interactions.learn(&of_interactions);
    }

    fn follow_shares(&mut self, statistics: &Statistics) {
        let size = |slot: usize, topic: usize| f64::from(statistics.sizes.values(slot)[topic]);
        let length = |slot: usize| (0..TOPICS).map(|topic| size(slot, topic)).sum::<f64>();
        let tokens = sum(length) + length(PERIODS);
        let strength: f64 = self.alpha[PERIODS].iter().sum();
        let dispersion = (statistics.length_squares / tokens + strength) / (1.0 + strength);
        for topic in 0..TOPICS {
            let counts = std::array::from_fn(|period| size(period, topic) / dispersion);
            let curve = Mixture::new().smooth(counts, std::array::from_fn(length)).unwrap();
            self.alpha.iter_mut().zip(curve.ratios).for_each(|(alpha, ratio)| alpha[topic] *= ratio);
        }
    }
}

#[test]
fn the_default_m_step_agrees_with_a_plain_version() {
    let corpus = drifting_corpus(900);
    let runtime = Runtime::default();
    let settings = Settings { topics: Some(TOPICS), iterations: Some(ITERATIONS), ..Settings::default() };
    let plan = corpus.plan(&settings, &runtime).unwrap();
    let job = Job::of(&corpus, &plan, &runtime);
    let sample = lda::sample(&corpus.documents, &plan, &runtime, &mut Checkpoint::default()).unwrap();
    let mut state = State::new(Estimate::sampled(&sample, &corpus.documents, job), job);
    let schedule = Schedule::new(&corpus.documents, TOPICS);
    let mut counts = schedule.by_task(&sample.document_counts);
    let start = |(word, frequency): (usize, f32)| Word {
        frequency: frequency.into(),
        base: std::array::from_fn(|topic| state.estimate.factors.base.values(word)[topic].into()),
        period: [1.0; PERIODS],
        interaction: [[1.0; PERIODS]; TOPICS],
    };
    let mut plain = Plain {
        words: corpus.documents.frequencies().into_iter().enumerate().map(start).collect(),
        alpha: [std::array::from_fn(|topic| sample.alpha[topic]); PERIODS + 1],
        of_periods: Mixture::new(),
        of_interactions: Mixture::new(),
    };
    for done in 0..ITERATIONS {
        let step = state.step(&runtime);
        let statistics = schedule.run(&state.estimate.factors, state.pass(), &mut counts, step).unwrap();
        state.update(&statistics, step).unwrap();
        plain.update(&statistics, done);
        for (slot, topic) in (0..=PERIODS).flat_map(|slot| (0..TOPICS).map(move |topic| (slot, topic))) {
            let normaliser = plain.normaliser(slot, topic);
            for (number, word) in plain.words.iter().enumerate() {
                let exact = word.base[topic] * word.time_factor(slot, topic) / normaliser;
                let found = f64::from(state.estimate.factors.probability(Slot::at(slot), topic, number));
                assert!((found / exact - 1.0).abs() < 2e-3, "{found} for {exact} in iteration {done}");
            }
            let alpha = f64::from(state.estimate.factors.prior.values(slot)[topic]);
            assert!((alpha / plain.alpha[slot][topic] - 1.0).abs() < 2e-3, "α in iteration {done}");
        }
    }
    let moves = |series: &Series| *series != [1.0; PERIODS];
    assert!(plain.words.iter().filter(|word| moves(&word.period)).count() >= 3);
    assert!(plain.words.iter().filter(|word| word.interaction.iter().any(moves)).count() >= 3);
}
