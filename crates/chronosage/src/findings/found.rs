//! All the findings of a model.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::causes::{Cause, explain};
use super::changes::{Candidate, Change, Discovery, control_false_discoveries};
use super::lists::{best_words, positive_effects, without};
use super::shape::Swing;
use super::shares::Intervals;
use super::spelling::Spellings;
use super::trials::Trials;
use super::usage::{Favours, Usage};
use super::{marks, pooled};
use crate::corpus::{Grid, Outline};
use crate::counts::{Counts, Mix, Move, PairCounts};
use crate::error::Result;
use crate::math::curves::Family;
use crate::math::{Matrix, SparseRows};
use crate::runtime::Step;
use crate::strings::Strings;

/// For each of some moves, which are by rising word, the mix that comes nearest to making it.
type Mixes<'a> = dyn Fn(&[Move]) -> Result<Vec<Option<Mix>>> + 'a;

/// What the findings need besides the counts.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub outline: &'a Outline,
    pub vocabulary: &'a Strings,
    /// n[t,k], with all that rows repeat of each other.
    pub written_sizes: &'a Matrix,
    pub mixes: &'a Mixes<'a>,
    pub favours: &'a Favours<'a>,
}

/// Without periods there is nothing to find, and every list is empty.
#[derive(Clone, Debug, PartialEq)]
pub struct Findings {
    /// How many tokens of each word count as one independent observation.
    pub dispersion: Vec<f32>,
    /// Whether each topic is present: topics x periods.
    pub lives: Vec<Vec<bool>>,
    /// Of each topic.
    pub shares: Intervals,
    /// Scores: dated cells x words.
    pub timeline: SparseRows,
    /// Scores: periods x words.
    pub period_words: SparseRows,
    /// Strongest first, and those that have a cause last.
    pub changes: Vec<Change>,
    /// The words that move in all topics together, beyond what the topics' sizes account for.
    pub common_swings: Vec<Swing>,
    /// The words that would mark periods, but have a cause.
    pub explained_words: Vec<(usize, Cause)>,
}

impl Findings {
    pub fn of(counts: &Counts, context: Context, step: Step) -> Result<Self> {
        let words = counts.statistics.words();
        let shares = Intervals::new(context.written_sizes, &counts.spread.shares, counts.correction.as_ref());
        let periods = &context.outline.strata.periods;
        if periods.is_empty() {
            let none = SparseRows::default;
            let dispersion = vec![1.0; words];
            return Ok(Self {
                dispersion,
                lives: vec![Vec::new(); counts.statistics.grid.topics()],
                common_swings: Vec::new(),
                shares,
                timeline: none(),
                period_words: none(),
                changes: Vec::new(),
                explained_words: Vec::new(),
            });
        }
        let usage = Usage::new(counts, context.favours);
        let family = Family::new(&periods.gaps());
        let chunks = family.chunks(PairCounts::by_word(&counts.statistics));
        let trials = Trials::learn(&usage, &family, &chunks, step)?;
        let is_testable = |word: usize| usage.outweighs(word, context.outline.missed(word));
        let (within_topics, timeline) = try_all(&trials, &usage, &chunks, &is_testable, step)?;
        let mut in_all_topics = pooled::candidates(&usage, &family, &chunks, step)?;
        in_all_topics.retain(|candidate| is_testable(candidate.course.word));
        let mut discoveries = control_false_discoveries(within_topics);
        discoveries.extend(control_false_discoveries(in_all_topics));
        discoveries.sort_by_key(|found| found.candidate.course.word);
        let common = discoveries.iter().filter(|found| found.candidate.course.topic.is_none());
        let common_swings = common.map(Discovery::swing).collect();
        let (moves, changes): (Vec<Move>, Vec<Option<Change>>) =
            discoveries.into_iter().map(Discovery::into_parts).unzip();

        let spellings = Spellings::new(&usage, context.vocabulary, &moves);
        let causes = explain(&moves, (context.mixes)(&moves)?, &spellings, &family, trials.mixture(), step);
        let pooled = || moves.iter().zip(&causes).filter(|entry| entry.0.topic.is_none());
        let marking = pooled().filter(|entry| entry.1.is_none()).map(|entry| entry.0);
        let period_words = best_words(&marks::in_all_topics(&usage, marking), periods.len());
        let explained_words = pooled().filter_map(|(one, cause)| Some((one.word, cause.clone()?))).collect();
        let with_cause = |(change, cause): (Option<Change>, Option<Cause>)| Some(Change { cause, ..change? });
        let mut findings = Self {
            dispersion: (0..words).map(|word| usage.dispersion(word)).collect(),
            shares,
            timeline: best_words(&timeline, usage.grid.cells(usage.grid.dated()).len()),
            period_words,
            changes: changes.into_iter().zip(causes).filter_map(with_cause).collect(),
            common_swings,
            explained_words,
            lives: usage.lives.clone(),
        };
        findings.set_causes_aside(usage.grid);
        Ok(findings)
    }

    /// The changes that are findings.
    pub fn unexplained(&self) -> &[Change] {
        &self.changes[..self.changes.partition_point(|change| change.cause.is_none())]
    }

    /// Takes over the causes of `earlier` findings, which only their texts could show. They are then out of order.
    pub fn keep_causes(&mut self, earlier: &Self) {
        let explained = &earlier.changes[earlier.unexplained().len()..];
        let causes: HashMap<_, _> =
            explained.iter().map(|change| ((change.topic, change.word), &change.cause)).collect();
        for change in self.changes.iter_mut().filter(|change| change.cause.is_none()) {
            change.cause = causes.get(&(change.topic, change.word)).and_then(|&cause| cause.clone());
        }
        self.explained_words.splice(..0, earlier.explained_words.iter().cloned());
        self.explained_words.sort_by_key(|entry| entry.0);
        self.explained_words.dedup_by_key(|entry| entry.0);
    }

    /// Sorts the changes, and drops the common swings that have a cause.
    pub fn put_causes_last(&mut self) {
        let explained: HashSet<usize> = self.explained_words.iter().map(|entry| entry.0).collect();
        self.common_swings.retain(|swing| !explained.contains(&swing.word));
        self.changes.sort_by(|a, b| {
            a.cause.is_some().cmp(&b.cause.is_some()).then(b.evidence.total_cmp(&a.evidence))
        });
    }

    /// Puts the changes in order, and takes the words that have a cause out of the lists.
    pub fn set_causes_aside(&mut self, grid: Grid) {
        self.put_causes_last();
        let explained = &self.changes[self.unexplained().len()..];
        let pairs: HashSet<(usize, usize)> =
            explained.iter().map(|change| (change.topic, change.word)).collect();
        let words: HashSet<usize> = self.explained_words.iter().map(|entry| entry.0).collect();
        self.timeline = without(&self.timeline, |cell, word| pairs.contains(&(grid.place(cell).1, word)));
        self.period_words = without(&self.period_words, |_, word| words.contains(&word));
    }

    /// The same with the paper's lists, which are a fit's own time factors.
    pub fn with_published_lists(self, period: &SparseRows, interaction: &SparseRows) -> Self {
        Self {
            timeline: best_words(&positive_effects(interaction), self.timeline.rows()),
            period_words: best_words(&positive_effects(period), self.period_words.rows()),
            ..self
        }
    }
}

/// The candidates within topics, and the timeline's scores: words x cells.
fn try_all(
    trials: &Trials,
    usage: &Usage,
    chunks: &[Range<usize>],
    is_testable: &(dyn Fn(usize) -> bool + Sync),
    step: Step,
) -> Result<(Vec<Candidate>, SparseRows)> {
    let judge = |words: &Range<usize>| {
        let tried = trials.run(words.clone(), step)?;
        let mut movers = trials.movers(&tried);
        movers.retain(|mover| is_testable(mover.word));
        let candidates = movers.iter().filter_map(Candidate::of);
        Ok((Vec::from_iter(candidates), marks::within_topics(usage, words.clone(), &movers)))
    };
    let (candidates, marks): (Vec<_>, Vec<_>) = chunks.par_iter().map(judge).collect::<Result<_>>()?;
    Ok((candidates.into_iter().flatten().collect(), SparseRows::stack(marks)))
}
