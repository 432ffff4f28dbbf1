//! What happened over time. Everything here is a function of [`crate::counts::Counts`], whatever model made them.

mod causes;
mod changes;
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
mod trials;
mod usage;

pub use self::causes::Cause;
pub use self::changes::Change;
pub use self::found::{Context, Findings};
pub use self::notable::MIN_CONTRAST;
pub use self::shape::{Direction, Swing};
