//! Writing a file so that a failed or interrupted run leaves the old one as it was.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use crate::error::{Error, Result};

/// Writes through a temporary file beside `path`, which takes its place only when complete.
pub fn write_file(path: &Path, write: impl FnOnce(&mut (dyn Write + Send)) -> Result<()>) -> Result<()> {
    let fill = |file: &File| {
        let mut writer = BufWriter::with_capacity(1 << 16, file);
        write(&mut writer).map_err(|error| error.in_file(path))?;
        writer.flush().map_err(Error::io(path))
    };
    let existing = fs::metadata(path).ok();
    // Devices and pipes cannot be replaced.
    if existing.as_ref().is_some_and(|file| !file.is_file()) {
        return fill(&File::create(path).map_err(Error::io(path))?);
    }
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let temporary = temporary_beside(&target).map_err(Error::io(path))?;
    if let Some(existing) = existing {
        temporary.as_file().set_permissions(existing.permissions()).map_err(Error::io(path))?;
    }
    fill(temporary.as_file())?;
    temporary.as_file().sync_data().map_err(Error::io(path))?;
    temporary.persist(target).map(drop).map_err(|failure| Error::io(path)(failure.error))
}

pub fn write_text(path: &Path, text: &str) -> Result<()> {
    write_file(path, |out| Ok(out.write_all(text.as_bytes())?))
}

/// Finds out before a long run whether `path` can be written, and that it is none of the run's inputs.
#[cfg(feature = "cli")]
pub fn check_writable<'a>(path: &Path, inputs: impl IntoIterator<Item = &'a Path>) -> Result<()> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(fs::Metadata::is_dir) {
        return Err(Error::io(path)(io::ErrorKind::IsADirectory.into()));
    }
    if existing.is_some_and(|file| !file.is_file()) {
        return Ok(());
    }
    // Standard input may be the file too, through the shell.
    let is_target = |input: &Path| {
        same_file::is_same_file(if input == Path::new("-") { Path::new("/dev/stdin") } else { input }, path)
    };
    if path.exists()
        && inputs
            .into_iter()
            .filter(|input| input.is_file() || !input.exists())
            .any(|input| is_target(input).unwrap_or(false))
    {
        return Err(Error::Setting(format!(
            "{} is an input of this command; write to another file",
            path.display()
        )));
    }
    temporary_beside(path).map(drop).map_err(Error::io(path))
}

fn temporary_beside(path: &Path) -> io::Result<tempfile::NamedTempFile> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Opened here to get the permissions of any new file, and errors that don't name the temporary one.
    tempfile::Builder::new().prefix(".chronosage-").make_in(folder, |path| File::create_new(path))
}
