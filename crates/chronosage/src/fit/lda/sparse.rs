//! Draws for many topics, of which a word is in few.
//!
//! ```text
//! p(z = k) ∝ n[w,k] · scale[k] + β · scale[k]
//! ```
//!
//! The first term is summed over the word's own topics. The sum of the second is kept up to date, and its topics
//! are searched only in the few draws that fall into it.

use fearless_simd::{f32x8, f32x16, prelude::*, u32x8};

use super::counts::{Eight, Move, WordLists, shift};
use super::lanes::Words;
use super::shard::{MAX_LANES, Token};
use crate::math::Block;
use crate::math::blocks::flat;
use crate::math::draw::Columns;
use crate::math::random::Stream;

/// As many as a `u16` can count, which spares a range check for each topic of a word.
pub const SCALES: usize = 1 << 16;

pub struct Sparse<'a> {
    width: usize,
    lists: &'a WordLists,
    beta: f32,
    /// Each lane's Σ scale[k].
    all: [f32; MAX_LANES],
    /// For each lane: its word's list once an earlier occurrence has moved, and sums down the eight columns.
    own: &'a mut [Eight],
    own_lengths: [u16; MAX_LANES],
    sums: &'a mut [[f32; 8]],
}

impl<'a> Sparse<'a> {
    #[inline(always)]
    pub fn new(width: usize, lists: &'a WordLists, beta: f32, room: &'a mut [Block]) -> Self {
        let (own, sums) = room.split_at_mut(2 * MAX_LANES * width);
        Self {
            width,
            lists,
            beta,
            all: [0.0; MAX_LANES],
            own: bytemuck::cast_slice_mut(own),
            own_lengths: [0; MAX_LANES],
            sums: bytemuck::cast_slice_mut(sums),
        }
    }
}

impl Words for Sparse<'_> {
    #[inline(always)]
    fn width(&self) -> usize {
        self.width
    }

    #[inline(always)]
    fn prefetch(&self, word: u32) {
        self.lists.prefetch(word);
    }

    #[inline(always)]
    fn discount(&self, _: usize, _: Token, _: bool) -> f32 {
        // The sign marks the token's own topic.
        -1.0
    }

    #[inline(always)]
    fn reset(&mut self, scales: &[Block]) {
        self.all.fill(flat(scales).iter().sum());
    }

    #[inline(always)]
    fn rescale(&mut self, lane: usize, growth: f32) {
        self.all[lane] += growth;
    }

    #[inline(always)]
    fn weigh<S: Simd>(
        &mut self,
        simd: S,
        lane: usize,
        token: Token,
        is_own: bool,
        scales: &[Block],
        uniform: f32,
    ) -> Columns {
        let own = &self.own[2 * lane * self.width..][..self.own_lengths[lane].into()];
        let list = std::hint::select_unpredictable(is_own, own, self.lists.list(token.word));
        let scales = flat(scales).first_chunk().expect("the room has that many after its last lane");
        // An eighth of the second term lies past the end of each column.
        let sums = accumulate(simd, list, scales, self.sums);
        let masses = sums + (self.beta / 8.0) * self.all[lane].abs();
        let (depth, mut drawn) = (masses * uniform, u32x8::splat(simd, u32::MAX));
        for (eight, running) in list.iter().zip(&*self.sums).rev() {
            drawn = depth
                .simd_lt(f32x8::load_array(simd, *running))
                .select(u32x8::load_array(simd, eight.topics), drawn);
        }
        Columns { masses: masses.to_array(), drawn: drawn.to_array() }
    }

    #[inline(always)]
    fn draw_again<S: Simd>(&mut self, simd: S, scales: &[Block], stream: &mut Stream) -> usize {
        draw_by_scale(simd, flat(scales), stream.uniforms())
    }

    #[inline(always)]
    fn remember<S: Simd>(&mut self, simd: S, lane: usize, moved: Move, is_own: bool) {
        let own = &mut self.own[2 * lane * self.width..][..2 * self.width];
        if !is_own {
            let shared = self.lists.list(moved.word);
            own[..shared.len()].copy_from_slice(shared);
            self.own_lengths[lane] = shared.len() as u16;
        }
        shift(simd, own, &mut self.own_lengths[lane], moved.from, moved.to);
    }
}

/// Sums the first term down the columns of a list, less one token where the scale is negative.
#[inline(always)]
fn accumulate<S: Simd>(simd: S, list: &[Eight], scales: &[f32; SCALES], sums: &mut [[f32; 8]]) -> f32x8<S> {
    let mut sum = f32x8::splat(simd, 0.0);
    for (eight, running) in list.iter().zip(sums) {
        let scale = |lane: usize| scales[usize::from(eight.topics[lane] as u16)];
        let gathered = f32x8::load_array(
            simd,
            [scale(0), scale(1), scale(2), scale(3), scale(4), scale(5), scale(6), scale(7)],
        );
        sum += f32x8::load_array(simd, eight.counts) * gathered.abs() + gathered.min(0.0);
        *running = sum.to_array();
    }
    sum
}

#[inline(always)]
fn draw_by_scale<S: Simd>(simd: S, scales: &[f32], [uniform]: [f32; 1]) -> usize {
    // Four sums at once, because each must wait for its last addition.
    let (rows, rest) = scales.as_chunks::<32>();
    let mut sums = [[0.0; 32]];
    sums[0][..rest.len()].copy_from_slice(rest);
    let load = |row: &[f32; 32], half: usize| f32x16::load_array(simd, row.as_chunks().0[half]);
    let (mut low, mut high) = (load(&sums[0], 0), load(&sums[0], 1));
    for row in rows {
        (low, high) = (low + load(row, 0), high + load(row, 1));
    }
    let mut depth = uniform * (low + high).reduce_sum();
    let mut passes = |weight: f32| {
        weight <= depth && {
            depth -= weight;
            true
        }
    };
    let column =
        [low.to_array(), high.to_array()].as_flattened()[..31].iter().take_while(|&&sum| passes(sum)).count();
    column + 32 * scales.iter().skip(column).step_by(32).take_while(|&&scale| passes(scale)).count()
}
