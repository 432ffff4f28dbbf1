//! The topics' shares by the texts' other columns, for any model.

mod design;
mod level_shares;
mod observations;
mod regression;

pub use self::design::Design;
pub use self::level_shares::{LevelShares, Share};
pub use self::observations::Observations;
pub use self::regression::{Coefficient, Regression};
