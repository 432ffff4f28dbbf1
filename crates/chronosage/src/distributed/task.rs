//! The executors' side: what the driver knows so far, applied to some of the texts.

use serde::{Deserialize, Serialize};

use super::MESSAGE;
use super::sums::Sums;
use crate::corpus::{Census, Corpus, Encoding, Lexicon, Periods, Preparation, word_uses};
use crate::error::Result;
use crate::fit::e_step::{Pass, Statistics};
use crate::fit::summary::Spread;
use crate::math::SparseRows;
use crate::model::archive::{Reader, Writer};
use crate::model::cooccurrence::Lists;
use crate::model::factors::Factors;
use crate::read::{Dates, Input, Needs, Record, Texts};
use crate::runtime::{Runtime, Stage};
use crate::strings::Strings;
use crate::text::Pipeline;

/// How texts become passages, and what to do with them.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Recipe {
    pub input: Input,
    pub preparation: Preparation,
    pub pipeline: Pipeline,
    pub periods: Periods,
    pub topics: usize,
    pub pass: Option<Pass>,
    /// The topics' words, in the last round.
    pub lists: Vec<Vec<usize>>,
}

/// All that an executor needs in one round.
#[derive(Clone, Default)]
pub struct Task {
    pub(super) recipe: Recipe,
    pub(super) vocabulary: Strings,
    pub(super) word_counts: Vec<u32>,
    pub(super) factors: Option<Factors>,
    /// Those of the whole corpus, in the last round.
    pub(super) statistics: Option<Statistics>,
}

/// A word's key, its commonest spelling, its tokens and the passages that have it.
pub type WordUse = (String, String, u64, u64);

/// A passage of a record that is within the range of dates.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Encoded {
    /// The record's place in its batch.
    pub row: usize,
    /// Its period or, if it has none, the number of periods.
    pub slot: u32,
    /// The whole record's tokens, with its first passage only.
    pub tokens: Option<u64>,
    /// Its words and their counts.
    pub bag: Vec<u8>,
}

/// A passage as the scheduler hands it back.
#[derive(Clone, Copy, Debug)]
pub struct Passage<'a> {
    /// As encoded.
    pub slot: u32,
    /// Neighbours with the same slot and group are one unit of evidence.
    pub group: Option<i64>,
    /// As encoded.
    pub bag: &'a [u8],
}

impl Task {
    pub(super) fn to_bytes(&self, factors: Option<&Factors>, statistics: Option<&Statistics>) -> Vec<u8> {
        let mut writer = Writer::new(&self.recipe);
        writer.strings("vocabulary", &self.vocabulary);
        writer.array("word_counts", &self.word_counts);
        factors.iter().for_each(|factors| factors.write(&mut writer));
        statistics.iter().for_each(|statistics| statistics.write(&mut writer));
        writer.into_bytes(MESSAGE)
    }

    /// Reads what [`super::Driver::task`] gave.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let reader = Reader::open(MESSAGE, bytes)?;
        let (recipe, vocabulary): (Recipe, _) = (reader.header()?, reader.strings("vocabulary")?);
        let (words, topics, periods) = (vocabulary.len(), recipe.topics, recipe.periods.len());
        Ok(Self {
            word_counts: reader.array("word_counts")?,
            factors: reader
                .has("base")
                .then(|| Factors::read(&reader, words, topics, periods))
                .transpose()?,
            statistics: reader
                .has("sizes")
                .then(|| Statistics::read(&reader, words, topics, periods))
                .transpose()?,
            recipe,
            vocabulary,
        })
    }

    /// Gives `take` each batch's texts and slots. A record outside the range of dates has no slot.
    fn dated(
        &self,
        lexicon: &Lexicon,
        records: &[Record],
        mut take: impl FnMut(usize, &Strings, &[Option<u32>]),
    ) -> Result<()> {
        let Recipe { input, preparation, periods, .. } = &self.recipe;
        let encoding =
            Encoding { lexicon, periods, needs: Needs::new(Dates::Wanted), fitted: Some(preparation) };
        encoding.date(Texts::records(records).with_input(input), &mut |(batch, slots)| {
            take(batch.first_row, &batch.texts, &slots);
            Ok(())
        })
    }

    /// The words of some records.
    pub fn count_words(&self, records: &[Record], runtime: &Runtime) -> Result<Vec<WordUse>> {
        runtime.install(|| {
            let (pipeline, mut kept) = (&self.recipe.pipeline, Strings::default());
            self.dated(&Lexicon::new(pipeline, &Strings::default()), records, |_, texts, slots| {
                texts
                    .iter()
                    .zip(slots)
                    .filter(|entry| entry.1.is_some())
                    .for_each(|(text, _)| kept.push(text));
            })?;
            Ok(word_uses(&kept, pipeline))
        })
    }

    /// The passages of some records.
    pub fn encode(&self, records: &[Record], runtime: &Runtime) -> Result<Vec<Encoded>> {
        runtime.install(|| {
            let (lexicon, mut passages) =
                (Lexicon::new(&self.recipe.pipeline, &self.vocabulary), Vec::<Encoded>::new());
            let (mut lexer, mut first) = (lexicon.lexer(), 0);
            self.dated(&lexicon, records, |first_row, texts, slots| {
                let (words, sources) = lexicon.encode(&mut lexer, texts, |_| true);
                for (bag, &row) in words.bags().iter().zip(&sources) {
                    let Some(slot) = slots[row as usize] else { continue };
                    let row = first_row + row as usize;
                    first = if passages.last().is_some_and(|last| last.row == row) {
                        first
                    } else {
                        passages.len()
                    };
                    let bytes =
                        [bytemuck::cast_slice(bag.columns), bytemuck::cast_slice(bag.values)].concat();
                    passages.push(Encoded { row, slot, tokens: None, bag: bytes });
                    *passages[first].tokens.get_or_insert(0) += bag.sum() as u64;
                }
            })?;
            Ok(passages)
        })
    }

    /// This round's sums over some passages.
    pub fn run(&self, passages: &[Passage], runtime: &Runtime) -> Result<Vec<u8>> {
        let (factors, pass) = self
            .factors
            .as_ref()
            .zip(self.recipe.pass)
            .ok_or_else(|| MESSAGE.damaged("the fit has not started"))?;
        runtime.install(|| {
            let (corpus, step) = (self.corpus(passages)?, runtime.step(Stage::Refining, 0, None));
            let schedule = corpus.schedule(factors.topics());
            let Some(whole) = &self.statistics else {
                return Ok(
                    Sums::Counts(schedule.run(factors, pass, &mut Default::default(), step)?).to_bytes()
                );
            };
            let (_, counts) = schedule.run_once(factors, pass, None, step)?;
            let spread = Spread::gather(&corpus, &counts, factors, whole, step)?;
            Ok(Sums::Spread(spread, Lists::new(&self.recipe.lists, factors.words()).count_in(&corpus.bags))
                .to_bytes())
        })
    }

    /// The passages as a corpus with the whole one's words and periods.
    pub(super) fn corpus(&self, passages: &[Passage]) -> Result<Corpus> {
        let (mut starts, mut words, mut counts, mut units) = (vec![0], Vec::new(), Vec::new(), Vec::new());
        for (unit, run) in
            passages.chunk_by(|a, b| a.group.is_some() && (a.slot, a.group) == (b.slot, b.group)).enumerate()
        {
            for passage in run {
                let (columns, values) = passage.bag.split_at(passage.bag.len() / 2);
                words.extend(columns.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)));
                counts.extend(values.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)));
                starts.push(words.len() as u64);
                units.push(unit as u32);
            }
        }
        let (Recipe { input, preparation, pipeline, periods, .. }, tokens) =
            (self.recipe.clone(), counts.iter().map(|&count| count as u64).sum());
        let bags = SparseRows::from_parts(starts, words, counts, (passages.len(), self.vocabulary.len()));
        let bags = bags.filter(|_| passages.iter().all(|passage| passage.slot as usize <= periods.len()));
        Ok(Corpus {
            bags: bags.ok_or_else(|| MESSAGE.damaged("a passage is from another fit"))?,
            census: Census {
                documents: passages.len(),
                tokens,
                words: self.vocabulary.len(),
                groups: passages.len(),
                ..Census::default()
            },
            input,
            preparation,
            pipeline,
            periods,
            vocabulary: self.vocabulary.clone(),
            word_counts: self.word_counts.clone(),
            slots: passages.iter().map(|passage| passage.slot).collect(),
            units,
            labels: Vec::new(),
            classes: Vec::new(),
            sources: (0..passages.len() as u32).collect(),
            ids: Strings::default(),
            columns: Vec::new(),
            notes: Vec::new(),
            has_picked_columns: false,
        })
    }
}
