//! Text files, one document each, dated by their names, their folders or a table.

use super::files::Folder;
use super::{dates, matching};
use crate::error::{Error, Result, quoted};
use crate::read::columns::names::key;
use crate::read::columns::{Dates, Needs, folder_names, is_of_a_path};
use crate::read::file;
use crate::read::input::Input;
use crate::read::metadata::Metadata;
use crate::read::rows::{Rows, folders_of};
use crate::read::sink::Picked;

/// `table` is the folder's own metadata.
pub fn read(folder: &mut Folder, documents: &[usize], table: Option<usize>, rows: &mut Rows) -> Result<()> {
    let names: Vec<String> = documents.iter().map(|&index| folder.entries[index].name.clone()).collect();
    let depth = names.iter().map(|name| folders_of(name).count()).max().unwrap_or(0);
    let levels: Vec<String> = folder_names(depth).collect();
    let group_level =
        rows.input.group.as_ref().and_then(|group| levels.iter().position(|level| level == &key(group)));
    let group = rows.input.group.clone().filter(|_| group_level.is_none());
    let input = Input { group, ..rows.input.clone() };
    let metadata = open_metadata(folder, table, &input, rows.needs)?.unwrap_or_default();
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
    rows.sink.name_others([&metadata.other_names[..], &levels].concat());
    for (at, &index) in documents.iter().enumerate() {
        let path = folder.entries[index].path.clone();
        let text = folder.open(index, rows.input)?.into_source(&path)?.text()?;
        let (mut record, mut others) = metadata.record(table_rows[at], &text);
        record.id = if record.id.is_empty() { &names[at] } else { record.id };
        record.date = dates.get(at).map_or(record.date, |date| date);
        if let Some(level) = group_level {
            record.group = folders_of(&names[at]).nth(level).unwrap_or("");
        }
        others.resize(metadata.other_names.len(), "");
        others.extend(folders_of(&names[at]));
        rows.sink.start_file(&path);
        rows.sink.take(record, &others)?;
    }
    Ok(())
}

fn open_metadata(
    folder: &mut Folder,
    table: Option<usize>,
    input: &Input,
    needs: Needs,
) -> Result<Option<Metadata>> {
    let dates = if needs.dates == Dates::Required { Dates::Wanted } else { needs.dates };
    let needs = Needs { dates, ..needs };
    let names_a_group = input.group.is_some() && !input.has_no_group();
    let names_a_role =
        names_a_group || [&input.date, &input.id, &input.label].iter().any(|name| name.is_some());
    let names_a_column = names_a_role || input.further_columns().any(|name| !is_of_a_path(name));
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
