//! All the findings of a model.

use std::ops::Range;

use rayon::prelude::*;

use super::changes::{Candidate, Change, control_false_discoveries};
use super::lists::{best_words, positive_effects};
use super::marks;
use super::shape::Direction;
use super::shares::Intervals;
use super::trials::Trials;
use super::usage::Usage;
use crate::archive::{Reader, Writer};
use crate::corpus::{Grid, Periods};
use crate::counts::{Counts, Moments, PairCounts};
use crate::error::Result;
use crate::math::curves::Family;
use crate::math::{Matrix, SparseRows};
use crate::runtime::Step;

/// A change in a file: its topic, word, peak and direction, and then the bits of its four numbers.
type StoredChange = [u32; 8];

/// Without periods there is nothing to find, and every list is empty.
#[derive(Clone, Debug, PartialEq)]
pub struct Findings {
    /// How many tokens of each word count as one independent observation.
    pub dispersion: Vec<f32>,
    /// Of each topic's share.
    pub shares: Intervals,
    /// Scores: dated cells x words.
    pub timeline: SparseRows,
    /// Scores: periods x words.
    pub period_words: SparseRows,
    /// Strongest first.
    pub changes: Vec<Change>,
}

impl Findings {
    pub fn of(counts: &Counts, periods: &Periods, step: Step) -> Result<Self> {
        let Counts { statistics, spread, .. } = counts;
        let shares = Intervals::new(&statistics.sizes, &spread.shares);
        if periods.is_empty() {
            let dispersion = vec![1.0; statistics.words()];
            let none = SparseRows::default;
            return Ok(Self {
                dispersion,
                shares,
                timeline: none(),
                period_words: none(),
                changes: Vec::new(),
            });
        }
        let usage = Usage::new(counts);
        let family = Family::new(&periods.gaps());
        let chunks = family.chunks(PairCounts::by_word(statistics));
        let trials = Trials::learn(&usage, &family, &chunks, step)?;
        let judge = |words: &Range<usize>| {
            let tried = trials.run(words.clone(), step)?;
            let movers = trials.movers(&tried);
            let candidates =
                movers.iter().filter_map(|mover| Candidate::of(mover, &usage.sizes[mover.topic]));
            Ok((Vec::from_iter(candidates), marks::within_topics(&usage, words.clone(), &movers)))
        };
        let (candidates, timeline): (Vec<_>, Vec<_>) = chunks.par_iter().map(judge).collect::<Result<_>>()?;
        let mark_periods = |words: &Range<usize>| marks::in_all_topics(&usage, &family, words.clone(), step);
        let period_words = chunks.par_iter().map(mark_periods).collect::<Result<_>>()?;
        Ok(Self {
            dispersion: (0..statistics.words()).map(|word| usage.dispersion(word)).collect(),
            shares,
            timeline: best_words(&SparseRows::stack(timeline), usage.grid.cells(usage.grid.dated()).len()),
            period_words: best_words(&SparseRows::stack(period_words), periods.len()),
            changes: control_false_discoveries(candidates.into_iter().flatten().collect()),
        })
    }

    /// The same with the paper's lists, which are a fit's own time factors, and with intervals around its own sizes.
    pub fn with_published_lists(
        self,
        period: &SparseRows,
        interaction: &SparseRows,
        sizes: &Matrix,
        moments: &Moments,
    ) -> Self {
        Self {
            shares: Intervals::new(sizes, moments),
            timeline: best_words(&positive_effects(interaction), self.timeline.rows()),
            period_words: best_words(&positive_effects(period), self.period_words.rows()),
            ..self
        }
    }

    pub fn write<'a>(&'a self, writer: &mut Writer<'a>) {
        let changes: Vec<StoredChange> = self.changes.iter().map(stored).collect();
        writer.array("dispersion", &self.dispersion);
        writer.matrix("share_low", &self.shares.low);
        writer.matrix("share_high", &self.shares.high);
        writer.sparse("timeline", &self.timeline);
        writer.sparse("period_words", &self.period_words);
        writer.owned("changes", changes.as_flattened());
    }

    pub fn read(reader: &Reader, words: usize, grid: Grid) -> Result<Self> {
        let numbers: Vec<u32> = reader.array("changes")?;
        let (whole, rest) = numbers.as_chunks();
        let changes: Option<Vec<Change>> = whole.iter().map(|&one| restored(one, words, grid)).collect();
        let ends = |name| reader.matrix(name, grid.dated().len(), grid.topics());
        Ok(Self {
            dispersion: reader.amounts("dispersion", words)?,
            shares: Intervals { low: ends("share_low")?, high: ends("share_high")? },
            timeline: reader.sparse("timeline", grid.cells(grid.dated()).len(), words)?,
            period_words: reader.sparse("period_words", grid.periods(), words)?,
            changes: changes.filter(|_| rest.is_empty()).ok_or_else(|| reader.inconsistent("changes"))?,
        })
    }
}

fn stored(change: &Change) -> StoredChange {
    let indexes = [change.topic, change.word, change.peak, change.direction as usize];
    let numbers = [change.evidence, change.size, change.false_discovery_rate, change.count];
    bytemuck::cast([indexes.map(|index| index as u32), numbers.map(f32::to_bits)])
}

fn restored(stored: StoredChange, words: usize, grid: Grid) -> Option<Change> {
    let [indexes, numbers]: [[u32; 4]; 2] = bytemuck::cast(stored);
    let [topic, word, peak, direction] = indexes.map(|index| index as usize);
    let numbers = numbers.map(f32::from_bits);
    let [evidence, size, false_discovery_rate, count] = numbers;
    let direction = *Direction::ALL.get(direction)?;
    let is_placed = topic < grid.topics() && word < words && peak < grid.periods();
    let change = Change { topic, word, peak, direction, evidence, size, false_discovery_rate, count };
    (is_placed && numbers.iter().all(|number| number.is_finite())).then_some(change)
}
