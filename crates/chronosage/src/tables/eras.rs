//! Each topic's life, cut at its turning points.

use super::row::row;
use super::selection::Selection;
use crate::error::Result;
use crate::model::Model;

row! {
    /// A stretch of time in which a topic is present and keeps its words.
    EraRow<'a> {
        /// The topic's number.
        topic: usize,
        /// The label of its first period.
        first: &'a str,
        /// That of its last.
        last: &'a str,
        /// For the turning point that opens it: the natural log likelihood ratio, beyond what chance gives. None at the
        /// start of the topic's life, and after an absence.
        evidence: Option<f32>,
        /// The words that set it apart from the topic's other eras, best first; where none does, the topic's own.
        words: Vec<&'a str>,
    }
}

impl Model {
    /// Each topic's eras in order, by default with up to ten words. Periods in which it is absent lie in none.
    pub fn eras(&self, selection: Selection) -> Result<Vec<EraRow<'_>>> {
        self.require_dates()?;
        let top = selection.top.unwrap_or(Selection::WORDS);
        let mut rows = Vec::new();
        for topic in selection.topics(self)? {
            let tracked = self.tracked(topic);
            let eras = self.eras_of(&tracked);
            for era in &eras {
                let mut words = if eras.len() > 1 { era.words(&tracked.tracks, top) } else { Vec::new() };
                if words.is_empty() {
                    words.extend(self.usual_lists()[topic].iter().take(top));
                }
                rows.push(EraRow {
                    topic,
                    first: &self.period_labels()[era.periods.start],
                    last: &self.period_labels()[era.periods.end - 1],
                    evidence: era.evidence.map(|evidence| evidence as f32),
                    words: words.into_iter().map(|word| self.vocabulary.get(word)).collect(),
                });
            }
        }
        Ok(rows)
    }
}
