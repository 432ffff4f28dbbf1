//! Several runs of the sampler as one start.
//!
//! Runs differ in which subjects they split and which they join, so their topics do not pair off. All their topics are
//! clustered instead, and each cluster's counts are added up.

use fearless_simd::Level;

use super::checkpoint::Checkpoint;
use super::job::Job;
use super::lda::{self, Sample};
use crate::corpus::Documents;
use crate::error::Result;
use crate::math::blocks::{add_scaled, dot};
use crate::math::random::{Purpose, Stream};
use crate::math::{Matrix, SparseRows, dispatch, pair_off, ward};
use crate::plan::Plan;

/// A run has found a topic if its partner there has this cosine with it.
const FOUND: f32 = 0.8;

/// A chain cannot be resumed among others, so none is saved.
pub fn pooled(documents: &Documents, job: Job) -> Result<Sample> {
    let Plan { topics, runs, seed, .. } = *job.plan;
    let level = job.runtime.level;
    let mut seeds = Stream::of(seed, Purpose::Runs);
    let mut tables = Vec::new();
    let mut alphas = Vec::new();
    let mut beta = 0.0;
    let mut log_joint_per_token = 0.0;
    for _ in 0..runs {
        let plan = Plan { seed: seeds.below(u32::MAX as usize) as u64, ..job.plan.clone() };
        let sample = lda::sample(documents, &plan, job.runtime, &mut Checkpoint::default())?;
        tables.push(sample.word_counts.transposed());
        alphas.extend(sample.alpha);
        beta += sample.beta / runs as f64;
        log_joint_per_token += sample.log_joint_per_token / runs as f64;
    }

    let counts = Matrix::stack(documents.words(), tables);
    let sizes: Vec<f32> = counts.row_sums().iter().map(|sum| sum + 1.0).collect();
    let mut directions = counts.clone();
    directions.make_rows_unit(level);
    let owners = ward::cluster(&directions, &sizes, topics, level);
    let clusters: Vec<usize> = (0..owners.len()).filter(|&row| owners[row] == row).collect();

    let mut means = Matrix::zeros(topics, documents.words());
    let mut alpha = vec![0.0; topics];
    for (row, &owner) in owners.iter().enumerate() {
        let topic = clusters.partition_point(|&cluster| cluster < owner);
        dispatch!(level, simd => add_scaled(simd, means.row_mut(topic), 1.0 / runs as f32, counts.row(row)));
        alpha[topic] = job.plan.alpha.unwrap_or(alpha[topic] + alphas[row] / runs as f64);
    }
    Ok(Sample {
        word_counts: means.transposed(),
        document_counts: SparseRows::empty(documents.len()),
        alpha,
        beta,
        log_joint_per_token,
        stability: stability(means, &directions, level),
    })
}

/// For each of the `pooled` topics, the share of the runs that found it. `directions` are the runs' topics, run after run, in
/// rows of length 1.
fn stability(mut pooled: Matrix, directions: &Matrix, level: Level) -> Vec<f32> {
    pooled.make_rows_unit(level);
    let topics = pooled.rows();
    let runs = directions.rows() / topics;
    let mut found = vec![0.0; topics];
    for run in 0..runs {
        let pair = |(topic, own): (usize, usize)| {
            (
                dispatch!(level, simd => dot(simd, pooled.row(topic), directions.row(run * topics + own))),
                topic,
                own,
            )
        };
        let pairs = (0..topics).flat_map(|topic| (0..topics).map(move |own| (topic, own))).map(pair);
        pair_off(pairs.filter(|pair| pair.0 >= FOUND).collect()).iter().for_each(|pair| found[pair.1] += 1.0);
    }
    found.iter().map(|count| count / runs as f32).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_that_joins_two_topics_has_found_neither() {
        let table = |rows: &[[f32; 4]]| Matrix::from_fn(rows.len(), 4, |row, word| rows[row][word]);
        let [a, b, c, d] = [0, 1, 2, 3].map(|own| std::array::from_fn(|word| f32::from(word == own)));
        let mut runs = table(&[a, b, c, c, a, b, [1.0, 1.0, 0.0, 0.0], d, c, d, d, c]);
        runs.make_rows_unit(Level::new());
        assert_eq!(stability(table(&[a, b, c]), &runs, Level::new()), [0.5, 0.5, 1.0]);
    }
}
