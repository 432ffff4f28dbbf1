//! The executor of a corpus in memory.

use super::e_step::{DocumentCounts, Pass, Schedule};
use super::executor::{Executor, Recount, Settled};
use super::mixes::{mixes, shares_by_mix};
use super::owners::remark;
use super::past::Past;
use super::recount::recount;
use super::spread::gather_spread;
use crate::corpus::{Axis, Corpus, Documents, Grid};
use crate::counts::{Cooccurrence, Correction, Lists, Mix, Move, Spread, Statistics};
use crate::error::Result;
use crate::history::SharesByMix;
use crate::math::{Matrix, SparseRows};
use crate::model::Rows;
use crate::model::factors::Factors;
use crate::runtime::Step;

pub struct Threads<'a> {
    corpus: &'a Corpus,
    schedule: Schedule<'a>,
    counts: DocumentCounts,
    /// In an update, the sums over the text that the model has already. They are part of every result.
    past: Option<&'a Past>,
}

impl<'a> Threads<'a> {
    pub fn new(corpus: &'a Corpus, topics: usize) -> Self {
        Self {
            corpus,
            schedule: Schedule::new(&corpus.documents, topics),
            counts: DocumentCounts::default(),
            past: None,
        }
    }

    pub fn after(past: &'a Past, corpus: &'a Corpus) -> Self {
        Self { past: Some(past), ..Self::new(corpus, past.statistics.grid.topics()) }
    }
}

impl Executor for Threads<'_> {
    fn documents_here(&self) -> &Documents {
        &self.corpus.documents
    }

    fn resume_from(&mut self, counts: &SparseRows) {
        self.counts = self.schedule.by_task(counts);
    }

    fn kept(&self) -> SparseRows {
        self.schedule.by_row(&self.counts)
    }

    fn iterate(&mut self, factors: &Factors, pass: Pass, step: Step) -> Result<Statistics> {
        let mut statistics = self.schedule.run(factors, pass, &mut self.counts, step)?;
        if let Some(past) = self.past {
            statistics.add(&past.statistics);
            statistics.word_topics.add(&past.pull);
        }
        Ok(statistics)
    }

    fn settle(
        &mut self,
        factors: &Factors,
        pass: Pass,
        posteriors: Option<SparseRows>,
        step: Step,
    ) -> Result<Settled> {
        self.counts = DocumentCounts::default();
        let (mut statistics, documents) = self.schedule.run_once(factors, pass, posteriors, step)?;
        self.past.inspect(|past| statistics.add(&past.statistics));
        Ok(Settled { statistics, documents })
    }

    fn spread(
        &self,
        factors: &Factors,
        _: Pass,
        settled: &Settled,
        axis: Axis,
        step: Step,
    ) -> Result<(Spread, Vec<f32>)> {
        let Statistics { word_topics, sizes, .. } = settled.statistics.on(axis);
        let documents = &self.corpus.documents;
        let (mut spread, mut breadths) =
            gather_spread(documents, &settled.documents, factors, word_topics, sizes, axis, step)?;
        self.past.inspect(|past| past.add_spread(axis, &mut spread, &mut breadths, &documents.word_counts));
        Ok((spread, breadths))
    }

    fn recount(
        &self,
        factors: &Factors,
        pass: Pass,
        settled: &Settled,
        step: Step,
    ) -> Result<Option<Recount>> {
        recount(self.corpus, self.past, factors, pass, settled, step)
    }

    fn mixes(
        &self,
        moves: &[Move],
        factors: &Factors,
        counts: &SparseRows,
        step: Step,
    ) -> Result<Vec<Option<Mix>>> {
        mixes(self.corpus, moves, factors, counts, step)
    }

    fn shares_by_mix(&self, sizes: &Matrix, grid: Grid, counts: &SparseRows, step: Step) -> Vec<SharesByMix> {
        shares_by_mix(self.corpus, sizes, grid, counts, step.level())
    }

    fn remark_on_sources(&self, counts: &SparseRows, grid: Grid) -> Option<String> {
        remark(self.corpus, counts, grid)
    }

    fn cooccurrence(&self, lists: &[Vec<usize>]) -> Result<Cooccurrence> {
        let documents = &self.corpus.documents;
        Ok(Lists::new(lists, documents.words()).count_in(&documents.bags))
    }

    fn rows(&self, counts: SparseRows, copies: SparseRows, topics: usize) -> Option<Rows> {
        Some(Rows::new(self.corpus, counts, copies, topics))
    }

    fn correction(&self, written_sizes: &Matrix) -> Option<Correction> {
        self.past?.correction(written_sizes)
    }

    fn keys(&self) -> &[u64] {
        &self.corpus.keys
    }

    fn fingerprint(&self) -> Option<u32> {
        Some(self.corpus.fingerprint())
    }
}
