//! New text in a model's words and periods, a batch of rows at a time.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::builder::{BATCH_BYTES, Chunk, Files};
use super::dating::DateColumn;
use super::{Periods, Preparation};
use crate::error::Result;
use crate::math::SparseRows;
use crate::read::{self, Columns, Dates, Input, Record, Sink};
use crate::runtime::{Runtime, Stage};
use crate::strings::{Interner, Strings};
use crate::text::{Lexer, Pipeline, Resolve};

/// Texts to be read.
#[derive(Clone, Copy)]
pub enum Texts<'a> {
    /// Files, one after the other.
    Files(&'a [PathBuf], &'a Input),
    /// Records in memory.
    Records(&'a [Record<'a>]),
}

impl Texts<'_> {
    pub(crate) fn feed(self, dates: Dates, sink: &mut dyn Sink) -> Result<()> {
        match self {
            Self::Files(paths, input) => read::read(paths, input, dates, sink),
            Self::Records(records) => records.iter().try_for_each(|&record| sink.take(record)),
        }
    }
}

/// Finds a word's number in a model.
#[derive(Debug)]
pub struct Lexicon {
    pipeline: Pipeline,
    keys: Interner,
    word_of_key: Vec<u32>,
}

impl Lexicon {
    pub fn new(pipeline: &Pipeline, vocabulary: &Strings) -> Self {
        let mut lexicon = Self { pipeline: pipeline.clone(), keys: Interner::default(), word_of_key: Vec::new() };
        for (word, spelling) in vocabulary.iter().enumerate() {
            if lexicon.keys.intern(&pipeline.key(spelling)) as usize == lexicon.word_of_key.len() {
                lexicon.word_of_key.push(word as u32);
            }
        }
        lexicon
    }

    pub fn lexer(&self) -> Lexer<&Self> {
        Lexer::new(self, self.pipeline.tokenized)
    }

    /// The known words of a text, in order.
    pub fn words(&self, text: &str) -> Vec<u32> {
        let mut words = Vec::new();
        self.lexer().lex(text, &mut words);
        words
    }
}

impl Resolve for &Lexicon {
    fn resolve(&mut self, word: &str) -> Option<u32> {
        let key = self.keys.find(&self.pipeline.key(word)).filter(|_| !self.pipeline.is_stop_word(word))?;
        Some(self.word_of_key[key as usize])
    }
}

/// Consecutive rows of new text.
#[derive(Default)]
pub struct Batch {
    /// Rows before this batch, over all files.
    pub first_row: usize,
    pub texts: Strings,
    pub ids: Strings,
    /// As written.
    pub dates: Strings,
    pub slots: Vec<u32>,
    pub tokens: Chunk,
}

impl Batch {
    /// Rows x words.
    pub fn bags(&self) -> SparseRows {
        let (mut bags, mut words) = (SparseRows::default(), Vec::new());
        for tokens in self.tokens.rows() {
            tokens.clone_into(&mut words);
            bags.push_tally(&mut words);
        }
        bags
    }
}

/// What new text is measured against.
#[derive(Clone, Copy)]
pub struct Encoding<'a> {
    pub lexicon: &'a Lexicon,
    pub periods: &'a Periods,
    pub preparation: &'a Preparation,
    pub dates: Dates,
}

impl Encoding<'_> {
    /// Gives batches to `work` on all threads, and its results to `take` in order. Memory does not grow with
    /// the input.
    pub fn stream<T: Send>(
        self,
        texts: Texts,
        runtime: &Runtime,
        work: impl Fn(&Batch) -> T + Sync,
        take: impl FnMut(&Batch, T) -> Result<()> + Send,
    ) -> Result<()> {
        let work = &work;
        runtime.install(move || {
            let lexers = (0..rayon::current_num_threads()).map(|_| self.lexicon.lexer()).collect();
            let (batches, files) = (Vec::new(), Files::default());
            let mut encoder = Encoder { encoding: self, runtime, lexers, batches, rows: 0, files, work, take };
            texts.feed(self.dates, &mut encoder)?;
            encoder.flush()
        })
    }
}

struct Encoder<'a, Work, Take> {
    encoding: Encoding<'a>,
    runtime: &'a Runtime,
    lexers: Vec<Lexer<&'a Lexicon>>,
    batches: Vec<Batch>,
    rows: usize,
    files: Files,
    work: Work,
    take: Take,
}

impl<T: Send, Work: Fn(&Batch) -> T + Sync, Take: FnMut(&Batch, T) -> Result<()>> Encoder<'_, Work, Take> {
    fn flush(&mut self) -> Result<()> {
        let Encoding { periods, preparation, dates, .. } = self.encoding;
        for batch in &mut self.batches {
            let mut column = DateColumn::default();
            batch.dates.iter().for_each(|date| column.push(if dates == Dates::Ignored { "" } else { date }));
            batch.slots = column.place(periods, preparation).map_err(|error| self.files.locate(error, batch.first_row))?;
        }
        let work = &self.work;
        let encode = |(batch, lexer): (&mut Batch, &mut Lexer<&Lexicon>)| {
            batch.tokens = Chunk::lex(0, lexer, &batch.texts);
            work(batch)
        };
        let results: Vec<T> = self.batches.par_iter_mut().zip(&mut self.lexers).map(encode).collect();
        self.batches.drain(..).zip(results).try_for_each(|(batch, result)| (self.take)(&batch, result))?;
        self.runtime.step(Stage::Reading, self.rows, None).report()
    }
}

impl<T: Send, Work: Fn(&Batch) -> T + Sync, Take: FnMut(&Batch, T) -> Result<()>> Sink for Encoder<'_, Work, Take> {
    fn start(&mut self, file: &Path, _: &Columns) -> Result<()> {
        self.files.start(file, self.rows);
        Ok(())
    }

    fn take(&mut self, record: Record) -> Result<()> {
        if self.batches.last().is_none_or(|batch| batch.texts.bytes() + 64 * batch.texts.len() >= BATCH_BYTES) {
            if self.batches.len() == self.lexers.len() {
                self.flush()?;
            }
            self.batches.push(Batch { first_row: self.rows, ..Batch::default() });
        }
        let batch = self.batches.last_mut().expect("one was just added");
        batch.texts.push(record.text);
        batch.ids.push(record.id);
        batch.dates.push(record.date);
        self.rows += 1;
        Ok(())
    }
}
