//! What happened over time, and how levels differ. The tests are functions of [`crate::counts::Counts`], whatever model made them.
//! What needs the documents, as mixes and distances do, is summed by the fit and judged here.

mod causes;
mod changes;
mod contrast;
mod differences;
mod distance;
mod found;
mod lists;
mod lives;
mod marks;
mod notable;
mod pooled;
mod reshuffle;
mod shape;
mod shares;
mod spelling;
mod stored;
mod stretches;
mod trials;
mod usage;

pub use self::causes::Cause;
pub use self::changes::Change;
pub use self::differences::{Difference, differences};
pub use self::distance::{Distance, PAIRED_LEVELS, Products, measure_distances};
pub use self::found::{Context, Findings};
pub use self::shape::MIN_CONTRAST;
pub use self::shape::{Direction, Swing};
pub use self::shares::Intervals;
