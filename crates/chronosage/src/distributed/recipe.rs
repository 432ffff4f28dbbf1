//! How texts become passages, and the executors' tasks that follow it.

use serde::{Deserialize, Serialize};

use super::passage::{Encoded, bytes_of};
use crate::archive::{Kind, Reader, Writer};
use crate::corpus::{
    Encoding, LevelFinder, Lexicon, Preparation, Size, Slot, Strata, Stratum, WordUse, choose_uses,
    passages_by_row, word_uses,
};
use crate::error::Result;
use crate::read::{Batch, Dates, Input, Needs, Record, Texts};
use crate::runtime::Runtime;
use crate::strings::Strings;
use crate::text::Pipeline;

const COUNTING: Kind = Kind { magic: b"chronosage words", format: 1, name: "counting task" };
const ENCODING: Kind = Kind { magic: b"chronosage texts", format: 1, name: "encoding task" };

#[derive(Clone, Serialize, Deserialize)]
pub struct Recipe {
    pub input: Input,
    pub preparation: Preparation,
    pub pipeline: Pipeline,
    pub strata: Strata,
}

impl Recipe {
    pub fn counting_task(&self) -> Vec<u8> {
        Writer::new(self).into_bytes(COUNTING)
    }

    pub fn encoding_task(&self, vocabulary: &Strings) -> Vec<u8> {
        let mut writer = Writer::new(self);
        writer.strings("vocabulary", vocabulary);
        writer.into_bytes(ENCODING)
    }

    /// Gives `take` each batch with its slots. A record outside the range of dates has none.
    fn date(
        &self,
        lexicon: &Lexicon,
        records: &[Record],
        mut take: impl FnMut(&Batch, &[Option<Slot>]),
    ) -> Result<()> {
        let needs = Needs::new(Dates::Wanted);
        let encoding = Encoding { lexicon, strata: &self.strata, needs, fitted: Some(&self.preparation) };
        encoding.date(
            Texts::records(records).with_input(&self.input),
            &mut Default::default(),
            &mut |(batch, placed)| {
                take(&batch, &Vec::from_iter(placed.iter().map(|row| row.0)));
                Ok(())
            },
        )
    }
}

/// The words of some records. `task` is from [`super::Planner::task`].
pub fn count_words(task: &[u8], records: &[Record], runtime: &Runtime) -> Result<Vec<WordUse>> {
    let recipe: Recipe = Reader::open(COUNTING, task)?.header()?;
    runtime.install(|| {
        let no_words = Lexicon::new(&recipe.pipeline, &Strings::default());
        let mut kept = Strings::default();
        recipe.date(&no_words, records, |batch, slots| {
            let in_range = batch.texts.iter().zip(slots).filter(|entry| entry.1.is_some());
            in_range.for_each(|(text, _)| kept.push(text));
        })?;
        Ok(word_uses(&kept, &recipe.pipeline))
    })
}

/// Those of some words that may make the vocabulary, each in its commonest spelling. `task` is the same.
pub fn choose_words(task: &[u8], uses: Vec<WordUse>, runtime: &Runtime) -> Result<Vec<WordUse>> {
    let recipe: Recipe = Reader::open(COUNTING, task)?.header()?;
    runtime.install(|| Ok(choose_uses(uses, &recipe.preparation)))
}

/// The passages of some records. `task` is from [`super::Driver::task`].
pub fn encode(task: &[u8], records: &[Record], runtime: &Runtime) -> Result<Vec<Encoded>> {
    encode_by(task, records, &[], runtime)
}

/// The same for a fit with levels. `levels` are the records' cells in that column.
pub fn encode_by(
    task: &[u8],
    records: &[Record],
    levels: &[&str],
    runtime: &Runtime,
) -> Result<Vec<Encoded>> {
    let reader = Reader::open(ENCODING, task)?;
    let recipe: Recipe = reader.header()?;
    let lexicon = Lexicon::new(&recipe.pipeline, &reader.strings("vocabulary")?);
    runtime.install(|| {
        let mut lexer = lexicon.lexer();
        let finder = LevelFinder::new(&recipe.strata.levels);
        let mut encoded = Vec::new();
        recipe.date(&lexicon, records, |batch, slots| {
            let (words, sources, _) = lexicon.encode(&mut lexer, &batch.texts, |_| true);
            let bags = words.bags();
            for (row, passages) in passages_by_row(&sources).enumerate() {
                let Some(slot) = slots[row] else { continue };
                let level = levels.get(batch.first_row + row).and_then(|cell| finder.find(cell));
                let number = recipe.strata.grid(0).number(Stratum { slot, level });
                let tokens = passages.clone().map(|passage| bags.row(passage).sum() as u64).sum();
                let mut size = Size::of_row(passages.len(), tokens);
                encoded.extend(passages.clone().map(|passage| Encoded {
                    row: batch.first_row + row,
                    slot: number.index() as u32,
                    size: std::mem::take(&mut size),
                    is_cut: passages.len() > 1,
                    bag: bytes_of(bags.row(passage)),
                }));
            }
        })?;
        Ok(encoded)
    })
}
