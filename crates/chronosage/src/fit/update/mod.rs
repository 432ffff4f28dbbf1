//! Adding text to a fitted model.
//!
//! The old text is there only as sums, which stay as they are. The new text is shared out among the topics, and the usual
//! M-step and tests then run on both together.

mod add;
mod inherit;
mod new_topics;
mod news;
mod novelty;
mod proposals;
mod start;

pub use self::add::{Update, Updated};
