//! What counts as a word.
//!
//! A word is a run of letters, digits and marks with at least one letter. Hyphens, apostrophes and some full
//! stops join runs (MPEG-4, don't, H.264). Scripts written without spaces go to a dictionary.

use std::borrow::Cow;
use std::sync::LazyLock;

use icu_casemap::CaseMapper;
use icu_normalizer::ComposingNormalizer;
use icu_properties::props::{DefaultIgnorableCodePoint, GeneralCategory, GeneralCategoryGroup, Script};
use icu_properties::{CodePointMapData, CodePointSetData};
use icu_segmenter::options::WordBreakInvariantOptions;
use icu_segmenter::{WordSegmenter, WordSegmenterBorrowed};

/// Longer runs are encoded data, not words.
const MAX_WORD_CHARACTERS: usize = 64;

static SEGMENTER: LazyLock<WordSegmenterBorrowed> =
    LazyLock::new(|| WordSegmenter::new_dictionary(WordBreakInvariantOptions::default()));

/// Calls `emit` with each word of `text`: normalised and in lower case or, if `tokenized`, as it stands.
pub fn split(text: &str, tokenized: bool, emit: &mut dyn FnMut(&str)) {
    if tokenized {
        return text.split_whitespace().for_each(emit);
    }
    let text = normalise(text);
    for mut stretch in text.split_whitespace() {
        while let Some((before, after)) = super::markup::around_address(stretch) {
            split_plain(before, emit);
            stretch = after;
        }
        split_plain(stretch, emit);
    }
}

fn split_plain(mut rest: &str, emit: &mut dyn FnMut(&str)) {
    while let Some(start) = rest.find(|character| matches!(class(character), Class::Spaced | Class::Unspaced))
    {
        rest = &rest[start..];
        let unspaced = rest.starts_with(|character| class(character) == Class::Unspaced);
        let (run, after) =
            rest.split_at(if unspaced { run_length(rest, Class::Unspaced) } else { word_length(rest) });
        if unspaced {
            let mut from = 0;
            for end in SEGMENTER.segment_str(run).skip(1) {
                keep(&run[std::mem::replace(&mut from, end)..end], emit);
            }
        } else {
            keep(run, emit);
        }
        rest = after;
    }
}

/// A word without the differences that are only letter case: "straße" and "strasse" fold alike.
pub fn fold(word: &str) -> String {
    if word.is_ascii() { word.to_ascii_lowercase() } else { CaseMapper::new().fold_string(word).into_owned() }
}

pub fn normalise(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        let has_capitals = text.bytes().any(|byte| byte.is_ascii_uppercase());
        return if has_capitals { text.to_ascii_lowercase().into() } else { text.into() };
    }
    let ignorable = CodePointSetData::new::<DefaultIgnorableCodePoint>();
    let plain = text.chars().filter_map(|character| match character {
        '’' | '‘' | 'ʼ' | '´' => Some('\''),
        '‐' | '‑' => Some('-'),
        '\u{200b}' | '™' | '℠' => Some(' '),
        // Its lower case would keep a second dot.
        'İ' => Some('i'),
        // Persian spelling depends on the non-joiner.
        '\u{200c}' => Some(character),
        _ => (!ignorable.contains(character)).then_some(character),
    });
    ComposingNormalizer::new_nfkc().normalize_iter(plain).collect::<String>().to_lowercase().into()
}

fn keep(word: &str, emit: &mut dyn FnMut(&str)) {
    let long_enough = match word.chars().count() {
        1 => word.starts_with(|character| matches!(script(character), Script::Han | Script::Hangul)),
        characters => characters <= MAX_WORD_CHARACTERS,
    };
    if long_enough && word.contains(char::is_alphabetic) {
        emit(word);
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Spaced,
    Unspaced,
    /// Belongs to the letter before it.
    Mark,
    Other,
}

#[inline]
fn class(character: char) -> Class {
    if character.is_ascii() {
        return if character.is_ascii_alphanumeric() { Class::Spaced } else { Class::Other };
    }
    let category = CodePointMapData::<GeneralCategory>::new().get(character);
    if GeneralCategoryGroup::Mark.contains(category) || matches!(character, '\u{200c}' | 'ー') {
        return Class::Mark;
    }
    match script(character) {
        _ if !character.is_alphanumeric() => Class::Other,
        Script::Han | Script::Hiragana | Script::Katakana => Class::Unspaced,
        Script::Thai | Script::Lao | Script::Khmer | Script::Myanmar => Class::Unspaced,
        _ => Class::Spaced,
    }
}

fn script(character: char) -> Script {
    CodePointMapData::<Script>::new().get(character)
}

/// Bytes in the run of one class, with its marks, that starts `text`.
fn run_length(text: &str, wanted: Class) -> usize {
    text.find(|character| ![wanted, Class::Mark].contains(&class(character))).unwrap_or(text.len())
}

/// Bytes in the word that starts `text`.
fn word_length(text: &str) -> usize {
    let mut end = run_length(text, Class::Spaced);
    let mut left = &text[..end];
    loop {
        let mut following = text[end..].chars();
        let Some(joiner) = following.next() else { return end };
        let after = following.as_str();
        let continues = after.starts_with(|character| class(character) == Class::Spaced);
        let right = if continues { &after[..run_length(after, Class::Spaced)] } else { "" };
        let short = |run: &str, most: usize| run.chars().nth(most).is_none();
        let joins = match joiner {
            '+' if after.starts_with('+') && short(left, 5) => return end + 2,
            '#' if !continues && short(left, 1) => return end + 1,
            '-' | '\'' | '_' | '·' => true,
            // H.264, 802.11n, U.S and Ph.D, but not a sentence that runs into the next.
            '.' if right.starts_with(char::is_numeric) => short(left, 1) || left.ends_with(char::is_numeric),
            '.' => short(left, 2) && short(right, 1),
            '&' => short(left, 2) && short(right, 2),
            _ => false,
        };
        if !(joins && continues) {
            return end;
        }
        end += joiner.len_utf8() + right.len();
        left = right;
    }
}

#[cfg(test)]
mod tests {
    fn words(text: &str) -> String {
        let mut found = Vec::new();
        super::split(text, false, &mut |word| found.push(word.to_owned()));
        found.join(" ")
    }

    #[test]
    fn technical_words_stay_whole() {
        assert_eq!(
            words("MPEG-4, H.264; wi-fi (C++) 3G C# R&D 802.11n U.S."),
            "mpeg-4 h.264 wi-fi c++ 3g c# r&d 802.11n u.s"
        );
    }

    #[test]
    fn punctuation_separates() {
        assert_eq!(
            words("war--peace end.Next 'quoted' and/or one—two"),
            "war peace end next quoted and or one two"
        );
    }

    #[test]
    fn addresses_are_left_out() {
        assert_eq!(words("see (HTTPS://t.co/ab?c=d), www.tax.gov or ann.lee@mail.org @home"), "see or home");
        assert_eq!(words("[farm](http://x.org/a_b) 经济http://x.cn/a发展"), "farm 经济 发展");
    }

    #[test]
    fn numbers_and_single_letters_are_left_out() {
        assert_eq!(words("a 1,000 1990-91 x 3.5 tax"), "tax");
    }

    #[test]
    fn spellings_of_one_word_agree() {
        assert_eq!(words("don't DON’T"), "don't don't");
        assert_eq!(words("café cafe\u{301} CAFÉ ﬁnal co\u{ad}operate"), "café café café final cooperate");
        assert_eq!(super::fold("straße"), super::fold("strasse"));
    }

    #[test]
    fn other_scripts_are_kept() {
        assert_eq!(words("हिन्दी Россия"), "हिन्दी россия");
        assert_eq!(words("经济发展，GDP增长"), "经济 发展 gdp 增长");
        assert_eq!(words("コンピューターの経済"), "コンピューター 経済");
        assert_eq!(words("ภาษาไทย"), "ภาษา ไทย");
    }
}
