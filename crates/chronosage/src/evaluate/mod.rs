//! How good a model is, and which of several is best.

mod coherence;
mod compare;
mod contest;
mod flag;
mod gain;
mod held_out;
mod quality;
mod trial;
mod verdict;

pub use self::contest::{Candidate, Contest};
pub use self::flag::Flag;
pub use self::quality::{Evaluation, MetricRow, PeriodQualityRow, Quality, TopicQualityRow};
pub use self::verdict::{Comparison, ComparisonRow};
