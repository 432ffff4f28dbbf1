//! The room in which a shard is sampled, the choice of a kernel, and the moves that come of it.

use fearless_simd::Level;

use super::across::{self, Across};
use super::counts::{Frozen, Move, WordCounts};
use super::dense::Dense;
use super::lanes::{Lanes, Size};
use super::shard::{MAX_LANES, Shard};
use super::sparse::{SCALES, Sparse};
use crate::math::random::Stream;
use crate::math::{Block, LANES, dispatch, dispatch_by_width};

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
    pub fn sample(&mut self, level: Level, shard: &mut Shard, frozen: &Frozen, stream: Stream) {
        let (topics, width) = (frozen.alpha.len(), frozen.alpha.len().div_ceil(LANES));
        self.log.resize(self.log.len().max(shard.tokens.len()), Move::default());
        self.moves = match frozen.counts {
            WordCounts::Dense(table) if across::suits(topics, shard) => {
                dispatch_by_width!(level, width, [1 2], simd, width => {
                    Across { width: width(), counts: table.blocks(), frozen }.sample(simd, shard, &mut self.log, stream)
                })
            }
            _ => self.sample_by_lane(level, shard, frozen, stream),
        };
    }

    fn sample_by_lane(&mut self, level: Level, shard: &mut Shard, frozen: &Frozen, stream: Stream) -> usize {
        let (topics, beta, mass) = (frozen.alpha.len(), frozen.beta, frozen.mass());
        let width = topics.div_ceil(LANES);
        let beyond = if matches!(frozen.counts, WordCounts::Sparse(_)) { SCALES / LANES } else { 0 };
        let Self { scales, room, sizes, log, .. } = self;
        scales.resize(MAX_LANES * width + beyond, Block::default());
        room.resize((2 * MAX_LANES + 1) * width, Block::default());
        sizes.clear();
        sizes.extend(frozen.topics().map(|(tokens, alpha)| Size::new(tokens, alpha, mass)));
        sizes.resize(width * LANES, Size::default());
        match frozen.counts {
            WordCounts::Dense(table) => dispatch_by_width!(level, width, [3 4 5 6 7 8], simd, width => {
                let words = Dense::new(width(), table.blocks(), beta, room);
                let scales = &mut scales[..MAX_LANES * width()];
                Lanes { words, scales, sizes, topics, mass, log }.sample(simd, shard, stream)
            }),
            WordCounts::Sparse(lists) => dispatch!(level, simd => {
                let words = Sparse::new(width, lists, beta, room);
                Lanes { words, scales, sizes, topics, mass, log }.sample(simd, shard, stream)
            }),
        }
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
