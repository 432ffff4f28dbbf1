//! From every word met to the words kept.

use std::borrow::Cow;
use std::cmp::Reverse;

use rayon::prelude::*;

use super::chunk::{Chunk, DROPPED};
use super::preparation::Preparation;
use crate::error::{Error, Result};
use crate::math::SparseRows;
use crate::strings::{Interner, Strings};
use crate::text::{Lexer, Pipeline};

const DEFAULT_MAX_WORDS: usize = 50_000;
/// Counts are held in `f32`, which is exact up to here.
const MAX_WORD_COUNT: u64 = 1 << 24;

/// Every word as it was met, and which of them are forms of one word.
pub struct Spellings {
    pub all: Interner,
    pub keys: Interner,
    /// For each of `all`; [`DROPPED`] for a stop word.
    pub key_of: Vec<u32>,
    /// For each of `all`, the one that it is shown as: "état" for "l'état".
    shown_as: Vec<u32>,
}

impl Spellings {
    pub fn new(mut all: Interner, pipeline: &Pipeline) -> Self {
        let mut shown_as = Vec::with_capacity(all.strings.len());
        for number in 0..all.strings.len() {
            let met = all.strings.get(number);
            let other = Some(pipeline.spelling(met)).filter(|shown| shown != met).map(Cow::into_owned);
            shown_as.push(other.map_or(number as u32, |shown| all.intern(&shown)));
        }
        shown_as.extend(shown_as.len() as u32..all.strings.len() as u32);
        let key = |spelling: usize| pipeline.usable_key(all.strings.get(spelling));
        let (found, mut keys): (Vec<Option<String>>, _) =
            ((0..all.strings.len()).into_par_iter().map(key).collect(), Interner::default());
        Self {
            key_of: found.iter().map(|key| key.as_ref().map_or(DROPPED, |key| keys.intern(key))).collect(),
            all,
            keys,
            shown_as,
        }
    }

    /// The number of a spelling, which may be new.
    pub fn add(&mut self, spelling: &str, pipeline: &Pipeline) -> u32 {
        let number = self.all.intern(spelling);
        if number as usize == self.key_of.len() {
            self.shown_as.push(number);
            self.key_of.push(self.keys.intern(&pipeline.key(spelling)));
        }
        number
    }
}

pub struct Vocabulary {
    pub words: Strings,
    pub counts: Vec<u32>,
    /// Rows x words.
    pub bags: SparseRows,
}

/// Fills in the limits that were left to their defaults.
pub fn set_limits(preparation: &mut Preparation, rows: usize) {
    let min_docs = match rows {
        _ if preparation.tokenized => 1,
        ..100 => 1,
        100..2000 => 2,
        _ => 5,
    };
    preparation.min_docs.get_or_insert(min_docs);
    preparation.max_words = preparation.max_words.or((!preparation.tokenized).then_some(DEFAULT_MAX_WORDS));
}

pub fn build(chunks: Vec<Chunk>, spellings: &Spellings, limits: &Preparation) -> Result<Vocabulary> {
    let (usage, key_of) = (count(&chunks, spellings), &spellings.key_of);
    let mut kept: Vec<usize> =
        (0..usage.len()).filter(|&key| usage[key].rows >= limits.min_docs.unwrap_or(1).max(1)).collect();
    kept.par_sort_unstable_by_key(|&key| (Reverse(usage[key].tokens), usage[key].spelling.1));
    kept.truncate(limits.max_words.unwrap_or(usize::MAX));
    check(&kept, &usage, limits)?;

    let mut word_of_key = vec![DROPPED; usage.len()];
    kept.iter().enumerate().for_each(|(word, &key)| word_of_key[key] = word as u32);
    let word_of: Vec<u32> =
        key_of.iter().map(|&key| word_of_key.get(key as usize).copied().unwrap_or(DROPPED)).collect();
    let bags_of = |mut chunk: Chunk| {
        chunk.select(&word_of);
        chunk.bags()
    };
    let bags: Vec<SparseRows> = chunks.into_par_iter().map(bags_of).collect();
    Ok(Vocabulary {
        words: kept.iter().map(|&key| usage[key].spelling.1).collect(),
        counts: kept.iter().map(|&key| usage[key].tokens as u32).collect(),
        bags: SparseRows::stack(bags),
    })
}

/// For the texts of one batch among many: each word's key, its commonest spelling, its tokens and its rows.
pub fn word_uses(texts: &Strings, pipeline: &Pipeline) -> Vec<(String, String, u64, u64)> {
    let mut lexer = Lexer::new(Interner::default(), pipeline.rules);
    let mut chunks = [Chunk::lex(&mut lexer, texts)];
    chunks[0].cut(pipeline.passage_words);
    let mut spellings = Spellings::new(lexer.resolver, pipeline);
    super::phrases::apply(&mut chunks, &mut spellings, pipeline);
    let used =
        spellings.keys.strings.iter().zip(count(&chunks, &spellings)).filter(|entry| entry.1.tokens > 0);
    used.map(|(key, usage)| (key.into(), usage.spelling.1.into(), usage.tokens, usage.rows as u64)).collect()
}

#[derive(Clone, Default)]
struct Usage<'a> {
    tokens: u64,
    rows: usize,
    /// The commonest spelling, after its count.
    spelling: (Reverse<u64>, &'a str),
}

fn count<'a>(chunks: &[Chunk], spellings: &'a Spellings) -> Vec<Usage<'a>> {
    let (key_of, keys) = (&spellings.key_of, spellings.keys.strings.len());
    let count_some = |chunks: &[Chunk]| {
        // The last entry takes the words that are left out, which spares a branch.
        let (mut tokens, mut rows) = (vec![0u64; key_of.len()], vec![(0u32, u32::MAX); keys + 1]);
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
        usage.rows = parts.iter().map(|part| part.1[key].0 as usize).sum();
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
        usage.spelling = usage.spelling.min((Reverse(shown_tokens[shown]), spellings.all.strings.get(shown)));
    }
    usage
}

fn check(kept: &[usize], usage: &[Usage], limits: &Preparation) -> Result<()> {
    let problem = match kept.first().map(|&key| &usage[key]) {
        None if usage.iter().all(|word| word.tokens == 0) => {
            "no usable words: every text is empty or holds only stop words and numbers; check the text column \
             (--text), or try --stop-words none"
                .to_owned()
        }
        None => format!("no usable words: none is in {} rows or more; lower --min-docs", limits.min_docs.unwrap_or(1)),
        Some(commonest) if commonest.tokens >= MAX_WORD_COUNT => format!(
            "the word {:?} occurs {} times, and the limit is {MAX_WORD_COUNT}; put it in a stop list, or fit a sample",
            commonest.spelling.1, commonest.tokens
        ),
        Some(_) => return Ok(()),
    };
    Err(Error::Corpus(problem))
}
