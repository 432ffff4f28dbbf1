//! What happened, in a dozen sentences. Each kind of finding offers all that it has, and `choose` picks among them.

mod choose;
mod finding;
mod prose;
mod scene;
mod shares;
mod surges;
mod tell;
mod turns;

pub use self::finding::{Finding, StoryKind};
pub use self::tell::{FINDINGS, NOTHING, tell};
