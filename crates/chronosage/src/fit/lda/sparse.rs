//! The Gibbs step for many topics, of which a word is in few.
//!
//! ```text
//! p(z = k) ∝ n[w,k] · scale[k] + β · scale[k]          scale[k] = (n[d,k] + α[k]) / (n[k] + Wβ)
//! ```
//!
//! The first term is summed over the word's own topics. The sum of the second is kept up to date, and its topics
//! are searched only in the few draws that fall into it.

use fearless_simd::{Level, dispatch, f32x8, prelude::*, u32x8};

use super::counts::{Eight, WordLists, shift};
use super::shard::{Frozen, Move, Shard, Token};
use crate::math::blocks::{flat, prefetch};
use crate::math::draw::{DRAWS, choose_pairs};
use crate::math::random::Stream;

/// As many as a `u16` can count, which spares a range check for each topic of a word.
type Scales = [f32; 1 << 16];

/// Room for eight documents, which go in lock step: one draw alone would mostly wait on its own results.
#[derive(Clone)]
pub struct Room {
    /// Each lane's start a row of topics after the last one's.
    scales: Vec<f32>,
    lanes: [Lane; DRAWS],
}

#[derive(Clone, Default)]
struct Lane {
    /// n[d,k] + α[k], and n[k] + Wβ with this lane's moves.
    document: Vec<f32>,
    masses: Vec<f32>,
    /// Σ scale[k], summed afresh for each shard.
    all: f32,
    /// The step at which the open document began.
    opened: usize,
    /// Sums down the eight columns.
    running: Vec<[f32; 8]>,
    /// The word's list and its length, once an earlier occurrence in this document has moved.
    word: Vec<Eight>,
    own_length: Option<u16>,
}

impl Room {
    pub fn new(topics: usize) -> Self {
        let (eights, row) = (topics.div_ceil(8), vec![1.0; topics]);
        let lane = Lane {
            document: row.clone(),
            masses: row,
            running: vec![[0.0; 8]; eights],
            word: vec![Eight::EMPTY; eights],
            ..Lane::default()
        };
        Self { scales: vec![0.0; DRAWS * 8 * eights + (1 << 16)], lanes: std::array::repeat(lane) }
    }

    /// Draws a new topic for every token of a shard. Returns the number of moves written into `log`.
    pub fn sample(
        &mut self,
        level: Level,
        shard: &mut Shard,
        frozen: &Frozen<WordLists>,
        stream: Stream,
        log: &mut [Move],
    ) -> usize {
        dispatch!(level, simd => self.sample_lanes(simd, shard, frozen, stream, log))
    }

    #[inline(always)]
    fn sample_lanes<S: Simd>(
        &mut self,
        simd: S,
        shard: &mut Shard,
        frozen: &Frozen<WordLists>,
        mut stream: Stream,
        log: &mut [Move],
    ) -> usize {
        let (lists, stride) = (frozen.counts, 8 * self.lanes[0].running.len());
        let texts = shard.lanes.each_mut().map(|lane| &mut lane.tokens[..]);
        let mut running = texts.iter().filter(|tokens| !tokens.is_empty()).count();
        for (index, lane) in self.lanes[..running].iter_mut().enumerate() {
            let scales = scales(&mut self.scales, index * stride);
            lane.reset(frozen, scales);
            lane.take_out(texts[index], 0, frozen, scales);
        }
        let (mut masses, mut drawn, mut step, mut moves) =
            ([f32x8::splat(simd, 0.0); DRAWS], [0; DRAWS], 0, 0);
        while running > 0 {
            let active = running.min(DRAWS);
            for (index, lane) in self.lanes[..active].iter_mut().enumerate() {
                masses[index] = lane.accumulate(
                    simd,
                    texts[index][step],
                    frozen,
                    scales(&mut self.scales, index * stride),
                );
            }
            let (columns, depths) = choose_pairs(simd, masses, stream.uniforms());
            for (index, lane) in self.lanes[..active].iter_mut().enumerate() {
                let (list, column) = (lane.list(lists, texts[index][step].word), columns[index] as usize % 8);
                let row = lane.running[..list.len()]
                    .partition_point(|sums| sums[column].to_bits() <= depths[index].to_bits());
                drawn[index] = match list.get(row) {
                    Some(eight) => eight.topics[column] as usize,
                    None => {
                        lane.draw_by_scale(simd, scales(&mut self.scales, index * stride), stream.uniforms())
                    }
                };
            }
            for (index, lane) in self.lanes[..active].iter_mut().enumerate() {
                let (token, scales) = (texts[index][step], scales(&mut self.scales, index * stride));
                // Rounding can give a topic that does not exist.
                let to = if drawn[index] < lists.topics() { drawn[index] as u16 } else { token.topic };
                (texts[index][step].topic, log[moves]) =
                    (to, Move { word: token.word, from: token.topic, to });
                moves += usize::from(token.topic != to);
                lane.put_back(simd, token, to, lists, scales);
                if step + 1 < texts[index].len() {
                    lane.take_out(texts[index], step + 1, frozen, scales);
                } else {
                    running -= 1;
                }
            }
            step += 1;
        }
        moves
    }
}

#[inline(always)]
fn scales(all: &mut [f32], start: usize) -> &mut Scales {
    all[start..].first_chunk_mut().expect("the room has that many after its last lane")
}

impl Lane {
    #[inline(always)]
    fn reset(&mut self, frozen: &Frozen<WordLists>, scales: &mut Scales) {
        let (topics, mass) = (self.document.len(), frozen.beta * frozen.counts.words() as f32);
        self.document.copy_from_slice(&flat(frozen.alpha)[..topics]);
        self.masses.iter_mut().zip(flat(frozen.totals)).for_each(|(sum, total)| *sum = total + mass);
        scales
            .iter_mut()
            .zip(self.document.iter().zip(&self.masses))
            .for_each(|(scale, (count, mass))| *scale = count / mass);
        (self.all, self.opened, self.own_length) = (scales[..topics].iter().sum(), 0, None);
    }

    /// Sets a topic's count in the document, and adds to its count in all.
    #[inline(always)]
    fn set(&mut self, topic: u16, count: impl FnOnce(f32) -> f32, total: f32, scales: &mut Scales) {
        let (document, mass) = (&mut self.document[usize::from(topic)], &mut self.masses[usize::from(topic)]);
        (*document, *mass) = (count(*document), *mass + total);
        let scale = *document / *mass;
        self.all += scale - std::mem::replace(&mut scales[usize::from(topic)], scale);
    }

    #[inline(always)]
    fn take_out(&mut self, tokens: &[Token], step: usize, frozen: &Frozen<WordLists>, scales: &mut Scales) {
        if tokens[step].starts_document {
            for token in &tokens[std::mem::replace(&mut self.opened, step)..step] {
                self.set(token.topic, |_| flat(frozen.alpha)[usize::from(token.topic)], 0.0, scales);
            }
            for token in tokens[step..].chunk_by(|_, next| !next.starts_document).next().unwrap_or_default() {
                self.set(token.topic, |count| count + 1.0, 0.0, scales);
            }
        }
        if let Some(next) = tokens.get(step + 1) {
            prefetch(bytemuck::cast_slice(&frozen.counts.list(next.word)[..1]));
        }
        self.set(tokens[step].topic, |count| count - 1.0, -1.0, scales);
    }

    #[inline(always)]
    fn list<'a>(&'a self, lists: &'a WordLists, word: u32) -> &'a [Eight] {
        self.own_length.map_or_else(|| lists.list(word), |length| &self.word[..length.into()])
    }

    /// The mass of each column. That of the second term lies past the end of the first column.
    #[inline(always)]
    fn accumulate<S: Simd>(
        &mut self,
        simd: S,
        token: Token,
        frozen: &Frozen<WordLists>,
        scales: &Scales,
    ) -> f32x8<S> {
        let list = self
            .own_length
            .map_or_else(|| frozen.counts.list(token.word), |length| &self.word[..length.into()]);
        let mut sum = f32x8::splat(simd, 0.0);
        for (eight, running) in list.iter().zip(&mut self.running) {
            let (counts, is_left) = (
                f32x8::load_array(simd, eight.counts),
                u32x8::load_array(simd, eight.topics).simd_eq(u32::from(token.topic)),
            );
            let scale = |lane: usize| scales[usize::from(eight.topics[lane] as u16)];
            let gathered = [scale(0), scale(1), scale(2), scale(3), scale(4), scale(5), scale(6), scale(7)];
            sum += is_left.select(counts - 1.0, counts) * f32x8::load_array(simd, gathered);
            *running = sum.to_array();
        }
        sum + f32x8::load_array(simd, [1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0])
            * (frozen.beta * self.all.max(0.0))
    }

    #[inline(always)]
    fn draw_by_scale<S: Simd>(&mut self, simd: S, scales: &Scales, [uniform]: [f32; 1]) -> usize {
        let mut sum = f32x8::splat(simd, 0.0);
        for (scales, running) in scales.as_chunks().0.iter().zip(&mut self.running) {
            sum += f32x8::load_array(simd, *scales);
            *running = sum.to_array();
        }
        let (sums, mut depth, mut column) = (sum.to_array(), uniform * sum.reduce_sum(), 0);
        while column < 7 && sums[column] <= depth {
            depth -= sums[column];
            column += 1;
        }
        8 * self.running.partition_point(|sums| sums[column] <= depth) + column
    }

    #[inline(always)]
    fn put_back<S: Simd>(&mut self, simd: S, token: Token, to: u16, lists: &WordLists, scales: &mut Scales) {
        self.set(to, |count| count + 1.0, 1.0, scales);
        let own_length = self.own_length.take();
        if token.repeats && (token.topic != to || own_length.is_some()) {
            let shared = lists.list(token.word);
            if own_length.is_none() {
                self.word[..shared.len()].copy_from_slice(shared);
            }
            shift(
                simd,
                &mut self.word,
                self.own_length.insert(own_length.unwrap_or(shared.len() as u16)),
                token.topic,
                to,
            );
        }
    }
}
