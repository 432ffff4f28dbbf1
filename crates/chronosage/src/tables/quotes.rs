//! The passages behind a topic, a period or a word.

use super::row::row;
use super::selection::Selection;
use crate::error::{Error, Result};
use crate::model::Model;
use crate::quotes::{Place, Quote, Request, find};
use crate::read::Texts;
use crate::runtime::Runtime;

/// For each topic, unless `top` says otherwise.
const QUOTES: usize = 3;
/// Each is compared with all the others, so the time grows with the square of this.
const MOST_QUOTES: usize = 1000;
/// Variety is sought among so many more passages than are asked for.
const SPARE: usize = 20;

row! {
    /// A passage that stands for a topic.
    QuoteRow<'a> {
        /// The topic's number.
        topic: usize,
        /// The label of its row's period, if that has one.
        period: Option<&'a str>,
        /// The data row, counted from 1 over all files.
        row: usize,
        /// The row's id, or else its number.
        id: String,
        /// The topic's share of the row or, if long rows were split, of that part of it.
        share: f32,
        /// The row's text on one line; of a long one, the sentences that are most like the topic.
        text: String,
    }
}

impl Model {
    /// Passages of the fitted `texts` that are typical of each topic and unlike each other; by default three. With a
    /// word, they use it, and are of the topics that use it most. Memory does not grow with the texts.
    pub fn quotes(
        &self,
        texts: Texts,
        word: Option<&str>,
        selection: Selection,
        runtime: &Runtime,
    ) -> Result<Vec<QuoteRow<'_>>> {
        let chosen = selection.topics(self)?;
        let most = selection.top.unwrap_or(QUOTES);
        if most > MOST_QUOTES {
            return Err(Error::Setting(format!(
                "--top is at most {MOST_QUOTES} for quotes; documents lists every row"
            )));
        }
        let word = word.map(|typed| self.find_word(typed)).transpose()?;
        let periods = selection.span();
        let topics = match word {
            Some(word) => self.main_topics(word, chosen, periods.as_ref(), None),
            None => chosen.collect(),
        };
        let places: Vec<Place> = topics.iter().map(|&topic| (topic, None, word)).collect();
        let found =
            find(self, texts, &Request { places: &places, periods, most, among: most + SPARE }, runtime)?;
        let row = |topic: usize, Quote { passage, share, text, .. }: Quote| QuoteRow {
            topic,
            period: self.grid().period_of(passage.slot).map(|period| self.period_labels()[period].as_str()),
            row: passage.row + 1,
            id: passage.id(),
            share,
            text,
        };
        let rows = topics
            .into_iter()
            .zip(found)
            .flat_map(|(topic, quotes)| quotes.into_iter().map(move |quote| row(topic, quote)));
        Ok(rows.collect())
    }
}
