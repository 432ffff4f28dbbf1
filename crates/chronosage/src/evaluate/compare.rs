//! Several models, numbers of topics and seeds on one corpus.
//!
//! A tenth of the corpus is kept from every fit. Each of those documents is split by word, so that a word's
//! repeats cannot predict each other and reward too many topics.

use std::fmt;
use std::str::FromStr;

use serde::Deserialize;
use serde::de::IntoDeserializer;

use super::coherence::{self, Coherence, diversity, shared_words};
use super::held_out::Halves;
use super::verdict;
use crate::corpus::{Corpus, Encoding, Lexicon};
use crate::error::{Error, Result, quoted};
use crate::fit;
use crate::math::random::Stream;
use crate::math::{Matrix, SparseRows, scalar};
use crate::model::cooccurrence::{Cooccurrence, Lists};
use crate::read::{Dates, Needs, Texts};
use crate::runtime::Runtime;
use crate::settings::{ModelKind, Settings};
use crate::tables::{Ranking, row};

const MAX_FITS: usize = 2000;

/// A kind of model, with its default or its published recipe. It is written `sage` or `sage:paper`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Candidate {
    /// The kind.
    pub model: ModelKind,
    /// Whether to fit it as published.
    pub paper: bool,
}

impl FromStr for Candidate {
    type Err = Error;

    fn from_str(written: &str) -> Result<Self> {
        let lower = written.trim().to_lowercase();
        let name = lower.strip_suffix(":paper");
        let model = ModelKind::deserialize(name.unwrap_or(&lower).into_deserializer()).map_err(
            |_: serde::de::value::Error| {
                Error::Setting(format!(
                    "{} is not chronosage, sage, lda or naive-bayes, with or without :paper",
                    quoted(written)
                ))
            },
        )?;
        Ok(Self { model, paper: name.is_some() })
    }
}

impl fmt::Display for Candidate {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}{}", self.model, if self.paper { ":paper" } else { "" })
    }
}

/// What to compare.
#[derive(Clone, Debug, PartialEq)]
pub struct Contest {
    /// If empty: ChronoSAGE and SAGE or, without dates, SAGE and LDA.
    pub models: Vec<Candidate>,
    /// The numbers of topics.
    pub topics: Vec<usize>,
    /// Seeds for each, counted up from that of `settings`.
    pub runs: usize,
    /// The ranking for the `common_` figures, which are given if the models' own rankings differ or this is set.
    pub ranking: Option<Ranking>,
    /// What all the fits share.
    pub settings: Settings,
}

impl Default for Contest {
    fn default() -> Self {
        Self {
            models: Vec::new(),
            topics: vec![10, 20, 40],
            runs: 3,
            ranking: None,
            settings: Settings::default(),
        }
    }
}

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
    /// Whether ChronoSAGE predicts clearly better than SAGE from the same start; none if it was not among the models.
    pub time_helps: Option<bool>,
    /// The same in sentences, with the topics' stability.
    pub summary: Vec<String>,
}

/// What is kept of one fit.
pub(super) struct Trial {
    pub candidate: Candidate,
    pub topics: usize,
    pub run: usize,
    /// False for a fit that only shows what time adds.
    pub is_asked: bool,
    /// The log likelihood of each held-back document's hidden half.
    pub scores: Vec<f64>,
    pub perplexity: f64,
    /// Under its own ranking, and under the common one.
    lists: [Vec<Vec<usize>>; 2],
}

impl Contest {
    /// Refuses what is impossible whatever the corpus.
    pub fn check(&self) -> Result<()> {
        if !(1..=MAX_FITS).contains(&self.runs.saturating_mul(self.topics.len() * self.models.len().max(1))) {
            return Err(Error::Setting(format!("--runs and -k must ask for between 1 and {MAX_FITS} fits")));
        }
        self.topics.iter().try_for_each(|&topics| {
            self.settings_for(Candidate { model: ModelKind::Sage, paper: false }, topics, 0).check()
        })
    }

    fn settings_for(&self, Candidate { model, paper }: Candidate, topics: usize, run: usize) -> Settings {
        let Settings { iterations, sampler, seed, .. } = self.settings;
        let (iterations, sampler) =
            (iterations.filter(|_| model.is_sage()), sampler.filter(|_| model == ModelKind::NaiveBayes));
        Settings {
            model,
            paper,
            topics: Some(topics),
            iterations,
            sampler,
            seed: seed.wrapping_add(run as u64),
            ..self.settings.clone()
        }
    }

    /// The models asked for, and then a timeless twin for each ChronoSAGE that has none.
    fn candidates(&self, is_dated: bool) -> (Vec<Candidate>, usize) {
        let usual = if is_dated {
            [ModelKind::Chronosage, ModelKind::Sage]
        } else {
            [ModelKind::Sage, ModelKind::Lda]
        };
        let usual = usual.map(|model| Candidate { model, paper: false });
        let asked = if self.models.is_empty() { &usual[..] } else { &self.models };
        let mut all = Vec::new();
        let mut add = |candidate: Candidate| {
            all.extend((!all.contains(&candidate)).then_some(candidate));
            all.len()
        };
        let asked: Vec<_> = asked
            .iter()
            .map(|&asked| Candidate { paper: asked.paper || self.settings.paper, ..asked })
            .collect();
        let count = asked.iter().fold(0, |_, &candidate| add(candidate));
        for timed in asked.iter().filter(|asked| asked.model == ModelKind::Chronosage) {
            add(Candidate { model: ModelKind::Sage, ..*timed });
        }
        (all, count)
    }
}

impl Corpus {
    /// Fits every model of a contest. Coherence is measured on `reference`, or else on the fitted text, and also on
    /// the text held back. `announce` is told of each fit before it starts.
    pub fn compare(
        &self,
        contest: &Contest,
        reference: Option<Texts>,
        runtime: &Runtime,
        announce: &(dyn Fn(&str) + Sync),
    ) -> Result<Comparison> {
        contest.check()?;
        let (candidates, asked) = contest.candidates(!self.periods.is_empty());
        let (rest, held) = self.hold_out(contest.settings.seed);
        let halves = split_by_word(&held, &self.slots, contest.settings.seed);
        if halves.slots.len() < 2 {
            return Err(Error::Corpus("there is too little text to hold some back for a comparison".into()));
        }
        let mut topic_counts = contest.topics.clone();
        topic_counts.sort_unstable();
        topic_counts.dedup();
        let mut plans = Vec::new();
        for (&topics, run) in
            topic_counts.iter().flat_map(|topics| (0..contest.runs).map(move |run| (topics, run)))
        {
            let first = plans.len();
            for (index, &candidate) in candidates.iter().enumerate() {
                plans.push((index, run, rest.plan(&contest.settings_for(candidate, topics, run), runtime)?));
            }
            // Fits that can share a start follow each other.
            plans[first..].sort_by_key(|plan| (plan.2.paper, plan.2.sweeps));
        }
        let lexicon = Lexicon::new(&self.pipeline, &self.vocabulary);
        let encoding = Encoding {
            lexicon: &lexicon,
            periods: &self.periods,
            fitted: None,
            needs: Needs { like: Some(&self.input), ..Needs::new(Dates::Ignored) },
        };
        reference.map_or(Ok(()), Texts::check_exist)?;
        runtime.install(|| {
            let (mut shared, mut trials) = (None, Vec::new());
            for (index, run, settings) in &plans {
                let (candidate, topics) = (candidates[*index], settings.topics.unwrap_or(1));
                announce(&format!(
                    "Fit {} of {}: {candidate}, {topics} topics, run {}",
                    trials.len() + 1,
                    plans.len(),
                    run + 1
                ));
                let mut model = fit::estimate(&rest, &mut shared, settings, runtime)?;
                // Only the words are judged: topics' shares may drift where no word does.
                let prior = &model.factors.prior;
                model.factors.prior = Matrix::from_fn(prior.rows(), prior.columns(), |_, topic| {
                    prior.values(prior.rows() - 1)[topic]
                });
                let scores = halves.score(&model, runtime.level);
                let perplexity = scalar::exp(-scores.iter().sum::<f64>() / halves.hidden_tokens());
                let lists = [None, contest.ranking.or(Some(Ranking::Relevance))]
                    .map(|ranking| model.topic_lists(ranking));
                trials.push(Trial {
                    candidate,
                    topics,
                    run: run + 1,
                    is_asked: *index < asked,
                    scores,
                    perplexity,
                    lists,
                });
            }
            trials.sort_by_key(|trial| candidates.iter().position(|&candidate| candidate == trial.candidate));
            let shown: Vec<&Trial> = trials.iter().filter(|trial| trial.is_asked).collect();
            let lists = Lists::new(
                &shown.iter().flat_map(|trial| trial.lists.concat()).collect::<Vec<_>>(),
                self.census.words,
            );
            let found = match reference {
                Some(reference) => coherence::count(&lists, encoding, reference, runtime)?,
                None => lists.count_in(&rest.bags),
            };
            let has_common = contest.ranking.is_some() || shown.iter().any(|trial| trial.candidate.paper);
            let rows = tabulate(&shown, &[found, lists.count_in(&held)], has_common);
            Ok(verdict::conclude(rows, &trials, halves.hidden_tokens(), reference.is_some()))
        })
    }
}

fn split_by_word(held: &SparseRows, slots: &[u32], seed: u64) -> Halves {
    let (mut halves, mut stream) = (Halves::default(), Stream::new(seed, usize::MAX - 1));
    for (bag, &slot) in held.iter().zip(slots).filter(|entry| entry.0.len() >= 2) {
        let mut is_seen: Vec<bool> = (0..bag.len()).map(|at| at % 2 == 0).collect();
        stream.shuffle(&mut is_seen);
        for (wanted, half) in [(true, &mut halves.seen), (false, &mut halves.hidden)] {
            half.push_row(bag.iter().zip(&is_seen).filter(|entry| *entry.1 == wanted).map(|entry| entry.0));
        }
        halves.slots.push(slot);
    }
    halves
}

/// `found` counts the trials' lists in the reference and in the held-back text.
fn tabulate(trials: &[&Trial], found: &[Cooccurrence; 2], has_common: bool) -> Vec<ComparisonRow> {
    let (mut rows, mut first) = (Vec::new(), 0);
    for trial in trials {
        let mut add = |metric: String, value: Option<f32>| {
            rows.push(ComparisonRow {
                model: trial.candidate.to_string(),
                topics: trial.topics,
                run: trial.run,
                metric,
                value,
            });
        };
        add("perplexity".into(), Some(trial.perplexity as f32));
        for (lists, prefix) in trial.lists.iter().zip(["", "common_"]) {
            let [outside, held] =
                found.each_ref().map(|found| Coherence::new(found, first..first + lists.len()));
            first += lists.len();
            let figures = [
                ("pmi_median", outside.pmi_median),
                ("npmi_mean", outside.npmi_mean),
                ("pair_coverage", Some(outside.coverage)),
                ("pairs_met", outside.met),
                ("diversity", diversity(lists)),
                ("held_out_pmi_median", held.pmi_median),
                ("held_out_npmi_mean", held.npmi_mean),
            ];
            figures
                .into_iter()
                .filter(|_| prefix.is_empty() || has_common)
                .for_each(|(name, value)| add(format!("{prefix}{name}"), value));
        }
        let is_rerun = |other: &&&Trial| {
            (other.candidate, other.topics) == (trial.candidate, trial.topics) && other.run != trial.run
        };
        let overlaps: Vec<f32> =
            trials.iter().filter(is_rerun).map(|other| overlap(&trial.lists[0], &other.lists[0])).collect();
        if !overlaps.is_empty() {
            add("stability".into(), Some(overlaps.iter().sum::<f32>() / overlaps.len() as f32));
        }
    }
    rows
}

/// The share of listed words that recur, when topics are paired off from the most alike down.
fn overlap(left: &[Vec<usize>], right: &[Vec<usize>]) -> f32 {
    let pairs = (0..left.len())
        .flat_map(|a| (0..right.len()).map(move |b| (shared_words(&left[a], &right[b]), a, b)));
    let mut pairs: Vec<_> = pairs.filter(|pair| pair.0 > 0).collect();
    pairs.sort_unstable_by(|a, b| b.cmp(a));
    let (mut taken, mut recurring) = ([vec![false; left.len()], vec![false; right.len()]], 0);
    for (shared, a, b) in pairs {
        if !taken[0][a] && !taken[1][b] {
            (taken[0][a], taken[1][b]) = (true, true);
            recurring += shared;
        }
    }
    recurring as f32 / left.iter().map(Vec::len).sum::<usize>().max(1) as f32
}
