//! Rows that repeat an earlier row: reposts, syndicated stories, quoted mail, a file given twice.
//!
//! Some runs of four words in each row are filed by their hash. Where a later row has such a run, the two are compared
//! outwards from it. So the time is linear in the text, however often a row is repeated.
//!
//! A text counts once in each period that has it. If only its first use counted, all standing phrases would seem to
//! belong to the first period.

use std::ops::Range;

use foldhash::{HashMap, HashMapExt};

use super::chunk::Chunk;
use super::overlap::Overlap;
use super::strata::Slot;
use crate::math::scalar::ln;
use crate::strings::Strings;

const RUN: usize = 4;
/// One run in this many is filed and looked up, by its hash, so that two rows choose the same ones.
const ONE_IN: u32 = 8;
/// A short row may have none of those, so every fourth run of its first words is filed too, and all of a few more are
/// looked up, which allows for a prefix.
const FILED_START: usize = 12;
const SEARCHED_START: usize = 24;
/// A row is a copy if it has this part of its words from one other. Reposts add a name or lose their end; distinct
/// stories written to one formula stay below it.
const MOSTLY: f32 = 0.7;
/// A row that holds most of another, and much of its own, quotes it if they share this many words. Fewer are a formula.
const QUOTATION: usize = 15;
/// In nats: how unlikely it must be that the shared words met by chance, if all words were equally common. That is
/// four words of a real vocabulary, and more than a toy one has.
const UNLIKELY: f64 = 40.0;

/// A row of counts arrives as each word so many times over. Prose doubles far fewer than one word in this many.
const DOUBLED: usize = 5;

/// A row that takes words from an earlier one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repeat {
    pub row: usize,
    pub original: usize,
    /// The stretches that are not counted again, in order. There are none if the original is from an earlier period.
    pub repeated: Vec<Range<usize>>,
}

/// By slot and then by row, so an original comes before what repeats it. Rows for which `is_exempt` holds can only be originals.
pub fn find(
    chunks: &[Chunk],
    slots: &[Slot],
    spellings: &Strings,
    is_exempt: impl Fn(usize) -> bool,
) -> Vec<Repeat> {
    let rows: Vec<&[u32]> = chunks.iter().flat_map(Chunk::rows).collect();
    let tokens: usize = chunks.iter().map(Chunk::tokens).sum();
    let mut index = Index {
        // Tokens are numbered as the threads met them, so only their spellings give the same runs every time.
        hashes: spellings.iter().map(|spelling| crc32fast::hash(spelling.as_bytes())).collect(),
        least_distinct: (UNLIKELY / ln(spellings.len().max(2) as f64)).ceil() as usize,
        filed: HashMap::with_capacity(tokens / ONE_IN as usize),
        rows: &rows,
    };
    let mut order: Vec<u32> = (0..rows.len() as u32).collect();
    order.sort_by_key(|&row| slots[row as usize]);
    let mut repeats = Vec::new();
    let mut keys = Vec::new();
    for row in order.into_iter().map(|row| row as usize).filter(|&row| rows[row].len() >= RUN) {
        index.list_keys(row, &mut keys);
        let mut repeat = (!is_exempt(row)).then(|| index.repeat(row, &keys)).flatten();
        let is_whole = |repeat: &Repeat| repeat.repeated.first() == Some(&(0..rows[row].len()));
        if let Some(earlier) = repeat.as_mut().filter(|repeat| slots[repeat.original] != slots[row]) {
            if is_whole(earlier) {
                earlier.repeated.clear();
            } else {
                repeat = None;
            }
        }
        if !repeat.as_ref().is_some_and(is_whole) {
            index.file(row, &keys);
        }
        repeats.extend(repeat);
    }
    repeats
}

/// Takes the repeated stretches out of the rows. Returns the numbers of those that had any, and those rows as they were.
pub fn take_out(chunks: &mut [Chunk], repeats: &[Repeat]) -> (Vec<usize>, Chunk) {
    let mut rising: Vec<&Repeat> = repeats.iter().filter(|repeat| !repeat.repeated.is_empty()).collect();
    rising.sort_unstable_by_key(|copy| copy.row);
    let copies = || rising.iter().peekable();
    let mut left = copies();
    let rows = chunks.iter().flat_map(Chunk::rows).enumerate();
    let whole = Chunk::of_rows(
        rows.filter(|entry| left.next_if(|copy| copy.row == entry.0).is_some()).map(|entry| entry.1),
    );
    let mut left = copies();
    let mut first = 0;
    for chunk in chunks {
        let mut rows = first..first + chunk.rows().len();
        first = rows.end;
        if left.peek().is_none_or(|copy| copy.row >= rows.end) {
            continue;
        }
        chunk.rewrite(|words, kept| {
            let row = rows.next();
            let mut from = 0;
            for stretch in
                left.next_if(|copy| Some(copy.row) == row).into_iter().flat_map(|copy| &copy.repeated)
            {
                kept.extend_from_slice(&words[from..stretch.start]);
                from = stretch.end;
            }
            kept.extend_from_slice(&words[from..]);
        });
    }
    (rising.iter().map(|copy| copy.row).collect(), whole)
}

/// The order of such words says nothing, and any two long rows would seem alike.
fn is_spelled_out_counts(words: &[u32]) -> bool {
    DOUBLED * words.array_windows().filter(|[first, second]| first == second).count() > words.len()
}

/// A hash of some words of a row, and where they start.
struct Key {
    hash: u32,
    at: usize,
    is_filed: bool,
}

struct Index<'a> {
    rows: &'a [&'a [u32]],
    /// By token.
    hashes: Vec<u32>,
    least_distinct: usize,
    /// The last row that had each key, and where.
    filed: HashMap<u32, (u32, u32)>,
}

impl Index<'_> {
    fn hash(&self, words: &[u32]) -> u32 {
        let mix = |sum: u32, &word: &u32| {
            (sum.rotate_left(13) ^ self.hashes[word as usize]).wrapping_mul(0x9e37_79b1)
        };
        words.iter().fold(0, mix)
    }

    /// The whole row comes first, so that an exact copy is found whatever has been filed since.
    fn list_keys(&self, row: usize, keys: &mut Vec<Key>) {
        let words = self.rows[row];
        keys.clear();
        keys.push(Key { hash: self.hash(words), at: 0, is_filed: true });
        for (at, run) in words.array_windows::<RUN>().enumerate() {
            let hash = self.hash(run);
            let is_drawn = hash < u32::MAX / ONE_IN;
            if is_drawn || at < SEARCHED_START {
                keys.push(Key { hash, at, is_filed: is_drawn || at < FILED_START && at.is_multiple_of(RUN) });
            }
        }
    }

    fn file(&mut self, row: usize, keys: &[Key]) {
        let filed = keys.iter().filter(|key| key.is_filed);
        self.filed.extend(filed.map(|key| (key.hash, (row as u32, key.at as u32))));
    }

    /// The stretches that a row shares with earlier ones, by their row and then in order.
    fn overlaps(&self, row: usize, keys: &[Key]) -> Vec<(usize, Overlap)> {
        let words = self.rows[row];
        let mut found: Vec<(usize, Overlap)> = Vec::new();
        let mut floor = 0;
        for key in keys {
            let Some(&(other, other_at)) = self.filed.get(&key.hash).filter(|_| key.at >= floor) else {
                continue;
            };
            let other = other as usize;
            if found.last().is_some_and(|last| last.0 == other && last.1.stretch.contains(&key.at)) {
                continue;
            }
            let overlap = Overlap::around(words, key.at, floor, self.rows[other], other_at as usize);
            // A short one may be a formula within a longer one that is yet to be found.
            if overlap.shared >= QUOTATION.min(words.len()) {
                floor = overlap.stretch.end;
            }
            found.extend((overlap.shared >= RUN).then_some((other, overlap)));
        }
        found.sort_unstable_by_key(|(other, overlap)| (*other, overlap.stretch.start, overlap.stretch.end));
        found
            .dedup_by(|later, earlier| later.0 == earlier.0 && later.1.stretch.start < earlier.1.stretch.end);
        found
    }

    fn repeat(&self, row: usize, keys: &[Key]) -> Option<Repeat> {
        let words = self.rows[row];
        let found = self.overlaps(row, keys);
        let count =
            |overlaps: &[(usize, Overlap)]| overlaps.iter().map(|entry| entry.1.shared).sum::<usize>();
        let most = found.chunk_by(|a, b| a.0 == b.0).max_by_key(|overlaps| count(overlaps))?;
        let original = most[0].0;
        if is_spelled_out_counts(words) && words != self.rows[original] {
            return None;
        }
        let shared = count(most);
        let is_most_of = |row: usize| shared as f32 >= MOSTLY * self.rows[row].len() as f32;
        let stretches = || most.iter().map(|entry| entry.1.stretch.clone());
        let repeated = if is_most_of(row) {
            std::iter::once(0..words.len()).collect()
        } else if is_most_of(original) && shared >= QUOTATION {
            stretches().collect()
        } else {
            return None;
        };
        self.is_unlikely(stretches().flat_map(|stretch| &words[stretch])).then_some(Repeat {
            row,
            original,
            repeated,
        })
    }

    fn is_unlikely<'w>(&self, mut shared: impl Iterator<Item = &'w u32>) -> bool {
        let mut distinct = Vec::new();
        shared.any(|word| {
            distinct.extend((!distinct.contains(&word)).then_some(word));
            distinct.len() >= self.least_distinct
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::random::Stream;

    const WORDS: usize = 30_000;

    fn text(stream: &mut Stream, length: usize) -> Vec<u32> {
        (0..length).map(|_| stream.below(WORDS) as u32).collect()
    }

    /// Each row's original and the words that it keeps, for rows in these periods.
    fn judge(rows: &[(usize, Vec<u32>)], words: usize) -> Vec<(Option<usize>, usize)> {
        let mut chunks: Vec<Chunk> =
            rows.chunks(3).map(|rows| Chunk::of_rows(rows.iter().map(|row| &row.1[..]))).collect();
        let slots: Vec<Slot> = rows.iter().map(|row| Slot::at(row.0)).collect();
        let repeats = find(&chunks, &slots, &(0..words).map(|word| word.to_string()).collect(), |_| false);
        let (copies, whole) = take_out(&mut chunks, &repeats);
        assert!(whole.rows().eq(copies.iter().map(|&row| &rows[row].1[..])));
        let original =
            |row: usize| repeats.iter().find(|repeat| repeat.row == row).map(|repeat| repeat.original);
        chunks
            .iter()
            .flat_map(Chunk::rows)
            .enumerate()
            .map(|(row, kept)| (original(row), kept.len()))
            .collect()
    }

    #[test]
    fn reposts_edits_and_quotations_are_found_and_formulas_are_not() {
        let stream = &mut Stream::new(1, 0);
        let story = text(stream, 80);
        let edited =
            story.iter().enumerate().map(|(at, &word)| if at % 10 == 9 { 7 } else { word }).collect();
        let rows = [
            story.clone(),
            [&text(stream, 3), &story[..70]].concat(),
            edited,
            [text(stream, 100), story.clone()].concat(),
            [&story[..10], &text(stream, 10)].concat(),
            text(stream, 80),
        ];
        let found = judge(&rows.map(|row| (0, row)), WORDS);
        assert_eq!(found, [(None, 80), (Some(0), 0), (Some(0), 0), (Some(0), 100), (None, 20), (None, 80)]);
    }

    #[test]
    fn a_text_counts_once_in_each_period_whatever_the_order_of_the_rows() {
        let post = text(&mut Stream::new(2, 0), 6);
        let found = judge(&[1, 0, 1, 0].map(|period| (period, post.clone())), WORDS);
        assert_eq!(found, [(Some(1), 6), (None, 6), (Some(0), 0), (Some(1), 0)]);
    }

    #[test]
    fn in_a_toy_vocabulary_rows_are_alike_by_chance() {
        let row = (0, vec![0, 1, 2, 3, 4, 5, 0, 1]);
        assert_eq!(judge(&[row.clone(), row], 12), [(None, 8); 2]);
    }
}
