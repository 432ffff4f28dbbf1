//! Collects the rows, whose texts are tokenised on all threads as they come, and makes the corpus.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::categories::Categories;
use super::census::{Census, Size};
use super::chunk::{Chunk, passages_by_row, sources};
use super::dating::{DateColumn, Dating, Weight};
use super::documents::Documents;
use super::outline::Outline;
use super::preparation::Preparation;
use super::prepared::Corpus;
use super::selection::set_limits;
use super::spellings::Spellings;
use super::{languages, phrases, vocabulary};
use crate::conveyor::{self, PerThread};
use crate::error::{Error, Result, quoted};
use crate::read::{Batch, DateForm, Input, Origins, Record, Texts};
use crate::runtime::{Runtime, Stage};
use crate::strings::{Interner, Strings};
use crate::text::{Lexer, SetAside};

/// Tokens and rows are numbered in `u32`.
const MAX_TOKENS: usize = u32::MAX as usize;

impl Corpus {
    /// Reads files and folders, one after the other.
    pub fn read(
        paths: &[impl AsRef<Path>],
        input: &Input,
        preparation: &Preparation,
        runtime: &Runtime,
    ) -> Result<Self> {
        let paths: Vec<PathBuf> = paths.iter().map(|path| path.as_ref().to_owned()).collect();
        Self::new(Texts::files(&paths, input), preparation, runtime)
    }

    /// Takes records from memory.
    ///
    /// ```
    /// use chronosage::{Corpus, Preparation, Record, Runtime};
    ///
    /// let rows = [("The telegraph reached the coast", "1861"), ("The internet reached the school", "1863")];
    /// let records = rows.map(|(text, date)| Record { text, date, ..Record::default() });
    /// let corpus = Corpus::from_records(records, &Preparation::default(), &Runtime::default())?;
    /// assert_eq!(corpus.periods(), ["1861", "1862", "1863"]);
    /// assert_eq!(corpus.census().words, 5);
    /// # Ok::<(), chronosage::Error>(())
    /// ```
    pub fn from_records<'a>(
        records: impl IntoIterator<Item = Record<'a>>,
        preparation: &Preparation,
        runtime: &Runtime,
    ) -> Result<Self> {
        Self::new(Texts::records(&Vec::from_iter(records)), preparation, runtime)
    }

    /// Reads any texts.
    pub fn new(texts: Texts, preparation: &Preparation, runtime: &Runtime) -> Result<Self> {
        preparation.check()?;
        runtime.install(|| build(texts, preparation, runtime))
    }
}

#[derive(Default)]
struct Collected {
    /// Each with the thread whose numbers its tokens have.
    chunks: Vec<(usize, Chunk)>,
    tokens: usize,
    dates: DateColumn,
    ids: Strings,
    groups: Categories,
    labels: Categories,
    others: Vec<(String, Categories)>,
    origins: Origins,
    set_aside: SetAside,
}

fn build(texts: Texts, preparation: &Preparation, runtime: &Runtime) -> Result<Corpus> {
    let input = texts.input();
    let form = DateForm::new(input.date_format.as_deref())?;
    let lexers = PerThread::new(|| Lexer::new(Interner::default(), preparation.rules()));
    let lex = |batch: Batch| {
        lexers.with(|thread, lexer| {
            ((thread, Chunk::lex(lexer, &batch.texts)), lexer.resolver.strings.len(), batch)
        })
    };
    let others = texts.other_names().into_iter().map(|name| (name, Categories::default())).collect();
    let mut rows = Collected { others, ..Collected::default() };
    conveyor::run(
        |send| texts.batches(preparation.needs(&input), send),
        lex,
        |(chunk, spellings, batch)| {
            rows.add(chunk, batch);
            rows.check_size(spellings, runtime)?;
            runtime.step(Stage::Reading, rows.ids.len(), None).report()
        },
    )?;
    let mut spellings = Vec::new();
    for lexer in lexers.into_values() {
        rows.set_aside.addresses += lexer.set_aside.addresses;
        rows.set_aside.notices += lexer.set_aside.notices;
        spellings.push(lexer.resolver);
    }
    rows.finish(spellings, input, form, preparation, runtime)
}

impl Collected {
    fn add(&mut self, chunk: (usize, Chunk), batch: Batch) {
        self.tokens += chunk.1.tokens();
        self.chunks.push(chunk);
        batch.dates.iter().for_each(|date| self.dates.push(batch.table, date));
        batch.ids.iter().for_each(|id| self.ids.push(id));
        batch.groups.iter().for_each(|group| self.groups.push_exact(group));
        batch.labels.iter().for_each(|label| self.labels.push_label(label));
        for ((_, column), cells) in self.others.iter_mut().zip(&batch.others) {
            cells.iter().for_each(|cell| column.push_label(cell));
        }
        self.origins.extend(batch.origins);
    }

    /// Stops a corpus that could not even be read before it fills the memory.
    fn check_size(&self, spellings: usize, runtime: &Runtime) -> Result<()> {
        if self.tokens.max(self.ids.len()) > MAX_TOKENS {
            return Err(Error::Corpus(format!(
                "the texts have more than the limit of {MAX_TOKENS} words; fit a sample of them"
            )));
        }
        let columns = self.others.iter().map(|column| &column.1).chain([&self.groups, &self.labels]);
        let names =
            columns.map(|column| column.names.bytes()).sum::<usize>() + self.ids.bytes() + self.dates.bytes();
        let bytes = 16 * self.tokens
            + (130 + 16 * self.others.len()) * self.ids.len()
            + 3 * names
            + 200 * spellings * rayon::current_num_threads().min(4);
        runtime.check_memory(bytes as u64, "reading these texts", "fit a sample of them, or use Spark")
    }

    /// Gives every thread's tokens the first thread's numbers, and returns the spellings of all.
    fn renumber(&mut self, spellings: Vec<Interner>) -> Interner {
        let mut spellings = spellings.into_iter();
        let mut all = spellings.next().unwrap_or_default();
        let numbers_of = |own: Interner| own.strings.iter().map(|word| all.intern(word)).collect();
        let numbers: Vec<Vec<u32>> = spellings.map(numbers_of).collect();
        let later = self.chunks.par_iter_mut().filter(|(thread, _)| *thread > 0);
        later.for_each(|(thread, chunk)| chunk.renumber(&numbers[*thread - 1]));
        all
    }

    fn name_strays(&mut self, rows: &[usize]) {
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

    fn finish(
        mut self,
        spellings: Vec<Interner>,
        input: Input,
        form: DateForm,
        asked: &Preparation,
        runtime: &Runtime,
    ) -> Result<Corpus> {
        if self.ids.len() == 0 {
            return Err(Error::Corpus("the corpus is empty: the input has no data rows".into()));
        }
        let all = self.renumber(spellings);
        let mut chunks: Vec<Chunk> =
            std::mem::take(&mut self.chunks).into_iter().map(|numbered| numbered.1).collect();

        let weights =
            chunks.iter().flat_map(Chunk::rows).map(|row| Weight { rows: 1, tokens: row.len() as u64 });
        let dating = self
            .dates
            .make_periods(asked, form, input.skip_bad_dates, weights)
            .map_err(|error| self.origins.locate(error, 0))?;
        self.name_strays(&dating.strays);
        if dating.kept.contains(&false) {
            let mut kept = dating.kept.iter().copied();
            chunks.iter_mut().for_each(|chunk| chunk.retain(&mut kept));
        }
        let identified =
            || (!asked.tokenized || asked.stem).then(|| languages::identify(&chunks, &all.strings));
        let mut preparation = Preparation {
            period: dating.strata.periods.unit,
            language: asked.language.or_else(|| identified().flatten()),
            require_dates: false,
            ..asked.clone()
        };
        let mut pipeline = languages::pipeline(&preparation, &chunks, &all.strings)?;
        let sources = sources(chunks.iter_mut().flat_map(|chunk| chunk.cut(pipeline.passage_words)));
        set_limits(&mut preparation, sources.iter().filter(|&&row| dating.kept[row as usize]).count());

        let step = runtime.step(Stage::Reading, self.ids.len(), None);
        let mut spellings = Spellings::new(all, &pipeline);
        if preparation.phrases {
            pipeline.phrases = phrases::learn(&mut chunks, &mut spellings, &pipeline, step)?;
        }
        step.report()?;
        let vocabulary = vocabulary::build(chunks, &spellings, &preparation)?;

        let rows = || sources.iter().map(|&row| row as usize);
        let units = self.units();
        let documents = Documents {
            bags: vocabulary.bags,
            slots: rows().map(|row| dating.slots[row]).collect(),
            units: rows().map(|row| units[row]).collect(),
            groups: self.groups.names.len(),
            tokens: vocabulary.counts.iter().copied().map(u64::from).sum(),
            word_counts: vocabulary.counts,
        };
        let census = self.census(&documents, &sources, &dating, pipeline.passage_words.is_some());
        let input = as_kept(input, &self.origins);
        let has_labels = self.labels.names.len() > 0;
        Ok(Corpus {
            outline: Outline { input, preparation, pipeline, strata: dating.strata, census },
            vocabulary: vocabulary.words,
            documents,
            labels: if has_labels { rows().map(|row| self.labels.of_row[row]).collect() } else { Vec::new() },
            classes: self.labels.names.iter().map(String::from).collect(),
            sources,
            ids: if self.ids.bytes() == 0 { Strings::default() } else { self.ids },
            columns: self.others,
            origins: self.origins,
        })
    }

    /// Each row's group, or else a number of its own.
    fn units(&self) -> Vec<u32> {
        let mut own = self.groups.names.len() as u32..;
        self.groups.of_row.iter().filter_map(|group| group.or_else(|| own.next())).collect()
    }

    fn census(&self, documents: &Documents, sources: &[u32], dating: &Dating, is_split: bool) -> Census {
        let mut labelled_rows = 0;
        let kept = passages_by_row(sources).enumerate().filter(|entry| dating.kept[entry.0]);
        let sizes = kept.map(|(row, passages)| {
            let counts = passages.clone().flat_map(|passage| documents.bags.row(passage).values);
            let tokens = counts.map(|&count| count as u64).sum();
            labelled_rows += usize::from(tokens > 0 && self.labels.of_row[row].is_some());
            (dating.slots[row], Size::of_row(passages.len(), tokens))
        });
        let counted = Census::of(sizes, &dating.strata, is_split);
        Census {
            documents: self.ids.len(),
            words: documents.words(),
            groups: documents.groups,
            labelled_rows,
            rows_out_of_range: dating.kept.iter().filter(|&&kept| !kept).count(),
            addresses: self.set_aside.addresses,
            notices: self.set_aside.notices,
            stray_dates: dating.strays.len(),
            unreadable_dates: dating.unreadable,
            ..counted
        }
    }
}

/// What a model keeps of the options: no paths and no columns that it does not use, and the columns that content
/// picked, so that new text has the same.
fn as_kept(mut input: Input, origins: &Origins) -> Input {
    if let [picked] = &origins.picked[..] {
        input.text.extend(picked.text.clone());
        input.date = input.date.or(picked.date.clone());
    }
    Input { metadata: None, vocabulary: None, other_columns: Vec::new(), ..input }
}
