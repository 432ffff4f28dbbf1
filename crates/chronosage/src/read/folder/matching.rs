//! Which row of a table is about which text file.

use foldhash::HashMap;

use super::files::without_ending;
use crate::error::{Error, Result, quoted};
use crate::read::metadata::Metadata;

/// Each file's row of the table, which may call it by its path or its name, with or without the extension.
pub fn rows(names: &[String], metadata: &Metadata) -> Result<Vec<Option<usize>>> {
    let mut files: HashMap<String, Vec<usize>> = HashMap::default();
    for (file, path) in names.iter().map(|name| name.to_lowercase()).enumerate() {
        let name = path.rsplit('/').next().unwrap_or(&path);
        let mut spellings = [&path, name, without_ending(&path), without_ending(name)].to_vec();
        spellings.sort_unstable();
        spellings.dedup();
        spellings.into_iter().for_each(|spelling| files.entry(spelling.to_owned()).or_default().push(file));
    }
    let mut rows = vec![None; names.len()];
    for (row, written) in metadata.names().enumerate() {
        let name = written.to_lowercase().replace('\\', "/");
        let mut tails = std::iter::successors(Some(&name[..]), |name| Some(name.split_once('/')?.1));
        let problem = match tails.find_map(|tail| files.get(tail)).map(Vec::as_slice) {
            Some(&[file]) if rows[file].replace(row).is_none() => continue,
            Some([_]) => "is listed twice",
            Some(_) => "could be one of several; give its folder too",
            None if written.is_empty() => "has no name; the table needs a column such as \"file\"",
            None => "is not among the texts",
        };
        return Err(Error::input(format!("the file {} {problem}", quoted(written))).at_row(row + 1));
    }
    Ok(rows)
}
