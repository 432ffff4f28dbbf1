//! From keywords to topics.
//!
//! Each document is first shared out by the keywords that it has, which gives each topic the words around its keywords.
//! Passes of collapsed variational Bayes then sharpen them. Left alone they would drift from what the keywords mean, so a
//! fixed part of the first counts is mixed back in every time, and the passes converge to a point near those.

use super::free::FreeTopics;
use super::rests::Rests;
use super::seeds::{Label, Seeds};
use super::support::supported;
use crate::corpus::Documents;
use crate::error::Result;
use crate::fit::e_step::{Keep, Pass, Schedule};
use crate::fit::estimate::Estimate;
use crate::fit::evening::evened;
use crate::fit::job::Job;
use crate::math::{Matrix, SparseRows};
use crate::model::FitRecord;
use crate::model::document::Rule;
use crate::model::factors::Factors;
use crate::runtime::Stage;

/// α in the passes, for a keyword topic and for the rest.
const SHARP_ALPHA: f64 = 0.05;
const REST_ALPHA: f64 = 0.75;
/// α in the model for an average topic, and the most for all together.
const ALPHA: f64 = 0.25;
const MOST_ALPHA: f64 = 6.5;
/// α follows the topics' sizes. One whose keywords are rare looks smaller than it is, and gets this part of the average.
const LEAST_SIZE: f64 = 0.6;

const PASS: Pass = Pass {
    rule: Rule::Collapsed { passes: 1 },
    cell_floor: f32::MAX,
    stratum_floor: None,
    keep: Keep::ToResume,
};

/// The text as the passes see it.
pub struct Ground<'a> {
    documents: &'a Documents,
    /// Without the levels' habitual words, if there are levels.
    thinned: Option<Documents>,
    weighted: Documents,
    rarities: Vec<f32>,
    /// By keyword topic.
    is_supported: Vec<bool>,
    rests: Rests,
    job: Job<'a>,
}

/// The keyword topics and the rests.
pub struct Grown {
    /// n[w,k], smoothed.
    counts: Matrix,
    factors: Factors,
    by_document: SparseRows,
    /// Each topic's tokens, and at least one.
    sizes: Vec<f64>,
    beta: f32,
}

pub fn estimate(documents: &Documents, job: Job) -> Result<Estimate> {
    let ground = Ground::new(documents, &[], job);
    let grown = ground.grow(&[])?;
    Ok(ground.estimate(&grown, &ground.free_topics(&grown)?))
}

impl<'a> Ground<'a> {
    /// `labels` are by document, or empty.
    pub fn new(documents: &'a Documents, labels: &[Option<Label>], job: Job<'a>) -> Self {
        let thinned = job.plan.models_levels.then(|| evened(documents, job.grid().levels(), job.plan.seed));
        let (weighted, rarities) = weigh(thinned.as_ref().unwrap_or(documents));
        let is_supported = supported(documents, labels, job);
        Self { documents, thinned, weighted, rarities, is_supported, rests: Rests::new(documents, job), job }
    }

    pub fn grow(&self, labels: &[Option<Label>]) -> Result<Grown> {
        let Job { plan, runtime, .. } = self.job;
        let seeds =
            Seeds::new(&self.weighted, &self.rarities, labels, &self.is_supported, &self.rests, self.job);

        let schedule = Schedule::new(&self.weighted, self.rests.topics);
        let mut by_document = schedule.by_task(&seeds.documents);
        let mut counts = seeds.blend(&seeds.first);
        for done in 0..plan.sweeps {
            let step = runtime.step(Stage::Sampling, done, Some(plan.sweeps));
            counts =
                seeds.blend(&schedule.run(&self.factors(&counts), PASS, &mut by_document, step)?.word_topics);
        }

        let sums = counts.column_sums();
        let sizes = sums
            .iter()
            .zip(&seeds.fixed_smoothing)
            .map(|(sum, smoothing)| (sum - smoothing).max(1.0))
            .collect();
        Ok(Grown {
            factors: self.factors(&counts),
            counts,
            by_document: schedule.by_row(&by_document),
            sizes,
            beta: seeds.beta,
        })
    }

    /// For a pass, from smoothed n[w,k].
    fn factors(&self, counts: &Matrix) -> Factors {
        let Rests { named, topics, .. } = self.rests;
        let mut alpha = vec![SHARP_ALPHA; named];
        alpha.resize(topics, REST_ALPHA);
        let grid = self.job.outline.strata.grid(topics);
        let scale = Matrix::from_fn(grid.all().len(), topics, |slot, topic| {
            f32::from(self.rests.is_open(slot, topic))
        });
        Factors { scale, ..Factors::timeless(counts.smoothed(0.0), &alpha, grid) }
    }

    pub fn free_topics(&self, grown: &Grown) -> Result<FreeTopics> {
        FreeTopics::new(
            self.thinned.as_ref().unwrap_or(self.documents),
            &grown.factors,
            &grown.by_document,
            &self.rests,
            self.job,
        )
    }

    pub fn estimate(&self, grown: &Grown, free: &FreeTopics) -> Estimate {
        let Self { documents, is_supported, job, .. } = self;
        let named = is_supported.len();

        // The weights only served to find which topics each word is in.
        let mut counts = Matrix::zeros(documents.words(), job.plan.topics);
        for (word, &count) in job.word_counts.iter().enumerate() {
            let parts = grown.counts.values(word);
            let scale = count as f32 / parts.iter().sum::<f32>();
            let rest: f32 = parts[named..].iter().sum();
            let of_rest = free.parts_of(word).map(|part| part * rest);
            let all = parts[..named].iter().copied().chain(of_rest);
            counts.values_mut(word).iter_mut().zip(all).for_each(|(cell, part)| *cell = scale * part);
        }

        let rest: f64 = grown.sizes[named..].iter().sum();
        let of_rest = free.shares.iter().map(|&share| f64::from(share) * rest);
        let least = LEAST_SIZE * grown.sizes[..named].iter().sum::<f64>() / named as f64;
        let sizes = grown.sizes[..named].iter().map(|size| size.max(least)).chain(of_rest);
        let usual = MOST_ALPHA.min(ALPHA * job.plan.topics as f64) / grown.sizes.iter().sum::<f64>();
        let alpha: Vec<f64> = sizes.map(|size| job.plan.alpha.unwrap_or(usual * size)).collect();
        let unsupported = (0..named).filter(|&topic| !is_supported[topic]).collect();
        let record = FitRecord {
            alpha_sum: alpha.iter().sum(),
            beta: grown.beta.into(),
            unsupported,
            ..FitRecord::default()
        };

        let factors = Factors::timeless(counts.smoothed(0.0), &alpha, job.grid());
        Estimate::new(factors, documents.frequencies(), record)
    }
}

/// Repeats within a document count for less, and rare words for more. Also gives each word's inverse document frequency.
fn weigh(documents: &Documents) -> (Documents, Vec<f32>) {
    let frequencies = documents.document_frequencies();
    let all = documents.usable().count() as f32 + 1.0;
    let rarities: Vec<f32> =
        frequencies.iter().map(|&frequency| libm::logf(all / frequency.max(1) as f32)).collect();
    let total: f64 = frequencies
        .iter()
        .zip(&rarities)
        .map(|(&frequency, &rarity)| f64::from(frequency) * f64::from(rarity))
        .sum();
    let average = (total / documents.bags.parts().1.len() as f64) as f32;

    let mut bags = documents.bags.clone();
    bags.change_rows(
        || (),
        |(), _, words, counts| {
            for (&word, count) in words.iter().zip(counts) {
                *count = (1.0 + libm::logf(*count)) * rarities[word as usize] / average;
            }
        },
    );
    (documents.with_bags(bags), rarities)
}
