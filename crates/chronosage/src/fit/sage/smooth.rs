//! The default M-step: time effects that are sparse, and smooth in time.
//!
//! Each word's series η²[·,w], and then each series η³[·,k,w] with enough tokens, is set to its posterior mean
//! under the prior of [`crate::fit::curves`]. A word that comes in bursts counts for less than its tokens.

use std::ops::Range;

use fearless_simd::Level;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::predicted::Exposure;
use crate::error::Result;
use crate::fit::curves::{Batch, Curves, Evidence, Family, Mixture};
use crate::fit::e_step::Statistics;
use crate::fit::{PairCounts, knob};
use crate::math::blocks::{flat, flat_mut, zeros};
use crate::math::{Matrix, SparseRows};
use crate::model::factors::{Factors, factor};
use crate::runtime::Step;

/// What has been learned about the two kinds of series.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scales {
    period: Mixture,
    interaction: Mixture,
}

/// Sets the time factors, and learns from them the scales for next time.
pub fn update_time_effects(
    family: &Family,
    scales: &mut Scales,
    factors: &mut Factors,
    statistics: &Statistics,
    step: Step,
) -> Result<()> {
    let exposure = Exposure::new(step.level(), factors, &statistics.sizes);
    let update = Update { level: step.level(), family, scales, factors, statistics, exposure };
    let update_some = |words: Range<usize>| {
        step.report()?;
        let (period, period_evidence) = update.period_effects(words.clone());
        let (interaction, interaction_evidence) = update.interactions(words, &period);
        Ok((period, interaction, period_evidence, interaction_evidence))
    };
    let parts: Vec<_> = family.chunks(PairCounts::by_word(statistics)).into_par_iter().map(update_some).collect::<Result<_>>()?;
    let (period, interaction, of_periods, of_interactions): (Vec<_>, Vec<_>, Vec<_>, Vec<_>) = parts.into_iter().collect();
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

/// Sets `base` to each word's smoothed rate in each topic, given the time factors.
pub fn update_base(exposure: &Exposure, factors: &mut Factors, statistics: &Statistics, smoothing: f32) {
    let (width, topics) = (factors.base.width(), factors.topics());
    let Factors { base, period, interaction, .. } = factors;
    let (mode, prop) = (knob("BASE", 0.0), knob("PROP", 0.0)); let all: f32 = flat(&exposure.totals).iter().sum();let pw=knob("PW",1.0); let ts=knob("TS",0.0); let mean = all / base.rows() as f32;
    base.blocks_mut().par_chunks_mut(width).enumerate().for_each_with(zeros(topics), |sums, (word, row)| {
        exposure.by_topic(period.row(word), interaction.row(word), sums);
        let n = statistics.word_slots.row(word).sum();
let cells = statistics.word_topics.values(word).iter().zip(flat(sums)).zip(flat(&exposure.totals));
        for (base, ((count, sum), total)) in flat_mut(row).iter_mut().zip(cells) {
            let smoothing = smoothing * (total * topics as f32 / all).powf(ts) + prop * (n / mean).powf(pw);
*base = if mode == 0.0 { count / sum + smoothing / total } else { (count + smoothing) / sum };
        }
    });
}

/// α for each slot: `alpha`, following each topic's share over time.
pub fn topic_prior(level: Level, family: &Family, alpha: &[f64], statistics: &Statistics) -> Matrix {
    let (sizes, strength) = (&statistics.sizes, alpha.iter().sum::<f64>());
    let (periods, tokens) = (sizes.rows() - 1, sizes.column_sums().iter().sum::<f64>());
    // The variance of a Dirichlet-multinomial count, over that of a Poisson count.
    let dispersion = ((statistics.length_squares / tokens + strength) / (1.0 + strength)) as f32;
    let lengths: Vec<f32> = (0..periods).map(|period| sizes.values(period).iter().sum()).collect();
    let mut batch = Batch::default();
    let push = |topic: usize| batch.push((0..periods).map(|period| (sizes.values(period)[topic] / dispersion, lengths[period])));
    let series: Vec<Option<usize>> = (0..alpha.len()).map(push).collect();
    let curves = family.smooth(level, &batch, &Mixture::default());
    Matrix::from_fn(periods + 1, alpha.len(), |slot, topic| {
        let ratio = series[topic].and_then(|series| curves.ratios(series).get(slot).copied()).unwrap_or(1.0);
        alpha[topic] as f32 * ratio.max(1e-3)
    })
}

struct Update<'a> {
    level: Level,
    family: &'a Family,
    scales: &'a Scales,
    factors: &'a Factors,
    statistics: &'a Statistics,
    exposure: Exposure,
}

impl Update<'_> {
    /// The weight of one token of a word: 1 if it never repeats within a document.
    fn token_weight(&self, word: usize) -> f32 {
        let w = self.statistics.word_slots.row(word).sum() / self.statistics.word_squares[word].max(1.0);
        w.powf(knob("BURST", 1.0))
    }

    fn period_effects(&self, words: Range<usize>) -> (SparseRows, Vec<Evidence>) {
        let periods = self.factors.periods();
        let (mut batch, mut counts, mut predicted) = (Batch::default(), vec![0.0; periods], vec![0.0; periods]);
        let push = |word: usize| {
            self.exposure.by_period(self.factors.base.row(word), self.factors.interaction.row(word), &mut predicted);
            let weight = self.token_weight(word);
            counts.fill(0.0);
            self.statistics.word_slots.row(word).within(0..periods).for_each(|(slot, count)| counts[slot] = count * weight);
            batch.push(counts.iter().copied().zip(predicted.iter().copied()))
        };
        let series: Vec<Option<usize>> = words.map(push).collect();
        let (curves, mut table) = (self.family.smooth(self.level, &batch, &self.scales.period), SparseRows::default());
        for series in series {
            table.push_row(series.and_then(|series| moving(&curves, series)).unwrap_or(&[]).iter().copied().enumerate());
        }
        (table, curves.evidence)
    }

    /// `period` has the new period factors of just these words.
    fn interactions(&self, words: Range<usize>, period: &SparseRows) -> (SparseRows, Vec<Evidence>) {
        let (periods, topics) = (self.factors.periods(), self.factors.topics());
        let (mut batch, mut counts) = (Batch::default(), PairCounts::new(periods, topics));
        let push = |(word, period): (usize, _)| -> Vec<(usize, usize)> {
            let shared: Vec<f32> = (0..periods).map(|slot| factor(period, slot)).collect();
            let weight = self.token_weight(word) * knob("W3", 1.0);
            counts.load(self.statistics, word, self.statistics.cells.row(word));
            let push_pair = |(topic, counts): (usize, &[f32])| {
                let cell = |slot: usize| (counts[slot] * weight, self.exposure.table.values(slot)[topic] * shared[slot]);
                Some((topic, batch.push((0..periods).map(cell))?))
            };
            counts.iter().filter_map(push_pair).collect()
        };
        let series: Vec<_> = words.zip(period.iter()).map(push).collect();
        let (curves, mut table) = (self.family.smooth(self.level, &batch, &self.scales.interaction), SparseRows::default());
        for pairs in series {
            let kept: Vec<_> = pairs.iter().filter_map(|&(topic, series)| Some((topic, moving(&curves, series)?))).collect();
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
    let flat = knob("FLAT", 0.1);
    Some(curves.ratios(series)).filter(|ratios| ratios.iter().any(|ratio| (ratio - 1.0).abs() > flat))
}
