//! The Gibbs step for few topics, with eight documents across each vector.
//!
//! With few topics most of a draw goes on taking the token out and putting it back. Here masks do both, for eight
//! documents at once. The shared counts stand still, n[k] wholly; a document sees its own moves of a word.

use fearless_simd::{f32x8, i32x8, prelude::*};

use super::counts::{Frozen, Move};
use super::shard::{MAX_LANES, Shard, Token, steps};
use crate::math::Block;
use crate::math::blocks::{prefetch_within, span};
use crate::math::draw::transpose_quads;
use crate::math::random::Stream;

/// Beyond this many topics, weighing one document's row at a time is faster.
const MAX_TOPICS: usize = 40;
const QUADS: usize = MAX_TOPICS / 4;
const OCTETS: usize = MAX_LANES / 8;

/// Whether this kernel is the one for a shard. With a few long documents most of its lanes would be idle.
pub fn suits(topics: usize, shard: &Shard) -> bool {
    topics <= MAX_TOPICS && shard.lanes() >= 4
}

/// A number for each of eight documents.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
struct Octet<T>([T; 8]);

/// What all documents share of one topic.
#[derive(Clone, Copy, Default)]
struct Topic {
    number: Octet<i32>,
    /// 1 / (n[k] + Wβ)
    unit: Octet<f32>,
}

/// One topic in eight documents, with the tokens last drawn left out.
#[derive(Clone, Copy, Default)]
struct Cell {
    /// n[d,k] + α[k]
    document: Octet<f32>,
    /// n[w,k] + β
    word: Octet<f32>,
    /// The weights up to this topic's.
    running: Octet<f32>,
}

/// Eight documents.
#[derive(Clone, Copy, Default)]
struct Documents {
    cells: [[Cell; 4]; QUADS],
    /// 1 where the next token is the same word as the last.
    repeats: Octet<i32>,
    /// Where the draws fall among the running sums.
    depths: Octet<f32>,
}

pub struct Across<'a> {
    /// Blocks in a word's row of counts.
    pub width: usize,
    pub counts: &'a [Block],
    pub frozen: &'a Frozen<'a>,
}

impl Across<'_> {
    /// Draws a new topic for every token. Returns the number of moves written into the log.
    #[inline(always)]
    pub fn sample<S: Simd>(self, simd: S, shard: &mut Shard, log: &mut [Move], mut stream: Stream) -> usize {
        let (mut topics, mut empty) = ([[Topic::default(); 4]; QUADS], [0.0; MAX_TOPICS]);
        for (number, (tokens, alpha)) in self.frozen.topics().enumerate() {
            let unit = 1.0 / (tokens + self.frozen.mass());
            topics.as_flattened_mut()[number] =
                Topic { number: Octet([number as i32; 8]), unit: Octet([unit; 8]) };
            empty[number] = alpha;
        }
        let (empty, mut octets) = (&empty[..self.frozen.alpha.len()], [Documents::default(); OCTETS]);
        let quads = empty.len().div_ceil(4).min(QUADS).min(4 * self.width);
        let ((groups, tokens), mut moves) = (shard.groups_mut(), 0);
        for (group, start) in groups {
            for documents in &mut octets {
                for (cell, &alpha) in documents.cells.as_flattened_mut().iter_mut().zip(empty) {
                    cell.document = Octet([alpha; 8]);
                }
                documents.repeats = Octet::default();
            }
            for step in steps(group, start) {
                for (documents, tokens) in octets.iter_mut().zip(tokens[step].chunks(8)) {
                    for (lane, token) in (0..8).zip(tokens) {
                        documents.cells.as_flattened_mut()[usize::from(token.topic)].document.0[lane] += 1.0;
                    }
                }
            }
            let mut drawn = [[-1; 8]; OCTETS];
            for step in steps(group, start) {
                let used = step.len().div_ceil(8).min(OCTETS);
                for ((documents, last), first) in
                    octets[..used].iter_mut().zip(&drawn).zip((step.start..).step_by(8))
                {
                    if let Some(later) = tokens.get(first + 16..).and_then(|rest| rest.first_chunk::<8>()) {
                        later.iter().for_each(|token| {
                            prefetch_within(self.counts, span(self.width, token.word as usize))
                        });
                    }
                    // The lanes of documents that have ended work on whatever follows, and are ignored.
                    let padded;
                    let eight = match tokens[first..].first_chunk() {
                        Some(eight) => eight,
                        None => {
                            padded = std::array::from_fn(|lane| tokens[(first + lane).min(tokens.len() - 1)]);
                            &padded
                        }
                    };
                    self.weigh(simd, &topics[..quads], documents, eight, last, stream.uniforms());
                }
                for (documents, drawn) in octets[..used].iter().zip(&mut drawn) {
                    *drawn = documents.draw(simd, quads, empty.len());
                }
                let (log, mut logged) = (&mut log[moves..][..step.len()], 0);
                for (token, &to) in tokens[step].iter_mut().zip(drawn.as_flattened()) {
                    let from = std::mem::replace(&mut token.topic, to as u16);
                    log[logged] = Move { word: token.word, from, to: to as u16 };
                    logged += usize::from(from != to as u16);
                }
                moves += logged;
            }
        }
        moves
    }

    /// Puts the last tokens into the topics drawn for them, takes these out, and sums the weights.
    #[inline(always)]
    fn weigh<S: Simd>(
        &self,
        simd: S,
        topics: &[[Topic; 4]],
        documents: &mut Documents,
        tokens: &[Token; 8],
        last: &[i32; 8],
        uniforms: [f32; 8],
    ) {
        let row = |lane: usize| -> &[[f32; 4]] {
            bytemuck::cast_slice(&self.counts[span(self.width, tokens[lane].word as usize)])
        };
        let rows = [row(0), row(1), row(2), row(3), row(4), row(5), row(6), row(7)];
        let (old, last) =
            (i32x8::load_array(simd, tokens.map(|token| token.topic.into())), i32x8::load_array(simd, *last));
        let repeats = i32x8::load_array(simd, documents.repeats.0).simd_gt(0);
        documents.repeats = Octet(tokens.map(|token| token.repeats.into()));
        let (one, beta, mut sum) = (1f32.to_bits() as i32, self.frozen.beta, f32x8::splat(simd, 0.0));
        for (quad, (cells, topics)) in documents.cells.iter_mut().zip(topics).enumerate() {
            let shared = transpose_quads(simd, |lane| rows[lane][quad]);
            for ((cell, topic), shared) in cells.iter_mut().zip(topics).zip(shared) {
                let number = i32x8::load_array(simd, topic.number.0);
                let entering: f32x8<S> = (last.simd_eq(number).to_vector() & one).bitcast();
                let leaving: f32x8<S> = (old.simd_eq(number).to_vector() & one).bitcast();
                let document = f32x8::load_array(simd, cell.document.0) + entering - leaving;
                let own = f32x8::load_array(simd, cell.word.0) + entering;
                let word = repeats.select(own, shared + beta) - leaving;
                sum += document * f32x8::load_array(simd, topic.unit.0) * word;
                *cell = Cell {
                    document: Octet(document.to_array()),
                    word: Octet(word.to_array()),
                    running: Octet(sum.to_array()),
                };
            }
        }
        documents.depths = Octet((sum * f32x8::load_array(simd, uniforms)).to_array());
    }
}

impl Documents {
    /// The running sums are never negative, so they compare as their bits do.
    #[inline(always)]
    fn draw<S: Simd>(&self, simd: S, quads: usize, topics: usize) -> [i32; 8] {
        let bits = |numbers: &Octet<f32>| f32x8::load_array(simd, numbers.0).bitcast::<i32x8<S>>();
        let mut drawn = i32x8::splat(simd, 4 * quads as i32);
        for quad in &self.cells[..quads] {
            for cell in quad {
                drawn += bits(&cell.running).simd_gt(bits(&self.depths)).to_vector();
            }
        }
        drawn.min(topics as i32 - 1).to_array()
    }
}
