//! A topic's life, cut where its words turn.
//!
//! Only words that changed take part, so a topic in which none did has no turning point.

use std::ops::Range;

use super::cuts::Search;
use super::series::{Series, Turn};
use super::track::Track;
use crate::math::scalar::ln;
use crate::math::{Running, best};

/// The words that move the most text. The others would add little but noise and time.
const MOST_WORDS: usize = 150;
/// A cut must account for this part of all the topic's change. Steady drift then has four eras at most.
const LEAST_PART: f64 = 0.05;
/// In nats, beyond one for each word and the choice of a period: odds of twenty to one.
const LEAST_EVIDENCE: f64 = 3.0;
/// Of the topic's tokens, which must pass from some words to others.
const LEAST_MOVED: f64 = 0.005;
/// A word sets an era apart if it is this much commoner there than in the others.
const APART: f64 = 1.5;

#[derive(Clone, Debug, PartialEq)]
pub struct Era {
    /// It starts and ends with text.
    pub periods: Range<usize>,
    /// For the turning point that opens it, if one does: the log likelihood ratio beyond what chance gives.
    pub evidence: Option<f64>,
}

/// `sizes` are the topic's tokens where it is present.
pub fn eras(tracks: &[Track], sizes: &Running, life: &[bool]) -> Vec<Era> {
    let by_size = best(tracks.iter().map(|track| track.moved() as f32).enumerate(), MOST_WORDS);
    let series: Vec<&Series> = by_size.iter().map(|&(place, _)| &tracks[place].series).collect();
    let searches: Vec<Search> = presences(life).map(|span| Search::new(&series, sizes, &span)).collect();
    let variation: f64 = searches.iter().map(Search::variation).sum();
    let by_chance = series.len() as f64 + ln(life.len() as f64) + LEAST_EVIDENCE;
    let penalty = by_chance.max(LEAST_PART * variation);

    let mut eras = Vec::new();
    for search in searches {
        let stretches = join_slight_turns(search.stretches(penalty), &series);
        for (place, stretch) in stretches.iter().enumerate() {
            let evidence = place.checked_sub(1).map(|earlier| {
                let turn = Turn { before: stretches[earlier].clone(), after: stretch.clone() };
                series.iter().map(|one| one.gain(&turn) - 0.5).sum()
            });
            let last = stretch.clone().rfind(|&period| sizes.at(period) > 0.0).unwrap_or(stretch.start);
            eras.push(Era { periods: stretch.start..last + 1, evidence });
        }
    }
    eras
}

/// The runs of periods in which a topic is present.
fn presences(life: &[bool]) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    life.chunk_by(|a, b| a == b).filter_map(move |run| {
        end += run.len();
        run[0].then(|| end - run.len()..end)
    })
}

/// Takes out the cuts that move too little, the slightest first.
fn join_slight_turns(mut stretches: Vec<Range<usize>>, series: &[&Series]) -> Vec<Range<usize>> {
    let moved = |[before, after]: &[Range<usize>; 2]| {
        let turn = Turn { before: before.clone(), after: after.clone() };
        let steps = || series.iter().map(|one| one.step(&turn));
        let gained: f64 = steps().map(|step| step.max(0.0)).sum();
        let lost: f64 = steps().map(|step| (-step).max(0.0)).sum();
        gained.max(lost)
    };
    while let Some((place, least)) =
        stretches.array_windows().map(moved).enumerate().min_by(|a, b| a.1.total_cmp(&b.1))
        && least < LEAST_MOVED
    {
        stretches[place].end = stretches.remove(place + 1).end;
    }
    stretches
}

impl Era {
    /// The words that set it apart from the rest of its topic's life, best first.
    pub fn words(&self, tracks: &[Track], top: usize) -> Vec<usize> {
        let score = |Track { word, series, .. }: &Track| {
            let count = series.count(&self.periods);
            let other_text = series.exposures.total() - series.exposures.over(&self.periods);
            let other_rate = (series.count(&series.all()) - count + 0.5) / other_text;
            let lift = series.rate(&self.periods) / other_rate;
            (lift >= APART).then(|| (*word, (count * ln(lift)) as f32))
        };
        best(tracks.iter().filter_map(score), top).into_iter().map(|entry| entry.0).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::super::series::among_thousands;
    use super::*;
    use crate::findings::{Direction, Swing};

    /// Of a topic in which one word has this count in each of a hundred periods, and another has the rest of 100.
    fn eras_of(count: impl Fn(usize) -> f32, life: &[bool]) -> (Vec<Era>, [Track; 2]) {
        let track = |word: usize, counts: Vec<f32>| {
            Track::new(Swing { word, peak: 50, direction: Direction::Peak }, among_thousands(&counts))
        };
        let tracks = [
            track(0, (0..100).map(&count).collect()),
            track(1, (0..100).map(|at| 100.0 - count(at)).collect()),
        ];
        (eras(&tracks, &tracks[0].series.exposures, life), tracks)
    }

    #[test]
    fn a_steady_drift_has_a_few_eras_however_strong_it_is() {
        assert!((2..=4).contains(&eras_of(|period| period as f32, &[true; 100]).0.len()));
    }

    #[test]
    fn eras_end_at_turns_and_where_the_topic_is_absent() {
        let life: Vec<bool> = (0..100).map(|period| !(70..80).contains(&period)).collect();
        let (eras, tracks) = eras_of(|period| if period < 31 { 90.0 } else { 5.0 }, &life);
        let found: Vec<_> = eras.iter().map(|era| (era.periods.clone(), era.evidence.is_some())).collect();
        assert_eq!(found, [(0..31, false), (31..70, true), (80..100, false)]);
        assert_eq!([eras[0].words(&tracks, 5), eras[1].words(&tracks, 5)], [[0], [1]]);
    }

    #[test]
    fn a_sure_move_of_next_to_no_text_is_no_turning_point() {
        assert_eq!(eras_of(|period| if period < 50 { 4.0 } else { 0.0 }, &[true; 100]).0.len(), 1);
    }
}
