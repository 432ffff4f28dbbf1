//! A fit whose texts stay on a cluster. A scheduler such as Spark moves bytes; all the computing is here.
//!
//! 1. [`survey_dates`] on each batch; the sums by date make a [`Driver`].
//! 2. [`Task::count_words`] on each batch; the commonest go to [`Driver::set_vocabulary`].
//! 3. [`Task::encode`] on each batch; the passages are kept in parts, and a sample goes to [`Driver::start`].
//! 4. Until the driver has a model: [`Task::run`] on each part, [`add`] the results, and [`Driver::take`] the sum.
//!
//! A task keeps no state, so it can be run again.

mod driver;
mod sums;
mod task;

pub use self::driver::{Driver, SlotCensus};
pub use self::sums::add;
pub use self::task::{Encoded, Passage, Task, WordUse};
pub use crate::corpus::{settle_dates, survey_dates};
use crate::model::archive::Kind;

const MESSAGE: Kind = Kind { magic: b"chronosage piece", format: 1, name: "message" };
