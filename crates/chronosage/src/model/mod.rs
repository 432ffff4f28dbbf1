//! The fitted result, its file, and inference for new text.

mod array;
mod by_level;
mod course;
pub mod document;
mod export;
pub mod factors;
mod file;
mod fitted;
mod header;
mod infer;
pub mod level_factors;
mod migrate;
mod normalise;
mod one_level;
mod ranking;
mod rare;
mod recognise;
mod regrid;
mod retest;
mod rows;
mod tracks;

pub use self::array::Array;
pub use self::by_level::ByLevel;
#[cfg(feature = "cli")]
pub use self::file::Parts;
pub use self::fitted::Model;
pub use self::header::{Caller, FitRecord, Header, keyword_names};
pub use self::ranking::{Profiles, Ranking};
pub use self::rare::{SAFE_ROWS, rare_words};
pub use self::recognise::Recogniser;
pub use self::retest::{favours, find, is_tested_apart};
pub use self::rows::{LEAST_SHARE, Rows};
pub use self::tracks::Tracked;
