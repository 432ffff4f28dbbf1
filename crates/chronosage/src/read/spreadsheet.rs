//! Workbooks: xlsx, ods and xls.

use std::io::{Cursor, Read};

use calamine::{Data, Reader, Sheets};

use super::columns::key;
use super::delimited::{HEADER_ROWS, best_header};
use super::rows::Rows;
use super::source::MAX_HELD_BYTES;
use crate::error::{Error, Result, quoted};

type Workbook<'a> = Sheets<Cursor<&'a [u8]>>;

pub fn read(bytes: Vec<u8>, rows: &mut Rows) -> Result<()> {
    check_size(&bytes)?;
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(&bytes[..])).map_err(|cause| {
        Error::input(format!("this is not a workbook that can be read ({cause}); unpack an archive first"))
    })?;
    let (sheet, header_row) = choose_sheet(&mut workbook, rows)?;
    let mut index = 0;
    each_row(&mut workbook, &sheet, &mut |cells| {
        match index.cmp(&header_row) {
            std::cmp::Ordering::Less => {}
            std::cmp::Ordering::Equal => {
                rows.start(cells.iter().map(|name| name.trim().to_owned()).collect())?
            }
            std::cmp::Ordering::Greater => rows.push(|column| cells.get(column).map_or("", |cell| cell))?,
        }
        index += 1;
        Ok(true)
    })
}

/// Some of a workbook is held whole once unpacked. The sizes that an archive declares may be false.
fn check_size(bytes: &[u8]) -> Result<()> {
    let Ok(mut archive) = zip::ZipArchive::new(Cursor::new(bytes)) else { return Ok(()) };
    let mut left = MAX_HELD_BYTES;
    for index in 0..archive.len() {
        if let Ok(part) = archive.by_index(index) {
            left -= std::io::copy(&mut part.take(left), &mut std::io::sink()).unwrap_or(0);
        }
    }
    if left == 0 {
        return Err(Error::input(format!(
            "unpacked, the workbook is past the limit of {} MB; save it as CSV",
            MAX_HELD_BYTES >> 20
        )));
    }
    Ok(())
}

/// The sheet, and its header's place among its filled rows.
fn choose_sheet(workbook: &mut Workbook, rows: &Rows) -> Result<(String, usize)> {
    let names = workbook.sheet_names();
    let list = |names: &mut dyn Iterator<Item = &String>| {
        names.map(|name| quoted(name)).collect::<Vec<_>>().join(", ")
    };
    let mut found = Vec::new();
    for name in
        names.iter().filter(|name| rows.input.sheet.as_ref().is_none_or(|wanted| key(wanted) == key(name)))
    {
        let mut first = Vec::new();
        each_row(workbook, name, &mut |cells| {
            first.push(cells.to_vec());
            Ok(first.len() < HEADER_ROWS)
        })?;
        let ((known_names, _), row) = best_header(&first, rows.input);
        found.extend((!first.is_empty()).then_some((known_names, name, row)));
    }
    let most = found.iter().map(|sheet| sheet.0).max();
    found.retain(|sheet| Some(sheet.0) == most);
    match (&found[..], &rows.input.sheet) {
        ([(_, name, row)], _) => Ok(((*name).clone(), *row)),
        ([], None) => Err(Error::input("the workbook is empty")),
        ([], Some(wanted)) => Err(Error::input(format!(
            "there is no sheet {} with rows; the sheets are {}",
            quoted(wanted),
            list(&mut names.iter())
        ))),
        _ => Err(Error::input(format!(
            "the texts could be in any of the sheets {}; choose with --sheet",
            list(&mut found.iter().map(|sheet| sheet.1))
        ))),
    }
}

/// Gives `take` each row that has a value, while it returns true.
fn each_row(
    workbook: &mut Workbook,
    sheet: &str,
    take: &mut dyn FnMut(&[String]) -> Result<bool>,
) -> Result<()> {
    let unreadable = |cause: &dyn std::fmt::Display| {
        Error::input(format!("the sheet {} cannot be read: {cause}", quoted(sheet)))
    };
    let (mut cells, mut current) = (Vec::new(), 0);
    let mut add = |row: usize, column: usize, value: &Data| {
        let text = as_text(value);
        if text.trim().is_empty() || column > usize::from(u16::MAX) {
            return Ok(true);
        }
        let goes_on = std::mem::replace(&mut current, row) == row
            || cells.is_empty()
            || take(&std::mem::take(&mut cells))?;
        cells.resize(cells.len().max(column + 1), String::new());
        cells[column] = text;
        Ok::<_, Error>(goes_on)
    };
    // A range is dense, so one stray cell far away would cost gigabytes; xlsx can be read cell by cell.
    if let Sheets::Xlsx(workbook) = workbook {
        let mut reader = match workbook.worksheet_cells_reader(sheet) {
            Err(calamine::XlsxError::NotAWorksheet(_)) => return Ok(()),
            reader => reader.map_err(|cause| unreadable(&cause))?,
        };
        while let Some(cell) = reader.next_cell().map_err(|cause| unreadable(&cause))? {
            let (row, column) = cell.get_position();
            if !add(row as usize, column as usize, &cell.get_value().clone().into())? {
                return Ok(());
            }
        }
    } else {
        for (row, column, value) in
            workbook.worksheet_range(sheet).map_err(|cause| unreadable(&cause))?.used_cells()
        {
            if !add(row, column, value)? {
                return Ok(());
            }
        }
    }
    if cells.is_empty() { Ok(()) } else { take(&cells).map(drop) }
}

fn as_text(value: &Data) -> String {
    match value {
        Data::DateTime(time) if time.is_datetime() => {
            let (year, month, day, ..) = time.to_ymd_hms_milli();
            format!("{year:04}-{month:02}-{day:02}")
        }
        other => other.to_string(),
    }
}
