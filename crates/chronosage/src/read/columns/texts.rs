//! Which column holds the text: the one with the most running words, unless a name says otherwise.

use super::names::{self, FIRST_BODY, FIRST_STAND_IN, TEXT};
use super::verdict::Verdict;
use crate::read::date::{Written, is_missing};
use crate::read::sample::Sample;

/// A cell's words are counted in this many bytes, and scaled up to its length.
const COUNTED_BYTES: usize = 200;
/// Cells of one word are categories or names.
const LEAST_WORDS: f64 = 1.5;
/// A name has fewer.
const WORDS_OF_A_ROW: f64 = 4.0;
/// Prose has a comma or a number for about every tenth word; authors, addresses and references for every third.
const LIST_MARKS: f64 = 0.3;
/// A column with this many times the words of another is plainly the fuller.
const CLEAR_LEAD: f64 = 2.0;
/// The same, against a column that is named for the text itself.
const LEAD_OVER_BODY: f64 = 3.0;
/// Words in a name that settle between columns of like length.
const HINTS: &str = "text fulltext selftext body content abstract ab story article transcript";
/// Words in the name of a column that is about a text, however long it is.
const ASIDES: &str = "acknowledgements acknowledgments funding references affiliations author authors user bio profile \
    caption keywords tags disclaimer";

/// What a column holds.
#[derive(Clone, Copy)]
struct Profile {
    column: usize,
    /// In all the rows.
    words: f64,
    filled: usize,
    is_list: bool,
    /// Such as a licence, or the name of a journal.
    is_repetitive: bool,
    has_hint: bool,
}

/// The text's column, and those that have it cut short. `named` are the columns with the surest usual name.
pub(super) fn judge(sample: &Sample, named: &[usize]) -> Verdict<(usize, Vec<usize>)> {
    let judged = 0..sample.header.len().min(Sample::COLUMNS);
    let mut all: Vec<Profile> = judged.map(|column| Profile::new(sample, column)).collect();
    let profile = |&column: &usize| all.get(column).copied().unwrap_or_else(|| Profile::new(sample, column));
    let mut named: Vec<Profile> = named.iter().map(profile).collect();
    all.sort_by(|a, b| b.words.total_cmp(&a.words));
    named.sort_by(|a, b| b.words.total_cmp(&a.words));
    let mut rivals: Vec<Profile> = all.into_iter().filter(Profile::is_prose).collect();
    rivals.dedup_by(|shorter, longer| named.is_empty() && are_copies(sample, shorter.column, longer.column));
    let Some(&lead) = named.first() else { return without_a_name(sample, &rivals) };

    let mut versions: Vec<Profile> = rivals
        .iter()
        .copied()
        .filter(|rival| rival.column != lead.column && continues(sample, rival.column, lead.column))
        .collect();
    versions.sort_by(|a, b| b.mean_words().total_cmp(&a.mean_words()));
    if let Some((fullest, others)) = versions.split_first() {
        let shorter = others.iter().chain([&lead]).map(|version| version.column);
        return Verdict::Clear((fullest.column, shorter.collect()));
    }
    let is_other = |rival: &&Profile| named.iter().all(|own| own.column != rival.column);
    let is_aside =
        |rival: &Profile| lead.words > 0.0 && names::mentions(&sample.header[rival.column], ASIDES);
    let is_credible =
        |rival: &&Profile| !is_aside(rival) && (!rival.is_repetitive || rival.has_hint || lead.is_repetitive);
    let rivals: Vec<Profile> = rivals.iter().filter(is_other).filter(is_credible).copied().collect();
    match challenge(sample, lead, &rivals) {
        Verdict::Nothing => {
            named.retain(|own| own.words > 0.0 || lead.words == 0.0);
            one_of(&named)
        }
        // A post that is all title keeps that.
        Verdict::Clear((body, shorter))
            if shorter.is_empty() && lead.is_prose() && fills_gaps(sample, lead.column, body) =>
        {
            Verdict::Clear((body, vec![lead.column]))
        }
        verdict => verdict,
    }
}

/// Whether another column has a better claim than the one with a usual name.
fn challenge(sample: &Sample, named: Profile, rivals: &[Profile]) -> Verdict<(usize, Vec<usize>)> {
    let Some(&rival) = rivals.first() else { return Verdict::Nothing };
    let tier = names::rank(&sample.header[named.column], TEXT).map_or(0, |rank| rank.1);
    let ask = Verdict::Between(vec![named.column, rival.column]);
    let times = rival.words / named.words;
    let is_named_full = |rival: &&Profile| {
        rival.words > named.words
            && names::mentions(&sample.header[rival.column], "full fulltext")
            && rival.has_hint
    };
    if let Some(full) = rivals.iter().find(is_named_full) {
        return Verdict::Clear((full.column, vec![named.column]));
    }
    match tier {
        // A column may be empty in the first rows alone, as the abstracts of old papers are.
        ..FIRST_STAND_IN if named.filled == 0 && !sample.is_whole => Verdict::Nothing,
        _ if tier < FIRST_BODY => Verdict::Nothing,
        _ if named.words == 0.0 => fullest(rivals),
        ..FIRST_STAND_IN if times < LEAD_OVER_BODY => Verdict::Nothing,
        ..FIRST_STAND_IN if named.mean_words() < LEAST_WORDS => fullest(rivals),
        ..FIRST_STAND_IN => ask,
        _ if times <= 1.0 => Verdict::Nothing,
        // Taking it would leave most rows without a text.
        _ if 2 * rival.filled < named.filled => ask,
        _ if times >= CLEAR_LEAD || rival.has_hint => fullest(rivals),
        _ => ask,
    }
}

/// A lone column, or a header that reads like a row, is a file of lines with no header.
fn has_header(sample: &Sample, fullest: Option<&Profile>) -> bool {
    let header = &sample.header;
    let is_name = |name: &String| Written::new(name) == Written::Unreadable && words(name) < WORDS_OF_A_ROW;
    let names_the_text = fullest.is_some_and(|text| is_name(&header[text.column]));
    let names_a_date = header.iter().any(|name| names::rank(name, names::DATE).is_some());
    header.len() > 1 && (names_the_text || names_a_date || header.len() > 2 && header.iter().any(is_name))
}

fn without_a_name(sample: &Sample, rivals: &[Profile]) -> Verdict<(usize, Vec<usize>)> {
    if !has_header(sample, rivals.first()) {
        return Verdict::Nothing;
    }
    match rivals {
        [first, ..]
            if first.is_repetitive && !first.has_hint && rivals.iter().any(|rival| !rival.is_repetitive) =>
        {
            one_of(rivals)
        }
        _ => fullest(rivals),
    }
}

/// Of columns by falling length, the one that is plainly the fullest.
fn fullest(rivals: &[Profile]) -> Verdict<(usize, Vec<usize>)> {
    let is_close = |rival: &&Profile| CLEAR_LEAD * rival.words > rivals[0].words;
    let is_credible = |rival: &&Profile| !rival.is_repetitive || rival.has_hint || rivals[0].is_repetitive;
    let close: Vec<Profile> = rivals.iter().filter(is_close).filter(is_credible).copied().collect();
    let hinted: Vec<Profile> = close.iter().filter(|rival| rival.has_hint).copied().collect();
    one_of(if hinted.is_empty() { &close } else { &hinted })
}

fn one_of(profiles: &[Profile]) -> Verdict<(usize, Vec<usize>)> {
    let mut columns: Vec<usize> = profiles.iter().map(|profile| profile.column).collect();
    columns.sort_unstable();
    match columns[..] {
        [] => Verdict::Nothing,
        [only] => Verdict::Clear((only, Vec::new())),
        _ => Verdict::Between(columns),
    }
}

/// Whether two columns are mostly the same, as a comment is with and without its markup.
fn are_copies(sample: &Sample, one: usize, other: usize) -> bool {
    2 * sample
        .column(one)
        .zip(sample.column(other))
        .filter(|(one, other)| one == other && !one.is_empty())
        .count()
        > sample.rows
}

/// Whether a column is filled in some row where the body is not.
fn fills_gaps(sample: &Sample, column: usize, body: usize) -> bool {
    let bodies = sample.column(body).chain(std::iter::repeat(""));
    sample.column(column).zip(bodies).any(|(cell, body)| !cell.is_empty() && body.is_empty())
}

/// Whether one column has the whole of what another cuts short, as in an export of tweets.
fn continues(sample: &Sample, long: usize, short: usize) -> bool {
    let pairs = sample.column(long).zip(sample.column(short).map(without_repost_mark));
    let filled: Vec<(&str, &str)> =
        pairs.filter(|(long, short)| !long.is_empty() && !short.is_empty()).collect();
    // What marks the cut, and a link after it, are not in the full text.
    let starts_alike = |(long, short): &&(&str, &str)| {
        let half = &short[..short.ceil_char_boundary(short.len().div_ceil(2))];
        long.starts_with(half.split_once('…').map_or(half, |parts| parts.0))
    };
    let alike: Vec<&(&str, &str)> = filled.iter().filter(starts_alike).collect();
    let longer: Vec<&(&str, &str)> = alike.iter().copied().filter(|(long, short)| long != short).collect();
    let most_words = longer.iter().map(|pair| pair.1.split_whitespace().count()).max();
    let is_cut = |(long, short): &&&(&str, &str)| {
        let is_within_a_word =
            long.strip_prefix(short).is_some_and(|rest| rest.starts_with(char::is_alphabetic));
        let is_at_a_limit =
            Some(short.split_whitespace().count()) == most_words && long.len() >= 2 * short.len();
        short.contains('…') || short.contains("...") || is_within_a_word || is_at_a_limit
    };
    5 * alike.len() >= 4 * filled.len() && 2 * longer.iter().filter(is_cut).count() > longer.len()
}

fn without_repost_mark(text: &str) -> &str {
    text.strip_prefix("RT @").and_then(|rest| rest.split_once(": ")).map_or(text, |parts| parts.1)
}

impl Profile {
    fn new(sample: &Sample, column: usize) -> Self {
        let cells: Vec<&str> = sample.column(column).filter(|cell| !is_missing(cell)).collect();
        let distinct: foldhash::HashSet<&str> = cells.iter().map(|cell| counted_part(cell)).collect();
        let pieces: Vec<&str> =
            cells.iter().flat_map(|cell| counted_part(cell).split_ascii_whitespace()).collect();
        let is_mark = |piece: &&str| {
            piece.ends_with([',', ';', '|']) || piece.starts_with(|c: char| c.is_ascii_digit())
        };
        Self {
            column,
            words: cells.iter().map(|cell| words(cell)).sum::<f64>().abs(),
            filled: cells.len(),
            is_list: pieces.iter().copied().filter(is_mark).count() as f64 > LIST_MARKS * pieces.len() as f64,
            is_repetitive: cells.len() >= 20 && 5 * distinct.len() <= cells.len(),
            has_hint: names::mentions(&sample.header[column], HINTS),
        }
    }

    fn mean_words(&self) -> f64 {
        self.words / self.filled.max(1) as f64
    }

    fn is_prose(&self) -> bool {
        self.mean_words() >= LEAST_WORDS && !self.is_list
    }
}

fn counted_part(cell: &str) -> &str {
    &cell[..cell.floor_char_boundary(COUNTED_BYTES)]
}

/// About how many words a cell has. Numbers, dates, addresses, paths and JSON have none.
pub fn words(cell: &str) -> f64 {
    if cell.starts_with("{\"")
        || cell.starts_with("[{")
        || cell.starts_with("{'")
        || matches!(Written::new(cell), Written::Days(_))
    {
        return 0.0;
    }
    let of_piece = |piece: &str| match piece.chars().filter(|&letter| is_unspaced(letter)).count() {
        0 => usize::from(
            piece.contains(char::is_alphabetic)
                && piece.bytes().filter(|byte| b"/\\".contains(byte)).count() < 2,
        ),
        unspaced => unspaced.div_ceil(2),
    };
    let part = counted_part(cell);
    part.split_ascii_whitespace().map(of_piece).sum::<usize>() as f64 * cell.len() as f64
        / part.len().max(1) as f64
}

/// Thai, Lao, Burmese, Khmer, Chinese and Japanese.
fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3040}'..='\u{9fff}')
}
