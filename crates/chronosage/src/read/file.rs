//! One file, to the reader of its format.

use std::path::Path;

use super::columns::Needs;
use super::format::Format;
use super::input::Input;
use super::metadata::Metadata;
use super::rows::{Place, Rows};
use super::source::{Content, Source};
use super::{bag_of_words, delimited, foreign, json, lists, parquet, spreadsheet, tagged};
use crate::error::{Error, Result};

pub fn read(content: Content, place: Place, rows: &mut Rows) -> Result<()> {
    let path = place.path.clone();
    rows.go_to(place);
    let result = match content {
        Content::Parquet(bytes) => parquet::read(bytes, rows),
        Content::Workbook(bytes) => spreadsheet::read(&bytes, rows),
        Content::Archive(_) => {
            Err(Error::input("this is a zip archive, where one table is needed; unpack it"))
        }
        Content::Text(source) => read_text(source, rows),
    };
    result.map_err(|error| error.in_input(&path))
}

fn read_text(source: Source, rows: &mut Rows) -> Result<()> {
    match Format::of(&source, rows.input) {
        Format::Empty => rows.pass_over_empty(),
        Format::Lines => lists::read_lines(source, rows),
        Format::Json => json::read(source, rows),
        Format::BagOfWords => bag_of_words::read(source, given_metadata(rows.input, rows.needs)?, rows),
        Format::Tagged(style) => tagged::read(source, style, rows),
        Format::Delimited => {
            foreign::by_text(&source.sample).map_or_else(|| delimited::read(source, rows), Err)
        }
    }
}

/// The table that the user named, if any.
pub fn given_metadata(input: &Input, needs: Needs) -> Result<Option<Metadata>> {
    let Some(path) = &input.metadata else { return Ok(None) };
    let content = Content::open(path, input.encoding.as_deref())?;
    read_metadata(content, path, input, needs).map(Some)
}

pub fn read_metadata(content: Content, path: &Path, input: &Input, needs: Needs) -> Result<Metadata> {
    let mut metadata = Metadata::new(path);
    let input = Input { metadata: None, vocabulary: None, lines: false, ..input.clone() };
    let mut rows = Rows::new(&input, Needs { is_metadata: true, ..needs }, &mut metadata);
    read(content, Place::alone(path), &mut rows)?;
    Ok(metadata)
}
