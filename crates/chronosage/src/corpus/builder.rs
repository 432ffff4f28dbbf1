//! Collects records, and tokenises their texts on all threads as they come.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::dating::{DateColumn, Dating};
use super::{Census, Corpus, Preparation, vocabulary};
use crate::error::{Error, Result};
use crate::math::SparseRows;
use crate::read::{Columns, Record, Sink};
use crate::runtime::{Runtime, Stage};
use crate::strings::{Interner, Strings};
use crate::text::{Lexer, Pipeline, Resolve};

/// Text that one thread tokenises at a time.
pub const BATCH_BYTES: usize = 256 << 10;
const MAX_TOKENS: usize = u32::MAX as usize;

/// The tokens of consecutive rows.
#[derive(Default)]
pub struct Chunk {
    /// The lexer whose numbers these are.
    pub lexer: usize,
    tokens: Vec<u32>,
    /// Row `r` is at `starts[r]..starts[r + 1]`.
    starts: Vec<usize>,
}

impl Chunk {
    pub fn lex(index: usize, lexer: &mut Lexer<impl Resolve>, texts: &Strings) -> Self {
        let mut chunk = Self { lexer: index, tokens: Vec::new(), starts: vec![0] };
        for text in texts.iter() {
            lexer.lex(text, &mut chunk.tokens);
            chunk.starts.push(chunk.tokens.len());
        }
        chunk.tokens.shrink_to_fit();
        chunk
    }

    pub fn rows(&self) -> impl Iterator<Item = &[u32]> {
        self.starts.windows(2).map(|span| &self.tokens[span[0]..span[1]])
    }

    pub fn renumber(&mut self, numbers: &[u32]) {
        self.tokens.iter_mut().for_each(|token| *token = numbers[*token as usize]);
    }

    /// Empties the rows for which `kept` yields false.
    fn retain(&mut self, kept: &mut impl Iterator<Item = bool>) {
        let (mut tokens, mut starts) = (Vec::new(), vec![0]);
        for (row, kept) in self.rows().zip(kept) {
            tokens.extend_from_slice(if kept { row } else { &[] });
            starts.push(tokens.len());
        }
        (self.tokens, self.starts) = (tokens, starts);
    }
}

pub struct Builder<'a> {
    preparation: &'a Preparation,
    runtime: &'a Runtime,
    lexers: Vec<Lexer<Interner>>,
    /// Texts waiting, at most one batch for each lexer.
    batches: Vec<Strings>,
    chunks: Vec<Chunk>,
    tokens: usize,
    dates: DateColumn,
    ids: Strings,
    groups: Interner,
    group_of_row: Vec<Option<u32>>,
    files: Files,
    columns: Vec<String>,
}

impl Sink for Builder<'_> {
    fn start(&mut self, file: &Path, columns: &Columns) -> Result<()> {
        self.files.start(file, self.ids.len());
        if !self.columns.contains(&columns.describe()) {
            self.columns.push(columns.describe());
        }
        Ok(())
    }

    fn take(&mut self, record: Record) -> Result<()> {
        if self.batches.last().is_none_or(|batch| batch.bytes() + 8 * batch.len() >= BATCH_BYTES) {
            if self.batches.len() == self.lexers.len() {
                self.tokenise()?;
            }
            self.batches.push(Strings::default());
        }
        self.batches.last_mut().expect("one was just added").push(record.text);
        self.dates.push(record.date);
        self.ids.push(record.id);
        self.group_of_row.push((!record.group.is_empty()).then(|| self.groups.intern(record.group)));
        Ok(())
    }
}

impl<'a> Builder<'a> {
    pub fn new(preparation: &'a Preparation, runtime: &'a Runtime) -> Self {
        let lexer = |_| Lexer::new(Interner::default(), preparation.tokenized);
        Self {
            preparation,
            runtime,
            lexers: (0..rayon::current_num_threads()).map(lexer).collect(),
            batches: Vec::new(),
            chunks: Vec::new(),
            tokens: 0,
            dates: DateColumn::default(),
            ids: Strings::default(),
            groups: Interner::default(),
            group_of_row: Vec::new(),
            files: Files::default(),
            columns: Vec::new(),
        }
    }

    fn tokenise(&mut self) -> Result<()> {
        let work = self.lexers.par_iter_mut().zip(std::mem::take(&mut self.batches)).enumerate();
        let chunks: Vec<Chunk> = work.map(|(index, (lexer, texts))| Chunk::lex(index, lexer, &texts)).collect();
        self.tokens += chunks.iter().map(|chunk| chunk.tokens.len()).sum::<usize>();
        if self.tokens.max(self.ids.len()) > MAX_TOKENS {
            return Err(Error::Corpus(format!("the texts have more than {MAX_TOKENS} words; fit a sample of them")));
        }
        self.chunks.extend(chunks);
        self.runtime.step(Stage::Reading, self.ids.len(), None).report()
    }

    pub fn finish(mut self) -> Result<Corpus> {
        self.tokenise()?;
        if self.ids.len() == 0 {
            return Err(Error::Corpus("the corpus is empty: the input has no data rows".into()));
        }
        let lengths = self.chunks.iter().flat_map(Chunk::rows).map(<[u32]>::len);
        let dating = self.dates.make_periods(self.preparation, lengths).map_err(|error| self.files.locate(error, 0))?;
        if dating.kept.contains(&false) {
            let mut kept = dating.kept.iter().copied();
            self.chunks.iter_mut().for_each(|chunk| chunk.retain(&mut kept));
        }

        let mut preparation = Preparation { period: dating.periods.unit, ..self.preparation.clone() };
        vocabulary::set_limits(&mut preparation, dating.kept.iter().filter(|&&kept| kept).count());
        let tokenized = preparation.tokenized;
        let pipeline = Pipeline { tokenized, stop_words: std::mem::take(&mut preparation.stop_words).keys(tokenized) };
        preparation.require_dates = false;
        let spellings: Vec<Strings> = self.lexers.into_iter().map(|lexer| lexer.resolver.strings).collect();
        let vocabulary = vocabulary::build(self.chunks, &spellings, &pipeline, &preparation)?;

        let groups = self.groups.strings.len();
        let mut own_units = groups as u32..;
        Ok(Corpus {
            census: Census { groups, words: vocabulary.words.len(), ..census(&vocabulary.bags, &dating) },
            preparation,
            pipeline,
            periods: dating.periods,
            vocabulary: vocabulary.words,
            word_counts: vocabulary.counts,
            bags: vocabulary.bags,
            slots: dating.slots,
            units: self.group_of_row.iter().filter_map(|group| group.or_else(|| own_units.next())).collect(),
            ids: if self.ids.bytes() == 0 { Strings::default() } else { self.ids },
            columns: self.columns,
        })
    }
}

/// Each file, with the number of rows before it.
#[derive(Default)]
pub struct Files(Vec<(PathBuf, usize)>);

impl Files {
    pub fn start(&mut self, file: &Path, rows_before: usize) {
        self.0.push((file.to_owned(), rows_before));
    }

    /// Turns a row that is counted over all files, after `skipped` rows, into a file and a row of it.
    pub fn locate(&self, error: Error, skipped: usize) -> Error {
        let Error::Input { row: Some(row), .. } = error else { return error };
        match self.0.iter().rfind(|file| file.1 < skipped + row) {
            Some((path, before)) => error.at_row(skipped + row - before).in_file(path),
            None => error.at_row(skipped + row),
        }
    }
}

fn census(bags: &SparseRows, dating: &Dating) -> Census {
    let periods = dating.periods.len();
    let mut census = Census {
        documents: bags.rows(),
        period_documents: vec![0; periods],
        period_tokens: vec![0; periods],
        ..Census::default()
    };
    for ((bag, &slot), &kept) in bags.iter().zip(&dating.slots).zip(&dating.kept) {
        let (slot, tokens) = (slot as usize, bag.values.iter().map(|&count| count as u64).sum::<u64>());
        census.tokens += tokens;
        census.rows_out_of_range += usize::from(!kept);
        census.empty_rows += usize::from(kept && tokens == 0);
        census.undated_rows += usize::from(kept && periods > 0 && slot == periods);
        if slot < periods {
            census.period_documents[slot] += 1;
            census.period_tokens[slot] += tokens;
        }
    }
    census
}
