//! What happened.

use super::row::row;
use super::selection::Selection;
use crate::error::Result;
use crate::model::Model;
use crate::story::{FINDINGS, NOTHING, StoryKind, tell};

row! {
    /// A finding.
    StoryRow<'a> {
        /// From 1.
        rank: usize,
        /// What it tells.
        kind: StoryKind,
        /// None for words that no one topic has most of.
        topic: Option<usize>,
        /// The label of the first period after the move.
        period: Option<&'a str>,
        /// The finding in plain English, with its numbers.
        text: String,
        /// The words that it names.
        words: Vec<&'a str>,
    }
}

impl Model {
    /// The findings that moved the most text, spread over topics and time; by default up to twelve. If there is none,
    /// one row says so.
    pub fn story(&self, selection: Selection) -> Result<Vec<StoryRow<'_>>> {
        self.require_dates()?;
        selection.topics(self)?;
        let periods = selection.span().unwrap_or(0..self.grid().periods());
        let findings = tell(self, selection.topic, &periods, selection.top.unwrap_or(FINDINGS));
        if findings.is_empty() {
            let kind = StoryKind::Nothing;
            return Ok(vec![StoryRow {
                rank: 1,
                kind,
                topic: None,
                period: None,
                text: NOTHING.into(),
                words: Vec::new(),
            }]);
        }
        let rows = findings.into_iter().zip(1..).map(|(finding, rank)| StoryRow {
            rank,
            kind: finding.kind,
            topic: finding.topic,
            period: Some(&self.period_labels()[finding.period()]),
            words: finding.words().map(|word| self.vocabulary.get(word)).collect(),
            text: finding.text,
        });
        Ok(rows.collect())
    }
}
