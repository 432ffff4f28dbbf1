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
pub enum ModelKind {
    /// Topics whose words change over time; needs dates
    #[default]
    Chronosage,
    /// The same without time
    Sage,
    /// Latent Dirichlet allocation, by collapsed Gibbs sampling
    Lda,
}

impl fmt::Display for ModelKind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// The choices that shape a fit. `None` leaves one to the data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(next_help_heading = "Model"))]
#[serde(default)]
pub struct Settings {
    /// The kind of model
    #[cfg_attr(feature = "cli", arg(long, value_name = "M", value_enum, default_value_t, ignore_case = true))]
    pub model: ModelKind,

    /// Number of topics [default: 20, fewer in a small corpus]
    #[cfg_attr(feature = "cli", arg(short = 'k', long, value_name = "N"))]
    pub topics: Option<usize>,

    /// Use the published prior, settings and word rankings
    #[cfg_attr(feature = "cli", arg(long))]
    pub paper: bool,

    /// Run exactly this many Gibbs sweeps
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
        if self.iterations.is_some() && self.model == ModelKind::Lda {
            return refuse(format!("--iterations does not apply to --model {}; use --sweeps", self.model));
        }
        Ok(())
    }

    /// Checks the settings against a corpus with this many usable documents, and fills in the defaults that
    /// are fixed numbers.
    pub(crate) fn resolve(&self, documents: usize, periods: usize) -> Result<Self> {
        self.check()?;
        let topics = self.topics.unwrap_or(documents.isqrt().clamp(1, 20));
        if topics > documents {
            return Err(Error::Corpus(format!(
                "there are more topics ({topics}) than documents with usable words ({documents}); lower -k"
            )));
        }
        if self.model == ModelKind::Chronosage && periods == 0 {
            return Err(Error::Corpus("no row has a date; name the date column with --date, or use --model sage".into()));
        }
        let published = |value: f64| self.paper.then_some(value);
        let iterates = self.model != ModelKind::Lda;
        Ok(Self {
            topics: Some(topics),
            sweeps: self.sweeps.or(Some(if iterates && !self.paper { 200 } else { 500 })),
            iterations: self.iterations.or((iterates && self.paper).then_some(100)),
            alpha: self.alpha.or(published(50.0 / topics as f64)),
            beta: self.beta.or(published(0.01)),
            ..self.clone()
        })
    }
}
