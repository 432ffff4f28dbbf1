//! The sampler's course: its sweeps, where it starts, and how its priors move.

use super::chain::{Chain, Grain};
use super::sketch::Sketch;
use crate::corpus::Documents;
use crate::error::Result;
use crate::fit::checkpoint::Checkpoint;
use crate::math::scalar::{exp, ln};
use crate::math::{Matrix, SparseRows};
use crate::plan::Plan;
use crate::runtime::{Runtime, Stage};

/// Priors that are to be learned start here.
const FIRST_ALPHA_SUM: f64 = 5.0;
const FIRST_BETA: f64 = 0.02;
/// They move ten times in a short chain, and this often in a long one.
const LEARN_EVERY: std::ops::RangeInclusive<usize> = 2..=10;
/// After a start at random, topics must first begin to form.
const FORMING_SWEEPS: usize = 20;
/// After a sketch, β first adds this part of the tokens, and falls over so many sweeps. Rare words can then still move, and follow
/// the common ones.
const LOOSE_PART: f64 = 0.3;
const LOOSE_SWEEPS: usize = 30;
/// Tokens of one word that move in the same batch blur its counts a little. This many fine sweeps undo that.
const FINE_SWEEPS: usize = 10;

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

/// Runs the sampler.
pub fn sample(
    documents: &Documents,
    plan: &Plan,
    runtime: &Runtime,
    checkpoint: &mut Checkpoint,
) -> Result<Sample> {
    let Plan { topics, sweeps, .. } = *plan;
    let step = |done: usize| runtime.step(Stage::Sampling, done, Some(sweeps));
    let needs_sketch = plan.is_sketched() && !checkpoint.has_state();
    let sketch = needs_sketch.then(|| Sketch::new(documents, topics, plan.seed, step(0))).transpose()?;
    let alpha = vec![plan.alpha.unwrap_or(FIRST_ALPHA_SUM / topics.max(20) as f64); topics];
    let mut chain = Chain::new(documents, alpha, plan.beta.unwrap_or(FIRST_BETA), plan.seed, sketch.as_ref());
    drop(sketch);
    checkpoint.resume(|reader| chain.read(reader))?;

    let every = (sweeps / 10).clamp(*LEARN_EVERY.start(), *LEARN_EVERY.end());
    let (learns_from, loose_sweeps) =
        if plan.is_sketched() { (1, LOOSE_SWEEPS.min(3 * sweeps / 4)) } else { (FORMING_SWEEPS, 0) };
    for done in chain.sweeps..sweeps {
        let is_due = done >= learns_from && done.is_multiple_of(every);
        if is_due && plan.alpha.is_none() {
            chain.learn_alpha();
        }
        match plan.beta {
            None if done < loose_sweeps => {
                chain.beta = loose_beta(documents, topics, (done + 1) as f64 / loose_sweeps as f64);
            }
            None if is_due => chain.learn_beta(),
            _ => {}
        }
        let is_fine = plan.ends_finely() && done + FINE_SWEEPS >= sweeps;
        chain.choose_form();
        chain.sweep(if is_fine { Grain::Fine } else { Grain::Coarse }, step(done))?;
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

/// Falls by equal factors to the first β, as `progress` goes from 0 to 1.
fn loose_beta(documents: &Documents, topics: usize, progress: f64) -> f64 {
    let loosest = LOOSE_PART * documents.tokens as f64 / (documents.words() * topics) as f64;
    FIRST_BETA * exp((1.0 - progress) * ln(loosest / FIRST_BETA).max(0.0))
}
