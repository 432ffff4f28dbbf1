//! The whole text, against which every finding is checked and weighed.

use std::ops::Range;
use std::sync::Arc;

use crate::history::{Series, Turn, slack};
use crate::math::{Running, best};
use crate::model::Model;

/// A move is measured between stretches of at most this part of all the periods.
const REACH: usize = 8;
/// Time is cut into at least this many moments, if it has the periods.
const MOMENTS: usize = 48;
/// The words that a sentence names for one move.
pub const NAMED: usize = 3;
/// A word is named only if it moves this many times over in the whole text too, where a reader will look for it.
const VISIBLE: f64 = 1.5;
/// Beyond this, a growth only says how near to nothing the low rate happened to be.
const MOST_DOUBLINGS: f64 = 5.0;

pub struct Scene<'a> {
    pub model: &'a Model,
    /// With copies counted once, and as written.
    pub tokens: Arc<Running>,
    pub written_tokens: Arc<Running>,
    reach: usize,
}

impl<'a> Scene<'a> {
    pub fn new(model: &'a Model) -> Self {
        let tokens = Arc::new(Running::new(model.period_sizes()));
        let used = (0..tokens.len()).filter(|&period| tokens.at(period) > 0.0).count();
        let written_tokens = Arc::new(Running::new(model.written_period_sizes()));
        Self { model, tokens, written_tokens, reach: used.div_ceil(REACH).max(2) }
    }

    /// A word in all topics.
    pub fn series(&self, word: usize) -> Series {
        Series::new(&self.model.counts_of(word), &self.tokens, self.model.findings.dispersion[word])
    }

    /// The same as a reader would count it, which is what a sentence states.
    pub fn written(&self, word: usize) -> Series {
        Series::new(&self.model.written_counts_of(word), &self.written_tokens, 1.0)
    }

    /// The part of a turn that is near its cut.
    pub fn near(&self, turn: &Turn) -> Turn {
        self.clip(turn, self.reach, self.reach)
    }

    /// The same with the low side no longer than the high one, so that their counts can be compared.
    pub fn even(&self, turn: &Turn, is_rise: bool) -> Turn {
        let near = self.near(turn);
        let high = if is_rise { &near.after } else { &near.before };
        let length = high.len().max(1);
        if is_rise { self.clip(&near, length, self.reach) } else { self.clip(&near, self.reach, length) }
    }

    /// The periods that count as one time.
    pub fn moment(&self) -> usize {
        (self.tokens.len() / MOMENTS).max(1)
    }

    /// To so many periods before the cut and after it. Those without text are not counted, and end no stretch.
    fn clip(&self, turn: &Turn, before: usize, after: usize) -> Turn {
        let has_text = |period: &usize| self.tokens.at(*period) > 0.0;
        let first = turn.before.clone().rev().filter(has_text).take(before).last();
        let last = turn.after.clone().filter(has_text).take(after).last();
        Turn {
            before: first.unwrap_or(turn.before.start)..turn.before.end,
            after: turn.after.start..last.map_or(turn.after.end, |last| last + 1),
        }
    }

    /// A rate's step, counted once for each doubling or halving that it makes: a word that comes from nowhere says more
    /// than a common one that gains as much. It is the geometric mean of that over the turn and right at its cut.
    pub fn weigh(&self, series: &Series, turn: &Turn) -> f64 {
        let weigh =
            |turn: &Turn| series.step(turn) * libm::log2(series.growth(turn)).abs().min(MOST_DOUBLINGS);
        let slack = slack(self.tokens.len());
        let whole = weigh(turn);
        (whole * weigh(&self.clip(turn, slack, slack))).max(0.0).sqrt().copysign(whole)
    }

    /// The tokens that a step in a rate moves at once, on the side of a turn that has less text. So a brief event weighs
    /// as much as a lasting one of its size.
    pub fn moved(&self, step: f64, exposures: &Running, turn: &Turn) -> f64 {
        let Turn { before, after } = self.near(turn);
        let at_once = |periods: &Range<usize>| {
            exposures.over(periods) / periods.len().max(slack(self.tokens.len())) as f64
        };
        step.abs() * at_once(&before).min(at_once(&after))
    }

    /// Of words that each have a step in one direction, the largest ones that the whole text bears out from the start.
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
        let at_once = self.clip(turn, self.reach, slack(self.tokens.len()));
        let is_visible = |&word: &usize| {
            let series = self.written(word);
            let growths = [series.growth(turn), series.growth(&at_once)];
            growths.iter().all(|&growth| if is_rise { growth >= VISIBLE } else { growth <= 1.0 / VISIBLE })
        };
        largest.into_iter().filter(is_visible).take(NAMED).collect()
    }
}
