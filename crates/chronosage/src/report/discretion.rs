//! What a report without texts must not give away.

use std::borrow::Cow;

use crate::model::Model;
use crate::strings::Strings;

/// Stands for a word from too few rows. No real word has a space.
pub const HIDDEN: &str = "(rare word)";

impl Model {
    /// The model with its rare words unspelled, so that no table, sentence or figure can show one.
    pub(super) fn discreet(&self) -> Cow<'_, Self> {
        if self.rare_words.is_empty() {
            return Cow::Borrowed(self);
        }
        let mut words: Vec<&str> = self.vocabulary().collect();
        self.rare_words.iter().for_each(|&word| words[word as usize] = HIDDEN);
        let mut vocabulary = Strings::default();
        words.iter().for_each(|word| vocabulary.push(word));
        Cow::Owned(Self { vocabulary, ..self.clone() })
    }

    /// Users list the names that they don't want seen.
    pub(super) fn has_private_stop_words(&self) -> bool {
        self.header.outline.pipeline.has_own_stop_words || !self.preparation().extra_stop_words.is_empty()
    }
}
