//! The parts of a model file that differ between formats, as today's.
//!
//! Format 1 packs nothing. It lacks the counts, the causes of changes, the shares, the lives, the clues, the rare words, and the words of its co-occurrence
//! counts. It took no row for a copy.

use serde_json::{Value, json};

use super::header::Header;
use super::ranking::{Profiles, Ranking};
use super::rare::{SAFE_ROWS, has_no_rare_words};
use crate::archive::Reader;
use crate::corpus::Outline;
use crate::counts::Cooccurrence;
use crate::error::Result;
use crate::math::Matrix;
use crate::text::{Rules, StopWords};

pub fn header(reader: &Reader) -> Result<Header> {
    let mut header: Header = if reader.format == 1 { first_header(reader)? } else { reader.header()? };
    let Outline { preparation, pipeline, .. } = &mut header.outline;
    *preparation = preparation.with_stop_words_of(pipeline);
    Ok(header)
}

/// Format 1's words were made by the first rules.
fn first_header(reader: &Reader) -> Result<Header> {
    let mut fields: serde_json::Map<String, Value> = reader.header()?;
    fields.extend([("format".into(), json!(1)), ("caller".into(), json!({}))]);
    let mut header: Header =
        serde_json::from_value(fields.into()).map_err(|_| reader.inconsistent("header"))?;
    reader.require("header", header.outline.strata.levels.is_empty())?;
    let Outline { preparation, pipeline, .. } = &mut header.outline;
    preparation.keep_copies = true;
    pipeline.rules = if preparation.tokenized { Rules::Tokenized } else { Rules::First };
    let usual = StopWords::Usual.folded(pipeline, preparation.language.unwrap_or_default());
    pipeline.has_own_stop_words = pipeline.stop_words != usual;
    Ok(header)
}

/// Format 1 counted the ten best words under these rankings, whatever the usual ones have become.
pub fn cooccurrence(reader: &Reader, profiles: Profiles) -> Result<Cooccurrence> {
    let ranking = if profiles.settings.paper { Ranking::Paper } else { Ranking::Relevance };
    Cooccurrence::read_for(reader, profiles.lists(Some(ranking)))
}

/// From n[t,k].
pub fn shares(sizes: &Matrix, header: &Header) -> Matrix {
    let tokens = &header.outline.census.period_tokens;
    let share =
        |period: usize, topic: usize| f64::from(sizes.values(period)[topic]) / tokens[period].max(1) as f64;
    Matrix::from_fn(tokens.len(), header.topics, |period, topic| share(period, topic).min(1.0) as f32)
}

/// A word is in at least as many rows as it has independent tokens.
pub fn rare_words(outline: &Outline, word_counts: &[u32], dispersion: &[f32]) -> Vec<u32> {
    let is_rare = |&word: &usize| (word_counts[word] as f32) < SAFE_ROWS as f32 * dispersion[word].max(1.0);
    let doubtful = if has_no_rare_words(outline) { 0 } else { word_counts.len() };
    (0..doubtful).filter(is_rare).map(|word| word as u32).collect()
}
