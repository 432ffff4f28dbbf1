//! How good a model is, and which of several is best.

mod coherence;
mod compare;
mod held_out;
mod verdict;

use self::coherence::{Coherence, diversity, shared_words};
pub use self::compare::{Candidate, Comparison, ComparisonRow, Contest};
use crate::error::{Error, Result};
use crate::math::best;
use crate::model::Model;
use crate::model::cooccurrence::{Cooccurrence, LIST_WORDS, Lists};
use crate::read::Texts;
use crate::runtime::Runtime;
use crate::tables::{Ranking, Selection, row};

/// A topic is pointed out if it shares this many listed words with a larger one, has less than this part of the
/// average size, or has less than this exclusivity.
const DUPLICATE_WORDS: usize = 6;
const TINY: f64 = 0.1;
const GENERIC: f32 = 0.15;

/// What to measure a model against.
#[derive(Clone, Copy, Default)]
pub struct Evaluation<'a> {
    /// The documents in which listed words should meet; by default the fitted ones, as counted at the time.
    pub reference: Option<Texts<'a>>,
    /// Text to predict, and its labels if it has any.
    pub held_out: Option<Texts<'a>>,
    /// How the topics' words are chosen; by default as [`Model::topics`] does. It needs a reference.
    pub ranking: Option<Ranking>,
    /// Whether to score the timeline's lists too. It needs a reference.
    pub per_period: bool,
}

row! {
    /// A figure for a whole model.
    MetricRow {
        /// Its name.
        metric: &'static str,
        /// None where there is too little to go by; a note says why.
        value: Option<f32>,
    }
}

row! {
    /// The quality of a topic.
    TopicQualityRow<'a> {
        /// From 0, by falling size.
        topic: usize,
        /// Its share of all tokens.
        size: f32,
        /// Over the pairs of its ten words.
        pmi_median: Option<f32>,
        /// Likewise.
        npmi_mean: Option<f32>,
        /// The share of those pairs that were scored.
        pair_coverage: f32,
        /// Its part of its words' probability in all topics, on average.
        exclusivity: Option<f32>,
        /// `near-duplicate of N`, or `junk:` and why.
        flag: String,
        /// The words scored.
        words: Vec<&'a str>,
    }
}

row! {
    /// The quality of the timeline's lists for a period.
    PeriodQualityRow<'a> {
        /// Its label.
        period: &'a str,
        /// Lists with two words or more.
        lists: usize,
        /// Over the pairs of all those lists.
        pmi_median: Option<f32>,
        /// Likewise.
        npmi_mean: Option<f32>,
        /// The share of the pairs that were scored.
        pair_coverage: f32,
    }
}

/// What [`Model::evaluate`] found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Quality<'a> {
    /// For the whole model.
    pub metrics: Vec<MetricRow>,
    /// For each topic.
    pub topics: Vec<TopicQualityRow<'a>>,
    /// For each period, if asked for.
    pub periods: Vec<PeriodQualityRow<'a>>,
    /// What the figures were measured on, and why any is missing.
    pub notes: Vec<String>,
}

impl Model {
    /// Measures the topics' coherence and, given held-out text, how well the model predicts.
    pub fn evaluate(&self, evaluation: Evaluation, runtime: &Runtime) -> Result<Quality<'_>> {
        let (topics, mut lists) = (self.topic_count(), self.topic_lists(evaluation.ranking));
        if evaluation.per_period {
            self.trends(Selection::default())?;
            lists.extend(
                self.history
                    .timeline
                    .iter()
                    .map(|scores| best(scores.iter(), LIST_WORDS).iter().map(|entry| entry.0).collect()),
            );
        }
        let mut notes = Vec::new();
        let found = match evaluation.reference {
            Some(reference) => &runtime.install(|| {
                coherence::count(
                    &Lists::new(&lists, self.factors.words()),
                    self.encoding(),
                    reference,
                    runtime,
                )
            })?,
            None if evaluation.per_period || lists != self.usual_lists() => {
                return Err(Error::Setting(
                    "--per-period and --rank need --reference; the fitted texts will do".into(),
                ));
            }
            None => {
                notes.push("Coherence is on the training text, as recorded by the fit; give --reference for an outside check.".into());
                &self.cooccurrence
            }
        };
        let whole = Coherence::new(found, 0..topics);
        notes.extend(whole.caveat());
        let mut metrics = vec![
            ("pmi_median", whole.pmi_median),
            ("npmi_mean", whole.npmi_mean),
            ("pair_coverage", Some(whole.coverage)),
            ("pairs_met", whole.met),
            ("diversity", diversity(&lists[..topics])),
        ];
        if let Some(texts) = evaluation.held_out {
            let (perplexity, confusion) = held_out::measure(self, texts, runtime)?;
            metrics.push(("perplexity", Some(perplexity as f32).filter(|perplexity| perplexity.is_finite())));
            if !confusion.is_empty() && !self.classes().is_empty() {
                let (accuracy, f1) = confusion.agreement(self.classes());
                metrics.extend([("accuracy", Some(accuracy as f32)), ("macro_f1", Some(f1 as f32))]);
            }
            metrics.extend(
                (!confusion.is_empty())
                    .then(|| ("nmi", Some(confusion.normalised_mutual_information() as f32))),
            );
        }
        let period = |(period, first): (_, usize)| {
            let Coherence { pmi_median, npmi_mean, coverage, .. } =
                Coherence::new(found, first..first + topics);
            let lists = lists[first..first + topics].iter().filter(|list| list.len() > 1).count();
            PeriodQualityRow { period, lists, pmi_median, npmi_mean, pair_coverage: coverage }
        };
        Ok(Quality {
            metrics: metrics.into_iter().map(|(metric, value)| MetricRow { metric, value }).collect(),
            topics: self.topic_quality(&lists[..topics], found),
            periods: self
                .period_labels()
                .iter()
                .map(String::as_str)
                .zip((topics..lists.len()).step_by(topics))
                .map(period)
                .collect(),
            notes,
        })
    }

    fn topic_quality(&self, lists: &[Vec<usize>], found: &Cooccurrence) -> Vec<TopicQualityRow<'_>> {
        let row = |(topic, (list, size)): (usize, (&Vec<usize>, f64))| {
            let Coherence { pmi_median, npmi_mean, coverage, .. } = Coherence::new(found, topic..topic + 1);
            let part = |&word: &usize| {
                self.timeless(topic, word)
                    / (0..lists.len()).map(|other| self.timeless(other, word)).sum::<f32>()
            };
            let exclusivity =
                Some(list.iter().map(part).sum::<f32>() / list.len() as f32).filter(|mean| mean.is_finite());
            // In a tiny vocabulary every list has the same words.
            let can_differ = self.factors.words() >= 2 * LIST_WORDS;
            let flag = match lists[..topic]
                .iter()
                .position(|larger| can_differ && shared_words(larger, list) >= DUPLICATE_WORDS)
            {
                Some(larger) => format!("near-duplicate of {larger}"),
                None if size * (lists.len() as f64) < TINY => "junk: almost unused".into(),
                None if exclusivity.is_some_and(|exclusivity| exclusivity < GENERIC) => {
                    "junk: its words are every topic's".into()
                }
                None if coverage >= 0.5 && pmi_median.is_none_or(|pmi| pmi <= 0.0) => {
                    "junk: its words seldom meet".into()
                }
                None => String::new(),
            };
            let words = list.iter().map(|&word| self.vocabulary.get(word)).collect();
            TopicQualityRow {
                topic,
                size: size as f32,
                pmi_median,
                npmi_mean,
                pair_coverage: coverage,
                exclusivity,
                flag,
                words,
            }
        };
        lists.iter().zip(self.topic_shares()).enumerate().map(row).collect()
    }
}
