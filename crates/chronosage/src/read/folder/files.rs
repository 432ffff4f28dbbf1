//! The files of a folder, on a disk or in a zip archive.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::error::{Error, Result};
use crate::read::input::Input;
use crate::read::source::{Archive, Content, unreadable};
use crate::strings::natural_order;

pub struct Entry {
    /// Within an archive, only for messages.
    pub path: PathBuf,
    /// From the folder down, with `/` between its parts.
    pub name: String,
    pub bytes: u64,
    /// Its place in the archive.
    index: usize,
}

impl Entry {
    pub fn file_name(&self) -> &str {
        self.name.rsplit('/').next().unwrap_or("")
    }

    fn on_disk(path: PathBuf, folder: &Path) -> Self {
        let name = path.strip_prefix(folder).unwrap_or(&path).to_string_lossy().replace('\\', "/");
        Self { name, bytes: path.metadata().map_or(0, |file| file.len()), path, index: 0 }
    }

    /// The first of its folders that is a program's own, such as Spark's `_temporary`.
    fn working_folder(&self) -> Option<&str> {
        self.name
            .rsplit_once('/')?
            .0
            .split('/')
            .find(|folder| folder.starts_with('_') && !folder.contains('='))
    }
}

pub struct Folder {
    pub path: PathBuf,
    /// In natural order, without hidden ones.
    pub entries: Vec<Entry>,
    /// Working folders that were left out.
    pub skipped: Vec<String>,
    archive: Option<Archive>,
}

pub fn without_ending(name: &str) -> &str {
    name.trim_end_matches(".gz").rsplit_once('.').map_or(name, |parts| parts.0)
}

fn is_hidden(name: &str) -> bool {
    name.starts_with('.') && name != "." && name != ".." || name.starts_with("~$") || name == "__MACOSX"
}

impl Folder {
    pub fn on_disk(path: &Path) -> Result<Self> {
        let is_shown = |entry: &walkdir::DirEntry| {
            entry.depth() == 0 || !is_hidden(&entry.file_name().to_string_lossy())
        };
        let mut entries = Vec::new();
        for entry in WalkDir::new(path).follow_links(true).into_iter().filter_entry(is_shown) {
            let entry = entry.map_err(|cause| Error::io(path)(cause.into()))?;
            if entry.file_type().is_file() {
                entries.push(Entry::on_disk(entry.into_path(), path));
            }
        }
        Self::new(path, entries, None)
    }

    pub fn in_archive(path: &Path, archive: Archive) -> Result<Self> {
        let mut entries = Vec::new();
        for index in 0..archive.len() {
            let entry = archive.by_index_data(index).map_err(|cause| unreadable(cause).in_file(path))?;
            let name = entry.name().map_err(|cause| unreadable(cause).in_file(path))?.replace('\\', "/");
            if !name.ends_with('/') && !name.split('/').any(is_hidden) {
                entries.push(Entry {
                    path: path.join(name.trim_start_matches('/')),
                    name,
                    bytes: entry.size(),
                    index,
                });
            }
        }
        // A folder that was zipped whole gives what the folder would.
        let top = entries.first().and_then(|entry| Some(entry.name.split_inclusive('/').next()?.to_owned()));
        let top =
            top.filter(|top| top.ends_with('/') && entries.iter().all(|entry| entry.name.starts_with(top)));
        let top = top.unwrap_or_default();
        entries.iter_mut().for_each(|entry| entry.name.replace_range(..top.len(), ""));
        Self::new(
            &if top.is_empty() { path.to_owned() } else { path.join(top.trim_matches('/')) },
            entries,
            Some(archive),
        )
    }

    /// In the order given, under the folder that they share.
    pub fn of_files(paths: &[PathBuf]) -> Self {
        let is_shared = |folder: &&Path| paths.iter().all(|path| path.starts_with(folder));
        let shared = paths
            .first()
            .and_then(|first| first.ancestors().skip(1).find(is_shared))
            .unwrap_or(Path::new(""));
        let entries = paths.iter().map(|path| Entry::on_disk(path.clone(), shared)).collect();
        Self { path: shared.to_owned(), entries, skipped: Vec::new(), archive: None }
    }

    fn new(path: &Path, mut entries: Vec<Entry>, archive: Option<Archive>) -> Result<Self> {
        let mut skipped: Vec<String> =
            entries.iter().filter_map(Entry::working_folder).map(String::from).collect();
        skipped.sort_unstable();
        skipped.dedup();
        if skipped.iter().any(|folder| folder == "_delta_log") {
            let problem =
                "this is a Delta table, whose files may hold rows that were deleted; export it as Parquet";
            return Err(Error::input(problem).in_file(path));
        }
        // A site's `_posts` may be all that there is.
        if entries.iter().all(|entry| entry.working_folder().is_some_and(|folder| folder != "_temporary")) {
            skipped.clear();
        } else {
            entries.retain(|entry| entry.working_folder().is_none());
        }
        entries.sort_by(|left, right| {
            let orders = left
                .name
                .split('/')
                .zip(right.name.split('/'))
                .map(|(left, right)| natural_order(left, right));
            orders.into_iter().find(|order| order.is_ne()).unwrap_or(left.name.len().cmp(&right.name.len()))
        });
        Ok(Self { path: path.to_owned(), entries, skipped, archive })
    }

    pub fn is_on_disk(&self) -> bool {
        self.archive.is_none()
    }

    pub fn open(&mut self, entry: usize, input: &Input) -> Result<Content<'_>> {
        let Entry { path, index, .. } = &self.entries[entry];
        let encoding = input.encoding.as_deref();
        let Some(archive) = &mut self.archive else { return Content::open(path, encoding) };
        let file = archive.by_index(*index).map_err(|cause| unreadable(cause).in_file(path))?;
        match Content::read(path, Box::new(file), encoding)? {
            Content::Archive(_) => {
                Err(Error::input("this is an archive within an archive; unpack it first").in_file(path))
            }
            content => Ok(content),
        }
    }
}
