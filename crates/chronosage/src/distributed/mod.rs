//! A fit whose texts stay on a cluster. A scheduler such as Spark moves bytes; all the computing is here.
//!
//! 1. [`survey_dates`] on each batch; the sums by date make a [`Planner`]. Those by level go to [`Planner::with_levels`].
//! 2. [`count_words`] on each batch. The sums by key and spelling go through [`choose_words`], in any parts that keep a
//!    key's together, and on to [`Planner::with_words`], which makes a [`Driver`].
//! 3. [`encode`] on each batch. The passages are kept in parts, and their sizes summed by slot.
//! 4. [`Driver::fit`], on a sample of them. For each round it calls the scheduler, which does [`run`] on each part and
//!    [`add`]s the results.
//!
//! An executor's function takes its task as bytes and keeps no state, so it can be run again.

mod cluster;
mod driver;
mod passage;
mod planner;
mod recipe;
mod round;
mod sums;

pub use self::cluster::{Scheduler, Slice};
pub use self::driver::Driver;
pub use self::passage::{Encoded, Passage};
pub use self::planner::Planner;
pub use self::recipe::{choose_words, count_words, encode, encode_by};
pub use self::round::run;
pub use self::sums::add;
pub use crate::corpus::{Size, WordUse, settle_dates, survey_dates};
