//! Where a fit's first parameters come from.

use super::checkpoint::Checkpoint;
use super::estimate::Estimate;
use super::evening::evened;
use super::executor::Executor;
use super::job::Job;
use super::lda::{self, Sample};
use super::pool::pooled;
use super::{keywords, naive_bayes};
use crate::corpus::{Corpus, Documents, Outline};
use crate::error::Result;
use crate::plan::Plan;
use crate::settings::ModelKind;

pub enum Start<'a> {
    /// LDA's sampler, on all the documents or on some.
    Gibbs(&'a Documents),
    /// Where that sampler ended, for fits that share it.
    Sampled(&'a Documents, &'a Sample),
    /// A codebook, on all the documents or on some.
    Keywords(&'a Documents),
    /// The same with labels for some rows.
    Guided(&'a Corpus),
    /// A finished model's parameters, with room for what an update adds.
    From(Box<Estimate>),
    /// The sampler of Naive Bayes.
    Classes(&'a Corpus),
}

impl<'a> Start<'a> {
    /// The one that a plan calls for.
    pub fn of(corpus: &'a Corpus, plan: &Plan) -> Self {
        match plan.model {
            ModelKind::NaiveBayes => Self::Classes(corpus),
            _ if !corpus.outline.keywords.is_empty() && !corpus.classes.is_empty() => Self::Guided(corpus),
            _ => Self::on(&corpus.documents, &corpus.outline),
        }
    }

    /// The one for documents that have no labels.
    pub fn on(documents: &'a Documents, outline: &Outline) -> Self {
        if outline.keywords.is_empty() { Self::Gibbs(documents) } else { Self::Keywords(documents) }
    }

    /// Also tells the executor each document's topics, if it has learned them.
    pub fn run(self, job: Job, executor: &mut dyn Executor, checkpoint: &mut Checkpoint) -> Result<Estimate> {
        match self {
            Self::Gibbs(documents) => {
                let sample = sample(documents, job, checkpoint)?;
                Start::Sampled(documents, &sample).run(job, executor, checkpoint)
            }
            Self::Sampled(documents, sample) => {
                executor.resume_from(&sample.document_counts);
                Ok(Estimate::sampled(sample, documents, job))
            }
            Self::Keywords(documents) => keywords::estimate(documents, job),
            Self::Guided(corpus) => keywords::estimate_with_labels(corpus, job),
            Self::From(estimate) => Ok(*estimate),
            Self::Classes(corpus) => naive_bayes::estimate(corpus, job.plan, job.runtime, checkpoint),
        }
    }
}

/// Runs LDA's sampler.
pub fn sample(documents: &Documents, job: Job, checkpoint: &mut Checkpoint) -> Result<Sample> {
    let thinned = job.plan.models_levels.then(|| evened(documents, job.grid().levels(), job.plan.seed));
    let documents = thinned.as_ref().unwrap_or(documents);
    if job.plan.runs > 1 {
        pooled(documents, job)
    } else {
        lda::sample(documents, job.plan, job.runtime, checkpoint)
    }
}
