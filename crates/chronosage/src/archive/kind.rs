//! What a file is, as its first bytes say.

use crate::error::Error;

/// The bytes before the payload.
pub const ENVELOPE: usize = 32;

/// A kind of file.
#[derive(Clone, Copy)]
pub struct Kind {
    pub magic: &'static [u8; 16],
    pub format: u32,
    pub name: &'static str,
}

impl Kind {
    pub fn refuse(self, problem: impl std::fmt::Display) -> Error {
        Error::ModelFile { file: None, problem: problem.to_string() }
    }

    pub fn damaged(self, detail: &str) -> Error {
        self.refuse(format!("the {} file is damaged ({detail}); copy it or make it again", self.name))
    }
}
