//! A model's findings, from its counts.

use foldhash::HashMap;

use super::factors::Factors;
use super::fitted::Model;
use crate::counts::{Counts, Move};
use crate::error::{Error, Result};
use crate::findings::{Context, Findings};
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
        Ok(findings.with_published_lists(&factors.period, &factors.interaction))
    } else {
        Ok(findings)
    }
}

impl Model {
    /// Works out the changes, the timeline, the periods' words and the intervals again, with this version's tests, from
    /// the counts that the model keeps. It needs no text. What needed the texts stays as it was: which column's mix
    /// explains a change and, for a fit as published, which changes were confirmed.
    pub fn retest(&mut self, runtime: &Runtime) -> Result<()> {
        let kept = self.counts.as_ref().ok_or_else(|| {
            Error::Unavailable(
                "this model is from format 1, which did not keep its counts; fit it again".into(),
            )
        })?;
        let counts = kept.open(&self.cells, self.grid())?;
        let step = runtime.step(Stage::Summarising, 0, None);
        let mut findings = runtime.install(|| {
            let context = Context {
                periods: &self.header.outline.strata.periods,
                vocabulary: &self.vocabulary,
                written_sizes: &self.written_sizes,
                mixes: &|moves: &[Move]| Ok(vec![None; moves.len()]),
            };
            find(&counts, context, &self.factors, self.settings(), step)
        })?;
        let earlier: HashMap<_, _> =
            self.findings.changes.iter().map(|change| ((change.topic, change.word), &change.cause)).collect();
        findings.changes.retain_mut(|change| {
            let known = earlier.get(&(change.topic, change.word));
            change.cause = change.cause.take().or_else(|| (*known?).clone());
            known.is_some() || !self.settings().paper
        });
        findings.explained_words.clone_from(&self.findings.explained_words);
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
