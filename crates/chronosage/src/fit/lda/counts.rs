//! n[w,k]: a dense table, or a list for each word where that is in few of many topics.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{Level, f32x8, prelude::*, u32x8};
use rayon::prelude::*;

use crate::math::blocks::{Band, flat_mut, prefetch_within};
use crate::math::{LANES, Matrix, dispatch};

/// Marks the unused end of a list. Its scale is always zero.
const NO_TOPIC: u32 = u16::MAX as u32;

/// How many moves ahead their counts are fetched.
const AHEAD: usize = 16;

/// A token that changed its topic.
#[derive(Clone, Copy, Default)]
pub struct Move {
    pub word: u32,
    pub from: u16,
    pub to: u16,
}

/// What stands still while a batch is sampled.
pub struct Frozen<'a> {
    pub counts: &'a WordCounts,
    /// n[k]
    pub totals: &'a [i64],
    pub alpha: &'a [f64],
    pub beta: f32,
}

impl Frozen<'_> {
    /// Wβ
    pub fn mass(&self) -> f32 {
        self.beta * self.counts.words() as f32
    }

    /// n[k] and α[k]
    pub fn topics(&self) -> impl Iterator<Item = (f32, f32)> {
        self.totals.iter().zip(self.alpha).map(|(&total, &alpha)| (total as f32, alpha as f32))
    }
}

/// Eight entries of a word's list: one cache line.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Eight {
    pub topics: [u32; 8],
    pub counts: [f32; 8],
}

impl Eight {
    pub const EMPTY: Self = Self { topics: [NO_TOPIC; 8], counts: [0.0; 8] };
}

/// For each word, the topics that it is in. An entry with no count is free.
pub struct WordLists {
    topics: usize,
    /// Where each word's room starts, and how many eights of it are in use.
    places: Vec<(u32, u16)>,
    eights: Vec<Eight>,
}

impl WordLists {
    fn new(table: &Matrix) -> Self {
        let mut lists = Self { topics: table.columns(), places: Vec::new(), eights: Vec::new() };
        for counts in (0..table.rows()).map(|word| table.values(word)) {
            let (start, mut length) = (lists.eights.len(), 0);
            lists.eights.resize(
                start + (counts.iter().sum::<f32>() as usize).min(counts.len()).div_ceil(8),
                Eight::EMPTY,
            );
            for (topic, &count) in counts.iter().enumerate().filter(|entry| *entry.1 > 0.0) {
                let eight = &mut lists.eights[start + length / 8];
                (eight.topics[length % 8], eight.counts[length % 8]) = (topic as u32, count);
                length += 1;
            }
            lists.places.push((start as u32, length.div_ceil(8) as u16));
        }
        lists
    }

    fn to_table(&self) -> Matrix {
        let mut table = Matrix::zeros(self.words(), self.topics);
        for word in 0..self.words() {
            let row = table.values_mut(word);
            self.entries(word).filter(|entry| entry.1 > 0.0).for_each(|(topic, count)| row[topic] = count);
        }
        table
    }

    pub fn words(&self) -> usize {
        self.places.len()
    }

    /// A word's topics and counts, with the free entries.
    fn entries(&self, word: usize) -> impl Iterator<Item = (usize, f32)> {
        let of_eight = |eight: &Eight| eight.topics.map(|topic| topic as usize).into_iter().zip(eight.counts);
        self.list(word as u32).iter().flat_map(of_eight)
    }

    #[inline(always)]
    pub fn list(&self, word: u32) -> &[Eight] {
        let (start, length) = self.places[word as usize];
        &self.eights[start as usize..][..length.into()]
    }

    #[inline(always)]
    pub fn prefetch(&self, word: u32) {
        prefetch_list(&self.eights, self.places[word as usize].0);
    }

    /// Cuts the lists into bands that threads can change side by side; `ends` are word numbers.
    fn bands_mut(&mut self, ends: &[usize]) -> Vec<ListBand<'_>> {
        let (mut places, mut eights, mut first) = (&mut self.places[..], &mut self.eights[..], 0);
        let band = |&end: &usize| {
            let own = places.split_off_mut(..end - first).expect("the ends rise");
            let origin = own.first().or(places.first()).map_or(0, |place| place.0);
            let room = places.first().map_or(eights.len(), |next| (next.0 - origin) as usize);
            let eights = eights.split_off_mut(..room).expect("the rooms follow each other");
            ListBand { first: std::mem::replace(&mut first, end), places: own, eights, origin }
        };
        ends.iter().map(band).collect()
    }
}

/// The lists of consecutive words.
struct ListBand<'a> {
    first: usize,
    places: &'a mut [(u32, u16)],
    eights: &'a mut [Eight],
    /// Where `eights` starts in the whole.
    origin: u32,
}

/// Always asks for three lines, because a branch on the list's length would often be mispredicted.
#[inline(always)]
fn prefetch_list(eights: &[Eight], start: u32) {
    prefetch_within(eights, start as usize..start as usize + 3);
}

/// Moves one token from a topic of a list to another.
#[inline(always)]
pub fn shift<S: Simd>(simd: S, room: &mut [Eight], length: &mut u16, from: u16, to: u16) {
    let (mut found, mut free) = (0, 8 * usize::from(*length));
    for (index, eight) in room[..usize::from(*length)].iter_mut().enumerate() {
        let (topics, counts) = (u32x8::load_array(simd, eight.topics), f32x8::load_array(simd, eight.counts));
        let (is_to, counts) =
            (topics.simd_eq(u32::from(to)), topics.simd_eq(u32::from(from)).select(counts - 1.0, counts));
        eight.counts = is_to.select(counts + 1.0, counts).to_array();
        found |= is_to.to_bitmask();
        let unused = counts.simd_eq(0.0).to_bitmask();
        free =
            std::hint::select_unpredictable(unused != 0, 8 * index + unused.trailing_zeros() as usize, free);
    }
    if found == 0 {
        if free == 8 * usize::from(*length) {
            room[free / 8] = Eight::EMPTY;
            *length += 1;
        }
        (room[free / 8].topics[free % 8], room[free / 8].counts[free % 8]) = (to.into(), 1.0);
    }
}

/// Closes the gaps of a list and sorts it. `counts` and `marks` are room for each topic and one more.
fn tidy(room: &mut [Eight], length: &mut u16, counts: &mut [f32], marks: &mut [u64]) {
    for eight in &mut room[..usize::from(*length)] {
        let Eight { topics, counts: own } = std::mem::replace(eight, Eight::EMPTY);
        for (topic, count) in topics.into_iter().zip(own) {
            let topic = (topic as usize).min(counts.len() - 1);
            counts[topic] = count;
            marks[topic / 64] |= u64::from(count > 0.0) << (topic % 64);
        }
    }
    let mut at = 0;
    for (index, marks) in marks.iter_mut().enumerate() {
        while *marks != 0 {
            let topic = 64 * index + marks.trailing_zeros() as usize;
            (room[at / 8].topics[at % 8], room[at / 8].counts[at % 8]) = (topic as u32, counts[topic]);
            (at, *marks) = (at + 1, *marks & (*marks - 1));
        }
    }
    *length = at.div_ceil(8) as u16;
}

pub enum WordCounts {
    /// Words x topics.
    Dense(Matrix),
    Sparse(WordLists),
}

impl WordCounts {
    pub fn set_form(&mut self, is_sparse: bool) {
        match (&*self, is_sparse) {
            (Self::Dense(table), true) => *self = Self::Sparse(WordLists::new(table)),
            (Self::Sparse(lists), false) => *self = Self::Dense(lists.to_table()),
            _ => {}
        }
    }

    /// Over all tokens, the topics that the token's word is in: what a sweep over lists must read.
    pub fn entries_met(&self) -> u64 {
        let of_word = |word: usize| {
            let (mut entries, mut tokens) = (0, 0);
            self.for_each(word, |_, count| (entries, tokens) = (entries + 1, tokens + count as u64));
            entries * tokens
        };
        (0..self.words()).into_par_iter().map(of_word).sum()
    }

    pub fn words(&self) -> usize {
        match self {
            Self::Dense(table) => table.rows(),
            Self::Sparse(lists) => lists.words(),
        }
    }

    /// Calls `visit` with each topic that a word is in, and its count there.
    pub fn for_each(&self, word: usize, mut visit: impl FnMut(usize, usize)) {
        let mut filled = |topic: usize, count: f32| {
            if count > 0.0 {
                visit(topic, count as usize);
            }
        };
        match self {
            Self::Dense(table) => {
                table.values(word).iter().enumerate().for_each(|(topic, &count)| filled(topic, count))
            }
            Self::Sparse(lists) => lists.entries(word).for_each(|(topic, count)| filled(topic, count)),
        }
    }

    /// Leaves the lists as new ones would be, so that a chain's state is its tokens' topics and nothing else.
    pub fn tidy(&mut self, ends: &[usize]) {
        let Self::Sparse(lists) = self else { return };
        let topics = lists.topics;
        lists.bands_mut(ends).into_par_iter().for_each(|ListBand { places, eights, origin, .. }| {
            let (mut counts, mut marks) = (vec![0.0; topics + 1], vec![0; topics / 64 + 1]);
            places.iter_mut().for_each(|(start, length)| {
                tidy(&mut eights[(*start - origin) as usize..], length, &mut counts, &mut marks)
            });
        });
    }

    pub fn into_table(self) -> Matrix {
        match self {
            Self::Dense(table) => table,
            Self::Sparse(lists) => lists.to_table(),
        }
    }

    /// Applies the moves of each band of words on a thread of its own, and returns what each adds to n[k]. `ends`
    /// are word numbers.
    pub fn apply<'a, Logs: Iterator<Item = &'a [Move]>>(
        &mut self,
        level: Level,
        ends: &[usize],
        logs: impl Fn(usize) -> Logs + Sync,
    ) -> Vec<Vec<i32>> {
        match self {
            Self::Dense(table) => {
                let topics = table.columns();
                let apply = |(index, mut band): (usize, Band)| {
                    replay(topics, logs(index), |moved, later| {
                        // With several threads, a row is often in another core's cache.
                        if let Some(later) = later.filter(|_| ends.len() > 1) {
                            for block in [later.from, later.to].map(|topic| usize::from(topic) / LANES) {
                                prefetch_within(band.row_mut(later.word as usize), block..block + 1);
                            }
                        }
                        let row = flat_mut(band.row_mut(moved.word as usize));
                        row[usize::from(moved.from)] -= 1.0;
                        row[usize::from(moved.to)] += 1.0;
                    })
                };
                table.bands_mut(ends).into_par_iter().enumerate().map(apply).collect()
            }
            Self::Sparse(lists) => {
                let topics = lists.topics;
                let apply = |(index, band): (usize, ListBand)| {
                    let ListBand { first, places, eights, origin } = band;
                    dispatch!(level, simd => {
                        replay(topics, logs(index), #[inline(always)] |moved, later| {
                            if let Some(later) = later {
                                prefetch_list(eights, places[later.word as usize - first].0 - origin);
                            }
                            let (start, length) = &mut places[moved.word as usize - first];
                            shift(simd, &mut eights[(*start - origin) as usize..], length, moved.from, moved.to);
                        })
                    })
                };
                lists.bands_mut(ends).into_par_iter().enumerate().map(apply).collect()
            }
        }
    }
}

/// Calls `apply` with each move and one that follows soon. Returns what the moves add to n[k].
#[inline(always)]
fn replay<'a>(
    topics: usize,
    logs: impl Iterator<Item = &'a [Move]>,
    mut apply: impl FnMut(Move, Option<&Move>),
) -> Vec<i32> {
    let mut gains = vec![0; topics];
    for log in logs {
        for (at, &moved) in log.iter().enumerate() {
            apply(moved, log.get(at + AHEAD));
            gains[usize::from(moved.from)] -= 1;
            gains[usize::from(moved.to)] += 1;
        }
    }
    gains
}
