//! What to fit. One type serves the command, the library and the model file.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

/// The most topics that a model may have.
pub const MAX_TOPICS: usize = 5000;
/// The range in which `f32` can tell a prior from nothing and from the counts.
const PRIORS: std::ops::RangeInclusive<f64> = 1e-6..=1e4;

/// A kind of topic model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ModelKind {
    /// Topics whose words change over time; needs dates
    #[default]
    Chronosage,
    /// The same without time
    Sage,
    /// Latent Dirichlet allocation, by collapsed Gibbs sampling
    Lda,
    /// One topic a document: clusters, or classes learned from some labels
    NaiveBayes,
}

/// A Gibbs sampler for Naive Bayes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Sampler {
    /// With the classes' word probabilities integrated out
    #[default]
    Collapsed,
    /// Resnik and Hardisty's, which draws them
    Uncollapsed,
}

impl ModelKind {
    /// Whether variational inference follows the sampler.
    pub(crate) fn is_sage(self) -> bool {
        matches!(self, Self::Chronosage | Self::Sage)
    }
}

impl fmt::Display for ModelKind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// Pooling compares every two topics of all the runs.
const MAX_RUNS: usize = 50;

/// The choices that shape a fit. `None` leaves one to the data. Start from the default, and set fields.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(next_help_heading = "Model"))]
#[serde(default)]
#[non_exhaustive]
pub struct Settings {
    /// The kind of model
    #[cfg_attr(
        feature = "cli",
        arg(long, value_name = "M", value_enum, default_value_t, ignore_case = true)
    )]
    pub model: ModelKind,

    /// Number of topics; for naive-bayes, the most clusters [default: 20, fewer in a small corpus; with --keywords, theirs and at least 5 more]
    #[cfg_attr(feature = "cli", arg(short = 'k', long, value_name = "N"))]
    pub topics: Option<usize>,

    /// Use the published prior, settings and word rankings
    #[cfg_attr(feature = "cli", arg(long))]
    pub paper: bool,

    /// Run exactly this many Gibbs sweeps or, with --keywords, passes
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub sweeps: Option<usize>,

    /// Run exactly this many variational iterations [default: until they converge]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub iterations: Option<usize>,

    /// Fix the Dirichlet prior on a document's topics, per topic [default: learned]
    #[cfg_attr(feature = "cli", arg(long, value_name = "X", allow_negative_numbers = true))]
    pub alpha: Option<f64>,

    /// Fix the Dirichlet prior on a topic's words, per word [default: learned]
    #[cfg_attr(feature = "cli", arg(long, value_name = "X", allow_negative_numbers = true))]
    pub beta: Option<f64>,

    /// The sampler for naive-bayes [default: collapsed]
    #[cfg_attr(feature = "cli", arg(long, value_name = "S", value_enum, ignore_case = true))]
    pub sampler: Option<Sampler>,

    /// Pool this many starts into one model, and give each topic its stability [default: 1]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub runs: Option<usize>,

    /// Seed of the random numbers
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", default_value_t = Settings::default().seed))]
    pub seed: u64,

    /// Leave each row's id, period and topics out of the model
    #[cfg_attr(feature = "cli", arg(long))]
    pub no_documents: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            model: ModelKind::default(),
            topics: None,
            paper: false,
            sweeps: None,
            iterations: None,
            alpha: None,
            beta: None,
            sampler: None,
            runs: None,
            seed: 1,
            no_documents: false,
        }
    }
}

impl Settings {
    /// Refuses what is impossible whatever the corpus, so that a caller can find out before reading one.
    pub fn check(&self) -> Result<()> {
        let refuse = |problem: String| Err(Error::Setting(problem));
        if self.topics.is_some_and(|topics| !(1..=MAX_TOPICS).contains(&topics)) {
            return refuse(format!("the number of topics (-k) must be between 1 and {MAX_TOPICS}"));
        }
        for (option, prior) in [("alpha", self.alpha), ("beta", self.beta)] {
            if prior.is_some_and(|prior| !PRIORS.contains(&prior)) {
                return refuse(format!("--{option} must be between {} and {}", PRIORS.start(), PRIORS.end()));
            }
        }
        if self.sweeps == Some(0) {
            return refuse("--sweeps must be at least 1".into());
        }
        if self.runs.is_some_and(|runs| !(1..=MAX_RUNS).contains(&runs)) {
            return refuse(format!("--runs must be between 1 and {MAX_RUNS}"));
        }
        if self.runs > Some(1) && (self.paper || self.model == ModelKind::NaiveBayes) {
            return refuse("--runs does not go with --paper or --model naive-bayes".into());
        }
        if self.sampler.is_some() && self.model != ModelKind::NaiveBayes {
            return refuse("--sampler applies only to --model naive-bayes".into());
        }
        if self.iterations.is_some() && !self.model.is_sage() {
            return refuse(format!("--iterations does not apply to --model {}; use --sweeps", self.model));
        }
        Ok(())
    }

    /// Whether texts without dates cannot be fitted. See [`crate::Preparation::require_dates`].
    pub fn needs_dates(&self) -> bool {
        self.model == ModelKind::Chronosage
    }

    /// Refuses labels that this kind of model would ignore, in a fit without keywords.
    pub fn check_labels(&self, has_labels: bool, has_keywords: bool) -> Result<()> {
        if has_labels && !has_keywords && self.model != ModelKind::NaiveBayes {
            return Err(Error::Setting(
                "--label applies only to --model naive-bayes, or with --keywords".into(),
            ));
        }
        Ok(())
    }
}
