//! The sampler's course: its sweeps, when it learns its priors, and when it merges and splits topics.

use super::chain::Chain;
use crate::corpus::Documents;
use crate::error::Result;
use crate::fit::checkpoint::Checkpoint;
use crate::math::{LANES, Matrix, SparseRows};
use crate::plan::Plan;
use crate::runtime::{Runtime, Stage};

/// Priors that are to be learned start here, and move every few sweeps once topics have begun to form.
const FIRST_ALPHA_SUM: f64 = 5.0;
const FIRST_BETA: f64 = 0.02;
const LEARN_FROM: usize = 20;
const LEARN_EVERY: usize = 10;
/// The sweeps are cut into this many equal times.
const TIMES: usize = 20;
/// Spare topics are merged away at these times. The largest topics are then split, on trial until the last merge.
const MERGES: std::ops::Range<usize> = 7..11;
const LAST_MERGE: usize = 14;
/// Fewer sweeps leave no time for that.
const FEW_SWEEPS: usize = 40;
/// With many topics, one that is missed matters little.
const MAX_SPARE_TOPICS: usize = 12;

/// The last state of the sampler.
pub struct Sample {
    /// n[w,k]: words x topics.
    pub word_counts: Matrix,
    /// n[d,k]: rows x topics.
    pub document_counts: SparseRows,
    pub alpha: Vec<f64>,
    pub beta: f64,
    pub log_joint_per_token: f64,
    /// By topic, if several runs were pooled.
    pub stability: Vec<f32>,
}

/// A quarter more, and as many beyond that as the last vector has room for.
fn spare_topics(topics: usize) -> usize {
    let wanted = (topics / 4).clamp(2, MAX_SPARE_TOPICS);
    let room = (topics + wanted).next_multiple_of(LANES) - topics;
    room.min(topics + 2)
}

/// Merges and splits topics, if it is time to.
fn reshape(chain: &mut Chain, topics: usize, spare: usize, sweeps: usize) {
    let Some(time) = (0..TIMES).find(|time| chain.sweeps == sweeps * time / TIMES) else { return };
    if let Some(rounds_left) = MERGES.contains(&time).then(|| MERGES.end - 1 - time) {
        chain.merge_down_to(topics + spare * rounds_left / MERGES.len());
        if rounds_left == 0 {
            chain.split_largest(spare.div_ceil(4).min(topics));
        }
    } else if time == LAST_MERGE {
        chain.merge_down_to(topics);
    }
}

/// Runs the sampler.
pub fn sample(
    documents: &Documents,
    plan: &Plan,
    runtime: &Runtime,
    checkpoint: &mut Checkpoint,
) -> Result<Sample> {
    let Plan { topics, sweeps, .. } = *plan;
    // With a fixed prior the chain is the textbook one from start to end.
    let plain = plan.alpha.is_some() || sweeps < FEW_SWEEPS || topics == 1;
    let spare = if plain { 0 } else { spare_topics(topics) };
    let alpha = vec![plan.alpha.unwrap_or(FIRST_ALPHA_SUM / topics.max(20) as f64); topics + spare];
    let mut chain = Chain::new(documents, alpha, plan.beta.unwrap_or(FIRST_BETA), plan.seed);
    checkpoint.resume(|reader| chain.read(reader))?;
    for done in chain.sweeps..sweeps {
        if spare > 0 {
            reshape(&mut chain, topics, spare, sweeps);
        }
        if done >= LEARN_FROM && done % LEARN_EVERY == 0 {
            if plan.alpha.is_none() {
                chain.learn_alpha();
            }
            if plan.beta.is_none() {
                chain.learn_beta();
            }
        }
        chain.sweep(runtime.step(Stage::Sampling, done, Some(sweeps)))?;
        checkpoint.offer(|| chain.write())?;
    }
    Ok(Sample {
        log_joint_per_token: chain.log_joint() / documents.tokens as f64,
        document_counts: chain.document_counts(documents.len()),
        word_counts: chain.counts.into_table(),
        alpha: chain.alpha,
        beta: chain.beta,
        stability: Vec::new(),
    })
}
