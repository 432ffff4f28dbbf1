//! How good one model is.

use super::coherence::{self, Coherence, diversity, shared_words};
use super::flag::Flag;
use super::held_out;
use crate::counts::{Cooccurrence, LIST_WORDS, Lists};
use crate::error::{Error, Result};
use crate::math::{SparseRow, best};
use crate::model::{Model, Ranking, keyword_names};
use crate::read::Texts;
use crate::runtime::Runtime;
use crate::tables::{Selection, row};

/// Topics that share most of their ten words read as one.
const DUPLICATE_WORDS: usize = 6;
/// Under this part of the average size, a topic has too little text for its words to mean much.
const TINY: f64 = 0.1;
/// Under this exclusivity, a topic's best words are as much at home in six others.
const GENERIC: f32 = 0.15;

/// What to measure a model against.
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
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
        /// The topic's number.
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
        /// What may be wrong with it.
        flag: Flag,
        /// The words scored.
        words: Vec<&'a str>,
        /// The share of the fit's runs that found it, if there were several.
        stability: Option<f32>,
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
        let topics = self.topic_count();
        let mut lists = match evaluation.ranking {
            Some(ranking) => self.profiles().lists(Some(ranking)),
            None => self.usual_lists().to_vec(),
        };
        if evaluation.per_period {
            self.trends(Selection::default())?;
            let best_words =
                |scores: SparseRow| best(scores.iter(), LIST_WORDS).iter().map(|entry| entry.0).collect();
            lists.extend(self.findings.timeline.iter().map(best_words));
        }
        let mut notes = Vec::new();
        let found = match evaluation.reference {
            Some(reference) => {
                let lists = Lists::new(&lists, self.factors.words());
                &coherence::count(&lists, self.encoding(), reference, runtime)?
            }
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
            metrics.extend(self.predict(texts, runtime)?);
        }
        let period = |(period, first): (_, usize)| {
            let Coherence { pmi_median, npmi_mean, coverage, .. } =
                Coherence::new(found, first..first + topics);
            let lists = lists[first..first + topics].iter().filter(|list| list.len() > 1).count();
            PeriodQualityRow { period, lists, pmi_median, npmi_mean, pair_coverage: coverage }
        };
        let labels = self.period_labels().iter().map(String::as_str);
        let first_lists = (topics..lists.len()).step_by(topics);
        Ok(Quality {
            metrics: metrics.into_iter().map(|(metric, value)| MetricRow { metric, value }).collect(),
            topics: self.topic_quality(&lists[..topics], found),
            periods: labels.zip(first_lists).map(period).collect(),
            notes,
        })
    }

    /// The figures of held-out text.
    fn predict(&self, texts: Texts, runtime: &Runtime) -> Result<Vec<(&'static str, Option<f32>)>> {
        let (perplexity, confusion) = held_out::measure(self, texts, runtime)?;
        let mut figures = vec![("perplexity", perplexity)];
        if !confusion.is_empty() {
            let named = keyword_names(&self.header.outline, self.topic_count());
            if let Some(classes) = [self.classes(), &named].into_iter().find(|classes| !classes.is_empty()) {
                let (accuracy, f1) = confusion.agreement(classes);
                figures.extend([("accuracy", accuracy), ("macro_f1", f1)]);
            }
            figures.push(("nmi", confusion.normalised_mutual_information()));
        }
        let finite = |value: f64| Some(value as f32).filter(|value| value.is_finite());
        Ok(figures.into_iter().map(|(name, value)| (name, finite(value))).collect())
    }

    fn topic_quality(&self, lists: &[Vec<usize>], found: &Cooccurrence) -> Vec<TopicQualityRow<'_>> {
        let sizes = self.topic_shares();
        let mut falling: Vec<usize> = (0..sizes.len()).collect();
        falling.sort_by(|&a, &b| sizes[b].total_cmp(&sizes[a]));
        let row = |(topic, (list, &size)): (usize, (&Vec<usize>, &f64))| {
            let Coherence { pmi_median, npmi_mean, coverage, .. } = Coherence::new(found, topic..topic + 1);
            let part = |&word: &usize| {
                self.timeless(topic, word)
                    / (0..lists.len()).map(|other| self.timeless(other, word)).sum::<f32>()
            };
            let exclusivity =
                Some(list.iter().map(part).sum::<f32>() / list.len() as f32).filter(|mean| mean.is_finite());
            // In a tiny vocabulary every list has the same words.
            let can_differ = self.factors.words() >= 2 * LIST_WORDS;
            let mut larger = falling.iter().copied().take_while(|&other| other != topic);
            let twin =
                larger.find(|&other| can_differ && shared_words(&lists[other], list) >= DUPLICATE_WORDS);
            let flag = match twin {
                _ if self.header.record.unsupported.contains(&topic) => Flag::Unsupported,
                Some(twin) => Flag::NearDuplicate(twin),
                None if size * (lists.len() as f64) < TINY => Flag::AlmostUnused,
                None if exclusivity.is_some_and(|exclusivity| exclusivity < GENERIC) => Flag::Generic,
                None if coverage >= 0.5 && pmi_median.is_none_or(|pmi| pmi <= 0.0) => Flag::Incoherent,
                None if self.header.record.is_unstable(topic) => Flag::Unstable,
                None => Flag::Sound,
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
                stability: self.header.record.stability.get(topic).copied(),
            }
        };
        lists.iter().zip(&sizes).enumerate().map(row).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Settings;
    use crate::testing::topical_corpus;

    #[test]
    fn of_two_alike_the_smaller_is_the_duplicate_whatever_their_numbers() {
        let runtime = Runtime::default();
        let settings = Settings { topics: Some(4), ..Settings::default() };
        let mut model = Model::fit(&topical_corpus(240), &settings, &runtime).unwrap();
        model.cooccurrence.lists[3] = model.cooccurrence.lists[0].clone();
        let flags = |model: &Model| {
            let topics = model.evaluate(Evaluation::default(), &runtime).unwrap().topics;
            [topics[0].flag, topics[3].flag]
        };
        assert_eq!(flags(&model), [Flag::Sound, Flag::NearDuplicate(0)]);
        model.written_sizes = model.written_sizes.select_columns(&[3, 2, 1, 0]);
        assert_eq!(flags(&model), [Flag::NearDuplicate(3), Flag::Generic]);
    }
}
