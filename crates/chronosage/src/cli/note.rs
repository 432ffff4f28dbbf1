//! Lines for the person at the terminal.

use std::io::{self, Write};

use crate::tables::printable;

/// A line on standard error, which may be closed.
pub fn note(line: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "{}", printable(&line.to_string()));
}
