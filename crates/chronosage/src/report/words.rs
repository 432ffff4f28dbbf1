//! The data of the search and of the periods' view: a course for every word.

use foldhash::HashMap;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::discretion::HIDDEN;
use super::part::{Part, rounded};
use crate::model::Model;
use crate::quotes::Place;

/// Labels of the tables, as the numbers that the page uses.
pub struct Index<'a>(HashMap<&'a str, usize>);

impl<'a> Index<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self(model.period_labels().iter().map(String::as_str).zip(0..).collect())
    }

    pub fn period(&self, label: &str) -> usize {
        self.0[label]
    }
}

/// Counts in tenths, where −n stands for n zeros. The last number is their sum, as a whole number.
pub fn run_lengths(counts: &[f32]) -> Vec<i64> {
    let tenths: Vec<i64> = counts.iter().map(|count| (10.0 * count).round() as i64).collect();
    let runs = tenths.chunk_by(|&a, &b| a == 0 && b == 0);
    let numbers = runs.map(|run| if run.len() > 1 { -(run.len() as i64) } else { run[0] });
    numbers.chain([counts.iter().sum::<f32>().round() as i64]).collect()
}

impl Model {
    /// `listed` are the places that the topics' views link to.
    pub(super) fn words_part<'a>(&self, listed: impl Iterator<Item = &'a Place>) -> Part {
        let mut topics: Vec<Vec<usize>> = vec![Vec::new(); self.vocabulary.len()];
        listed.for_each(|&(topic, _, word)| word.into_iter().for_each(|word| topics[word].push(topic)));
        let entry = |(word, listed): (usize, &Vec<usize>)| {
            (self.vocabulary.get(word) != HIDDEN).then(|| self.word_data(word, listed))
        };
        let entries: Vec<Option<Value>> = topics.par_iter().enumerate().map(entry).collect();
        Part { id: "words".into(), data: json!({ "entries": entries }), places: Vec::new() }
    }

    /// In the topics that `word` gives, and in those that list it.
    fn word_data(&self, word: usize, listed: &[usize]) -> Value {
        let mut topics = self.main_topics(word, 0..self.topic_count(), None, None);
        for topic in listed {
            topics.extend((!topics.contains(topic)).then_some(topic));
        }
        let is_dated = self.grid().periods() > 0;
        let counts = |topic: usize| {
            if is_dated { self.counts_in(topic, word) } else { self.undated_course(topic, word).counts }
        };
        let overall = if is_dated {
            self.written_counts_of(word)
        } else {
            vec![self.word_rows(word, 0)[0].overall_count as f32]
        };
        let spelled = self.vocabulary.get(word);
        let key = self.header.outline.pipeline.key(spelled);
        let uses = topics.into_iter().map(|topic| (topic, run_lengths(&counts(topic))));
        json!([run_lengths(&overall), Vec::from_iter(uses), (key != spelled).then_some(key)])
    }

    /// Each period's words, each in the topic that has most of it then.
    pub(super) fn periods_part(&self) -> Part {
        let places_of = |period: usize| {
            let topic =
                |word| self.main_topics(word, 0..self.topic_count(), Some(&(period..period + 1)), Some(1))[0];
            Vec::from_iter(
                self.period_words(period, None).map(|word| (topic(word), Some(period), Some(word))),
            )
        };
        let lists: Vec<Vec<Place>> = (0..self.grid().periods()).map(places_of).collect();
        let chart = (!lists.is_empty()).then(|| self.documents_chart(0..lists.len()).finish());
        Part { id: "periods".into(), data: json!({ "lists": lists, "chart": chart }), places: lists.concat() }
    }

    /// The topic's tokens by period.
    pub(super) fn sizes_data(&self, topic: usize) -> Vec<f64> {
        self.present_sizes(topic).into_iter().map(rounded).collect()
    }
}
