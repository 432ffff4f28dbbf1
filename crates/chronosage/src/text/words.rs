//! What counts as a word.
//!
//! A word is a run of letters, digits and marks with at least one letter. Hyphens, apostrophes and some full
//! stops join runs (MPEG-4, don't, H.264). Scripts written without spaces go to a dictionary.

use std::borrow::Cow;
use std::sync::LazyLock;

use icu_normalizer::ComposingNormalizer;
use icu_properties::props::{DefaultIgnorableCodePoint, GeneralCategory, GeneralCategoryGroup, Script};
use icu_properties::{CodePointMapData, CodePointSetData};
use icu_segmenter::options::WordBreakInvariantOptions;
use icu_segmenter::{WordSegmenter, WordSegmenterBorrowed};

use super::markup::around_address;
use super::rules::Rules;

/// Longer runs are encoded data, not words.
const MAX_WORD_CHARACTERS: usize = 64;

/// Letters that normalising leaves in two parts, which the dictionaries of Thai and Lao do not know.
const SPLIT_LETTERS: [(&str, &str); 3] =
    [("\u{e4d}\u{e32}", "\u{e33}"), ("\u{ecd}\u{eb2}", "\u{eb3}"), ("i\u{307}", "i")];

static SEGMENTER: LazyLock<WordSegmenterBorrowed> =
    LazyLock::new(|| WordSegmenter::new_dictionary(WordBreakInvariantOptions::default()));

/// Calls `emit` with each word of `text`, normalised as the rules say. Returns how many addresses it left out.
pub fn split(text: &str, rules: Rules, emit: &mut dyn FnMut(&str)) -> usize {
    if rules == Rules::Tokenized {
        text.split_whitespace().for_each(emit);
        return 0;
    }
    // Most stretches are one word in plain letters, for which the rules come down to letter case.
    let bare = text.trim_matches([',', '.', ';', ':', '(', ')', '"']);
    let could_be_address = bare.ends_with(['w', 'W']);
    if bare.bytes().all(|byte| byte.is_ascii_alphabetic()) && !could_be_address {
        if (2..=MAX_WORD_CHARACTERS).contains(&bare.len()) {
            emit(&normalise(bare, rules));
        }
        return 0;
    }
    split_by_rules(text, rules, emit)
}

fn split_by_rules(text: &str, rules: Rules, emit: &mut dyn FnMut(&str)) -> usize {
    let mut addresses = 0;
    for mut stretch in normalise(text, rules).split_whitespace() {
        while let Some((before, after)) = around_address(stretch, rules) {
            split_plain(before, rules, emit);
            stretch = after;
            addresses += 1;
        }
        split_plain(stretch, rules, emit);
    }
    addresses
}

fn split_plain(mut rest: &str, rules: Rules, emit: &mut dyn FnMut(&str)) {
    while let Some(start) = rest.find(|character| matches!(class(character), Class::Spaced | Class::Unspaced))
    {
        rest = &rest[start..];
        let unspaced = rest.starts_with(|character| class(character) == Class::Unspaced);
        let (run, after) = rest.split_at(if unspaced {
            run_length(rest, Class::Unspaced)
        } else {
            word_length(rest, rules)
        });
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

/// In lower case, except that the second rules keep I: only the language can say whether it is i or ı.
fn normalise(text: &str, rules: Rules) -> Cow<'_, str> {
    if text.is_ascii() {
        let lower =
            |byte: u8| if byte == b'I' && rules != Rules::First { byte } else { byte.to_ascii_lowercase() };
        if text.bytes().all(|byte| lower(byte) == byte) {
            return text.into();
        }
        return String::from_utf8(text.bytes().map(lower).collect()).expect("it is still ASCII").into();
    }
    let plain = text.chars().filter_map(|character| plain_character(character, rules));
    let composed: String = ComposingNormalizer::new_nfkc().normalize_iter(plain).collect();
    if rules == Rules::First {
        return composed.to_lowercase().into();
    }
    let mut lower = composed.split('I').map(str::to_lowercase).collect::<Vec<_>>().join("I");
    for (parts, whole) in SPLIT_LETTERS {
        if lower.contains(parts) {
            lower = lower.replace(parts, whole);
        }
    }
    lower.into()
}

fn plain_character(character: char, rules: Rules) -> Option<char> {
    match character {
        '’' | '‘' | 'ʼ' | '´' => Some('\''),
        '‐' | '‑' => Some('-'),
        '\u{200b}' | '™' | '℠' => Some(' '),
        // Its lower case would keep a second dot.
        'İ' => Some('i'),
        // Persian spelling depends on the non-joiner.
        '\u{200c}' => Some(character),
        _ if CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(character) => None,
        _ if rules == Rules::First => Some(character),
        '״' | '“' | '”' => Some('"'),
        '׳' => Some('\''),
        // The stroke that stretches an Arabic word.
        'ـ' => None,
        _ => (!is_vowel_sign(character)).then_some(character),
    }
}

/// Those of Arabic and Hebrew, which are written only now and then.
pub fn is_vowel_sign(character: char) -> bool {
    matches!(character, '\u{64b}'..='\u{652}' | '\u{670}' | '\u{591}'..='\u{5bd}' | '\u{5c1}' | '\u{5c2}' | '\u{5c7}')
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

pub fn script(character: char) -> Script {
    CodePointMapData::<Script>::new().get(character)
}

/// Bytes in the run of one class, with its marks, that starts `text`.
fn run_length(text: &str, wanted: Class) -> usize {
    text.find(|character| ![wanted, Class::Mark].contains(&class(character))).unwrap_or(text.len())
}

/// Bytes in the word that starts `text`.
fn word_length(text: &str, rules: Rules) -> usize {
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
            // A Hebrew acronym, but not a quotation after a prefix.
            '"' if rules == Rules::Second && left.ends_with(|letter| script(letter) == Script::Hebrew) => {
                short(right, 1) || short(right, 3) && !after[right.len()..].starts_with('"')
            }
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
        super::split(text, super::Rules::Second, &mut |word| found.push(word.to_owned()));
        found.join(" ")
    }

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn the_short_cut_changes_nothing(text in "[,.(\"]{0,2}([aIB]{0,3}|www|a{63,66})[,.;:)\"]{0,3}", is_first: bool) {
            let rules = if is_first { super::Rules::First } else { super::Rules::Second };
            let (mut found, mut expected) = (Vec::new(), Vec::new());
            super::split(&text, rules, &mut |word| found.push(word.to_owned()));
            super::split_by_rules(&text, rules, &mut |word| expected.push(word.to_owned()));
            proptest::prop_assert_eq!(found, expected);
        }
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
        assert_eq!(
            words("pic.twitter.com/Ab12 (bit.ly/x) node.js/react U.S./China"),
            "node js react u.s china"
        );
    }

    #[test]
    fn numbers_and_single_letters_are_left_out() {
        assert_eq!(words("a 1,000 1990-91 x 3.5 tax"), "tax");
    }

    #[test]
    fn spellings_of_one_word_agree() {
        assert_eq!(words("don't DON’T"), "don't don't");
        assert_eq!(words("café cafe\u{301} CAFÉ ﬁnal co\u{ad}operate"), "café café café final cooperate");
    }

    #[test]
    fn other_scripts_are_kept() {
        assert_eq!(words("हिन्दी Россия"), "हिन्दी россия");
        assert_eq!(words("经济发展，GDP增长"), "经济 发展 gdp 增长");
        assert_eq!(words("コンピューターの経済"), "コンピューター 経済");
        assert_eq!(words("ภาษาไทย"), "ภาษา ไทย");
        assert_eq!(words("น้ำ ทำงาน"), "น้ำ ทำงาน");
        assert_eq!(words("צה\"ל צה״ל ב\"הארץ\""), "צה\"ל צה\"ל הארץ");
    }
}
