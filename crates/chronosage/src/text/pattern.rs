//! A keyword, as the words of a text must match it.

use super::pipeline::{JOINER, Pipeline};
use super::words;

/// One word of a keyword.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Part {
    /// With its key, and as it is shown.
    Word(String, String),
    /// The start of a word, folded.
    Start(String),
    /// Any stop word will do in its place.
    Stop(String),
}

impl Part {
    pub fn matches(&self, key: &str) -> bool {
        match self {
            Self::Word(own, _) => own == key,
            Self::Start(start) => key.starts_with(start),
            Self::Stop(_) => true,
        }
    }
}

impl Pipeline {
    /// A keyword's words, read as a text's would be. Stop words at its ends are left out, which may leave nothing.
    pub fn pattern(&self, keyword: &str) -> Vec<Part> {
        let mut parts = Vec::new();
        for piece in keyword.split_whitespace().flat_map(|piece| piece.split(JOINER)) {
            let start = piece.strip_suffix('*');
            let mut found = Vec::new();
            words::split(start.unwrap_or(piece), self.rules, &mut |word| found.push(word.to_owned()));
            let last = start.and_then(|_| found.pop());
            parts.extend(found.iter().map(|word| {
                let shown = self.spelling(word).into_owned();
                self.usable_key(word).map_or(Part::Stop(shown.clone()), |key| Part::Word(key, shown))
            }));
            // A stem may be shorter than the start that was typed.
            parts.extend(last.map(|start| Part::Start(self.key(&start))));
        }
        let is_word = |part: &Part| !matches!(part, Part::Stop(_));
        parts.truncate(parts.iter().rposition(is_word).map_or(0, |last| last + 1));
        parts.split_off(parts.iter().position(is_word).unwrap_or(0))
    }
}
