//! Stop lists.

use super::words;

/// Function words that the NLTK list for English lacks, and that otherwise head many topics.
const MORE_ENGLISH: &str = "also although among amongst another anything around cannot could either else etc even \
    ever every however may might much must neither often onto others otherwise per perhaps quite rather shall \
    since still therefore thereby thereof though throughout thus toward towards unless unto upon us via whereas \
    whether whose within without would yet across along already always many several something can't let's \
    that's there's what's one two three e.g i.e";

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
    /// The list as sorted keys.
    pub(crate) fn keys(&self, tokenized: bool) -> Vec<String> {
        let listed: Vec<&str> = match self {
            Self::Usual if tokenized => Vec::new(),
            Self::Usual => stop_words::get("en").iter().copied().chain(MORE_ENGLISH.split_whitespace()).collect(),
            Self::List(list) => list.iter().map(|word| word.trim()).collect(),
        };
        let key = |word: &&str| if tokenized { words::fold(word) } else { words::fold(&words::normalise(word)) };
        let mut keys: Vec<String> = listed.iter().map(key).collect();
        keys.sort_unstable();
        keys.dedup();
        keys
    }
}
