//! A string to tokens.

mod language;
mod lexer;
mod markup;
mod stop_words;
mod words;

use serde::{Deserialize, Serialize};

pub use self::language::Language;
pub use self::lexer::{Lexer, Resolve};
pub use self::stop_words::StopWords;

/// Between the words of a phrase.
pub const JOINER: &str = "_";

/// The steps from a text to its words. A model keeps them, so that new text is treated as the old was.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Pipeline {
    /// Split at white space and change nothing.
    pub tokenized: bool,
    /// Words that lean on the next, as in l'état, and are cut off.
    pub elisions: Vec<String>,
    /// The words left out, folded and sorted.
    pub stop_words: Vec<String>,
    /// The language whose Snowball stemmer is applied.
    pub stemmer: Option<Language>,
    /// Longer texts are cut into passages of at most this many words.
    pub passage_words: Option<usize>,
    /// For each round of joining, the keys of the pairs that become one word.
    pub phrases: Vec<Vec<(String, String)>>,
}

impl Pipeline {
    /// A word without what is elided before it.
    pub fn bare<'a>(&self, word: &'a str) -> &'a str {
        let is_elided = |parts: &(&str, &str)| self.elisions.iter().any(|elision| elision == parts.0);
        word.split_once('\'').filter(is_elided).map_or(word, |parts| parts.1)
    }

    /// What the forms of one word have in common.
    pub fn key(&self, word: &str) -> String {
        let word = if self.tokenized { word.to_owned() } else { words::fold(self.bare(word)) };
        match self.stemmer.and_then(Language::stemmer) {
            Some(stemmer) => {
                word.split(JOINER).map(|part| stemmer.stem(part)).collect::<Vec<_>>().join(JOINER)
            }
            None => word,
        }
    }

    /// The key of a word that is not a stop word.
    pub fn usable_key(&self, word: &str) -> Option<String> {
        let is_listed = !self.stop_words.is_empty()
            && self.stop_words.binary_search(&words::fold(self.bare(word))).is_ok();
        (!is_listed).then(|| self.key(word))
    }

    /// A text as it is read: without markup, unless it is tokenised.
    pub fn plain<'a>(&self, text: &'a str) -> std::borrow::Cow<'a, str> {
        if self.tokenized { text.into() } else { markup::strip(text) }
    }
}
