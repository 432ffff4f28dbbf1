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
static MARKS: LazyLock<[Finder; 5]> =
    LazyLock::new(|| ["©", "(c) ", "(C) ", "Copyright ", " @"].map(Finder::new));

/// The text without its notices, and how many it had.
pub fn strip(text: Cow<'_, str>) -> (Cow<'_, str>, usize) {
    let marks = MARKS.iter().flat_map(|mark| mark.find_iter(text.as_bytes()));
    let found = marks.filter_map(|at| repost(&text, at).or_else(|| copyright(&text, at)));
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

/// The copyright line that starts at `at`, with the legal sentences after it.
fn copyright(text: &str, at: usize) -> Option<Range<usize>> {
    let (before, line) = text.split_at(at);
    let starts_sentence =
        || before.trim_end_matches(' ').chars().next_back().is_none_or(|last| ".!?)\n".contains(last));
    let is_notice = match line.strip_prefix('©') {
        // Right after a name it is a trademark sign.
        Some(_) => !before.ends_with(char::is_alphanumeric),
        None => starts_sentence() && has_year_and_owner(line),
    };
    if !is_notice {
        return None;
    }
    let mut length = sentence_length(line)?;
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
