//! The default prior's level effects.
//!
//! Each word's η⁴[·,w], and then each η⁵[·,k,w] with enough tokens, is set to its posterior mean under the prior of
//! [`crate::math::unordered`]. For the largest levels each series η⁶[·,g,k,w] is then smoothed as a time effect is.

use std::ops::Range;

use fearless_simd::{Level, Simd};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::exposures::Exposures;
use super::spans::Spans;
use super::time_effects::{FLAT, Part, join, moving};
use crate::corpus::{Grid, Slot, Stratum};
use crate::counts::{MIN_PAIR_TOKENS, PairCounts, Statistics};
use crate::error::Result;
use crate::math::blocks::{add_scaled, dot};
use crate::math::curves::{Batch, Family, Mixture};
use crate::math::unordered::{Group, shrink};
use crate::math::{Matrix, SparseRows, dispatch};
use crate::model::factors::Factors;
use crate::model::level_factors::{LevelFactors, largest_levels};
use crate::runtime::Step;

/// In tokens. A factor that moves fewer is not kept, or a word of one level would need an entry in every other.
const LEAST_MOVED: f32 = 0.2;
/// Without curves to fill the lanes with, this is only enough to outweigh the handing out of a task.
const WORDS_A_TASK: usize = 64;

/// What has been learned about the three kinds of effect.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LevelScales {
    shared: Mixture,
    topical: Mixture,
    courses: Mixture,
}

impl LevelScales {
    /// Sets the levels' factors, given the time factors, and learns the scales for next time. `counts` are by stratum.
    pub fn set_level_effects(
        &mut self,
        factors: &mut Factors,
        family: Option<&Family>,
        exposures: &Exposures,
        counts: &Statistics,
        step: Step,
    ) -> Result<()> {
        let Some(mut levels) = factors.levels.take() else { return Ok(()) };
        levels.sizes = by_level(&counts.sizes, levels.grid, step.level());

        let update = Update {
            instructions: step.level(),
            scales: self,
            factors,
            old: &levels,
            counts,
            by_stratum: &exposures.by_stratum,
            by_level: by_level(&exposures.by_stratum, levels.grid, step.level()),
            spans: Spans::new(&exposures.by_stratum, levels.grid, step.level()),
            family,
            followed: family.map_or_default(|_| largest_levels(&levels.sizes)),
        };
        let words = 0..factors.words();
        let plain_chunks =
            || words.clone().step_by(WORDS_A_TASK).map(|first| first..words.end.min(first + WORDS_A_TASK));
        let chunks = family
            .map_or_else(|| plain_chunks().collect(), |family| family.chunks(PairCounts::by_word(counts)));
        let update_some = |words: Range<usize>| step.report().map(|()| update.run(words));
        let parts: Vec<_> = chunks.into_par_iter().map(update_some).collect::<Result<_>>()?;

        let (shared, topical, courses): (Vec<_>, Vec<_>, Vec<_>) = parts.into_iter().collect();
        levels.shared = join(shared, &mut self.shared, step.level());
        levels.topical = join(topical, &mut self.topical, step.level());
        levels.courses = join(courses, &mut self.courses, step.level());
        factors.levels = Some(levels);
        Ok(())
    }
}

/// From a table by stratum to its sums by level.
fn by_level(table: &Matrix, grid: Grid, instructions: Level) -> Matrix {
    let mut sums = Matrix::zeros(grid.levels(), grid.topics());
    dispatch!(instructions, simd => for level in 0..grid.levels() {
        for number in grid.strata_of(Some(level)) {
            add_scaled(simd, sums.row_mut(level), 1.0, table.row(number.index()));
        }
    });
    sums
}

struct Update<'a> {
    instructions: Level,
    scales: &'a LevelScales,
    /// Without the levels' own, which are `old`.
    factors: &'a Factors,
    old: &'a LevelFactors,
    counts: &'a Statistics,
    /// The exposures.
    by_stratum: &'a Matrix,
    by_level: Matrix,
    spans: Spans,
    family: Option<&'a Family>,
    /// The levels that get a course.
    followed: Vec<usize>,
}

/// One word's tables.
struct Word {
    id: usize,
    weight: f32,
    /// Its time factors: slots x topics.
    timed: Matrix,
    /// Its exposure under those and its courses, and its tokens: levels x topics.
    exposures: Matrix,
    counts: Matrix,
    groups: Vec<Group>,
    /// Its new `shared` factor, by level.
    shared: Vec<f32>,
}

impl Update<'_> {
    /// The new `shared`, `topical` and `courses` of some words.
    fn run(&self, words: Range<usize>) -> (Part, Part, Part) {
        let grid = self.old.grid;
        let by_level = Matrix::zeros(grid.levels(), grid.topics());
        let mut word = Word {
            id: 0,
            weight: 0.0,
            timed: Matrix::zeros(grid.all().len(), grid.topics()),
            exposures: by_level.clone(),
            counts: by_level,
            groups: vec![Group::default(); grid.levels()],
            shared: vec![1.0; grid.levels()],
        };
        let mut shared = Part::default();
        let mut topical = Part::default();
        let mut batch = Batch::default();
        let mut series = Vec::new();

        for id in words {
            dispatch!(self.instructions, simd => self.load(simd, id, &mut word));
            dispatch!(self.instructions, simd => self.set_shared(simd, &mut word, &mut shared));
            dispatch!(self.instructions, simd => self.set_topical(simd, &mut word, &mut topical));
            series.push(self.push_courses(&word, &mut batch));
        }
        (shared, topical, self.courses(&batch, series))
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, id: usize, word: &mut Word) {
        let grid = self.old.grid;
        word.id = id;
        word.weight = self.counts.token_weight(id);
        self.factors.load_time_factors(id, grid.all(), &mut word.timed);

        if self.factors.period.row(id).is_flat() && self.factors.interaction.row(id).is_empty() {
            word.exposures.blocks_mut().copy_from_slice(self.by_level.blocks());
        } else {
            self.spans.weigh(simd, &word.timed, &mut word.exposures);
        }
        for (cell, factor) in self.old.courses.row(id).iter() {
            let (number, topic) = grid.place(cell);
            let Stratum { slot, level: Some(level) } = grid.stratum(number) else { continue };
            let exposure =
                self.by_stratum.values(number.index())[topic] * word.timed.values(slot.index())[topic];
            word.exposures.values_mut(level)[topic] += (factor - 1.0) * exposure;
        }

        word.counts.all_values_mut().fill(0.0);
        for (cell, count) in self.counts.cells.row(id).iter() {
            let (number, topic) = grid.place(cell);
            grid.stratum(number).level.inspect(|&level| word.counts.values_mut(level)[topic] += count);
        }
    }

    #[inline(always)]
    fn set_shared<S: Simd>(&self, simd: S, word: &mut Word, part: &mut Part) {
        let grid = self.old.grid;
        let base = &self.factors.base;
        for (level, group) in word.groups.iter_mut().enumerate() {
            *group = Group { count: 0.0, exposure: dot(simd, word.exposures.row(level), base.row(word.id)) };
        }
        for (cell, factor) in self.old.topical.row(word.id).iter() {
            let (level, topic) = grid.place(cell);
            let exposure = word.exposures.values(level.index())[topic] * base.values(word.id)[topic];
            word.groups[level.index()].exposure += (factor - 1.0) * exposure;
        }
        word.groups.iter_mut().for_each(|group| group.exposure = group.exposure.max(0.0));
        for (number, count) in self.counts.word_slots.row(word.id).iter() {
            grid.stratum(Slot::at(number))
                .level
                .inspect(|&level| word.groups[level].count += count * word.weight);
        }

        word.shared.fill(1.0);
        let evidence =
            shrink(simd, &word.groups, &self.scales.shared, FLAT, &mut |level, ratio, expected| {
                if is_worth_keeping(ratio, expected / word.weight) {
                    word.shared[level] = ratio;
                    part.factors.push(level, ratio);
                }
            });
        part.factors.end_row();
        part.evidence.extend(evidence);
    }

    #[inline(always)]
    fn set_topical<S: Simd>(&self, simd: S, word: &mut Word, part: &mut Part) {
        let grid = self.old.grid;
        let mut entries = Vec::new();
        let totals = self.counts.word_topics.values(word.id);
        for topic in (0..grid.topics()).filter(|&topic| totals[topic] >= MIN_PAIR_TOKENS) {
            for (level, group) in word.groups.iter_mut().enumerate() {
                group.count = word.counts.values(level)[topic] * word.weight;
                group.exposure = word.exposures.values(level)[topic].max(0.0) * word.shared[level];
            }
            let evidence =
                shrink(simd, &word.groups, &self.scales.topical, FLAT, &mut |level, ratio, expected| {
                    if is_worth_keeping(ratio, expected / word.weight) {
                        entries.push((grid.level_cells(level).start + topic, ratio));
                    }
                });
            part.evidence.extend(evidence);
        }
        entries.sort_unstable_by_key(|entry| entry.0);
        part.factors.push_row(entries);
    }

    /// Returns the level, the topic and the number of each series.
    fn push_courses(&self, word: &Word, batch: &mut Batch) -> Vec<(usize, usize, usize)> {
        let grid = self.old.grid;
        let cells = self.counts.cells.row(word.id);
        let pairs =
            self.followed.iter().flat_map(|&level| (0..grid.topics()).map(move |topic| (level, topic)));
        let push = |(level, topic): (usize, usize)| {
            let point = |(slot, number): (Slot, Slot)| {
                let exposure =
                    self.by_stratum.values(number.index())[topic] * word.timed.values(slot.index())[topic];
                let count = if exposure > 0.0 { cells.get(grid.cell(number, topic)) } else { 0.0 };
                (count * word.weight, exposure)
            };
            Some((level, topic, batch.push(grid.dated().iter().zip(grid.strata_of(Some(level))).map(point))?))
        };
        pairs
            .filter(|&(level, topic)| word.counts.values(level)[topic] >= MIN_PAIR_TOKENS)
            .filter_map(push)
            .collect()
    }

    /// `series` are by word. A course is kept only where its level has text.
    fn courses(&self, batch: &Batch, series: Vec<Vec<(usize, usize, usize)>>) -> Part {
        let grid = self.old.grid;
        let Some(family) = self.family else {
            return Part { factors: SparseRows::empty(series.len()), evidence: Vec::new() };
        };
        let curves = family.smooth(self.instructions, batch, &self.scales.courses);
        let mut factors = SparseRows::default();
        for own in series {
            let mut entries = Vec::new();
            for (level, topic, number) in own {
                let points = grid.strata_of(Some(level)).zip(moving(&curves, number).unwrap_or_default());
                let with_text = points.filter(|point| self.by_stratum.values(point.0.index())[topic] > 0.0);
                entries.extend(with_text.map(|(number, &ratio)| (grid.cell(number, topic), ratio)));
            }
            entries.sort_unstable_by_key(|entry| entry.0);
            factors.push_row(entries);
        }
        Part { factors, evidence: curves.evidence }
    }
}

fn is_worth_keeping(ratio: f32, expected: f32) -> bool {
    let change = (ratio - 1.0).abs();
    change > FLAT && change * expected > LEAST_MOVED
}

/// What α is multiplied by in each level: levels x topics. `sizes` are by stratum, and `prior` is α by slot.
pub fn prior_by_level(
    instructions: Level,
    sizes: &Matrix,
    prior: &Matrix,
    grid: Grid,
    dispersion: f32,
) -> Matrix {
    let mut ratios = Matrix::from_fn(grid.levels(), grid.topics(), |_, _| 1.0);
    let lengths = sizes.row_sums();
    for topic in 0..grid.topics() {
        let group = |level: usize| {
            let places = grid.strata_of(Some(level)).zip(grid.all().indexes());
            places.fold(Group::default(), |sum, (number, slot)| Group {
                count: sum.count + sizes.values(number.index())[topic] / dispersion,
                exposure: sum.exposure + lengths[number.index()] * prior.values(slot)[topic],
            })
        };
        let groups: Vec<Group> = (0..grid.levels()).map(group).collect();
        let mut take = |level: usize, ratio: f32, _| ratios.values_mut(level)[topic] = ratio;
        dispatch!(instructions, simd => shrink(simd, &groups, &Mixture::default(), 0.0, &mut take));
    }
    ratios
}
