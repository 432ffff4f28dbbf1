//! Whether each word moved within each topic.
//!
//! A word's series in a topic is tested against a constant rate. If many topics use the word, the series is also
//! tested against the word's own course in all of them, and the weaker result counts: a date or a turn of phrase
//! moves everywhere alike, and says nothing about one topic.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashSet;
use rayon::prelude::*;

use super::reshuffle::is_reshuffled;
use super::usage::{Pooled, Usage, favoured};
use crate::counts::{Counts, PairCounts};
use crate::error::Result;
use crate::math::curves::{Batch, Curves, Evidence, Family, Mixture, Verdict};
use crate::runtime::Step;

/// A word is widespread if it is used by this many times the square root of the number of topics. A word of one
/// subject spills into more topics as they multiply, but far more slowly than they do.
const WIDESPREAD: f32 = 1.25;
/// A series is of no further interest unless it more likely moves than not, and its own counts lean that way.
const MOST_DOUBT: f32 = 0.5;
const LEAST_EVIDENCE: f32 = 1.0;

/// One of a thing for each of the two tests.
#[derive(Default)]
struct Both<T> {
    against_constant: T,
    against_all: T,
}

/// The tests, with what all the series show about how common each kind of change is.
pub struct Trials<'a> {
    usage: &'a Usage<'a>,
    family: &'a Family,
    mixtures: Both<Mixture>,
    /// The words and topics whose evidence is enough, once that is known. Only those need their curves.
    promising: Option<HashSet<(usize, usize)>>,
}

/// A word in a topic, and its series' numbers in the batches.
struct Pair {
    word: usize,
    topic: usize,
    counts: Vec<f32>,
    weights: Vec<f32>,
    exposures: Arc<[f32]>,
    against_constant: usize,
    against_all: Option<usize>,
}

/// A word that probably moved within a topic.
pub struct Mover<'a> {
    pub word: usize,
    pub topic: usize,
    /// By period: its tokens where the topic is present, and one over their dispersion.
    pub counts: &'a [f32],
    pub weights: &'a [f32],
    /// The topic's tokens, weighted by how much their levels favour the word.
    pub exposures: &'a Arc<[f32]>,
    /// Its smoothed rate as a multiple of its average and, if it is widespread, of its course in all topics.
    pub own_ratios: &'a [f32],
    pub relative_ratios: Option<&'a [f32]>,
    pub verdict: Verdict,
}

/// The results for a run of words.
pub struct Tried {
    pairs: Vec<Pair>,
    curves: Both<Curves>,
}

impl Tried {
    /// Against a constant rate and, if the word is widespread, against its course in all topics.
    fn evidence(&self, pair: &Pair) -> (Evidence, Option<Evidence>) {
        let Both { against_constant, against_all } = &self.curves;
        (
            against_constant.evidence[pair.against_constant],
            pair.against_all.map(|series| against_all.evidence[series]),
        )
    }
}

impl<'a> Trials<'a> {
    /// `chunks` are all the words, in runs for threads to take.
    pub fn learn(usage: &'a Usage, family: &'a Family, chunks: &[Range<usize>], step: Step) -> Result<Self> {
        let mut trials = Self { usage, family, mixtures: Both::default(), promising: None };
        let weigh = |words: &Range<usize>| {
            let tried = trials.run(words.clone(), step)?;
            Ok(Vec::from_iter(tried.pairs.iter().map(|pair| ((pair.word, pair.topic), tried.evidence(pair)))))
        };
        let weighed = chunks.par_iter().map(weigh).collect::<Result<Vec<_>>>()?.concat();
        let learn = |evidence: Vec<Evidence>| {
            let mut mixture = Mixture::default();
            mixture.learn_fully(step.level(), &evidence);
            mixture
        };
        trials.mixtures = Both {
            against_constant: learn(weighed.iter().map(|entry| entry.1.0).collect()),
            against_all: learn(weighed.iter().filter_map(|entry| entry.1.1).collect()),
        };
        let passing = weighed.par_iter().filter(|entry| trials.verdict(entry.1).is_some());
        trials.promising = Some(passing.map(|entry| entry.0).collect());
        Ok(trials)
    }

    /// The weaker of the two, if it is of any interest.
    fn verdict(&self, (against_constant, against_all): (Evidence, Option<Evidence>)) -> Option<Verdict> {
        let mut verdict = self.mixtures.against_constant.judge(&against_constant);
        if let Some(evidence) = against_all {
            let other = self.mixtures.against_all.judge(&evidence);
            verdict.evidence = verdict.evidence.min(other.evidence);
            verdict.doubt = verdict.doubt.max(other.doubt);
        }
        (verdict.doubt <= MOST_DOUBT && verdict.evidence >= LEAST_EVIDENCE).then_some(verdict)
    }

    pub fn run(&self, words: Range<usize>, step: Step) -> Result<Tried> {
        step.report()?;
        let (pairs, batches) = self.lay_out(words);
        let smooth = |batch, mixture| self.family.smooth(step.level(), batch, mixture);
        let curves = Both {
            against_constant: smooth(&batches.against_constant, &self.mixtures.against_constant),
            against_all: smooth(&batches.against_all, &self.mixtures.against_all),
        };
        Ok(Tried { pairs, curves })
    }

    /// By word, and then by topic.
    pub fn movers<'t>(&self, tried: &'t Tried) -> Vec<Mover<'t>> {
        let Both { against_constant, against_all } = &tried.curves;
        let mover = |pair: &'t Pair| {
            self.verdict(tried.evidence(pair)).map(|verdict| Mover {
                word: pair.word,
                topic: pair.topic,
                counts: &pair.counts,
                weights: &pair.weights,
                exposures: &pair.exposures,
                own_ratios: against_constant.ratios(pair.against_constant),
                relative_ratios: pair.against_all.map(|series| against_all.ratios(series)),
                verdict,
            })
        };
        tried
            .pairs
            .iter()
            .filter_map(mover)
            .filter(|mover| {
                !is_reshuffled(self.usage, mover.word, mover.topic, mover.counts, mover.own_ratios)
            })
            .collect()
    }

    /// The one for a word against its own constant rate.
    pub fn mixture(&self) -> &Mixture {
        &self.mixtures.against_constant
    }

    fn lay_out(&self, words: Range<usize>) -> (Vec<Pair>, Both<Batch>) {
        let usage = self.usage;
        let Counts { statistics, spread, .. } = usage.counts;
        let widespread = WIDESPREAD * (usage.grid.topics() as f32).sqrt();
        let mut pairs = Vec::new();
        let mut batches = Both::<Batch>::default();
        let mut counts = PairCounts::new(usage.grid, usage.series);
        let mut squares = PairCounts::new(usage.grid, usage.series);
        let is_wanted =
            |word, topic| self.promising.as_ref().is_none_or(|pairs| pairs.contains(&(word, topic)));
        for word in words {
            counts.load(statistics, word, statistics.cells.row(word));
            squares.load(statistics, word, spread.cells.row(word));
            let pooled = (usage.topics_using(word) > widespread).then(|| usage.pooled(word));
            let favours = (usage.favours)(word);
            for ((topic, counts), (_, squares)) in
                counts.iter().zip(squares.iter()).filter(|series| is_wanted(word, series.0.0))
            {
                let counts = usage.while_present(topic, counts);
                let weights = usage.weights(word, topic, &counts, squares);
                let exposures = favoured(&usage.sizes[topic], favours.as_ref(), topic);
                let point = |period: usize, course: f32| {
                    let exposure = exposures[period] * course;
                    (counts[period] * weights[period], exposure * weights[period])
                };
                let level = (0..counts.len()).map(|period| point(period, 1.0));
                let Some(against_constant) = batches.against_constant.push(level) else { continue };
                let against_all = pooled.as_ref().and_then(|Pooled { seen, expected }| {
                    let course = |period: usize| seen[period] / expected[period].max(1e-9);
                    batches.against_all.push((0..counts.len()).map(|period| point(period, course(period))))
                });
                pairs.push(Pair { word, topic, counts, weights, exposures, against_constant, against_all });
            }
        }
        (pairs, batches)
    }
}
