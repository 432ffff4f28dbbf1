//! The whole text, against which every finding is checked and weighed.

use std::sync::Arc;

use crate::history::{Series, Turn};
use crate::math::{Running, best};
use crate::model::Model;

/// A move is measured between stretches of at most this part of all the periods, so that a sharp one outweighs a drift.
const REACH: usize = 8;
/// The words that a sentence names for one move.
pub const NAMED: usize = 3;
/// A word is named only if it moves this many times over in the whole text too, where a reader will look for it.
const VISIBLE: f64 = 1.5;

pub struct Scene<'a> {
    pub model: &'a Model,
    pub tokens: Arc<Running>,
    reach: usize,
}

impl<'a> Scene<'a> {
    pub fn new(model: &'a Model) -> Self {
        let tokens = Arc::new(Running::new(model.period_sizes()));
        let used = (0..tokens.len()).filter(|&period| tokens.at(period) > 0.0).count();
        Self { model, tokens, reach: used.div_ceil(REACH).max(2) }
    }

    /// A word in all topics.
    pub fn series(&self, word: usize) -> Series {
        Series::new(&self.model.counts_of(word), &self.tokens, self.model.findings.dispersion[word])
    }

    /// The part of a turn that is near its cut. Periods without text are not counted, and end no stretch.
    pub fn near(&self, turn: &Turn) -> Turn {
        let has_text = |period: &usize| self.tokens.at(*period) > 0.0;
        let first = turn.before.clone().rev().filter(has_text).take(self.reach).last();
        let last = turn.after.clone().filter(has_text).take(self.reach).last();
        Turn {
            before: first.unwrap_or(turn.before.start)..turn.before.end,
            after: turn.after.start..last.map_or(turn.after.end, |last| last + 1),
        }
    }

    /// The tokens that a step in a rate moves, on the side of a turn that has less text.
    pub fn moved(&self, step: f64, exposures: &Running, turn: &Turn) -> f64 {
        let Turn { before, after } = self.near(turn);
        step.abs() * exposures.over(&before).min(exposures.over(&after))
    }

    /// Of words that each have a step in one direction, the largest ones that the whole text bears out.
    pub fn leading(
        &self,
        steps: impl Iterator<Item = (usize, f64)>,
        turn: &Turn,
        is_rise: bool,
    ) -> Vec<usize> {
        let sizes =
            steps.filter(|entry| (entry.1 > 0.0) == is_rise).map(|(word, step)| (word, step.abs() as f32));
        let mut largest: Vec<usize> = best(sizes, 4 * NAMED).into_iter().map(|entry| entry.0).collect();
        largest.dedup();
        let is_visible = |&word: &usize| {
            let growth = self.series(word).growth(turn);
            if is_rise { growth >= VISIBLE } else { growth <= 1.0 / VISIBLE }
        };
        largest.into_iter().filter(is_visible).take(NAMED).collect()
    }
}
