//! SAGE and ChronoSAGE by variational inference. Vanilla SAGE is ChronoSAGE without the time terms.
//!
//! The prior is the part that can be swapped: it chooses the E-step's rule and supplies the M-step.

mod paper;
mod predicted;
mod smooth;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

use self::predicted::Exposure;
use super::curves::Family;
use super::e_step::{Keep, Pass, Schedule, Statistics};
use super::knob;
use super::lda::Sample;
use crate::corpus::Periods;
use crate::error::Result;
use crate::math::blocks::padded;
use crate::math::{Block, SparseRows};
use crate::model::document::{Own, Rule};
use crate::model::factors::Factors;
use crate::runtime::{Runtime, Stage, Step};
use crate::settings::{ModelKind, Settings};

const MIN_ITERATIONS: usize = 5;
const MAX_ITERATIONS: usize = 100;
const CELL_FLOOR: f32 = 0.01;

/// The prior on the effects, with what it has learned.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Prior {
    /// Jeffreys, with unrelated periods.
    Paper,
    /// Sparse, and smooth in time.
    Smooth { scales: Box<smooth::Scales>, alpha: Vec<f64>, smoothing: f32, learns_alpha: bool },
}

/// A fit between two iterations.
pub struct State {
    pub factors: Factors,
    /// exp(m)
    pub background: Vec<f32>,
    /// The log likelihood a token that each iteration's E-step found.
    pub trace: Vec<f64>,
    prior: Prior,
    /// The processes over time, unless there is no time to model.
    family: Option<Family>,
    /// What one token adds to `base`, by topic.
    token_weight: Vec<Block>,
    iterations: Option<usize>,
}

impl State {
    pub fn new(sample: &Sample, background: Vec<f32>, periods: &Periods, settings: &Settings) -> Self {
        let smoothing = settings.beta.unwrap_or(f64::from(knob("SM", 0.03))) as f32;
        let alpha: Vec<f64> = sample.alpha.iter().map(|a| a * f64::from(knob("AS", 1.0))).collect();
        let prior = match settings.paper {
            true => Prior::Paper,
            false => Prior::Smooth { scales: Box::default(), alpha, smoothing, learns_alpha: settings.alpha.is_none() },
        };
        let mass = sample.beta * background.len() as f64;
        let weights: Vec<f32> = sample.word_counts.column_sums().iter().map(|size| (1.0 / (size + mass)) as f32).collect();
        Self {
            factors: Factors::timeless(sample.probabilities(), &sample.alpha, periods.len() + 1),
            background,
            trace: Vec::new(),
            prior,
            family: (settings.model == ModelKind::Chronosage && periods.len() > 1).then(|| Family::new(&periods.gaps())),
            token_weight: padded(&weights),
            iterations: settings.iterations,
        }
    }

    /// Iterates to the end. `counts` are n[d,k] to start from, in the schedule's order.
    pub fn refine(&mut self, schedule: &Schedule, mut counts: SparseRows, runtime: &Runtime) -> Result<()> {
        while !self.is_finished() {
            let step = runtime.step(Stage::Refining, self.trace.len(), self.iterations);
            let statistics;
            (statistics, counts) = schedule.run(&self.factors, self.pass(), Some(&counts), step)?;
            self.update(&statistics, step)?;
        }
        Ok(())
    }

    pub fn is_finished(&self) -> bool {
        match (self.iterations, &self.trace[..]) {
            (Some(iterations), trace) => trace.len() >= iterations,
            (None, trace) if trace.len() < MIN_ITERATIONS => false,
            (None, [.., before, last]) => last - before < f64::from(knob("TOL", 0.001)) || self.trace.len() >= MAX_ITERATIONS,
            (None, _) => false,
        }
    }

    /// The E-step that the next iteration needs.
    pub fn pass(&self) -> Pass<'_> {
        let (rule, floor) = match self.prior {
            Prior::Paper => (Rule::MeanField, if self.trace.is_empty() { paper::FLUSH } else { CELL_FLOOR }),
            Prior::Smooth { smoothing, .. } => {
                let own = (knob("OWN", 1.0) > 0.0).then_some(Own { weight: &self.token_weight, smoothing });
                (Rule::Collapsed { passes: knob("PASSES", 2.0) as usize, own }, CELL_FLOOR)
            }
        };
        Pass { rule, cell_floor: if self.family.is_some() { floor } else { f32::INFINITY }, keep: Keep::ToResume }
    }

    /// The M-step.
    pub fn update(&mut self, statistics: &Statistics, step: Step) -> Result<()> {
        let (level, factors) = (step.level(), &mut self.factors);
        match &mut self.prior {
            Prior::Paper => {
                paper::update(level, factors, &mut self.background, statistics, self.family.is_some(), self.trace.is_empty());
            }
            Prior::Smooth { scales, alpha, smoothing, learns_alpha } => {
                let exposure = Exposure::new(level, factors, &statistics.sizes);
                if let Some(family) = &self.family {
                    smooth::update_time_effects(family, scales, factors, statistics, step)?;
                    if *learns_alpha && knob("TA", 1.0) > 0.0 {
                        factors.prior = smooth::topic_prior(level, family, alpha, statistics);
                    }
                }
                smooth::update_base(&exposure, factors, statistics, *smoothing);
                factors.normalise(level);
                let totals = &crate::math::blocks::flat(&exposure.totals)[..factors.topics()];
                self.token_weight = padded(&totals.iter().map(|total| 1.0 / total).collect::<Vec<_>>());
            }
        }
        self.trace.push(statistics.log_likelihood / statistics.sizes.column_sums().iter().sum::<f64>());
        Ok(())
    }
}
