//! A word that changed, and when it did.

use std::ops::Range;

use super::series::{Series, Turn};
use crate::findings::{Direction, Swing};

/// Two moves are at one time if they are within this part of all the periods: a year in a generation.
const SAME_TIME: usize = 24;

pub struct Track {
    pub word: usize,
    pub series: Series,
    /// Whether its first move is upward.
    pub is_rise: bool,
    /// The stretches on each side of that move. The second ends where a peak or a dip is over.
    pub onset: Turn,
}

/// By how many periods two onsets may differ.
pub fn slack(periods: usize) -> usize {
    (periods / SAME_TIME).max(1)
}

impl Track {
    pub fn new(Swing { word, peak, direction }: Swing, series: Series) -> Self {
        let all = series.all();
        let is_rise = matches!(direction, Direction::Rise | Direction::Peak);
        let up_to_peak = 0..peak + 1;
        let past_peak = peak + 1..all.end;
        let cuts = match direction {
            Direction::Rise | Direction::Peak => up_to_peak,
            Direction::Fall => past_peak.clone(),
            Direction::Dip => all.clone(),
        };
        let first_move = |within: &Range<usize>| {
            let cut = series.best_cut(within, cuts.clone(), is_rise);
            cut.or_else(|| series.best_cut(within, all.clone(), is_rise)).unwrap_or(peak)
        };
        let rest = first_move(&all)..all.end;
        let back = match direction {
            Direction::Peak => series.best_cut(&rest, past_peak, false),
            Direction::Dip => series.best_cut(&rest, all.clone(), true),
            Direction::Rise | Direction::Fall => None,
        };
        let within = 0..back.unwrap_or(all.end);
        let cut = if back.is_some() { first_move(&within) } else { rest.start };
        let onset = Turn::at(cut.min(within.end - 1), &within);
        Self { word, series, is_rise, onset }
    }

    /// The first period after its first move.
    pub fn period(&self) -> usize {
        self.onset.after.start
    }

    /// The tokens that would have to cross that move for the rate to be the same on both sides.
    pub fn moved(&self) -> f64 {
        let Turn { before, after } = &self.onset;
        let expected = self.series.rate(&(before.start..after.end)) * self.series.exposures.over(after);
        (self.series.count(after) - expected).abs()
    }

    /// The stretches on each side of its fall, if it has one.
    pub fn fall(&self) -> Option<Turn> {
        let rest = self.period()..self.series.all().end;
        match self.is_rise {
            true => (self.onset.after != rest).then(|| Turn::at(self.onset.after.end, &rest)),
            false => Some(self.onset.clone()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::series::among_thousands;
    use super::*;

    fn onset(direction: Direction, peak: usize, counts: [u8; 10]) -> Range<usize> {
        Track::new(Swing { word: 0, peak, direction }, among_thousands(&counts.map(f32::from))).onset.after
    }

    #[test]
    fn the_onset_is_the_first_period_after_the_move_wherever_the_peak_lies() {
        assert_eq!(onset(Direction::Rise, 8, [1, 0, 2, 1, 20, 25, 19, 22, 31, 24]), 4..10);
        assert_eq!(onset(Direction::Fall, 0, [31, 20, 25, 19, 22, 24, 23, 2, 0, 1]), 7..10);
        assert_eq!(onset(Direction::Peak, 4, [3, 2, 3, 30, 40, 2, 0, 0, 0, 0]), 3..5);
        assert_eq!(onset(Direction::Dip, 9, [20, 22, 1, 0, 2, 1, 25, 21, 19, 30]), 2..6);
    }
}
