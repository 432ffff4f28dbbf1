//! A model's counts, as the series that a history is made of.

use std::sync::Arc;

use foldhash::HashSet;

use super::fitted::Model;
use crate::findings::Change;
use crate::history::{Era, Replacement, Series, Track, eras};
use crate::math::Running;

/// A topic, with the words that changed in it.
pub struct Tracked {
    pub topic: usize,
    /// Its tokens where it is present.
    pub sizes: Arc<Running>,
    /// Those of its findings, in their order.
    pub tracks: Vec<Track>,
}

impl Model {
    pub(crate) fn tracked(&self, topic: usize) -> Tracked {
        let sizes = Arc::new(Running::new(self.present_sizes(topic)));
        let own = self.findings.unexplained().iter().filter(|change| change.topic == topic);
        let tracks = own.map(|change| self.track(change, &sizes)).collect();
        Tracked { topic, sizes, tracks }
    }

    pub(crate) fn track(&self, change: &Change, sizes: &Arc<Running>) -> Track {
        Track::new(change.swing(), self.series(change.topic, change.word, sizes))
    }

    pub(crate) fn series(&self, topic: usize, word: usize, sizes: &Arc<Running>) -> Series {
        Series::new(&self.counts_in(topic, word), sizes, self.findings.dispersion[word])
    }

    /// Those of which both words are still findings.
    pub(crate) fn replacements(&self) -> Vec<Replacement> {
        let listed: HashSet<_> =
            self.findings.unexplained().iter().map(|change| (change.topic, change.word)).collect();
        let is_listed = |pair: &Replacement| {
            [pair.old, pair.new].iter().all(|&word| listed.contains(&(pair.topic, word)))
        };
        self.clues.replacements.iter().copied().filter(is_listed).collect()
    }

    pub(crate) fn eras_of(&self, tracked: &Tracked) -> Vec<Era> {
        eras(&tracked.tracks, &tracked.sizes, &self.findings.lives[tracked.topic])
    }
}
