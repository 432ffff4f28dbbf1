//! From documents and a plan to a model. [`run`] has the one loop; a [`Start`] and an [`Executor`] are its parts.

mod checkpoint;
mod e_step;
mod estimate;
mod evening;
mod executor;
mod finish;
mod job;
mod keywords;
mod lda;
mod levels;
mod local;
mod memory;
mod mixes;
mod naive_bayes;
mod owners;
mod recount;
pub mod run;
mod sage;
mod spread;
mod start;
mod tally;
mod witness;
mod wording;

pub use self::checkpoint::Checkpoint;
pub use self::e_step::{DocumentCounts, Pass, Schedule};
pub use self::estimate::Estimate;
pub use self::executor::{Executor, Recount, Settled};
pub use self::job::Job;
pub use self::lda::Sample;
pub use self::local::Threads;
pub use self::memory::plan;
pub use self::spread::gather_spread;
pub use self::start::{Start, sample};
