//! From a fit's parameters to a model: one last pass over the documents, and what it shows.

use std::ops::Range;

use rayon::prelude::*;

use super::Estimate;
use super::e_step::{Keep, Pass, Schedule, Statistics};
use super::summary::{self, Spread};
use crate::corpus::Corpus;
use crate::error::Result;
use crate::math::sparse::TASK_ROWS;
use crate::math::{Accumulator, Matrix, SparseRows};
use crate::model::cooccurrence::{Cooccurrence, Lists};
use crate::model::document::Rule;
use crate::model::factors::{Factors, reorder_topics};
use crate::model::{Header, History, LEAST_SHARE, Model, Rows};
use crate::runtime::{Runtime, Stage};
use crate::settings::Settings;

/// Smaller n[t,k,w] are not kept.
const KEPT_COUNT: f32 = 0.05;

/// A model that can list its topics and predict, and nothing else.
pub fn bare(corpus: &Corpus, estimate: Estimate, settings: &Settings) -> Model {
    let factors = estimate.factors;
    Model {
        header: Header {
            format: Model::FORMAT,
            caller: Default::default(),
            version: env!("CARGO_PKG_VERSION").into(),
            settings: settings.clone(),
            topics: factors.topics(),
            input: corpus.input.clone(),
            preparation: corpus.preparation.with_stop_words_of(&corpus.pipeline),
            pipeline: corpus.pipeline.clone(),
            periods: corpus.periods.clone(),
            census: corpus.census.clone(),
            record: estimate.record,
            classes: estimate.classes,
            names: Vec::new(),
            fingerprint: None,
        },
        vocabulary: corpus.vocabulary.clone(),
        word_counts: corpus.word_counts.clone(),
        background: estimate.background,
        sizes: Matrix::zeros(factors.slots(), factors.topics()),
        history: History::empty(factors.words(), factors.topics()),
        factors,
        cooccurrence: Cooccurrence::default(),
        rows: None,
        derived: Default::default(),
    }
}

/// The pass whose counts the tables rest on.
pub fn last_pass(settings: &Settings, periods: usize) -> Pass {
    let cell_floor = if periods == 0 { f32::MAX } else { KEPT_COUNT };
    Pass { rule: Rule::settling(settings.model), cell_floor, keep: Keep::Above(LEAST_SHARE) }
}

pub fn summarise(
    corpus: &Corpus,
    schedule: &Schedule,
    mut estimate: Estimate,
    settings: &Settings,
    runtime: &Runtime,
) -> Result<Model> {
    let step = runtime.step(Stage::Summarising, 0, None);
    let pass = last_pass(settings, corpus.periods.len());
    let (mut statistics, mut counts) =
        schedule.run_once(&estimate.factors, pass, estimate.posteriors.take(), step)?;
    let order = falling_size(&statistics);
    let (estimate, ()) = rayon::join(
        || estimate.select_topics(&order),
        || {
            reorder_topics(&mut counts, &order);
            statistics.select_topics(&order);
        },
    );
    let mut model = bare(corpus, estimate, settings);
    (model.header.fingerprint, model.sizes) = (Some(corpus.fingerprint()), statistics.sizes.clone());
    // The published interactions fit noise and draw tokens to it, which would pass for evidence.
    if settings.paper && model.has_time_terms() {
        let mut factors =
            Factors { interaction: SparseRows::empty(corpus.census.words), ..model.factors.clone() };
        factors.normalise(step.level());
        let (plain, counts) = schedule.run_once(&factors, pass, None, step)?;
        let spread = Spread::gather(corpus, &counts, &factors, &plain, step)?;
        model.history =
            History { cells: statistics.cells, ..summary::history(&model, plain, &spread, step)? };
    } else if !corpus.periods.is_empty() {
        let spread = Spread::gather(corpus, &counts, &model.factors, &statistics, step)?;
        model.history = summary::history(&model, statistics, &spread, step)?;
    }
    let cooccurrence = Lists::new(model.usual_lists(), corpus.census.words).count_in(&corpus.bags);
    let rows = (!settings.no_documents).then(|| input_rows(corpus, counts, order.len()));
    Ok(Model { cooccurrence, rows, ..model })
}

pub fn falling_size(statistics: &Statistics) -> Vec<usize> {
    let sizes = statistics.sizes.column_sums();
    let mut order: Vec<usize> = (0..sizes.len()).collect();
    order.sort_by(|&a, &b| sizes[b].total_cmp(&sizes[a]));
    order
}

impl Estimate {
    pub fn select_topics(self, order: &[usize]) -> Self {
        let classes = order.iter().filter_map(|&topic| self.classes.get(topic).cloned()).collect();
        Self { factors: self.factors.select_topics(order), classes, ..self }
    }
}

impl Statistics {
    pub fn select_topics(&mut self, order: &[usize]) {
        reorder_topics(&mut self.cells, order);
        self.sizes = self.sizes.select_columns(order);
        self.word_topics = self.word_topics.select_columns(order);
    }
}

/// Puts passages together again, and turns counts into shares.
fn input_rows(corpus: &Corpus, mut shares: SparseRows, topics: usize) -> Rows {
    let rows: Vec<_> =
        corpus.input_rows().map(|passages| passages.start as u32..passages.end as u32).collect();
    let join = |rows: &[Range<u32>]| {
        let (mut table, mut sums) = (SparseRows::default(), Accumulator::new(topics));
        for passages in rows {
            let cells = passages.clone().flat_map(|at| shares.row(at as usize).iter());
            cells.for_each(|(topic, count)| sums.add(topic, count));
            table.push_row(sums.drain());
        }
        table
    };
    if rows.len() < shares.rows() {
        shares = SparseRows::stack(rows.par_chunks(TASK_ROWS).map(join).collect());
    }
    let length = |passages: &Range<u32>| {
        passages.clone().map(|at| corpus.bags.row(at as usize).sum()).sum::<f32>() as u32
    };
    let lengths: Vec<u32> = rows.par_iter().map(length).collect();
    shares.change_rows(
        || (),
        |(), row, _, values| values.iter_mut().for_each(|count| *count /= lengths[row] as f32),
    );
    let slots = rows.par_iter().map(|passages| corpus.slots[passages.start as usize]).collect();
    Rows { ids: corpus.ids.clone(), slots, lengths, shares }
}
