//! Which words make the vocabulary, and how each is spelled: the same on one machine and on a cluster.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::preparation::Preparation;
use crate::error::{Error, Result};

/// Rarer words than these hardly shape a topic, and each costs a row of every table.
const DEFAULT_MAX_WORDS: usize = 50_000;

/// How much a word is used.
#[derive(Clone, Default)]
pub struct Usage<'a> {
    pub tokens: u64,
    /// The documents that have it.
    pub documents: u64,
    /// The commonest spelling, after its count.
    spelling: (Reverse<u64>, &'a str),
}

/// How much a word was used in one spelling, in some of the texts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WordUse {
    /// What all the spellings of the word share.
    pub key: String,
    /// As it would be shown.
    pub spelling: String,
    /// Its occurrences.
    pub tokens: u64,
    /// The passages that have it.
    pub documents: u64,
}

impl<'a> Usage<'a> {
    /// Takes a spelling if it is the commonest so far, or as common and first in the alphabet.
    pub fn offer(&mut self, spelling: &'a str, tokens: u64) {
        self.spelling = self.spelling.min((Reverse(tokens), spelling));
    }

    pub fn spelling(&self) -> &'a str {
        self.spelling.1
    }

    pub fn of_key(&self, key: &str) -> WordUse {
        let Self { tokens, documents, .. } = *self;
        WordUse { key: key.into(), spelling: self.spelling().into(), tokens, documents }
    }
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

/// The places of the words within the limits, commonest first.
pub fn choose(usage: &[Usage], limits: &Preparation) -> Vec<usize> {
    let least = limits.min_docs.unwrap_or(0).max(1) as u64;
    let mut kept: Vec<usize> = (0..usage.len()).filter(|&key| usage[key].documents >= least).collect();
    kept.par_sort_unstable_by_key(|&key| (Reverse(usage[key].tokens), usage[key].spelling()));
    kept.truncate(limits.max_words.unwrap_or(usize::MAX));
    kept
}

/// The same for uses with one entry for each spelling, among which are all those of their keys. The words chosen from
/// several such sets can be chosen from again.
pub fn choose_uses(mut uses: Vec<WordUse>, limits: &Preparation) -> Vec<WordUse> {
    uses.sort_unstable_by(|a, b| a.key.cmp(&b.key));
    let words: Vec<&[WordUse]> = uses.chunk_by(|a, b| a.key == b.key).collect();
    let mut usage = vec![Usage::default(); words.len()];
    for (sum, spellings) in usage.iter_mut().zip(&words) {
        for one in *spellings {
            sum.tokens += one.tokens;
            sum.documents += one.documents;
            sum.offer(&one.spelling, one.tokens);
        }
    }
    choose(&usage, limits).into_iter().map(|word| usage[word].of_key(&words[word][0].key)).collect()
}

/// Refuses an empty vocabulary.
pub fn require_words(kept: usize, limits: &Preparation) -> Result<()> {
    match limits.min_docs {
        _ if kept > 0 => Ok(()),
        Some(least @ 2..) => {
            Err(Error::Corpus(format!("no usable words: none is in {least} rows or more; lower --min-docs")))
        }
        _ => Err(no_words()),
    }
}

pub fn no_words() -> Error {
    let problem = "no usable words: every text is empty or holds only stop words and numbers; check the text column \
                   (--text), or try --stop-words none";
    Error::Corpus(problem.into())
}
