//! What each file of a folder is.

use std::path::Path;

use super::files::{Entry, Folder, without_ending};
use crate::output::FileKind;
use crate::read::format::Format;
use crate::read::input::Input;
use crate::read::source::{Content, ending};

pub const DOCUMENTS: [&str; 5] = ["txt", "text", "md", "html", "htm"];
const TABLES: [&str; 14] = [
    "csv", "tsv", "tab", "jsonl", "ndjson", "json", "parquet", "xlsx", "xlsm", "xls", "ods", "ris", "nbib",
    "ciw",
];
/// Files that describe a data set and are no part of it.
const SIDE_FILES: [&str; 8] = [
    "readme",
    "license",
    "licence",
    "dataset_info",
    "dataset_infos",
    "dataset_dict",
    "datapackage",
    "croissant",
];
/// If none of this many text files is a table, the others are not opened twice to find out.
const PROBED_FILES: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Document,
    Table,
    Metadata,
    Archive,
    /// Written by this program, or about the data.
    Aside,
    Other,
}

impl Role {
    pub fn by_name(entry: &Entry) -> Self {
        let stem = without_ending(entry.file_name()).to_lowercase();
        match &*ending(&entry.path) {
            _ if SIDE_FILES.contains(&&*stem) => Self::Aside,
            ending if TABLES.contains(&ending) && stem == "metadata" => Self::Metadata,
            // Such as Spark's `_committed_1.json`.
            ending if TABLES.contains(&ending) && stem.starts_with('_') => Self::Aside,
            ending if TABLES.contains(&ending) => Self::Table,
            ending if DOCUMENTS.contains(&ending) => Self::Document,
            "zip" => Self::Archive,
            // Spark writes `part-00000` without an extension too.
            "" if stem.starts_with("part-") => Self::Table,
            _ => Self::Other,
        }
    }
}

/// Whether a file is named as a report or a table of results would be.
pub fn could_be_ours(path: &Path) -> bool {
    matches!(&*ending(path), "html" | "htm" | "csv" | "json")
}

/// Names mislead: a table may be called .txt, and a page may be our own report.
pub fn roles(folder: &mut Folder, input: &Input) -> Vec<Role> {
    let mut roles: Vec<Role> = folder.entries.iter().map(Role::by_name).collect();
    let may_be_ours: Vec<bool> = folder.entries.iter().map(|entry| could_be_ours(&entry.path)).collect();
    // Slack lists its users and channels above the folders that have the messages.
    let is_at_top = |name: &str| folder.entries.iter().any(|entry| entry.name == name);
    if is_at_top("users.json") && is_at_top("channels.json") {
        let at_top = roles.iter_mut().zip(&folder.entries).filter(|(_, entry)| !entry.name.contains('/'));
        at_top.for_each(|(role, _)| *role = Role::Aside);
    }
    let mut look_at = |index: usize, role: Role| match folder.open(index, input) {
        Ok(Content::Text(source)) if FileKind::of(&source.sample).is_some() => Role::Aside,
        Ok(Content::Text(source)) if role == Role::Document && Format::is_plainly_a_table(&source, input) => {
            Role::Table
        }
        _ => role,
    };
    let documents: Vec<usize> = (0..roles.len()).filter(|&index| roles[index] == Role::Document).collect();
    let mut probed = documents.iter().step_by(documents.len().div_ceil(PROBED_FILES).max(1));
    let has_tables = probed.any(|&index| look_at(index, Role::Document) == Role::Table);
    for (index, role) in roles.iter_mut().enumerate() {
        let is_in_doubt = *role == Role::Document && (has_tables || documents.len() <= PROBED_FILES);
        if matches!(role, Role::Document | Role::Table) && (may_be_ours[index] || is_in_doubt) {
            *role = look_at(index, *role);
        }
    }
    roles
}
