//! When things happened: onsets, events, turning points and replacements, from the series of the words that changed.

mod clues;
mod company;
mod cuts;
mod eras;
mod events;
mod replacements;
mod series;
mod track;

pub use self::clues::{Clues, Replacement, SharesByMix};
pub use self::cuts::Search;
pub use self::eras::{Era, eras};
pub use self::events::events;
pub use self::replacements::replacements;
pub use self::series::{Series, Turn};
pub use self::track::{Track, slack};
