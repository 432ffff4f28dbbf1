//! A folder or a zip archive: text files of one document each, or the parts of a table.

mod dates;
mod documents;
mod files;
mod matching;
mod partitions;
mod roles;

use std::path::{Path, PathBuf};

pub use self::files::Folder;
use self::files::{Entry, without_ending};
pub use self::partitions::partitions;
use self::roles::{DOCUMENTS, Role, could_be_ours, roles};
use super::input::Input;
use super::rows::{Place, Rows, folders_of};
use super::source::{Content, ending};
use super::{file, foreign};
use crate::error::{Error, Result, quoted_list};
use crate::output::FileKind;
use crate::strings::thousands;

/// Beside this many times as many text files, a table is about them, however large.
const TEXTS_OVER_TABLES: usize = 10;

/// The files that reading `path` could open.
pub fn sources(path: &Path) -> Vec<PathBuf> {
    if !path.is_dir() {
        return vec![path.to_owned()];
    }
    let is_read = |entry: &Entry| {
        !matches!(Role::by_name(entry), Role::Aside | Role::Other)
            && !(could_be_ours(&entry.path) && matches!(FileKind::at(&entry.path), Ok(Some(_))))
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

pub fn read_file_or_archive(content: Content, place: Place, rows: &mut Rows) -> Result<()> {
    let Content::Archive(archive) = content else { return file::read(content, place, rows) };
    let path = place.path.clone();
    rows.go_to(place);
    read(Folder::in_archive(&path, archive)?, rows).map_err(|error| error.in_input(&path))
}

pub fn read(mut folder: Folder, rows: &mut Rows) -> Result<()> {
    let roles = roles(&mut folder, rows.input);
    let is_given_metadata = |index: usize| Some(&folder.entries[index].path) == rows.input.metadata.as_ref();
    let with = |role: Role| -> Vec<usize> {
        (0..roles.len()).filter(|&index| roles[index] == role && !is_given_metadata(index)).collect()
    };
    let documents = with(Role::Document);
    let tables = with(Role::Table);
    let metadata = with(Role::Metadata);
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
    let is_left = |&index: &usize| {
        chosen.binary_search(&index).is_err() && roles[index] != Role::Metadata && !is_given_metadata(index)
    };
    let left: Vec<&Entry> = (0..roles.len()).filter(is_left).map(|index| &folder.entries[index]).collect();
    check_most_is_read(&folder, &chosen, &left)?;
    note_the_rest(&folder, &left, rows);
    if chosen.is_empty() {
        return refuse("the folder has no text files (.txt, .md, .html) and no tables");
    }
    if are_documents {
        return documents::read(&mut folder, &chosen, metadata.first().copied(), rows);
    }
    for &index in &chosen {
        let Entry { path, name, .. } = &folder.entries[index];
        let whole_name = format!("{}/{name}", folder.path.file_name().unwrap_or_default().to_string_lossy());
        let folders = folders_of(name).map(String::from).collect();
        let place = Place {
            path: path.clone(),
            constants: partitions(&whole_name),
            folders,
            is_part: chosen.len() > 1,
        };
        let input = rows.input;
        read_file_or_archive(folder.open(index, input)?, place, rows)?;
    }
    Ok(())
}

/// Refuses a folder that is mostly of a kind that is not read.
fn check_most_is_read(folder: &Folder, chosen: &[usize], left: &[&Entry]) -> Result<()> {
    let read: foldhash::HashSet<&str> =
        chosen.iter().map(|&index| without_ending(&folder.entries[index].name)).collect();
    // A PDF beside a text file of its name has been converted already.
    let is_lost =
        |entry: &&&Entry| !read.contains(without_ending(&entry.name)) && Role::by_name(entry) != Role::Aside;
    let refusal = |entry: &&Entry| Some(foreign::by_ending(&ending(&entry.path))?.in_file(&entry.path));
    // What lies beside the Arrow files of a saved data set only describes them.
    let has_arrow = left.iter().any(|entry| ending(&entry.path) == "arrow");
    let tolerated = if has_arrow { 0 } else { chosen.len() };
    left.iter().filter(is_lost).filter_map(refusal).nth(tolerated).map_or(Ok(()), Err)
}

fn note_the_rest(folder: &Folder, left: &[&Entry], rows: &mut Rows) {
    const SHOWN: usize = 3;
    // Spark's `_SUCCESS` is no news.
    let files = left.iter().filter(|entry| !entry.file_name().starts_with('_')).map(|entry| &entry.name);
    let names: Vec<&String> = files.chain(&folder.skipped).collect();
    if !names.is_empty() {
        let count = thousands(names.len() as u64);
        let first = quoted_list(&names[..names.len().min(SHOWN)]);
        rows.sink.note(format!("Not read: {count} other files or folders, such as {first}"));
    }
}
