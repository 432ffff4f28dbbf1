//! From a word as it is met to the word as it is counted.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::language::Language;
use super::rules::Rules;
use super::{fold, turkish, words};

/// Between the words of a phrase.
pub const JOINER: &str = "_";

/// The steps from a text to its words. A model keeps them, so that new text is treated as the old was.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Pipeline {
    pub rules: Rules,
    /// Words that lean on the next, as in l'état, and are cut off.
    pub elisions: Vec<String>,
    /// I is the capital of ı, and what follows an apostrophe is an ending, as in Ankara'da.
    pub is_turkic: bool,
    /// The words left out, folded and sorted.
    pub stop_words: Vec<String>,
    /// Whether the user gave those in place of the usual list.
    pub has_own_stop_words: bool,
    /// The language whose Snowball stemmer is applied.
    pub stemmer: Option<Language>,
    /// Longer texts are cut into passages of at most this many words.
    pub passage_words: Option<usize>,
    /// For each round of joining, the keys of the pairs that become one word.
    pub phrases: Vec<Vec<(String, String)>>,
    /// Keywords of several words, which are joined before those: their keys, with none for a stop word, and how the
    /// whole is spelled.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub set_phrases: Vec<(Vec<Option<String>>, String)>,
}

impl Pipeline {
    /// With no stop list, stemmer or phrases yet.
    pub fn new(rules: Rules, language: Language) -> Self {
        match rules {
            Rules::Tokenized => Self { rules, ..Self::default() },
            _ => Self {
                rules,
                elisions: language.elisions(),
                is_turkic: language.is_turkic(),
                ..Self::default()
            },
        }
    }

    /// A word as it is shown: the part of the work that has to wait until the language is known.
    pub fn spelling<'a>(&self, word: &'a str) -> Cow<'a, str> {
        let word = match word.split_once('\'') {
            Some((before, after)) if self.is_elided(before) => after,
            Some((before, _)) if self.is_turkic && before.chars().count() > 1 => before,
            _ => word,
        };
        match self.rules {
            Rules::Second if word.contains('I') => word
                .replace('I', if self.is_turkic && turkish::takes_dotless_i(word) { "ı" } else { "i" })
                .into(),
            _ => word.into(),
        }
    }

    fn is_elided(&self, start: &str) -> bool {
        self.elisions.iter().any(|elision| elision.eq_ignore_ascii_case(start))
    }

    /// What the spellings of one word have in common. Text, stop lists and queries all come through here.
    pub fn fold(&self, word: &str) -> String {
        let word = self.spelling(word);
        if self.rules == Rules::Second { fold::spelling(&word) } else { fold::case(&word) }
    }

    /// The folded form of an entry in a list, which is read as a text would be.
    pub fn fold_entry(&self, entry: &str) -> String {
        let mut found = Vec::new();
        words::split(entry, self.rules, &mut |word| found.push(self.fold(word)));
        match <[String; 1]>::try_from(found) {
            Ok([word]) => word,
            Err(_) => self.fold(entry.trim()),
        }
    }

    /// What the forms of one word have in common.
    pub fn key(&self, word: &str) -> String {
        self.key_of_folded(word, self.fold(word))
    }

    /// The key of a word that is not a stop word.
    pub fn usable_key(&self, word: &str) -> Option<String> {
        let folded = self.fold(word);
        self.stop_words.binary_search(&folded).is_err().then(|| self.key_of_folded(word, folded))
    }

    fn key_of_folded(&self, word: &str, folded: String) -> String {
        let word = if self.rules == Rules::Tokenized { word.to_owned() } else { folded };
        match self.stemmer.and_then(Language::stemmer) {
            Some(stemmer) => {
                word.split(JOINER).map(|part| stemmer.stem(part)).collect::<Vec<_>>().join(JOINER)
            }
            None => word,
        }
    }
}
