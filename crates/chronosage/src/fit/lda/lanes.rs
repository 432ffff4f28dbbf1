//! The Gibbs step for any number of topics, for a group of documents in lock step.
//!
//! ```text
//! p(z = k) ∝ (n[w,k] + β) · (n[d,k] + α[k]) / (n[k] + Wβ)        the token itself left out
//!                           └───────── the lane's scale ───┘
//! ```
//!
//! One draw is a chain of some hundred cycles in which each link waits for the last. So each link is a loop over
//! the documents, one in each lane, whose turns the processor can overlap.
//!
//! The shared counts stand still while a shard is sampled. A document sees its own moves of a word and, if it is
//! alone in its group, those in n[k]; it is then sampled exactly, given the others as they stood.

use fearless_simd::prelude::*;

use super::counts::Move;
use super::shard::{MAX_LANES, Shard, Token, steps};
use crate::math::blocks::{flat, flat_mut};
use crate::math::draw::{COLUMNS, Columns, choose_columns};
use crate::math::random::Stream;
use crate::math::{Block, LANES};

/// What a topic's size comes to in a scale.
#[derive(Clone, Copy, Default)]
pub struct Size {
    /// n[k]
    tokens: f32,
    /// What each of a document's tokens adds to the scale: 1 / (n[k] + Wβ).
    unit: f32,
    /// What α adds.
    floor: f32,
    /// The factor by which the scale grows when a token is left out of n[k].
    lift: f32,
}

impl Size {
    /// `mass` is Wβ.
    #[inline(always)]
    pub fn new(tokens: f32, alpha: f32, mass: f32) -> Self {
        let unit = 1.0 / (tokens + mass);
        Self { tokens, unit, floor: alpha * unit, lift: (tokens + mass) / ((tokens - 1.0).max(0.0) + mass) }
    }
}

/// A form of n[w,k], with the room to draw from it. Where `is_own`, the word's counts are those that
/// [`Self::remember`] keeps for the lane.
pub trait Words {
    /// Blocks in a row of topics.
    fn width(&self) -> usize;

    fn prefetch(&self, word: u32);

    /// A factor for the scale of the token's topic, if [`Self::weigh`] needs one to leave the token out.
    fn discount(&self, lane: usize, token: Token, is_own: bool) -> f32;

    /// Hears that every lane has these scales.
    fn reset(&mut self, _scales: &[Block]) {}

    /// Hears that one of a lane's scales has grown by this much.
    fn rescale(&mut self, _lane: usize, _growth: f32) {}

    /// Weighs the topics, and draws within each column. `scales` begins with the lane's.
    fn weigh<S: Simd>(
        &mut self,
        simd: S,
        lane: usize,
        token: Token,
        is_own: bool,
        scales: &[Block],
        uniform: f32,
    ) -> Columns;

    /// Finishes a draw that has given no topic, by rounding or because [`Self::weigh`] left some out.
    fn draw_again<S: Simd>(&mut self, _simd: S, _scales: &[Block], _stream: &mut Stream) -> usize {
        usize::MAX
    }

    /// Lets a lane's next token see this move of the same word.
    fn remember<S: Simd>(&mut self, simd: S, lane: usize, moved: Move, is_own: bool);
}

pub struct Lanes<'a, W> {
    pub words: W,
    /// A row for each lane.
    pub scales: &'a mut [Block],
    /// For each topic, padded like a row.
    pub sizes: &'a mut [Size],
    pub topics: usize,
    /// Wβ
    pub mass: f32,
    pub log: &'a mut [Move],
}

/// What one loop over the lanes leaves for the next.
#[derive(Default)]
struct Between {
    is_own: [bool; MAX_LANES],
    /// The scale of the topic that the token has left.
    left: [f32; MAX_LANES],
    uniforms: [f32; MAX_LANES],
    columns: [Columns; MAX_LANES],
    chosen: [u32; MAX_LANES],
}

impl<W: Words> Lanes<'_, W> {
    /// Draws a new topic for every token. Returns the number of moves written into the log.
    #[inline(always)]
    pub fn sample<S: Simd>(mut self, simd: S, shard: &mut Shard, mut stream: Stream) -> usize {
        let (width, (groups, tokens)) = (self.words.width(), shard.groups_mut());
        self.sizes = &mut self.sizes[..width * LANES];
        let (mut between, mut moves, mut ready) = (Between::default(), 0, 0);
        for (group, start) in groups {
            if ready < group.len() {
                let (empty, rows) = self.scales.split_at_mut(width);
                flat_mut(empty).iter_mut().zip(&*self.sizes).for_each(|(scale, size)| *scale = size.floor);
                for row in rows.chunks_exact_mut(width).take(group.len() - 1) {
                    row.iter_mut().zip(&*empty).for_each(|(scale, empty)| scale.store(empty.load(simd)));
                }
                self.words.reset(empty);
            }
            for step in steps(group, start) {
                for (lane, token) in (0..MAX_LANES).zip(&tokens[step]) {
                    let topic = token.topic.into();
                    self.add(lane, topic, self.sizes[topic].unit);
                }
            }
            for step in steps(group, start) {
                let (now, later) = tokens[step.start..].split_at_mut(step.len().min(MAX_LANES));
                self.draw(simd, now, later, &mut between, &mut stream);
                let before = moves;
                moves = self.settle(simd, now, &mut between, &mut stream, moves);
                if group.len() == 1 && moves > before {
                    self.resize(self.log[before].from.into(), -1.0);
                    self.resize(self.log[before].to.into(), 1.0);
                }
            }
            // Wiping the scales that short documents have used is quicker than copying whole rows.
            ready = if group.len() > 1 && (group[0].length as usize) < width { group.len() } else { 0 };
            for step in steps(group, start).take_while(|_| ready > 0) {
                for (lane, token) in (0..MAX_LANES).zip(&tokens[step]) {
                    let (topic, floor) = (token.topic.into(), self.sizes[usize::from(token.topic)].floor);
                    self.words.rescale(lane, floor - self.get(lane, topic));
                    self.set(lane, topic, floor);
                }
            }
        }
        moves
    }

    #[inline(always)]
    fn get(&self, lane: usize, topic: usize) -> f32 {
        flat(&self.scales[lane * self.words.width()..][..self.words.width()])[topic]
    }

    #[inline(always)]
    fn set(&mut self, lane: usize, topic: usize, scale: f32) {
        flat_mut(&mut self.scales[lane * self.words.width()..][..self.words.width()])[topic] = scale;
    }

    #[inline(always)]
    fn add(&mut self, lane: usize, topic: usize, growth: f32) {
        self.words.rescale(lane, growth);
        self.set(lane, topic, self.get(lane, topic) + growth);
    }

    /// Takes each token out and chooses a column for it. `later` are the tokens that follow.
    #[inline(always)]
    fn draw<S: Simd>(
        &mut self,
        simd: S,
        tokens: &[Token],
        later: &[Token],
        between: &mut Between,
        stream: &mut Stream,
    ) {
        let (width, eights) = (self.words.width(), tokens.len().div_ceil(COLUMNS));
        for (lane, &token) in (0..MAX_LANES).zip(tokens) {
            let (topic, size) = (token.topic.into(), self.sizes[usize::from(token.topic)]);
            let left = self.get(lane, topic) - size.unit;
            between.left[lane] = if left > size.floor { left } else { size.floor };
            self.words.rescale(lane, between.left[lane] * size.lift - self.get(lane, topic));
            let discount = self.words.discount(lane, token, between.is_own[lane]);
            self.set(lane, topic, between.left[lane] * size.lift * discount);
        }
        for uniforms in between.uniforms.as_chunks_mut::<COLUMNS>().0.iter_mut().take(eights) {
            *uniforms = stream.uniforms();
        }
        let later = later.get(..tokens.len()).unwrap_or(tokens);
        for (lane, (&token, next)) in (0..MAX_LANES).zip(tokens.iter().zip(later)) {
            self.words.prefetch(next.word);
            let scales = &self.scales[lane * width..];
            between.columns[lane] =
                self.words.weigh(simd, lane, token, between.is_own[lane], scales, between.uniforms[lane]);
            self.set(lane, token.topic.into(), between.left[lane]);
        }
        for (chosen, columns) in
            between.chosen.as_chunks_mut().0.iter_mut().zip(between.columns.as_chunks().0).take(eights)
        {
            *chosen = choose_columns(simd, columns, stream.uniforms());
        }
    }

    /// Puts each token into its drawn topic. Takes and returns the length of the log.
    #[inline(always)]
    fn settle<S: Simd>(
        &mut self,
        simd: S,
        tokens: &mut [Token],
        between: &mut Between,
        stream: &mut Stream,
        moves: usize,
    ) -> usize {
        let width = self.words.width();
        let (mut logged, mut repeating) = (moves, 0u32);
        let mut old = [0; MAX_LANES];
        for (lane, token) in (0..MAX_LANES).zip(&mut *tokens) {
            let (from, mut to) = (
                usize::from(token.topic),
                between.columns[lane].drawn[between.chosen[lane] as usize % COLUMNS] as usize,
            );
            if to >= self.topics {
                std::hint::cold_path();
                self.set(lane, from, between.left[lane] * self.sizes[from].lift);
                to = Some(self.words.draw_again(simd, &self.scales[lane * width..][..width], stream))
                    .filter(|&to| to < self.topics)
                    .unwrap_or(from);
                self.set(lane, from, between.left[lane]);
            }
            self.words.rescale(lane, between.left[lane] * (1.0 - self.sizes[from].lift));
            self.add(lane, to, self.sizes[to].unit);
            self.log[logged] = Move { word: token.word, from: from as u16, to: to as u16 };
            (token.topic, old[lane]) = (to as u16, from as u16);
            logged += usize::from(from != to);
            repeating = 2 * repeating + u32::from(token.repeats & (from != to));
        }
        while repeating != 0 {
            let lane = tokens.len() - 1 - repeating.trailing_zeros() as usize;
            let moved = Move { word: tokens[lane].word, from: old[lane], to: tokens[lane].topic };
            self.words.remember(simd, lane, moved, std::mem::replace(&mut between.is_own[lane], true));
            repeating &= repeating - 1;
        }
        between.is_own.iter_mut().zip(tokens).for_each(|(is_own, token)| *is_own &= token.repeats);
        logged
    }

    /// Changes n[k] for a document that is alone.
    #[inline(always)]
    fn resize(&mut self, topic: usize, change: f32) {
        let old = self.sizes[topic];
        self.sizes[topic] = Size::new(old.tokens + change, old.floor / old.unit, self.mass);
        self.add(0, topic, self.get(0, topic) * (self.sizes[topic].unit / old.unit - 1.0));
    }
}
