//! The differences in spelling that do not make another word.

use icu_casemap::CaseMapper;
use icu_normalizer::{ComposingNormalizer, DecomposingNormalizer};
use icu_properties::props::Script;

use super::words::script;

/// Without their hyphen these are other words.
const HYPHEN_MATTERS: [&str; 16] = [
    "co-op",
    "re-collect",
    "re-count",
    "re-cover",
    "re-creation",
    "re-dress",
    "re-form",
    "re-lease",
    "re-mark",
    "re-present",
    "re-press",
    "re-sent",
    "re-sign",
    "re-signed",
    "re-sort",
    "re-treat",
];
/// Letters that keyboards and house styles put for one another. The last is the half-space of Persian.
const SAME_LETTERS: [(&str, &str); 9] = [
    ("ș", "ş"),
    ("ț", "ţ"),
    ("ё", "е"),
    ("ی", "ي"),
    ("ک", "ك"),
    ("oö", "oo"),
    ("eë", "ee"),
    ("œ", "oe"),
    ("\u{200c}", ""),
];

/// A word without the differences that are only letter case: "straße" and "strasse" fold alike.
pub fn case(word: &str) -> String {
    if word.is_ascii() { word.to_ascii_lowercase() } else { CaseMapper::new().fold_string(word).into_owned() }
}

/// Also without hyphens, and without the accents that writers are free to leave out.
pub fn spelling(word: &str) -> String {
    let mut word = case(word);
    if word.contains('-') && !HYPHEN_MATTERS.contains(&&*word) {
        word = without_hyphens(&word);
    }
    if word.is_ascii() {
        return word;
    }
    if word.contains(|letter| matches!(script(letter), Script::Greek | Script::Arabic)) {
        word = without_accents(&word);
    }
    for (variant, usual) in SAME_LETTERS {
        if word.contains(variant) {
            word = word.replace(variant, usual);
        }
    }
    word
}

/// One between digits stays, since 1-2a is not 12a.
fn without_hyphens(word: &str) -> String {
    let mut joined = String::with_capacity(word.len());
    for part in word.split('-') {
        if joined.ends_with(char::is_numeric) && part.starts_with(char::is_numeric) {
            joined.push('-');
        }
        joined.push_str(part);
    }
    joined
}

/// Greek capitals have no accents, and the hamza of Arabic is often not typed.
fn without_accents(word: &str) -> String {
    let letters = DecomposingNormalizer::new_nfd().normalize_iter(word.chars());
    let bare = letters.filter(|letter| !matches!(letter, '\u{300}'..='\u{36f}' | '\u{653}'..='\u{655}'));
    ComposingNormalizer::new_nfc().normalize_iter(bare).collect()
}

#[cfg(test)]
mod tests {
    use super::spelling;

    #[test]
    fn spellings_of_one_word_agree() {
        for (one, other) in [
            ("straße", "strasse"),
            ("co-operation", "coöperation"),
            ("covid-19", "covid19"),
            ("λιμάνι", "ΛΙΜΑΝΙ"),
            ("și", "şi"),
            ("إلى", "الى"),
            ("ещё", "еще"),
        ] {
            assert_eq!(spelling(one), spelling(other));
        }
    }

    #[test]
    fn other_words_stay_apart() {
        for (one, other) in [("re-sign", "resign"), ("1-2a", "12a"), ("schön", "schon"), ("мой", "мои")]
        {
            assert_ne!(spelling(one), spelling(other));
        }
    }
}
