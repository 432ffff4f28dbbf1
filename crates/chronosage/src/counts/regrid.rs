//! A model's sums on a larger grid, where those of new text can be added to them.

use super::correction::Correction;
use super::moments::Moments;
use super::spread::Spread;
use super::statistics::Statistics;
use crate::corpus::Regrid;
use crate::math::Matrix;

impl Statistics {
    pub fn regridded(self, regrid: &Regrid) -> Self {
        Self {
            grid: regrid.to,
            word_topics: self.word_topics.widened(regrid.words, regrid.to.topics(), |_, _| 0.0),
            sizes: regrid.slot_rows(&self.sizes),
            word_slots: regrid.slot_columns(self.word_slots),
            cells: regrid.cell_columns(self.cells),
            word_squares: regrid.by_word(self.word_squares),
            by_stratum: self.by_stratum.map(|own| Box::new(own.regridded(&regrid.by_stratum()))),
            ..self
        }
    }
}

impl Spread {
    pub fn regridded(self, regrid: &Regrid) -> Self {
        let mut shares =
            Moments { lengths: regrid.by_period(&self.shares.lengths), ..Moments::new(regrid.to) };
        for (cell, &sums) in self.shares.counts.iter().enumerate() {
            let (slot, topic) = regrid.from.place(cell);
            shares.counts[regrid.to.cell(regrid.slot(slot), topic)] = sums;
        }
        Self {
            cells: regrid.cell_columns(self.cells),
            size_squares: regrid.slot_rows(&self.size_squares),
            words: regrid.slot_columns(self.words),
            length_squares: regrid.by_period(&self.length_squares),
            own_sizes: regrid.slot_rows(&self.own_sizes),
            shares,
        }
    }
}

impl Correction {
    /// With the n[t,k] that it is for. A new period gets both from the nearest old one.
    pub fn regridded(&self, sizes: &Matrix, regrid: &Regrid) -> (Self, Matrix) {
        let nearest = |table: &Matrix| {
            let rows = table.select_rows(regrid.to.dated().iter().map(|slot| regrid.nearest(slot).index()));
            rows.widened(rows.rows(), regrid.to.topics(), |_, _| 0.0)
        };
        (Self { shares: nearest(&self.shares), variances: nearest(&self.variances) }, nearest(sizes))
    }
}
