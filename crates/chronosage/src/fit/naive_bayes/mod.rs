//! Naive Bayes by Gibbs sampling: one class a document, known for some, all or none of them.

mod chain;
#[cfg(test)]
mod tests;
mod validate;

use self::chain::{Chain, Counts, Priors};
use super::Estimate;
use super::checkpoint::Checkpoint;
use crate::corpus::Corpus;
use crate::error::Result;
use crate::math::random::Stream;
use crate::math::{Accumulator, SparseRow, SparseRows};
use crate::model::FitRecord;
use crate::model::archive::{Reader, Writer};
use crate::model::factors::Factors;
use crate::runtime::{Runtime, Stage, Step};
use crate::settings::Settings;

/// For clustering, as is usual for short texts.
const CLUSTER_PRIORS: Priors = Priors { alpha: 0.1, beta: 0.1, background: 0.0, weight: 1.0 };

/// The settings must have been resolved.
pub fn estimate(
    corpus: &Corpus,
    settings: &Settings,
    runtime: &Runtime,
    checkpoint: &mut Checkpoint,
) -> Result<Estimate> {
    let (classes, sweeps) = (settings.topics.unwrap_or(1), settings.sweeps.unwrap_or(1));
    let new_chain = |priors: Priors| {
        Chain::new(
            corpus,
            &corpus.labels,
            classes,
            priors,
            settings.sampler.unwrap_or_default(),
            settings.seed,
        )
    };
    let (mut chain, mut average, accuracy) =
        match checkpoint.resume(|reader| read(reader, new_chain).map(Some))? {
            Some(resumed) => resumed,
            None => {
                let (priors, accuracy) = choose_priors(corpus, settings, runtime)?;
                let mut chain = new_chain(priors);
                // Clusters merge easily and hardly ever split, so with no labels to grow from they all start filled.
                if corpus.classes.is_empty() {
                    let mut stream = Stream::new(settings.seed, 2);
                    chain.place(chain.free.iter().map(|_| stream.below(classes) as u16).collect());
                }
                (chain, Average::default(), accuracy)
            }
        };
    // With no weight on the free rows, each collapsed sweep gives the same probabilities.
    let sweeps =
        if chain.priors.weight == 0.0 && settings.sampler == Some(Default::default()) { 1 } else { sweeps };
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
    let record = FitRecord {
        log_joint_per_token: chain.counts.log_joint(alpha.into(), &chain.betas)
            / chain.counts.words.column_sums().iter().sum::<f64>().max(1.0),
        alpha_sum: f64::from(alpha) * kept as f64,
        beta: (beta + background).into(),
        unlabelled_weight: (!corpus.classes.is_empty()).then_some(weight.into()),
        cross_validated_accuracy: accuracy,
        ..FitRecord::default()
    };
    let mut classes = corpus.classes.clone();
    classes.resize(if classes.is_empty() { 0 } else { kept }, String::new());
    let factors = expected_factors(corpus, &posteriors, kept, chain.priors);
    Ok(Estimate { factors, background: corpus.frequencies(), record, posteriors: Some(posteriors), classes })
}

fn choose_priors(corpus: &Corpus, settings: &Settings, runtime: &Runtime) -> Result<(Priors, Option<f64>)> {
    let given = |prior: Option<f64>, default: f32| prior.map_or(default, |prior| prior as f32);
    let (alpha, beta) =
        (given(settings.alpha, CLUSTER_PRIORS.alpha), given(settings.beta, CLUSTER_PRIORS.beta));
    // A class with no labelled row can be learned only from unlabelled ones.
    if settings.paper || settings.topics != Some(corpus.classes.len()) {
        return Ok((Priors { alpha, beta, ..CLUSTER_PRIORS }, None));
    }
    validate::choose(corpus, settings, alpha, runtime).map(|(priors, accuracy)| (priors, Some(accuracy)))
}

fn read(reader: &Reader, new_chain: impl Fn(Priors) -> Chain) -> Result<(Chain, Average, Option<f64>)> {
    let (sweeps, priors, accuracy, rows) = reader.header()?;
    let (mut chain, classes): (_, Vec<u16>) = (new_chain(priors), reader.array("classes")?);
    let (known, free) = (chain.counts.words.columns(), chain.free.len());
    reader.require(
        "classes",
        classes.len() == free
            && [0, free].contains(&rows)
            && classes.iter().all(|&class| usize::from(class) < known),
    )?;
    chain.place(classes);
    chain.sweeps = sweeps;
    Ok((chain, Average(reader.sparse("sums", rows, known)?), accuracy))
}

/// The free rows' probabilities, summed over the sweeps after burn-in.
#[derive(Default)]
struct Average(SparseRows);

impl Average {
    /// One sweep of this many. The first half are burn-in.
    fn sweep(&mut self, chain: &mut Chain, sweeps: usize, step: Step) -> Result<()> {
        chain.records = chain.sweeps >= sweeps / 2;
        let chances = chain.sweep(step)?;
        if chain.records {
            self.0 = if self.0.rows() == 0 { chances } else { self.0.plus(&chances) };
        }
        Ok(())
    }

    /// Rows x classes, each row in proportion to its posterior.
    fn by_row(&self, chain: &Chain, labels: &[Option<u32>]) -> SparseRows {
        let mut sums = vec![SparseRow::default(); chain.rows];
        chain.free.iter().zip(self.0.iter()).for_each(|(&row, chances)| sums[row as usize] = chances);
        let mut table = SparseRows::default();
        for (row, sums) in sums.into_iter().enumerate() {
            table.push_row(
                sums.iter().chain(labels.get(row).copied().flatten().map(|class| (class as usize, 1.0))),
            );
        }
        table
    }
}

fn most_likely(chances: SparseRow) -> Option<usize> {
    chances.iter().max_by(|a, b| a.1.total_cmp(&b.1).then(b.0.cmp(&a.0))).map(|best| best.0)
}

/// Keeps the first `named` classes and those that are some row's likeliest. Returns the posteriors over them, and
/// their number.
fn drop_empty(sums: SparseRows, classes: usize, named: usize) -> (SparseRows, usize) {
    let mut used: Vec<usize> = (0..named).chain(sums.iter().filter_map(most_likely)).collect();
    used.sort_unstable();
    used.dedup();
    let (mut posteriors, mut kept) = (SparseRows::default(), Accumulator::new(classes));
    for row in sums.iter() {
        let mut total = 0.0;
        for (place, chance) in
            row.iter().filter_map(|(class, chance)| Some((used.binary_search(&class).ok()?, chance)))
        {
            kept.add(place, chance);
            total += chance;
        }
        posteriors.push_row(kept.drain().map(|(place, chance)| (place, chance / total)));
    }
    (posteriors, used.len())
}

/// The posterior mean of the word probabilities and of the classes' shares.
fn expected_factors(corpus: &Corpus, posteriors: &SparseRows, classes: usize, priors: Priors) -> Factors {
    let mut counts = Counts::new(corpus.census.words, classes);
    for (row, (bag, chances)) in
        corpus.bags.iter().zip(posteriors.iter()).enumerate().filter(|entry| !entry.1.0.is_empty())
    {
        let weight = if corpus.labels.get(row).is_some_and(Option::is_some) { 1.0 } else { priors.weight };
        chances.iter().for_each(|(class, chance)| counts.add(bag, class, weight * chance));
    }
    let shares: Vec<f64> = counts.documents.iter().map(|count| count + f64::from(priors.alpha)).collect();
    for (word, beta) in priors.by_word(&corpus.word_counts).into_iter().enumerate() {
        counts.words.values_mut(word).iter_mut().for_each(|count| *count += beta);
    }
    Factors::timeless(counts.words.smoothed(0.0), &shares, corpus.periods.len() + 1)
}
