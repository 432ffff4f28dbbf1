//! The best cuts through several series at once, by penalised likelihood.

use std::ops::Range;

use super::series::{Series, Turn};
use crate::math::Running;

/// With more periods than this, cuts are sought between blocks of them, and then moved to the best period.
const MOST_BLOCKS: usize = 64;

/// The bounds of at most about [`MOST_BLOCKS`] stretches of `span` that have text.
pub fn blocks(exposures: &Running, span: &Range<usize>) -> Vec<usize> {
    let used: Vec<usize> = span.clone().filter(|&period| exposures.at(period) > 0.0).collect();
    let starts = used.iter().copied().step_by(used.len().div_ceil(MOST_BLOCKS).max(1));
    starts.chain(used.last().map(|last| last + 1)).collect()
}

pub struct Search<'a> {
    series: &'a [&'a Series],
    bounds: Vec<usize>,
    /// For each bound, the fit of the stretch up to it from each earlier one.
    fits: Vec<Vec<f64>>,
}

impl<'a> Search<'a> {
    pub fn new(series: &'a [&'a Series], exposures: &Running, span: &Range<usize>) -> Self {
        let bounds = blocks(exposures, span);
        let up_to = |end: usize| bounds[..end].iter().map(|&start| fit(series, start..bounds[end])).collect();
        let fits = (0..bounds.len()).map(up_to).collect();
        Self { series, bounds, fits }
    }

    /// What a cut at every bound gains, beyond the half a nat that chance gives each series at each.
    pub fn variation(&self) -> f64 {
        let whole = self.fits.last().and_then(|fits| fits.first()).copied().unwrap_or(0.0);
        let finest: f64 = self.fits.iter().filter_map(|fits| fits.last()).sum();
        finest - whole - 0.5 * (self.series.len() * self.bounds.len().saturating_sub(2)) as f64
    }

    /// The likeliest stretches, if each cut costs this much. They reach from the first text to the last.
    pub fn stretches(&self, penalty: f64) -> Vec<Range<usize>> {
        // For each bound: the best score up to it, and where the last stretch of that starts.
        let mut best = vec![(0.0, 0)];
        for fits in self.fits.iter().skip(1) {
            let ways = fits.iter().zip(&best).enumerate();
            let scored = ways.map(|(start, (fit, earlier))| (earlier.0 + fit - penalty, start));
            best.extend(scored.max_by(|a: &(f64, usize), b| a.0.total_cmp(&b.0)));
        }
        let back =
            std::iter::successors(self.bounds.len().checked_sub(1), |&at| (at > 0).then(|| best[at].1));
        let mut chosen: Vec<usize> = back.collect();
        chosen.reverse();
        let mut cuts: Vec<usize> = chosen.iter().map(|&at| self.bounds[at]).collect();
        for place in 1..cuts.len().saturating_sub(1) {
            let near =
                self.bounds[chosen[place] - 1].max(cuts[place - 1]) + 1..self.bounds[chosen[place] + 1];
            cuts[place] = self.refine(near, &(cuts[place - 1]..cuts[place + 1])).unwrap_or(cuts[place]);
        }
        cuts.array_windows().map(|&[start, end]| start..end).collect()
    }

    fn refine(&self, cuts: Range<usize>, within: &Range<usize>) -> Option<usize> {
        let exposures = &self.series.first()?.exposures;
        let score = |cut: usize| {
            let Turn { before, after } = Turn::at(cut, within);
            (cut, fit(self.series, before) + fit(self.series, after))
        };
        let scored = cuts.filter(|&cut| exposures.at(cut) > 0.0).map(score);
        scored.max_by(|a, b| a.1.total_cmp(&b.1)).map(|best| best.0)
    }
}

fn fit(series: &[&Series], periods: Range<usize>) -> f64 {
    series.iter().map(|one| one.fit(&periods)).sum()
}

#[cfg(test)]
mod tests {
    use super::super::series::among_thousands;
    use super::*;
    use crate::math::random::Stream;
    use crate::testing::assignments;

    #[test]
    fn the_cuts_are_the_best_of_all_that_there_are() {
        let mut stream = Stream::new(3, 0);
        for _ in 0..20 {
            let counts = [(); 3].map(|()| [(); 9].map(|()| stream.below(30) as f32));
            let score = |bounds: &[usize]| {
                let likelihood = |counts: &[f32]| {
                    let mean = f64::from(counts.iter().sum::<f32>()) / counts.len() as f64;
                    counts.iter().map(|&count| f64::from(count) * mean.max(1e-9).ln() - mean).sum::<f64>()
                };
                let stretch = |ends: &[usize]| {
                    counts.iter().map(|counts| likelihood(&counts[ends[0]..ends[1]])).sum::<f64>() - 6.0
                };
                bounds.windows(2).map(stretch).sum::<f64>()
            };
            let bounds_of =
                |cuts: Vec<usize>| Vec::from_iter((0..=9).filter(|&at| at % 9 == 0 || cuts[at - 1] == 1));
            let best = assignments(8, 2).map(bounds_of).max_by(|a, b| score(a).total_cmp(&score(b))).unwrap();
            let series = counts.map(|counts| among_thousands(&counts));
            let found = Search::new(&series.each_ref(), &series[0].exposures, &(0..9)).stretches(6.0);
            assert_eq!(Vec::from_iter(found.iter().map(|stretch| stretch.start).chain([9])), best);
        }
    }

    #[test]
    fn among_many_periods_a_cut_is_found_to_the_period() {
        let counts: Vec<f32> = (0..1000).map(|period| if period < 437 { 5.0 } else { 9.0 }).collect();
        let series = among_thousands(&counts);
        assert_eq!(
            Search::new(&[&series], &series.exposures, &(0..1000)).stretches(20.0),
            [0..437, 437..1000]
        );
    }
}
