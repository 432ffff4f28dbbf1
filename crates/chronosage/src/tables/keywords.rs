//! How a codebook fared, and what could be added to it.

use foldhash::HashSet;

use super::row::row;
use super::selection::Selection;
use crate::corpus::{Fault, KeywordTopic};
use crate::error::{Error, Result};
use crate::math::{Matrix, best};
use crate::model::Model;

/// For each topic, unless `top` says otherwise.
const SUGGESTIONS: usize = 5;
/// A suggested word has this part of its tokens in the topic, and this many.
const LEAST_SHARE: f32 = 0.4;
const LEAST_COUNT: f32 = 5.0;

row! {
    /// A keyword of a topic, or a word that could be one.
    KeywordRow<'a> {
        /// The topic's number.
        topic: usize,
        /// As it was typed, or as the model spells a suggested one.
        word: &'a str,
        /// `keyword` or `suggested`.
        kind: &'a str,
        /// Its tokens in all the text, with copies counted once.
        count: u64,
        /// The part of those that went to this topic.
        share: Option<f32>,
        /// What may be wrong with it, or with its topic.
        note: Option<String>,
    }
}

impl Model {
    /// Each keyword with its count and how much of that went to its topic; and after a topic's own, by default five
    /// further words that mark it.
    pub fn keywords(&self, selection: Selection) -> Result<Vec<KeywordRow<'_>>> {
        let topics = &self.header.outline.keywords;
        if topics.is_empty() {
            return Err(Error::Unavailable(
                "this model was fitted without keywords; fit it again with --keywords".into(),
            ));
        }
        let counts = self.require_counts()?.word_topics(self.vocabulary.len(), self.grid())?;
        let taken: HashSet<usize> = topics.iter().flat_map(KeywordTopic::words).collect();
        let suggested = |topic: usize| {
            let share = |word: usize| counts.values(word)[topic] / self.word_counts[word] as f32;
            let is_fit = |word: &usize| {
                share(*word) >= LEAST_SHARE
                    && counts.values(*word)[topic] >= LEAST_COUNT
                    && !taken.contains(word)
            };
            let scores = (0..self.vocabulary.len())
                .filter(is_fit)
                .map(|word| (word, counts.values(word)[topic] * share(word).powi(3)));
            best(scores, selection.top.unwrap_or(SUGGESTIONS))
        };

        let mut rows = Vec::new();
        for topic in selection.topics(self)? {
            let is_unsupported = self.header.record.unsupported.contains(&topic);
            for keyword in topics.get(topic).map_or_default(|own| &own.keywords[..]) {
                let row = self.keyword_row(topic, &keyword.typed, &keyword.words, &counts);
                let notes = [
                    is_unsupported.then_some("unsupported topic"),
                    keyword.fault.map(Fault::name),
                    row.note.as_deref(),
                ];
                let note = Vec::from_iter(notes.into_iter().flatten()).join("; ");
                rows.push(KeywordRow { note: Some(note).filter(|note| !note.is_empty()), ..row });
            }
            let has_suggestions = topic < topics.len() && !is_unsupported;
            for (word, _) in if has_suggestions { suggested(topic) } else { Vec::new() } {
                rows.push(KeywordRow {
                    kind: "suggested",
                    ..self.keyword_row(topic, self.vocabulary.get(word), &[word], &counts)
                });
            }
        }
        Ok(rows)
    }

    /// `counts` are n[w,k].
    fn keyword_row<'a>(
        &self,
        topic: usize,
        word: &'a str,
        words: &[usize],
        counts: &Matrix,
    ) -> KeywordRow<'a> {
        let count: u64 = words.iter().map(|&word| u64::from(self.word_counts[word])).sum();
        let in_topic = |topic: usize| words.iter().map(|&word| counts.values(word)[topic]).sum::<f32>();
        let (main, most) = best((0..self.topic_count()).map(|topic| (topic, in_topic(topic))), 1)[0];
        let note = (most > in_topic(topic)).then(|| format!("more in topic {main}"));
        let share = (count > 0).then(|| (in_topic(topic) / count as f32).min(1.0));
        KeywordRow { topic, word, kind: "keyword", count, share, note }
    }
}
