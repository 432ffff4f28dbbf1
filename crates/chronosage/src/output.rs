//! Which paths may be written, and writing so that a failed or interrupted run leaves the old file as it was.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::error::{Error, Result};

/// Enough of a file's start to hold any of the marks below.
const START_BYTES: u64 = 1024;
/// What a PDF or PNG figure names as its maker.
pub(crate) const MAKER: &str = "chronosage";
/// A PDF file says who made it near its end. One that is larger than this is no figure.
const PDF_BYTES: u64 = 1 << 26;
/// As many links in a row as Linux follows.
const MAX_LINKS: usize = 40;
/// The first columns of each table that the command writes, and what follows where those are too few to go by.
/// The names file is not among them: a user types into it, so it is never replaced.
const TABLE_STARTS: [&str; 26] = [
    "rank kind topic period",
    "rank what happened",
    "topic first last evidence",
    "topic word direction onset",
    "topic period row id",
    "topic rank word score",
    "topic share words",
    "topic period rank word",
    "topic period words count",
    "topic period share low",
    "topic word peak evidence",
    "topic word level evidence",
    "topic period distance low",
    "topic term estimate low",
    "topic word kind count",
    "topic other similarity words",
    "topic size pmi_median",
    "period documents tokens words",
    "period lists pmi_median",
    "word topic period rate",
    "row id period topic share",
    "model topics run metric",
    "model topics perplexity",
    "metric value pmi_median",
    "metric value metric value",
    "name value model",
];

/// What a file that this crate writes holds. A file is replaced only by one of its own kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum FileKind {
    /// A fitted model.
    Model,
    /// The state of a fit under way.
    Checkpoint,
    /// The report.
    Report,
    /// A figure: SVG, PDF or PNG.
    Figure,
    /// The word probabilities, for NumPy.
    Export,
    /// A table of results, in any format.
    Table,
}

impl FileKind {
    /// The kind of the file that starts with these bytes, if this crate wrote it.
    pub(crate) fn of(start: &[u8]) -> Option<Self> {
        let start = &start[..start.len().min(START_BYTES as usize)];
        let has = |mark: &str| memchr::memmem::find(start, mark.as_bytes()).is_some();
        match start {
            _ if start.starts_with(b"chronosage model") => Some(Self::Model),
            _ if start.starts_with(b"chronosage state") => Some(Self::Checkpoint),
            _ if start.starts_with(b"<!doctype html>") && has("'unsafe-inline'; img-src data:\">") => {
                Some(Self::Report)
            }
            _ if start.starts_with(b"<svg xmlns='") && has("viewBox='-4 ") => Some(Self::Figure),
            _ if start.starts_with(b"\x89PNG") && has(&format!("Software\0{MAKER}")) => Some(Self::Figure),
            _ if start.starts_with(b"PK") && has("vocabulary.npy") => Some(Self::Export),
            _ => is_table(&String::from_utf8_lossy(start)).then_some(Self::Table),
        }
    }

    pub(crate) fn at(path: &Path) -> Result<Option<Self>> {
        let mut start = Vec::new();
        let mut file = File::open(path).map_err(Error::io(path))?;
        (&mut file).take(START_BYTES).read_to_end(&mut start).map_err(Error::io(path))?;
        if !start.starts_with(b"%PDF") {
            return Ok(Self::of(&start));
        }
        file.take(PDF_BYTES).read_to_end(&mut start).map_err(Error::io(path))?;
        let mark = format!("<xmp:CreatorTool>{MAKER}<");
        Ok(memchr::memmem::find(&start, mark.as_bytes()).map(|_| Self::Figure))
    }

    fn name(self) -> &'static str {
        match self {
            Self::Model => "model",
            Self::Checkpoint => "checkpoint",
            Self::Report => "report",
            Self::Figure => "figure",
            Self::Export => "export",
            Self::Table => "table",
        }
    }

    /// Refuses a path that is one of a run's `inputs`, or that is read-only, or that holds
    /// another kind of file. Every write is checked so; call this to find out before a long run.
    pub fn check(self, path: &Path, inputs: &[PathBuf]) -> Result<()> {
        let refuse = |problem: &str| Err(Error::Setting(format!("{} {problem}", path.display())));
        match fs::metadata(path) {
            Ok(found) if found.is_dir() => return Err(Error::io(path)(io::ErrorKind::IsADirectory.into())),
            // Devices and pipes are written to, not replaced.
            Ok(found) if !found.is_file() => return Ok(()),
            Ok(_) if inputs.iter().any(|input| is_same_file(input, path)) => {
                return refuse("is an input of this command; write to another file");
            }
            Ok(found) if found.permissions().readonly() => {
                return refuse("is read-only; write to another file");
            }
            Ok(found) if found.len() > 0 && Self::at(path)? != Some(self) => {
                return refuse(&format!(
                    "exists and is not a chronosage {}, so it is not replaced; write to another file, or remove it first",
                    self.name()
                ));
            }
            _ => {}
        }
        temporary_beside(&destination(path)).map(drop).map_err(Error::io(path))
    }

    /// Checks each output of one run, and that no two are the same file.
    pub fn check_all(outputs: &[(Self, &Path)], inputs: &[PathBuf]) -> Result<()> {
        let mut taken = Vec::new();
        for &(kind, path) in outputs {
            let place = destination(path);
            let is_device = place.exists() && !place.is_file();
            if taken.contains(&place) && !is_device {
                let problem = format!("{} is named as two outputs; give each its own file", path.display());
                return Err(Error::Setting(problem));
            }
            kind.check(path, inputs)?;
            taken.push(place);
        }
        Ok(())
    }

    /// Writes a report or a figure. An existing file is replaced only by a complete one.
    pub fn save(self, path: &Path, text: &str) -> Result<()> {
        self.write(path, |out| Ok(out.write_all(text.as_bytes())?))
    }

    /// Writes through a temporary file beside `path`, which takes its place only when complete.
    pub(crate) fn write(
        self,
        path: &Path,
        write: impl FnOnce(&mut (dyn Write + Send)) -> Result<()>,
    ) -> Result<()> {
        self.check(path, &[])?;
        let fill = |file: &File| {
            let mut writer = BufWriter::with_capacity(1 << 16, file);
            write(&mut writer).map_err(|error| error.in_file(path))?;
            writer.flush().map_err(Error::io(path))
        };
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|file| !file.is_file()) {
            return fill(&File::create(path).map_err(Error::io(path))?);
        }
        let target = destination(path);
        let temporary = temporary_beside(&target).map_err(Error::io(path))?;
        if let Some(existing) = existing {
            temporary.as_file().set_permissions(existing.permissions()).map_err(Error::io(path))?;
        }
        fill(temporary.as_file())?;
        temporary.as_file().sync_data().map_err(Error::io(path))?;
        temporary.persist(target).map(drop).map_err(|failure| Error::io(path)(failure.error))
    }
}

fn is_table(start: &str) -> bool {
    let is_info = start.starts_with("{\n  \"model\": ") && start.contains("\n  \"documents\": ");
    let is_empty_list = start == "[\n]\n";
    // In JSON a column's name is what stands before each `":`.
    let names: Vec<&str> = match start.strip_prefix("[\n{") {
        Some(object) => object.split("\":").filter_map(|part| part.rsplit('"').next()).collect(),
        None => start.split([' ', ',', '\r', '\n', '(', ')']).filter(|name| !name.is_empty()).collect(),
    };
    let header = names.join(" ") + " ";
    let starts_header = |known: &&str| header.strip_prefix(known).is_some_and(|rest| rest.starts_with(' '));
    is_info || is_empty_list || TABLE_STARTS.iter().any(starts_header)
}

/// Standard input may be the file too, through the shell. A pipe must not be opened.
fn is_same_file(input: &Path, output: &Path) -> bool {
    let input = if input == Path::new("-") { Path::new("/dev/stdin") } else { input };
    input.is_file() && same_file::is_same_file(input, output).unwrap_or(false)
}

/// Where a path leads, in one spelling, whether or not the file is there yet.
fn destination(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(folder_of(link).join(link.read_link().ok()?));
    let end = std::iter::successors(Some(path.to_owned()), follow).take(MAX_LINKS).last().unwrap_or_default();
    match (folder_of(&end).canonicalize(), end.file_name()) {
        (Ok(folder), Some(name)) => folder.join(name),
        _ => end,
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn temporary_beside(path: &Path) -> io::Result<tempfile::NamedTempFile> {
    // Opened here to get the permissions of any new file, and errors that don't name the temporary one.
    tempfile::Builder::new().prefix(".chronosage-").make_in(folder_of(path), |path| File::create_new(path))
}
