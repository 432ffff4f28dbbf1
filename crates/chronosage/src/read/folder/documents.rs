//! Text files, one document each, dated by their names, their folders or a table.

use super::files::Folder;
use super::{dates, matching};
use crate::error::{Error, Result, quoted};
use crate::read::columns::{Dates, Needs};
use crate::read::file;
use crate::read::metadata::Metadata;
use crate::read::rows::Rows;
use crate::read::sink::Picked;

/// `table` is the folder's own metadata.
pub fn read(folder: &mut Folder, documents: &[usize], table: Option<usize>, rows: &mut Rows) -> Result<()> {
    let names: Vec<String> = documents.iter().map(|&index| folder.entries[index].name.clone()).collect();
    let metadata = open_metadata(folder, table, rows)?.unwrap_or_default();
    let table_rows = matching::rows(&names, &metadata).map_err(|error| error.in_file(&metadata.path))?;
    // A table with no date column leaves the dates to the names.
    let dates = match metadata.has_dates() {
        true => Vec::new(),
        false => named_dates(&names, folder, rows).map_err(|error| error.in_file(&folder.path))?,
    };
    let source = match &metadata.columns[..] {
        "" if dates.iter().all(String::is_empty) => "undated",
        "" => "dated by name",
        columns => columns,
    };
    rows.sink.start_table(&format!("text files, {source}"), Picked::default())?;
    for (at, &index) in documents.iter().enumerate() {
        let path = folder.entries[index].path.clone();
        let text = folder.open(index, rows.input)?.into_source(&path)?.text()?;
        let (mut record, others) = metadata.record(table_rows[at], &text);
        record.id = if record.id.is_empty() { &names[at] } else { record.id };
        record.date = dates.get(at).map_or(record.date, |date| date);
        rows.sink.start_file(&path);
        rows.sink.take(record, &others)?;
    }
    Ok(())
}

fn open_metadata(folder: &mut Folder, table: Option<usize>, rows: &Rows) -> Result<Option<Metadata>> {
    let input = rows.input;
    let dates = if rows.needs.dates == Dates::Required { Dates::Wanted } else { rows.needs.dates };
    let needs = Needs { dates, ..rows.needs };
    let mut named = [&input.date, &input.id, &input.group, &input.label].into_iter().flatten();
    let names_a_column = named.next().is_some() || !input.other_columns.is_empty();
    match (&input.metadata, table) {
        (Some(_), _) => file::given_metadata(input, needs),
        (None, Some(index)) => {
            let path = folder.entries[index].path.clone();
            file::read_metadata(folder.open(index, input)?, &path, input, needs).map(Some)
        }
        (None, None) if names_a_column => {
            let problem = "text files have no columns; give a table of them with --metadata";
            Err(Error::input(problem).in_file(&folder.path))
        }
        (None, None) => Ok(None),
    }
}

/// None at all if the names leave them in doubt and the caller can do without.
fn named_dates(names: &[String], folder: &Folder, rows: &Rows) -> Result<Vec<String>> {
    let has_format = rows.needs.like.into_iter().chain([rows.input]).any(|input| input.date_format.is_some());
    let cause = match dates::in_names(names, &folder.path, has_format) {
        found if rows.needs.dates != Dates::Required => return Ok(found.unwrap_or_default()),
        Ok(dates) if dates.iter().any(|date| !date.is_empty()) => return Ok(dates),
        Ok(_) => "no file or folder has a date in its name".to_owned(),
        Err(name) => format!(
            "the numbers in names such as {} may or may not be years (--date-format %Y says that the first is)",
            quoted(name)
        ),
    };
    Err(Error::input(format!("{cause}; give a table of dates with --metadata, or use --model sage")))
}
