//! From a model to its story.

use std::ops::Range;

use super::choose::choose;
use super::finding::Finding;
use super::scene::Scene;
use super::{shares, surges, turns};
use crate::model::Model;

/// The findings that matter most in these periods, of one topic or of all.
pub fn tell(model: &Model, topic: Option<usize>, periods: &Range<usize>, most: usize) -> Vec<Finding> {
    let scene = Scene::new(model);
    let mut found = surges::in_all_topics(&scene);
    for topic in topic.map_or(0..model.topic_count(), |topic| topic..topic + 1) {
        let tracked = model.tracked(topic);
        found.extend(shares::moves(&scene, &tracked));
        found.extend(turns::turning_points(&scene, &tracked));
        found.extend(turns::replacements(&scene, &tracked));
        found.extend(surges::in_topic(&scene, &tracked));
    }
    found.retain(|finding| periods.contains(&finding.period) && (topic.is_none() || finding.topic == topic));
    choose(found, most, model.grid().periods())
}
