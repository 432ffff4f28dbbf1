//! What a column's numbers count, where Parquet's own types leave it to the notes of Arrow and pandas.

use base64::Engine;
use jiff::civil::date;
use jiff::tz::TimeZone;
use parquet::basic::LogicalType;
use parquet::file::metadata::FileMetaData;
use parquet::schema::types::Type;
use polars_arrow_format::ipc::planus::ReadAsRoot;
use polars_arrow_format::ipc::{FieldRef, MessageHeaderRef, MessageRef, TypeRef};
use serde_json::Value;

use crate::read::date::{month_number, weekday_number};

/// Each nested level costs a call, and a damaged schema can nest without end.
const MOST_LEVELS: usize = 8;
/// A bound on the fields visited, which a damaged schema can repeat.
const MOST_FIELDS: usize = 100_000;

#[derive(Clone)]
pub enum Clock {
    None,
    /// Moments, whose day is that on a clock in this zone.
    Moments(TimeZone),
    /// The periods of pandas since 1970, with its code for their length, such as "M" or "Q-DEC".
    Periods(String),
}

/// By the dotted name of a column.
pub type Declared = foldhash::HashMap<String, Clock>;

impl Clock {
    pub fn new(field: &Type, declared: Option<&Self>) -> Self {
        let is_time = matches!(field.get_basic_info().logical_type_ref(), Some(LogicalType::Timestamp(_)));
        match declared {
            Some(Self::Periods(_)) | None if is_time => Self::Moments(TimeZone::UTC),
            declared => declared.cloned().unwrap_or(Self::None),
        }
    }

    pub fn day_of(&self, nanoseconds: i128) -> Option<String> {
        let zone = if let Self::Moments(zone) = self { zone } else { &TimeZone::UTC };
        let seconds = nanoseconds.div_euclid(1_000_000_000).try_into().ok()?;
        match jiff::Timestamp::from_second(seconds) {
            Ok(moment) => Some(zone.to_datetime(moment).date().to_string()),
            // The last day of 9999, a usual placeholder, is past the last moment that every zone can show.
            Err(_) => day(seconds.div_euclid(86_400)),
        }
    }

    /// The library leaves nanoseconds and periods as plain numbers.
    pub fn number(&self, count: i64) -> Option<String> {
        match self {
            Self::None => Some(count.to_string()),
            Self::Moments(_) => self.day_of(count.into()),
            Self::Periods(code) => period(code, count),
        }
    }
}

/// The date this many days after the start of 1970.
pub fn day(days: i64) -> Option<String> {
    let date = date(1970, 1, 1).checked_add(jiff::Span::new().try_days(days).ok()?);
    date.ok().map(|date| date.to_string())
}

fn period(code: &str, count: i64) -> Option<String> {
    let (unit, end) =
        code.trim_start_matches(|digit: char| digit.is_ascii_digit()).split_once('-').unwrap_or((code, ""));
    let end = end.to_lowercase();
    // A year that ends in June starts six months early.
    let early = 12 - i64::from(month_number(&end).unwrap_or(12));
    let month =
        |months: i64| Some(format!("{:04}-{:02}", months.div_euclid(12) + 1970, months.rem_euclid(12) + 1));
    match unit {
        "Y" | "A" => Some(count.checked_add(1970)?.to_string()),
        "Q" if early == 0 => Some(format!("{}-Q{}", count.div_euclid(4) + 1970, count.rem_euclid(4) + 1)),
        "Q" => month(count.checked_mul(3)?.checked_sub(early)?),
        "M" => month(count),
        // Week 1 of those that end on a Sunday starts on 29 December 1969.
        "W" => day(count.checked_mul(7)?.checked_add((weekday_number(&end)? as i64 + 1) % 7 - 10)?),
        "D" => day(count),
        "h" | "H" => day(count.div_euclid(24)),
        "min" | "T" => day(count.div_euclid(24 * 60)),
        "s" | "S" => day(count.div_euclid(86_400)),
        _ => None,
    }
}

pub fn declared(metadata: &FileMetaData) -> Declared {
    let note =
        |key: &str| metadata.key_value_metadata()?.iter().find(|pair| pair.key == key)?.value.as_deref();
    let mut clocks = Declared::default();
    note("ARROW:schema").and_then(|schema| from_arrow(schema, &mut clocks));
    note("pandas").and_then(|columns| from_pandas(columns, &mut clocks));
    clocks
}

fn from_pandas(note: &str, clocks: &mut Declared) -> Option<()> {
    let note: Value = serde_json::from_str(note).ok()?;
    for column in note["columns"].as_array()? {
        let periods = column["numpy_type"].as_str().and_then(|kind| kind.strip_circumfix("period[", "]"));
        let clock = periods
            .map(|code| Clock::Periods(code.into()))
            .or_else(|| zone(column["metadata"]["timezone"].as_str()?));
        clocks.extend(column["field_name"].as_str().map(String::from).zip(clock));
    }
    Some(())
}

fn from_arrow(note: &str, clocks: &mut Declared) -> Option<()> {
    let bytes = base64::engine::general_purpose::STANDARD.decode(note).ok()?;
    // A marker and a length come before the message.
    let message = MessageRef::read_as_root(bytes.strip_prefix(&[0xff; 4])?.get(4..)?).ok()?;
    let MessageHeaderRef::Schema(schema) = message.header().ok()?? else { return None };
    let mut left: Vec<(FieldRef, String, usize)> =
        schema.fields().ok()??.iter().flatten().map(|field| (field, String::new(), 0)).collect();
    for _ in 0..MOST_FIELDS {
        let (field, prefix, level) = left.pop()?;
        let name = prefix + field.name().ok()??;
        match field.type_().ok()?? {
            TypeRef::Timestamp(time) => {
                clocks.extend(time.timezone().ok()?.and_then(zone).map(|clock| (name, clock)))
            }
            TypeRef::Struct(_) if level < MOST_LEVELS && left.len() < MOST_FIELDS => {
                left.extend(
                    field
                        .children()
                        .ok()??
                        .iter()
                        .flatten()
                        .map(|inner| (inner, format!("{name}."), level + 1)),
                );
            }
            _ => {}
        }
    }
    Some(())
}

/// From a name such as Europe/Berlin, or an offset such as +01:00.
fn zone(name: &str) -> Option<Clock> {
    jiff::fmt::temporal::DateTimeParser::new().parse_time_zone(name).ok().map(Clock::Moments)
}
