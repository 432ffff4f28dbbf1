//! The versions of the rules for words.

use serde::{Deserialize, Serialize};

/// What counts as a word, and as the same word. A model's words are found only by the rules that made them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Rules {
    /// Split at white space and change nothing.
    Tokenized,
    /// Those of model format 1, which know letter case and markup, and nothing of hyphens, notices or accents.
    First,
    #[default]
    Second,
}
