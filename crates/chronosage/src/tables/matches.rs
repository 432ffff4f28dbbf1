//! Which topic of one model is which of another.

use fearless_simd::Level;
use rayon::prelude::*;

use super::row::row;
use super::selection::Selection;
use crate::error::Result;
use crate::math::blocks::dot;
use crate::math::{Matrix, best, dispatch, pair_off};
use crate::model::Model;
use crate::strings::Interner;
use crate::text::{JOINER, Pipeline};

/// Unrelated topics have the commonest words in common, which seldom brings them this near.
const LEAST_SIMILARITY: f32 = 0.5;
/// Of each topic, unless `top` says otherwise.
const WORDS: usize = 5;

row! {
    /// A topic and its partner in another model, or a topic of either that has none.
    MatchRow {
        /// Its number in this model.
        topic: Option<usize>,
        /// Its number in the other.
        other: Option<usize>,
        /// The cosine of the two's word probabilities.
        similarity: Option<f32>,
        /// Its best words in this model.
        words: Option<String>,
        /// Those in the other.
        other_words: Option<String>,
        /// For one with no partner: the topic that comes nearest.
        note: Option<String>,
    }
}

impl Model {
    /// Pairs this model's topics with another's, one to one and from the most alike down. The other's topics that have
    /// no partner come last. `match` is a keyword, so call it as `model.r#match(&other, selection)`.
    pub fn r#match(&self, other: &Self, selection: Selection) -> Result<Vec<MatchRow>> {
        let topics = selection.topics(self)?;
        let table = similarities(self, other);
        let cells = table.iter().enumerate().flat_map(|(topic, row)| {
            row.iter().enumerate().map(move |(partner, &cell)| (cell, topic, partner))
        });
        let pairs = pair_off(cells.filter(|cell| cell.0 >= LEAST_SIMILARITY).collect());

        let top = selection.top.unwrap_or(WORDS);
        let [own_lists, other_lists] = [self, other].map(|model| model.word_lists(top));
        let row = |topic: Option<usize>, other: Option<usize>, note: Option<String>| MatchRow {
            topic,
            other,
            similarity: topic.zip(other).map(|(topic, other)| table[topic][other]),
            words: topic.map(|topic| own_lists[topic].clone()),
            other_words: other.map(|other| other_lists[other].clone()),
            note,
        };
        let of_own = |topic: usize| match pairs.iter().find(|pair| pair.1 == topic) {
            Some(pair) => row(Some(topic), Some(pair.2), None),
            None => row(Some(topic), None, Some(nearest("other", table[topic].iter().copied()))),
        };
        let of_other = |single: usize| {
            row(None, Some(single), Some(nearest("topic", table.iter().map(|row| row[single]))))
        };
        let is_single =
            |&single: &usize| selection.topic.is_none() && pairs.iter().all(|pair| pair.2 != single);
        Ok(topics.map(of_own).chain((0..other.topic_count()).filter(is_single).map(of_other)).collect())
    }
}

fn nearest(column: &str, similarities: impl Iterator<Item = f32>) -> String {
    let (topic, similarity) = best(similarities.enumerate(), 1)[0];
    format!("no partner; nearest is {column} {topic}, at {similarity:.2}")
}

/// The first's topics x the second's.
fn similarities(first: &Model, second: &Model) -> Vec<Vec<f32>> {
    // If only one model has stems or phrases, both are compared by the stems of single words.
    let [own, others] = [first, second].map(|model| &model.header.outline.pipeline);
    let pipeline = if others.stemmer.is_some() { others } else { own };
    let mut keys = Interner::default();
    let [own, others] = [first, second].map(|model| keys_of(model, pipeline, &mut keys));

    let level = Level::new();
    let first = directions(first, &own, keys.strings.len(), level);
    let second = directions(second, &others, keys.strings.len(), level);
    let cosine = |topic: usize, other: usize| {
        dispatch!(level, simd => dot(simd, first.row(topic), second.row(other))).min(1.0)
    };
    (0..first.rows())
        .into_par_iter()
        .map(|topic| (0..second.rows()).map(|other| cosine(topic, other)).collect())
        .collect()
}

/// Each word with the number of its key, or of each of its parts' keys.
fn keys_of(model: &Model, pipeline: &Pipeline, keys: &mut Interner) -> Vec<(usize, usize)> {
    let parts = model
        .vocabulary()
        .enumerate()
        .flat_map(|(word, spelling)| spelling.split(JOINER).map(move |part| (word, part)));
    parts.map(|(word, part)| (word, keys.intern(&pipeline.key(part)) as usize)).collect()
}

/// Topics x keys, in rows of length 1.
fn directions(model: &Model, keys: &[(usize, usize)], columns: usize, level: Level) -> Matrix {
    let mut table = Matrix::zeros(model.topic_count(), columns);
    for topic in 0..model.topic_count() {
        keys.iter().for_each(|&(word, key)| table.values_mut(topic)[key] += model.timeless(topic, word));
    }
    table.make_rows_unit(level);
    table
}
