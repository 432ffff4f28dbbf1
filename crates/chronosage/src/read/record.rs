//! The rows that every format yields.

/// The longest record, in bytes. A long novel has three million.
pub const MAX_RECORD_BYTES: usize = 64 << 20;

pub fn too_long() -> String {
    format!(
        "the record is longer than the limit of {} MB; look for an unclosed quotation mark, or cut the text into parts",
        MAX_RECORD_BYTES >> 20
    )
}

/// One row of input. An empty field is a missing one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Record<'a> {
    /// The document.
    pub text: &'a str,
    /// Its date as written, or its period's label.
    pub date: &'a str,
    /// What the user calls this row.
    pub id: &'a str,
    /// The source that it shares with other rows.
    pub group: &'a str,
    /// Its class, if known.
    pub label: &'a str,
}

/// A further column of records in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Column<'a> {
    /// What [`crate::Corpus::column`] finds it by.
    pub name: &'a str,
    /// One for each record.
    pub cells: &'a [&'a str],
}
