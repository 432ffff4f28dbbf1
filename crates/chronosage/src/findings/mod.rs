//! What happened over time. Everything here is a function of [`crate::counts::Counts`], whatever model made them.

mod changes;
mod found;
mod lists;
mod marks;
mod shape;
mod shares;
mod trials;
mod usage;

pub use self::changes::Change;
pub use self::found::Findings;
pub use self::shape::Direction;
