//! Draws for some dozens of topics: every topic is weighed.

use std::hint::select_unpredictable;

use fearless_simd::prelude::*;

use super::counts::Move;
use super::lanes::Words;
use super::shard::{MAX_LANES, Token};
use crate::math::Block;
use crate::math::blocks::{flat, flat_mut, prefetch_within, span};
use crate::math::draw::{Columns, draw_in_columns};

pub struct Dense<'a> {
    /// Where the compiler can see this, it unrolls the loops and drops range checks.
    width: usize,
    counts: &'a [Block],
    beta: f32,
    /// A row for each lane: its word's counts once an earlier occurrence has moved.
    own: &'a mut [Block],
    sums: &'a mut [Block],
}

impl<'a> Dense<'a> {
    #[inline(always)]
    pub fn new(width: usize, counts: &'a [Block], beta: f32, room: &'a mut [Block]) -> Self {
        let (own, sums) = room[..(MAX_LANES + 1) * width].split_at_mut(MAX_LANES * width);
        Self { width, counts, beta, own, sums }
    }
}

#[inline(always)]
fn row(table: &[Block], width: usize, row: usize) -> &[Block] {
    &table[span(width, row)]
}

impl Words for Dense<'_> {
    #[inline(always)]
    fn width(&self) -> usize {
        self.width
    }

    #[inline(always)]
    fn prefetch(&self, word: u32) {
        prefetch_within(self.counts, span(self.width, word as usize));
    }

    #[inline(always)]
    fn discount(&self, lane: usize, token: Token, is_own: bool) -> f32 {
        let counts = select_unpredictable(
            is_own,
            row(self.own, self.width, lane),
            row(self.counts, self.width, token.word as usize),
        );
        let uses = flat(counts)[usize::from(token.topic)];
        (uses - 1.0 + self.beta) / (uses + self.beta)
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
        let width = self.width;
        let counts = select_unpredictable(
            is_own,
            row(self.own, width, lane),
            row(self.counts, width, token.word as usize),
        );
        draw_in_columns(simd, counts, self.beta, &scales[..width], uniform, &mut self.sums[..width])
    }

    #[inline(always)]
    fn remember<S: Simd>(&mut self, simd: S, lane: usize, moved: Move, is_own: bool) {
        let own = &mut self.own[lane * self.width..][..self.width];
        if !is_own {
            for (own, shared) in own.iter_mut().zip(row(self.counts, self.width, moved.word as usize)) {
                own.store(shared.load(simd));
            }
        }
        flat_mut(own)[usize::from(moved.from)] -= 1.0;
        flat_mut(own)[usize::from(moved.to)] += 1.0;
    }
}
