//! The answers that a model gives, as typed rows that the command, the report and Python all share.

mod changes;
mod covariates;
mod documents;
mod eras;
mod info;
mod keywords;
mod levels;
mod matches;
mod names;
mod quotes;
mod row;
mod selection;
mod story;
mod time;
mod topics;
mod word;
mod write;

pub use self::changes::ChangeRow;
pub use self::covariates::{EffectRow, LevelTrendRow};
pub use self::documents::DocumentRow;
pub use self::eras::EraRow;
pub(crate) use self::info::extend;
pub use self::keywords::KeywordRow;
pub use self::levels::{DifferenceRow, DistanceRow};
pub use self::matches::MatchRow;
pub use self::names::{NameRow, Naming};
pub use self::quotes::QuoteRow;
pub use self::row::{Cell, Row};
pub(crate) use self::row::{ToCell, row};
pub use self::selection::Selection;
pub use self::story::StoryRow;
pub use self::time::{PeriodRow, TimelineRow, TrendRow};
pub use self::topics::TopicRow;
pub use self::word::WordRow;
#[cfg(feature = "cli")]
pub(crate) use self::write::safe_json;
pub use self::write::{Format, TableWriter, printable};
pub use crate::findings::Direction;
pub use crate::model::Ranking;
pub use crate::story::StoryKind;
