//! A model's factors on a larger grid, from which an update starts.

use fearless_simd::Level;

use super::factors::Factors;
use super::level_factors::LevelFactors;
use crate::corpus::{Regrid, Slot};
use crate::math::Matrix;

impl Factors {
    /// A new period is like the nearest old one. `rate` gives the base of a new word or topic, and `alpha` the prior of a
    /// new topic.
    pub fn regridded(
        &self,
        regrid: &Regrid,
        rate: impl Fn(usize, usize) -> f32,
        alpha: impl Fn(Slot, usize) -> f32,
        level: Level,
    ) -> Self {
        let Regrid { from, to, words, .. } = *regrid;
        let prior = self.prior.select_rows(to.all().iter().map(|slot| regrid.nearest(slot).index()));
        let mut factors = Self {
            grid: to,
            base: self.base.widened(words, to.topics(), rate),
            period: regrid.continued_steps(&self.period),
            interaction: regrid.continued(&self.interaction, from.topics(), to.topics()),
            scale: Matrix::zeros(0, 0),
            prior: prior.widened(prior.rows(), to.topics(), |slot, topic| alpha(Slot::at(slot), topic)),
            levels: self.levels.as_ref().map(|levels| levels.regridded(regrid)),
        };
        factors.normalise(level);
        factors
    }
}

impl LevelFactors {
    /// Without their scale.
    fn regridded(&self, regrid: &Regrid) -> Self {
        let Regrid { from, to, .. } = *regrid;
        let level_cell = |cell: usize| {
            let (level, topic) = from.place(cell);
            to.cell(level, topic)
        };
        Self {
            grid: to,
            shared: regrid.moved(self.shared.clone(), |level| level),
            topical: regrid.moved(self.topical.clone(), level_cell),
            courses: regrid.by_stratum().continued(&self.courses, from.topics(), to.topics()),
            scale: Matrix::zeros(0, 0),
            prior: self.prior.widened(to.levels(), to.topics(), |_, _| 1.0),
            sizes: self.sizes.widened(to.levels(), to.topics(), |_, _| 0.0),
        }
    }
}
