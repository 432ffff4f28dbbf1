//! The words that changed, when they did, and with which others.

use foldhash::HashMap;

use super::row::row;
use super::selection::Selection;
use crate::error::Result;
use crate::findings::{Cause, Direction};
use crate::history::events;
use crate::model::{Model, Tracked};

row! {
    /// A word whose rate within a topic really moves.
    ChangeRow<'a> {
        /// The topic's number.
        topic: usize,
        /// The word.
        word: &'a str,
        /// The period in which the `rate` of [`Model::word`] is highest.
        peak: &'a str,
        /// The natural log of the Bayes factor against a constant rate.
        evidence: f32,
        /// Which way it goes.
        direction: Direction,
        /// That highest `rate` over the lowest.
        size: f32,
        /// The word's expected tokens in the topic.
        count: f32,
        /// The expected share of false ones among the changes that are at least this sure.
        fdr: f32,
        /// The first period after its sharpest move: upward for a rise or a peak, and else downward.
        onset: &'a str,
        /// Words of a topic that move together share this number: the rank of their strongest among all the changes.
        event: usize,
        /// None for a finding. Else `spelling`, or the column whose mix accounts for the move.
        explained_by: Option<&'a str>,
        /// The word whose place it takes.
        replaces: Option<&'a str>,
        /// The word that takes its place.
        replaced_by: Option<&'a str>,
    }
}

/// A change's onset and event.
type Timing = (usize, usize);

impl Model {
    /// The words whose rate within a topic really moves, strongest first, at a false-discovery rate of 5%. Those
    /// that something else explains come last. [`Selection::between`] chooses among them by their onset.
    pub fn changes(&self, selection: Selection) -> Result<Vec<ChangeRow<'_>>> {
        self.require_dates()?;
        let changes = &self.findings.changes;
        let mut timings: Vec<Option<Timing>> = vec![None; changes.len()];
        selection.topics(self)?.for_each(|topic| self.time_changes(&self.tracked(topic), &mut timings));

        let pairs = self.replacements();
        let olds: HashMap<_, _> = pairs.iter().map(|pair| ((pair.topic, pair.new), pair.old)).collect();
        let news: HashMap<_, _> = pairs.iter().map(|pair| ((pair.topic, pair.old), pair.new)).collect();
        let timed = changes.iter().zip(timings).filter_map(|(change, timing)| Some((change, timing?)));
        let chosen = timed.filter(|(_, (onset, _))| selection.span().is_none_or(|span| span.contains(onset)));
        let rows =
            chosen.take(selection.top.unwrap_or(usize::MAX)).map(|(change, (onset, event))| ChangeRow {
                topic: change.topic,
                word: self.vocabulary.get(change.word),
                peak: &self.period_labels()[change.peak],
                evidence: change.evidence,
                direction: change.direction,
                size: change.size,
                count: change.count,
                fdr: change.false_discovery_rate,
                onset: &self.period_labels()[onset],
                event,
                explained_by: change.cause.as_ref().map(Cause::name),
                replaces: olds.get(&(change.topic, change.word)).map(|&old| self.vocabulary.get(old)),
                replaced_by: news.get(&(change.topic, change.word)).map(|&new| self.vocabulary.get(new)),
            });
        Ok(rows.collect())
    }

    /// Fills in a topic's changes. One that has a cause is an event of its own.
    fn time_changes(&self, tracked: &Tracked, timings: &mut [Option<Timing>]) {
        let changes = &self.findings.changes;
        let places: Vec<usize> =
            (0..changes.len()).filter(|&place| changes[place].topic == tracked.topic).collect();
        let (found, explained) = places.split_at(tracked.tracks.len());
        for event in events(&tracked.tracks) {
            let strongest = event.iter().map(|&track| found[track] + 1).min();
            for track in event {
                timings[found[track]] = Some(tracked.tracks[track].period()).zip(strongest);
            }
        }
        for &place in explained {
            timings[place] = Some((self.track(&changes[place], &tracked.sizes).period(), place + 1));
        }
    }
}
