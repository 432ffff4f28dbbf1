//! Files to records. Every command that reads text comes through here.

mod bag_of_words;
mod batch;
mod codebook;
mod columns;
pub mod date;
mod delimited;
mod file;
mod folder;
mod foreign;
mod format;
mod header;
mod input;
mod json;
mod lists;
mod metadata;
mod parquet;
mod record;
mod rows;
mod sample;
mod sink;
mod source;
mod spreadsheet;
mod tagged;
mod texts;
mod topic_names;

pub use self::batch::{Batch, Origins};
pub use self::codebook::Codebook;
pub use self::columns::{Columns, Dates, FILE_COLUMN, Needs, find_column, no_column};
pub use self::date::DateForm;
pub use self::input::Input;
pub use self::lists::{listed_words, word_list};
pub use self::record::{Column, Record};
pub use self::sample::Sample;
pub use self::sink::Picked;
pub use self::texts::Texts;
pub use self::topic_names::{NamedTopic, topic_names};
