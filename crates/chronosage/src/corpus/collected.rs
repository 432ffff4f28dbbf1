//! Collects the rows, whose texts are tokenised on all threads as they come.

use rayon::prelude::*;

use super::categories::Categories;
use super::chunk::Chunk;
use super::dating::DateColumn;
use super::row_keys::text_hashes;
use crate::conveyor::{self, PerThread};
use crate::error::{Error, Result, quoted};
use crate::read::{Batch, Needs, Origins, Texts};
use crate::runtime::{Runtime, Stage};
use crate::strings::{Interner, Strings};
use crate::text::{Lexer, Rules, SetAside};

/// Tokens and rows are numbered in `u32`.
const MAX_TOKENS: usize = u32::MAX as usize;
/// Over all the files, which may each have others. It bounds the memory that they take.
const MOST_COLUMNS: usize = 64;

/// The rows' cells other than their texts.
#[derive(Default)]
pub struct Collected {
    pub dates: DateColumn,
    /// The first row of each table.
    pub table_starts: Vec<usize>,
    pub text_hashes: Vec<u64>,
    pub ids: Strings,
    pub groups: Categories,
    pub labels: Categories,
    pub others: Vec<(String, Categories)>,
    pub origins: Origins,
    pub set_aside: SetAside,
}

/// Also returns the texts, and the spellings that their tokens stand for.
pub fn collect(
    texts: Texts,
    needs: Needs,
    rules: Rules,
    runtime: &Runtime,
) -> Result<(Collected, Vec<Chunk>, Interner)> {
    let lexers = PerThread::new(|| Lexer::new(Interner::default(), rules));
    let lex = |batch: Batch| {
        lexers.with(|thread, lexer| {
            (
                thread,
                Chunk::lex(lexer, &batch.texts),
                lexer.resolver.strings.len(),
                text_hashes(&batch.texts),
                batch,
            )
        })
    };
    let mut rows = Collected::default();
    let mut chunks = Vec::new();
    let mut tokens = 0;
    let take = |(thread, chunk, spellings, hashes, batch): (usize, Chunk, usize, Vec<u64>, Batch)| {
        tokens += chunk.tokens();
        chunks.push((thread, chunk));
        rows.text_hashes.extend(hashes);
        rows.add(batch);
        rows.check_size(tokens, spellings, runtime)?;
        runtime.step(Stage::Reading, rows.len(), None).report()
    };
    conveyor::run(|send| texts.batches(needs, send), lex, take)?;
    if rows.len() == 0 {
        return Err(Error::Corpus("the corpus is empty: the input has no data rows".into()));
    }
    let count = rows.len();
    rows.others.iter_mut().for_each(|column| column.1.fill_to(count));
    let mut spellings = Vec::new();
    for lexer in lexers.into_values() {
        rows.set_aside.addresses += lexer.set_aside.addresses;
        rows.set_aside.notices += lexer.set_aside.notices;
        spellings.push(lexer.resolver);
    }
    let spellings = renumber(&mut chunks, spellings);
    Ok((rows, chunks.into_iter().map(|numbered| numbered.1).collect(), spellings))
}

/// Gives every thread's tokens the first thread's numbers, and returns the spellings of all.
fn renumber(chunks: &mut [(usize, Chunk)], spellings: Vec<Interner>) -> Interner {
    let mut spellings = spellings.into_iter();
    let mut all = spellings.next().unwrap_or_default();
    let numbers_of = |own: Interner| own.strings.iter().map(|word| all.intern(word)).collect();
    let numbers: Vec<Vec<u32>> = spellings.map(numbers_of).collect();
    let later = chunks.par_iter_mut().filter(|(thread, _)| *thread > 0);
    later.for_each(|(thread, chunk)| chunk.renumber(&numbers[*thread - 1]));
    all
}

impl Collected {
    pub fn len(&self) -> usize {
        self.ids.len()
    }

    fn add(&mut self, batch: Batch) {
        let earlier = self.len();
        self.table_starts.resize(batch.table + 1, earlier);
        batch.dates.iter().for_each(|date| self.dates.push(batch.table, date));
        batch.ids.iter().for_each(|id| self.ids.push(id));
        batch.groups.iter().for_each(|group| self.groups.push_exact(group));
        batch.labels.iter().for_each(|label| self.labels.push_label(label));
        for (name, cells) in &batch.others {
            // Of two columns with one name, the first counts.
            if let Some(column) = self.other(name).filter(|column| column.of_row.len() <= earlier) {
                column.fill_to(earlier);
                cells.iter().for_each(|cell| column.push_label(cell));
            }
        }
        self.origins.extend(batch.origins);
    }

    fn other(&mut self, name: &str) -> Option<&mut Categories> {
        let place = self.others.iter().position(|column| column.0 == name).unwrap_or(self.others.len());
        if place == self.others.len() && place < MOST_COLUMNS {
            self.others.push((name.to_owned(), Categories::default()));
        }
        Some(&mut self.others.get_mut(place)?.1)
    }

    /// Stops a corpus that could not even be read before it fills the memory.
    fn check_size(&self, tokens: usize, spellings: usize, runtime: &Runtime) -> Result<()> {
        if tokens.max(self.ids.len()) > MAX_TOKENS {
            return Err(Error::Corpus(format!(
                "the texts have more than the limit of {MAX_TOKENS} words; fit a sample of them"
            )));
        }
        let columns = self.others.iter().map(|column| &column.1).chain([&self.groups, &self.labels]);
        let names =
            columns.map(|column| column.names.bytes()).sum::<usize>() + self.ids.bytes() + self.dates.bytes();
        let bytes = 16 * tokens
            + (130 + 16 * self.others.len()) * self.ids.len()
            + 3 * names
            + 200 * spellings * rayon::current_num_threads().min(4);
        runtime.check_memory(bytes as u64, "reading these texts", "fit a sample of them, or use Spark")
    }

    pub fn name_strays(&mut self, rows: &[usize]) {
        const SHOWN: usize = 5;
        if rows.is_empty() {
            return;
        }
        let name =
            |&row: &usize| format!("{} in {}", quoted(self.dates.of_row(row)), self.origins.place(row + 1));
        let named: Vec<String> = rows.iter().take(SHOWN).map(name).collect();
        let more = if rows.len() > SHOWN { "; …" } else { "" };
        self.origins.notes.push(format!(
            "Dates far from all the others count as undated, unless --since or --until takes them in: {}{more}",
            named.join("; ")
        ));
    }
}
