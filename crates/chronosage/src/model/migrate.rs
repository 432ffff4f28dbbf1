//! The header of a model file of any format, as today's.

use serde_json::{Value, json};

use super::Header;
use super::archive::Reader;
use crate::error::Result;
use crate::text::{Rules, StopWords};

pub fn header(reader: &Reader) -> Result<Header> {
    let header: Header = if reader.format == 1 { from_format_1(reader)? } else { reader.header()? };
    Ok(Header { preparation: header.preparation.with_stop_words_of(&header.pipeline), ..header })
}

/// Format 1 has the same arrays. Its words were made by the first rules.
fn from_format_1(reader: &Reader) -> Result<Header> {
    let mut fields: serde_json::Map<String, Value> = reader.header()?;
    fields.extend([("format".into(), json!(1)), ("caller".into(), json!({}))]);
    let mut header: Header =
        serde_json::from_value(fields.into()).map_err(|_| reader.inconsistent("header"))?;
    let pipeline = &mut header.pipeline;
    pipeline.rules = if header.preparation.tokenized { Rules::Tokenized } else { Rules::First };
    let usual = StopWords::Usual.folded(pipeline, header.preparation.language.unwrap_or_default());
    pipeline.has_own_stop_words = pipeline.stop_words != usual;
    Ok(header)
}
