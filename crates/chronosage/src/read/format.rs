//! What a text holds. It is told from the content, since names mislead.

use super::input::Input;
use super::source::Source;
use super::{bag_of_words, delimited, json, tagged};

pub enum Format {
    Empty,
    Lines,
    Json,
    BagOfWords,
    Tagged(tagged::Style),
    Delimited,
}

impl Format {
    pub fn of(source: &Source, input: &Input) -> Self {
        let sample = source.sample.trim_ascii_start();
        match &*source.ending() {
            _ if sample.is_empty() => Self::Empty,
            _ if input.lines => Self::Lines,
            "json" | "jsonl" | "ndjson" => Self::Json,
            "csv" | "tsv" if sample.starts_with(b"{") => Self::Delimited,
            _ if json::is_json(sample) => Self::Json,
            _ if bag_of_words::is_one(sample) => Self::BagOfWords,
            _ => tagged::Style::of(sample).map_or(Self::Delimited, Self::Tagged),
        }
    }

    /// For a file that is named as a document is.
    pub fn is_plainly_a_table(source: &Source, input: &Input) -> bool {
        match Self::of(source, input) {
            Self::Empty | Self::Lines => false,
            // Prose may start with a bracket too.
            Self::Json => {
                source.sample.trim_ascii_start().iter().find(|byte| !b"[{ \t\r\n".contains(byte))
                    == Some(&b'"')
            }
            Self::BagOfWords | Self::Tagged(_) => true,
            Self::Delimited => delimited::is_table(&source.sample, input),
        }
    }
}
