//! Sums over documents: all that the M-step and the findings know of the texts.

mod cooccurrence;
mod correction;
mod kept;
mod mix;
mod moments;
mod one_level;
mod pairs;
mod regrid;
mod spread;
mod statistics;

pub use self::cooccurrence::{Cooccurrence, LIST_WORDS, Lists};
pub use self::correction::Correction;
pub use self::kept::{Counts, KeptCounts, round_counts};
pub use self::mix::{Mix, Move, gain};
pub use self::moments::Moments;
pub use self::one_level::OneLevel;
pub use self::pairs::{MIN_PAIR_TOKENS, PairCounts};
pub use self::spread::Spread;
pub use self::statistics::{Statistics, reorder_topics, topic_totals};
