//! The parameters of a fit: where it starts, and where it has got to.

use super::job::Job;
use super::lda::Sample;
use crate::corpus::Documents;
use crate::counts::Correction;
use crate::math::{Matrix, SparseRows};
use crate::model::FitRecord;
use crate::model::factors::Factors;

#[derive(Clone)]
pub struct Estimate {
    pub factors: Factors,
    /// exp(m)
    pub background: Vec<f32>,
    pub record: FitRecord,
    /// n[t,k] in the last iteration, if there was one.
    pub sizes: Option<Matrix>,
    /// For Naive Bayes: each document's posterior, and each topic's class if there were labels.
    pub posteriors: Option<SparseRows>,
    pub classes: Vec<String>,
    pub correction: Option<Correction>,
}

impl Estimate {
    pub fn new(factors: Factors, background: Vec<f32>, record: FitRecord) -> Self {
        Self {
            factors,
            background,
            record,
            sizes: None,
            posteriors: None,
            classes: Vec::new(),
            correction: None,
        }
    }

    /// LDA's, from its sampler's last state on these documents.
    pub fn sampled(sample: &Sample, documents: &Documents, job: Job) -> Self {
        let record = FitRecord {
            log_joint_per_token: sample.log_joint_per_token,
            alpha_sum: sample.alpha.iter().sum(),
            beta: sample.beta,
            stability: sample.stability.clone(),
            ..FitRecord::default()
        };
        let probabilities = sample.word_counts.smoothed(sample.beta);
        Self::new(
            Factors::timeless(probabilities, &sample.alpha, job.grid()),
            documents.frequencies(),
            record,
        )
    }

    /// p(w | k) over all time: words x topics. Before the first iteration there are no time terms to weigh.
    pub fn overall(&self) -> Matrix {
        match &self.sizes {
            Some(sizes) => self.factors.overall(sizes),
            None => self.factors.base.smoothed(0.0),
        }
    }
}
