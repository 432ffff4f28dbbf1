//! The merged cells of an OpenDocument sheet, which the library that reads its values does not report.

use std::io::{BufReader, Cursor};

use quick_xml::events::{BytesStart, Event};

/// The last row of each merged cell that spans several, by its first row and column.
pub type LastRows = foldhash::HashMap<(usize, usize), usize>;

/// For the sheet at this place among the workbook's.
pub fn in_ods(bytes: &[u8], sheet: usize) -> Option<LastRows> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).ok()?;
    let mut reader = quick_xml::Reader::from_reader(BufReader::new(archive.by_name("content.xml").ok()?));
    let (mut buffer, mut found) = (Vec::new(), LastRows::default());
    let (mut sheets, mut row, mut next_row, mut column) = (0, 0usize, 0usize, 0usize);
    while sheets <= sheet + 1 {
        buffer.clear();
        let element = match reader.read_event_into(&mut buffer).ok()? {
            Event::Start(element) | Event::Empty(element) => element,
            Event::Eof => break,
            _ => continue,
        };
        match element.name().as_ref() {
            "table:table" => sheets += 1,
            _ if sheets != sheet + 1 => {}
            "table:table-row" => {
                row = next_row;
                next_row = row.saturating_add(count(&element, "table:number-rows-repeated"));
                column = 0;
            }
            "table:table-cell" | "table:covered-table-cell" => {
                if let spanned @ 2.. = count(&element, "table:number-rows-spanned") {
                    found.insert((row, column), row.saturating_add(spanned - 1));
                }
                column = column.saturating_add(count(&element, "table:number-columns-repeated"));
            }
            _ => {}
        }
    }
    Some(found)
}

fn count(element: &BytesStart, attribute: &str) -> usize {
    let value = element.try_get_attribute(attribute).ok().flatten();
    value.and_then(|found| found.value.parse().ok()).unwrap_or(1)
}
