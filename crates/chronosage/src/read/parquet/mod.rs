//! Parquet. After a look at the first rows, only the columns in use are decoded.

mod clock;

use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use parquet::basic::{ConvertedType, Repetition};
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::{Field, Row};
use parquet::schema::types::Type;

use self::clock::Clock;
use super::rows::Rows;
use super::sample::{SAMPLE_BYTES, Sample};
use crate::error::{Error, Result, quoted};

/// Rows decoded at a time for the sample, few because a column may hold pictures.
const SAMPLE_BATCH: usize = 32;
const FULL_BATCH: usize = 1024;

/// A top-level field, or a field within its structs, which is named by its dotted path.
struct Column {
    name: String,
    /// The top-level field, and then the place within each struct.
    path: Vec<usize>,
    clock: Clock,
}

struct Table {
    reader: Box<dyn FileReader>,
    columns: Vec<Column>,
}

/// `bytes` is the file, unless it can be opened again.
pub fn read(bytes: Option<Vec<u8>>, rows: &mut Rows) -> Result<()> {
    let path = &rows.place.path;
    let reader: Box<dyn FileReader> = match bytes {
        Some(bytes) => Box::new(SerializedFileReader::new(bytes::Bytes::from(bytes)).map_err(unreadable)?),
        None => Box::new(
            SerializedFileReader::new(File::open(path).map_err(Error::io(path))?).map_err(unreadable)?,
        ),
    };
    let metadata = reader.metadata().file_metadata();
    if metadata.num_rows() == 0 {
        return rows.pass_over_empty();
    }
    let mut columns = Vec::new();
    list_columns(metadata.schema(), "", &[], &clock::declared(metadata), &mut columns);
    let table = Table { reader, columns };
    let header: Vec<String> = table.columns.iter().map(|column| column.name.clone()).collect();
    let is_named = !rows.input.text.is_empty() && rows.input.date.is_some();
    let is_settled = rows.is_like_the_last(&header) || is_named && !rows.needs.spare;
    rows.start(if is_settled { Sample::new(header, Vec::new(), false) } else { table.sample(header) })?;

    let used: Vec<usize> = rows.columns.in_use().filter(|&column| column < table.columns.len()).collect();
    table.each_row(&used, FULL_BATCH, &mut |cells| {
        if let Some(at) = (0..used.len()).find(|&at| cells[at].is_none() && rows.columns.is_needed(used[at]))
        {
            let name = quoted(&table.columns[used[at]].name);
            return Err(rows.error(format!("the column {name} must hold text, numbers or dates")));
        }
        let cell = |column: usize| {
            used.iter().position(|&known| known == column).and_then(|at| cells[at].as_deref())
        };
        rows.push(|column| cell(column).unwrap_or("")).map(|()| true)
    })
}

fn list_columns(
    group: &Type,
    prefix: &str,
    path: &[usize],
    clocks: &clock::Declared,
    columns: &mut Vec<Column>,
) {
    for (place, field) in group.get_fields().iter().enumerate() {
        let name = format!("{prefix}{}", field.name());
        let path = [path, &[place]].concat();
        let info = field.get_basic_info();
        let is_repeated = info.has_repetition() && info.repetition() == Repetition::REPEATED;
        if field.is_group() && info.converted_type() == ConvertedType::NONE && !is_repeated {
            list_columns(field, &format!("{name}."), &path, clocks, columns);
        } else {
            columns.push(Column { clock: Clock::new(field, clocks.get(&name)), name, path });
        }
    }
}

impl Table {
    /// Each column is read alone, so that one of a kind that cannot be read costs nothing but itself.
    fn sample(&self, header: Vec<String>) -> Sample {
        let mut most = Sample::ROWS;
        let mut first_cells = |column: usize| {
            let mut cells = Vec::new();
            let mut bytes = 0;
            let read = self.each_row(&[column], SAMPLE_BATCH, &mut |mut row| {
                let cell = row.pop().flatten().ok_or(Error::input("not text"))?;
                bytes += cell.len();
                cells.push(cell);
                Ok(cells.len() < most && bytes < SAMPLE_BYTES)
            });
            most = if read.is_ok() { cells.len() } else { most };
            read.map_or_default(|()| cells)
        };
        let mut columns: Vec<Vec<String>> =
            (0..self.columns.len().min(Sample::COLUMNS)).map(&mut first_cells).collect();
        columns.iter_mut().for_each(|cells| cells.truncate(most));
        Sample::new(header, columns, most as i64 >= self.reader.metadata().file_metadata().num_rows())
    }

    /// Gives `take` these columns of each row, while it returns true. A cell is none if it cannot be text.
    fn each_row(
        &self,
        columns: &[usize],
        batch: usize,
        take: &mut dyn FnMut(Vec<Option<String>>) -> Result<bool>,
    ) -> Result<()> {
        let schema = self.reader.metadata().file_metadata().schema();
        let mut tops: Vec<usize> = columns.iter().map(|&column| self.columns[column].path[0]).collect();
        tops.sort_unstable();
        tops.dedup();
        let fields: Vec<Arc<Type>> = tops.iter().map(|&top| schema.get_fields()[top].clone()).collect();
        if fields.iter().any(|field| has_interval(field)) {
            return Err(Error::input("a column of intervals cannot be read"));
        }
        let projection =
            Type::group_type_builder(schema.name()).with_fields(fields).build().map_err(unreadable)?;
        let mut records =
            self.reader.get_row_iter(Some(projection)).map_err(unreadable)?.with_batch_size(batch);
        // The library panics on some damaged pages.
        let damaged = |_| unreadable(ParquetError::General("a page is damaged".into()));
        while let Some(record) = catch_unwind(AssertUnwindSafe(|| records.next())).map_err(damaged)? {
            let record = record.map_err(unreadable)?;
            let cell = |&column: &usize| {
                let Column { path, clock, .. } = &self.columns[column];
                let top = tops.binary_search(&path[0]).ok()?;
                as_text(field_at(&record, top, &path[1..])?, clock)
            };
            if !take(columns.iter().map(cell).collect())? {
                break;
            }
        }
        Ok(())
    }
}

/// The library panics on these.
fn has_interval(field: &Type) -> bool {
    field.get_basic_info().converted_type() == ConvertedType::INTERVAL
        || field.is_group() && field.get_fields().iter().any(|inner| has_interval(inner))
}

fn field_at<'a>(record: &'a Row, place: usize, within: &[usize]) -> Option<&'a Field> {
    match (record.get_column_iter().nth(place)?.1, within) {
        (Field::Group(inner), [next, rest @ ..]) => field_at(inner, *next, rest),
        (field, _) => Some(field),
    }
}

fn unreadable(cause: ParquetError) -> Error {
    Error::input(format!("the Parquet file cannot be read ({cause}); copy it or write it again"))
}

fn as_text(value: &Field, clock: &Clock) -> Option<String> {
    Some(match value {
        Field::Null => String::new(),
        Field::Str(text) => text.clone(),
        Field::Bytes(bytes) => bytes.as_utf8().ok()?.to_owned(),
        Field::Double(number) => number.to_string(),
        Field::Float(number) => number.to_string(),
        Field::Decimal(_) => value.to_string().trim_suffix('.').to_owned(),
        Field::Date(days) => clock::day((*days).into())?,
        Field::TimestampMillis(count) => clock.day_of(i128::from(*count) * 1_000_000)?,
        Field::TimestampMicros(count) => clock.day_of(i128::from(*count) * 1000)?,
        Field::Long(count) => clock.number(*count)?,
        Field::ListInternal(list) => {
            let texts = list.elements().iter().map(|element| as_text(element, &Clock::None));
            texts.collect::<Option<Vec<_>>>()?.join(" ")
        }
        Field::Group(_) | Field::MapInternal(_) => return None,
        number => number.to_string(),
    })
}
