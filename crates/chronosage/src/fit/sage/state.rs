//! A fit between two iterations.

use serde::{Deserialize, Serialize};

use super::paper;
use super::smooth::{Iteration, Smooth};
use crate::archive::{Reader, Writer};
use crate::counts::{Correction, Statistics, topic_totals};
use crate::error::Result;
use crate::fit::e_step::{Keep, Pass};
use crate::fit::estimate::Estimate;
use crate::fit::job::Job;
use crate::math::curves::Family;
use crate::math::{Matrix, SparseRows};
use crate::model::document::Rule;
use crate::model::factors::Factors;
use crate::model::level_factors::LevelFactors;
use crate::runtime::{Runtime, Stage, Step};
use crate::settings::ModelKind;

/// The fit has converged when an iteration adds less than this for each topic to the log likelihood of a token. Many
/// topics can go on gaining by fitting noise, and predict the worse for it.
const TOLERANCE: f64 = 2e-4;
/// Fewer topics than the usual number are held to its tolerance.
const FEW_TOPICS: usize = 20;
/// The first few follow the change of priors, and say nothing of convergence. The most is the paper's number.
const ITERATIONS: std::ops::Range<usize> = 6..100;
/// After this many iterations the curves hardly move, and are set in every other one; long ones, only once the fit may stop.
const EARLY: usize = 2;
/// The levels' effects are then set in one iteration of so many.
const LEVELS_EVERY: usize = 4;
/// Smaller n[t,k,w] are left out. The paper's step on such a count ends at zero anyway.
const PAPER_FLOOR: f32 = 0.01;
/// A curve rests on five tokens or more, so it can spare more.
const SMOOTH_FLOOR: f32 = 4.0 * PAPER_FLOOR;
/// A stratum may be a single document, and then each token leaves a trace in many cells.
const STRATUM_FLOOR: f32 = 0.08;
/// Each iteration goes on from the last one's n[d,k], so a document need not settle within it.
const WARM: Rule = Rule::Collapsed { passes: 2 };
/// The part of a keyword topic's words that stays as the start gave it.
const HELD: f32 = 0.5;

/// The prior on the effects, with what it has learned. It chooses the E-step's rule and supplies the M-step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Prior {
    /// Jeffreys, with unrelated periods.
    Paper,
    /// Sparse, and smooth in time.
    Smooth(Box<Smooth>),
}

pub struct State {
    pub estimate: Estimate,
    prior: Prior,
    /// The processes over time, unless there is no time to model.
    family: Option<Family>,
    iterations: Option<usize>,
    /// Whether the start has settled what the topics are about, as keywords do.
    is_held: bool,
    /// Whether it goes on from a finished model. The executor then adds the smoothing to the counts.
    is_update: bool,
}

impl State {
    pub fn new(mut estimate: Estimate, job: Job) -> Self {
        let factors = &mut estimate.factors;
        if job.plan.models_levels && factors.levels.is_none() {
            factors.levels = Some(LevelFactors::new(factors.words(), factors.grid, &factors.scale));
        }
        let prior =
            if job.plan.paper { Prior::Paper } else { Prior::Smooth(Box::new(Smooth::new(job.plan))) };
        let is_timed = job.plan.model == ModelKind::Chronosage && job.periods().len() > 1;
        let family = is_timed.then(|| Family::new(&job.periods().gaps()).rough());
        Self {
            estimate,
            prior,
            family,
            iterations: job.plan.iterations,
            is_held: !job.outline.keywords.is_empty(),
            is_update: job.is_update(),
        }
    }

    fn done(&self) -> usize {
        self.estimate.record.bound_by_iteration.len()
    }

    pub fn step<'a>(&self, runtime: &'a Runtime) -> Step<'a> {
        runtime.step(Stage::Refining, self.done(), self.iterations)
    }

    pub fn is_finished(&self) -> bool {
        // The curves are set in every other iteration, so two are judged at a time.
        let can_stop = ITERATIONS.contains(&self.done()) && self.done().is_multiple_of(2);
        let least_gain = 2.0 * TOLERANCE * self.estimate.factors.topics().max(FEW_TOPICS) as f64;
        match (self.iterations, &self.estimate.record.bound_by_iteration[..]) {
            (Some(iterations), _) => self.done() >= iterations,
            (None, [.., before, _, last]) if can_stop => last - before < least_gain,
            (None, _) => self.done() >= ITERATIONS.end,
        }
    }

    /// Whether the next iteration sets the time effects. The last always does.
    fn is_time_due(&self) -> bool {
        let next = self.done() + 1;
        let is_usual = match &self.family {
            // Its curves start from finished ones.
            _ if self.is_update => next == 1,
            Some(family) if family.has_many_periods() && next < ITERATIONS.start => next <= EARLY,
            _ => next <= EARLY || next.is_multiple_of(2),
        };
        let is_due = self.prior == Prior::Paper || is_usual || self.iterations == Some(next);
        is_due && self.family.is_some()
    }

    /// The same for the levels' effects.
    fn are_levels_due(&self) -> bool {
        let next = self.done() + 1;
        self.estimate.factors.levels.is_some() && (next <= EARLY || next.is_multiple_of(LEVELS_EVERY))
    }

    /// The E-step that the next iteration needs.
    pub fn pass(&self) -> Pass {
        let (rule, floor) = match self.prior {
            Prior::Paper => (Rule::MeanField, PAPER_FLOOR),
            Prior::Smooth(_) if self.is_held || self.is_update => {
                (Rule::settling(ModelKind::Sage), SMOOTH_FLOOR)
            }
            Prior::Smooth(_) => (WARM, SMOOTH_FLOOR),
        };
        let cell_floor = if self.is_time_due() { floor } else { f32::MAX };
        let stratum_floor = self.are_levels_due().then_some(STRATUM_FLOOR);
        Pass { rule, cell_floor, stratum_floor, keep: Keep::ToResume }
    }

    /// The M-step. Topics that are held take all their steps on these counts: if the text were shared out again, curves
    /// would bend a topic to other subjects where its own is absent.
    pub fn update(&mut self, statistics: &Statistics, step: Step) -> Result<()> {
        if !self.is_held {
            return self.update_once(statistics, self.is_update.then_some(&statistics.word_topics), step);
        }
        let start = &self.estimate.factors.base;
        let sizes = topic_totals(&statistics.sizes);
        let held = Matrix::from_fn(start.rows(), start.columns(), |word, topic| {
            let at_start = start.values(word)[topic] * sizes[topic].max(1.0);
            HELD * at_start + (1.0 - HELD) * statistics.word_topics.values(word)[topic]
        });
        while !self.is_finished() {
            self.update_once(statistics, Some(&held), step)?;
        }
        Ok(())
    }

    fn update_once(&mut self, statistics: &Statistics, held: Option<&Matrix>, step: Step) -> Result<()> {
        let done = self.done();
        let sets_time = self.is_time_due();
        let sets_levels = self.are_levels_due();
        self.estimate.record.bound_by_iteration.push(statistics.log_likelihood / statistics.tokens());
        self.estimate.sizes = Some(statistics.sizes.clone());
        let is_last = self.is_finished();
        let Estimate { factors, background, .. } = &mut self.estimate;
        match &mut self.prior {
            Prior::Paper => {
                paper::update(step.level(), factors, background, statistics, sets_time, done == 0)
            }
            Prior::Smooth(prior) => {
                let iteration = Iteration {
                    done,
                    is_last,
                    sets_time,
                    sets_levels,
                    family: self.family.as_ref(),
                    is_update: self.is_update,
                    held,
                };
                prior.update(factors, background, statistics, iteration, step)?;
            }
        }
        Ok(())
    }

    /// `counts` are the n[d,k] that the next E-step starts from.
    pub fn write<'a>(&'a self, counts: &'a SparseRows) -> Writer<'a> {
        let mut writer = Writer::new(&(&self.estimate.record, &self.prior));
        self.estimate.factors.write(&mut writer);
        writer.array("background", &self.estimate.background);
        self.estimate.correction.iter().for_each(|correction| correction.write(&mut writer));
        writer.sparse("counts", counts);
        writer
    }

    /// What [`Self::write`] wrote, if the file holds that.
    pub fn read(reader: &Reader, job: Job, documents: usize) -> Result<Option<(Self, SparseRows)>> {
        if !reader.has("base") {
            return Ok(None);
        }
        let words = job.vocabulary.len();
        let (record, prior) = reader.header()?;
        let factors = Factors::read(reader, words, job.grid())?;
        let estimate = Estimate {
            correction: Correction::read(reader, job.grid())?,
            ..Estimate::new(factors, reader.amounts("background", words)?, record)
        };
        let counts = reader.sparse("counts", documents, job.plan.topics)?;
        Ok(Some((Self { prior, ..Self::new(estimate, job) }, counts)))
    }
}
