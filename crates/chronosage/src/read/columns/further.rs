//! Columns that are found by name once the rows have been read. A file's path gives some.

use super::names::key;
use crate::error::{Error, quoted};

/// The column that says which of several files a row is from.
pub const FILE_COLUMN: &str = "file";

/// The columns that stand for so many levels of folders.
pub fn folder_names(levels: usize) -> impl Iterator<Item = String> {
    (1..=levels).map(|level| format!("folder{level}"))
}

pub fn is_of_a_path(name: &str) -> bool {
    let name = key(name);
    name == FILE_COLUMN || name.strip_prefix("folder").is_some_and(|depth| depth.parse::<usize>().is_ok())
}

/// By its exact name, in any letter case, or by the end of a dotted path.
pub fn find_column<'a, T>(columns: &'a [(String, T)], name: &str) -> Option<&'a T> {
    let tries: [&dyn Fn(&str) -> bool; 3] =
        [&|own| own == name, &|own| key(own) == key(name), &|own| name.ends_with(&format!(".{own}"))];
    tries.iter().find_map(|matches| columns.iter().find(|column| matches(&column.0))).map(|column| &column.1)
}

pub fn no_column(name: &str) -> Error {
    let cause = if is_of_a_path(name) {
        ", and the input has no such folders or files"
    } else {
        " beside these texts"
    };
    Error::input(format!("there is no column {}{cause}", quoted(name)))
}
