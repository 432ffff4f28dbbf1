//! All that a fit asks of its documents.

use super::e_step::Pass;
use crate::corpus::{Axis, Documents, Grid};
use crate::counts::{Cooccurrence, Correction, Mix, Moments, Move, Spread, Statistics};
use crate::error::Result;
use crate::history::SharesByMix;
use crate::math::{Matrix, SparseRows};
use crate::model::Rows;
use crate::model::factors::Factors;
use crate::runtime::Step;

/// The results of a pass that lets every document settle.
pub struct Settled {
    /// Over all the documents.
    pub statistics: Statistics,
    /// n[d,k] of those that are on this machine.
    pub documents: SparseRows,
}

/// What changes when the rows count as they were written, with all that they repeat.
pub struct Recount {
    pub by_time: Written,
    /// If there are levels.
    pub by_stratum: Option<Written>,
    /// n[d,k] of the copies.
    pub copies: SparseRows,
}

/// That on one axis.
pub struct Written {
    /// n[t,k]
    pub sizes: Matrix,
    pub shares: Moments,
    /// The tokens that were not counted again: words x slots.
    pub repeats: SparseRows,
}

/// Holds the documents, and passes over them. The parameters stay with the caller.
pub trait Executor {
    /// Those on this machine: all of them, or a sample.
    fn documents_here(&self) -> &Documents;

    /// Takes n[d,k] for the next iteration to start from. An executor that cannot keep them ignores them.
    fn resume_from(&mut self, counts: &SparseRows);

    /// Those that it keeps.
    fn kept(&self) -> SparseRows;

    /// The E-step.
    fn iterate(&mut self, factors: &Factors, pass: Pass, step: Step) -> Result<Statistics>;

    /// A pass that owes nothing to the iterations. `posteriors` are those of Naive Bayes.
    fn settle(
        &mut self,
        factors: &Factors,
        pass: Pass,
        posteriors: Option<SparseRows>,
        step: Step,
    ) -> Result<Settled>;

    /// How the counts of that pass vary between units, and each word's breadth.
    fn spread(
        &self,
        factors: &Factors,
        pass: Pass,
        settled: &Settled,
        axis: Axis,
        step: Step,
    ) -> Result<(Spread, Vec<f32>)>;

    /// None if there are no copies.
    fn recount(
        &self,
        factors: &Factors,
        pass: Pass,
        settled: &Settled,
        step: Step,
    ) -> Result<Option<Recount>>;

    /// For each move, the column whose mix comes nearest to making it, if any comes near. `counts` are n[d,k].
    fn mixes(
        &self,
        moves: &[Move],
        factors: &Factors,
        counts: &SparseRows,
        step: Step,
    ) -> Result<Vec<Option<Mix>>>;

    /// For each topic whose share some column's mix would move, how it would. `counts` are n[d,k].
    fn shares_by_mix(&self, sizes: &Matrix, grid: Grid, counts: &SparseRows, step: Step) -> Vec<SharesByMix>;

    /// A sentence, if some topics are mostly one value of a column. `counts` are n[d,k].
    fn remark_on_sources(&self, counts: &SparseRows, grid: Grid) -> Option<String>;

    fn cooccurrence(&self, lists: &[Vec<usize>]) -> Result<Cooccurrence>;

    /// The results by input row, from n[d,k] of the documents and of the copies, if the rows are here.
    fn rows(&self, counts: SparseRows, copies: SparseRows, topics: usize) -> Option<Rows>;

    /// That of earlier text, carried over to these n[t,k].
    fn correction(&self, _written_sizes: &Matrix) -> Option<Correction> {
        None
    }

    /// Of the rows, if they are here.
    fn keys(&self) -> &[u64];

    /// Of the texts, if they have an order.
    fn fingerprint(&self) -> Option<u32>;
}
