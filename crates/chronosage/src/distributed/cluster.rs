//! The executor whose documents lie on other machines.

use std::ops::Range;

use super::round::{Round, Work};
use super::sums::{Sums, from_another_round};
use crate::corpus::{Axis, Documents, Grid, Slot, Slots};
use crate::counts::{Cooccurrence, Mix, Move, Spread, Statistics};
use crate::error::Result;
use crate::fit::{Executor, Pass, Recount, Schedule, Settled, gather_spread};
use crate::history::SharesByMix;
use crate::math::{Matrix, SparseRows};
use crate::model::Rows;
use crate::model::document::Rule;
use crate::model::factors::Factors;
use crate::runtime::Step;

/// A task cannot start from a document's last topics, so it takes more passes over it.
const COLD: Rule = Rule::Collapsed { passes: 10 };

/// Strata whose parts get the same task. It has only their curves, which are most of a model.
pub type Slice = Range<usize>;

/// Takes a task for each slice, does [`super::run`] on every part with its slice's task, and returns the sum.
pub type Scheduler<'a> = dyn Fn(Vec<Vec<u8>>) -> Result<Vec<u8>> + Sync + 'a;

pub struct Cluster<'a> {
    pub sample: &'a Documents,
    pub grid: Grid,
    pub slices: &'a [Slice],
    pub scheduler: &'a Scheduler<'a>,
}

impl Cluster<'_> {
    fn send(&self, work: impl Fn(Slots) -> Work) -> Result<Sums> {
        let task = |slice: &Slice| {
            let slot = |number: usize| self.grid.stratum(Slot::at(number)).slot.index();
            let slots = Slots::at(slot(slice.start)..slot(slice.end.max(1) - 1) + 1);
            let word_counts = self.sample.word_counts.clone();
            Round { grid: self.grid, word_counts, work: work(slots) }.to_bytes()
        };
        Sums::from_bytes(&(self.scheduler)(self.slices.iter().map(task).collect())?)
    }

    fn count(&self, factors: &Factors, pass: Pass) -> Result<Statistics> {
        match self.send(|slots| Work::Count { pass, factors: factors.for_slots(slots) })? {
            Sums::Statistics(statistics) => Ok(statistics),
            _ => Err(from_another_round()),
        }
    }
}

impl Executor for Cluster<'_> {
    fn documents_here(&self) -> &Documents {
        self.sample
    }

    fn resume_from(&mut self, _: &SparseRows) {}

    fn kept(&self) -> SparseRows {
        SparseRows::default()
    }

    fn iterate(&mut self, factors: &Factors, pass: Pass, step: Step) -> Result<Statistics> {
        step.report()?;
        self.count(factors, Pass { rule: COLD, ..pass })
    }

    fn settle(
        &mut self,
        factors: &Factors,
        pass: Pass,
        _: Option<SparseRows>,
        step: Step,
    ) -> Result<Settled> {
        let statistics = self.count(factors, pass)?;
        let without_cells = Pass { cell_floor: f32::MAX, stratum_floor: None, ..pass };
        let (_, documents) =
            Schedule::new(self.sample, factors.topics()).run_once(factors, without_cells, None, step)?;
        Ok(Settled { statistics, documents })
    }

    /// The breadths do not add up over parts, so they are the sample's.
    fn spread(
        &self,
        factors: &Factors,
        pass: Pass,
        settled: &Settled,
        axis: Axis,
        step: Step,
    ) -> Result<(Spread, Vec<f32>)> {
        let Statistics { word_topics, sizes, .. } = settled.statistics.on(axis);
        let (_, breadths) =
            gather_spread(self.sample, &settled.documents, factors, word_topics, sizes, axis, step)?;
        let work = |slots| Work::Spread {
            pass,
            axis,
            factors: factors.for_slots(slots),
            word_topics: word_topics.clone(),
            sizes: sizes.clone(),
        };
        match self.send(work)? {
            Sums::Spread(spread) => Ok((spread, breadths)),
            _ => Err(from_another_round()),
        }
    }

    fn recount(&self, _: &Factors, _: Pass, _: &Settled, _: Step) -> Result<Option<Recount>> {
        Ok(None)
    }

    fn mixes(&self, moves: &[Move], _: &Factors, _: &SparseRows, _: Step) -> Result<Vec<Option<Mix>>> {
        Ok(vec![None; moves.len()])
    }

    fn shares_by_mix(&self, _: &Matrix, _: Grid, _: &SparseRows, _: Step) -> Vec<SharesByMix> {
        Vec::new()
    }

    fn remark_on_sources(&self, _: &SparseRows, _: Grid) -> Option<String> {
        None
    }

    fn cooccurrence(&self, lists: &[Vec<usize>]) -> Result<Cooccurrence> {
        match self.send(|_| Work::Meet(lists.to_vec()))? {
            Sums::Cooccurrence(found) => Ok(found),
            _ => Err(from_another_round()),
        }
    }

    fn rows(&self, _: SparseRows, _: SparseRows, _: usize) -> Option<Rows> {
        None
    }

    fn keys(&self) -> &[u64] {
        &[]
    }

    fn fingerprint(&self) -> Option<u32> {
        None
    }
}
