//! n[w,k]: a dense table for few topics, and a list for each word for many.

use std::sync::Mutex;

use bytemuck::{Pod, Zeroable};
use fearless_simd::{Level, dispatch, f32x8, prelude::*, u32x8};
use rayon::prelude::*;

use super::lanes::Move;
use crate::math::blocks::{flat_mut, prefetch};
use crate::math::{Block, Matrix};

/// Marks the unused end of a list. Its scale is always zero.
const NO_TOPIC: u32 = u16::MAX as u32;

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

    pub fn words(&self) -> usize {
        self.places.len()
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

    /// For each band of words that `ends` makes, on a thread of its own: its number, its first word, its places,
    /// and its rooms with the place of their start.
    fn for_each_band(
        &mut self,
        ends: &[usize],
        work: impl Fn(usize, usize, &mut [(u32, u16)], &mut [Eight], u32) + Sync,
    ) {
        let (mut places, mut eights, mut first) = (&mut self.places[..], &mut self.eights[..], 0);
        let band = |&end: &usize| {
            let own = places.split_off_mut(..end - first).expect("the ends rise");
            let origin = own.first().or(places.first()).map_or(0, |place| place.0);
            let room = places.first().map_or(eights.len(), |next| (next.0 - origin) as usize);
            (
                std::mem::replace(&mut first, end),
                own,
                eights.split_off_mut(..room).expect("the rooms follow each other"),
                origin,
            )
        };
        let bands: Vec<_> = ends.iter().map(band).collect();
        bands
            .into_par_iter()
            .enumerate()
            .for_each(|(index, (first, places, eights, origin))| work(index, first, places, eights, origin));
    }
}

/// Always asks for three lines, because a branch on the list's length would often be mispredicted.
#[inline(always)]
fn prefetch_list(eights: &[Eight], start: u32) {
    if let Some(head) = eights[start as usize..].first_chunk::<3>() {
        prefetch(bytemuck::cast_ref::<_, [Block; 3]>(head));
    }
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
    pub fn new(table: Matrix, is_sparse: bool) -> Self {
        if is_sparse { Self::Sparse(WordLists::new(&table)) } else { Self::Dense(table) }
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
            Self::Sparse(lists) => {
                let entries = lists
                    .list(word as u32)
                    .iter()
                    .flat_map(|eight| eight.topics.into_iter().zip(eight.counts));
                entries.for_each(|(topic, count)| filled(topic as usize, count));
            }
        }
    }

    /// Leaves the lists as new ones would be, so that a chain's state is its tokens' topics and nothing else.
    pub fn tidy(&mut self, ends: &[usize]) {
        let Self::Sparse(lists) = self else { return };
        let topics = lists.topics;
        lists.for_each_band(ends, |_, _, places, eights, origin| {
            let (mut counts, mut marks) = (vec![0.0; topics + 1], vec![0; topics / 64 + 1]);
            places.iter_mut().for_each(|(start, length)| {
                tidy(&mut eights[(*start - origin) as usize..], length, &mut counts, &mut marks)
            });
        });
    }

    pub fn into_table(self) -> Matrix {
        let mut table = match self {
            Self::Dense(table) => return table,
            Self::Sparse(ref lists) => Matrix::zeros(lists.words(), lists.topics),
        };
        (0..table.rows()).for_each(|word| {
            self.for_each(word, |topic, count| table.values_mut(word)[topic] = count as f32)
        });
        table
    }

    /// Applies the moves of each band of words on a thread of its own, here and to n[k]. `ends` are word numbers.
    pub fn apply<'a, Logs: Iterator<Item = &'a [Move]>>(
        &mut self,
        level: Level,
        ends: &[usize],
        totals: &mut [i64],
        logs: impl Fn(usize) -> Logs + Sync,
    ) {
        let (topics, totals) = (totals.len(), Mutex::new(totals));
        let add_up = |gains: Vec<i32>| {
            let mut totals = totals.lock().expect("no thread has panicked");
            totals.iter_mut().zip(gains).for_each(|(total, gain)| *total += i64::from(gain));
        };
        match self {
            Self::Dense(table) => {
                table.bands_mut(ends).into_par_iter().enumerate().for_each(|(index, mut band)| {
                    let mut gains = vec![0; topics];
                    for log in logs(index) {
                        for moved in log {
                            let (row, from, to) = (
                                flat_mut(band.row_mut(moved.word as usize)),
                                usize::from(moved.from),
                                usize::from(moved.to),
                            );
                            (row[from], gains[from]) = (row[from] - 1.0, gains[from] - 1);
                            (row[to], gains[to]) = (row[to] + 1.0, gains[to] + 1);
                        }
                    }
                    add_up(gains);
                })
            }
            Self::Sparse(lists) => lists.for_each_band(ends, |index, first, places, eights, origin| {
                let mut gains = vec![0; topics];
                dispatch!(level, simd => for log in logs(index) {
                    for (at, moved) in log.iter().enumerate() {
                        if let Some(later) = log.get(at + 6) {
                            prefetch_list(eights, places[later.word as usize - first].0 - origin);
                        }
                        let (start, length) = &mut places[moved.word as usize - first];
                        shift(simd, &mut eights[(*start - origin) as usize..], length, moved.from, moved.to);
                        gains[usize::from(moved.from)] -= 1;
                        gains[usize::from(moved.to)] += 1;
                    }
                });
                add_up(gains);
            }),
        }
    }
}
