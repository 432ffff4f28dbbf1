//! The default prior's time effects.
//!
//! Each word's series η²[·,w], and then each series η³[·,k,w] with enough tokens, is set to its posterior mean
//! under the prior of [`crate::math::curves`]. A word that comes in bursts counts for less than its tokens.

use std::ops::Range;

use fearless_simd::Level;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::exposures::Exposures;
use crate::corpus::Slots;
use crate::counts::{PairCounts, Statistics};
use crate::error::Result;
use crate::math::curves::{Batch, Curves, Evidence, Family, Mixture};
use crate::math::{Curve, SparseRows, Steps};
use crate::model::factors::Factors;
use crate::runtime::Step;

/// A curve that stays this close to 1 is not kept. Most do, and they would add nothing but size.
pub const FLAT: f32 = 0.1;
/// Until the scales are learned nearly every series gets a curve. So over many periods, only one run of words in so many has
/// interactions at the start.
const SAMPLE_STRIDE: usize = 8;

/// What has been learned about the two kinds of series.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scales {
    period: Mixture,
    interaction: Mixture,
}

/// One term's new factors for some words, and what their series showed.
#[derive(Default)]
pub struct Part {
    pub factors: SparseRows,
    pub evidence: Vec<Evidence>,
}

impl Scales {
    /// Sets the time factors, and learns from them the scales for next time. `is_trial` says that there are no curves yet, and
    /// that these will be set again.
    pub fn set_time_effects(
        &mut self,
        factors: &mut Factors,
        family: &Family,
        exposures: &Exposures,
        statistics: &Statistics,
        is_trial: bool,
        step: Step,
    ) -> Result<()> {
        let level = step.level();
        // The old tables go as soon as they can, so that few stand at once.
        factors.period = Steps::default();
        let series = factors.grid.dated();
        let update = Update { level, family, series, scales: self, factors, statistics, exposures };
        let stride = if is_trial && family.has_many_periods() { SAMPLE_STRIDE } else { 1 };
        let update_some = |(number, words): (usize, Range<usize>)| {
            step.report()?;
            let (period, evidence) = update.period_effects(words.clone());
            let interaction = match number % stride {
                0 => update.interactions(words, &period),
                _ => Part { factors: SparseRows::empty(words.len()), evidence: Vec::new() },
            };
            Ok((Part { factors: period.0, evidence }, interaction))
        };
        let chunks = family.chunks(PairCounts::by_word(statistics));
        let (period, interaction) =
            chunks.into_par_iter().enumerate().map(update_some).collect::<Result<(Vec<_>, Vec<_>)>>()?;
        factors.interaction = SparseRows::default();
        (factors.period, factors.interaction) = rayon::join(
            || Steps(join(period, &mut self.period, level)),
            || join(interaction, &mut self.interaction, level),
        );
        Ok(())
    }
}

/// A term's whole table. The mixture learns from its series.
pub fn join(parts: Vec<Part>, mixture: &mut Mixture, level: Level) -> SparseRows {
    let (tables, evidence): (Vec<_>, Vec<_>) =
        parts.into_iter().map(|part| (part.factors, part.evidence)).unzip();
    let table = SparseRows::stack(tables);
    mixture.learn(level, &evidence.concat());
    table
}

struct Update<'a> {
    level: Level,
    family: &'a Family,
    series: Slots,
    scales: &'a Scales,
    factors: &'a Factors,
    statistics: &'a Statistics,
    exposures: &'a Exposures,
}

impl Update<'_> {
    fn period_effects(&self, words: Range<usize>) -> (Steps, Vec<Evidence>) {
        let Factors { grid, base, interaction, levels, .. } = self.factors;
        let mut room = self.exposures.room();
        let mut batch = Batch::default();
        let mut counts = vec![0.0; self.series.len()];
        let mut predicted = vec![0.0; grid.dated().len()];
        let push = |word: usize| {
            let exposure = self.exposures.of_word(levels.as_ref(), word, &mut room);
            exposure.by_period(base.row(word), interaction.row(word), &mut predicted);
            let weight = self.statistics.token_weight(word);
            counts.fill(0.0);
            for (period, count) in self.statistics.word_slots.row(word).within(self.series.indexes()) {
                counts[period] = count * weight;
            }
            batch.push(counts.iter().copied().zip(predicted[self.series.indexes()].iter().copied()))
        };
        let numbers: Vec<Option<usize>> = words.map(push).collect();
        let curves = self.family.smooth(self.level, &batch, &self.scales.period);
        let mut steps = Steps::default();
        for number in numbers {
            let ratios = number.and_then(|number| moving(&curves, number)).unwrap_or_default();
            steps.push(self.series.indexes().zip(ratios.iter().copied()), self.family.tolerance());
        }
        (steps, curves.evidence)
    }

    /// `period` has the new period factors of just these words.
    fn interactions(&self, words: Range<usize>, period: &Steps) -> Part {
        let grid = self.factors.grid;
        let mut batch = Batch::default();
        let mut counts = PairCounts::new(grid, self.series);
        let mut room = self.exposures.room();
        let mut shared = vec![1.0; grid.dated().len()];
        let push = |(word, period): (usize, Curve)| -> Vec<(usize, usize)> {
            shared.fill(1.0);
            period.steps().for_each(|(slots, factor)| shared[slots].fill(factor));
            let weight = self.statistics.token_weight(word);
            counts.load(self.statistics, word, self.statistics.cells.row(word));
            let own = self.exposures.of_word(self.factors.levels.as_ref(), word, &mut room);
            let push_pair = |(topic, counts): (usize, &[f32])| {
                let exposure = |period: usize| own.of(self.series.get(period), topic) * shared[period];
                let points = (0..counts.len()).map(|period| (counts[period] * weight, exposure(period)));
                Some((topic, batch.push(points)?))
            };
            counts.iter().filter_map(push_pair).collect()
        };
        let numbers: Vec<_> = words.zip(period.iter()).map(push).collect();
        let curves = self.family.smooth(self.level, &batch, &self.scales.interaction);
        let mut table = SparseRows::default();
        for pairs in numbers {
            let kept: Vec<_> =
                pairs.iter().filter_map(|&(topic, number)| Some((topic, moving(&curves, number)?))).collect();
            if !kept.is_empty() {
                for (period, slot) in self.series.iter().enumerate() {
                    kept.iter()
                        .for_each(|&(topic, ratios)| table.push(grid.cell(slot, topic), ratios[period]));
                }
            }
            table.end_row();
        }
        Part { factors: table, evidence: curves.evidence }
    }
}

/// A curve, unless it is too flat to be worth keeping.
pub fn moving(curves: &Curves, series: usize) -> Option<&[f32]> {
    Some(curves.ratios(series)).filter(|ratios| ratios.iter().any(|ratio| (ratio - 1.0).abs() > FLAT))
}

#[cfg(test)]
mod tests {
    use crate::math::random::Stream;
    use crate::testing::by_label;
    use crate::{Model, Record, Runtime, Settings};

    #[test]
    fn one_iteration_over_many_periods_gives_every_word_its_interactions() {
        // Halfway through 120 periods, the two topics trade 600 words.
        let mut stream = Stream::new(1, 0);
        let row = |row: usize| {
            let (period, topic) = (row / 30, row % 2);
            let side = topic ^ usize::from(period < 60);
            let word = |at: usize| match at % 4 {
                0 => format!("traded{side}w{} ", stream.below(300)),
                _ => format!("own{topic}w{} ", stream.below(50)),
            };
            ((0..40).map(word).collect::<String>(), period.to_string())
        };
        let rows: Vec<_> = (0..3600).map(row).collect();
        let corpus = by_label(rows.iter().map(|(text, date)| Record { text, date, ..Record::default() }));
        let settings = Settings { topics: Some(2), iterations: Some(1), ..Settings::default() };
        let model = Model::fit(&corpus, &settings, &Runtime::default()).unwrap();
        let rows = model.vocabulary().zip(model.factors.interaction.iter());
        assert_eq!(rows.filter(|(word, row)| word.starts_with("traded") && !row.is_empty()).count(), 600);
    }
}
