//! Text files, one document each, dated by their names, their folders or a table.

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use walkdir::WalkDir;

use super::columns::Dates;
use super::date::{Days, Written, runs};
use super::metadata::Metadata;
use super::source::{Source, ending};
use super::{Input, Reader, Record, bag_of_words, delimited};
use crate::error::{Error, Result, quoted};
use crate::strings::natural_order;

const DOCUMENTS: [&str; 5] = ["txt", "text", "md", "html", "htm"];
const TABLES: [&str; 9] = ["csv", "tsv", "jsonl", "ndjson", "json", "parquet", "xlsx", "xls", "ods"];
/// Other four-digit numbers in a name are not years.
const YEARS: std::ops::Range<i16> = 1000..2100;

fn has_ending(path: &Path, endings: &[&str]) -> bool {
    endings.contains(&&*ending(path))
}

/// The files in and below a folder that can be read, in natural order. Hidden ones are passed over.
fn files(folder: &Path) -> Result<Vec<PathBuf>> {
    let name = |entry: &walkdir::DirEntry| entry.file_name().to_string_lossy().into_owned();
    let walk = WalkDir::new(folder).follow_links(true).sort_by(move |a, b| natural_order(&name(a), &name(b)));
    let mut files = Vec::new();
    let is_hidden = |name: &str| name.starts_with('.') || name.starts_with("~$") || name == "__MACOSX";
    for entry in walk.into_iter().filter_entry(|entry| entry.depth() == 0 || !is_hidden(&name(entry))) {
        let entry = entry.map_err(|cause| Error::io(folder)(cause.into()))?;
        if entry.file_type().is_file() {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

/// The files that reading `path` would open.
pub fn sources(path: &Path) -> Vec<PathBuf> {
    let is_read = |file: &PathBuf| has_ending(file, &DOCUMENTS) || has_ending(file, &TABLES);
    if path.is_dir() {
        files(path).unwrap_or_default().into_iter().filter(is_read).collect()
    } else {
        vec![path.to_owned()]
    }
}

/// Whether files named one by one are documents. A table may be named .txt too.
pub fn are_documents(paths: &[PathBuf], input: &Input) -> bool {
    let is_prose = |path: &PathBuf| {
        Source::open(path, input.encoding.as_deref()).is_ok_and(|Source { sample, .. }| {
            !(sample.starts_with(b"{")
                || bag_of_words::is_one(&sample)
                || delimited::has_header(&sample, input))
        })
    };
    let named_so = paths.len() > 1 && paths.iter().all(|path| has_ending(path, &DOCUMENTS) && path.is_file());
    named_so && !input.lines && paths.iter().take(3).any(is_prose)
}

impl Reader<'_> {
    pub(super) fn folder(&mut self, folder: &Path) -> Result<()> {
        let files = files(folder)?;
        let is_metadata =
            |file: &&PathBuf| file.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("metadata"));
        let metadata = self.input.metadata.as_ref().or(files.iter().find(is_metadata));
        let is_note = |file: &Path| file.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("readme"));
        let with = |endings: &'static [&str]| {
            files
                .iter()
                .filter(move |file| has_ending(file, endings) && Some(*file) != metadata && !is_note(file))
        };
        match (with(&DOCUMENTS).count(), with(&TABLES).count()) {
            (0, 0) => {
                Err(Error::input("the folder has no text files (.txt, .md, .html) and no tables")
                    .in_file(folder))
            }
            (0, _) => with(&TABLES).try_for_each(|file| self.file(file)),
            (texts, tables) if texts <= tables && metadata.is_none() => {
                Err(Error::input("the folder has both text files and tables; name the files to read")
                    .in_file(folder))
            }
            _ if self.input.lines => with(&DOCUMENTS).try_for_each(|file| self.file(file)),
            (texts, _) => {
                let left_out =
                    files.len() - texts - usize::from(files.iter().any(|file| Some(file) == metadata));
                let aside =
                    if left_out > 0 { format!("; {left_out} other files not read") } else { String::new() };
                self.texts(&with(&DOCUMENTS).cloned().collect::<Vec<_>>(), folder, metadata, &aside)
            }
        }
    }

    pub(super) fn documents(&mut self, paths: &[PathBuf]) -> Result<()> {
        let shared =
            paths[0].ancestors().skip(1).find(|folder| paths.iter().all(|path| path.starts_with(folder)));
        self.texts(paths, shared.unwrap_or(Path::new("")), self.input.metadata.as_ref(), "")
    }

    fn texts(
        &mut self,
        paths: &[PathBuf],
        folder: &Path,
        table: Option<&PathBuf>,
        aside: &str,
    ) -> Result<()> {
        let name =
            |path: &PathBuf| path.strip_prefix(folder).unwrap_or(path).to_string_lossy().replace('\\', "/");
        let names: Vec<String> = paths.iter().map(name).collect();
        let dates = dates_in_names(&names, folder);
        let Input { date, id, group, label, .. } = self.input;
        let (metadata, rows) = match table {
            Some(table) => {
                let dates =
                    if self.needs.dates == Dates::Required { Dates::Wanted } else { self.needs.dates };
                let metadata = Metadata::read(table, self.input, super::Needs { dates, ..self.needs })?;
                let rows = match_rows(&names, &metadata).map_err(|error| error.in_file(table))?;
                (metadata, rows)
            }
            None if [date, id, group, label].iter().any(|column| column.is_some()) => {
                return Err(Error::input("text files have no columns; give a table of them with --metadata")
                    .in_file(folder));
            }
            None if self.needs.dates == Dates::Required && dates.iter().all(String::is_empty) => {
                let problem = "no file or folder has a date in its name; give a table of dates with --metadata, or use --model sage";
                return Err(Error::input(problem).in_file(folder));
            }
            None => (Metadata::default(), vec![None; names.len()]),
        };
        let described = format!(
            "text files, {}{aside}",
            if table.is_some() { &metadata.columns } else { "dated by name" }
        );
        for (((path, name), date), row) in paths.iter().zip(&names).zip(&dates).zip(rows) {
            let text = Source::open(path, self.input.encoding.as_deref())?.text()?;
            let mut record =
                row.map_or(Record { text: &text, ..Record::default() }, |row| metadata.record(row, &text));
            record.id = if record.id.is_empty() { name } else { record.id };
            // A table with no date column leaves the dates to the names.
            record.date = if metadata.columns.contains("date \"") { record.date } else { date };
            self.sink.start(path, &described);
            self.sink.take(record)?;
        }
        Ok(())
    }
}

/// Each file's row of the table, which may call it by its path or its name, with or without the extension.
fn match_rows(names: &[String], metadata: &Metadata) -> Result<Vec<Option<usize>>> {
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

fn without_ending(name: &str) -> &str {
    name.trim_end_matches(".gz").rsplit_once('.').map_or(name, |parts| parts.0)
}

/// The date in each file's name, or else in its folders', as written.
fn dates_in_names(names: &[String], folder: &Path) -> Vec<String> {
    let stem = |name: &'_ String| without_ending(name.rsplit('/').next().unwrap_or(name)).to_owned();
    // Files numbered from 0001 would pass for years from the thousandth on.
    let is_serial = |run: &str| {
        (3..=4).contains(&run.len()) && run.parse().is_ok_and(|number: i16| !YEARS.contains(&number))
    };
    let numbered =
        names.iter().map(stem).any(|stem| find_date(&stem, 1).is_none() && runs(&stem).any(is_serial));
    let own =
        folder.file_name().map(|name| name.to_string_lossy()).filter(|name| Days::parse(name).is_some());
    let date = |name: &String| {
        let (stem, folders) = (stem(name), name.rsplit_once('/').map_or("", |parts| parts.0));
        let path = format!("{}/{folders}", own.as_deref().unwrap_or(""));
        let is_day = stem.len() == 2 && runs(&path).count() == 2;
        let in_folders = || find_date(&if is_day { format!("{path}/{stem}") } else { path.clone() }, 1);
        find_date(&stem, 2).or_else(in_folders).or_else(|| find_date(&stem, 1).filter(|_| !numbered))
    };
    names.iter().map(|name| date(name).unwrap_or_default()).collect()
}

/// The fullest date with at least this many parts among a name's numbers and words.
fn find_date(name: &str, least: usize) -> Option<String> {
    let runs: Vec<&str> = runs(name).collect();
    let is_year = |run: &&str| run.len() == 4 && run.parse().is_ok_and(|year| YEARS.contains(&year));
    let is_date = |written: &String| matches!(Written::new(written), Written::Days(_) | Written::Either(_));
    let compact =
        |run: &&str| Days::parse(run).filter(|days| run.len() == 8 && YEARS.contains(&days.first.year()));
    // A single digit beside a year is more often a serial number than a month.
    let is_plausible = |parts: &&[&str]| {
        parts.iter().any(is_year) && (parts.len() == 3 || parts.iter().all(|part| part.len() > 1))
    };
    let mut joined = [3, 2]
        .into_iter()
        .flat_map(|parts| runs.windows(parts))
        .filter(is_plausible)
        .map(|parts| parts.join("-"));
    let year = || runs.iter().copied().find(is_year).filter(|_| least == 1).map(String::from);
    runs.iter()
        .find_map(compact)
        .map(|days| days.first.to_string())
        .or_else(|| joined.find(is_date))
        .or_else(year)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn dates(names: &[&str]) -> Vec<String> {
        dates_in_names(&names.iter().map(|&name| name.into()).collect::<Vec<_>>(), Path::new("texts"))
    }

    #[test]
    fn names_and_folders_give_dates() {
        let names = [
            "1861-lincoln.txt",
            "a_1987_03_04.txt",
            "p19870304.txt",
            "2020/03/04.txt",
            "1999/x 1234.txt",
            "May 1968.md",
            "x.txt",
        ];
        assert_eq!(dates(&names), ["1861", "1987-03-04", "1987-03-04", "2020-03-04", "1999", "May-1968", ""]);
    }

    #[test]
    fn serial_numbers_are_not_years() {
        assert_eq!(dates(&["doc_0999.txt", "doc_1987.txt"]), ["", ""]);
    }
}
