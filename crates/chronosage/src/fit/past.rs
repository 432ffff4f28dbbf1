//! The sums over the text that a model has already, laid out so that those of new text can be added.

use super::executor::Written;
use super::sage::predicted_counts;
use crate::corpus::{Axis, Regrid};
use crate::counts::{Correction, Counts, Spread, Statistics};
use crate::error::Result;
use crate::math::{Matrix, SparseRows};
use crate::model::Model;
use crate::runtime::Step;

pub struct Past {
    pub statistics: Statistics,
    /// What is added to n[w,k] for the M-step. With it, old counts alone would give the old topics back, smoothed or
    /// held to keywords as they were.
    pub pull: Matrix,
    /// By time, and by stratum if there are levels.
    sides: Vec<Side>,
    /// If labels corrected the shares: how, and for which sizes.
    correction: Option<(Correction, Matrix)>,
}

struct Side {
    spread: Spread,
    breadths: Vec<f32>,
    written_sizes: Matrix,
    repeats: SparseRows,
}

impl Past {
    /// `prior` gives the pseudo-count of a new word or topic.
    pub fn new(
        model: &Model,
        regrid: &Regrid,
        prior: impl Fn(usize, usize) -> f32,
        step: Step,
    ) -> Result<Self> {
        let Counts { mut statistics, spread, breadths, correction } =
            model.require_counts()?.open(&model.cells, model.grid())?;
        let mut sides = vec![Side::new(spread, breadths, &model.written_sizes, &model.repeats, regrid)];
        if let Some(by_level) = &model.by_level {
            let Counts { statistics: by_stratum, spread, breadths, .. } =
                by_level.open_counts(model.grid())?;
            statistics.by_stratum = Some(Box::new(by_stratum));
            sides.push(Side::new(spread, breadths, &by_level.sizes, &by_level.repeats, &regrid.by_stratum()));
        }

        let mut pull = predicted_counts(step.level(), &model.factors, &statistics);
        let counted = statistics.word_topics.all_values_mut();
        pull.all_values_mut().iter_mut().zip(counted).for_each(|(pull, count)| *pull -= *count);
        let pull = pull.widened(regrid.words, regrid.to.topics(), prior);
        let correction = correction.map(|own| own.regridded(&model.written_sizes, regrid));
        Ok(Self { statistics: statistics.regridded(regrid), pull, sides, correction })
    }

    /// New text is taken to be misjudged as the old was.
    pub fn correction(&self, written_sizes: &Matrix) -> Option<Correction> {
        let (correction, before) = self.correction.as_ref()?;
        Some(correction.for_part(before, written_sizes))
    }

    fn side(&self, axis: Axis) -> &Side {
        &self.sides[usize::from(axis == Axis::Strata)]
    }

    /// `word_counts` are those of the old text and the new together.
    pub fn add_spread(&self, axis: Axis, spread: &mut Spread, breadths: &mut [f32], word_counts: &[u32]) {
        let side = self.side(axis);
        spread.add(&side.spread);
        for (word, (breadth, &old)) in breadths.iter_mut().zip(&side.breadths).enumerate() {
            let old_part = self.statistics.word_slots.row(word).sum() / word_counts[word] as f32;
            let can_both_tell = old > 0.0 && *breadth > 0.0;
            *breadth =
                if can_both_tell { old_part * old + (1.0 - old_part) * *breadth } else { old.max(*breadth) };
        }
    }

    /// The sizes of `written` have the old text without its repeats. Where nothing was added they become exactly the old ones.
    pub fn add_written(&self, axis: Axis, written: &mut Written) {
        let side = self.side(axis);
        let counted = &self.statistics.on(axis).sizes;
        written.sizes = Matrix::from_fn(counted.rows(), counted.columns(), |slot, topic| {
            let added = written.sizes.values(slot)[topic] - counted.values(slot)[topic];
            side.written_sizes.values(slot)[topic] + added.max(0.0)
        });
        written.shares.merge(&side.spread.shares);
        written.repeats = written.repeats.plus(&side.repeats);
    }
}

impl Side {
    fn new(
        spread: Spread,
        breadths: Vec<f32>,
        written_sizes: &Matrix,
        repeats: &SparseRows,
        regrid: &Regrid,
    ) -> Self {
        Self {
            spread: spread.regridded(regrid),
            breadths: regrid.by_word(breadths),
            written_sizes: regrid.slot_rows(written_sizes),
            repeats: regrid.slot_columns(repeats.clone()),
        }
    }
}
