//! ξ, the sums that turn the factors into probabilities. Only the entries that are not 1 cost anything.

use fearless_simd::{Level, Simd};
use rayon::prelude::*;

use super::factors::{Factors, for_each_interaction};
use super::level_factors::{Excess, LevelFactors};
use crate::corpus::{Slot, Slots, Stratum};
use crate::math::Matrix;
use crate::math::blocks::{Band, add_product, add_scaled, flat, flat_mut, multiply, zeros};
use crate::math::dispatch;

/// A sum of terms that are added and taken away can cancel to nothing; it keeps this part of its timeless value.
const LEAST_PART: f64 = 1e-6;

impl Factors {
    /// Sets the scales so that each topic's probabilities add up to 1 in each slot, and in each stratum.
    pub fn normalise(&mut self, level: Level) {
        let slots = self.grid.all().len();
        let parts = rayon::current_num_threads().min(slots);
        let ends: Vec<usize> = (1..=parts).map(|part| part * slots / parts).collect();
        let mut changes = Matrix::zeros(slots, self.topics());
        let add_time_terms = || {
            let bands = changes.bands_mut(&ends).into_par_iter();
            bands.for_each(|band| dispatch!(level, simd => self.add_time_terms(simd, band)));
        };
        let (timeless, ()) = rayon::join(|| self.base.column_sums(), add_time_terms);
        let scale = |topic: usize, change: f32| {
            (1.0 / (timeless[topic] + f64::from(change)).max(LEAST_PART * timeless[topic])) as f32
        };
        self.scale =
            Matrix::from_fn(slots, self.topics(), |slot, topic| scale(topic, changes.values(slot)[topic]));
        if let Some(levels) = self.levels.take() {
            let mut sums = self.level_terms(level, &levels, &ends);
            for number in self.grid.by_stratum().dated().iter() {
                let of_slot = changes.values(self.grid.stratum(number).slot.index());
                for (topic, cell) in sums.values_mut(number.index()).iter_mut().enumerate() {
                    *cell = scale(topic, of_slot[topic] + *cell);
                }
            }
            self.levels = Some(LevelFactors { scale: sums, ..levels });
        }
    }

    /// What the levels' factors add to the slots' sums: strata x topics. `ends` cut the slots into bands.
    fn level_terms(&self, level: Level, levels: &LevelFactors, ends: &[usize]) -> Matrix {
        let grid = self.grid;
        let ends: Vec<usize> = ends.iter().map(|&end| grid.strata_in(Slots::at(0..end)).len()).collect();
        let mut sums = Matrix::zeros(grid.by_stratum().periods(), grid.topics());
        let bands = sums.bands_mut(&ends).into_par_iter();
        bands.for_each(|band| dispatch!(level, simd => self.add_level_terms(simd, levels, band)));
        sums
    }

    #[inline(always)]
    fn add_level_terms<S: Simd>(&self, simd: S, levels: &LevelFactors, mut band: Band) {
        let grid = self.grid;
        let slot_at = |number: usize| grid.stratum(Slot::at(number)).slot.index();
        let slots = Slots::at(slot_at(band.rows.start)..slot_at(band.rows.end));
        let mut excess = Excess::default();
        let mut timed = Matrix::zeros(grid.all().len(), grid.topics());
        let mut rates = zeros(grid.topics());

        for word in (0..self.words()).rev().filter(|&word| levels.has_effects(word)) {
            excess.load(levels, word);
            self.load_time_factors(word, slots, &mut timed);
            for slot in slots.iter() {
                multiply(simd, &mut rates, self.base.row(word), timed.row(slot.index()));
                for (level, excess) in excess.iter() {
                    let number = grid.number(Stratum { slot, level: Some(level) });
                    add_product(simd, band.row_mut(number.index()), &rates, excess);
                }
            }
            levels.for_each_course(word, slots, |number, topic, extra| {
                let rate = self.base.values(word)[topic] * timed.values(slot_at(number.index()))[topic];
                flat_mut(band.row_mut(number.index()))[topic] += extra * rate;
            });
        }
    }

    /// Adds what the time factors add to Σ base, in a band of slots.
    #[inline(always)]
    fn add_time_terms<S: Simd>(&self, simd: S, mut band: Band) {
        let slots = Slots::at(band.rows.clone());
        // The last words are mostly the rare ones, whose small terms would be lost after the large.
        for word in (0..self.words()).rev() {
            let base = self.base.row(word);
            let period = self.period.row(word);
            for (span, factor) in period.steps_in(slots.indexes()) {
                for slot in span {
                    add_scaled(simd, band.row_mut(slot), factor - 1.0, base);
                }
            }
            for_each_interaction(
                period,
                self.interaction.row(word),
                self.grid,
                slots,
                |slot, topic, extra| {
                    flat_mut(band.row_mut(slot.index()))[topic] += extra * flat(base)[topic];
                },
            );
        }
    }
}
