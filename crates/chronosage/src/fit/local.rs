//! A fit on this machine's threads.

use super::checkpoint::Checkpoint;
use super::e_step::{DocumentCounts, Pass, Schedule};
use super::executor::{Executor, Recount, Settled};
use super::job::Job;
use super::mixes::{mixes, shares_by_mix};
use super::owners::remark;
use super::recount::recount;
use super::run;
use super::spread::gather_spread;
use super::start::Start;
use super::witness;
use crate::corpus::{Axis, Corpus, Documents, Grid};
use crate::counts::{Cooccurrence, Lists, Mix, Move, Spread, Statistics};
use crate::error::Result;
use crate::history::SharesByMix;
use crate::math::{Matrix, SparseRows};
use crate::model::factors::Factors;
use crate::model::{Model, Rows};
use crate::plan::Plan;
use crate::runtime::{Runtime, Step};
use crate::settings::Settings;

impl Model {
    /// Fits a model. The same corpus and settings give the same model, whatever the runtime.
    pub fn fit(corpus: &Corpus, settings: &Settings, runtime: &Runtime) -> Result<Self> {
        let has_labels = corpus.outline.input.label.is_some() || !corpus.classes.is_empty();
        settings.check_labels(has_labels && corpus.outline.keywords.is_empty())?;
        let plan = corpus.plan(settings, runtime)?;
        runtime.install(|| {
            let mut checkpoint = Checkpoint::open(corpus, &plan, runtime)?;
            let fit = |plan: &Plan, checkpoint: &mut Checkpoint| {
                let mut threads = Threads::new(corpus, plan.topics);
                run::fit(Job::of(corpus, plan, runtime), Start::of(corpus, plan), &mut threads, checkpoint)
            };
            let mut model = fit(&plan, &mut checkpoint)?;
            if let Some(settings) = witness::settings(&model) {
                witness::confirm(
                    &mut model,
                    &fit(&corpus.plan(&settings, runtime)?, &mut Checkpoint::default())?,
                );
            }
            Ok(model)
        })
    }
}

/// The executor of a corpus in memory.
pub struct Threads<'a> {
    corpus: &'a Corpus,
    schedule: Schedule<'a>,
    counts: DocumentCounts,
}

impl<'a> Threads<'a> {
    pub fn new(corpus: &'a Corpus, topics: usize) -> Self {
        Self { corpus, schedule: Schedule::new(&corpus.documents, topics), counts: DocumentCounts::default() }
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
        self.schedule.run(factors, pass, &mut self.counts, step)
    }

    fn settle(
        &mut self,
        factors: &Factors,
        pass: Pass,
        posteriors: Option<SparseRows>,
        step: Step,
    ) -> Result<Settled> {
        self.counts = DocumentCounts::default();
        let (statistics, documents) = self.schedule.run_once(factors, pass, posteriors, step)?;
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
        gather_spread(&self.corpus.documents, &settled.documents, factors, word_topics, sizes, axis, step)
    }

    fn recount(
        &self,
        factors: &Factors,
        pass: Pass,
        settled: &Settled,
        step: Step,
    ) -> Result<Option<Recount>> {
        recount(self.corpus, factors, pass, settled, step)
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

    fn fingerprint(&self) -> Option<u32> {
        Some(self.corpus.fingerprint())
    }
}
