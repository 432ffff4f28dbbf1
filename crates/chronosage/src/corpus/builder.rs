//! Collects the rows, whose texts are tokenised on all threads as they come, and makes the corpus.

use rayon::prelude::*;

use super::chunk::{Chunk, sources};
use super::date_form::DateForm;
use super::dating::DateColumn;
use super::vocabulary::{self, Spellings};
use super::{Census, Corpus, Preparation, phrases};
use crate::conveyor::{self, PerThread};
use crate::error::{Error, Result};
use crate::read::date::is_missing;
use crate::read::{Batch, Input, Needs, Origins, Texts};
use crate::runtime::{Runtime, Stage};
use crate::strings::{Interner, Strings};
use crate::text::{Language, Lexer, Pipeline};

const MAX_TOKENS: usize = u32::MAX as usize;
/// Words looked at to tell the language, in runs from all over the corpus.
const SAMPLE_RUNS: usize = 200;
const RUN_WORDS: usize = 25;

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
}

pub fn build(texts: Texts, preparation: &Preparation, runtime: &Runtime) -> Result<Corpus> {
    let input = texts.input();
    let form = DateForm::new(input.date_format.as_deref())?;
    let lexers = PerThread::new(|| Lexer::new(Interner::default(), preparation.tokenized));
    let lex = |batch: Batch| {
        lexers.with(|thread, lexer| {
            ((thread, Chunk::lex(lexer, &batch.texts)), lexer.resolver.strings.len(), batch)
        })
    };
    let mut rows = Collected::default();
    conveyor::run(
        |send| texts.batches(Needs::new(preparation.dates(&input)), send),
        lex,
        |(chunk, spellings, batch)| {
            rows.add(chunk, batch);
            rows.check_size(spellings, runtime)?;
            runtime.step(Stage::Reading, rows.ids.len(), None).report()
        },
    )?;
    let spellings: Vec<Strings> = lexers.into_values().map(|lexer| lexer.resolver.strings).collect();
    rows.finish(&spellings, input, form, preparation, runtime)
}

impl Collected {
    fn add(&mut self, chunk: (usize, Chunk), batch: Batch) {
        self.tokens += chunk.1.tokens();
        self.chunks.push(chunk);
        batch.dates.iter().for_each(|date| self.dates.push(date));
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

    fn finish(
        mut self,
        spellings: &[Strings],
        input: Input,
        form: DateForm,
        asked: &Preparation,
        runtime: &Runtime,
    ) -> Result<Corpus> {
        if self.ids.len() == 0 {
            return Err(Error::Corpus("the corpus is empty: the input has no data rows".into()));
        }
        let mut all = Interner::default();
        let numbers: Vec<Vec<u32>> =
            spellings.iter().map(|own| own.iter().map(|word| all.intern(word)).collect()).collect();
        self.chunks.par_iter_mut().for_each(|(thread, chunk)| chunk.renumber(&numbers[*thread]));
        let mut chunks: Vec<Chunk> = self.chunks.into_iter().map(|numbered| numbered.1).collect();

        let lengths = chunks.iter().flat_map(Chunk::rows).map(<[u32]>::len);
        let dating = self
            .dates
            .make_periods(asked, form, input.skip_bad_dates, lengths)
            .map_err(|error| self.origins.locate(error, 0))?;
        if dating.kept.contains(&false) {
            let mut kept = dating.kept.iter().copied();
            chunks.iter_mut().for_each(|chunk| chunk.retain(&mut kept));
        }
        let identified = || (!asked.tokenized || asked.stem).then(|| identify(&chunks, &all.strings));
        let mut preparation = Preparation {
            period: dating.periods.unit,
            language: asked.language.or_else(identified),
            ..asked.clone()
        };
        let mut pipeline = preparation.take_pipeline()?;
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
        let vocabulary = vocabulary::build(chunks, &spellings, &pipeline, &preparation)?;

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
                unreadable_dates: dating.unreadable,
                ..Census::default()
            },
            input: Input { metadata: None, vocabulary: None, ..input },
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
            columns: self.origins.columns,
            sources,
        };
        corpus.count_rows();
        Ok(corpus)
    }
}

fn identify(chunks: &[Chunk], spellings: &Strings) -> Language {
    let runs = || chunks.iter().flat_map(Chunk::rows).flat_map(|row| row.chunks(RUN_WORDS));
    let sample = runs().step_by(runs().count().div_ceil(SAMPLE_RUNS).max(1)).flatten();
    Language::identify(&sample.map(|&token| spellings.get(token as usize)).collect::<Vec<_>>())
}

impl Preparation {
    /// Moves out what the model keeps as its pipeline, and resets what concerns only the reading.
    fn take_pipeline(&mut self) -> Result<Pipeline> {
        let language = self.language.unwrap_or_default();
        if self.stem && language.stemmer().is_none() {
            return Err(Error::Setting(format!(
                "there is no stemmer for {language}; leave out --stem, or give --language"
            )));
        }
        self.require_dates = false;
        Ok(Pipeline {
            tokenized: self.tokenized,
            elisions: if self.tokenized { Vec::new() } else { language.elisions() },
            stop_words: std::mem::take(&mut self.stop_words).keys(self.tokenized, language),
            stemmer: self.stem.then_some(language),
            passage_words: self.passage_words.or(self.split.then_some(super::PASSAGE_WORDS)),
            phrases: Vec::new(),
        })
    }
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
