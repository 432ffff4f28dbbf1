//! The user's words for topics: the classes that were labelled, and names given afterwards.

use std::path::Path;

use super::row::Cell;
use crate::error::{Error, Result};
use crate::model::{Model, keyword_names};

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

    /// Takes the names from a table with the columns `topic` and `name`, or from a file with a name on each line.
    pub fn read_names(&mut self, path: &Path) -> Result<()> {
        self.set_names(crate::read::topic_names(path)?).map_err(|error| error.in_file(path))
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
