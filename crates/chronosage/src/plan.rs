//! Settings that have been checked against a corpus, with their defaults filled in.

use std::ops::RangeInclusive;

use serde::Serialize;

use crate::corpus::{Documents, KeywordTopic, Outline};
use crate::error::{Error, Result, quoted, quoted_list};
use crate::settings::{MAX_TOPICS, ModelKind, Sampler, Settings};

/// About as many as a reader can keep in mind. A small corpus gets the square root of its documents.
const USUAL_TOPICS: usize = 20;
/// A document has one class, so the chain settles in a few dozen sweeps.
const MIXTURE_SWEEPS: usize = 60;
/// The iterations go on from the sampler, so it need only find the topics. After a sketch the fewest are enough, but a small corpus
/// gains a little from more, and gets as many as make up these draws.
pub const START_SWEEPS: RangeInclusive<usize> = 40..=200;
const START_DRAWS: u64 = 20_000_000;
/// A sketch's time grows with the cube of the topics.
const SKETCHED_TOPICS: RangeInclusive<usize> = 2..=400;
/// The keywords' start is within a thousandth or two of where it ends.
const KEYWORD_PASSES: usize = 12;
/// Beside keyword topics. A short codebook leaves more of the text to others, and is filled up to the second number.
const FREE_TOPICS: usize = 5;
const WITH_FREE_TOPICS: usize = 12;
/// These four are the paper's. Its sweeps also serve LDA, where the sampler has the last word.
const PAPER_SWEEPS: usize = 500;
const PAPER_ITERATIONS: usize = 100;
const PAPER_ALPHA_SUM: f64 = 50.0;
const PAPER_BETA: f64 = 0.01;
/// Resnik and Hardisty's priors are uniform.
const UNIFORM: f64 = 1.0;

/// What a fit will do. [`crate::Corpus::plan`] makes it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Plan {
    /// The kind of model.
    pub model: ModelKind,
    /// Whether the prior and the rankings are the published ones.
    pub paper: bool,
    /// For Naive Bayes, the most clusters.
    pub topics: usize,
    /// Of the Gibbs sampler, or of the keywords' start.
    pub sweeps: usize,
    /// Variational ones; `None` goes on until they converge.
    pub iterations: Option<usize>,
    /// The prior on a document's topics; `None` is learned.
    pub alpha: Option<f64>,
    /// The prior on a topic's words; `None` is learned.
    pub beta: Option<f64>,
    /// For Naive Bayes.
    pub sampler: Sampler,
    /// Starts that are pooled.
    pub runs: usize,
    /// Of the random numbers.
    pub seed: u64,
    /// Whether the levels get effects. They are counted and tested in any case.
    pub models_levels: bool,
    /// Whether the model keeps results by row.
    pub keeps_rows: bool,
}

impl Plan {
    /// For these documents, with this many copies of them and classes.
    pub(crate) fn new(
        settings: &Settings,
        documents: &Documents,
        copies: usize,
        outline: &Outline,
        classes: usize,
    ) -> Result<Self> {
        settings.check()?;
        let Settings { model, paper, seed, .. } = *settings;
        let Outline { strata, keywords, .. } = outline;
        check_keywords(settings, keywords)?;
        let topics = count_topics(settings, documents.usable().count(), copies, classes, keywords.len())?;
        if settings.needs_dates() && strata.periods.is_empty() {
            let problem = "no row has a date; name the date column with --date, or use --model sage";
            return Err(Error::Corpus(problem.into()));
        }
        let sweeps = match model {
            ModelKind::NaiveBayes => MIXTURE_SWEEPS,
            _ if !keywords.is_empty() => KEYWORD_PASSES,
            _ if model.is_sage() && !paper => start_sweeps(topics, documents.tokens),
            _ => PAPER_SWEEPS,
        };
        // After the keywords' start the iterations only add time and levels.
        let is_settled = !keywords.is_empty() && model == ModelKind::Sage && strata.levels.is_empty();
        let iterations =
            if model.is_sage() && !is_settled { paper.then_some(PAPER_ITERATIONS) } else { Some(0) };
        let (alpha, beta) = match model {
            ModelKind::NaiveBayes => (UNIFORM, UNIFORM),
            _ => (PAPER_ALPHA_SUM / topics as f64, PAPER_BETA),
        };
        Ok(Self {
            model,
            paper,
            topics,
            sweeps: settings.sweeps.unwrap_or(sweeps),
            iterations: settings.iterations.or(iterations),
            alpha: settings.alpha.or(paper.then_some(alpha)),
            beta: settings.beta.or(paper.then_some(beta)),
            sampler: settings.sampler.unwrap_or_default(),
            runs: settings.runs.unwrap_or(1),
            seed,
            models_levels: !strata.levels.is_empty()
                && model.is_sage()
                && !paper
                && settings.iterations != Some(0),
            keeps_rows: !settings.no_documents,
        })
    }

    /// For adding text to a model that was fitted with these settings.
    pub(crate) fn of_update(settings: &Settings, models_levels: bool, iterations: usize) -> Self {
        let Settings { model, paper, topics, alpha, beta, seed, .. } = *settings;
        Self {
            model,
            paper,
            topics: topics.unwrap_or(1),
            sweeps: 0,
            iterations: Some(iterations),
            alpha,
            beta,
            sampler: Sampler::default(),
            runs: 1,
            seed,
            models_levels,
            keeps_rows: !settings.no_documents,
        }
    }

    /// Whether LDA's sampler starts from a sketch of the topics, and not at random.
    pub(crate) fn is_sketched(&self) -> bool {
        !self.paper && SKETCHED_TOPICS.contains(&self.topics)
    }

    /// Whether its last sweeps have more batches. They are worth the threads' wait where the sample is the model.
    pub(crate) fn ends_finely(&self) -> bool {
        !self.paper && self.model == ModelKind::Lda
    }

    /// The settings that ask for exactly this.
    pub fn settings(&self) -> Settings {
        Settings {
            model: self.model,
            topics: Some(self.topics),
            paper: self.paper,
            sweeps: Some(self.sweeps),
            iterations: self.iterations.filter(|_| self.model.is_sage()),
            alpha: self.alpha,
            beta: self.beta,
            sampler: (self.model == ModelKind::NaiveBayes).then_some(self.sampler),
            runs: (self.runs > 1).then_some(self.runs),
            seed: self.seed,
            no_documents: !self.keeps_rows,
        }
    }
}

fn start_sweeps(topics: usize, tokens: u64) -> usize {
    let (fewest, most) = START_SWEEPS.into_inner();
    if topics > *SKETCHED_TOPICS.end() {
        most
    } else {
        ((START_DRAWS / tokens.max(1)) as usize).clamp(fewest, most)
    }
}

fn check_keywords(settings: &Settings, keywords: &[KeywordTopic]) -> Result<()> {
    if !keywords.is_empty() && (settings.paper || settings.model == ModelKind::NaiveBayes) {
        return Err(Error::Setting("--keywords does not go with --paper or --model naive-bayes".into()));
    }
    if !keywords.is_empty() && settings.runs > Some(1) {
        return Err(Error::Setting(
            "keyword topics hardly depend on the seed, so --runs does not go with --keywords".into(),
        ));
    }
    let Some(topic) = keywords.iter().find(|topic| topic.words().is_empty()) else { return Ok(()) };
    let typed: Vec<&String> = topic.keywords.iter().map(|keyword| &keyword.typed).collect();
    Err(Error::Corpus(format!(
        "the topic {} has no keyword left: {} are absent, stop words or too rare; give others, or lower --min-docs",
        quoted(&topic.name),
        quoted_list(&typed)
    )))
}

fn count_topics(
    settings: &Settings,
    documents: usize,
    copies: usize,
    classes: usize,
    named: usize,
) -> Result<usize> {
    let is_mixture = settings.model == ModelKind::NaiveBayes;
    let classes = if is_mixture { classes } else { 0 };
    let most = documents.isqrt().clamp(1, USUAL_TOPICS);
    let usual = match (classes, named) {
        (0, 0) => most,
        (0, _) => named + FREE_TOPICS.max(WITH_FREE_TOPICS.saturating_sub(named)).min(most.div_ceil(2)),
        _ => classes,
    };
    let topics = settings.topics.unwrap_or(usual);
    let problem = if classes > MAX_TOPICS {
        format!("the labels name {classes} classes, and the limit is {MAX_TOPICS}; check --label")
    } else if topics > MAX_TOPICS {
        format!("the keywords name {named} topics, and the limit with the free ones is {MAX_TOPICS}")
    } else if topics < named {
        format!("the keywords name {named} topics, more than -k allows; leave out -k")
    } else if topics < classes {
        format!("the labels name {classes} classes, more than -k allows; leave out -k")
    } else if topics > documents + copies && !is_mixture {
        format!("there are more topics ({topics}) than documents with usable words ({documents}); lower -k")
    } else {
        return Ok(topics);
    };
    Err(Error::Corpus(problem))
}
