//! Words that rose or fell together, as they can be counted in the whole text.

use std::ops::Range;

use super::finding::{Finding, StoryKind};
use super::prose;
use super::scene::Scene;
use crate::history::{Series, Track, Turn, events};
use crate::math::best;
use crate::model::Tracked;

/// The named words must move this many times over, within the reach of their onset.
const SHARP: f64 = 3.0;
/// A topic's later events are too small for any story.
const MOST_EVENTS: usize = 24;

/// Such words as "crisis", which no one topic has.
pub fn in_all_topics(scene: &Scene) -> Vec<Finding> {
    let swings = scene.model.findings.common_swings.iter();
    let tracks: Vec<Track> = swings.map(|&swing| Track::new(swing, scene.series(swing.word))).collect();
    events(&tracks).iter().filter_map(|event| describe(scene, &tracks, event)).collect()
}

pub fn in_topic(scene: &Scene, tracked: &Tracked) -> Vec<Finding> {
    let events = events(&tracked.tracks);
    let found = events.iter().take(MOST_EVENTS).filter_map(|event| describe(scene, &tracked.tracks, event));
    found.collect()
}

fn describe(scene: &Scene, tracks: &[Track], event: &[usize]) -> Option<Finding> {
    let model = scene.model;
    let chief = &tracks[event[0]];
    let turn = scene.near(&chief.onset);
    let steps = || event.iter().map(|&place| (tracks[place].word, tracks[place].series.step(&turn)));
    let words = scene.leading(steps(), &turn, chief.is_rise);
    let series: Vec<Series> = words.iter().map(|&word| scene.series(word)).collect();
    let count = |periods| series.iter().map(|one| one.count(periods)).sum::<f64>();
    let rate = |periods| series.iter().map(|one| one.rate(periods)).sum::<f64>();
    let Turn { before, after } = &turn;
    let (low, high) = if chief.is_rise { (before, after) } else { (after, before) };
    if before.is_empty() || rate(high) <= SHARP * rate(low) {
        return None;
    }
    let kind = if chief.is_rise { StoryKind::Surged } else { StoryKind::Dwindled };
    let topic = main_topic(scene, &words, high, count(high));
    let text = format!(
        "{} {} {kind}{}, from {} {} to {} {}, or from {} of the text to {}.",
        prose::when(model, after.start),
        prose::words(model, &words),
        topic.map_or_default(|topic| format!(", mostly in {}", prose::topic(model, topic))),
        prose::uses(count(before)),
        prose::span(model, before),
        prose::count(count(after)),
        prose::span(model, after),
        prose::percent(rate(before)),
        prose::percent(rate(after)),
    );
    let moved = scene.moved(steps().map(|entry| entry.1).sum(), &chief.series.exposures, &turn);
    Some(Finding { kind, topic, period: after.start, moved, words, text })
}

/// The one that has over half of the words' `uses` in these periods.
fn main_topic(scene: &Scene, words: &[usize], periods: &Range<usize>, uses: f64) -> Option<usize> {
    let by_word: Vec<Vec<f32>> =
        words.iter().map(|&word| scene.model.word_topics_in(word, periods)).collect();
    let counts =
        (0..scene.model.topic_count()).map(|topic| (topic, by_word.iter().map(|counts| counts[topic]).sum()));
    let (topic, count) = best(counts, 1).pop()?;
    (2.0 * f64::from(count) > uses).then_some(topic)
}
