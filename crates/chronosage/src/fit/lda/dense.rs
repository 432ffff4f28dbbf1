//! The Gibbs step for few topics, with eight documents in lock step.
//!
//! ```text
//! p(z = k) ∝ (n[w,k] + β) · (n[d,k] + α[k]) / (n[k] + Wβ)        the token itself left out
//!            └─ a row ──┘   └───────── the lane's scale ───┘
//! ```

use fearless_simd::{Level, dispatch, f32x8, prelude::*};

use super::shard::{Frozen, LaneText, Move, Shard, Token};
use crate::math::blocks::{flat, flat_mut, prefetch, with_width};
use crate::math::draw::{DRAWS, accumulate, choose_pairs, locate};
use crate::math::random::Stream;
use crate::math::{Block, LANES, Matrix};

/// Room for the lanes' working rows.
pub fn room(topics: usize) -> Matrix {
    Matrix::zeros(DRAWS * Rows::COUNT, topics)
}

impl Shard {
    /// Draws a new topic for every token. Returns the number of moves written into `log`.
    pub fn sample(
        &mut self,
        level: Level,
        frozen: &Frozen<Matrix>,
        stream: Stream,
        room: &mut Matrix,
        log: &mut [Move],
    ) -> usize {
        let room = room.blocks_mut();
        with_width!(frozen.counts.width(), width => {
            dispatch!(level, simd => self.sample_lanes(simd, Shared::new(frozen, width()), stream, room, log))
        })
    }

    #[inline(always)]
    fn sample_lanes<S: Simd>(
        &mut self,
        simd: S,
        shared: Shared,
        mut stream: Stream,
        room: &mut [Block],
        log: &mut [Move],
    ) -> usize {
        let size = Rows::COUNT * shared.width;
        let room = &mut room[..DRAWS * size];
        let mut running = self.lanes.iter().filter(|lane| !lane.documents.is_empty()).count();
        let mut lanes = self.lanes.each_mut().map(Lane::new);
        for (lane, room) in lanes[..running].iter_mut().zip(room.chunks_exact_mut(size)) {
            let mut rows = Rows::new(room, shared.width);
            rows.totals.copy_from_slice(shared.totals);
            lane.take_out(simd, 0, &mut rows, shared);
        }
        let (mut masses, mut drawn) = ([f32x8::splat(simd, 0.0); DRAWS], [0; DRAWS]);
        let (mut step, mut moves) = (0, 0);
        // Each inner loop goes over all the lanes, so that what one stores has landed before the next loads it.
        while running > 0 {
            let active = running.min(DRAWS);
            for index in 0..active {
                let rows = Rows::new(&mut room[index * size..], shared.width);
                let counts = lanes[index].shared_row.map_or(&*rows.word, |row| &row[..shared.width]);
                masses[index] = accumulate(simd, counts, shared.beta, rows.scales, rows.sums);
            }
            let (pairs, depths) = choose_pairs(simd, masses, stream.uniforms());
            for index in 0..active {
                drawn[index] = locate(
                    Rows::new(&mut room[index * size..], shared.width).sums,
                    pairs[index],
                    depths[index],
                );
            }
            for index in 0..active {
                let (lane, mut rows) =
                    (&mut lanes[index], Rows::new(&mut room[index * size..], shared.width));
                let moved = lane.put_back(step, drawn[index].min(shared.last_topic), &mut rows, shared);
                log[moves] = moved;
                moves += usize::from(moved.from != moved.to);
                if step + 1 < lane.tokens.len() {
                    lane.take_out(simd, step + 1, &mut rows, shared);
                } else {
                    running -= 1;
                }
            }
            step += 1;
        }

        moves
    }
}

/// [`Frozen`], cut to a width that the compiler can see, so that it unrolls the loops and drops range checks.
#[derive(Clone, Copy)]
struct Shared<'a> {
    width: usize,
    counts: &'a [Block],
    totals: &'a [Block],
    alpha: &'a [Block],
    beta: f32,
    /// Wβ
    mass: f32,
    last_topic: usize,
}

impl<'a> Shared<'a> {
    #[inline(always)]
    fn new(frozen: &Frozen<'a, Matrix>, width: usize) -> Self {
        Self {
            width,
            counts: frozen.counts.blocks(),
            totals: &frozen.totals[..width],
            alpha: &frozen.alpha[..width],
            beta: frozen.beta,
            mass: frozen.beta * frozen.counts.rows() as f32,
            last_topic: frozen.counts.columns().clamp(1, width * LANES) - 1,
        }
    }

    #[inline(always)]
    fn row(self, word: u32) -> &'a [Block] {
        let start = word as usize * self.width;
        &self.counts[start..start + self.width]
    }
}

/// A lane's working rows.
struct Rows<'a> {
    /// n[d,k] + α[k]
    document: &'a mut [Block],
    /// n[k], with this lane's moves.
    totals: &'a mut [Block],
    /// (n[d,k] + α[k]) / (n[k] + Wβ)
    scales: &'a mut [Block],
    sums: &'a mut [Block],
    /// The word's counts, once an earlier occurrence in this document has moved.
    word: &'a mut [Block],
}

impl<'a> Rows<'a> {
    const COUNT: usize = 5;

    #[inline(always)]
    fn new(room: &'a mut [Block], width: usize) -> Self {
        let (document, rest) = room[..Self::COUNT * width].split_at_mut(width);
        let (totals, rest) = rest.split_at_mut(width);
        let (scales, rest) = rest.split_at_mut(width);
        let (sums, word) = rest.split_at_mut(width);
        Self { document, totals, scales, sums, word }
    }

    /// Adds to a topic's counts, and returns both parts of its new scale.
    #[inline(always)]
    fn count(&mut self, topic: usize, change: f32, shared: Shared) -> (f32, f32) {
        let (count, total) = (flat(self.document)[topic] + change, flat(self.totals)[topic] + change);
        flat_mut(self.document)[topic] = count;
        flat_mut(self.totals)[topic] = total;
        (count, total + shared.mass)
    }

    #[inline(always)]
    fn open_document<S: Simd>(&mut self, simd: S, tokens: &[Token], shared: Shared) {
        self.document.copy_from_slice(shared.alpha);
        for token in tokens {
            flat_mut(self.document)[usize::from(token.topic)] += 1.0;
        }
        for ((scale, count), total) in self.scales.iter_mut().zip(&*self.document).zip(&*self.totals) {
            scale.store(count.load(simd) / (total.load(simd) + shared.mass));
        }
    }
}

/// One document after another.
struct Lane<'a> {
    tokens: &'a mut [Token],
    documents: std::slice::Iter<'a, (u32, u32)>,
    /// The word's counts, unless they are in [`Rows::word`].
    shared_row: Option<&'a [Block]>,
    /// Whether the next token's counts are in [`Rows::word`].
    keeps_word: bool,
    /// The scale of the topic that the token left.
    scale_left: f32,
}

impl<'a> Lane<'a> {
    #[inline(always)]
    fn new(text: &'a mut LaneText) -> Self {
        Self {
            tokens: &mut text.tokens,
            documents: text.documents.iter(),
            shared_row: None,
            keeps_word: false,
            scale_left: 0.0,
        }
    }

    #[inline(always)]
    fn take_out<S: Simd>(&mut self, simd: S, step: usize, rows: &mut Rows, shared: Shared<'a>) {
        let token = self.tokens[step];
        if token.starts_document {
            let length = self.documents.next().map_or(0, |document| document.1 as usize);
            rows.open_document(simd, &self.tokens[step..step + length], shared);
        }
        if let Some(next) = self.tokens.get(step + 1) {
            prefetch(shared.row(next.word));
        }
        let topic = usize::from(token.topic);
        let (count, total) = rows.count(topic, -1.0, shared);
        let scale = count / total;
        let shared_row = (!self.keeps_word).then_some(shared.row(token.word));
        // The row still counts this token and may not be written, so the scale makes up for it.
        let uses = flat(shared_row.unwrap_or(rows.word))[topic];
        flat_mut(rows.scales)[topic] = scale * ((uses - 1.0 + shared.beta) / (uses + shared.beta));
        (self.shared_row, self.scale_left) = (shared_row, scale);
    }

    #[inline(always)]
    fn put_back(&mut self, step: usize, topic: usize, rows: &mut Rows, shared: Shared) -> Move {
        let token = self.tokens[step];
        let left = usize::from(token.topic);
        self.tokens[step].topic = topic as u16;
        flat_mut(rows.scales)[left] = self.scale_left;
        let (count, total) = rows.count(topic, 1.0, shared);
        flat_mut(rows.scales)[topic] = count / total;
        self.keeps_word = token.repeats & ((topic != left) | self.keeps_word);
        if self.keeps_word {
            if let Some(row) = self.shared_row {
                rows.word.copy_from_slice(&row[..shared.width]);
            }
            flat_mut(rows.word)[left] -= 1.0;
            flat_mut(rows.word)[topic] += 1.0;
        }
        Move { word: token.word, from: token.topic, to: topic as u16 }
    }
}
