//! From a fit's parameters to a model: one last pass over the documents, and what it shows.

use std::mem::replace;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::e_step::{Keep, Pass};
use super::estimate::Estimate;
use super::executor::{Executor, Recount, Settled};
use super::job::Job;
use super::levels::by_level;
use super::recount::as_written;
use crate::corpus::{Axis, Grid, Outline};
use crate::counts::{Counts, KeptCounts, Move, Spread, Statistics, reorder_topics, round_counts};
use crate::error::Result;
use crate::findings::Context;
use crate::history::{Clues, replacements};
use crate::math::SparseRows;
use crate::model::document::Rule;
use crate::model::factors::Factors;
use crate::model::{
    Caller, Header, LEAST_SHARE, Model, Profiles, favours, find, is_tested_apart, keyword_names, rare_words,
};
use crate::runtime::{Stage, Step};
use crate::settings::ModelKind;

/// Smaller n[t,k,w] are not kept. Every word has a trace in every topic, which would fill the table.
const KEPT_COUNT: f32 = 0.05;

/// The pass whose counts the tables rest on.
pub fn last_pass(model: ModelKind, grid: Grid) -> Pass {
    let cell_floor = if grid.dated().is_empty() && grid.levels() == 0 { f32::MAX } else { KEPT_COUNT };
    Pass {
        rule: Rule::settling(model),
        cell_floor,
        stratum_floor: Some(KEPT_COUNT),
        keep: Keep::Above(LEAST_SHARE),
    }
}

pub fn finish(job: Job, estimate: Estimate, executor: &mut dyn Executor) -> Result<Model> {
    let mut model = assemble(job, estimate, executor)?;
    let level = job.runtime.level;
    model.describe_changes(level);
    model.remark_on_support().inspect(|line| job.runtime.note(line));
    let tracks = |topic: usize| model.tracked(topic).tracks;
    model.clues.replacements = replacements(model.topic_count(), tracks, executor.documents_here(), level);
    Ok(model)
}

/// The model, with its changes yet to be described.
pub fn assemble(job: Job, mut estimate: Estimate, executor: &mut dyn Executor) -> Result<Model> {
    let settings = job.plan.settings();
    let step = job.runtime.step(Stage::Summarising, 0, None);
    let pass = last_pass(settings.model, estimate.factors.grid);
    let mut settled = executor.settle(&estimate.factors, pass, estimate.posteriors.take(), step)?;
    if !job.is_update() {
        number_topics(&mut estimate, &mut settled, job.outline.keywords.len());
    }
    let Estimate { mut factors, background, record, classes, correction, .. } = estimate;
    let sizes = settled.statistics.sizes.clone();
    let recount = executor.recount(&factors, pass, &settled, step)?;
    let (by_time, by_stratum, copies) =
        recount.map_or_default(|Recount { by_time, by_stratum, copies }| (Some(by_time), by_stratum, copies));
    let by_level = by_level(&mut settled, by_stratum, &factors, pass, executor, step)?;
    if by_level.is_none() {
        executor.remark_on_sources(&settled.documents, factors.grid).inspect(|line| job.runtime.note(line));
    }

    let (mut counts, own_cells, documents) = if is_tested_apart(&settings) {
        let plain = factors.without_interactions(step.level());
        let apart = executor.settle(&plain, Pass { stratum_floor: None, ..pass }, None, step)?;
        let (counts, _) = with_spread(apart, &plain, pass, executor, step)?;
        (counts, Some(settled.statistics.cells), settled.documents)
    } else {
        let (counts, documents) = with_spread(settled, &factors, pass, executor, step)?;
        (counts, None, documents)
    };
    let (written_sizes, repeats) = as_written(by_time, &sizes, &mut counts);
    counts.correction = executor.correction(&written_sizes).or(correction);

    let mixes = |moves: &[Move]| executor.mixes(moves, &factors, &documents, step);
    let findings = {
        let context = Context {
            outline: job.outline,
            vocabulary: job.vocabulary,
            written_sizes: &written_sizes,
            mixes: &mixes,
            favours: &favours(&factors, by_level.as_ref(), &written_sizes),
        };
        find(&counts, context, &factors, &settings, step)?
    };
    let shares_by_mix = executor.shares_by_mix(&sizes, factors.grid, &documents, step);

    let none = SparseRows::empty(factors.words());
    let mut cells = own_cells.unwrap_or_else(|| replace(&mut counts.statistics.cells, none));
    let round = || {
        round_counts(&mut cells);
        factors.round(step.level());
        factors.overall(&sizes)
    };
    let (overall, counts) = rayon::join(round, || KeptCounts::new(counts));
    let word_counts = job.word_counts;
    let profiles = Profiles {
        overall: &overall,
        base: &factors.base,
        background: &background,
        word_counts,
        settings: &settings,
    };
    let cooccurrence = executor.cooccurrence(&profiles.lists(None))?;
    let rows = job.plan.keeps_rows.then(|| executor.rows(documents, copies, factors.topics())).flatten();

    let preparation = job.outline.preparation.with_stop_words_of(&job.outline.pipeline);
    let header = Header {
        format: Model::FORMAT,
        version: env!("CARGO_PKG_VERSION").into(),
        settings,
        topics: factors.topics(),
        outline: Outline { preparation, ..job.outline.clone() },
        record,
        classes,
        names: keyword_names(job.outline, factors.topics()),
        focus: None,
        fingerprint: executor.fingerprint(),
        caller: Caller::default(),
    };
    let mut keys = executor.keys().to_vec();
    if rows.is_none() {
        keys.par_sort_unstable();
    }
    Ok(Model {
        header,
        vocabulary: job.vocabulary.clone(),
        word_counts: word_counts.to_vec(),
        rare_words: rare_words(job.outline, executor.documents_here()),
        factors,
        background,
        sizes,
        written_sizes,
        repeats,
        cells,
        counts: Some(counts),
        findings,
        by_level,
        clues: Clues { replacements: Vec::new(), shares_by_mix },
        cooccurrence,
        rows,
        keys,
        overall: OnceLock::from(overall),
        lexicon: OnceLock::new(),
        word_slots: OnceLock::new(),
    })
}

/// Gives the topics their ids, by falling size after the `named` ones. Nothing renumbers them after this.
fn number_topics(estimate: &mut Estimate, settled: &mut Settled, named: usize) {
    let order = falling_size(&settled.statistics, named);
    let grid = estimate.factors.grid;
    estimate.classes = order.iter().filter_map(|&topic| estimate.classes.get(topic).cloned()).collect();
    let stability = &mut estimate.record.stability;
    *stability = order.iter().filter_map(|&topic| stability.get(topic).copied()).collect();
    estimate.correction.iter_mut().for_each(|correction| correction.reorder(&order));
    let reorder_counts = || {
        reorder_topics(&mut settled.documents, grid, &order);
        settled.statistics.reorder(&order);
    };
    rayon::join(|| estimate.factors.reorder(&order), reorder_counts);
}

fn falling_size(statistics: &Statistics, named: usize) -> Vec<usize> {
    let sizes = statistics.sizes.column_sums();
    let mut order: Vec<usize> = (0..sizes.len()).collect();
    order[named..].sort_by(|&a, &b| sizes[b].total_cmp(&sizes[a]));
    order
}

/// All the counts of a settled pass, and its n[d,k].
fn with_spread(
    settled: Settled,
    factors: &Factors,
    pass: Pass,
    executor: &dyn Executor,
    step: Step,
) -> Result<(Counts, SparseRows)> {
    let (spread, breadths) = if factors.grid.dated().is_empty() {
        (Spread::zero(factors.words(), factors.grid), vec![0.0; factors.words()])
    } else {
        executor.spread(factors, pass, &settled, Axis::Time, step)?
    };
    let statistics = Statistics { by_stratum: None, ..settled.statistics };
    Ok((Counts { statistics, spread, breadths, correction: None }, settled.documents))
}
