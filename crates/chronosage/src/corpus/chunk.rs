//! The tokens of consecutive rows, in the order written.

use crate::math::SparseRows;
use crate::strings::Strings;
use crate::text::{Lexer, Resolve};

/// Marks a token that is left out. It sorts last.
pub const DROPPED: u32 = u32::MAX - 1;

#[derive(Default)]
pub struct Chunk {
    tokens: Vec<u32>,
    /// Row `r` is at `starts[r]..starts[r + 1]`.
    starts: Vec<usize>,
}

impl Chunk {
    pub fn lex(lexer: &mut Lexer<impl Resolve>, texts: &Strings) -> Self {
        let mut chunk = Self { tokens: Vec::with_capacity(texts.bytes() / 5), starts: vec![0] };
        for text in texts.iter() {
            lexer.lex(text, &mut chunk.tokens);
            chunk.starts.push(chunk.tokens.len());
        }
        chunk.tokens.shrink_to_fit();
        chunk
    }

    pub fn one_row(tokens: Vec<u32>) -> Self {
        Self { starts: vec![0, tokens.len()], tokens }
    }

    pub fn of_rows<'a>(rows: impl Iterator<Item = &'a [u32]>) -> Self {
        let mut chunk = Self { tokens: Vec::new(), starts: vec![0] };
        for row in rows {
            chunk.tokens.extend_from_slice(row);
            chunk.starts.push(chunk.tokens.len());
        }
        chunk
    }

    pub fn tokens(&self) -> usize {
        self.tokens.len()
    }

    /// Those that are not left out.
    pub fn usable_tokens(&self) -> usize {
        self.tokens.iter().filter(|&&token| token != DROPPED).count()
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[u32]> {
        self.starts.windows(2).map(|span| &self.tokens[span[0]..span[1]])
    }

    pub fn renumber(&mut self, numbers: &[u32]) {
        self.tokens.iter_mut().for_each(|token| *token = numbers[*token as usize]);
    }

    /// Gives each token its number, and takes out those that have none.
    pub fn select(&mut self, numbers: &[u32]) {
        let mut from = 0;
        let mut kept = 0;
        for end in &mut self.starts[1..] {
            for at in std::mem::replace(&mut from, *end)..*end {
                let number = numbers.get(self.tokens[at] as usize).copied().unwrap_or(DROPPED);
                self.tokens[kept] = number;
                kept += usize::from(number != DROPPED);
            }
            *end = kept;
        }
        self.tokens.truncate(kept);
    }

    /// Empties the rows for which `kept` yields false.
    pub fn retain(&mut self, kept: &mut impl Iterator<Item = bool>) {
        self.rewrite(|row, tokens| {
            tokens.extend_from_slice(if kept.next() == Some(true) { row } else { &[] })
        });
    }

    /// From left to right, replaces two neighbours with the token that `joined` has for them.
    pub fn join(&mut self, mut joined: impl FnMut(u32, u32) -> Option<u32>) {
        self.replace(|rest| Some((2, joined(rest[0], *rest.get(1)?)?)));
    }

    /// The same for runs of any length. `found` gets the rest of a row, and gives the run at its start and its token.
    pub fn replace(&mut self, mut found: impl FnMut(&[u32]) -> Option<(usize, u32)>) {
        self.rewrite(|mut row, tokens| {
            while let [first, ..] = row {
                let (length, token) = found(row).unwrap_or((1, *first));
                tokens.push(token);
                row = &row[length..];
            }
        });
    }

    /// Gives `write` each row, and the tokens to which it adds the row's new ones.
    pub fn rewrite(&mut self, mut write: impl FnMut(&[u32], &mut Vec<u32>)) {
        let mut fresh = Self { tokens: Vec::with_capacity(self.tokens.len()), starts: vec![0] };
        for row in self.rows() {
            write(row, &mut fresh.tokens);
            fresh.starts.push(fresh.tokens.len());
        }
        *self = fresh;
    }

    /// Cuts each row into equal passages of at most this many tokens, which become the rows. Returns how many
    /// each gave.
    pub fn cut(&mut self, longest: Option<usize>) -> Vec<usize> {
        let parts: Vec<usize> =
            self.rows().map(|row| row.len().div_ceil(longest.unwrap_or(usize::MAX).max(1)).max(1)).collect();
        let ends = self.starts.windows(2).zip(&parts).flat_map(|(span, &parts)| {
            (1..=parts).map(move |part| span[0] + (span[1] - span[0]) * part / parts)
        });
        self.starts = [0].into_iter().chain(ends).collect();
        parts
    }

    /// Rows x words.
    pub fn bags(&self) -> SparseRows {
        let mut bags = SparseRows::default();
        let mut words = Vec::new();
        for tokens in self.rows() {
            tokens.clone_into(&mut words);
            bags.push_tally(&mut words);
        }
        bags
    }
}

/// Each passage's row, from the number of passages that each row gave.
pub fn sources(parts: impl IntoIterator<Item = usize>) -> Vec<u32> {
    parts.into_iter().zip(0..).flat_map(|(parts, row)| std::iter::repeat_n(row, parts)).collect()
}

/// The passages of each row, given each passage's row.
pub fn passages_by_row(sources: &[u32]) -> impl Iterator<Item = std::ops::Range<usize>> {
    let mut end = 0;
    sources.chunk_by(|a, b| a == b).map(move |passages| {
        end += passages.len();
        end - passages.len()..end
    })
}
