//! One word's series over time, for each topic that uses it enough.

use super::statistics::Statistics;
use crate::corpus::{Grid, Slots};
use crate::math::SparseRow;

/// A word with fewer tokens in a topic has no series of its own there: they could show nothing.
pub const MIN_PAIR_TOKENS: f32 = 5.0;

pub struct PairCounts {
    grid: Grid,
    series: Slots,
    /// The topics that have a series, and each topic's place among them.
    topics: Vec<usize>,
    places: Vec<Option<u16>>,
    values: Vec<f32>,
}

impl PairCounts {
    pub fn new(grid: Grid, series: Slots) -> Self {
        Self { grid, series, topics: Vec::new(), places: vec![None; grid.topics()], values: Vec::new() }
    }

    /// How many series each word has.
    pub fn by_word(statistics: &Statistics) -> impl Iterator<Item = usize> {
        let series = |counts: &[f32]| counts.iter().filter(|&&count| count >= MIN_PAIR_TOKENS).count();
        (0..statistics.words()).map(move |word| series(statistics.word_topics.values(word)))
    }

    /// Lays out `cells`, the word's row of a table like [`Statistics::cells`].
    pub fn load(&mut self, statistics: &Statistics, word: usize, cells: SparseRow) {
        self.topics.clear();
        for (topic, &count) in statistics.word_topics.values(word).iter().enumerate() {
            let place = (count >= MIN_PAIR_TOKENS).then_some(self.topics.len() as u16);
            self.places[topic] = place;
            self.topics.extend(place.map(|_| topic));
        }
        let periods = self.series.len();
        self.values.clear();
        self.values.resize(self.topics.len() * periods, 0.0);
        let wanted = self.grid.cells(self.series);
        for (offset, value) in cells.within(wanted.clone()) {
            let (slot, topic) = self.grid.place(wanted.start + offset);
            if let Some(place) = self.places[topic] {
                self.values[usize::from(place) * periods + self.series.position(slot)] = value;
            }
        }
    }

    /// Each topic with its series.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &[f32])> {
        self.topics.iter().copied().zip(self.values.chunks(self.series.len()))
    }
}
