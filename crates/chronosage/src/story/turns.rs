//! Topics that changed their words: at a turning point, or one word for another.

use super::finding::{Finding, StoryKind};
use super::prose;
use super::scene::Scene;
use crate::history::{Era, Replacement, Track, Turn};
use crate::math::best;
use crate::model::Tracked;

/// A turn weighs what this many words move. The rest is drift, of which no sentence tells.
const WEIGHED: usize = 20;

/// Of a topic, or of the whole text.
pub fn turning_points(scene: &Scene, topic: Option<usize>, tracks: &[Track], eras: &[Era]) -> Vec<Finding> {
    let turn = |[before, after]: &[Era; 2]| {
        after.evidence.map(|_| Turn { before: before.periods.clone(), after: after.periods.clone() })
    };
    eras.array_windows()
        .filter_map(turn)
        .filter_map(|turn| turning_point(scene, topic, tracks, &scene.near(&turn)))
        .collect()
}

fn turning_point(scene: &Scene, topic: Option<usize>, tracks: &[Track], turn: &Turn) -> Option<Finding> {
    let model = scene.model;
    let steps = |turn| tracks.iter().map(move |track| (track.word, scene.weigh(&track.series, turn)));
    let new = scene.leading(steps(turn), turn, true);
    let old = scene.leading(steps(turn), turn, false);
    let part = |words: &[usize], periods| {
        let named = tracks.iter().filter(|track| words.contains(&track.word));
        let rate = |track: &Track| {
            if topic.is_some() { track.series.rate(periods) } else { scene.written(track.word).rate(periods) }
        };
        prose::percent(named.map(rate).sum())
    };
    let in_full = |way: &str, words: &[usize]| {
        format!(
            "{way} {}, from {} of its words {} to {} {}",
            prose::words(model, words),
            part(words, &turn.before),
            prose::span(model, &turn.before),
            part(words, &turn.after),
            prose::span(model, &turn.after),
        )
    };
    let clauses = match (new.is_empty(), old.is_empty()) {
        (true, true) => return None,
        (true, false) => in_full("away from", &old),
        (false, true) => in_full("to", &new),
        (false, false) => format!(
            "{}, and away from {}, from {} to {}",
            in_full("to", &new),
            prose::words(model, &old),
            part(&old, &turn.before),
            part(&old, &turn.after),
        ),
    };
    let subject = topic.map_or("the text as a whole".into(), |topic| prose::topic(model, topic));
    let largest = best(steps(turn).map(|(word, step)| (word, step.abs() as f32)), WEIGHED);
    let period = turn.after.start;
    Some(Finding {
        kind: StoryKind::Turned,
        topic,
        turn: turn.clone(),
        moved: scene.moved(
            largest.iter().map(|entry| f64::from(entry.1) / 2.0).sum(),
            &tracks.first()?.series.exposures,
            turn,
        ),
        rising: new,
        falling: old,
        text: format!("{} {subject} turned {clauses}.", prose::when(model, period)),
    })
}

pub fn replacements(scene: &Scene, tracked: &Tracked) -> Vec<Finding> {
    let track = |word: usize| tracked.tracks.iter().find(|track| track.word == word);
    let own = scene.model.clues.replacements.iter().filter(|pair| pair.topic == tracked.topic);
    let describe = |&Replacement { old, new, .. }| replacement(scene, tracked, track(old)?, track(new)?);
    own.filter_map(describe).collect()
}

fn replacement(scene: &Scene, tracked: &Tracked, old: &Track, new: &Track) -> Option<Finding> {
    let model = scene.model;
    let start = old.fall()?.before.start.min(new.period().checked_sub(1)?);
    let turn = scene.near(&Turn::at(new.period(), &(start..new.onset.after.end)));
    let [olds, news] = [old, new].map(|track| scene.written(track.word));
    let is_overtaken =
        olds.rate(&turn.before) > news.rate(&turn.before) && news.rate(&turn.after) > olds.rate(&turn.after);
    let text = format!(
        "{} {} took the place of {} in {}. In the whole text it had {} against {} {}, and then {} against {} {}.",
        prose::when(model, new.period()),
        prose::words(model, &[new.word]),
        prose::words(model, &[old.word]),
        prose::topic(model, tracked.topic),
        prose::uses(news.count(&turn.before)),
        prose::count(olds.count(&turn.before)),
        prose::span(model, &turn.before),
        prose::count(news.count(&turn.after)),
        prose::count(olds.count(&turn.after)),
        prose::span(model, &turn.after),
    );
    is_overtaken.then(|| Finding {
        kind: StoryKind::Replaced,
        topic: Some(tracked.topic),
        turn: turn.clone(),
        moved: scene.moved(
            scene.weigh(&new.series, &turn) - scene.weigh(&old.series, &turn),
            &tracked.sizes,
            &turn,
        ),
        rising: vec![new.word],
        falling: vec![old.word],
        text,
    })
}
