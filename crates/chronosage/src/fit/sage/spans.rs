//! The levels' exposures under a word's time factors, at a cost that does not grow with levels x periods.
//!
//! Where many levels each have text in many periods, neighbouring periods are joined, and a level gets the word's mean
//! factor over each such span. Levels that keep to a few periods are never blurred so.

use fearless_simd::{Level, Simd};

use crate::corpus::{Grid, Slot};
use crate::math::blocks::{add_product, add_scaled, zeros};
use crate::math::{Block, Matrix, dispatch};

/// Pairs of a span and a level that may have text: this many, or so many for each level.
const MOST_PARTS: usize = 1024;
const PARTS_A_LEVEL: usize = 8;

pub struct Spans {
    /// Each slot's part of its span's exposure: slots x topics.
    weights: Matrix,
    spans: Vec<Span>,
}

struct Span {
    slots: Vec<Slot>,
    /// The levels that have text in it, and a row of exposures for each.
    levels: Vec<usize>,
    exposures: Vec<Block>,
}

impl Spans {
    /// From the exposures by stratum.
    pub fn new(by_stratum: &Matrix, grid: Grid, instructions: Level) -> Self {
        let dated: Vec<Slot> = grid.dated().iter().collect();
        let join = |length: usize| -> Vec<Span> {
            let spans = dated.chunks(length).map(<[Slot]>::to_vec).chain([vec![grid.undated()]]);
            spans
                .map(|slots| dispatch!(instructions, simd => Span::new(simd, slots, by_stratum, grid)))
                .collect()
        };
        let most = MOST_PARTS.max(PARTS_A_LEVEL * grid.levels());
        let mut length = 1;
        let mut spans = join(length);
        while spans.iter().map(|span| span.levels.len()).sum::<usize>() > most {
            length *= 2;
            spans = join(length);
        }

        let mut weights = Matrix::zeros(grid.all().len(), grid.topics());
        for span in &spans {
            for topic in 0..grid.topics() {
                let size = |slot: Slot| {
                    grid.strata_in(slot.into())
                        .indexes()
                        .map(|number| by_stratum.values(number)[topic])
                        .sum::<f32>()
                };
                let total = span.slots.iter().copied().map(size).sum::<f32>().max(f32::MIN_POSITIVE);
                span.slots
                    .iter()
                    .for_each(|&slot| weights.values_mut(slot.index())[topic] = size(slot) / total);
            }
        }
        Self { weights, spans }
    }

    /// Sets `exposures`, levels x topics, for a word whose time factors are `timed`, slots x topics.
    #[inline(always)]
    pub fn weigh<S: Simd>(&self, simd: S, timed: &Matrix, exposures: &mut Matrix) {
        let mut mean = zeros(timed.columns());
        exposures.all_values_mut().fill(0.0);
        for span in &self.spans {
            mean.fill(Block::default());
            for slot in &span.slots {
                add_product(simd, &mut mean, timed.row(slot.index()), self.weights.row(slot.index()));
            }
            for (&level, own) in span.levels.iter().zip(span.exposures.chunks_exact(mean.len())) {
                add_product(simd, exposures.row_mut(level), own, &mean);
            }
        }
    }
}

impl Span {
    #[inline(always)]
    fn new<S: Simd>(simd: S, slots: Vec<Slot>, by_stratum: &Matrix, grid: Grid) -> Self {
        let mut sums = Matrix::zeros(grid.levels(), grid.topics());
        for number in slots.iter().flat_map(|&slot| grid.strata_in(slot.into()).iter()) {
            if let Some(level) = grid.stratum(number).level {
                add_scaled(simd, sums.row_mut(level), 1.0, by_stratum.row(number.index()));
            }
        }
        let levels: Vec<usize> =
            (0..grid.levels()).filter(|&level| sums.values(level).iter().any(|&sum| sum > 0.0)).collect();
        let exposures = levels.iter().flat_map(|&level| sums.row(level)).copied().collect();
        Self { slots, levels, exposures }
    }
}
