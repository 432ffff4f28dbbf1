//! Text to word numbers, quickly.
//!
//! Most stretches between spaces ("Congress,") come again and again, so the rules for words run once for each
//! and the answer is looked up from then on.

use std::borrow::Cow;

use foldhash::HashMap;

use super::rules::Rules;
use super::{hyphens, markup, notices, words};
use crate::strings::Interner;

/// Keeps the cache near 4 MB whatever the size of the text.
const MAX_CACHED: usize = 100_000;
const KEY_BYTES: usize = 16;
const NO_WORD: u32 = u32::MAX;

/// A text as it is read, and the number of notices that were taken out of it.
pub fn plain(text: &str, rules: Rules) -> (Cow<'_, str>, usize) {
    match rules {
        Rules::Tokenized => (text.into(), 0),
        Rules::First => (markup::strip(text), 0),
        Rules::Second => notices::strip(hyphens::join_lines(markup::strip(text))),
    }
}

/// Gives a word its number.
pub trait Resolve {
    fn resolve(&mut self, word: &str) -> u32;
}

impl Resolve for Interner {
    fn resolve(&mut self, word: &str) -> u32 {
        self.intern(word)
    }
}

/// What a lexer has left out so far.
#[derive(Clone, Copy, Default)]
pub struct SetAside {
    pub addresses: usize,
    pub notices: usize,
}

pub struct Lexer<R> {
    pub resolver: R,
    pub set_aside: SetAside,
    rules: Rules,
    /// The words, at most two, of a short stretch.
    cache: HashMap<(u64, u64), [u32; 2]>,
}

impl<R: Resolve> Lexer<R> {
    pub fn new(resolver: R, rules: Rules) -> Self {
        Self { resolver, set_aside: SetAside::default(), rules, cache: HashMap::default() }
    }

    /// Appends the numbers of the words of `text`.
    pub fn lex(&mut self, text: &str, tokens: &mut Vec<u32>) {
        let (text, notices) = plain(text, self.rules);
        self.set_aside.notices += notices;
        self.lex_plain(&text, tokens);
    }

    /// The same for a text that has no markup or notices.
    pub fn lex_plain(&mut self, text: &str, tokens: &mut Vec<u32>) {
        let bytes = text.as_bytes();
        let mut start = 0;
        while start < bytes.len() {
            let window = window(&bytes[start..]);
            let mut length = stretch_length(window);
            let stretch = window & u128::MAX.unbounded_shr(8 * (KEY_BYTES - length) as u32);
            if length == KEY_BYTES || !bytes.get(start + length).is_none_or(u8::is_ascii_whitespace) {
                length =
                    bytes[start..].iter().position(u8::is_ascii_whitespace).unwrap_or(bytes.len() - start);
                self.apply_rules(&text[start..start + length], tokens);
            } else if let Some(&[first, second]) = self.cache.get(&(stretch as u64, (stretch >> 64) as u64)) {
                tokens.push(first);
                tokens.truncate(tokens.len() - usize::from(first == NO_WORD));
                if second != NO_WORD {
                    tokens.push(second);
                }
            } else {
                self.learn(&text[start..start + length], (stretch as u64, (stretch >> 64) as u64), tokens);
            }
            start += length + 1;
        }
    }

    fn learn(&mut self, stretch: &str, key: (u64, u64), tokens: &mut Vec<u32>) {
        let before = tokens.len();
        // An address is not cached, so that each is counted.
        if self.apply_rules(stretch, tokens) > 0 {
            return;
        }
        if self.cache.len() == MAX_CACHED {
            self.cache.clear();
        }
        if let found @ ([] | [_] | [_, _]) = &tokens[before..] {
            self.cache.insert(key, [0, 1].map(|at| found.get(at).copied().unwrap_or(NO_WORD)));
        }
    }

    /// Returns the number of addresses in the stretch.
    fn apply_rules(&mut self, stretch: &str, tokens: &mut Vec<u32>) -> usize {
        let addresses =
            words::split(stretch, self.rules, &mut |word| tokens.push(self.resolver.resolve(word)));
        self.set_aside.addresses += addresses;
        addresses
    }
}

/// The next sixteen bytes, the first lowest, with zeros past the end.
#[inline]
fn window(bytes: &[u8]) -> u128 {
    u128::from_le_bytes(bytes.first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [0; KEY_BYTES];
        padded[..bytes.len()].copy_from_slice(bytes);
        padded
    }))
}

/// Bytes before the first space or control code.
#[inline]
fn stretch_length(window: u128) -> usize {
    const ONES: u128 = u128::MAX / 255;
    let at_most_space = window.wrapping_sub(ONES * 0x21) & !window & (ONES * 0x80);
    at_most_space.trailing_zeros() as usize / 8
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn the_cache_changes_nothing(text in "([abAé经1]{1,20}|[ \n\t\u{0}\u{b}\u{a0}.,'/+-]{1,2}){0,40}", tokenized: bool) {
            let mut expected = Vec::new();
            let rules = if tokenized { Rules::Tokenized } else { Rules::Second };
            words::split(&text, rules, &mut |word| expected.push(word.to_owned()));
            let mut lexer = Lexer::new(Interner::default(), rules);
            for _ in 0..2 {
                let mut tokens = Vec::new();
                lexer.lex_plain(&text, &mut tokens);
                let found: Vec<&str> = tokens.iter().map(|&id| lexer.resolver.strings.get(id as usize)).collect();
                prop_assert_eq!(found, expected.clone());
            }
        }
    }
}
