//! The tokens that one thread samples at a time, in groups of documents of about the same length.
//!
//! A group holds the first token of each of its documents, then the second of each that has one, and so on.

use std::ops::Range;

use super::sketch::Sketch;
use crate::math::SparseRows;
use crate::math::random::Stream;

/// The most documents in a group.
pub const MAX_LANES: usize = 32;

#[derive(Clone, Copy, Default)]
pub struct Token {
    pub word: u32,
    pub topic: u16,
    /// The document's next token is the same word.
    pub repeats: bool,
}

/// A row of the corpus.
#[derive(Clone, Copy)]
pub struct Document {
    pub row: u32,
    pub length: u32,
}

pub struct Shard {
    /// Each group's documents, longest first.
    groups: Vec<Box<[Document]>>,
    pub tokens: Vec<Token>,
}

/// Where each step of a group lies among the tokens, if the group begins at `start`.
#[inline(always)]
pub fn steps(mut group: &[Document], mut start: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    (0..group[0].length).map(move |step| {
        while group[group.len() - 1].length <= step {
            group = &group[..group.len() - 1];
        }
        start += group.len();
        start - group.len()..start
    })
}

/// Each document with the places of its tokens.
fn places(
    groups: &[Box<[Document]>],
) -> impl Iterator<Item = (Document, impl Iterator<Item = usize> + Clone)> {
    starts(groups).flat_map(|(group, start)| {
        group.iter().enumerate().map(move |(lane, &document)| {
            (document, steps(group, start).take(document.length as usize).map(move |step| step.start + lane))
        })
    })
}

/// Each group with the place of its first token.
#[inline(always)]
fn starts(groups: &[Box<[Document]>]) -> impl Iterator<Item = (&[Document], usize)> {
    groups.iter().scan(0, |start, group| Some((&group[..], std::mem::replace(start, *start + length(group)))))
}

#[inline(always)]
fn length(group: &[Document]) -> usize {
    group.iter().map(|document| document.length as usize).sum()
}

impl Shard {
    /// A token's first topic comes from the sketch, or else from an earlier token of its document that had one, or else by chance.
    pub fn new(
        bags: &SparseRows,
        groups: Vec<Box<[Document]>>,
        topics: usize,
        sketch: Option<&Sketch>,
        mut stream: Stream,
    ) -> Self {
        let mut tokens = vec![Token::default(); groups.iter().map(|group| length(group)).sum()];
        let mut drawn = Vec::new();
        for (document, mut places) in places(&groups) {
            drawn.clear();
            for (word, count) in bags.row(document.row as usize).iter() {
                for (left, place) in (0..count as usize).rev().zip(&mut places) {
                    let sketched = sketch.and_then(|sketch| sketch.draw(word, &mut stream));
                    drawn.extend(sketched);
                    let topic = sketched.unwrap_or_else(|| match drawn.len() {
                        0 => stream.below(topics) as u16,
                        known => drawn[stream.below(known)],
                    });
                    tokens[place] = Token { word: word as u32, topic, repeats: left > 0 };
                }
            }
        }
        Self { groups, tokens }
    }

    /// The most documents in a group.
    pub fn lanes(&self) -> usize {
        self.groups.first().map_or(0, |group| group.len())
    }

    /// Each group with the place of its first token, and all the tokens.
    #[inline(always)]
    pub fn groups_mut(&mut self) -> (impl Iterator<Item = (&[Document], usize)>, &mut [Token]) {
        (starts(&self.groups), &mut self.tokens)
    }

    /// Each document with its tokens' topics.
    pub fn documents(&self) -> impl Iterator<Item = (Document, impl Iterator<Item = usize> + Clone)> {
        places(&self.groups)
            .map(|(document, places)| (document, places.map(|place| self.tokens[place].topic.into())))
    }

    /// n[d,k], in the order of [`Self::documents`].
    pub fn document_counts(&self) -> SparseRows {
        let (mut counts, mut topics) = (SparseRows::default(), Vec::new());
        for (_, own) in self.documents() {
            topics.clear();
            topics.extend(own.map(|topic| topic as u32));
            counts.push_tally(&mut topics);
        }
        counts
    }
}
