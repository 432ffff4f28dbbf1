//! The loop of every fit. LDA and Naive Bayes are finished by their starts, and go round it no times.

use std::cell::OnceCell;

use super::checkpoint::Checkpoint;
use super::estimate::Estimate;
use super::executor::Executor;
use super::finish::finish;
use super::job::Job;
use super::sage::State;
use super::start::Start;
use crate::error::Result;
use crate::model::Model;

pub fn fit(
    job: Job,
    start: Start,
    executor: &mut dyn Executor,
    checkpoint: &mut Checkpoint,
) -> Result<Model> {
    let estimate = estimate(job, start, executor, checkpoint)?;
    finish(job, estimate, executor)
}

/// Only the parameters.
pub fn estimate(
    job: Job,
    start: Start,
    executor: &mut dyn Executor,
    checkpoint: &mut Checkpoint,
) -> Result<Estimate> {
    let mut state =
        match checkpoint.resume(|reader| State::read(reader, job, executor.documents_here().len()))? {
            Some((state, counts)) => {
                executor.resume_from(&counts);
                state
            }
            None => State::new(start.run(job, executor, checkpoint)?, job),
        };
    while !state.is_finished() {
        let step = state.step(job.runtime);
        let statistics = executor.iterate(&state.estimate.factors, state.pass(), step)?;
        state.update(&statistics, step)?;
        let counts = OnceCell::new();
        checkpoint.offer(|| state.write(counts.get_or_init(|| executor.kept())))?;
    }
    Ok(state.estimate)
}
