//! Words that move together.

use super::cuts::blocks;
use super::track::{Track, slack};
use crate::math::best;

/// The correlation of two courses that are one event's. Words of one name or phrase are above it, and two that only
/// rise in the same year mostly below.
const ALIKE: f32 = 0.8;

/// Each event's tracks, by their places. Events, and the tracks in each, are in order of the text that they moved.
///
/// A word joins the event of the larger word that it is most like. It must also be like that event's first word, or a
/// chain of words could lead anywhere.
pub fn events(tracks: &[Track]) -> Vec<Vec<usize>> {
    let Some(first) = tracks.first() else { return Vec::new() };
    let all = first.series.all();
    let bounds = blocks(&first.series.exposures, &all);
    let courses: Vec<Vec<f32>> = tracks.iter().map(|track| course(track, &bounds)).collect();
    let likeness = |a: usize, b: usize| courses[a].iter().zip(&courses[b]).map(|(a, b)| a * b).sum::<f32>();
    let mut events: Vec<Vec<usize>> = Vec::new();
    let mut event_of = vec![0; tracks.len()];
    // The larger tracks, by their onset.
    let mut placed = vec![Vec::new(); all.end];
    for (place, _) in best(tracks.iter().map(|track| track.moved() as f32).enumerate(), usize::MAX) {
        let track = &tracks[place];
        let near =
            track.period().saturating_sub(slack(all.end))..all.end.min(track.period() + slack(all.end) + 1);
        let others =
            placed[near].iter().flatten().filter(|&&other: &&usize| tracks[other].is_rise == track.is_rise);
        let nearest = best(others.map(|&other| (other, likeness(place, other))), 1).pop();
        let joined = nearest
            .filter(|&(other, alike)| alike.midpoint(likeness(place, events[event_of[other]][0])) >= ALIKE);
        event_of[place] = joined.map_or(events.len(), |(other, _)| event_of[other]);
        events.resize(events.len().max(event_of[place] + 1), Vec::new());
        events[event_of[place]].push(place);
        placed[track.period()].push(place);
    }
    events
}

/// How the counts depart from a constant rate, as a vector of length 1. Square roots give each block the same noise.
fn course(Track { series, .. }: &Track, bounds: &[usize]) -> Vec<f32> {
    let roots = |&[start, end]: &[usize; 2]| {
        (series.count(&(start..end)).sqrt(), series.exposures.over(&(start..end)).sqrt())
    };
    let roots: Vec<(f64, f64)> = bounds.array_windows().map(roots).collect();
    let level = roots.iter().map(|(count, size)| count * size).sum::<f64>() / series.exposures.total();
    let departures = || roots.iter().map(|(count, size)| count - level * size);
    let length = departures().map(|departure| departure * departure).sum::<f64>().sqrt().max(1e-9);
    departures().map(|departure| (departure / length) as f32).collect()
}

#[cfg(test)]
mod tests {
    use super::super::series::among_thousands;
    use super::*;
    use crate::findings::Direction::{Fall, Peak, Rise};
    use crate::findings::Swing;

    #[test]
    fn words_share_an_event_if_they_move_at_one_time_and_in_one_way() {
        let tracks = [
            (Peak, 3, [0u8, 0, 0, 21, 9, 0, 1, 0, 0, 0]),
            (Rise, 9, [0, 1, 0, 50, 55, 48, 52, 60, 55, 61]),
            (Peak, 3, [1, 0, 0, 60, 31, 2, 0, 1, 0, 0]),
            (Fall, 0, [9, 8, 9, 0, 0, 0, 0, 0, 0, 0]),
            (Peak, 7, [0, 0, 0, 0, 0, 0, 0, 11, 5, 0]),
        ];
        let tracks = tracks.map(|(direction, peak, counts)| {
            Track::new(Swing { word: 0, peak, direction }, among_thousands(&counts.map(f32::from)))
        });
        assert_eq!(events(&tracks), [vec![1], vec![2, 0], vec![3], vec![4]]);
    }
}
