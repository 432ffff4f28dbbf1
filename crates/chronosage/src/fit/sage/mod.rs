//! SAGE and ChronoSAGE by variational inference. Vanilla SAGE is ChronoSAGE without the time terms.
//!
//! The prior is the part that can be swapped: it chooses the E-step's rule and supplies the M-step.

mod paper;
mod predicted;
#[cfg(test)]
mod reference;
mod smooth;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

use super::Estimate;
use super::curves::Family;
use super::e_step::{Keep, Pass, Statistics};
use super::lda::Sample;
use crate::corpus::{Corpus, Periods};
use crate::error::Result;
use crate::math::SparseRows;
use crate::model::FitRecord;
use crate::model::archive::{Reader, Writer};
use crate::model::document::Rule;
use crate::model::factors::Factors;
use crate::runtime::{Runtime, Stage, Step};
use crate::settings::{ModelKind, Settings};

/// The fit has converged when an iteration adds less than this for each topic to the log likelihood of a token. Many
/// topics can go on gaining by fitting noise, and predict the worse for it.
const TOLERANCE: f64 = 1e-4;
const FEW_TOPICS: usize = 20;
const ITERATIONS: std::ops::Range<usize> = 6..100;
/// After this many iterations the curves hardly move, and are set in every other one.
const EARLY: usize = 4;
const CELL_FLOOR: f32 = 0.01;

/// The prior on the effects, with what it has learned.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Prior {
    /// Jeffreys, with unrelated periods.
    Paper,
    /// Sparse, and smooth in time.
    Smooth(Box<smooth::Smooth>),
}

/// A fit between two iterations.
pub struct State {
    pub factors: Factors,
    /// exp(m)
    background: Vec<f32>,
    record: FitRecord,
    prior: Prior,
    /// The processes over time, unless there is no time to model.
    family: Option<Family>,
    iterations: Option<usize>,
}

impl State {
    /// For LDA this is also the last state.
    pub fn new(sample: &Sample, background: Vec<f32>, periods: &Periods, settings: &Settings) -> Self {
        let Sample { alpha, beta, log_joint_per_token, .. } = sample;
        let record = FitRecord {
            log_joint_per_token: *log_joint_per_token,
            alpha_sum: alpha.iter().sum(),
            beta: *beta,
            ..FitRecord::default()
        };
        let prior = if settings.paper {
            Prior::Paper
        } else {
            Prior::Smooth(Box::new(smooth::Smooth::new(settings)))
        };
        Self::with(
            Factors::timeless(sample.word_counts.smoothed(*beta), alpha, periods.len() + 1),
            background,
            (record, prior),
            periods,
            settings,
        )
    }

    fn with(
        factors: Factors,
        background: Vec<f32>,
        (record, prior): (FitRecord, Prior),
        periods: &Periods,
        settings: &Settings,
    ) -> Self {
        let family = (settings.model == ModelKind::Chronosage && periods.len() > 1)
            .then(|| Family::new(&periods.gaps()));
        let iterations = if settings.model.is_sage() { settings.iterations } else { Some(0) };
        Self { factors, background, record, prior, family, iterations }
    }

    pub fn into_estimate(self) -> Estimate {
        Estimate {
            factors: self.factors,
            background: self.background,
            record: self.record,
            posteriors: None,
            classes: Vec::new(),
        }
    }

    fn done(&self) -> usize {
        self.record.bound_by_iteration.len()
    }

    pub fn step<'a>(&self, runtime: &'a Runtime) -> Step<'a> {
        runtime.step(Stage::Refining, self.done(), self.iterations)
    }

    pub fn is_finished(&self) -> bool {
        match (self.iterations, &self.record.bound_by_iteration[..]) {
            (Some(iterations), _) => self.done() >= iterations,
            (None, [.., before, _, last])
                if ITERATIONS.contains(&self.done()) && self.done().is_multiple_of(2) =>
            {
                last - before < 2.0 * TOLERANCE * self.factors.topics().max(FEW_TOPICS) as f64
            }
            (None, _) => self.done() >= ITERATIONS.end,
        }
    }

    /// The processes, if the next iteration sets the time effects. The last always does.
    fn family_due(&self) -> Option<&Family> {
        let next = self.done() + 1;
        let is_due = self.prior == Prior::Paper
            || next <= EARLY
            || next.is_multiple_of(2)
            || self.iterations == Some(next);
        self.family.as_ref().filter(|_| is_due)
    }

    /// The E-step that the next iteration needs.
    pub fn pass(&self) -> Pass {
        let (rule, floor) = match self.prior {
            Prior::Paper => (Rule::MeanField, CELL_FLOOR),
            Prior::Smooth(_) => (Rule::Collapsed { passes: 2 }, 4.0 * CELL_FLOOR),
        };
        Pass {
            rule,
            cell_floor: if self.family_due().is_some() { floor } else { f32::MAX },
            keep: Keep::ToResume,
        }
    }

    /// The M-step.
    pub fn update(&mut self, statistics: &Statistics, step: Step) -> Result<()> {
        let (done, is_timed) = (self.done(), self.family_due().is_some());
        self.record
            .bound_by_iteration
            .push(statistics.log_likelihood / statistics.sizes.column_sums().iter().sum::<f64>());
        let (is_last, family, factors) =
            (self.is_finished(), self.family.as_ref().filter(|_| is_timed), &mut self.factors);
        match &mut self.prior {
            Prior::Paper => paper::update(
                step.level(),
                factors,
                &mut self.background,
                statistics,
                family.is_some(),
                done == 0,
            ),
            Prior::Smooth(prior) => {
                prior.update(family, factors, &self.background, statistics, (done, is_last), step)?
            }
        }
        Ok(())
    }

    /// `counts` are the n[d,k] that the next E-step starts from.
    pub fn write<'a>(&'a self, counts: &'a SparseRows) -> Writer<'a> {
        let mut writer = Writer::new(&(&self.record, &self.prior));
        self.factors.write(&mut writer);
        writer.array("background", &self.background);
        writer.sparse("counts", counts);
        writer
    }

    /// What [`Self::write`] wrote, if the file holds that.
    pub fn read(reader: &Reader, corpus: &Corpus, settings: &Settings) -> Result<Option<(Self, SparseRows)>> {
        if !reader.has("base") {
            return Ok(None);
        }
        let (words, topics) = (corpus.census.words, settings.topics.unwrap_or(1));
        let (factors, background) = (
            Factors::read(reader, words, topics, corpus.periods.len())?,
            reader.amounts("background", words)?,
        );
        let state = Self::with(factors, background, reader.header()?, &corpus.periods, settings);
        Ok(Some((state, reader.sparse("counts", corpus.bags.rows(), topics)?)))
    }
}
