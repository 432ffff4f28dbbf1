//! A fit on this machine's threads.

use super::checkpoint::Checkpoint;
use super::job::Job;
use super::run;
use super::start::Start;
use super::threads::Threads;
use super::witness;
use crate::corpus::Corpus;
use crate::error::Result;
use crate::model::Model;
use crate::plan::Plan;
use crate::runtime::Runtime;
use crate::settings::Settings;

impl Model {
    /// Fits a model. The same corpus and settings give the same model, whatever the runtime.
    pub fn fit(corpus: &Corpus, settings: &Settings, runtime: &Runtime) -> Result<Self> {
        let has_labels = corpus.outline.input.label.is_some() || !corpus.classes.is_empty();
        settings.check_labels(has_labels, !corpus.outline.keywords.is_empty())?;
        let plan = corpus.plan(settings, runtime)?;
        runtime.install(|| {
            let mut checkpoint = Checkpoint::open(corpus, &plan, runtime)?;
            let fit = |plan: &Plan, checkpoint: &mut Checkpoint| {
                let mut threads = Threads::new(corpus, plan.topics);
                run::fit(Job::of(corpus, plan, runtime), Start::of(corpus, plan), &mut threads, checkpoint)
            };
            let mut model = fit(&plan, &mut checkpoint)?;
            if let Some(settings) = witness::settings(&model) {
                witness::confirm(
                    &mut model,
                    &fit(&corpus.plan(&settings, runtime)?, &mut Checkpoint::default())?,
                );
            }
            Ok(model)
        })
    }
}
