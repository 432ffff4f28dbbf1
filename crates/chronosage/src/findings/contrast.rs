//! One word's use by one level against that by the others, at the same time and in the same topics.
//!
//! Given the word's tokens in a topic and a stretch, each is the level's with odds ρ · π / (1 − π), where π is the
//! level's part of that text. The test is of ρ = 1, with the counts divided by their cluster-robust dispersion.

use fearless_simd::Level;

use super::stretches::Stretches;
use crate::corpus::Slot;
use crate::counts::Counts;
use crate::math::blocks::{add_scaled, flat, flat_mut, zeros};
use crate::math::scalar::{exp, ln};
use crate::math::{Accumulator, Block, SparseRow, dispatch};

/// In tokens. A word that only one level has would otherwise have an endless ratio.
const SHRINKAGE: f64 = 0.5;
/// Of the normal prior on ln ρ, under which a ratio of 20 is two deviations.
const PRIOR_VARIANCE: f64 = 2.25;
/// Rounding leaves a level that has a stretch to itself a trace less than all of it, which a larger ratio would find.
const LARGEST_LOG: f64 = 11.0;
const NEWTON_STEPS: usize = 30;

/// A word's tokens in a topic and a stretch.
#[derive(Clone, Copy)]
pub struct Term {
    pub topic: usize,
    stretch: usize,
    pub count: f32,
}

/// A word in one topic, or in all of them. The rows are by level.
pub struct Contrast<'a> {
    stretches: &'a Stretches,
    pub terms: &'a [Term],
    pub seen: Vec<Block>,
    pub expected: Vec<Block>,
    pub variances: Vec<Block>,
    /// Σ (c − bn)² over the units, with b the stretch's rate.
    residuals: Vec<Block>,
    all_residuals: f32,
    pub tokens: f32,
    /// Of all the levels.
    dispersion: f32,
}

/// The likeliest ρ.
#[derive(Clone, Copy)]
pub struct Ratio {
    pub log: f64,
    /// The log likelihood ratio against 1, and the information, with every token taken as independent.
    pub gain: f64,
    information: f64,
}

/// A word's terms, by topic. `cells` are its row of the counts by stratum.
pub fn terms(stretches: &Stretches, cells: SparseRow, sums: &mut Accumulator) -> Vec<Term> {
    for (cell, count) in cells.iter() {
        let (number, topic) = stretches.grid.place(cell);
        stretches.place(number).inspect(|&(stretch, _)| sums.add(topic * stretches.len() + stretch, count));
    }
    sums.drain()
        .map(|(at, count)| Term { topic: at / stretches.len(), stretch: at % stretches.len(), count })
        .collect()
}

impl<'a> Contrast<'a> {
    /// `terms` are those of the word in the topic, or all of the word's. `counts` are by stratum.
    pub fn new(
        stretches: &'a Stretches,
        counts: &Counts,
        word: usize,
        topic: Option<usize>,
        terms: &'a [Term],
        instructions: Level,
    ) -> Self {
        let row = zeros(stretches.grid.levels());
        let mut contrast = Self {
            stretches,
            terms,
            seen: row.clone(),
            expected: row.clone(),
            variances: row.clone(),
            residuals: row,
            all_residuals: 0.0,
            tokens: terms.iter().map(|term| term.count).sum(),
            dispersion: 1.0,
        };
        dispatch!(instructions, simd => for &Term { topic, stretch, count } in terms {
            let column = &stretches.columns[topic];
            add_scaled(simd, &mut contrast.expected, count, column.parts.row(stretch));
            add_scaled(simd, &mut contrast.variances, count, column.variances.row(stretch));
        });
        for (number, count) in in_topic(counts.statistics.cells.row(word), topic, stretches) {
            stretches.place(number).inspect(|&(_, level)| flat_mut(&mut contrast.seen)[level] += count);
        }
        contrast.add_residuals(counts, word, topic, instructions);
        contrast
    }

    /// The spread is around the word's rate over all time. It is moved to each stretch's rate, with each stratum's
    /// units taken to have that stratum's rate.
    fn add_residuals(&mut self, counts: &Counts, word: usize, topic: Option<usize>, instructions: Level) {
        let Counts { statistics, spread, .. } = counts;
        let stretches = self.stretches;
        let place = topic.unwrap_or(stretches.grid.topics());
        let column = &stretches.columns[place];
        let of_topics = |values: &[f32]| topic.map_or_else(|| values.iter().sum(), |topic| values[topic]);
        let usual = of_topics(statistics.word_topics.values(word)) / column.total;
        let mut rates = vec![0.0; stretches.len()];
        self.terms.iter().for_each(|term| rates[term.stretch] += term.count / column.sizes[term.stretch]);

        let residuals = flat_mut(&mut self.residuals);
        let squares = if topic.is_some() { &spread.cells } else { &spread.words }.row(word);
        let by_stratum = |(number, square): (usize, f32)| (Slot::at(number), square);
        let squares: Vec<(Slot, f32)> = if topic.is_some() {
            in_topic(squares, topic, stretches).collect()
        } else {
            squares.iter().map(by_stratum).collect()
        };
        for (number, square) in squares {
            stretches.place(number).inspect(|&(_, level)| residuals[level] += square);
        }
        for (number, count) in in_topic(statistics.cells.row(word), topic, stretches) {
            let Some((stretch, level)) = stretches.place(number) else { continue };
            let rate = count / of_topics(statistics.sizes.values(number.index())).max(count);
            residuals[level] -=
                2.0 * stretches.squares.values(number.index())[place] * rate * (rates[stretch] - usual);
        }
        residuals.iter_mut().zip(&column.across).for_each(|(sum, across)| *sum += usual * usual * across);
        dispatch!(instructions, simd => for (stretch, rate) in rates.iter().enumerate().filter(|entry| *entry.1 > 0.0) {
            add_scaled(simd, &mut self.residuals, rate * rate, column.squares.row(stretch));
        });

        let free: f32 = self.terms.iter().map(|term| term.count * column.freedoms[term.stretch]).sum();
        let restore = self.tokens / free.max(1e-3 * self.tokens);
        flat_mut(&mut self.residuals).iter_mut().for_each(|residual| *residual = residual.max(0.0) * restore);
        self.all_residuals = flat(&self.residuals).iter().sum();
        self.dispersion = (self.all_residuals / self.tokens).max(1.0);
    }

    /// Seen less expected.
    pub fn excess(&self, level: usize) -> f32 {
        flat(&self.seen)[level] - flat(&self.expected)[level]
    }

    /// That of all the levels, or more where a few units make the count of this level or that of the others.
    pub fn dispersion(&self, level: usize) -> f32 {
        let seen = flat(&self.seen)[level];
        let expected = flat(&self.expected)[level];
        let residuals = flat(&self.residuals)[level];
        let own = residuals / seen.max(expected).max(1.0);
        let others = (self.all_residuals - residuals) / (self.tokens - seen.min(expected)).max(1.0);
        let part = expected / self.tokens;
        self.dispersion.max((1.0 - part) * own + part * others)
    }

    /// For a level that has `seen` tokens in the topics that are taken.
    pub fn ratio(&self, level: usize, seen: f32, is_taken: impl Fn(usize) -> bool) -> Ratio {
        let point = |term: &Term| {
            (
                f64::from(term.count),
                f64::from(self.stretches.columns[term.topic].parts.values(term.stretch)[level]),
            )
        };
        let points: Vec<(f64, f64)> =
            self.terms.iter().filter(|term| is_taken(term.topic)).map(point).collect();
        Ratio::fit(&points, seen.into())
    }
}

/// A row of the strata's cells, in one topic or in all.
fn in_topic<'a>(
    cells: SparseRow<'a>,
    topic: Option<usize>,
    stretches: &Stretches,
) -> impl Iterator<Item = (Slot, f32)> + 'a {
    let grid = stretches.grid;
    let placed = cells.iter().map(move |(cell, value)| (grid.place(cell), value));
    placed
        .filter(move |entry| topic.is_none_or(|topic| topic == entry.0.1))
        .map(|((number, _), value)| (number, value))
}

impl Ratio {
    /// `points` are tokens, each with the level's part of their text.
    fn fit(points: &[(f64, f64)], seen: f64) -> Self {
        let moments = |log: f64| {
            let ratio = exp(log);
            points.iter().fold((0.0, 0.0), |(mean, variance), &(count, part)| {
                let chance = part * ratio / (1.0 + part * (ratio - 1.0));
                (mean + count * chance, variance + count * chance * (1.0 - chance))
            })
        };
        let (expected, _) = moments(0.0);
        let target = seen - (seen - expected).clamp(-SHRINKAGE, SHRINKAGE);

        let mut log = 0.0;
        let mut information = 0.0;
        for _ in 0..NEWTON_STEPS {
            let (mean, variance) = moments(log);
            let step = ((target - mean) / variance.max(1e-9)).clamp(-1.0, 1.0);
            information = variance;
            log = (log + step).clamp(-LARGEST_LOG, LARGEST_LOG);
            if step.abs() < 1e-4 {
                break;
            }
        }
        let ratio = exp(log);
        let cost: f64 = points.iter().map(|&(count, part)| count * ln(1.0 + part * (ratio - 1.0))).sum();
        Self { log, gain: (seen * log - cost).max(0.0), information }
    }

    /// The log Bayes factor, by Laplace's approximation.
    pub fn evidence(self, dispersion: f64) -> f64 {
        let information = (self.information / dispersion).max(1e-9);
        let surprise = self.log * self.log / (PRIOR_VARIANCE + 1.0 / information);
        self.gain / dispersion - 0.5 * (ln(1.0 + PRIOR_VARIANCE * information) + surprise)
    }

    /// Two-sided.
    pub fn p_value(self, dispersion: f64) -> f64 {
        libm::erfc((self.gain / dispersion).sqrt())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_stretch_gives_the_odds_ratio_and_the_binomial_likelihood() {
        let ratio = Ratio::fit(&[(40.0, 0.25)], 20.5);
        assert!((ratio.log.exp() - 3.0).abs() < 1e-3);
        assert!((ratio.gain - (20.5 * (0.5_f64 / 0.25).ln() + 19.5 * (0.5_f64 / 0.75).ln())).abs() < 1e-3);
    }

    #[test]
    fn stretches_with_one_level_change_nothing() {
        let alone = Ratio::fit(&[(40.0, 0.25)], 20.0);
        let among = Ratio::fit(&[(500.0, 1.0), (40.0, 0.25), (70.0, 0.0)], 520.0);
        assert!((alone.log - among.log).abs() < 1e-6 && (alone.gain - among.gain).abs() < 1e-6);
    }

    #[test]
    fn the_evidence_is_near_the_integral() {
        let likelihood = |log: f64| (60.0 * log - 100.0 * (0.7 + 0.3 * log.exp()).ln()).exp();
        let prior = |log: f64| {
            (-log * log / (2.0 * PRIOR_VARIANCE)).exp() / (std::f64::consts::TAU * PRIOR_VARIANCE).sqrt()
        };
        let integral: f64 = (-800..800)
            .map(|step| f64::from(step) / 100.0)
            .map(|log| likelihood(log) * prior(log) / 100.0)
            .sum();
        assert!((Ratio::fit(&[(100.0, 0.3)], 60.0).evidence(1.0) - integral.ln()).abs() < 0.05);
    }
}
