//! The one error type. Each message says what is wrong and, where there is one, the remedy.

use std::io;
use std::path::{Path, PathBuf};

/// The result of anything in this crate that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a run could not finish.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting that is impossible whatever the input.
    #[error("{0}")]
    Setting(String),

    /// A file that could not be opened, read or written.
    #[error("{}: {source}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the operating system said.
        source: io::Error,
    },

    /// Input that cannot be understood.
    #[error("{}{problem}", place(file.as_deref(), *row))]
    Input {
        /// The file, unless the records came from memory.
        file: Option<PathBuf>,
        /// The data row, counted from 1, unless the whole input is at fault.
        row: Option<usize>,
        /// What is wrong.
        problem: String,
    },

    /// Texts that were read but cannot be fitted as asked.
    #[error("{0}")]
    Corpus(String),

    /// A question that this model cannot answer.
    #[error("{0}")]
    Unavailable(String),

    /// A model file that is damaged, too new, or not a model at all.
    #[error("{}{problem}", place(file.as_deref(), None))]
    ModelFile {
        /// The file, unless the bytes came from memory.
        file: Option<PathBuf>,
        /// What is wrong.
        problem: String,
    },

    /// A stream that could not be written.
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),

    /// The progress callback asked to stop.
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    pub(crate) fn io(path: &Path) -> impl Fn(io::Error) -> Self {
        move |source| Self::Io { path: path.to_owned(), source }
    }

    pub(crate) fn input(problem: impl Into<String>) -> Self {
        Self::Input { file: None, row: None, problem: problem.into() }
    }

    /// Names the row of an input error. The reader's count of rows overrides any other.
    pub(crate) fn at_row(mut self, number: usize) -> Self {
        if let Self::Input { row, .. } = &mut self {
            *row = Some(number);
        }
        self
    }

    /// Names the file of an error in the input. One in writing the results is not that file's.
    pub(crate) fn in_input(self, path: &Path) -> Self {
        if matches!(self, Self::Input { .. }) { self.in_file(path) } else { self }
    }

    /// Names the file of an error that has none yet.
    pub(crate) fn in_file(self, path: &Path) -> Self {
        match self {
            Self::Input { file: None, row, problem } => {
                Self::Input { file: Some(path.to_owned()), row, problem }
            }
            Self::Output(source) => Self::io(path)(source),
            Self::ModelFile { file: None, problem } => {
                Self::ModelFile { file: Some(path.to_owned()), problem }
            }
            other => other,
        }
    }
}

fn place(file: Option<&Path>, row: Option<usize>) -> String {
    match (file, row) {
        (Some(file), Some(row)) => format!("{}, row {row}: ", file.display()),
        (Some(file), None) => format!("{}: ", file.display()),
        (None, Some(row)) => format!("row {row}: "),
        (None, None) => String::new(),
    }
}

/// The first few of a user's values, as a message shows them.
pub(crate) fn quoted_list(values: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 40;
    let shown: Vec<String> = values.iter().take(SHOWN).map(|value| quoted(value.as_ref())).collect();
    shown.join(", ") + if values.len() > SHOWN { ", …" } else { "" }
}

/// A user's value as a message shows it: quoted, escaped and cut short.
pub(crate) fn quoted(value: &str) -> String {
    match value.char_indices().nth(60) {
        Some((end, _)) => format!("{:?}…", &value[..end]),
        None => format!("{value:?}"),
    }
}
