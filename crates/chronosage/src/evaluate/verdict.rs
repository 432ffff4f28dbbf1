//! What a comparison says: how many topics, whether time helped, and how stable the topics are.

use super::contest::Candidate;
use super::gain::{Gain, mean};
use super::trial::Trial;
use crate::settings::ModelKind;
use crate::tables::row;

/// More topics must lower the perplexity by this share to be worth reading.
const WORTH_MORE_TOPICS: f64 = 0.02;
const FEW_GROUPS: &str = "there are too few groups to hold whole ones back";

row! {
    /// One figure of one fit.
    ComparisonRow {
        /// As in `sage:paper`.
        model: String,
        /// The number of topics asked for.
        topics: usize,
        /// From 1.
        run: usize,
        /// Its name.
        metric: String,
        /// None where there is too little to go by.
        value: Option<f32>,
    }
}

/// What [`Corpus::compare`] found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// Every figure of every fit.
    pub rows: Vec<ComparisonRow>,
    /// The fewest topics that predict about as well as any number tried, with the best model.
    pub recommended_topics: usize,
    /// Whether ChronoSAGE predicts clearly better than SAGE from the same start; none if it was not among the models,
    /// or if there are too few groups to tell.
    pub time_helps: Option<bool>,
    /// The same for the levels' effects, against the same fit without them; none if no model has any.
    pub levels_help: Option<bool>,
    /// The same in sentences, with the topics' stability.
    pub summary: Vec<String>,
}

impl Comparison {
    /// The mean of a figure over the runs, unless one of them lacks it.
    pub fn mean(&self, model: &str, topics: usize, metric: &str) -> Option<f32> {
        let rows =
            self.rows.iter().filter(|row| row.model == model && row.topics == topics && row.metric == metric);
        mean(rows.map(|row| row.value.map_or(f64::NAN, f64::from)))
            .filter(|mean| mean.is_finite())
            .map(|mean| mean as f32)
    }

    /// Each model with each number of topics, in order.
    pub fn entries(&self) -> Vec<(&str, usize)> {
        let mut entries: Vec<_> = self.rows.iter().map(|row| (&row.model[..], row.topics)).collect();
        entries.dedup();
        entries
    }
}

/// `tokens` were predicted by each trial, in documents of these `units`, if whole ones were held back.
pub(super) fn conclude(
    rows: Vec<ComparisonRow>,
    trials: &[Trial],
    tokens: f64,
    units: Option<&[u32]>,
    has_reference: bool,
) -> Comparison {
    let runs = |candidate: Candidate, topics: usize, has_levels: bool| {
        let wanted = (candidate, topics, has_levels);
        trials.iter().filter(move |trial| (trial.candidate, trial.topics, trial.has_levels) == wanted)
    };
    let perplexity = |trial: &Trial| {
        mean(runs(trial.candidate, trial.topics, trial.has_levels).map(|run| run.perplexity))
            .unwrap_or(f64::MAX)
    };
    let asked = || trials.iter().filter(|trial| trial.is_asked);
    let best = asked().min_by(|a, b| perplexity(a).total_cmp(&perplexity(b))).expect("a contest has a fit");
    let is_enough = |trial: &&Trial| {
        trial.candidate == best.candidate && perplexity(trial) * (1.0 - WORTH_MORE_TOPICS) <= perplexity(best)
    };
    let topics = asked().filter(is_enough).map(|trial| trial.topics).min().unwrap_or(best.topics);
    let mut result = Comparison {
        rows,
        recommended_topics: topics,
        time_helps: None,
        levels_help: None,
        summary: Vec::new(),
    };

    let fewer = asked().any(|trial| trial.topics < topics);
    let more = asked().any(|trial| trial.topics > topics);
    let reason = match (fewer, more) {
        (false, false) => "the only number tried",
        (true, false) => "the most tried, and still predicting better, so try more if you can read them",
        (false, true) => "the fewest tried, and more predict no more than 2% better, so fewer may do",
        (true, true) => "fewer predict worse, and more no more than 2% better",
    };
    result
        .summary
        .push(format!("Recommended: {topics} topics (-k {topics}) with {}: {reason}.", best.candidate));

    let timed = asked().filter(|trial| trial.candidate.model == ModelKind::Chronosage);
    if let Some(&Trial { candidate, has_levels, .. }) = timed.min_by_key(|trial| trial.candidate.paper) {
        let without = runs(Candidate { model: ModelKind::Sage, ..candidate }, topics, has_levels);
        let gain = Gain::new(runs(candidate, topics, has_levels).zip(without).collect(), units, tokens);
        result.time_helps = gain.as_ref().map(|gain| gain.helps);
        result.summary.push(match gain {
            Some(gain) => format!(
                "Time {}: {gain} with {candidate} than with the same fit without time.",
                if gain.helps { "helps" } else { "does not help" }
            ),
            None => format!("Whether time helps cannot be told: {FEW_GROUPS}."),
        });
    }
    if let Some(&Trial { candidate, .. }) = asked().find(|trial| trial.has_levels) {
        let gain = Gain::new(
            runs(candidate, topics, true).zip(runs(candidate, topics, false)).collect(),
            units,
            tokens,
        );
        result.levels_help = gain.as_ref().map(|gain| gain.helps);
        result.summary.push(match gain {
            Some(gain) => format!(
                "The levels {}: {gain} with {candidate} than with the same fit without --by.",
                if gain.helps { "help" } else { "do not help" }
            ),
            None => format!("Whether the levels help cannot be told: {FEW_GROUPS}."),
        });
    }
    result.summary.push(match result.mean(&best.candidate.to_string(), topics, "stability") {
        Some(share) => format!(
            "Stability: {:.0}% of a topic's ten words recur in its match under another seed.",
            100.0 * share
        ),
        None => "Stability across seeds needs --runs 2 or more.".into(),
    });
    if !has_reference {
        result
            .summary
            .push("Coherence is on the training text; give --reference for an outside check.".into());
    }
    if result.rows.iter().any(|row| row.metric == "pmi_median" && row.value.is_none()) {
        result.summary.push(
            "Where there is no median PMI, fewer than half of the pairs ever meet in a document.".into(),
        );
    }
    result
}
