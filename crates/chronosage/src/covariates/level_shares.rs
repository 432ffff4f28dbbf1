//! Each topic's share by period and level, and what it would be if the mix of levels stood still.

use super::observations::Observations;
use crate::corpus::{Grid, Slot, Stratum, levels_of};
use crate::counts::{Moments, OneLevel};
use crate::error::Result;
use crate::findings::Intervals;
use crate::math::{Accumulator, Matrix};
use crate::model::Model;
use crate::runtime::Runtime;

/// Rounds of fitting the levels' leanings and the periods' shares in turn.
const ROUNDS: usize = 20;
/// In tokens. It keeps a leaning above zero.
const SHRINKAGE: f64 = 0.5;
/// For each stratum and topic: the sums, and the intervals.
const BYTES_A_CELL: usize = 64;

pub struct LevelShares {
    pub names: Vec<String>,
    levels: Vec<OfLevel>,
}

/// By the slots that are shown.
struct OfLevel {
    tokens: Vec<f64>,
    intervals: Intervals,
}

/// With its 95% interval.
#[derive(Clone, Copy)]
pub struct Share {
    pub value: f32,
    pub low: f32,
    pub high: f32,
}

impl LevelShares {
    /// Of the levels that the model was fitted with.
    pub fn of_model(model: &Model) -> Result<Self> {
        let by_level = model.require_levels()?;
        let moments = by_level.counts.moments(model.grid().by_stratum())?;
        Self::new(model, model.levels().to_vec(), &by_level.sizes, &moments)
    }

    /// Of the rows' first column, which has this name.
    pub fn of_rows(model: &Model, name: &str, rows: &Observations, runtime: &Runtime) -> Result<Self> {
        let has_words: Vec<bool> = rows.lengths.iter().map(|&length| length > 0).collect();
        let (names, levels) = levels_of(name, &rows.columns[0], &has_words, &[])?;
        let grid = Grid::new(model.grid().periods(), names.len(), model.topic_count());
        let cells = grid.cells(grid.by_stratum().all()).len();
        runtime.check_memory(
            (BYTES_A_CELL * cells) as u64,
            "a table by these levels",
            "join some of them",
        )?;

        let place = |row: usize| {
            (grid.number(Stratum { slot: rows.slots[row], level: levels.get(row) }), rows.units[row])
        };
        let mut order: Vec<usize> = (0..has_words.len()).filter(|&row| has_words[row]).collect();
        order.sort_by_key(|&row| place(row));

        let mut moments = Moments::new(grid.by_stratum());
        let mut sums = Accumulator::new(grid.topics());
        for unit in order.chunk_by(|&a, &b| place(a) == place(b)) {
            for &row in unit {
                rows.shares
                    .row(row)
                    .iter()
                    .for_each(|(topic, share)| sums.add(topic, share * rows.lengths[row] as f32));
            }
            moments.add(
                place(unit[0]).0,
                unit.iter().map(|&row| rows.lengths[row] as f32).sum(),
                sums.drain(),
            );
        }
        let size = |number: usize, topic: usize| moments.counts[grid.cell(Slot::at(number), topic)][0] as f32;
        Self::new(model, names, &Matrix::from_fn(grid.by_stratum().periods(), grid.topics(), size), &moments)
    }

    /// `sizes` and `moments` are by stratum.
    fn new(model: &Model, names: Vec<String>, sizes: &Matrix, moments: &Moments) -> Result<Self> {
        let grid = Grid::new(model.grid().periods(), names.len(), model.topic_count());
        let correction = model.correction()?.filter(|_| grid.periods() > 0);
        let of_level = |level: usize| {
            let one = OneLevel { grid, level };
            let sizes = one.rows(sizes, grid.shown());
            let moments = one.moments(moments, grid.shown());
            let correction = correction.as_ref().map(|whole| whole.for_part(&model.written_sizes, &sizes));
            let tokens = moments.lengths.iter().map(|sums| sums[0]).collect();
            OfLevel { tokens, intervals: Intervals::new(&sizes, &moments, correction.as_ref()) }
        };
        Ok(Self { levels: (0..names.len()).map(of_level).collect(), names })
    }

    /// None where the level has no text.
    pub fn get(&self, level: usize, period: usize, topic: usize) -> Option<Share> {
        let OfLevel { tokens, intervals: Intervals { share, low, high } } = &self.levels[level];
        let [value, low, high] = [share, low, high].map(|table| table.values(period)[topic]);
        (tokens[period] > 0.0).then_some(Share { value, low, high })
    }

    /// By period.
    pub fn tokens(&self, level: usize) -> &[f64] {
        &self.levels[level].tokens
    }

    fn topic_tokens(&self, level: usize, topic: usize) -> impl Iterator<Item = f64> {
        let OfLevel { tokens, intervals } = &self.levels[level];
        tokens
            .iter()
            .enumerate()
            .map(move |(period, tokens)| tokens * f64::from(intervals.share.values(period)[topic]))
    }

    /// Periods x topics, with each level weighted by its part of all the text. A level that a period lacks is taken to
    /// differ from those that it has as it does at other times.
    pub fn at_fixed_mix(&self, topics: usize) -> Vec<Option<Vec<Share>>> {
        let levels = || 0..self.levels.len();
        let weights: Vec<f64> = levels().map(|level| self.tokens(level).iter().sum()).collect();
        let leanings: Vec<Vec<f64>> = (0..topics).map(|topic| self.leanings(topic)).collect();

        let in_period = |period: usize| {
            let present: Vec<usize> = levels().filter(|&level| self.tokens(level)[period] > 0.0).collect();
            present.first()?;
            let of_topic = |topic: usize| {
                let leaning = |level: usize| weights[level] * leanings[topic][level];
                let scale =
                    levels().map(leaning).sum::<f64>() / present.iter().copied().map(leaning).sum::<f64>();
                let shares = present
                    .iter()
                    .filter_map(|&level| Some((weights[level] * scale, self.get(level, period, topic)?)));
                shares.fold([0.0; 3], |[sum, below, above], (weight, Share { value, low, high })| {
                    let square = |side: f32| (weight * f64::from(side)).powi(2);
                    [
                        sum + weight * f64::from(value),
                        below + square(value - low),
                        above + square(high - value),
                    ]
                })
            };
            let sums: Vec<[f64; 3]> = (0..topics).map(of_topic).collect();
            let total = sums.iter().map(|sums| sums[0]).sum::<f64>().max(f64::MIN_POSITIVE);
            let share = |&[sum, below, above]: &[f64; 3]| {
                let [value, low, high] = [sum, sum - below.sqrt(), sum + above.sqrt()]
                    .map(|end| (end / total).clamp(0.0, 1.0) as f32);
                Share { value, low, high }
            };
            Some(sums.iter().map(share).collect())
        };
        (0..self.tokens(0).len()).map(in_period).collect()
    }

    /// By level: `a` in the fit of the topic's tokens to tokens · a[level] · b[period].
    fn leanings(&self, topic: usize) -> Vec<f64> {
        let levels = 0..self.levels.len();
        let mut by_period = vec![0.0; self.tokens(0).len()];
        for level in levels.clone() {
            by_period
                .iter_mut()
                .zip(self.topic_tokens(level, topic))
                .for_each(|(sum, tokens)| *sum += tokens);
        }
        let by_level: Vec<f64> = levels.clone().map(|level| self.topic_tokens(level, topic).sum()).collect();

        let mut leanings = vec![1.0; levels.len()];
        for _ in 0..ROUNDS {
            let exposure = |period: usize| {
                levels.clone().map(|level| self.tokens(level)[period] * leanings[level]).sum::<f64>()
            };
            let rates: Vec<f64> = (0..by_period.len())
                .map(|period| by_period[period] / exposure(period).max(SHRINKAGE))
                .collect();
            for level in levels.clone() {
                let expected: f64 =
                    self.tokens(level).iter().zip(&rates).map(|(tokens, rate)| tokens * rate).sum();
                leanings[level] = (by_level[level] + SHRINKAGE) / (expected + SHRINKAGE);
            }
        }
        leanings
    }
}
