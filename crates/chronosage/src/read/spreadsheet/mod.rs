//! Workbooks (xlsx, ods and xls): which sheets hold the texts.

mod cells;
mod merges;

use self::cells::Workbook;
use super::columns::Columns;
use super::columns::names::key;
use super::header::{HEADER_ROWS, Header};
use super::input::Input;
use super::rows::{Place, Rows};
use super::sample::{SAMPLE_BYTES, Sample};
use crate::error::{Error, Result, quoted, quoted_list};

struct Sheet {
    name: String,
    place: Place,
    header: Header,
    sample: Sample,
    /// The columns that it would be read by.
    choice: Result<Columns>,
    /// The sample with the columns that its place adds.
    completed: Sample,
    has_texts: bool,
}

pub fn read(bytes: &[u8], rows: &mut Rows) -> Result<()> {
    let mut workbook = Workbook::open(bytes)?;
    let names = candidates(&workbook, rows)?;
    let mut sheets = Vec::new();
    for name in &names {
        sheets.extend(Sheet::look_at(&mut workbook, name, names.len() > 1, rows)?);
    }
    let (chosen, others) = choose(sheets)?;
    let names = |sheets: &[Sheet]| quoted_list(&sheets.iter().map(|sheet| &sheet.name).collect::<Vec<_>>());
    if workbook.sheets().count() > 1 {
        let aside = if others.is_empty() { String::new() } else { format!("; not read: {}", names(&others)) };
        rows.sink.note(format!("Sheets read: {}{aside}", names(&chosen)));
    }
    for sheet in chosen {
        let path = sheet.place.path.clone();
        sheet.read(&mut workbook, rows).map_err(|error| error.in_input(&path))?;
    }
    Ok(())
}

/// The rows of each sheet that can be seen.
pub fn visible_cells(bytes: &[u8]) -> Result<Vec<Vec<Vec<String>>>> {
    let mut workbook = Workbook::open(bytes)?;
    let names: Vec<String> =
        workbook.sheets().filter(|sheet| sheet.1).map(|sheet| sheet.0.to_owned()).collect();
    let rows_of = |name: &String| {
        let mut rows = Vec::new();
        workbook.each_row(name, &mut |row| {
            rows.push(row.filled_down(&[]));
            Ok(true)
        })?;
        Ok(rows)
    };
    names.iter().map(rows_of).collect()
}

/// The sheet that was named, or else those that can be seen.
fn candidates(workbook: &Workbook, rows: &Rows) -> Result<Vec<String>> {
    let named = |wanted: &String| {
        let exact = workbook.sheets().find(|sheet| sheet.0 == wanted);
        exact
            .or_else(|| workbook.sheets().find(|sheet| key(sheet.0) == key(wanted)))
            .map(|sheet| vec![sheet.0.to_owned()])
    };
    let visible: Vec<String> =
        workbook.sheets().filter(|sheet| sheet.1).map(|sheet| sheet.0.to_owned()).collect();
    match &rows.input.sheet {
        Some(wanted) => named(wanted).ok_or_else(|| {
            Error::input(format!(
                "there is no sheet {}; the sheets are {}",
                quoted(wanted),
                quoted_list(&visible)
            ))
        }),
        None => Ok(rows.needs.like.and_then(|like| named(like.sheet.as_ref()?)).unwrap_or(visible)),
    }
}

/// The sheets to read, and the others that have rows.
fn choose(sheets: Vec<Sheet>) -> Result<(Vec<Sheet>, Vec<Sheet>)> {
    let best = sheets.iter().rev().max_by_key(|sheet| sheet.merit());
    let Some((roles, least_rows)) = best.and_then(|best| Some((best.roles()?, best.sample.rows / 2))) else {
        // The likeliest sheet's own error says what is missing.
        let likeliest = sheets.into_iter().rev().max_by_key(Sheet::merit);
        let failure = likeliest.and_then(|sheet| Some(sheet.choice.err()?.in_input(&sheet.place.path)));
        return Err(failure.unwrap_or(Error::input("the workbook is empty")));
    };
    let is_alike = |sheet: &Sheet| sheet.roles().as_ref() == Some(&roles);
    let is_rival = |sheet: &&Sheet| is_alike(sheet) || sheet.has_texts && sheet.sample.rows > least_rows;
    let rivals: Vec<&Sheet> = sheets.iter().filter(is_rival).collect();
    if rivals.iter().all(|sheet| is_alike(sheet)) && !share_rows(&rivals) {
        return Ok(sheets.into_iter().partition(is_alike));
    }
    let names: Vec<&String> = rivals.iter().map(|sheet| &sheet.name).collect();
    Err(Error::input(format!(
        "the texts could be in any of the sheets {}; choose with --sheet",
        quoted_list(&names)
    )))
}

/// Whether one sheet is mostly a copy of rows in others, as "all" is beside "2019" and "2020".
fn share_rows(sheets: &[&Sheet]) -> bool {
    let mut seen = foldhash::HashSet::default();
    sheets.iter().any(|sheet| {
        let Ok(columns) = &sheet.choice else { return false };
        let mut dates = columns.date.into_iter().flat_map(|date| sheet.completed.column(date));
        let texts = columns.text.iter().take(1).flat_map(|&text| sheet.completed.column(text));
        let own: foldhash::HashSet<_> =
            texts.map(|text| (text, dates.next())).filter(|row| !row.0.is_empty()).collect();
        let shared = own.intersection(&seen).count();
        let is_copy = 2 * shared > own.len().min(seen.len());
        seen.extend(own);
        is_copy
    })
}

impl Sheet {
    /// None for a sheet with no cells.
    fn look_at(workbook: &mut Workbook, name: &str, has_others: bool, rows: &Rows) -> Result<Option<Self>> {
        let mut first = Vec::new();
        let mut bytes = 0;
        let are_all = workbook.each_row(name, &mut |row| {
            first.push(row.filled_down(&[]));
            bytes += first
                .last()
                .into_iter()
                .flatten()
                .map(|cell| cell.len() + size_of::<String>())
                .sum::<usize>();
            Ok(first.len() < Sample::ROWS + HEADER_ROWS && bytes < SAMPLE_BYTES)
        })?;
        if first.is_empty() {
            return Ok(None);
        }
        let header = Header::find(&first, rows.input);
        let sample = header.sample(first, are_all);
        let mut place = rows.place.clone();
        if has_others {
            place.constants.push(("sheet".into(), name.into()));
            place.path.as_mut_os_string().push(format!(", sheet {}", quoted(name)));
        }
        let mut completed = sample.clone();
        place.complete(&mut completed);
        let choice = Columns::choose(&completed, rows.input, rows.needs);
        let text_alone = Input { text: rows.input.text.clone(), ..Input::default() };
        let has_texts = Columns::choose(&sample, &text_alone, rows.needs.undated()).is_ok();
        Ok(Some(Self { name: name.into(), place, header, sample, choice, completed, has_texts }))
    }

    fn merit(&self) -> impl Ord + use<> {
        let has_dates = self.choice.as_ref().is_ok_and(|columns| columns.date.is_some());
        (self.sample.rows > 0, self.choice.is_ok(), has_dates, self.header.roles, self.sample.rows)
    }

    /// The names of its text and date.
    fn roles(&self) -> Option<Vec<String>> {
        let columns = self.choice.as_ref().ok()?;
        Some(columns.text.iter().chain(&columns.date).map(|&column| key(&columns.header[column])).collect())
    }

    fn read(self, workbook: &mut Workbook, rows: &mut Rows) -> Result<()> {
        rows.go_to(self.place);
        rows.start(self.sample)?;
        // A merged date holds for each of its rows, but a merged text is one text.
        let texts = rows.columns.text.clone();
        let mut index = 0;
        let read = workbook.each_row(&self.name, &mut |row| {
            index += 1;
            if index > self.header.first_data {
                let cells = row.filled_down(&texts);
                rows.push(|column| cells.get(column).map_or("", |cell| cell))?;
            }
            Ok(true)
        });
        read.map(drop)
    }
}
