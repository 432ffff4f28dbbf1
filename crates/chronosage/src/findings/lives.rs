//! Where each topic is present.
//!
//! A topic whose subject is absent keeps about a tenth of its share, in scraps of documents about other things, and its
//! words there are whatever lies near. So it is absent where it is both far smaller than usual and more scattered.

use std::ops::Range;

use crate::corpus::Slots;
use crate::counts::Counts;
use crate::math::Running;

/// Of its usual share of text in documents of its own. Where a subject is wholly absent it is from a twentieth to a third.
const SMALL: f64 = 0.35;
/// Of its usual share of the documents that it is in. A subject that is only rare still fills its documents.
const SCATTERED: f64 = 0.85;
/// Of an average topic's share. Scraps seldom add up to so much.
const LARGE: f64 = 0.75;
/// Of its usual share of the documents that it is in. Below it, a topic is scraps however many they are.
const IN_SCRAPS: f64 = 0.7;
/// A period is judged with its neighbours until a topic of usual size would fill this many documents there.
const DOCUMENTS: f64 = 20.0;

/// Topics x periods.
pub fn lives(counts: &Counts, series: Slots) -> Vec<Vec<bool>> {
    let Counts { statistics, spread, .. } = counts;
    let tokens = Running::new(series.indexes().map(|slot| statistics.sizes.values(slot).iter().sum()));
    let document_length = statistics.length_squares / statistics.tokens();
    let life = |topic: usize| {
        let sizes = Running::new(series.indexes().map(|slot| statistics.sizes.values(slot)[topic]));
        let own = Running::new(series.indexes().map(|slot| spread.own_sizes.values(slot)[topic]));
        life(&tokens, &sizes, &own, document_length, LARGE / statistics.grid.topics() as f64)
    };
    (0..statistics.grid.topics()).map(life).collect()
}

/// With a share of `large` it can be present however much larger it is at other times.
fn life(tokens: &Running, sizes: &Running, own: &Running, document_length: f64, large: f64) -> Vec<bool> {
    let all = 0..tokens.len();
    let enough = DOCUMENTS * document_length * tokens.over(&all) / sizes.over(&all);
    let windows: Vec<Range<usize>> = all.clone().map(|period| window(tokens, period, enough)).collect();
    let share = |window: &Range<usize>| own.over(window) / tokens.over(window).max(1.0);
    // As the topic's own tokens see it, so that a long absence does not make itself the usual thing.
    let weighted = |(period, window): (usize, &Range<usize>)| own.over(&(period..period + 1)) * share(window);
    let usual_share = windows.iter().enumerate().map(weighted).sum::<f64>() / own.over(&all);
    let usual_fill = own.over(&all) / sizes.over(&all);
    let is_absent = |window: &Range<usize>| {
        share(window) < SMALL * usual_share && own.over(window) <= SCATTERED * usual_fill * sizes.over(window)
    };
    let is_large = |period: usize| {
        let least = (large * tokens.at(period)).max(DOCUMENTS / 2.0 * document_length);
        sizes.at(period) >= least && own.at(period) >= IN_SCRAPS * usual_fill * sizes.at(period)
    };
    let is_present = |(period, window): (usize, &Range<usize>)| is_large(period) || !is_absent(window);
    let mut life = without_flickers(windows.iter().enumerate().map(is_present).collect());
    // A window lends a life to the periods just outside it, so those at its edges must also pass alone.
    let steps = || (1..life.len()).map(|period| (period - 1, period));
    let outwards: Vec<(usize, usize)> = steps().chain(steps().rev().map(|(from, to)| (to, from))).collect();
    for (from, to) in outwards {
        life[to] &= life[from] || is_present((to, &(to..to + 1)));
    }
    life
}

/// A topic does not leave for a single period.
fn without_flickers(mut life: Vec<bool>) -> Vec<bool> {
    for period in 1..life.len().saturating_sub(1) {
        life[period] |= life[period - 1] && life[period + 1];
    }
    life
}

/// Periods around one that hold this many tokens, or all of them. It widens by half at a time.
fn window(tokens: &Running, period: usize, enough: f64) -> Range<usize> {
    let mut reach = 0;
    loop {
        let window = period.saturating_sub(reach)..tokens.len().min(period + reach + 1);
        if tokens.over(&window) >= enough || window.len() == tokens.len() {
            return window;
        }
        reach += 1 + reach / 2;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A topic with a tenth of the text, in documents that it fills to 0.7, until it has this share and this fill.
    fn after_a_fall(share: f32, fill: f32, tokens: f32) -> Vec<bool> {
        let size = move |period: usize| tokens * if period < 20 { 0.1 } else { share };
        let own = (0..40).map(|period| size(period) * if period < 20 { 0.7 } else { fill });
        life(&Running::new([tokens; 40]), &Running::new((0..40).map(size)), &Running::new(own), 20.0, 0.025)
    }

    #[test]
    fn a_topic_is_absent_where_it_is_small_and_scattered_and_not_where_it_is_only_one_of_those() {
        assert_eq!(after_a_fall(0.012, 0.35, 1e4), [[true; 20], [false; 20]].concat());
        assert_eq!(after_a_fall(0.012, 0.7, 1e4), [true; 40]);
        assert_eq!(after_a_fall(0.08, 0.35, 1e4), [true; 40]);
    }

    #[test]
    fn a_topic_that_is_still_large_is_absent_only_if_it_is_all_scraps() {
        assert_eq!(after_a_fall(0.026, 0.52, 1e4), [true; 40]);
        assert_eq!(after_a_fall(0.024, 0.52, 1e4), [[true; 20], [false; 20]].concat());
        assert_eq!(after_a_fall(0.026, 0.35, 1e4), [[true; 20], [false; 20]].concat());
    }

    #[test]
    fn a_gap_of_one_period_is_no_absence() {
        let life = without_flickers([0, 1, 0, 1, 0, 0, 1].map(|flag| flag == 1).into());
        assert_eq!(life, [0, 1, 1, 1, 0, 0, 1].map(|flag| flag == 1));
    }

    #[test]
    fn thin_periods_are_judged_with_their_neighbours() {
        let life = after_a_fall(0.012, 0.35, 500.0);
        assert_eq!(life, [[true; 20], [false; 20]].concat());
        let shares = (0..40).map(|period| if period % 4 == 0 { 200.0 } else { 0.0 });
        let [sizes, own] = [1.0, 0.7].map(|fill| Running::new(shares.clone().map(|size| size * fill)));
        assert_eq!(super::life(&Running::new([500.0; 40]), &sizes, &own, 20.0, 0.09), [true; 40]);
    }
}
