//! A folder or a zip archive: text files of one document each, or the parts of a table.

mod dates;
mod files;
mod matching;

use std::path::{Path, PathBuf};

use self::files::Entry;
pub use self::files::{Archive, Folder, Seekable, unreadable};
use super::batch::Picked;
use super::columns::Dates;
use super::metadata::Metadata;
use super::rows::{Place, Rows};
use super::source::{Content, ending};
use super::{Format, Input, Needs, Record, foreign};
use crate::error::{Error, Result, quoted, quoted_list};
use crate::output::FileKind;
use crate::strings::thousands;

const DOCUMENTS: [&str; 5] = ["txt", "text", "md", "html", "htm"];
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
/// Beside this many times as many text files, a table is about them, however large.
const TEXTS_OVER_TABLES: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Document,
    Table,
    Metadata,
    Archive,
    /// Written by this program, or about the data.
    Aside,
    Other,
}

impl Role {
    fn by_name(entry: &Entry) -> Self {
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

fn without_ending(name: &str) -> &str {
    name.trim_end_matches(".gz").rsplit_once('.').map_or(name, |parts| parts.0)
}

/// The files that reading `path` could open.
pub fn sources(path: &Path) -> Vec<PathBuf> {
    if !path.is_dir() {
        return vec![path.to_owned()];
    }
    let is_read = |entry: &Entry| {
        !matches!(Role::by_name(entry), Role::Aside | Role::Other)
            && !matches!(FileKind::at(&entry.path), Ok(Some(_)))
    };
    let entries = Folder::on_disk(path).map_or_default(|folder| folder.entries);
    entries.into_iter().filter(is_read).map(|entry| entry.path).collect()
}

/// Files named one by one, if they are documents. A table may be named .txt too.
pub fn as_documents(paths: &[PathBuf], input: &Input) -> Option<Folder> {
    let is_named_so = |path: &PathBuf| DOCUMENTS.contains(&&*ending(path)) && path.is_file();
    let could_be = paths.len() > 1 && !input.lines && paths.iter().all(is_named_so);
    let mut folder = could_be.then(|| Folder::of_files(paths))?;
    roles(&mut folder, input).contains(&Role::Document).then_some(folder)
}

/// What each file is. Names mislead: a table may be called .txt, and a page may be our own report.
fn roles(folder: &mut Folder, input: &Input) -> Vec<Role> {
    let mut roles: Vec<Role> = folder.entries.iter().map(Role::by_name).collect();
    let endings: Vec<String> = folder.entries.iter().map(|entry| ending(&entry.path)).collect();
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
        let could_be_ours = matches!(&*endings[index], "html" | "htm" | "csv" | "json");
        let is_in_doubt = *role == Role::Document && (has_tables || documents.len() <= PROBED_FILES);
        if matches!(role, Role::Document | Role::Table) && (could_be_ours || is_in_doubt) {
            *role = look_at(index, *role);
        }
    }
    roles
}

pub fn read(mut folder: Folder, rows: &mut Rows) -> Result<()> {
    let roles = roles(&mut folder, rows.input);
    let is_given_metadata = |index: usize| Some(&folder.entries[index].path) == rows.input.metadata.as_ref();
    let with = |role: Role| -> Vec<usize> {
        (0..roles.len()).filter(|&index| roles[index] == role && !is_given_metadata(index)).collect()
    };
    let (documents, tables, metadata) = (with(Role::Document), with(Role::Table), with(Role::Metadata));
    let bytes = |files: &[usize]| files.iter().map(|&index| folder.entries[index].bytes).sum::<u64>();
    let has_metadata = !metadata.is_empty() || rows.input.metadata.is_some();
    let are_documents_meant = has_metadata
        || documents.len() > TEXTS_OVER_TABLES * tables.len()
        || documents.len() > tables.len() && bytes(&documents) > bytes(&tables);
    let refuse = |problem: &str| Err(Error::input(problem).in_file(&folder.path));
    let (chosen, are_documents) = match (documents.len(), tables.len()) {
        (0, 0) if folder.is_on_disk() => (with(Role::Archive), false),
        (0, _) => (tables, false),
        _ if are_documents_meant => (documents, !rows.input.lines),
        _ => return refuse("the folder has both text files and tables; name the files to read"),
    };
    check_the_rest(&folder, &roles, &chosen, rows)?;
    if chosen.is_empty() {
        return refuse("the folder has no text files (.txt, .md, .html) and no tables");
    }
    if are_documents {
        return read_documents(&mut folder, &chosen, metadata.first().copied(), rows);
    }
    for &index in &chosen {
        let Entry { path, name, .. } = &folder.entries[index];
        let whole_name = format!("{}/{name}", folder.path.file_name().unwrap_or_default().to_string_lossy());
        let place =
            Place { path: path.clone(), constants: partitions(&whole_name), is_part: chosen.len() > 1 };
        let input = rows.input;
        super::read_file(folder.open(index, input)?, place, rows)?;
    }
    Ok(())
}

/// Refuses a folder that is mostly of a kind that is not read, and else says what is left out.
fn check_the_rest(folder: &Folder, roles: &[Role], chosen: &[usize], rows: &mut Rows) -> Result<()> {
    let stem = |index: usize| without_ending(&folder.entries[index].name);
    let read: foldhash::HashSet<&str> = chosen.iter().map(|&index| stem(index)).collect();
    let is_left = |&index: &usize| chosen.binary_search(&index).is_err() && roles[index] != Role::Metadata;
    let left: Vec<&Entry> = (0..roles.len()).filter(is_left).map(|index| &folder.entries[index]).collect();
    // A PDF beside a text file of its name has been converted already.
    let unconverted = left
        .iter()
        .filter(|entry| !read.contains(without_ending(&entry.name)) && Role::by_name(entry) != Role::Aside);
    let refusal = |entry: &&Entry| Some(foreign::by_ending(&ending(&entry.path))?.in_file(&entry.path));
    let mut refusals: Vec<Error> = unconverted.filter_map(refusal).take(chosen.len() + 1).collect();
    let is_arrow = |entry: &&Entry| ending(&entry.path) == "arrow";
    if refusals.len() > chosen.len() || !refusals.is_empty() && left.iter().any(is_arrow) {
        return Err(refusals.swap_remove(0));
    }
    let is_given = |entry: &&&Entry| {
        Some(&entry.path) != rows.input.metadata.as_ref() && !entry.file_name().starts_with('_')
    };
    let names: Vec<&str> = left
        .iter()
        .filter(is_given)
        .map(|entry| &entry.name[..])
        .chain(folder.skipped.iter().map(String::as_str))
        .collect();
    if !names.is_empty() {
        let count = thousands(names.len() as u64);
        rows.sink.note(format!(
            "Not read: {count} other files or folders, such as {}",
            quoted_list(&names[..names.len().min(3)])
        ));
    }
    Ok(())
}

/// The columns that folders such as `year=1987/month=3` stand for, and the date that those make together.
pub fn partitions(path: &str) -> Vec<(String, String)> {
    let decode = |written: &str| match written {
        "__HIVE_DEFAULT_PARTITION__" => String::new(),
        _ => percent_encoding::percent_decode_str(written).decode_utf8_lossy().into_owned(),
    };
    let folders = path.rsplit_once('/').map_or("", |parts| parts.0).split('/');
    let mut columns: Vec<(String, String)> = folders
        .filter_map(|folder| folder.split_once('='))
        .map(|(name, value)| (decode(name), decode(value)))
        .collect();
    let find = |unit: &str| columns.iter().find(|column| column.0.eq_ignore_ascii_case(unit)).cloned();
    let (names, values): (Vec<String>, Vec<String>) =
        ["year", "month", "day"].into_iter().map_while(find).unzip();
    if names.len() > 1 {
        let known: Vec<String> =
            values.iter().take_while(|value| !value.is_empty()).map(|value| format!("{value:0>2}")).collect();
        columns.push((names.join("-"), known.join("-")));
    }
    columns
}

fn read_documents(
    folder: &mut Folder,
    documents: &[usize],
    table: Option<usize>,
    rows: &mut Rows,
) -> Result<()> {
    let names: Vec<String> = documents.iter().map(|&index| folder.entries[index].name.clone()).collect();
    let input = rows.input;
    let is_dated = rows.needs.dates == Dates::Required;
    let needs = Needs { dates: if is_dated { Dates::Wanted } else { rows.needs.dates }, ..rows.needs };
    let metadata = match (&input.metadata, table) {
        (Some(path), _) => Some(Metadata::read(path, input, needs)?),
        (None, Some(index)) => {
            let path = folder.entries[index].path.clone();
            Some(Metadata::of(folder.open(index, input)?, &path, input, needs)?)
        }
        (None, None) => None,
    };
    let in_folder = |error: Error| error.in_file(&folder.path);
    if metadata.is_none()
        && [&input.date, &input.id, &input.group, &input.label].iter().any(|column| column.is_some())
    {
        return Err(in_folder(Error::input(
            "text files have no columns; give a table of them with --metadata",
        )));
    }
    let metadata = metadata.unwrap_or_default();
    let table_rows = matching::rows(&names, &metadata).map_err(|error| error.in_file(&metadata.path))?;
    // A table with no date column leaves the dates to the names.
    let dates = match dates::in_names(&names, &folder.path, input.date_format.is_some()) {
        _ if metadata.has_dates() => Vec::new(),
        Ok(dates) if is_dated && dates.iter().all(String::is_empty) => {
            return Err(in_folder(undated("no file or folder has a date in its name")));
        }
        Ok(dates) => dates,
        Err(doubt) if is_dated => {
            return Err(in_folder(undated(&format!(
                "the numbers in names such as {} may or may not be years (--date-format %Y says that the first is)",
                quoted(doubt)
            ))));
        }
        Err(_) => Vec::new(),
    };
    let source = match &metadata.columns[..] {
        "" if dates.iter().all(String::is_empty) => "undated",
        "" => "dated by name",
        columns => columns,
    };
    rows.sink.start_table(&format!("text files, {source}"), Picked::default())?;
    for (at, &index) in documents.iter().enumerate() {
        let path = folder.entries[index].path.clone();
        let text = folder.open(index, input)?.into_source(&path)?.text()?;
        let bare = Record { text: &text, ..Record::default() };
        let mut record = table_rows[at].map_or(bare, |row| metadata.record(row, &text));
        record.id = if record.id.is_empty() { &names[at] } else { record.id };
        record.date = dates.get(at).map_or(record.date, |date| date);
        rows.sink.start_file(&path);
        rows.sink.take(record)?;
    }
    Ok(())
}

fn undated(cause: &str) -> Error {
    Error::input(format!("{cause}; give a table of dates with --metadata, or use --model sage"))
}
