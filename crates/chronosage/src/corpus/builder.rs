//! Collects the rows, whose texts are tokenised on all threads as they come, and makes the corpus.

use rayon::prelude::*;

use super::census::Census;
use super::chunk::{Chunk, sources};
use super::dating::{DateColumn, Weight};
use super::preparation::Preparation;
use super::vocabulary::{self, Spellings};
use super::{Corpus, languages, phrases};
use crate::conveyor::{self, PerThread};
use crate::error::{Error, Result, quoted};
use crate::read::date::is_missing;
use crate::read::{Batch, DateForm, Input, Origins, Picked, Texts};
use crate::runtime::{Runtime, Stage};
use crate::strings::{Interner, Strings};
use crate::text::{Lexer, SetAside};

const MAX_TOKENS: usize = u32::MAX as usize;

/// A column in which equal cells mean the same, and an empty one nothing.
#[derive(Default)]
struct Categories {
    keys: Interner,
    names: Vec<String>,
    of_row: Vec<Option<u32>>,
}

impl Categories {
    fn push(&mut self, name: &str, key: &str) {
        let category = (!key.is_empty()).then(|| self.keys.intern(key));
        if category == Some(self.names.len() as u32) {
            self.names.push(name.to_owned());
        }
        self.of_row.push(category);
    }
}

/// What makes two labels the same; empty for one that is unknown.
pub fn label_key(label: &str) -> String {
    if is_missing(label.trim()) && label != "None" { String::new() } else { label.trim().to_lowercase() }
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
    origins: Origins,
    set_aside: SetAside,
}

pub fn build(texts: Texts, preparation: &Preparation, runtime: &Runtime) -> Result<Corpus> {
    let input = texts.input();
    let form = DateForm::new(input.date_format.as_deref())?;
    let lexers = PerThread::new(|| Lexer::new(Interner::default(), preparation.rules()));
    let lex = |batch: Batch| {
        lexers.with(|thread, lexer| {
            ((thread, Chunk::lex(lexer, &batch.texts)), lexer.resolver.strings.len(), batch)
        })
    };
    let mut rows = Collected::default();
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
        batch
            .groups
            .iter()
            .for_each(|group| self.groups.push(group, if is_missing(group) { "" } else { group }));
        batch.labels.iter().for_each(|label| self.labels.push(label.trim(), &label_key(label)));
        self.origins.extend(batch.origins);
    }

    /// Stops a corpus that could not even be read before it fills the memory.
    fn check_size(&self, spellings: usize, runtime: &Runtime) -> Result<()> {
        if self.tokens.max(self.ids.len()) > MAX_TOKENS {
            return Err(Error::Corpus(format!(
                "the texts have more than the limit of {MAX_TOKENS} words; fit a sample of them"
            )));
        }
        let names = self.ids.bytes()
            + self.groups.keys.strings.bytes()
            + self.labels.keys.strings.bytes()
            + self.dates.bytes();
        let bytes = 16 * self.tokens
            + 130 * self.ids.len()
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
            period: dating.periods.unit,
            language: asked.language.or_else(|| identified().flatten()),
            require_dates: false,
            ..asked.clone()
        };
        let mut pipeline = languages::pipeline(&preparation, &chunks, &all.strings)?;
        let sources = sources(chunks.iter_mut().flat_map(|chunk| chunk.cut(pipeline.passage_words)));
        vocabulary::set_limits(
            &mut preparation,
            sources.iter().filter(|&&row| dating.kept[row as usize]).count(),
        );

        let step = runtime.step(Stage::Reading, self.ids.len(), None);
        let mut spellings = Spellings::new(all, &pipeline);
        if preparation.phrases {
            pipeline.phrases = phrases::learn(&mut chunks, &mut spellings, &pipeline, step)?;
        }
        step.report()?;
        let vocabulary = vocabulary::build(chunks, &spellings, &preparation)?;

        let groups = self.groups.names.len();
        let rows = || sources.iter().map(|&row| row as usize);
        let mut own_units = groups as u32..;
        let units: Vec<u32> =
            self.groups.of_row.iter().filter_map(|group| group.or_else(|| own_units.next())).collect();
        let mut corpus = Corpus {
            census: Census {
                documents: self.ids.len(),
                passages: if pipeline.passage_words.is_some() { sources.len() } else { 0 },
                groups,
                words: vocabulary.words.len(),
                rows_out_of_range: dating.kept.iter().filter(|&&kept| !kept).count(),
                addresses: self.set_aside.addresses,
                notices: self.set_aside.notices,
                stray_dates: dating.strays.len(),
                unreadable_dates: dating.unreadable,
                ..Census::default()
            },
            input: as_kept(input, &self.origins),
            preparation,
            pipeline,
            periods: dating.periods,
            vocabulary: vocabulary.words,
            word_counts: vocabulary.counts,
            bags: vocabulary.bags,
            slots: rows().map(|row| dating.slots[row]).collect(),
            units: rows().map(|row| units[row]).collect(),
            labels: if self.labels.names.is_empty() {
                Vec::new()
            } else {
                rows().map(|row| self.labels.of_row[row]).collect()
            },
            classes: self.labels.names,
            ids: if self.ids.bytes() == 0 { Strings::default() } else { self.ids },
            has_picked_columns: self.origins.picked.iter().any(|picked| *picked != Picked::default()),
            columns: self.origins.columns,
            notes: self.origins.notes,
            sources,
        };
        corpus.count_rows();
        Ok(corpus)
    }
}

/// What a model keeps of the options: no paths, and the columns that content picked, so that new text has the same.
fn as_kept(mut input: Input, origins: &Origins) -> Input {
    if let [picked] = &origins.picked[..] {
        input.text.extend(picked.text.clone());
        input.date = input.date.or(picked.date.clone());
    }
    Input { metadata: None, vocabulary: None, ..input }
}

impl Corpus {
    /// Fills in the parts of the census that follow from the bags.
    fn count_rows(&mut self) {
        let (periods, mut census) = (self.periods.len(), self.census.clone());
        (census.period_documents, census.period_tokens) = (vec![0; periods], vec![0; periods]);
        for passages in self.input_rows() {
            let (first, slot) = (passages.start, self.slots[passages.start] as usize);
            let tokens: u64 =
                passages.flat_map(|at| self.bags.row(at).values).map(|&count| count as u64).sum();
            census.tokens += tokens;
            census.empty_rows += usize::from(tokens == 0);
            census.labelled_rows +=
                usize::from(tokens > 0 && self.labels.get(first).is_some_and(Option::is_some));
            census.undated_rows += usize::from(periods > 0 && slot == periods);
            if slot < periods {
                census.period_documents[slot] += 1;
                census.period_tokens[slot] += tokens;
            }
        }
        census.empty_rows -= census.rows_out_of_range;
        census.undated_rows = census.undated_rows.saturating_sub(census.rows_out_of_range);
        self.census = census;
    }
}
