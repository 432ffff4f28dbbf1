//! A model's findings, from its counts.

use foldhash::HashSet;

use super::by_level::ByLevel;
use super::factors::Factors;
use super::fitted::Model;
use crate::counts::{Correction, Counts, KeptCounts, Move};
use crate::error::{Error, Result};
use crate::findings::{Context, Findings, differences};
use crate::math::Matrix;
use crate::runtime::{Runtime, Stage, Step};
use crate::settings::{ModelKind, Settings};

/// Whether the tests need counts of their own, made without the interactions. The published ones fit noise and draw
/// tokens to it, which would pass for evidence.
pub fn is_tested_apart(settings: &Settings) -> bool {
    settings.paper && settings.model == ModelKind::Chronosage
}

/// The findings of a model with these factors.
pub fn find(
    counts: &Counts,
    context: Context,
    factors: &Factors,
    settings: &Settings,
    step: Step,
) -> Result<Findings> {
    let findings = Findings::of(counts, context, step)?;
    if is_tested_apart(settings) {
        Ok(findings.with_published_lists(&factors.period.to_cells(), &factors.interaction))
    } else {
        Ok(findings)
    }
}

/// What makes the tests net of the levels that a model has factors for. `sizes` are n[t,k], as written.
pub fn favours<'a>(
    factors: &'a Factors,
    by_level: Option<&'a ByLevel>,
    sizes: &'a Matrix,
) -> impl Fn(usize) -> Option<Matrix> + Sync + 'a {
    move |word| factors.levels.as_ref()?.favours(word, &by_level?.sizes, sizes)
}

impl Model {
    /// Works out the changes, the differences, the timeline, the periods' words and the intervals again, with this version's tests, from
    /// the counts that the model keeps. It needs no text. What needed the texts stays as it was: which column's mix
    /// explains a change and, for a fit as published, which changes were confirmed.
    pub fn retest(&mut self, runtime: &Runtime) -> Result<()> {
        let counts = self.require_counts()?.open(&self.cells, self.grid())?;
        let grid = self.grid();
        if let Some(by_level) = &mut self.by_level {
            let step = runtime.step(Stage::Summarising, 0, None);
            by_level.differences =
                runtime.install(|| differences(&by_level.open_counts(grid)?, grid, step))?;
        }
        self.find_again(&counts, runtime)
    }

    pub(crate) fn require_counts(&self) -> Result<&KeptCounts> {
        let problem = match self.header.focus {
            Some(_) => "the model of one level keeps no counts; ask the whole model",
            None => "this model is from format 1, which did not keep its counts; fit it again",
        };
        self.counts.as_ref().ok_or_else(|| Error::Unavailable(problem.into()))
    }

    /// What its mistakes do to a classifier's shares.
    pub(crate) fn correction(&self) -> Result<Option<Correction>> {
        self.counts.as_ref().map_or(Ok(None), |counts| counts.correction(self.grid()))
    }

    /// Replaces the findings with those of these counts, and keeps the causes that they had.
    pub(super) fn find_again(&mut self, counts: &Counts, runtime: &Runtime) -> Result<()> {
        let step = runtime.step(Stage::Summarising, 0, None);
        let mut findings = runtime.install(|| {
            let context = Context {
                outline: &self.header.outline,
                vocabulary: &self.vocabulary,
                written_sizes: &self.written_sizes,
                mixes: &|moves: &[Move]| Ok(vec![None; moves.len()]),
                favours: &favours(&self.factors, self.by_level.as_ref(), &self.written_sizes),
            };
            find(counts, context, &self.factors, self.settings(), step)
        })?;
        if self.settings().paper {
            let confirmed: HashSet<_> =
                self.findings.changes.iter().map(|change| (change.topic, change.word)).collect();
            findings.changes.retain(|change| confirmed.contains(&(change.topic, change.word)));
        }
        findings.keep_causes(&self.findings);
        if is_tested_apart(self.settings()) {
            findings.put_causes_last();
        } else {
            findings.set_causes_aside(self.grid());
        }
        self.findings = findings;
        runtime.install(|| {
            self.describe_changes(runtime.level);
            Ok(())
        })
    }
}
