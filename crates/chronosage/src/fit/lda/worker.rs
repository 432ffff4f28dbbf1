//! The room in which a shard is sampled, and the moves that come of it.

use fearless_simd::{Level, dispatch};

use super::counts::WordCounts;
use super::dense::Dense;
use super::lanes::{Lanes, MAX_LANES, Move, Size};
use super::shard::Shard;
use super::sparse::{SCALES, Sparse};
use crate::math::blocks::with_width;
use crate::math::random::Stream;
use crate::math::{Block, LANES};

#[derive(Clone, Default)]
pub struct Worker {
    scales: Vec<Block>,
    room: Vec<Block>,
    sizes: Vec<Size>,
    /// Begins with this many moves.
    log: Vec<Move>,
    moves: usize,
    /// Empty if there is only one band.
    moves_by_band: Vec<Vec<Move>>,
}

impl Worker {
    pub fn sample(
        &mut self,
        level: Level,
        shard: &mut Shard,
        counts: &WordCounts,
        beta: f32,
        sizes: &[Size],
        stream: Stream,
    ) {
        let (topics, width, mass) = (sizes.len(), sizes.len().div_ceil(LANES), beta * counts.words() as f32);
        let beyond = if matches!(counts, WordCounts::Sparse(_)) { SCALES / LANES } else { 0 };
        self.scales.resize(MAX_LANES * width + beyond, Block::default());
        self.room.resize((2 * MAX_LANES + 1) * width, Block::default());
        self.log.resize(self.log.len().max(shard.tokens.len()), Move::default());
        sizes.clone_into(&mut self.sizes);
        self.sizes.resize(width * LANES, Size::default());
        let Self { scales, room, sizes, log, .. } = self;
        self.moves = match counts {
            WordCounts::Dense(table) => with_width!(width, width => dispatch!(level, simd => {
                let (words, scales) = (Dense::new(width(), table.blocks(), beta, room), &mut scales[..MAX_LANES * width()]);
                Lanes { words, scales, sizes, topics, mass, log }.sample(simd, shard, stream)
            })),
            WordCounts::Sparse(lists) => dispatch!(level, simd => {
                let words = Sparse::new(width, lists, beta, room);
                Lanes { words, scales, sizes, topics, mass, log }.sample(simd, shard, stream)
            }),
        };
    }

    pub fn sort_moves(&mut self, bands: usize, band_of_word: &[u16]) {
        if bands > 1 {
            self.moves_by_band.resize(bands, Vec::new());
            self.moves_by_band.iter_mut().for_each(Vec::clear);
            for &moved in &self.log[..self.moves] {
                self.moves_by_band[usize::from(band_of_word[moved.word as usize])].push(moved);
            }
        }
    }

    pub fn moves_in(&self, band: usize) -> &[Move] {
        self.moves_by_band.get(band).map_or(&self.log[..self.moves], Vec::as_slice)
    }
}
