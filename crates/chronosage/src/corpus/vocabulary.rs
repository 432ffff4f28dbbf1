//! From every word met to the words kept.

use rayon::prelude::*;

use super::chunk::{Chunk, DROPPED};
use super::outline::Outline;
use super::precedent::Precedent;
use super::preparation::Preparation;
use super::selection::{Usage, WordUse, choose, no_words, require_words};
use super::spellings::Spellings;
use crate::error::{Error, Result};
use crate::math::SparseRows;
use crate::strings::{Interner, Strings};
use crate::text::{Lexer, Pipeline};

/// Counts are held in `f32`, which is exact up to here.
const MAX_WORD_COUNT: u64 = 1 << 24;

pub struct Vocabulary {
    pub words: Strings,
    pub counts: Vec<u32>,
    /// Rows x words.
    pub bags: SparseRows,
    /// By spelling.
    word_of: Vec<u32>,
}

impl Vocabulary {
    /// For rows that had no say in it.
    pub fn bags_of(&self, mut chunk: Chunk) -> SparseRows {
        chunk.select(&self.word_of);
        chunk.bags()
    }
}

pub fn build(chunks: Vec<Chunk>, spellings: &Spellings, limits: &Preparation) -> Result<Vocabulary> {
    let usage = count(&chunks, spellings);
    if usage.iter().all(|word| word.tokens == 0) {
        return Err(no_words());
    }
    let kept = choose(&usage, limits);
    require_words(kept.len(), limits)?;
    let entries = kept.iter().map(|&key| Entry::of(&usage, key)).collect();
    apply(entries, chunks, spellings)
}

/// The words of a model with their counts raised, and after them the new ones that are used enough.
pub fn extend(chunks: Vec<Chunk>, spellings: &Spellings, precedent: Precedent) -> Result<Vocabulary> {
    let Outline { pipeline, preparation, .. } = precedent.outline;
    let mut usage = count(&chunks, spellings);
    let mut entries = Vec::new();
    for (spelling, &count) in precedent.vocabulary.iter().zip(precedent.word_counts) {
        let key = spellings.keys.find(&pipeline.key(spelling)).map(|key| key as usize);
        let added = key.map_or(0, |key| std::mem::take(&mut usage[key]).tokens);
        entries.push(Entry { key: key.filter(|_| added > 0), spelling, tokens: u64::from(count) + added });
    }
    let least = precedent.least_tokens();
    let new = choose(&usage, preparation).into_iter().map(|key| Entry::of(&usage, key));
    entries.extend(new.filter(|entry| entry.tokens >= least));
    apply(entries, chunks, spellings)
}

/// A word of the vocabulary.
struct Entry<'a> {
    /// If these texts have it.
    key: Option<usize>,
    spelling: &'a str,
    tokens: u64,
}

impl<'a> Entry<'a> {
    fn of(usage: &[Usage<'a>], key: usize) -> Self {
        Self { key: Some(key), spelling: usage[key].spelling(), tokens: usage[key].tokens }
    }
}

fn apply(entries: Vec<Entry>, chunks: Vec<Chunk>, spellings: &Spellings) -> Result<Vocabulary> {
    entries.iter().try_for_each(check_count)?;
    let mut word_of_key = vec![DROPPED; spellings.keys.strings.len()];
    for (word, entry) in (0..).zip(&entries) {
        entry.key.inspect(|&key| word_of_key[key] = word);
    }
    let word_of: Vec<u32> = spellings
        .key_of
        .iter()
        .map(|&key| word_of_key.get(key as usize).copied().unwrap_or(DROPPED))
        .collect();
    let bags_of = |mut chunk: Chunk| {
        chunk.select(&word_of);
        chunk.bags()
    };
    let bags: Vec<SparseRows> = chunks.into_par_iter().map(bags_of).collect();
    Ok(Vocabulary {
        words: entries.iter().map(|entry| entry.spelling).collect(),
        counts: entries.iter().map(|entry| entry.tokens as u32).collect(),
        bags: SparseRows::stack(bags),
        word_of,
    })
}

/// The words of one batch of texts among many, each in its commonest spelling there.
pub fn word_uses(texts: &Strings, pipeline: &Pipeline) -> Vec<WordUse> {
    let mut lexer = Lexer::new(Interner::default(), pipeline.rules);
    let mut chunks = [Chunk::lex(&mut lexer, texts)];
    chunks[0].cut(pipeline.passage_words);
    let mut spellings = Spellings::new(lexer.resolver, pipeline);
    super::set_phrases::apply(&mut chunks, &mut spellings, pipeline);
    super::phrases::apply(&mut chunks, &mut spellings, pipeline);
    let used =
        spellings.keys.strings.iter().zip(count(&chunks, &spellings)).filter(|entry| entry.1.tokens > 0);
    used.map(|(key, usage)| usage.of_key(key)).collect()
}

fn count<'a>(chunks: &[Chunk], spellings: &'a Spellings) -> Vec<Usage<'a>> {
    let key_of = &spellings.key_of;
    let keys = spellings.keys.strings.len();
    let count_some = |chunks: &[Chunk]| {
        // The last entry takes the words that are left out, which spares a branch.
        let mut tokens = vec![0u64; key_of.len()];
        let mut rows = vec![(0u32, u32::MAX); keys + 1];
        for (row, spellings) in chunks.iter().flat_map(Chunk::rows).enumerate() {
            for &spelling in spellings {
                tokens[spelling as usize] += 1;
                let (count, last_row) = &mut rows[keys.min(key_of[spelling as usize] as usize)];
                *count += u32::from(std::mem::replace(last_row, row as u32) != row as u32);
            }
        }
        (tokens, rows)
    };
    let parts: Vec<_> = chunks
        .par_chunks(chunks.len().div_ceil(rayon::current_num_threads()).max(1))
        .map(count_some)
        .collect();
    let mut usage = vec![Usage::default(); keys];
    for (key, usage) in usage.iter_mut().enumerate() {
        usage.documents = parts.iter().map(|part| u64::from(part.1[key].0)).sum();
    }
    let tokens_of = |spelling: usize| parts.iter().map(|part| part.0[spelling]).sum::<u64>();
    let mut shown_tokens = vec![0; key_of.len()];
    for (spelling, &shown) in spellings.shown_as.iter().enumerate() {
        shown_tokens[shown as usize] += tokens_of(spelling);
    }
    for (spelling, &key) in key_of.iter().enumerate().filter(|entry| *entry.1 != DROPPED) {
        let usage = &mut usage[key as usize];
        let shown = spellings.shown_as[spelling] as usize;
        usage.tokens += tokens_of(spelling);
        usage.offer(spellings.all.strings.get(shown), shown_tokens[shown]);
    }
    usage
}

fn check_count(word: &Entry) -> Result<()> {
    if word.tokens < MAX_WORD_COUNT {
        return Ok(());
    }
    Err(Error::Corpus(format!(
        "the word {:?} occurs {} times, and the limit is {MAX_WORD_COUNT}; put it in a stop list, or fit a sample",
        word.spelling, word.tokens
    )))
}
