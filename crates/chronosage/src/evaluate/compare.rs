//! Several models, numbers of topics and seeds on one corpus.
//!
//! A tenth of the corpus is kept from every fit. Each of those documents is split by word, so that a word's
//! repeats cannot predict each other and reward too many topics.

use super::coherence::{self, Coherence, diversity, shared_words};
use super::contest::{Candidate, Contest};
use super::held_out::Halves;
use super::trial::Trial;
use super::verdict::{self, Comparison, ComparisonRow};
use crate::corpus::{Corpus, Documents, Encoding, Lexicon, Outline};
use crate::counts::{Cooccurrence, Lists};
use crate::error::{Error, Result};
use crate::fit::{self, Checkpoint, Estimate, Job, Sample, Start, Threads};
use crate::math::random::{Purpose, Stream};
use crate::math::{Matrix, SparseRows, pair_off, scalar};
use crate::model::{Profiles, Ranking};
use crate::plan::Plan;
use crate::read::{Dates, Needs, Texts};
use crate::runtime::Runtime;
use crate::settings::ModelKind;

/// A fit that is yet to be made.
struct Entry {
    candidate: Candidate,
    is_asked: bool,
    /// From 1.
    run: usize,
    plan: Plan,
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
        let (candidates, asked) = contest.candidates(!self.periods().is_empty());
        let (rest, held) = self.hold_out(contest.settings.seed);
        let halves = split_by_word(&held, &self.documents, contest.settings.seed);
        if halves.strata.len() < 2 {
            return Err(Error::Corpus("there is too little text to hold some back for a comparison".into()));
        }
        let entries = rest.entries(contest, &candidates, asked, runtime)?;
        reference.map_or(Ok(()), Texts::check_exist)?;
        runtime.install(|| {
            let mut shared = None;
            let mut trials = Vec::new();
            for (number, entry) in (1..).zip(&entries) {
                let Entry { candidate, run, plan, .. } = entry;
                let is_twin = !entry.is_asked && !plan.models_levels && self.outline.strata.levels.len() > 1;
                let aside = if is_twin { " without levels" } else { "" };
                announce(&format!(
                    "Fit {number} of {}: {candidate}{aside}, {} topics, run {run}",
                    entries.len(),
                    plan.topics
                ));
                let estimate = rest.estimate(plan, &mut shared, runtime)?;
                trials.push(rest.judge(entry, estimate, &halves, contest.ranking, runtime));
            }
            trials.sort_by_key(|trial| candidates.iter().position(|&candidate| candidate == trial.candidate));
            let shown: Vec<&Trial> = trials.iter().filter(|trial| trial.is_asked).collect();
            let lists: Vec<Vec<usize>> = shown.iter().flat_map(|trial| trial.lists.concat()).collect();
            let lists = Lists::new(&lists, self.documents.words());
            let found = match reference {
                Some(reference) => self.count_in_reference(&lists, reference, runtime)?,
                None => lists.count_in(&rest.documents.bags),
            };
            let has_common = contest.ranking.is_some() || shown.iter().any(|trial| trial.candidate.paper);
            let rows = tabulate(&shown, &[found, lists.count_in(&held)], has_common);
            let scored = held.iter().zip(&self.documents.units).filter(|entry| entry.0.len() >= 2);
            let units: Vec<u32> = scored.map(|entry| *entry.1).collect();
            let units = self.documents.has_units_to_spare().then_some(&units[..]);
            Ok(verdict::conclude(rows, &trials, halves.hidden_tokens(), units, reference.is_some()))
        })
    }

    /// The first `asked` candidates were asked for. Fits that can share a start follow each other.
    fn entries(
        &self,
        contest: &Contest,
        candidates: &[Candidate],
        asked: usize,
        runtime: &Runtime,
    ) -> Result<Vec<Entry>> {
        let mut topic_counts = contest.topics.clone();
        topic_counts.sort_unstable();
        topic_counts.dedup();
        let mut entries = Vec::new();
        for topics in topic_counts {
            for run in 0..contest.runs {
                let first = entries.len();
                for (place, &candidate) in candidates.iter().enumerate() {
                    let plan = self.plan(&contest.settings_for(candidate, topics, run), runtime)?;
                    entries.push(Entry { candidate, is_asked: place < asked, run: run + 1, plan });
                }
                let with_levels = entries[first..].iter().find(|entry| entry.plan.models_levels);
                let twin = with_levels.map(|entry| Entry {
                    is_asked: false,
                    plan: Plan { models_levels: false, ..entry.plan.clone() },
                    ..*entry
                });
                entries.extend(twin);
                entries[first..]
                    .sort_by_key(|entry| (entry.plan.paper, entry.plan.sweeps, entry.plan.models_levels));
            }
        }
        Ok(entries)
    }

    /// `shared` is the last sample that was drawn, with the part of its plan that shaped it.
    fn estimate(
        &self,
        plan: &Plan,
        shared: &mut Option<(Plan, Sample)>,
        runtime: &Runtime,
    ) -> Result<Estimate> {
        let mut none = Checkpoint::default();
        let start = match Start::of(self, plan) {
            Start::Gibbs(documents) => {
                let model = if plan.ends_finely() { plan.model } else { ModelKind::Sage };
                let wanted = Plan { model, iterations: None, ..plan.clone() };
                let sample = match shared.take().filter(|shared| shared.0 == wanted) {
                    Some((_, sample)) => sample,
                    None => fit::sample(documents, Job::of(self, plan, runtime), &mut none)?,
                };
                Start::Sampled(documents, &shared.insert((wanted, sample)).1)
            }
            other => other,
        };
        fit::run::estimate(
            Job::of(self, plan, runtime),
            start,
            &mut Threads::new(self, plan.topics),
            &mut none,
        )
    }

    fn judge(
        &self,
        entry: &Entry,
        estimate: Estimate,
        halves: &Halves,
        common: Option<Ranking>,
        runtime: &Runtime,
    ) -> Trial {
        let Entry { candidate, is_asked, run, ref plan } = *entry;
        let profiles = Profiles {
            overall: &estimate.overall(),
            base: &estimate.factors.base,
            background: &estimate.background,
            word_counts: &self.documents.word_counts,
            settings: &plan.settings(),
        };
        let lists = [None, common.or(Some(Ranking::Relevance))].map(|ranking| profiles.lists(ranking));
        // Only the words are judged: topics' shares may drift where no word does.
        let mut factors = estimate.factors;
        let alpha = factors.timeless_prior();
        factors.prior = Matrix::from_fn(factors.prior.rows(), alpha.len(), |_, topic| alpha[topic]);
        factors.levels.iter_mut().for_each(|levels| levels.prior.all_values_mut().fill(1.0));
        let scores = halves.score(&factors, plan.model, runtime.level);
        let perplexity = scalar::exp(-scores.iter().sum::<f64>() / halves.hidden_tokens());
        Trial {
            candidate,
            topics: plan.topics,
            run,
            is_asked,
            has_levels: plan.models_levels,
            scores,
            perplexity,
            lists,
        }
    }

    fn count_in_reference(&self, lists: &Lists, reference: Texts, runtime: &Runtime) -> Result<Cooccurrence> {
        let Outline { input, pipeline, strata, .. } = &self.outline;
        let lexicon = Lexicon::new(pipeline, &self.vocabulary);
        let needs = Needs { like: Some(input), ..Needs::new(Dates::Ignored) };
        coherence::count(
            lists,
            Encoding { lexicon: &lexicon, strata, fitted: None, needs },
            reference,
            runtime,
        )
    }
}

fn split_by_word(held: &SparseRows, documents: &Documents, seed: u64) -> Halves {
    let mut halves = Halves::default();
    let mut stream = Stream::of(seed, Purpose::Comparison);
    for (document, bag) in held.iter().enumerate().filter(|entry| entry.1.len() >= 2) {
        let mut is_seen: Vec<bool> = (0..bag.len()).map(|at| at % 2 == 0).collect();
        stream.shuffle(&mut is_seen);
        for (wanted, half) in [(true, &mut halves.seen), (false, &mut halves.hidden)] {
            half.push_row(bag.iter().zip(&is_seen).filter(|entry| *entry.1 == wanted).map(|entry| entry.0));
        }
        halves.strata.push(documents.stratum(document));
    }
    halves
}

/// `found` counts the trials' lists in the reference and in the held-back text.
fn tabulate(trials: &[&Trial], found: &[Cooccurrence; 2], has_common: bool) -> Vec<ComparisonRow> {
    let mut rows = Vec::new();
    let mut first = 0;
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
        .flat_map(|a| (0..right.len()).map(move |b| (shared_words(&left[a], &right[b]) as f32, a, b)));
    let recurring: f32 =
        pair_off(pairs.filter(|pair| pair.0 > 0.0).collect()).iter().map(|pair| pair.0).sum();
    recurring / left.iter().map(Vec::len).sum::<usize>().max(1) as f32
}
