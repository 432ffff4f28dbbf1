//! Dates as users write them.

use jiff::civil::{Date, DateTime};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::{ToSpan, fmt::temporal::Pieces};

/// The days that a written date covers: one for "1987-03-04", 365 for "1987".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Days {
    pub first: Date,
    pub last: Date,
}

impl Days {
    fn day(date: Date) -> Self {
        Self { first: date, last: date }
    }

    fn months(year: i16, month: i8, count: i8) -> Option<Self> {
        let first = Date::new(year, month, 1).ok()?;
        Some(Self { first, last: first.checked_add((count - 1).months()).ok()?.last_of_month() })
    }

    /// Reads a year, a year and month, or an ISO 8601 date. A time and offset are ignored, so the day is the
    /// one written.
    pub fn parse(written: &str) -> Option<Self> {
        let number = |digits: &str, lengths: &[usize]| {
            let plain = lengths.contains(&digits.len()) && digits.bytes().all(|byte| byte.is_ascii_digit());
            plain.then(|| digits.parse::<i16>().ok()).flatten()
        };
        if let Some(year) = number(written, &[3, 4]) {
            return Self::months(year, 1, 12);
        }
        if let Some((year, month)) = written.split_once('-')
            && let (Some(year), Some(month)) = (number(year, &[4]), number(month, &[2]))
        {
            return Self::months(year, month as i8, 1);
        }
        let date = Pieces::parse(written).map(|pieces| pieces.date()).or_else(|_| written.parse().map(|time: DateTime| time.date()));
        date.ok().map(Self::day)
    }

    /// Reads a date by a `strftime` pattern.
    pub fn parse_with(pattern: &str, written: &str) -> Option<Self> {
        let fields = BrokenDownTime::parse(pattern, written).ok()?;
        match (fields.to_date(), fields.month(), fields.day()) {
            (Ok(date), ..) => Some(Self::day(date)),
            (_, Some(month), None) => Self::months(fields.year()?, month, 1),
            (_, None, None) => Self::months(fields.year()?, 1, 12),
            _ => None,
        }
    }
}

/// Whether a cell says that there is no date.
pub fn is_missing(written: &str) -> bool {
    ["", "na", "n/a", "#n/a", "nan", "nat", "null", "none"].iter().any(|blank| written.eq_ignore_ascii_case(blank))
}
