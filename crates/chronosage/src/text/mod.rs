//! A string to tokens.

mod fold;
mod hyphens;
mod identify;
mod language;
mod lexer;
mod markup;
mod notices;
mod pattern;
mod pipeline;
mod rules;
mod stop_lists;
mod stop_words;
mod turkish;
mod words;

pub use self::identify::{family, identify};
pub use self::language::Language;
pub use self::lexer::{Lexer, Resolve, SetAside, plain};
pub use self::pattern::Part;
pub use self::pipeline::{JOINER, Pipeline};
pub use self::rules::Rules;
pub use self::stop_words::StopWords;
