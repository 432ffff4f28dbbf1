//! The sampler's course, and the parameters that it arrives at.

use super::average::{Average, most_likely};
use super::chain::{Chain, Counts, Priors};
use super::correction::correct;
use super::validate;
use crate::archive::{Reader, Writer};
use crate::corpus::Corpus;
use crate::counts::Correction;
use crate::error::Result;
use crate::fit::checkpoint::Checkpoint;
use crate::fit::estimate::Estimate;
use crate::math::random::Stream;
use crate::math::{Accumulator, SparseRows};
use crate::model::FitRecord;
use crate::model::factors::Factors;
use crate::plan::Plan;
use crate::runtime::{Runtime, Stage};
use crate::settings::Sampler;

/// For clustering, as is usual for short texts.
const CLUSTER_PRIORS: Priors = Priors { alpha: 0.1, beta: 0.1, background: 0.0, weight: 1.0 };

pub fn estimate(
    corpus: &Corpus,
    plan: &Plan,
    runtime: &Runtime,
    checkpoint: &mut Checkpoint,
) -> Result<Estimate> {
    let Plan { topics: classes, sweeps, .. } = *plan;
    let new_chain =
        |priors: Priors| Chain::new(corpus, &corpus.labels, classes, priors, plan.sampler, plan.seed);
    let (mut chain, mut average, accuracy) =
        match checkpoint.resume(|reader| read(reader, new_chain).map(Some))? {
            Some(resumed) => resumed,
            None => {
                let (priors, accuracy) = choose_priors(corpus, plan, runtime)?;
                let mut chain = new_chain(priors);
                // Clusters merge easily and hardly ever split, so with no labels to grow from they all start filled.
                if corpus.classes.is_empty() {
                    let mut stream = Stream::new(plan.seed, 2);
                    chain.place(chain.free.iter().map(|_| stream.below(classes) as u16).collect());
                }
                (chain, Average::default(), accuracy)
            }
        };
    // With no weight on the free rows, each collapsed sweep gives the same probabilities.
    let sweeps = if chain.priors.weight == 0.0 && plan.sampler == Sampler::Collapsed { 1 } else { sweeps };
    while chain.sweeps < sweeps {
        let step = runtime.step(Stage::Sampling, chain.sweeps, Some(sweeps));
        average.sweep(&mut chain, sweeps, step)?;
        checkpoint.offer(|| {
            let mut writer = Writer::new(&(chain.sweeps, chain.priors, accuracy, average.0.rows()));
            writer.array("classes", &chain.classes);
            writer.sparse("sums", &average.0);
            writer
        })?;
    }
    let (posteriors, kept) =
        drop_empty(average.by_row(&chain, &corpus.labels), classes, corpus.classes.len());
    let Priors { alpha, beta, weight, background } = chain.priors;
    let tokens = chain.counts.words.column_sums().iter().sum::<f64>().max(1.0);
    let record = FitRecord {
        log_joint_per_token: chain.counts.log_joint(alpha.into(), &chain.betas) / tokens,
        alpha_sum: f64::from(alpha) * kept as f64,
        beta: (beta + background).into(),
        unlabelled_weight: (!corpus.classes.is_empty()).then_some(weight.into()),
        cross_validated_accuracy: accuracy,
        ..FitRecord::default()
    };
    let mut classes = corpus.classes.clone();
    classes.resize(if classes.is_empty() { 0 } else { kept }, String::new());
    let factors = expected_factors(corpus, &posteriors, kept, chain.priors);
    let estimate = Estimate::new(factors, corpus.documents.frequencies(), record);
    let correction = correction(corpus, plan, chain.priors, &posteriors, runtime)?;
    Ok(Estimate { posteriors: Some(posteriors), classes, correction, ..estimate })
}

/// It needs dates, some documents with labels and some without, and a label for every class.
fn correction(
    corpus: &Corpus,
    plan: &Plan,
    priors: Priors,
    posteriors: &SparseRows,
    runtime: &Runtime,
) -> Result<Option<Correction>> {
    let has = |is_labelled: bool| {
        corpus.documents.usable().any(|document| corpus.labels[document].is_some() == is_labelled)
    };
    if corpus.periods().is_empty() || plan.topics != corpus.classes.len() || !has(true) || !has(false) {
        return Ok(None);
    }
    let step = runtime.step(Stage::Validating, 0, None);
    let held_back = validate::held_back(corpus, plan, priors, &validate::deal(corpus, plan.seed), step)?;
    Ok(Some(correct(
        &corpus.documents,
        &corpus.labels,
        posteriors,
        &held_back,
        corpus.outline.strata.grid(plan.topics),
    )))
}

fn choose_priors(corpus: &Corpus, plan: &Plan, runtime: &Runtime) -> Result<(Priors, Option<f64>)> {
    let given = |prior: Option<f64>, default: f32| prior.map_or(default, |prior| prior as f32);
    let alpha = given(plan.alpha, CLUSTER_PRIORS.alpha);
    let beta = given(plan.beta, CLUSTER_PRIORS.beta);
    // A class with no labelled row can be learned only from unlabelled ones.
    if plan.paper || plan.topics != corpus.classes.len() {
        return Ok((Priors { alpha, beta, ..CLUSTER_PRIORS }, None));
    }
    validate::choose(corpus, plan, alpha, runtime).map(|(priors, accuracy)| (priors, Some(accuracy)))
}

fn read(reader: &Reader, new_chain: impl Fn(Priors) -> Chain) -> Result<(Chain, Average, Option<f64>)> {
    let (sweeps, priors, accuracy, rows) = reader.header()?;
    let mut chain = new_chain(priors);
    let classes: Vec<u16> = reader.array("classes")?;
    let known = chain.counts.words.columns();
    let free = chain.free.len();
    let are_known = classes.iter().all(|&class| usize::from(class) < known);
    reader.require("classes", are_known && classes.len() == free && [0, free].contains(&rows))?;
    chain.place(classes);
    chain.sweeps = sweeps;
    Ok((chain, Average(reader.sparse("sums", rows, known)?), accuracy))
}

/// Keeps the first `named` classes and those that are some row's likeliest. Returns the posteriors over them, and
/// their number.
fn drop_empty(sums: SparseRows, classes: usize, named: usize) -> (SparseRows, usize) {
    let mut used: Vec<usize> = (0..named).chain(sums.iter().filter_map(most_likely)).collect();
    used.sort_unstable();
    used.dedup();
    let mut posteriors = SparseRows::default();
    let mut kept = Accumulator::new(classes);
    for row in sums.iter() {
        let mut total = 0.0;
        for (class, chance) in row.iter() {
            let Ok(place) = used.binary_search(&class) else { continue };
            kept.add(place, chance);
            total += chance;
        }
        posteriors.push_row(kept.drain().map(|(place, chance)| (place, chance / total)));
    }
    (posteriors, used.len())
}

/// The posterior mean of the word probabilities and of the classes' shares.
fn expected_factors(corpus: &Corpus, posteriors: &SparseRows, classes: usize, priors: Priors) -> Factors {
    let mut counts = Counts::new(corpus.documents.words(), classes);
    for row in corpus.documents.usable() {
        let bag = corpus.documents.bags.row(row);
        let weight = if corpus.labels.get(row).is_some_and(Option::is_some) { 1.0 } else { priors.weight };
        posteriors.row(row).iter().for_each(|(class, chance)| counts.add(bag, class, weight * chance));
    }
    let shares: Vec<f64> = counts.documents.iter().map(|count| count + f64::from(priors.alpha)).collect();
    for (word, beta) in priors.by_word(&corpus.documents.word_counts).into_iter().enumerate() {
        counts.words.values_mut(word).iter_mut().for_each(|count| *count += beta);
    }
    Factors::timeless(counts.words.smoothed(0.0), &shares, corpus.outline.strata.grid(classes))
}
