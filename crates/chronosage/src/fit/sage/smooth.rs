//! The default M-step: time effects that are sparse, and smooth in time.
//!
//! Each word's series η²[·,w], and then each series η³[·,k,w] with enough tokens, is set to its posterior mean
//! under the prior of [`crate::fit::curves`]. A word that comes in bursts counts for less than its tokens.

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::predicted::Exposure;
use crate::error::Result;
use crate::fit::curves::{Batch, Curves, Evidence, Family, Mixture};
use crate::fit::e_step::Statistics;
use crate::fit::pairs::PairCounts;
use crate::math::blocks::zeros;
use crate::math::{Matrix, SparseRows, vector};
use crate::model::factors::{Factors, factor};
use crate::runtime::Step;
use crate::settings::Settings;

/// Pseudo-counts in each topic: for every word, and for a word of average frequency. The second part grows
/// with the frequency, which draws topics towards the background.
const EVEN_SMOOTHING: f32 = 0.03;
const BACKGROUND_SMOOTHING: f32 = 0.1;
/// Topics drift slowly from eras to themes, so `base` goes this much further than each step.
const OVERSHOOT: f32 = 0.8;
/// Expected counts are smoother than sampled ones, so the iterations use this part of the sampler's α.
const SHARPER: f32 = 0.125;
/// A curve that stays this close to 1 is not kept.
const FLAT: f32 = 0.1;

/// The default prior, with what it has learned.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Smooth {
    scales: Scales,
    smoothing: [f32; 2],
    learns_alpha: bool,
}

/// What has been learned about the two kinds of series.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Scales {
    period: Mixture,
    interaction: Mixture,
}

impl Smooth {
    pub fn new(settings: &Settings) -> Self {
        let smoothing =
            settings.beta.map_or([EVEN_SMOOTHING, BACKGROUND_SMOOTHING], |beta| [beta as f32, 0.0]);
        Self { scales: Scales::default(), smoothing, learns_alpha: settings.alpha.is_none() }
    }

    /// The M-step after `done` others.
    pub fn update(
        &mut self,
        family: Option<&Family>,
        factors: &mut Factors,
        background: &[f32],
        statistics: &Statistics,
        (done, is_last): (usize, bool),
        step: Step,
    ) -> Result<()> {
        let exposure = Exposure::new(step.level(), factors, &statistics.sizes);
        if self.learns_alpha && (done == 0) != is_last {
            let (prior, change) = (&factors.prior, if is_last { 1.0 / SHARPER } else { SHARPER });
            factors.prior = Matrix::from_fn(prior.rows(), prior.columns(), |slot, topic| {
                change * prior.values(slot)[topic]
            });
        }
        if let Some(family) = family {
            if done == 0 {
                // The sampler knew no time and spent topics on eras. Let the periods explain what they can first.
                background
                    .iter()
                    .enumerate()
                    .for_each(|(word, &rate)| factors.base.values_mut(word).fill(rate));
            }
            update_time_effects(family, &mut self.scales, factors, &exposure, statistics, step)?;
            // Any earlier, and it would help topics to stand for eras.
            if is_last && self.learns_alpha {
                factors.prior =
                    topic_prior(step.level(), family, factors.prior.values(factors.periods()), statistics);
            }
        }
        let overshoot = if done < 2 || is_last { 0.0 } else { OVERSHOOT };
        self.update_base(step.level(), &exposure, factors, background, statistics, overshoot);
        factors.normalise(step.level());
        Ok(())
    }

    /// Sets `base` to each word's smoothed rate in each topic, given the time factors.
    fn update_base(
        &self,
        level: Level,
        exposure: &Exposure,
        factors: &mut Factors,
        background: &[f32],
        statistics: &Statistics,
        overshoot: f32,
    ) {
        let (width, topics) = (factors.base.width(), factors.topics());
        let Factors { base, period, interaction, .. } = factors;
        base.blocks_mut().par_chunks_mut(width).enumerate().for_each_with(zeros(topics), |sums, (word, row)| {
            exposure.by_topic(period.row(word), interaction.row(word), sums);
            let smoothing = self.smoothing[0] + self.smoothing[1] * background[word] * background.len() as f32;
            dispatch!(level, simd => for ((cell, count), sum) in row.iter_mut().zip(statistics.word_topics.row(word)).zip(&*sums) {
                let (old, sum) = (cell.load(simd), sum.load(simd));
                let rate = (count.load(simd) + smoothing) / sum.max(1e-20);
                let further = vector::exp(vector::ln((rate / old.max(1e-20)).max(0.5).min(2.0)) * overshoot);
                cell.store(sum.simd_gt(0.0).select(rate * further, old));
            });
        });
    }
}

/// Sets the time factors, and learns from them the scales for next time.
fn update_time_effects(
    family: &Family,
    scales: &mut Scales,
    factors: &mut Factors,
    exposure: &Exposure,
    statistics: &Statistics,
    step: Step,
) -> Result<()> {
    let update = Update { level: step.level(), family, scales, factors, statistics, exposure };
    let update_some = |words: Range<usize>| {
        step.report()?;
        let (period, period_evidence) = update.period_effects(words.clone());
        let (interaction, interaction_evidence) = update.interactions(words, &period);
        Ok((period, interaction, period_evidence, interaction_evidence))
    };
    let parts: Vec<_> = family
        .chunks(PairCounts::by_word(statistics))
        .into_par_iter()
        .map(update_some)
        .collect::<Result<_>>()?;
    let (period, interaction, of_periods, of_interactions): (Vec<_>, Vec<_>, Vec<_>, Vec<_>) =
        parts.into_iter().collect();
    // The old tables go first, so that three never stand at once.
    (factors.period, factors.interaction) = Default::default();
    rayon::join(
        || {
            factors.period = SparseRows::stack(period);
            scales.period.learn(step.level(), &of_periods.concat());
        },
        || {
            factors.interaction = SparseRows::stack(interaction);
            scales.interaction.learn(step.level(), &of_interactions.concat());
        },
    );
    Ok(())
}

/// α for each slot: `alpha`, following each topic's share over time.
fn topic_prior(level: Level, family: &Family, alpha: &[f32], statistics: &Statistics) -> Matrix {
    let (sizes, strength) = (&statistics.sizes, f64::from(alpha.iter().sum::<f32>()));
    let (periods, tokens) = (sizes.rows() - 1, sizes.column_sums().iter().sum::<f64>());
    // The variance of a Dirichlet-multinomial count, over that of a Poisson count.
    let dispersion = ((statistics.length_squares / tokens + strength) / (1.0 + strength)) as f32;
    let lengths: Vec<f32> = (0..periods).map(|period| sizes.values(period).iter().sum()).collect();
    let mut batch = Batch::default();
    let push = |topic: usize| {
        batch.push((0..periods).map(|period| (sizes.values(period)[topic] / dispersion, lengths[period])))
    };
    let series: Vec<Option<usize>> = (0..alpha.len()).map(push).collect();
    let curves = family.smooth(level, &batch, &Mixture::default());
    Matrix::from_fn(periods + 1, alpha.len(), |slot, topic| {
        let ratio = series[topic].and_then(|series| curves.ratios(series).get(slot).copied()).unwrap_or(1.0);
        alpha[topic] * ratio.max(1e-3)
    })
}

struct Update<'a> {
    level: Level,
    family: &'a Family,
    scales: &'a Scales,
    factors: &'a Factors,
    statistics: &'a Statistics,
    exposure: &'a Exposure,
}

impl Update<'_> {
    /// The weight of one token of a word: 1 if it never repeats within a document.
    fn token_weight(&self, word: usize) -> f32 {
        self.statistics.word_slots.row(word).sum() / self.statistics.word_squares[word].max(1.0)
    }

    fn period_effects(&self, words: Range<usize>) -> (SparseRows, Vec<Evidence>) {
        let periods = self.factors.periods();
        let (mut batch, mut counts, mut predicted) =
            (Batch::default(), vec![0.0; periods], vec![0.0; periods]);
        let push = |word: usize| {
            self.exposure.by_period(
                self.factors.base.row(word),
                self.factors.interaction.row(word),
                &mut predicted,
            );
            let weight = self.token_weight(word);
            counts.fill(0.0);
            self.statistics
                .word_slots
                .row(word)
                .within(0..periods)
                .for_each(|(slot, count)| counts[slot] = count * weight);
            batch.push(counts.iter().copied().zip(predicted.iter().copied()))
        };
        let series: Vec<Option<usize>> = words.map(push).collect();
        let (curves, mut table) =
            (self.family.smooth(self.level, &batch, &self.scales.period), SparseRows::default());
        for series in series {
            table.push_row(
                series.and_then(|series| moving(&curves, series)).unwrap_or(&[]).iter().copied().enumerate(),
            );
        }
        (table, curves.evidence)
    }

    /// `period` has the new period factors of just these words.
    fn interactions(&self, words: Range<usize>, period: &SparseRows) -> (SparseRows, Vec<Evidence>) {
        let (periods, topics) = (self.factors.periods(), self.factors.topics());
        let (mut batch, mut counts) = (Batch::default(), PairCounts::new(periods, topics));
        let push = |(word, period): (usize, _)| -> Vec<(usize, usize)> {
            let shared: Vec<f32> = (0..periods).map(|slot| factor(period, slot)).collect();
            let weight = self.token_weight(word);
            counts.load(self.statistics, word, self.statistics.cells.row(word));
            let push_pair = |(topic, counts): (usize, &[f32])| {
                let cell = |slot: usize| {
                    (counts[slot] * weight, self.exposure.table.values(slot)[topic] * shared[slot])
                };
                Some((topic, batch.push((0..periods).map(cell))?))
            };
            counts.iter().filter_map(push_pair).collect()
        };
        let series: Vec<_> = words.zip(period.iter()).map(push).collect();
        let (curves, mut table) =
            (self.family.smooth(self.level, &batch, &self.scales.interaction), SparseRows::default());
        for pairs in series {
            let kept: Vec<_> =
                pairs.iter().filter_map(|&(topic, series)| Some((topic, moving(&curves, series)?))).collect();
            for slot in 0..if kept.is_empty() { 0 } else { periods } {
                kept.iter().for_each(|(topic, ratios)| table.push(slot * topics + topic, ratios[slot]));
            }
            table.end_row();
        }
        (table, curves.evidence)
    }
}

/// A curve, unless it is too flat to be worth keeping.
fn moving(curves: &Curves, series: usize) -> Option<&[f32]> {
    Some(curves.ratios(series)).filter(|ratios| ratios.iter().any(|ratio| (ratio - 1.0).abs() > FLAT))
}
