//! Words that rose or fell together, as they can be counted in the whole text.

use std::ops::Range;

use super::finding::{Finding, StoryKind, one_way};
use super::prose;
use super::scene::Scene;
use crate::history::{Series, Track, Turn, events};
use crate::math::best;

/// The named words must move this many times over, within the reach of their onset.
const SHARP: f64 = 3.0;

/// An event weighs what this many of its words move. Slow drift gathers long tails of words.
const WEIGHED: usize = 10;

/// A topic's smaller events are too small for any story.
const MOST_EVENTS: usize = 24;

pub fn in_topic(scene: &Scene, tracks: &[Track]) -> Vec<Finding> {
    events(tracks).iter().take(MOST_EVENTS).filter_map(|event| describe(scene, tracks, event)).collect()
}

/// In the whole text, all that starts at one time is taken together. The words of a crisis each fade at their own pace.
pub fn in_all_topics(scene: &Scene, tracks: &[Track]) -> Vec<Finding> {
    let time = |&place: &usize| (tracks[place].is_rise, tracks[place].period() / scene.moment());
    let weights =
        tracks.iter().map(|track| scene.weigh(&track.series, &scene.near(&track.onset)).abs() as f32);
    let mut places: Vec<usize> =
        best(weights.enumerate(), usize::MAX).into_iter().map(|entry| entry.0).collect();
    places.sort_by_key(time);
    places.chunk_by(|a, b| time(a) == time(b)).filter_map(|event| describe(scene, tracks, event)).collect()
}

/// `event` has the places of some tracks, the chief one first.
fn describe(scene: &Scene, tracks: &[Track], event: &[usize]) -> Option<Finding> {
    let model = scene.model;
    let chief = &tracks[event[0]];
    let turn = scene.even(&chief.onset, chief.is_rise);
    let steps = || event.iter().map(|&place| (tracks[place].word, scene.weigh(&tracks[place].series, &turn)));
    let words = scene.leading(steps(), &turn, chief.is_rise);
    let series: Vec<Series> = words.iter().map(|&word| scene.written(word)).collect();
    let count = |periods| series.iter().map(|one| one.count(periods)).sum::<f64>();
    let rate = |periods| series.iter().map(|one| one.rate(periods)).sum::<f64>();
    let Turn { before, after } = &turn;
    let (low, high) = if chief.is_rise { (before, after) } else { (after, before) };
    if before.is_empty() || rate(high) <= SHARP * rate(low) {
        return None;
    }
    let kind = if chief.is_rise { StoryKind::Surged } else { StoryKind::Dwindled };
    let topic = main_topic(scene, &words, high);
    let text = format!(
        "{} {} {kind}{}, from {} of the text {} to {} {}: {}, then {}.",
        prose::when(model, after.start),
        prose::words(model, &words),
        topic.map_or_default(|topic| format!(", mostly in {}", prose::topic(model, topic))),
        prose::percent(rate(before)),
        prose::span(model, before),
        prose::percent(rate(after)),
        prose::span(model, after),
        prose::uses(count(before)),
        prose::count(count(after)),
    );
    let moved = scene.moved(steps().take(WEIGHED).map(|entry| entry.1).sum(), &chief.series.exposures, &turn);
    let (rising, falling) = one_way(words, chief.is_rise);
    Some(Finding { kind, topic, turn, moved, rising, falling, text })
}

/// The one that has over half of the words' uses in these periods.
fn main_topic(scene: &Scene, words: &[usize], periods: &Range<usize>) -> Option<usize> {
    let by_word: Vec<Vec<f32>> =
        words.iter().map(|&word| scene.model.word_topics_in(word, periods)).collect();
    let counts =
        (0..scene.model.topic_count()).map(|topic| (topic, by_word.iter().map(|counts| counts[topic]).sum()));
    let uses: f32 = by_word.iter().flatten().sum();
    let (topic, count) = best(counts, 1).pop()?;
    (2.0 * count > uses).then_some(topic)
}
