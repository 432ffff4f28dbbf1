//! From a corpus and settings to a model.

pub mod checkpoint;
mod curves;
pub mod e_step;
pub mod finish;
pub mod lda;
mod memory;
mod naive_bayes;
mod pairs;
pub mod sage;
pub mod summary;
mod tally;

use std::cell::OnceCell;

use self::checkpoint::Checkpoint;
use self::e_step::{DocumentCounts, Schedule};
use self::lda::Sample;
use crate::corpus::Corpus;
use crate::error::Result;
use crate::math::{Matrix, SparseRows};
use crate::model::factors::Factors;
use crate::model::{FitRecord, Model};
use crate::runtime::Runtime;
use crate::settings::{ModelKind, Settings};

/// The parameters that a fit arrives at, before they are summarised.
pub struct Estimate {
    pub factors: Factors,
    /// exp(m)
    pub background: Vec<f32>,
    pub record: FitRecord,
    /// For Naive Bayes: each row's posterior, and each topic's class if there were labels.
    pub posteriors: Option<SparseRows>,
    pub classes: Vec<String>,
}

impl Model {
    /// Fits a model. The same corpus and settings give the same model, whatever the runtime.
    pub fn fit(corpus: &Corpus, settings: &Settings, runtime: &Runtime) -> Result<Self> {
        settings.check_labels(corpus.input.label.is_some() || !corpus.classes.is_empty())?;
        let settings = corpus.plan(settings, runtime)?;
        runtime.install(|| {
            let mut checkpoint = Checkpoint::open(corpus, &settings, runtime)?;
            let schedule = corpus.schedule(settings.topics.unwrap_or(1));
            let estimate = if settings.model == ModelKind::NaiveBayes {
                naive_bayes::estimate(corpus, &settings, runtime, &mut checkpoint)?
            } else {
                let start = match checkpoint.resume(|reader| sage::State::read(reader, corpus, &settings))? {
                    Some((state, counts)) => (state, schedule.by_task(&counts)),
                    None => start(
                        corpus,
                        &schedule,
                        &lda::sample(corpus, &settings, runtime, &mut checkpoint)?,
                        &settings,
                    ),
                };
                refine(&schedule, start, runtime, &mut checkpoint)?.0
            };
            finish::summarise(corpus, &schedule, estimate, &settings, runtime)
        })
    }
}

/// Only the parameters, from a start that fits may share. The settings must have been resolved.
pub fn estimate(
    corpus: &Corpus,
    shared: &mut Option<(Settings, Sample)>,
    settings: &Settings,
    runtime: &Runtime,
) -> Result<Model> {
    let mut none = Checkpoint::default();
    let wanted = Settings { model: ModelKind::Lda, iterations: None, ..settings.clone() };
    if settings.model == ModelKind::NaiveBayes {
        return Ok(finish::bare(
            corpus,
            naive_bayes::estimate(corpus, settings, runtime, &mut none)?,
            settings,
        ));
    }
    let sample = match shared.take().filter(|shared| shared.0 == wanted) {
        Some((_, sample)) => sample,
        None => lda::sample(corpus, settings, runtime, &mut none)?,
    };
    let schedule = corpus.schedule(settings.topics.unwrap_or(1));
    let start = start(corpus, &schedule, &shared.insert((wanted, sample)).1, settings);
    let (estimate, sizes) = refine(&schedule, start, runtime, &mut none)?;
    let model = finish::bare(corpus, estimate, settings);
    Ok(Model { sizes: sizes.unwrap_or(model.sizes), ..model })
}

fn start(
    corpus: &Corpus,
    schedule: &Schedule,
    sample: &Sample,
    settings: &Settings,
) -> (sage::State, DocumentCounts) {
    let state = sage::State::new(sample, corpus.frequencies(), &corpus.periods, settings);
    (state, schedule.by_task(&sample.document_counts))
}

/// Also returns n[t,k] in the last iteration, if there was one.
fn refine(
    schedule: &Schedule,
    (mut state, mut counts): (sage::State, DocumentCounts),
    runtime: &Runtime,
    checkpoint: &mut Checkpoint,
) -> Result<(Estimate, Option<Matrix>)> {
    let mut sizes = None;
    while !state.is_finished() {
        let step = state.step(runtime);
        let statistics = schedule.run(&state.factors, state.pass(), &mut counts, step)?;
        state.update(&statistics, step)?;
        let by_row = OnceCell::new();
        checkpoint.offer(|| state.write(by_row.get_or_init(|| schedule.by_row(&counts))))?;
        sizes = Some(statistics.sizes);
    }
    Ok((state.into_estimate(), sizes))
}

impl Corpus {
    pub(crate) fn schedule(&self, topics: usize) -> Schedule<'_> {
        Schedule::new(&self.bags, &self.slots, &self.word_counts, topics)
    }

    pub(crate) fn frequencies(&self) -> Vec<f32> {
        self.word_counts.iter().map(|&count| (f64::from(count) / self.census.tokens as f64) as f32).collect()
    }
}
