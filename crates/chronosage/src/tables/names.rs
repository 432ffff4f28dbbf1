//! The user's words for topics: the classes that were labelled, and names given afterwards.

use std::path::Path;

use super::row::{Cell, row};
use super::selection::Selection;
use crate::error::{Error, Result, quoted};
use crate::model::{Model, Ranking, keyword_names};
use crate::read::{NamedTopic, topic_names};

/// A topic is the one that a file describes if it has this part of the words listed there: among as many of its best,
/// or so many times as often as the whole text has them.
const LEAST_FITTING: f32 = 0.7;
const LEAST_LIFT: f32 = 3.0;

row! {
    /// A line of a names file.
    NameRow<'a> {
        /// The topic's number.
        topic: usize,
        /// Its best words, by which a model knows whether the name is meant for it.
        words: String,
        /// Its name, if it has one yet.
        name: Option<&'a str>,
    }
}

/// Adds the columns `label` and `name`, where a model has them, to a table that has a `topic` column.
pub struct Naming<'a> {
    /// All the table's columns.
    pub columns: Vec<&'a str>,
    topic: usize,
    added: Vec<&'a [String]>,
}

impl Naming<'_> {
    /// A line with its added cells.
    pub fn line<'c>(&'c self, mut cells: Vec<Cell<'c>>) -> Vec<Cell<'c>> {
        for names in &self.added {
            cells.push(match cells[self.topic] {
                Cell::Count(topic) if !names[topic as usize].is_empty() => {
                    Cell::Text(names[topic as usize].as_str().into())
                }
                _ => Cell::Empty,
            });
        }
        cells
    }
}

impl Model {
    /// Each topic's class; none unless the model was fitted with labels. A topic that no label named has "".
    pub fn classes(&self) -> &[String] {
        &self.header.classes
    }

    /// What the user calls each topic; none unless some were named.
    pub fn names(&self) -> &[String] {
        &self.header.names
    }

    /// Names topics in the tables, figures and report, in place of any earlier names. A keyword topic that gets
    /// none keeps its own.
    pub fn set_names(&mut self, names: impl IntoIterator<Item = (usize, String)>) -> Result<()> {
        let mut all = Vec::new();
        for (topic, name) in names {
            all.resize(self.topic_count(), String::new());
            let problem = match all.get_mut(topic) {
                Some(place) if place.is_empty() => {
                    *place = name;
                    continue;
                }
                Some(_) => format!("topic {topic} is named twice"),
                None => format!(
                    "there is no topic {topic} to name; they run from 0 to {}",
                    self.topic_count() - 1
                ),
            };
            return Err(Error::input(problem));
        }
        let mut names = keyword_names(&self.header.outline, self.topic_count());
        names.resize(names.len().max(all.len()), String::new());
        names.iter_mut().zip(all).filter(|pair| !pair.1.is_empty()).for_each(|(name, given)| *name = given);
        self.header.names = names;
        Ok(())
    }

    /// A names file to fill in, for [`Model::read_names`].
    pub fn names_table(&self) -> Vec<NameRow<'_>> {
        let name = |topic: usize| self.names().get(topic).map(String::as_str).filter(|name| !name.is_empty());
        let lists = self.word_lists(Selection::WORDS).into_iter().enumerate();
        lists.map(|(topic, words)| NameRow { topic, name: name(topic), words }).collect()
    }

    /// Takes the names from a table with the columns `topic` and `name`, or from a file with a name on each line. A
    /// table that also has `words` is refused unless those are the words of the topics that it names.
    pub fn read_names(&mut self, path: &Path) -> Result<()> {
        let named = topic_names(path)?;
        self.check_words(&named).map_err(|error| error.in_file(path))?;
        self.set_names(named.into_iter().map(|own| (own.topic, own.name)))
            .map_err(|error| error.in_file(path))
    }

    fn check_words(&self, named: &[NamedTopic]) -> Result<()> {
        let tokens: f32 = self.word_counts.iter().map(|&count| count as f32).sum();
        let described = named.iter().filter(|own| own.topic < self.topic_count() && !own.name.is_empty());
        for NamedTopic { topic, name, words } in described.filter(|own| !own.words.is_empty()) {
            let list = |ranking| self.profiles().top_words(*topic..topic + 1, words.len(), ranking).remove(0);
            let best = [list(None), list(Some(Ranking::Probability))].concat();
            let is_marked = |word: usize| {
                self.timeless(*topic, word) * tokens >= LEAST_LIFT * self.word_counts[word] as f32
            };
            let find = |spelling: &String| self.vocabulary().position(|own| own == spelling);
            let fitting = words
                .iter()
                .filter_map(find)
                .filter(|&word| is_marked(word) || best.iter().any(|entry| entry.0 == word));
            if (fitting.count() as f32) < LEAST_FITTING * words.len() as f32 {
                let own = Vec::from_iter(
                    best.iter().take(words.len().min(5)).map(|entry| self.vocabulary.get(entry.0)),
                )
                .join(" ");
                return Err(Error::input(format!(
                    "these names are for another model: {} is for a topic of {}, and topic {topic} here has {}; `match` pairs two models' topics",
                    quoted(name),
                    quoted(&words[..words.len().min(5)].join(" ")),
                    quoted(&own)
                )));
            }
        }
        Ok(())
    }

    /// For a table with these columns.
    pub fn naming<'a>(&'a self, columns: &[&'a str]) -> Naming<'a> {
        let topic = columns.iter().position(|&column| column == "topic");
        let all = [("label", self.classes()), ("name", self.names())];
        let (more, added): (Vec<_>, _) =
            all.into_iter().filter(|names| topic.is_some() && !names.1.is_empty()).unzip();
        Naming { columns: [columns, &more].concat(), topic: topic.unwrap_or(0), added }
    }
}
