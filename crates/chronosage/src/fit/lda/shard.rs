//! The tokens that one thread samples at a time.
//!
//! The shared counts stand still while a shard is sampled. A document sees its own moves, so it is sampled exactly
//! given the others as they stood.

use std::cmp::Reverse;

use crate::math::draw::DRAWS;
use crate::math::random::Stream;
use crate::math::{Block, SparseRows};

#[derive(Clone, Copy, Debug, Default)]
pub struct Token {
    pub word: u32,
    pub topic: u16,
    pub starts_document: bool,
    /// The next token is the same word in the same document.
    pub repeats: bool,
}

/// A token that changed its topic.
#[derive(Clone, Copy, Default)]
pub struct Move {
    pub word: u32,
    pub from: u16,
    pub to: u16,
}

/// The counts and priors as they stood when the batch began.
pub struct Frozen<'a, Counts> {
    pub counts: &'a Counts,
    pub totals: &'a [Block],
    pub alpha: &'a [Block],
    pub beta: f32,
}

/// Documents dealt into lanes of about equal length.
#[derive(Clone)]
pub struct Shard {
    /// Longest first, so that the lanes still running are always the first ones.
    pub lanes: [LaneText; DRAWS],
}

#[derive(Clone, Default)]
pub struct LaneText {
    pub tokens: Vec<Token>,
    /// Each document's row in the corpus, and its length.
    pub documents: Vec<(u32, u32)>,
}

impl Shard {
    /// Gives every token of these rows a topic at random.
    pub fn new(bags: &SparseRows, rows: &[u32], topics: usize, mut stream: Stream) -> Self {
        let mut documents: Vec<(u32, u32)> =
            rows.iter().map(|&row| (row, bags.row(row as usize).sum() as u32)).collect();
        documents.sort_by_key(|document| Reverse(document.1));
        let mut lanes: [LaneText; DRAWS] = Default::default();
        for (row, _) in documents {
            let lane = lanes.iter_mut().min_by_key(|lane| lane.tokens.len()).expect("there are lanes");
            let start = lane.tokens.len();
            for (word, count) in bags.row(row as usize).iter() {
                lane.tokens.extend((0..count as usize).rev().map(|left| Token {
                    word: word as u32,
                    topic: stream.below(topics) as u16,
                    starts_document: false,
                    repeats: left > 0,
                }));
            }
            lane.tokens[start].starts_document = true;
            lane.documents.push((row, (lane.tokens.len() - start) as u32));
        }
        lanes.iter_mut().for_each(|lane| lane.tokens.shrink_to_fit());
        lanes.sort_by_key(|lane| Reverse(lane.tokens.len()));
        Self { lanes }
    }

    /// Each document's row and tokens.
    pub fn documents(&self) -> impl Iterator<Item = (usize, &[Token])> {
        self.lanes.iter().flat_map(|lane| {
            let mut rest = &lane.tokens[..];
            lane.documents.iter().map(move |&(row, length)| {
                (row as usize, rest.split_off(..length as usize).expect("the lengths add up to the lane's"))
            })
        })
    }

    pub fn documents_mut(&mut self) -> impl Iterator<Item = &mut [Token]> {
        self.lanes.iter_mut().flat_map(|lane| lane.tokens.chunk_by_mut(|_, next| !next.starts_document))
    }

    pub fn tokens(&self) -> usize {
        self.lanes.iter().map(|lane| lane.tokens.len()).sum()
    }
}
