//! A model's findings, from its counts.

use super::factors::Factors;
use super::fitted::Model;
use crate::corpus::Periods;
use crate::counts::Counts;
use crate::error::{Error, Result};
use crate::findings::Findings;
use crate::math::Matrix;
use crate::runtime::{Runtime, Stage, Step};
use crate::settings::{ModelKind, Settings};

/// Whether the tests need counts of their own, made without the interactions. The published ones fit noise and draw
/// tokens to it, which would pass for evidence.
pub fn is_tested_apart(settings: &Settings) -> bool {
    settings.paper && settings.model == ModelKind::Chronosage
}

/// The findings of a model with these factors and n[t,k].
pub fn find(
    counts: &Counts,
    factors: &Factors,
    sizes: &Matrix,
    periods: &Periods,
    settings: &Settings,
    step: Step,
) -> Result<Findings> {
    let findings = Findings::of(counts, periods, step)?;
    if !is_tested_apart(settings) {
        return Ok(findings);
    }
    Ok(findings.with_published_lists(&factors.period, &factors.interaction, sizes, &counts.spread.shares))
}

impl Model {
    /// Works out the changes, the timeline, the periods' words and the intervals again, with this version's tests, from
    /// the counts that the model keeps. It needs no text.
    pub fn retest(&mut self, runtime: &Runtime) -> Result<()> {
        let kept = self.counts.as_ref().ok_or_else(|| {
            Error::Unavailable(
                "this model is from format 1, which did not keep its counts; fit it again".into(),
            )
        })?;
        let counts = kept.open(&self.cells, self.grid())?;
        let periods = &self.header.outline.strata.periods;
        let step = runtime.step(Stage::Summarising, 0, None);
        self.findings =
            runtime.install(|| find(&counts, &self.factors, &self.sizes, periods, self.settings(), step))?;
        Ok(())
    }
}
