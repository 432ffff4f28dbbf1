//! The few findings that matter most, spread over topics, times and kinds.

use super::finding::{Finding, StoryKind};
use crate::history::slack;

/// What is left of a finding's weight for each chosen one that has its topic, its time or its kind.
const SAME_TOPIC: f64 = 0.5;
const SAME_TIME: f64 = 0.7;
const SAME_KIND: f64 = 0.6;

pub fn choose(found: Vec<Finding>, most: usize, periods: usize) -> Vec<Finding> {
    let weigh = |finding: Finding| (finding.moved * interest(finding.kind), finding);
    let mut waiting: Vec<(f64, Finding)> = found.into_iter().map(weigh).collect();
    let mut chosen = Vec::new();
    while chosen.len() < most
        && let Some(heaviest) = (0..waiting.len()).max_by(|&a, &b| waiting[a].0.total_cmp(&waiting[b].0))
    {
        let (_, next) = waiting.remove(heaviest);
        waiting.retain_mut(|(weight, other)| {
            let is_same_topic = subject(other).is_some_and(|topic| Some(topic) == subject(&next));
            let is_same_time = other.period().abs_diff(next.period()) <= slack(periods);
            *weight *= if is_same_topic { SAME_TOPIC } else { 1.0 };
            *weight *= if is_same_time { SAME_TIME } else { 1.0 };
            *weight *= if other.kind == next.kind { SAME_KIND } else { 1.0 };
            !repeats(other, &next, is_same_time)
        });
        chosen.push(next);
    }
    chosen
}

/// A topic, or the text as a whole. Words that no topic has most of are no subject.
fn subject(finding: &Finding) -> Option<Option<usize>> {
    (finding.topic.is_some() || finding.kind == StoryKind::Turned).then_some(finding.topic)
}

/// Shares add up to one, so that a fall is often only the other side of something else's rise.
fn interest(kind: StoryKind) -> f64 {
    match kind {
        StoryKind::Shrank | StoryKind::Dwindled => 0.3,
        _ => 1.0,
    }
}

/// Whether a finding tells the same thing again: by its chief word, by most of its words, or by any at the same time.
fn repeats(one: &Finding, told: &Finding, is_same_time: bool) -> bool {
    let shared = one.words().filter(|&word| told.words().any(|other| other == word)).count();
    shared > 0
        && (is_same_time || 2 * shared > one.words().count() || one.words().next() == told.words().next())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::history::Turn;

    #[test]
    fn the_story_is_spread_out_and_tells_nothing_twice() {
        let finding = |(topic, period, moved, word): (usize, usize, f64, usize)| Finding {
            kind: StoryKind::Surged,
            topic: Some(topic),
            turn: Turn::at(period, &(0..20)),
            moved,
            rising: vec![word],
            falling: Vec::new(),
            text: String::new(),
        };
        let found = [(0, 5, 100.0, 1), (1, 5, 99.0, 1), (0, 5, 90.0, 2), (2, 15, 50.0, 3)].map(finding);
        let chosen: Vec<f64> = choose(found.into(), 9, 20).iter().map(|finding| finding.moved).collect();
        assert_eq!(chosen, [100.0, 50.0, 90.0]);
    }
}
