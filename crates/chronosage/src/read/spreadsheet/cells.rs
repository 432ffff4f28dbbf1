//! A sheet's cells as text, a row at a time.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};

use calamine::{Data, Dimensions, ExcelDateTime, Reader, SheetVisible, Sheets};
use jiff::civil::date;

use super::merges;
use crate::error::{Error, Result, quoted};
use crate::read::foreign;
use crate::read::source::MAX_HELD_BYTES;

/// Four times as many as Excel has; a cell beyond is damage.
const MOST_COLUMNS: usize = 1 << 16;

pub struct Workbook<'a> {
    sheets: Sheets<Cursor<&'a [u8]>>,
    /// By sheet, once they have been looked for: the merged cells that span several rows, by their first cell.
    merges: BTreeMap<String, merges::LastRows>,
    bytes: &'a [u8],
}

/// A row that has a value.
pub struct Row<'a> {
    cells: Vec<String>,
    number: usize,
    /// By column: the last row of the latest merged cell, and its value.
    merged: &'a BTreeMap<usize, (usize, String)>,
}

impl Row<'_> {
    /// The cells, with the value of a merged cell in each row that it covers, except in some columns.
    pub fn filled_down(mut self, except: &[usize]) -> Vec<String> {
        for (&column, (last_row, value)) in self.merged {
            if self.number <= *last_row && !except.contains(&column) {
                self.cells.resize(self.cells.len().max(column + 1), String::new());
                self.cells[column].clone_from(value);
            }
        }
        self.cells
    }
}

impl<'a> Workbook<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        check_size(bytes)?;
        match calamine::open_workbook_auto_from_rs(Cursor::new(bytes)) {
            Ok(sheets) => Ok(Self { sheets, merges: BTreeMap::new(), bytes }),
            Err(_) if is_locked(bytes) => Err(foreign::locked()),
            Err(_) => Err(foreign::by_streams(bytes)
                .unwrap_or_else(|| Error::input("this workbook cannot be read; save it again, or as CSV"))),
        }
    }

    /// Each sheet's name, and whether it can be seen.
    pub fn sheets(&self) -> impl Iterator<Item = (&str, bool)> {
        self.sheets
            .sheets_metadata()
            .iter()
            .map(|sheet| (&sheet.name[..], sheet.visible == SheetVisible::Visible))
    }

    fn find_merges(&mut self, sheet: &str) -> merges::LastRows {
        let last_rows = |merged: Vec<Dimensions>| {
            let tall = merged.into_iter().filter(|area| area.end.0 > area.start.0);
            tall.map(|area| ((area.start.0 as usize, area.start.1 as usize), area.end.0 as usize)).collect()
        };
        // A sheet that cannot be read is reported when its cells are.
        match &mut self.sheets {
            Sheets::Xlsx(workbook) => workbook.merge_cells_by_sheet_name(sheet).map_or_default(last_rows),
            Sheets::Xls(workbook) => workbook.merge_cells_by_sheet_name(sheet).map_or_default(last_rows),
            Sheets::Ods(_) => {
                let index = self.sheets().position(|known| known.0 == sheet);
                index.and_then(|index| merges::in_ods(self.bytes, index)).unwrap_or_default()
            }
            _ => merges::LastRows::default(),
        }
    }

    /// Gives `take` each row that has a value, while it returns true. Returns whether it got to the end.
    pub fn each_row(&mut self, sheet: &str, take: &mut dyn FnMut(Row) -> Result<bool>) -> Result<bool> {
        if !self.merges.contains_key(sheet) {
            let found = self.find_merges(sheet);
            self.merges.insert(sheet.into(), found);
        }
        let last_rows = &self.merges[sheet];
        let (mut cells, mut number, mut merged) = (Vec::new(), 0, BTreeMap::new());
        let goes_on = each_cell(&mut self.sheets, sheet, &mut |row, column, value| {
            let text = as_text(value);
            // A row whose only cell is an error is still a row.
            if text.trim().is_empty() && !matches!(value, Data::Error(_)) || column >= MOST_COLUMNS {
                return Ok(true);
            }
            if row != number
                && !cells.is_empty()
                && !take(Row { cells: std::mem::take(&mut cells), number, merged: &merged })?
            {
                return Ok(false);
            }
            number = row;
            if let Some(&last_row) = last_rows.get(&(row, column)) {
                merged.insert(column, (last_row, text.clone()));
            }
            cells.resize(cells.len().max(column + 1), String::new());
            cells[column] = text;
            Ok(true)
        })?;
        Ok(goes_on && (cells.is_empty() || take(Row { cells, number, merged: &merged })?))
    }
}

/// Gives `take` each cell with its row and column, while it returns true.
fn each_cell(
    sheets: &mut Sheets<Cursor<&[u8]>>,
    sheet: &str,
    take: &mut dyn FnMut(usize, usize, &Data) -> Result<bool>,
) -> Result<bool> {
    let unreadable = |cause: &dyn std::fmt::Display| {
        Error::input(format!("the sheet {} cannot be read: {cause}", quoted(sheet)))
    };
    // A range is dense, so one stray cell far away would cost gigabytes; xlsx can be read cell by cell.
    if let Sheets::Xlsx(workbook) = sheets {
        let mut reader = match workbook.worksheet_cells_reader(sheet) {
            Err(calamine::XlsxError::NotAWorksheet(_)) => return Ok(true),
            reader => reader.map_err(|cause| unreadable(&cause))?,
        };
        while let Some(cell) = reader.next_cell().map_err(|cause| unreadable(&cause))? {
            let (row, column) = cell.get_position();
            if !take(row as usize, column as usize, &cell.get_value().clone().into())? {
                return Ok(false);
            }
        }
        return Ok(true);
    }
    let range = sheets.worksheet_range(sheet).map_err(|cause| unreadable(&cause))?;
    let (top, left) = range.start().unwrap_or_default();
    for (row, column, value) in range.used_cells() {
        if !take(top as usize + row, left as usize + column, value)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn as_text(value: &Data) -> String {
    match value {
        Data::DateTime(time) if time.is_datetime() => day(time),
        // Such as #REF!
        Data::Error(_) => String::new(),
        other => other.to_string(),
    }
}

fn day(time: &ExcelDateTime) -> String {
    let (year, month, day, hour, minute, ..) = time.to_ymd_hms_milli();
    match time.as_f64() {
        // Excel has no days before its first, but other programs write them. The library stops at that first day.
        days if days < 0.0 => {
            let origin = if year == 1904 { date(1904, 1, 1) } else { date(1899, 12, 30) };
            let span = jiff::Span::new().try_days(days.floor() as i64);
            span.and_then(|span| origin.checked_add(span)).map_or(days.to_string(), |day| day.to_string())
        }
        days if 0.0 < days && days < 1.0 => format!("{hour:02}:{minute:02}"),
        _ => format!("{year:04}-{month:02}-{day:02}"),
    }
}

fn is_locked(bytes: &[u8]) -> bool {
    matches!(calamine::Xls::new(Cursor::new(bytes)), Err(calamine::XlsError::Password))
        || matches!(calamine::Ods::new(Cursor::new(bytes)), Err(calamine::OdsError::Password))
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
