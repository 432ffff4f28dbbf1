//! Where an update starts: the old factors and sums, with room for what is new.

use super::proposals::NewTopic;
use crate::corpus::{Documents, KeywordTopic, Regrid, Slot};
use crate::error::Result;
use crate::fit::estimate::Estimate;
use crate::fit::job::Job;
use crate::fit::past::Past;
use crate::fit::sage::pseudo_count;
use crate::model::{FitRecord, Model};
use crate::runtime::Stage;
use crate::settings::ModelKind;

/// Of its rate in its own topic, that a keyword which is new to the vocabulary starts with in the others.
const ELSEWHERE: f32 = 0.01;

pub struct Grown {
    pub start: Estimate,
    pub past: Past,
}

pub fn grow(
    model: &Model,
    documents: &Documents,
    found: &[NewTopic],
    regrid: &Regrid,
    job: Job,
) -> Result<Grown> {
    let background = documents.frequencies();
    let old_topics = model.topic_count();
    let new_topic = |topic: usize| found.get(topic.checked_sub(old_topics)?);
    let old_tokens = model.sizes.column_sums().iter().sum::<f64>() as f32;
    let new_tokens = documents.tokens as f32;

    // A new topic is small, and the usual smoothing would drown it.
    let prior = |word: usize, topic: usize| {
        let part = new_topic(topic).map_or(1.0, |new| (new.tokens * old_topics as f32 / old_tokens).min(1.0));
        part.sqrt() * pseudo_count(job.plan.beta, &background, word)
    };
    let keywords: Vec<Vec<usize>> = job.outline.keywords.iter().map(KeywordTopic::words).collect();
    let is_keyword = |word: usize, own: &Vec<usize>| own.binary_search(&word).is_ok();
    let rate = |word: usize, topic: usize| match (new_topic(topic), keywords.get(topic)) {
        (Some(new), _) => new.rate(word, &background),
        (_, Some(own)) if is_keyword(word, own) => background[word] * old_topics as f32,
        _ if keywords.iter().any(|other| is_keyword(word, other)) => background[word] * ELSEWHERE,
        _ => background[word],
    };

    let strength: f32 = model.factors.timeless_prior().iter().sum();
    let alpha = |slot: Slot, topic: usize| {
        let is_of_all_time = job.plan.model == ModelKind::Chronosage && !regrid.to.is_dated(slot);
        let among = if is_of_all_time { old_tokens + new_tokens } else { new_tokens };
        job.plan.alpha.map_or(strength * found[topic - old_topics].tokens / among, |alpha| alpha as f32)
    };

    let step = job.runtime.step(Stage::Refining, 0, job.plan.iterations);
    let (factors, past) = rayon::join(
        || model.factors.regridded(regrid, rate, alpha, step.level()),
        || Past::new(model, regrid, prior, step),
    );
    Ok(Grown { past: past?, start: Estimate::new(factors, background, FitRecord::default()) })
}
