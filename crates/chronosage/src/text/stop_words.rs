//! Stop lists.

use std::path::Path;

use super::{Language, words};
use crate::error::Result;

/// Function words that the NLTK list for English lacks, and that otherwise head many topics.
const MORE_ENGLISH: &str = "also although among amongst another anything around cannot could either else etc even \
    ever every however may might much must neither often onto others otherwise per perhaps quite rather shall \
    since still therefore thereby thereof though throughout thus toward towards unless unto upon us via whereas \
    whether whose within without would yet across along already always many several something can't let's \
    that's there's what's one two three e.g i.e";

const MORE_GERMAN: &str = "dass wurde wurden worden sowie sei seit schon mehr immer beim dabei dafür dadurch daher \
    deshalb jedoch bereits wer gibt müssen sollen könnte hätte wäre";
const MORE_FRENCH: &str = "cette cet ces leurs plus comme tout tous toute toutes aussi dont où si sans sous entre être \
    avoir fait bien très donc car ni ça cela celui celle ceux elles encore déjà lors";

/// What a language's published list needs besides.
pub fn more(code: &str) -> &'static str {
    match code {
        "en" => MORE_ENGLISH,
        "de" => MORE_GERMAN,
        "fr" => MORE_FRENCH,
        _ => "",
    }
}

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

    /// The list as sorted keys.
    pub(crate) fn keys(&self, tokenized: bool, language: Language) -> Vec<String> {
        let listed: Vec<&str> = match self {
            Self::Usual if tokenized => Vec::new(),
            Self::Usual => language.stop_words().collect(),
            Self::List(list) => list.iter().map(|word| word.trim()).collect(),
        };
        let key =
            |word: &&str| if tokenized { words::fold(word) } else { words::fold(&words::normalise(word)) };
        let mut keys: Vec<String> = listed.iter().map(key).collect();
        keys.sort_unstable();
        keys.dedup();
        keys
    }
}
