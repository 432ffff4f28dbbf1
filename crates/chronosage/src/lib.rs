//! Topics over time: what dated texts are about, how each topic's words changed, and whether the change is real.
//!
//! Read a [`Corpus`], fit a [`Model`], and ask it for tables.
//!
//! ```
//! use chronosage::{Corpus, Direction, Model, Preparation, Record, Runtime, Selection, Settings};
//!
//! let years = ["1880", "1881", "1882", "1883"];
//! let records = (0..400).map(|row| Record {
//!     date: years[row / 100],
//!     text: match (row % 2, row / 200) {
//!         (0, _) => "wheat harvest farm prices",
//!         (_, 0) => "telegraph message office network",
//!         _ => "telephone message office network",
//!     },
//!     ..Record::default()
//! });
//! let runtime = Runtime::default();
//! let corpus = Corpus::from_records(records, &Preparation::default(), &runtime)?;
//! let mut settings = Settings::default();
//! settings.topics = Some(2);
//! let model = Model::fit(&corpus, &settings, &runtime)?;
//!
//! let changes = model.changes(Selection::default())?;
//! let mut found: Vec<_> = changes.iter().map(|change| (change.word, change.direction)).collect();
//! found.sort();
//! assert_eq!(found, [("telegraph", Direction::Fall), ("telephone", Direction::Rise)]);
//! # Ok::<(), chronosage::Error>(())
//! ```
//!
//! [`Corpus::read`] takes files, [`Model::save`] and [`Model::load`] keep a model, and [`Model::transform`]
//! applies it to new text. The `cli` feature, on by default, adds the command.

mod archive;
#[cfg(feature = "cli")]
pub mod cli;
mod conveyor;
mod corpus;
mod counts;
mod covariates;
pub mod distributed;
mod error;
mod evaluate;
mod findings;
mod fit;
mod history;
mod math;
mod model;
mod output;
mod plan;
mod quotes;
mod read;
mod report;
mod runtime;
mod settings;
mod story;
mod strings;
pub mod tables;
#[cfg(test)]
mod testing;
mod text;

pub use corpus::{Census, Corpus, Period, Preparation};
pub use error::{Error, Result};
pub use evaluate::{
    Candidate, Comparison, ComparisonRow, Contest, Evaluation, Flag, MetricRow, PeriodQualityRow, Quality,
    TopicQualityRow,
};
pub use fit::{Update, Updated};
pub use math::Instructions;
pub use model::{Array, Caller, Model};
pub use output::FileKind;
pub use plan::Plan;
pub use read::{Codebook, Column, Columns, Input, Picked, Record, Sample, Texts};
pub use report::{Figure, Report, save_figure};
pub use runtime::{Progress, Runtime, Stage};
pub use settings::{ModelKind, Sampler, Settings};
pub use tables::{Direction, Ranking, Selection, StoryKind};
pub use text::{Language, StopWords};
