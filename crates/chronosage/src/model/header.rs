//! The small parts of a model, which its file keeps as JSON.

use serde::{Deserialize, Serialize};

use crate::corpus::{Grid, KeywordTopic, MAX_LEVELS, Outline};
use crate::settings::Settings;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Header {
    /// Of the file that it was first saved in.
    pub format: u32,
    /// Of the program that fitted it.
    pub version: String,
    /// Those that ask for exactly what was planned.
    pub settings: Settings,
    /// Naive Bayes may keep fewer than were asked for.
    pub topics: usize,
    #[serde(flatten)]
    pub outline: Outline,
    pub record: FitRecord,
    /// Each topic's class, if the fit had labels, and what the user calls it, if any is named.
    pub classes: Vec<String>,
    pub names: Vec<String>,
    /// Of the rows' words and periods, to know the same texts again; none if they had no order.
    pub fingerprint: Option<u32>,
    pub caller: Caller,
    /// If the model is that of one level's text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub focus: Option<Focus>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Focus {
    /// Of all the levels.
    pub input_rows: usize,
    /// Whether the factors have the level's own course over time.
    pub has_course: bool,
}

/// What a front end knew about its input, and needs again to give results in the same terms.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Caller {
    /// If the texts came as a matrix of counts: the word of each of its columns.
    pub matrix_words: Vec<String>,
    /// Whether the labels were text although they read as numbers or as truth values.
    pub has_text_labels: bool,
}

/// How the fit went.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FitRecord {
    /// The sampler's last ln p(w, z) / N.
    pub log_joint_per_token: f64,
    /// The sampler's priors, given or learned.
    pub alpha_sum: f64,
    pub beta: f64,
    /// For each variational iteration: the data part of the bound, or by default the log likelihood of a
    /// token given the rest of its document.
    pub bound_by_iteration: Vec<f64>,
    /// With labels: what an unlabelled token counted for in Naive Bayes, and the accuracy on labelled rows
    /// that were held back in turn.
    pub unlabelled_weight: Option<f64>,
    pub cross_validated_accuracy: Option<f64>,
    /// The keyword topics that the text does not support. They learn nothing beyond the words beside their keywords.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unsupported: Vec<usize>,
    /// With several runs: the share of them that found each topic. Those that an update added have none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stability: Vec<f32>,
}

impl FitRecord {
    /// Whether fewer than half of the runs found a topic.
    pub fn is_unstable(&self, topic: usize) -> bool {
        self.stability.get(topic).is_some_and(|&share| share < 0.5)
    }
}

/// The names that a model starts with.
pub fn keyword_names(outline: &Outline, topics: usize) -> Vec<String> {
    let mut names: Vec<String> = outline.keywords.iter().map(|topic| topic.name.clone()).collect();
    names.resize(if names.is_empty() { 0 } else { topics }, String::new());
    names
}

impl Header {
    pub fn grid(&self) -> Grid {
        self.outline.strata.grid(self.topics)
    }

    pub fn is_consistent(&self, words: usize) -> bool {
        let Outline { census, strata, .. } = &self.outline;
        let by_period = [&census.period_documents, &census.period_tokens];
        self.settings.topics.is_some_and(|most| (1..=most).contains(&self.topics))
            && self.settings.check().is_ok()
            && [&self.classes, &self.names].iter().all(|names| names.is_empty() || names.len() == self.topics)
            && self.record.unsupported.iter().all(|&topic| topic < self.topics)
            && self.outline.keywords.len() <= self.topics
            && self.outline.keywords.iter().flat_map(KeywordTopic::words).all(|word| word < words)
            && strata.periods.is_consistent()
            && strata.levels.len() <= MAX_LEVELS
            && (strata.levels.len() < 2 || census.stratum_rows.len() == self.grid().by_stratum().periods())
            && by_period.iter().all(|counts| counts.len() == strata.periods.len())
    }
}
