//! A string to tokens.

mod lexer;
mod stop_words;
mod words;

use serde::{Deserialize, Serialize};

pub use lexer::{Lexer, Resolve};
pub use stop_words::StopWords;

/// The steps from a text to its words. A model keeps them, so that new text is treated as the old was.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pipeline {
    /// Split at white space and change nothing.
    pub tokenized: bool,
    /// The words left out, as keys, sorted.
    pub stop_words: Vec<String>,
}

impl Pipeline {
    /// What the spellings of one word have in common.
    pub fn key(&self, word: &str) -> String {
        if self.tokenized { word.to_owned() } else { words::fold(word) }
    }

    pub fn is_stop_word(&self, word: &str) -> bool {
        !self.stop_words.is_empty() && self.stop_words.binary_search(&words::fold(word)).is_ok()
    }
}
