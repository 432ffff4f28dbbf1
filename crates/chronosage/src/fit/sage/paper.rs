//! The published M-step: one Newton step on each η under a Jeffreys prior (Eq. 13), then m (Eq. 15).
//!
//! It departs from the paper twice. A step is at most 1 in size, which keeps the fixed points and prevents
//! overflow; and an effect under 0.001 in size becomes zero, from where no step would move it.

use fearless_simd::{Level, f32x16, prelude::*};
use rayon::prelude::*;

use super::predicted::Exposure;
use crate::counts::Statistics;
use crate::math::blocks::{dot, zeros};
use crate::math::{Block, LANES, SparseRow, SparseRows, Steps, dispatch, vector};
use crate::model::factors::Factors;

/// An effect this small changes a rate by a thousandth, and the prior only draws it closer to zero.
const FLUSH: f32 = 0.001;
/// Enough to outweigh the handing out of a task.
const WORDS_PER_TASK: usize = 64;

/// exp(η) after Eq. 13, given the expected count of a cell and the count predicted for it.
#[inline(always)]
pub fn newton_step<S: Simd>(effect: f32x16<S>, count: f32x16<S>, predicted: f32x16<S>) -> f32x16<S> {
    let square = effect * effect;
    let moved =
        effect + (((count - predicted) * square - effect) / (predicted * square + 1.0)).max(-1.0).min(1.0);
    vector::exp(moved.abs().simd_lt(FLUSH).select(f32x16::splat(effect.simd, 0.0), moved))
}

/// The time terms start at η = 1 in every cell. That cancels in φ, so it is never stored.
pub fn update(
    level: Level,
    factors: &mut Factors,
    background: &mut [f32],
    statistics: &Statistics,
    timed: bool,
    first: bool,
) {
    update_topic_effects(level, factors, background, statistics);
    factors.normalise(level);
    if timed {
        let grid = factors.grid;
        let exposure = Exposure::new(level, factors, &statistics.sizes);
        let old = factors.period.to_cells();
        let period = update_time_effects(level, factors, |word, cells| {
            let mut predicted = vec![0.0; grid.dated().len()];
            exposure.by_period(factors.base.row(word), factors.interaction.row(word), &mut predicted);
            let counts = statistics.word_slots.row(word);
            cells.extend(live(old.row(word), counts, first, grid.dated().len()).map(|mut cell| {
                cell.predicted *= predicted[cell.column];
                cell
            }));
        });
        factors.period = Steps::from_cells(&period);
        factors.normalise(level);
        let exposure = Exposure::new(level, factors, &statistics.sizes);
        factors.interaction = update_time_effects(level, factors, |word, cells| {
            let counts = statistics.cells.row(word);
            let columns = grid.cells(grid.dated()).len();
            cells.extend(live(factors.interaction.row(word), counts, first, columns).map(|mut cell| {
                let (slot, topic) = grid.place(cell.column);
                let shared = factors.base.values(word)[topic] * factors.shared(slot, word);
                cell.predicted *= exposure.of(slot, topic) * shared;
                cell
            }));
        });
        factors.normalise(level);
    }
    update_background(level, factors, background, statistics);
    factors.normalise(level);
}

fn update_topic_effects(level: Level, factors: &mut Factors, background: &[f32], statistics: &Statistics) {
    let exposure = Exposure::new(level, factors, &statistics.sizes);
    let width = factors.base.width();
    let Factors { base, period, interaction, .. } = factors;
    let rows = base.blocks_mut().par_chunks_mut(width).enumerate();
    rows.for_each_with(zeros(width * LANES), |sums, (word, row)| {
        exposure.by_topic(period.row(word), interaction.row(word), sums);
        dispatch!(level, simd => for ((cell, count), sum) in row.iter_mut().zip(statistics.word_topics.row(word)).zip(&*sums) {
            let base = cell.load(simd);
            let effect = vector::ln(base.max(f32::MIN_POSITIVE) / background[word]);
            let moved = newton_step(effect, count.load(simd), base * sum.load(simd)) * background[word];
            cell.store(base.simd_gt(0.0).select(moved, base));
        });
    });
}

fn update_background(level: Level, factors: &mut Factors, background: &mut [f32], statistics: &Statistics) {
    let exposure = Exposure::new(level, factors, &statistics.sizes);
    let width = factors.base.width();
    let Factors { base, period, interaction, .. } = factors;
    let rows = base.blocks_mut().par_chunks_mut(width).zip(background).enumerate();
    rows.for_each_with(zeros(width * LANES), |sums, (word, (row, background))| {
        exposure.by_topic(period.row(word), interaction.row(word), sums);
        dispatch!(level, simd => {
            let change = statistics.word_slots.row(word).sum() / dot(simd, row, sums);
            *background *= change;
            row.iter_mut().for_each(|cell| cell.store(cell.load(simd) * change));
        });
    });
}

/// A time effect that can still move.
#[derive(Clone, Copy)]
struct Effect {
    column: usize,
    factor: f32,
    count: f32,
    predicted: f32,
}

/// A word's cells with an effect, each with its own factor as its prediction. The first step takes a cell with
/// no tokens to zero, so only those with a count need it.
fn live<'a>(
    effects: SparseRow<'a>,
    counts: SparseRow<'a>,
    first: bool,
    columns: usize,
) -> impl Iterator<Item = Effect> + 'a {
    (if first { counts } else { effects }).within(0..columns).map(move |(column, value)| match first {
        true => Effect { column, factor: std::f32::consts::E, count: value, predicted: 1.0 },
        false => Effect { column, factor: value, count: counts.get(column), predicted: value },
    })
}

fn update_time_effects(
    level: Level,
    factors: &Factors,
    cells_of: impl Fn(usize, &mut Vec<Effect>) + Sync,
) -> SparseRows {
    let update_some = |words: Vec<usize>| {
        let mut table = SparseRows::default();
        let mut cells = Vec::new();
        for word in words {
            cells.clear();
            cells_of(word, &mut cells);
            for cells in cells.chunks(LANES) {
                let lanes = |part: fn(&Effect) -> f32| {
                    Block(std::array::from_fn(|lane| cells.get(lane).map_or(1.0, part)))
                };
                let [old, count, predicted] =
                    [lanes(|cell| cell.factor), lanes(|cell| cell.count), lanes(|cell| cell.predicted)];
                let moved = dispatch!(level, simd => {
                    newton_step(vector::ln(old.load(simd)), count.load(simd), predicted.load(simd)).to_array()
                });
                let kept = cells.iter().zip(moved).filter(|entry| entry.1 != 1.0);
                kept.for_each(|(cell, factor)| table.push(cell.column, factor));
            }
            table.end_row();
        }
        table
    };
    SparseRows::stack(
        (0..factors.words()).into_par_iter().chunks(WORDS_PER_TASK).map(update_some).collect::<Vec<_>>(),
    )
}
