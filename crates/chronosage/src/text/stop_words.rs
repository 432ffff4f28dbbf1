//! The user's choice of words to leave out.

use std::path::Path;

use super::language::Language;
use super::pipeline::Pipeline;
use super::rules::Rules;
use crate::error::Result;

/// The words to leave out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum StopWords {
    /// The usual list, or none for text that is already tokenised.
    #[default]
    Usual,
    /// Exactly these, in any letter case. An empty list keeps every word.
    List(Vec<String>),
}

impl StopWords {
    /// The words of a file, between any white space, commas or semicolons; or no words, for the name `none`.
    pub fn read(path: &Path, encoding: Option<&str>) -> Result<Self> {
        let is_none = path.as_os_str().eq_ignore_ascii_case("none");
        Ok(Self::List(if is_none { Vec::new() } else { crate::read::word_list(path, encoding)? }))
    }

    /// The words of a file or, if `given` neither is one nor is named like one, those that it lists.
    pub fn typed_or_read(given: &Path, encoding: Option<&str>) -> Result<Vec<String>> {
        let typed = given.to_string_lossy();
        let is_name =
            typed.contains(['/', '\\']) || [".txt", ".csv", ".tsv"].iter().any(|end| typed.ends_with(end));
        if is_name || given.is_file() {
            return crate::read::word_list(given, encoding);
        }
        Ok(crate::read::listed_words(&typed))
    }

    /// The list folded as the pipeline folds text, and sorted.
    pub(crate) fn folded(&self, pipeline: &Pipeline, language: Language) -> Vec<String> {
        let mut words: Vec<String> = match self {
            Self::Usual if pipeline.rules == Rules::Tokenized => Vec::new(),
            Self::Usual => language.stop_words().map(|word| pipeline.fold_entry(&word)).collect(),
            Self::List(list) => list.iter().map(|word| pipeline.fold_entry(word)).collect(),
        };
        words.sort_unstable();
        words.dedup();
        words
    }
}
