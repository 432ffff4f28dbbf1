//! Parquet. Only the columns in use are decoded.

use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use parquet::basic::LogicalType;
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::schema::types::Type;

use super::rows::Rows;
use crate::error::{Error, Result, quoted};

const MILLISECONDS_A_DAY: i64 = 86_400_000;

pub fn read(bytes: Option<Vec<u8>>, rows: &mut Rows) -> Result<()> {
    let reader: Box<dyn FileReader> = match bytes {
        Some(bytes) => Box::new(SerializedFileReader::new(bytes::Bytes::from(bytes)).map_err(unreadable)?),
        None => Box::new(
            SerializedFileReader::new(File::open(rows.path).map_err(Error::io(rows.path))?)
                .map_err(unreadable)?,
        ),
    };
    let schema = reader.metadata().file_metadata().schema();
    rows.start(schema.get_fields().iter().map(|field| field.name().to_owned()).collect())?;
    let mut used: Vec<usize> = rows.columns.in_use().collect();
    used.sort_unstable();
    used.dedup();
    let fields: Vec<Arc<Type>> = used.iter().map(|&column| schema.get_fields()[column].clone()).collect();
    let projection =
        Type::group_type_builder(schema.name()).with_fields(fields.clone()).build().map_err(unreadable)?;
    let mut records = reader.get_row_iter(Some(projection)).map_err(unreadable)?;
    let mut cells = vec![String::new(); schema.get_fields().len()];
    // The library panics on some damaged pages.
    let damaged = |_| unreadable(ParquetError::General("a page is damaged".into()));
    while let Some(record) = catch_unwind(AssertUnwindSafe(|| records.next())).map_err(damaged)? {
        for (((name, value), &column), kind) in
            record.map_err(unreadable)?.into_columns().into_iter().zip(&used).zip(&fields)
        {
            let is_time = matches!(kind.get_basic_info().logical_type_ref(), Some(LogicalType::Timestamp(_)));
            let problem =
                || rows.error(format!("the column {} must hold text, numbers or dates", quoted(&name)));
            cells[column] = as_text(value, is_time).ok_or_else(problem)?;
        }
        rows.push(|column| &cells[column])?;
    }
    Ok(())
}

fn unreadable(cause: ParquetError) -> Error {
    Error::input(format!("the Parquet file cannot be read ({cause}); copy it or write it again"))
}

fn as_text(value: Field, is_time: bool) -> Option<String> {
    let day = |days: i64| {
        let date = jiff::civil::date(1970, 1, 1).checked_add(jiff::Span::new().try_days(days).ok()?);
        date.ok().map(|date| date.to_string())
    };
    Some(match value {
        Field::Null => String::new(),
        Field::Str(text) => text,
        Field::Bytes(bytes) => bytes.as_utf8().ok()?.to_owned(),
        Field::Double(number) => number.to_string(),
        Field::Float(number) => number.to_string(),
        Field::Date(days) => day(days.into())?,
        Field::TimestampMillis(time) => day(time.div_euclid(MILLISECONDS_A_DAY))?,
        Field::TimestampMicros(time) => day(time.div_euclid(1000 * MILLISECONDS_A_DAY))?,
        // The library leaves nanoseconds as plain numbers.
        Field::Long(time) if is_time => day(time.div_euclid(1_000_000 * MILLISECONDS_A_DAY))?,
        Field::ListInternal(list) => list
            .elements()
            .iter()
            .map(|element| as_text(element.clone(), false))
            .collect::<Option<Vec<_>>>()?
            .join(" "),
        Field::Group(_) | Field::MapInternal(_) => return None,
        number => number.to_string(),
    })
}
