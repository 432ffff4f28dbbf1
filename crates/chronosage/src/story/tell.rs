//! From a model to its story.

use std::ops::Range;

use super::choose::choose;
use super::finding::Finding;
use super::scene::Scene;
use super::turns::{replacements, turning_points};
use super::{shares, surges};
use crate::history::{Track, eras};
use crate::model::Model;

/// As many as a reader takes in.
pub const FINDINGS: usize = 12;
pub const NOTHING: &str =
    "Nothing was found: no topic or word made a move that is both sharp and beyond chance.";

/// The findings that matter most in these periods, of one topic or of all.
pub fn tell(model: &Model, topic: Option<usize>, periods: &Range<usize>, most: usize) -> Vec<Finding> {
    let scene = Scene::new(model);
    let mut found = in_all_topics(&scene);
    for topic in topic.map_or(0..model.topic_count(), |topic| topic..topic + 1) {
        if model.header.record.unsupported.contains(&topic) {
            continue;
        }
        let tracked = model.tracked(topic);
        found.extend(shares::moves(&scene, &tracked));
        found.extend(turning_points(&scene, Some(topic), &tracked.tracks, &model.eras_of(&tracked)));
        found.extend(replacements(&scene, &tracked));
        found.extend(surges::in_topic(&scene, &tracked.tracks));
    }
    // One who asks for an unstable topic by its number still gets its story.
    found.retain(|finding| {
        topic.is_some() || !finding.topic.is_some_and(|own| model.header.record.is_unstable(own))
    });
    found
        .retain(|finding| periods.contains(&finding.period()) && (topic.is_none() || finding.topic == topic));
    choose(found, most, model.grid().periods())
}

/// From such words as "crisis", which no one topic has.
fn in_all_topics(scene: &Scene) -> Vec<Finding> {
    let swings = scene.model.findings.common_swings.iter();
    let tracks: Vec<Track> = swings.map(|&swing| Track::new(swing, scene.series(swing.word))).collect();
    let eras = eras(&tracks, &scene.tokens, &vec![true; scene.tokens.len()]);
    [turning_points(scene, None, &tracks, &eras), surges::in_all_topics(scene, &tracks)].concat()
}
