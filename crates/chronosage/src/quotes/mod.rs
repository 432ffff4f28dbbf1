//! The passages behind a topic, a period or a word: typical of it, varied, and no two the same.

mod excerpt;
mod pool;
mod search;
mod wording;

pub use self::excerpt::Quote;
pub use self::pool::Place;
pub use self::search::{Request, find};
