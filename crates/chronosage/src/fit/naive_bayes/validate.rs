//! How much unlabelled text should count, by cross-validation on the labelled rows.
//!
//! The start is plain supervised Naive Bayes with add-one smoothing. Another choice takes its place only if it
//! wins clearly more of the held-back rows than it loses.

use rayon::prelude::*;

use super::average::{Average, most_likely};
use super::chain::{Chain, Priors};
use crate::corpus::Corpus;
use crate::error::Result;
use crate::math::SparseRows;
use crate::math::random::Stream;
use crate::plan::Plan;
use crate::runtime::{Runtime, Stage, Step};
use crate::settings::Sampler;

const FOLDS: usize = 5;
const WEIGHTS: [f32; 4] = [0.0, 1.0 / 32.0, 1.0 / 4.0, 1.0];
/// β, and the pseudo-counts from the frequencies of all the text: the mildest use of the unlabelled part.
const SMOOTHINGS: [(f32, f32); 3] = [(0.02, 0.25), (0.02, 1.0), (0.02, 4.0)];
/// The last half of these sweeps are averaged.
const SWEEPS: usize = 8;
/// The margin of a sign test, in standard deviations.
const CLEAR: f64 = 2.0;

/// The priors to use, and their accuracy.
pub fn choose(corpus: &Corpus, plan: &Plan, alpha: f32, runtime: &Runtime) -> Result<(Priors, f64)> {
    let plain = (plan.beta.map_or(1.0, |beta| beta as f32), 0.0);
    let smoothings = if plan.beta.is_some() { &[plain][..] } else { &SMOOTHINGS };
    let others =
        WEIGHTS.iter().flat_map(|&weight| smoothings.iter().map(move |&smoothing| (smoothing, weight)));
    let priors = |((beta, background), weight)| Priors { alpha, beta, background, weight };
    let candidates: Vec<Priors> = [(plain, 0.0)].into_iter().chain(others).map(priors).collect();
    let folds = deal(corpus, plan.seed);
    let try_out = |(done, priors): (usize, &Priors)| {
        let step = runtime.step(Stage::Validating, done, Some(candidates.len()));
        let posteriors = held_back(corpus, plan, *priors, &folds, step)?;
        let is_hit =
            |&row: &usize| most_likely(posteriors.row(row)) == corpus.labels[row].map(|class| class as usize);
        Ok(folds.iter().flatten().map(is_hit).collect())
    };
    let hits: Vec<Vec<bool>> = candidates.iter().enumerate().map(try_out).collect::<Result<_>>()?;
    let right = |candidate: usize| hits[candidate].iter().filter(|&&hit| hit).count();
    let beats = |candidate: usize, other: usize| {
        let differences = hits[candidate].iter().zip(&hits[other]).filter(|pair| pair.0 != pair.1).count();
        right(candidate) as f64 - right(other) as f64 > CLEAR * (differences as f64).sqrt()
    };
    let best = (0..candidates.len())
        .rev()
        .filter(|&candidate| beats(candidate, 0))
        .max_by_key(|&candidate| right(candidate))
        .unwrap_or(0);

    Ok((candidates[best], right(best) as f64 / hits[best].len().max(1) as f64))
}

/// Documents x classes: for each labelled one, what a chain makes of it without the labels of its fold.
pub fn held_back(
    corpus: &Corpus,
    plan: &Plan,
    priors: Priors,
    folds: &[Vec<usize>; FOLDS],
    step: Step,
) -> Result<SparseRows> {
    let predict = |fold: &Vec<usize>| {
        let mut labels = corpus.labels.clone();
        fold.iter().for_each(|&row| labels[row] = None);
        let mut chain = Chain::new(corpus, &labels, plan.topics, priors, Sampler::Collapsed, plan.seed);
        let mut average = Average::default();
        let sweeps = if priors.weight > 0.0 { SWEEPS } else { 1 };
        while chain.sweeps < sweeps {
            average.sweep(&mut chain, sweeps, step)?;
        }
        let posteriors = average.by_row(&chain, &labels);
        Ok(SparseRows::from_rows(fold.iter().map(|&row| posteriors.row(row))))
    };
    let parts: Vec<SparseRows> = folds.par_iter().map(predict).collect::<Result<_>>()?;
    Ok(SparseRows::scatter(corpus.documents.len(), &parts, &|fold, at| folds[fold][at] as u32))
}

/// The labelled rows of each fold. Classes are spread evenly, and the passages of a text stay together.
pub fn deal(corpus: &Corpus, seed: u64) -> [Vec<usize>; FOLDS] {
    let mut texts: Vec<_> =
        corpus.input_rows().filter(|passages| corpus.labels[passages.start].is_some()).collect();
    Stream::new(seed, 1).shuffle(&mut texts);
    texts.sort_by_key(|passages| corpus.labels[passages.start]);
    let fold = |fold: usize| {
        texts
            .iter()
            .skip(fold)
            .step_by(FOLDS)
            .cloned()
            .flatten()
            .filter(|&row| !corpus.documents.bags.row(row).is_empty())
            .collect()
    };
    std::array::from_fn(fold)
}
