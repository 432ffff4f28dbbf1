//! What each topic is about.

use super::row::row;
use super::selection::Selection;
use crate::error::Result;
use crate::model::{Model, Ranking};

row! {
    /// A word of a topic.
    TopicRow<'a> {
        /// The topic's number.
        topic: usize,
        /// From 1.
        rank: usize,
        /// The word.
        word: &'a str,
        /// Higher is better; its meaning depends on the [`Ranking`].
        score: f32,
        /// The word's probability in the topic, over all time.
        probability: f32,
    }
}

impl Model {
    /// Each topic's best words; by default ten, by relevance, or as published for a `paper` fit.
    pub fn topics(&self, selection: Selection, ranking: Option<Ranking>) -> Result<Vec<TopicRow<'_>>> {
        let topics = selection.topics(self)?;
        let lists =
            self.profiles().top_words(topics.clone(), selection.top.unwrap_or(Selection::WORDS), ranking);
        let rows = topics.zip(lists).flat_map(|(topic, words)| {
            words.into_iter().zip(1..).map(move |((word, score), rank)| TopicRow {
                topic,
                rank,
                word: self.vocabulary.get(word),
                score,
                probability: self.timeless(topic, word),
            })
        });
        Ok(rows.collect())
    }

    /// Each topic's best words, between spaces.
    pub(super) fn word_lists(&self, top: usize) -> Vec<String> {
        let lists = self.profiles().top_words(0..self.topic_count(), top, None);
        let join = |list: &Vec<(usize, f32)>| {
            Vec::from_iter(list.iter().map(|entry| self.vocabulary.get(entry.0))).join(" ")
        };
        lists.iter().map(join).collect()
    }
}
