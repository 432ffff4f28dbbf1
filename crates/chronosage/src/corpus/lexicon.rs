//! A model's words, found in new text.

use std::ops::Range;

use foldhash::HashMap;

use super::chunk::{Chunk, DROPPED, sources};
use super::set_phrases::PhraseFinder;
use super::unfamiliar::Coverage;
use crate::strings::{Interner, Strings};
use crate::text::{JOINER, Lexer, Pipeline, Resolve, plain};

/// It is left out too, but cannot stand for a stop word within a phrase.
const UNKNOWN: u32 = DROPPED - 1;

#[derive(Clone, Debug)]
pub struct Lexicon {
    pipeline: Pipeline,
    /// Those of the vocabulary, then those found only within phrases.
    keys: Interner,
    word_of_key: Vec<u32>,
    set_phrases: PhraseFinder,
    phrases: Vec<HashMap<(u32, u32), u32>>,
}

impl Lexicon {
    pub fn new(pipeline: &Pipeline, vocabulary: &Strings) -> Self {
        let mut keys = Interner::default();
        let mut word_of_key = Vec::new();
        for (word, spelling) in vocabulary.iter().enumerate() {
            if keys.intern(&pipeline.key(spelling)) as usize == word_of_key.len() {
                word_of_key.push(word as u32);
            }
        }
        let tokens =
            pipeline.set_phrases.iter().map(|phrase| keys.intern(&pipeline.key(&phrase.1))).collect();
        let set_phrases = PhraseFinder::new(pipeline, |key| Some(keys.intern(key)), tokens);
        let mut number = |(first, second): &(String, String)| {
            ((keys.intern(first), keys.intern(second)), keys.intern(&[&first[..], second].join(JOINER)))
        };
        let phrases = pipeline.phrases.iter().map(|round| round.iter().map(&mut number).collect()).collect();
        Self { pipeline: pipeline.clone(), keys, word_of_key, set_phrases, phrases }
    }

    pub fn lexer(&self) -> Lexer<&Self> {
        Lexer::new(self, self.pipeline.rules)
    }

    /// The known words of each passage in order, each passage's text, and how many were known.
    pub fn encode(
        &self,
        lexer: &mut Lexer<&Self>,
        texts: &Strings,
        is_kept: impl Fn(usize) -> bool,
    ) -> (Chunk, Vec<u32>, Coverage) {
        let mut chunk = Chunk::lex(lexer, texts);
        if !(0..texts.len()).all(&is_kept) {
            chunk.retain(&mut (0..texts.len()).map(is_kept));
        }
        let sources = sources(chunk.cut(self.pipeline.passage_words));
        if !self.set_phrases.is_empty() {
            chunk.replace(|rest| self.set_phrases.at(rest, |key| key));
        }
        for round in &self.phrases {
            chunk.join(|first, second| round.get(&(first, second)).copied());
        }
        let all = chunk.usable_tokens() as u64;
        chunk.select(&self.word_of_key);
        let known = chunk.tokens() as u64;
        (chunk, sources, Coverage { known, unknown: all - known })
    }

    /// The known words of a text, in order.
    pub fn words(&self, text: &str) -> Vec<u32> {
        self.locate(&mut self.lexer(), &plain(text, self.pipeline.rules).0)
            .into_iter()
            .map(|found| found.0 as u32)
            .collect()
    }

    /// The known words of a text with no markup, each with the stretch between spaces that holds it.
    pub fn locate(&self, lexer: &mut Lexer<&Self>, text: &str) -> Vec<(usize, Range<usize>)> {
        let mut found = Vec::new();
        let mut keys = Vec::new();
        let mut start = 0;
        for stretch in text.split_inclusive(char::is_whitespace) {
            lexer.lex_plain(stretch, &mut keys);
            found.extend(keys.drain(..).map(|key| (key, start..start + stretch.trim_end().len())));
            start += stretch.len();
        }
        let mut places = Chunk::one_row((0..found.len() as u32).collect());
        places.replace(|rest| {
            let (length, key) = self.set_phrases.at(rest, |place| found[place as usize].0)?;
            found.push((key, found[rest[0] as usize].1.start..found[rest[length - 1] as usize].1.end));
            Some((length, found.len() as u32 - 1))
        });
        for round in &self.phrases {
            places.join(|first, second| {
                let first = &found[first as usize];
                let second = &found[second as usize];
                let phrase = (*round.get(&(first.0, second.0))?, first.1.start..second.1.end);
                found.push(phrase);
                Some(found.len() as u32 - 1)
            });
        }
        let known = |&place: &u32| {
            let (key, stretch) = &found[place as usize];
            Some((*self.word_of_key.get(*key as usize)? as usize, stretch.clone()))
        };
        places.rows().flatten().filter_map(known).collect()
    }
}

impl Resolve for &Lexicon {
    fn resolve(&mut self, word: &str) -> u32 {
        self.pipeline.usable_key(word).map_or(DROPPED, |key| self.keys.find(&key).unwrap_or(UNKNOWN))
    }
}
