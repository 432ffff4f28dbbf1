//! What a comparison says: how many topics, whether time helped, and how stable the topics are.

use std::collections::BTreeMap;

use super::contest::Candidate;
use super::trial::Trial;
use crate::math::scalar::{Z_95, exp, student_95};
use crate::settings::ModelKind;
use crate::tables::row;

/// More topics must lower the perplexity by this share to be worth reading.
const WORTH_MORE_TOPICS: f64 = 0.02;
/// Time helps if it lowers the perplexity by this share, and by this many standard errors.
const WORTH_TIME: f64 = 0.002;
const CLEAR: f64 = 3.0;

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
    /// The same in sentences, with the topics' stability.
    pub summary: Vec<String>,
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then_some(sum / count)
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
    let runs = |candidate: Candidate, topics: usize| {
        trials.iter().filter(move |trial| (trial.candidate, trial.topics) == (candidate, topics))
    };
    let perplexity = |trial: &Trial| {
        mean(runs(trial.candidate, trial.topics).map(|run| run.perplexity)).unwrap_or(f64::MAX)
    };
    let asked = || trials.iter().filter(|trial| trial.is_asked);
    let best = asked().min_by(|a, b| perplexity(a).total_cmp(&perplexity(b))).expect("a contest has a fit");
    let is_enough = |trial: &&Trial| {
        trial.candidate == best.candidate && perplexity(trial) * (1.0 - WORTH_MORE_TOPICS) <= perplexity(best)
    };
    let topics = asked().filter(is_enough).map(|trial| trial.topics).min().unwrap_or(best.topics);
    let mut result = Comparison { rows, recommended_topics: topics, time_helps: None, summary: Vec::new() };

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

    let timed =
        asked().map(|trial| trial.candidate).filter(|candidate| candidate.model == ModelKind::Chronosage);
    let timed = timed.min_by_key(|candidate| candidate.paper);
    if timed.is_some() && units.is_none() {
        result.summary.push(
            "Whether time helps cannot be told: there are too few groups to hold whole ones back.".into(),
        );
    }
    if let Some((timed, units)) = timed.zip(units) {
        let pairs = || runs(timed, topics).zip(runs(Candidate { model: ModelKind::Sage, ..timed }, topics));
        let gain = |document: usize| {
            mean(pairs().map(|(with, without)| with.scores[document] - without.scores[document]))
                .unwrap_or(0.0)
        };
        let mut gains = BTreeMap::<u32, f64>::new();
        units
            .iter()
            .enumerate()
            .for_each(|(document, &unit)| *gains.entry(unit).or_default() += gain(document));
        let count = gains.len() as f64;
        let total: f64 = gains.values().sum();
        let squares: f64 = gains.values().map(|gain| (gain - total / count).powi(2)).sum();
        // Few units say little of their own spread.
        let error = (squares * count / (count - 1.0).max(1.0)).sqrt() * student_95(count - 1.0) / Z_95;
        let lowered = 1.0 - exp(-total / tokens);
        let helps = count > 1.0 && lowered >= WORTH_TIME && total >= CLEAR * error;
        result.time_helps = Some(helps);
        result.summary.push(format!(
            "Time {}: held-out perplexity is {:.1}% {} (± {:.1}) with {timed} than with the same fit without time.",
            if helps { "helps" } else { "does not help" },
            100.0 * lowered.abs(),
            if lowered >= 0.0 { "lower" } else { "higher" },
            200.0 * error / tokens,
        ));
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
