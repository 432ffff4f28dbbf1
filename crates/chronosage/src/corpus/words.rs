//! From tokens as they were met to bags of a vocabulary's words.

use super::chunk::{Chunk, sources};
use super::precedent::Precedent;
use super::preparation::Preparation;
use super::selection::set_limits;
use super::spellings::Spellings;
use super::{languages, phrases, set_phrases, vocabulary};
use crate::error::Result;
use crate::math::SparseRows;
use crate::runtime::Step;
use crate::strings::{Interner, Strings};
use crate::text::Pipeline;

/// The vocabulary, and the texts in it.
pub struct Words {
    pub preparation: Preparation,
    pub pipeline: Pipeline,
    pub vocabulary: Strings,
    pub counts: Vec<u32>,
    /// The passages, with each one's input row.
    pub bags: SparseRows,
    pub sources: Vec<u32>,
    /// Those of the copies, with each one's place among the copies.
    pub copy_bags: SparseRows,
    pub copy_sources: Vec<u32>,
}

impl Words {
    /// The copies have no say in the language, the phrases or the vocabulary.
    pub fn new(
        mut chunks: Vec<Chunk>,
        mut copied: Chunk,
        all: Interner,
        mut preparation: Preparation,
        is_counted: impl Fn(usize) -> bool,
        precedent: Option<Precedent>,
        step: Step,
    ) -> Result<Self> {
        let mut pipeline = match precedent {
            Some(precedent) => precedent.outline.pipeline.clone(),
            None => choose_pipeline(&mut preparation, &chunks, &all.strings)?,
        };
        let copy_sources = sources(copied.cut(pipeline.passage_words));
        let sources = sources(chunks.iter_mut().flat_map(|chunk| chunk.cut(pipeline.passage_words)));
        set_limits(&mut preparation, sources.iter().filter(|&&row| is_counted(row as usize)).count());
        let mut spellings = Spellings::new(all, &pipeline);
        if precedent.is_none() {
            pipeline.set_phrases = set_phrases::choose(&preparation.keywords, &spellings, &pipeline);
        }
        set_phrases::apply(&mut chunks, &mut spellings, &pipeline);
        set_phrases::apply(std::slice::from_mut(&mut copied), &mut spellings, &pipeline);
        if preparation.phrases && precedent.is_none() {
            pipeline.phrases = phrases::learn(&mut chunks, &mut spellings, &pipeline, step)?;
        } else {
            phrases::apply(&mut chunks, &mut spellings, &pipeline);
        }
        phrases::apply(std::slice::from_mut(&mut copied), &mut spellings, &pipeline);
        step.report()?;
        let kept = match precedent {
            Some(precedent) => vocabulary::extend(chunks, &spellings, precedent)?,
            None => vocabulary::build(chunks, &spellings, &preparation)?,
        };
        let copy_bags = kept.bags_of(copied);
        Ok(Self {
            preparation,
            pipeline,
            vocabulary: kept.words,
            counts: kept.counts,
            bags: kept.bags,
            sources,
            copy_bags,
            copy_sources,
        })
    }
}

fn choose_pipeline(preparation: &mut Preparation, chunks: &[Chunk], spellings: &Strings) -> Result<Pipeline> {
    if preparation.language.is_none() && (!preparation.tokenized || preparation.stem) {
        preparation.language = languages::identify(chunks, spellings);
    }
    languages::pipeline(preparation, chunks, spellings)
}
