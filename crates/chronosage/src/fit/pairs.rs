//! One word's series over time, for each topic that uses it enough.

use super::e_step::Statistics;
use crate::math::SparseRow;

/// A word with fewer tokens in a topic has no series of its own there.
pub const MIN_PAIR_TOKENS: f32 = 5.0;

pub struct PairCounts {
    periods: usize,
    /// The topics that have a series, and each topic's place among them.
    topics: Vec<usize>,
    places: Vec<Option<u16>>,
    values: Vec<f32>,
}

impl PairCounts {
    pub fn new(periods: usize, topics: usize) -> Self {
        Self { periods, topics: Vec::new(), places: vec![None; topics], values: Vec::new() }
    }

    /// How many series each word has.
    pub fn by_word(statistics: &Statistics) -> impl Iterator<Item = usize> {
        let table = &statistics.word_topics;
        (0..table.rows())
            .map(|word| table.values(word).iter().filter(|&&count| count >= MIN_PAIR_TOKENS).count())
    }

    /// Lays out `cells`, the word's row of a table like [`Statistics::cells`].
    pub fn load(&mut self, statistics: &Statistics, word: usize, cells: SparseRow) {
        self.topics.clear();
        for (topic, (place, &count)) in
            self.places.iter_mut().zip(statistics.word_topics.values(word)).enumerate()
        {
            *place = (count >= MIN_PAIR_TOKENS).then_some(self.topics.len() as u16);
            self.topics.extend(place.map(|_| topic));
        }
        self.values.clear();
        self.values.resize(self.topics.len() * self.periods, 0.0);
        let topics = self.places.len();
        for (column, value) in cells.within(0..self.periods * topics) {
            if let Some(place) = self.places[column % topics] {
                self.values[usize::from(place) * self.periods + column / topics] = value;
            }
        }
    }

    /// Each topic with its series.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &[f32])> {
        self.topics.iter().copied().zip(self.values.chunks(self.periods))
    }
}
