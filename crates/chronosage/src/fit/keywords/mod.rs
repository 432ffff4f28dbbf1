//! Topics from a codebook. The start settles what each is about, and the iterations only add time and levels.

mod free;
mod grow;
mod labels;
mod rests;
mod seeds;
mod support;

pub use self::grow::estimate;
pub use self::labels::estimate_with_labels;
