//! The default M-step: topics that are drawn towards the background, and time effects that are sparse and smooth.

use fearless_simd::Level;
use serde::{Deserialize, Serialize};

use super::exposures::Exposures;
use super::level_effects::{LevelScales, prior_by_level};
use super::time_effects::Scales;
use crate::counts::Statistics;
use crate::error::Result;
use crate::math::Matrix;
use crate::math::blocks::{flat, flat_mut};
use crate::math::curves::{Batch, Family, Mixture};
use crate::math::dispatch;
use crate::math::vector::move_rates;
use crate::model::factors::Factors;
use crate::plan::Plan;
use crate::runtime::Step;

/// Pseudo-counts in each topic: for every word, and for a word of average frequency. The second part grows
/// with the frequency, which draws topics towards the background. More would blur small topics.
const EVEN_SMOOTHING: f32 = 0.03;
const BACKGROUND_SMOOTHING: f32 = 0.1;
/// Topics drift slowly from eras to themes, so `base` goes this much further than each step. At 1 it would swing.
const OVERSHOOT: f32 = 0.8;
/// The first steps are jumps from the sampler's topics, and not a drift to be followed.
const PLAIN_STEPS: usize = 2;
/// Expected counts are smoother than sampled ones, so the iterations use this part of the sampler's α.
const SHARPER: f32 = 0.125;
/// A topic keeps this part of its α in a period that lacks it, so that new text there can still have it.
const LEAST_RATIO: f32 = 1e-3;

/// The default prior, with what it has learned.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Smooth {
    scales: Scales,
    level_scales: LevelScales,
    beta: Option<f64>,
    learns_alpha: bool,
}

#[derive(Clone, Copy)]
pub struct Iteration<'a> {
    /// Those before this one.
    pub done: usize,
    pub is_last: bool,
    /// Whether it sets the effects of time, and those of the levels.
    pub sets_time: bool,
    pub sets_levels: bool,
    /// The processes over time, unless there is no time to model.
    pub family: Option<&'a Family>,
    /// Whether the topics are those of a finished model.
    pub is_update: bool,
    /// The n[w,k] that the topics are held to, in place of those that were counted and their smoothing.
    pub held: Option<&'a Matrix>,
}

impl Smooth {
    pub fn new(plan: &Plan) -> Self {
        Self {
            scales: Scales::default(),
            level_scales: LevelScales::default(),
            beta: plan.beta,
            learns_alpha: plan.alpha.is_none(),
        }
    }

    pub fn update(
        &mut self,
        factors: &mut Factors,
        background: &[f32],
        statistics: &Statistics,
        Iteration { done, is_last, sets_time, sets_levels, family, is_update, held }: Iteration,
        step: Step,
    ) -> Result<()> {
        let is_first = done == 0;
        let is_start = is_first && !is_update;
        let exposures = Exposures::new(step.level(), factors, statistics);
        let is_sharpened = self.learns_alpha && held.is_none();
        if is_sharpened && is_first {
            scale_prior(factors, SHARPER);
        }
        if is_sharpened && is_last {
            scale_prior(factors, 1.0 / SHARPER);
        }
        if is_start && (sets_time || sets_levels) {
            // The sampler spent topics on eras and on sources. Let the periods and the levels explain what they can first.
            for (word, &rate) in background.iter().enumerate() {
                factors.base.values_mut(word).fill(rate);
            }
        }
        if let Some(family) = family.filter(|_| sets_time) {
            let is_trial = is_start && !is_last;
            self.scales.set_time_effects(factors, family, &exposures, statistics, is_trial, step)?;
        }
        if let Some(counts) = statistics.by_stratum.as_ref().filter(|_| sets_levels) {
            self.level_scales.set_level_effects(factors, family, &exposures, counts, step)?;
        }
        // Any earlier, and it would help topics to stand for eras and sources.
        if is_last && self.learns_alpha {
            set_prior(step.level(), factors, family, statistics);
        }

        let overshoot = if done < PLAIN_STEPS || is_last { 0.0 } else { OVERSHOOT };
        if let Some(counts) = held {
            update_base(step.level(), &exposures, factors, counts, |_| 0.0, 0.0);
        } else {
            let extra = |word: usize| pseudo_count(self.beta, background, word);
            update_base(step.level(), &exposures, factors, &statistics.word_topics, extra, overshoot);
        }
        factors.normalise(step.level());
        Ok(())
    }
}

/// What is added to a word's count in each topic. `beta` is the user's.
pub fn pseudo_count(beta: Option<f64>, background: &[f32], word: usize) -> f32 {
    let usual = EVEN_SMOOTHING + BACKGROUND_SMOOTHING * background[word] * background.len() as f32;
    beta.map_or(usual, |beta| beta as f32)
}

/// The n[w,k] that these factors predict for text of these sizes.
pub fn predicted_counts(level: Level, factors: &Factors, statistics: &Statistics) -> Matrix {
    let mut counts = factors.base.clone();
    let exposures = Exposures::new(level, factors, statistics);
    exposures.for_each_word(factors, &mut counts, |_, rates, sums| {
        flat_mut(rates).iter_mut().zip(flat(sums)).for_each(|(rate, sum)| *rate *= sum);
    });
    counts
}

/// Sets `base` to each word's rate in each topic, given the other factors. `counts` are n[w,k], and `extra` is added to
/// each of a word's.
fn update_base(
    level: Level,
    exposures: &Exposures,
    factors: &mut Factors,
    counts: &Matrix,
    extra: impl Fn(usize) -> f32 + Sync,
    overshoot: f32,
) {
    let mut base = std::mem::replace(&mut factors.base, Matrix::zeros(0, 0));
    exposures.for_each_word(factors, &mut base, |word, rates, sums| {
        dispatch!(level, simd => move_rates(simd, rates, counts.row(word), extra(word), sums, overshoot));
    });
    factors.base = base;
}

fn scale_prior(factors: &mut Factors, change: f32) {
    factors.prior.all_values_mut().iter_mut().for_each(|alpha| *alpha *= change);
}

/// Makes α follow each topic's share over time and in each level.
fn set_prior(level: Level, factors: &mut Factors, family: Option<&Family>, statistics: &Statistics) {
    let strength = f64::from(factors.timeless_prior().iter().sum::<f32>());
    // The variance of a Dirichlet-multinomial count, over that of a Poisson count.
    let dispersion = ((statistics.length_squares / statistics.tokens() + strength) / (1.0 + strength)) as f32;
    if let Some(family) = family {
        factors.prior = prior_over_time(level, family, factors.timeless_prior(), statistics, dispersion);
    }
    if let Some((levels, counts)) = factors.levels.as_mut().zip(statistics.by_stratum.as_ref()) {
        levels.prior = prior_by_level(level, &counts.sizes, &factors.prior, factors.grid, dispersion);
    }
}

/// α for each slot.
fn prior_over_time(
    level: Level,
    family: &Family,
    alpha: &[f32],
    statistics: &Statistics,
    dispersion: f32,
) -> Matrix {
    let grid = statistics.grid;
    let series = grid.dated();
    let sizes: Vec<&[f32]> = series.indexes().map(|slot| statistics.sizes.values(slot)).collect();
    let lengths: Vec<f32> = sizes.iter().map(|sizes| sizes.iter().sum()).collect();
    let mut batch = Batch::default();
    let push = |topic: usize| {
        let counts = sizes.iter().map(|sizes| sizes[topic] / dispersion);
        Some((topic, batch.push(counts.zip(lengths.iter().copied()))?))
    };
    let pushed: Vec<(usize, usize)> = (0..grid.topics()).filter_map(push).collect();
    let curves = family.smooth(level, &batch, &Mixture::default());
    let mut prior = Matrix::from_fn(grid.all().len(), grid.topics(), |_, topic| alpha[topic]);
    for (topic, number) in pushed {
        for (slot, ratio) in series.indexes().zip(curves.ratios(number)) {
            prior.values_mut(slot)[topic] *= ratio.max(LEAST_RATIO);
        }
    }
    prior
}
