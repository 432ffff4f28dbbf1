//! Which column holds the text: the one with the most running words, unless a name says otherwise.

use super::Verdict;
use super::names::{self, FIRST_STAND_IN, TEXT};
use crate::read::Sample;
use crate::read::date::{Written, is_missing};

/// A cell's words are counted in this many bytes, and scaled up to its length.
const COUNTED_BYTES: usize = 400;
/// Cells of one word are categories or names.
const LEAST_WORDS: f64 = 1.5;
/// Prose has a comma or a number for about every tenth word; authors, addresses and references for every third.
const LIST_MARKS: f64 = 0.3;
/// A column with this many times the words of another is plainly the fuller.
const CLEAR_LEAD: f64 = 2.0;
/// The same, against a column that is named for the text itself.
const LEAD_OVER_BODY: f64 = 3.0;
/// Words in a name that settle between columns of like length.
const HINTS: &str = "text fulltext selftext body content abstract ab story article transcript";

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
    all.sort_by(|a, b| b.words.total_cmp(&a.words));
    let mut named: Vec<Profile> = named.iter().map(|&column| Profile::new(sample, column)).collect();
    named.sort_by(|a, b| b.words.total_cmp(&a.words));
    let rivals: Vec<Profile> = all.into_iter().filter(Profile::is_prose).collect();
    let Some(&lead) = named.first() else { return without_a_name(sample, &rivals) };

    let mut versions: Vec<Profile> =
        rivals.iter().copied().filter(|rival| continues(sample, rival.column, lead.column)).collect();
    versions.sort_by(|a, b| b.mean_words().total_cmp(&a.mean_words()));
    if let Some((fullest, others)) = versions.split_first() {
        let shorter = others.iter().chain([&lead]).map(|version| version.column);
        return Verdict::Clear((fullest.column, shorter.collect()));
    }
    let is_other = |rival: &&Profile| named.iter().all(|own| own.column != rival.column);
    let is_credible = |rival: &&Profile| !rival.is_repetitive || rival.has_hint || lead.is_repetitive;
    let rivals: Vec<Profile> = rivals.iter().filter(is_other).filter(is_credible).copied().collect();
    match challenge(sample, lead, &rivals) {
        Verdict::Nothing => {
            named.retain(|own| own.words > 0.0 || lead.words == 0.0);
            one_of(&named)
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
        _ if named.words == 0.0 => fullest(rivals),
        0 | 1 => Verdict::Nothing,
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

fn without_a_name(sample: &Sample, rivals: &[Profile]) -> Verdict<(usize, Vec<usize>)> {
    // A lone column, or a header that reads like a row, is a file of lines with no header.
    let is_like_a_row = |name: &String| !matches!(Written::new(name), Written::Unreadable | Written::Missing);
    let has_header =
        sample.header.iter().any(|name| !is_like_a_row(name) && (0.5..4.0).contains(&words(name)))
            && rivals
                .first()
                .is_some_and(|rival| words(&sample.header[rival.column]) < 4.0 || sample.header.len() > 2);
    if sample.header.len() < 2
        || !has_header && !sample.header.iter().any(|name| names::rank(name, names::DATE).is_some())
    {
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
    let close: Vec<Profile> = rivals.iter().filter(is_close).copied().collect();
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

/// Whether one column has the whole of what another has the start of, as in an export of tweets.
fn continues(sample: &Sample, long: usize, short: usize) -> bool {
    let pairs = sample
        .column(long)
        .zip(sample.column(short))
        .filter(|(long, short)| !long.is_empty() && !short.is_empty());
    let (mut both, mut alike, mut cut) = (0, 0, 0);
    for (long, short) in pairs {
        let short =
            short.strip_prefix("RT @").and_then(|rest| rest.split_once(": ")).map_or(short, |parts| parts.1);
        // What marks the cut, and a link after it, are not in the full text.
        let start = &short[..short.floor_char_boundary(short.len() / 2)];
        let is_alike = !start.is_empty() && long.starts_with(start);
        both += 1;
        alike += usize::from(is_alike);
        cut += usize::from(is_alike && long.len() > short.len());
    }
    5 * alike >= 4 * both && cut > 0
}

impl Profile {
    fn new(sample: &Sample, column: usize) -> Self {
        let cells: Vec<&str> = sample.column(column).filter(|cell| !is_missing(cell)).collect();
        let distinct: foldhash::HashSet<&str> = cells.iter().map(|cell| counted_part(cell)).collect();
        let pieces = || cells.iter().flat_map(|cell| counted_part(cell).split_whitespace());
        let is_mark = |piece: &&str| {
            piece.ends_with([',', ';', '|']) || piece.starts_with(|c: char| c.is_ascii_digit())
        };
        Self {
            column,
            words: cells.iter().map(|cell| words(cell)).sum::<f64>().abs(),
            filled: cells.len(),
            is_list: pieces().filter(is_mark).count() as f64 > LIST_MARKS * pieces().count() as f64,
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
        0 => usize::from(piece.contains(char::is_alphabetic) && piece.matches(['/', '\\']).count() < 2),
        unspaced => unspaced.div_ceil(2),
    };
    let part = counted_part(cell);
    part.split_whitespace().map(of_piece).sum::<usize>() as f64 * cell.len() as f64 / part.len().max(1) as f64
}

/// Thai, Lao, Burmese, Khmer, Chinese and Japanese.
fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3040}'..='\u{9fff}')
}
