//! Exposures where there are levels. A word that a level favours has more of a chance where that level has the text,
//! which is what makes the time effects net of the mix.

use fearless_simd::Level;
use rayon::prelude::*;

use super::predicted::{Exposure, TRACE};
use crate::corpus::{Slot, Stratum};
use crate::counts::Statistics;
use crate::math::blocks::{add_product, add_scaled, zeros};
use crate::math::{Block, Matrix, dispatch};
use crate::model::factors::Factors;
use crate::model::level_factors::{Excess, LevelFactors};

pub struct Exposures {
    instructions: Level,
    /// That of a word which no level favours.
    usual: Exposure,
    /// n[t,g,k] / ξ[t,g,k]: strata x topics, or no rows without levels.
    pub by_stratum: Matrix,
}

/// Room to work out one word's exposure after another's.
#[derive(Clone)]
pub struct Room {
    own: Exposure,
    excess: Excess,
}

impl Exposures {
    pub fn new(instructions: Level, factors: &Factors, statistics: &Statistics) -> Self {
        let grid = factors.grid;
        let Some((levels, counted)) = factors.levels.as_ref().zip(statistics.by_stratum.as_ref()) else {
            let usual = Exposure::new(instructions, factors, &statistics.sizes);
            return Self { instructions, usual, by_stratum: Matrix::zeros(0, grid.topics()) };
        };
        let cell = |number: usize, topic: usize| {
            counted.sizes.values(number)[topic] * levels.scale.values(number)[topic]
        };
        let by_stratum = Matrix::from_fn(levels.scale.rows(), grid.topics(), cell);

        let mut table = Matrix::zeros(grid.all().len(), grid.topics());
        table.values_mut(grid.undated().index()).fill(TRACE);
        dispatch!(instructions, simd => for number in grid.by_stratum().dated().iter() {
            add_scaled(simd, table.row_mut(grid.stratum(number).slot.index()), 1.0, by_stratum.row(number.index()));
        });
        Self { instructions, usual: Exposure::from_table(instructions, grid, table), by_stratum }
    }

    pub fn room(&self) -> Room {
        Room { own: self.usual.clone(), excess: Excess::default() }
    }

    /// Gives `change` each word's row of a table by topic, and Σₜ E[t,·,w] / base[w,·].
    pub fn for_each_word(
        &self,
        factors: &Factors,
        table: &mut Matrix,
        change: impl Fn(usize, &mut [Block], &[Block]) + Sync,
    ) {
        let Factors { grid, period, interaction, levels, .. } = factors;
        let width = table.width();
        let rows = table.blocks_mut().par_chunks_mut(width).enumerate();
        rows.for_each_with((zeros(grid.topics()), self.room()), |(sums, room), (word, row)| {
            self.of_word(levels.as_ref(), word, room).by_topic(period.row(word), interaction.row(word), sums);
            change(word, row, sums);
        });
    }

    /// The exposure by slot, with the word's factors for the levels multiplied in.
    pub fn of_word<'a>(
        &'a self,
        levels: Option<&LevelFactors>,
        word: usize,
        room: &'a mut Room,
    ) -> &'a Exposure {
        let Some(levels) = levels.filter(|levels| levels.has_effects(word)) else { return &self.usual };
        let grid = levels.grid;
        let Room { own, excess } = room;
        excess.load(levels, word);

        dispatch!(self.instructions, simd => own.set(simd, &self.usual, #[inline(always)] |table| {
            for slot in grid.all().iter() {
                for (level, excess) in excess.iter() {
                    let number = grid.number(Stratum { slot, level: Some(level) });
                    add_product(simd, table.row_mut(slot.index()), self.by_stratum.row(number.index()), excess);
                }
            }
            levels.for_each_course(word, grid.dated(), |number: Slot, topic, extra| {
                let slot = grid.stratum(number).slot;
                table.values_mut(slot.index())[topic] += extra * self.by_stratum.values(number.index())[topic];
            });
        }));
        own
    }
}
