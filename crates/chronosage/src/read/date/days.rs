//! The days that a date covers.

use jiff::ToSpan;
use jiff::civil::{Date, ISOWeekDate, Weekday};
use jiff::fmt::strtime::BrokenDownTime;

/// Stands for the zeros and nines that are written in place of a date.
pub const NEVER: Days = Days::day(jiff::civil::date(1, 1, 1));

/// The days that a written date covers: one for "1987-03-04", 365 for "1987".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Days {
    pub first: Date,
    pub last: Date,
}

impl Days {
    pub const fn day(date: Date) -> Self {
        Self { first: date, last: date }
    }

    pub fn of(year: i64, month: i64, day: i64) -> Option<Self> {
        Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok().map(Self::day)
    }

    pub fn months(year: i64, month: i64, count: i64) -> Option<Self> {
        let first = Self::of(year, month, 1)?.first;
        Some(Self { first, last: first.checked_add((count - 1).months()).ok()?.last_of_month() })
    }

    pub fn week(year: i64, week: i64) -> Option<Self> {
        let first =
            ISOWeekDate::new(year.try_into().ok()?, week.try_into().ok()?, Weekday::Monday).ok()?.date();
        Some(Self { first, last: first.checked_add(6.days()).ok()? })
    }

    /// 2001/02 as a month.
    pub fn month_after(year: i16) -> Option<Self> {
        Self::months(year.into(), i64::from(year + 1) % 100, 1)
    }

    /// The same days of the year, this many years later.
    pub fn years_later(self, years: i16) -> Option<Self> {
        let [first, last] = [self.first, self.last].map(|day| day.checked_add(years.years()).ok());
        Some(Self { first: first?, last: last? })
    }

    /// 19870304
    pub fn compact(digits: i64) -> Option<Self> {
        Self::of(digits / 10_000, digits / 100 % 100, digits % 100)
    }

    /// Reads a date by a `strftime` pattern.
    pub fn parse_with(pattern: &str, written: &str) -> Option<Self> {
        let mut fields = BrokenDownTime::parse(pattern, written).ok()?;
        let year = fields.iso_week_year().or(fields.year()).map(i64::from);
        if fields.to_date().is_err() {
            if let Some(week) = fields.iso_week() {
                return Self::week(year?, week.into());
            }
            // A week from Sunday is given by its Monday, so that it lies in one of our weeks.
            if fields.monday_based_week().or(fields.sunday_based_week()).is_some() {
                fields.set_weekday(Some(Weekday::Monday));
                return fields.to_date().ok().map(Self::day).or(Self::of(year?, 1, 1));
            }
        }
        match (fields.to_date(), fields.month(), fields.day()) {
            // %Y takes "87" for the year 87.
            (Ok(date), ..) => (date.year() >= 100 || written.contains("00")).then_some(Self::day(date)),
            (_, Some(month), None) => Self::months(year?, month.into(), 1),
            (_, None, None) => Self::months(year?, 1, 12),
            _ => None,
        }
    }
}

/// The latest that today's date can be, anywhere.
pub fn today() -> Date {
    let now = jiff::tz::TimeZone::UTC.to_datetime(jiff::Timestamp::now());
    now.date().saturating_add(1.day())
}
