//! A word's course over time, as counted and as smoothed. Every table and figure takes it from here.

use std::ops::Range;

use fearless_simd::Level;
use rayon::prelude::*;

use super::fitted::Model;
use crate::findings::MIN_CONTRAST;
use crate::math::curves::{Batch, Family, Mixture};
use crate::math::{Accumulator, SparseRows};

/// Enough to fill the lanes several times.
const CHANGES_A_TASK: usize = 64;

/// A word in a topic, by period.
pub struct Course {
    pub counts: Vec<f32>,
    /// The topic's tokens, and 0 where it is absent.
    pub sizes: Vec<f32>,
    /// The word's smoothed share of those, where there are any.
    pub curve: Vec<Option<f32>>,
}

impl Model {
    /// n[·,k] where the topic is present, and else 0.
    pub(crate) fn present_sizes(&self, topic: usize) -> Vec<f32> {
        let periods = self.grid().dated().iter().zip(&self.findings.lives[topic]);
        periods.map(|(slot, &is_present)| if is_present { self.size(slot, topic) } else { 0.0 }).collect()
    }

    /// n[·,k,w]
    pub(crate) fn counts_in(&self, topic: usize, word: usize) -> Vec<f32> {
        let grid = self.grid();
        let mut counts = vec![0.0; grid.dated().len()];
        for (cell, count) in self.cells.row(word).within(grid.cells(grid.dated())) {
            if let (slot, own) = grid.place(cell)
                && own == topic
            {
                counts[slot.index()] = count;
            }
        }
        counts
    }

    /// n[·,·,w], with copies counted once.
    pub(crate) fn counts_of(&self, word: usize) -> Vec<f32> {
        self.sum_by_period([self.word_slots()], word)
    }

    /// The same as a reader would count them.
    pub(crate) fn written_counts_of(&self, word: usize) -> Vec<f32> {
        self.sum_by_period([self.word_slots(), &self.repeats], word)
    }

    fn sum_by_period<const N: usize>(&self, tables: [&SparseRows; N], word: usize) -> Vec<f32> {
        let series = self.grid().dated();
        let mut counts = vec![0.0; series.len()];
        let cells = tables.iter().flat_map(|table| table.row(word).within(series.indexes()));
        cells.for_each(|(period, count)| counts[period] += count);
        counts
    }

    /// n[t,·], with all that rows repeat.
    pub(crate) fn written_period_sizes(&self) -> Vec<f32> {
        self.census().period_tokens.iter().map(|&tokens| tokens as f32).collect()
    }

    /// n[t,·], with copies counted once.
    pub(crate) fn period_sizes(&self) -> Vec<f32> {
        self.sizes.row_sums()[self.grid().dated().indexes()].to_vec()
    }

    /// Words x slots. Without the kept counts, the larger cells come within a fraction of a token of it.
    fn word_slots(&self) -> &SparseRows {
        let grid = self.grid();
        let from_cells = || {
            let mut table = SparseRows::default();
            let mut sums = Accumulator::new(grid.all().len());
            for row in self.cells.iter() {
                row.iter().for_each(|(cell, count)| sums.add(grid.place(cell).0.index(), count));
                table.push_row(sums.drain());
            }
            table
        };
        let kept = || self.counts.as_ref()?.word_slots(self.vocabulary.len(), grid).ok();
        self.word_slots.get_or_init(|| kept().unwrap_or_else(from_cells))
    }

    /// n[w,·] in some periods.
    pub(crate) fn word_topics_in(&self, word: usize, periods: &Range<usize>) -> Vec<f32> {
        let mut counts = vec![0.0; self.topic_count()];
        for (cell, count) in self.cells.row(word).iter() {
            let (slot, topic) = self.grid().place(cell);
            if self.grid().period_of(slot).is_some_and(|period| periods.contains(&period)) {
                counts[topic] += count;
            }
        }
        counts
    }

    /// That of a model without dates, as if it had one period.
    pub(crate) fn undated_course(&self, topic: usize, word: usize) -> Course {
        let size = self.size(self.grid().undated(), topic);
        let count = self.word_topics(word)[topic];
        Course {
            counts: vec![count],
            sizes: vec![size],
            curve: vec![(size > 0.0).then(|| (count / size).min(1.0))],
        }
    }

    /// For each topic and word.
    pub(crate) fn courses(&self, pairs: &[(usize, usize)], level: Level) -> Vec<Course> {
        let has_curves = self.has_time_terms() && self.header.focus.is_none_or(|focus| focus.has_course);
        let as_modelled = |&(topic, word): &(usize, usize)| {
            let counts = self.counts_in(topic, word);
            let sizes = self.present_sizes(topic);
            let rate = |period: usize| match has_curves {
                true => self.factors.probability(self.slot(period), topic, word),
                false => (counts[period] / sizes[period]).min(1.0),
            };
            let curve = (0..sizes.len()).map(|period| (sizes[period] > 0.0).then(|| rate(period))).collect();
            Course { counts, sizes, curve }
        };
        let mut courses: Vec<Course> = pairs.iter().map(as_modelled).collect();
        // A file of format 1 gives the tables that it gave.
        if !has_curves && self.header.format > 1 {
            self.smooth(&mut courses, pairs, level);
        }
        courses
    }

    /// A series too small to smooth stays as it was counted.
    fn smooth(&self, courses: &mut [Course], pairs: &[(usize, usize)], level: Level) {
        let mut batch = Batch::default();
        let push = |(course, &(_, word)): (&Course, &(usize, usize))| {
            let weight = 1.0 / self.findings.dispersion[word].max(1.0);
            let point = |(&count, &size): (&f32, &f32)| {
                (if size > 0.0 { count * weight } else { 0.0 }, size * weight)
            };
            batch.push(course.counts.iter().zip(&course.sizes).map(point))
        };
        let numbers: Vec<Option<usize>> = courses.iter().zip(pairs).map(push).collect();
        let curves = Family::new(&self.header.outline.strata.periods.gaps()).smooth(
            level,
            &batch,
            &Mixture::default(),
        );
        for (course, number) in courses.iter_mut().zip(numbers) {
            let Some(ratios) = number.map(|number| curves.ratios(number)) else { continue };
            let tokens: f32 =
                course.curve.iter().zip(&course.sizes).map(|(rate, size)| rate.unwrap_or(0.0) * size).sum();
            let average = tokens / course.sizes.iter().sum::<f32>();
            for (rate, ratio) in course.curve.iter_mut().zip(ratios) {
                *rate = rate.map(|_| (average * ratio).min(1.0));
            }
        }
    }

    /// Gives each change the peak, size and direction of its curve, and drops any that does not show there.
    pub(crate) fn describe_changes(&mut self, level: Level) {
        let mut changes = std::mem::take(&mut self.findings.changes);
        changes.par_chunks_mut(CHANGES_A_TASK).for_each(|changes| {
            let pairs: Vec<_> = changes.iter().map(|change| (change.topic, change.word)).collect();
            for (change, course) in changes.iter_mut().zip(self.courses(&pairs, level)) {
                change.describe(&course.curve, &course.counts, &course.sizes);
            }
        });
        changes.retain(|change| change.size >= MIN_CONTRAST);
        self.findings.changes = changes;
    }
}
