//! Which words moved in all topics together, beyond what the topics' sizes account for.

use std::ops::Range;

use rayon::prelude::*;

use super::changes::Candidate;
use super::notable::MIN_EVIDENCE;
use super::usage::{Pooled, Usage};
use crate::counts::Move;
use crate::error::Result;
use crate::math::curves::{Batch, Curves, Evidence, Family, Mixture};
use crate::runtime::Step;

/// A word, and what was smoothed of it.
struct Series {
    word: usize,
    number: usize,
    pooled: Pooled,
    weights: Vec<f32>,
}

/// How common each kind of change is, is first learned from all the words. `chunks` are those, in runs.
pub fn candidates(
    usage: &Usage,
    family: &Family,
    chunks: &[Range<usize>],
    step: Step,
) -> Result<Vec<Candidate>> {
    let mut mixture = Mixture::default();
    let weigh = |words: &Range<usize>| {
        let (series, curves) = smooth(usage, family, words.clone(), &mixture, step)?;
        Ok(Vec::from_iter(series.iter().map(|own| (own.word, curves.evidence[own.number]))))
    };
    let weighed: Vec<Vec<_>> = chunks.par_iter().map(weigh).collect::<Result<_>>()?;
    mixture.learn_fully(step.level(), &Vec::from_iter(weighed.iter().flatten().map(|entry| entry.1)));
    let judge = |weighed: &Vec<(usize, Evidence)>| {
        let sure = weighed.iter().filter(|entry| mixture.judge(&entry.1).evidence >= MIN_EVIDENCE);
        let (series, curves) = smooth(usage, family, sure.map(|entry| entry.0), &mixture, step)?;
        let candidate = |Series { word, number, pooled, weights }| {
            let Pooled { seen, expected } = pooled;
            let course = Move::new(word, None, &seen, expected.into(), &weights, curves.ratios(number));
            Candidate::new(course, mixture.judge(&curves.evidence[number]))
        };
        Ok(series.into_iter().filter_map(candidate).collect())
    };
    let parts: Vec<Vec<Candidate>> = weighed.par_iter().map(judge).collect::<Result<_>>()?;
    Ok(parts.into_iter().flatten().collect())
}

fn smooth(
    usage: &Usage,
    family: &Family,
    words: impl Iterator<Item = usize>,
    mixture: &Mixture,
    step: Step,
) -> Result<(Vec<Series>, Curves)> {
    step.report()?;
    let mut batch = Batch::default();
    let push = |word: usize| {
        let pooled = usage.pooled(word);
        let weights = usage.pooled_weights(word, &pooled);
        let point = |period: usize| {
            (pooled.seen[period] * weights[period], pooled.expected[period] * weights[period])
        };
        let number = batch.push((0..weights.len()).map(point))?;
        Some(Series { word, number, pooled, weights })
    };
    let series = words.filter_map(push).collect();
    Ok((series, family.smooth(step.level(), &batch, mixture)))
}
