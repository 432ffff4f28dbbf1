//! What a publisher or a platform put into a text: stand-ins for a missing one, copyright lines, "RT @name:".

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;

/// "This message was deleted by a moderator" has 39.
const MAX_STAND_IN_BYTES: usize = 60;
/// A stand-in says that something is absent, names the thing unless it is in brackets, and says little else.
const ABSENT: &str = "no not none unavailable missing deleted removed omitted redacted withheld kein keine nicht \
    gelöscht non pas indisponible supprimé sin sem não eliminado";
const THING: &str = "abstract summary description text content message comment post media image video audio \
    sticker zusammenfassung résumé resumen resumo";
const FILLER: &str = "available provided found given supplied is was has been an a the this for by from in full \
    article item paper record user reddit moderator verfügbar vorhanden de disponible disponível disponibile";
/// What R, pandas, databases and spreadsheets write in an empty cell. Letter case tells "None" from an answer.
const NO_VALUE: [&str; 13] = [
    "NA", "N/A", "<NA>", "NaN", "nan", "NULL", "null", "\\N", "#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!",
];

/// Longer than nearly all owners' names, such as those of joint publishers.
const MAX_SENTENCE_BYTES: usize = 160;
/// The sentences that go on from a copyright line.
const LEGAL: [&str; 8] = [
    "all rights",
    "published by",
    "licensee",
    "this is an open access",
    "this article is an open access",
    "production and hosting",
    "elsevier",
    "ltd",
];
/// The words in lower case that a copyright line has.
const OF_A_NOTICE: &str = "by the author authors author(s and of for on in behalf all rights reserved under exclusive \
    licence license to part as trading et al de du der und für";
const COMPANY_FORMS: [&str; 7] = [" Ltd", " Limited", " Inc", " LLC", " GmbH", " B.V", " IEEE"];

/// The text without its notices, and how many it had.
pub fn strip(text: Cow<'_, str>) -> (Cow<'_, str>, usize) {
    let found = marks(&text)
        .filter_map(|at| [repost, platform_code, copyright].iter().find_map(|notice| notice(&text, at)));
    let mut notices: Vec<Range<usize>> = found.chain(stand_in(&text)).collect();
    if notices.is_empty() {
        return (text, 0);
    }
    notices.sort_unstable_by_key(|notice| notice.start);
    let (mut plain, mut copied, mut count) = (String::new(), 0, 0);
    for notice in notices {
        if notice.start >= copied {
            plain.extend([&text[copied..notice.start], " "]);
            count += 1;
        }
        copied = copied.max(notice.end);
    }
    ((plain + &text[copied..]).into(), count)
}

/// The places where a notice could start. They are found by their rarest bytes, since every text comes through here.
fn marks(text: &str) -> impl Iterator<Item = usize> {
    static WORD: LazyLock<Finder> = LazyLock::new(|| Finder::new("Copyright "));
    let bytes = text.as_bytes();
    // The second bytes of ©, " @", "<@", "<#" and "&#", and the third of " [+" and "(c)".
    let seconds = memchr::memchr3_iter(0xa9, b'@', b'#', bytes).filter_map(|at| at.checked_sub(1));
    let thirds = memchr::memchr2_iter(b'+', b')', bytes).filter_map(|at| at.checked_sub(2));
    seconds.chain(thirds).chain(WORD.find_iter(bytes)).filter(|&at| text.is_char_boundary(at))
}

/// Only the last line is looked at, since a title may have been joined to a missing abstract.
fn stand_in(text: &str) -> Option<Range<usize>> {
    let text = text.trim_end();
    let start = memchr::memrchr(b'\n', text.as_bytes()).map_or(0, |end| end + 1);
    let line = text[start..].trim_start();
    if line.len() > MAX_STAND_IN_BYTES {
        return None;
    }
    let words = || line.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    let has = |kind: Part| words().any(|word| part(word) == Some(kind));
    let is_bracketed = line.starts_with(['[', '<', '(']);
    let says_absent =
        words().all(|word| part(word).is_some()) && has(Part::Absent) && (is_bracketed || has(Part::Thing));
    (says_absent || NO_VALUE.contains(&line)).then_some(start..text.len())
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Absent,
    Thing,
    Filler,
}

fn part(word: &str) -> Option<Part> {
    static PARTS: LazyLock<foldhash::HashMap<&str, Part>> = LazyLock::new(|| {
        let lists = [(ABSENT, Part::Absent), (THING, Part::Thing), (FILLER, Part::Filler)];
        lists.into_iter().flat_map(|(list, part)| list.split(' ').map(move |word| (word, part))).collect()
    });
    PARTS.get(&*word.to_lowercase()).copied()
}

/// "RT @name:", given the place of its space.
fn repost(text: &str, at: usize) -> Option<Range<usize>> {
    let name = text[at..].strip_prefix(" @")?;
    let before = text[..at].strip_suffix("RT").or(text[..at].strip_suffix("rt"))?;
    let after = name.trim_start_matches(|letter: char| letter.is_ascii_alphanumeric() || letter == '_');
    (!before.ends_with(char::is_alphanumeric)).then_some(before.len()..text.len() - after.len())
}

/// A news feed's "cu… [+2345 chars]" with the word that it cut, a chat's `<@U024BE7LH>`, or an entity that was
/// escaped twice.
fn platform_code(text: &str, at: usize) -> Option<Range<usize>> {
    let (before, code) = text.split_at(at);
    let near = &code[..code.floor_char_boundary(MAX_STAND_IN_BYTES)];
    let closing = [(" [+", " chars]"), ("<@", ">"), ("<#", ">"), ("&#x200", ";")]
        .into_iter()
        .find(|ends| near.starts_with(ends.0))?
        .1;
    let cut = before.strip_suffix('…').filter(|_| code.starts_with(' '));
    let start = cut.map_or(at, |cut| cut.trim_end_matches(char::is_alphabetic).len());
    Some(start..at + near.find(closing)? + closing.len())
}

/// The copyright line that starts at `at`, with the legal sentences after it.
fn copyright(text: &str, at: usize) -> Option<Range<usize>> {
    let (before, line) = text.split_at(at);
    let starts_sentence =
        || before.trim_end_matches(' ').chars().next_back().is_none_or(|last| ".!?)\n".contains(last));
    let is_notice = match line.strip_prefix('©') {
        // Right after a name it is a trademark sign.
        Some(_) => !before.ends_with(char::is_alphanumeric),
        None => {
            ["(c) ", "(C) ", "Copyright "].iter().any(|mark| line.starts_with(mark))
                && starts_sentence()
                && has_year_and_owner(line)
        }
    };
    if !is_notice {
        return None;
    }
    let sentence = sentence_length(line);
    if let Some(length) =
        length_before_prose(&line[..sentence.unwrap_or(line.floor_char_boundary(MAX_SENTENCE_BYTES))])
    {
        return Some(at..at + length);
    }
    let mut length = sentence?;
    // A bound keeps a text that is nothing but notices from taking quadratic time.
    for _ in 0..LEGAL.len() {
        let next = line[length..].trim_start_matches(' ');
        let starts_with =
            |words: &&str| next.get(..words.len()).is_some_and(|start| start.eq_ignore_ascii_case(words));
        match sentence_length(next).filter(|_| LEGAL.iter().any(starts_with)) {
            Some(more) => length = line.len() - next.len() + more,
            None => break,
        }
    }
    Some(at..at + length)
}

/// Where a copyright line runs into the text with no full stop: after the company's form, or else before the last
/// capital.
fn length_before_prose(sentence: &str) -> Option<usize> {
    let is_listed = |words: &str, word: &str| words.split(' ').any(|known| known == word);
    let mut start = 0;
    let prose = sentence.split_inclusive(' ').find_map(|piece| {
        let word = piece.trim_end_matches(|sign: char| !sign.is_alphabetic());
        start += piece.len();
        (word.starts_with(char::is_lowercase) && !is_listed(OF_A_NOTICE, word)).then_some(start - piece.len())
    })?;
    let after_form = |form: &str| sentence[..prose].rfind(form).map(|at| at + form.len());
    COMPANY_FORMS
        .into_iter()
        .filter_map(after_form)
        .max()
        .or(sentence[..prose].rfind(char::is_uppercase))
        .or(Some(prose))
}

/// Tells "(c) 2005 Example Press" from an item of a list, and "Copyright 2005" from "Copyright law".
fn has_year_and_owner(line: &str) -> bool {
    let rest = line.trim_prefix("Copyright ").trim_prefix("(c) ").trim_prefix("(C) ").trim_prefix("© ");
    let is_year = rest.starts_with("19") || rest.starts_with("20");
    let owner = rest.trim_start_matches(|sign: char| sign.is_ascii_digit() || " ,-".contains(sign));
    is_year && (owner.starts_with("by ") || !owner.starts_with(char::is_lowercase))
}

/// Bytes up to the end of the first sentence, if it is short.
fn sentence_length(text: &str) -> Option<usize> {
    let near = &text[..text.floor_char_boundary(MAX_SENTENCE_BYTES)];
    let is_end = |&(at, sign): &(usize, &str)| {
        let mut next = text[at + 1..].trim_start_matches(' ').chars();
        let (first, second) = (next.next(), next.next());
        // Not within "B.V." or before "and".
        sign == "\n"
            || second != Some('.') && first.is_none_or(|first| first.is_alphabetic() && !first.is_lowercase())
    };
    let end = near.match_indices(['.', '\n']).find(is_end).map(|(at, _)| at + 1);
    end.or((near.len() == text.len()).then_some(text.len()))
}

#[cfg(test)]
mod tests {
    use super::strip;

    #[test]
    fn notices_go() {
        for (text, kept) in [
            ("[No abstract available]", ""),
            ("Ports\nAbstract not available.", "Ports"),
            ("[deleted]", ""),
            ("<Media omitted>", ""),
            ("NA", ""),
            ("Ports gre… [+2345 chars]", "Ports"),
            ("<@U024BE7LH> ferry", "ferry"),
            ("© 2020 Example LtdThe Port grew. Trade too.", "The Port grew. Trade too."),
            ("© 2020 Example Society Ports grew.", "Ports grew."),
            ("RT @some_one: ferry", ": ferry"),
            ("Ports grew © 2005 Example Press Ltd. All rights reserved.", "Ports grew"),
            ("© 2019 Example B.V.Ports grew. Trade too.", "Ports grew. Trade too."),
            ("Ports grew. (C) 2011 Example B.V. Published by Other Inc. All rights reserved.", "Ports grew."),
            ("Ports grew. Copyright © 2001 by the authors", "Ports grew."),
        ] {
            let (plain, count) = strip(text.into());
            assert_eq!((plain.trim(), count), (kept, 1), "{text}");
        }
    }

    #[test]
    fn what_only_looks_like_one_stays() {
        for text in [
            "not available",
            "None",
            "[No ferry today]",
            "Copyright law changed. (c) 1998 figures apply",
            "Quarto© is a tool",
            "start @home",
        ] {
            assert_eq!(strip(text.into()), (text.into(), 0));
        }
    }
}
