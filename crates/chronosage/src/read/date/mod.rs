//! Dates: the days that one covers, how it was written, and the form of a column of them.

mod count;
mod form;
mod names;
mod written;

use jiff::ToSpan;
use jiff::civil::{Date, ISOWeekDate, Weekday};
use jiff::fmt::strtime::BrokenDownTime;

pub use self::form::DateForm;
pub use self::names::{month_number, weekday_number};
pub use self::written::Written;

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

    fn week(year: i64, week: i64) -> Option<Self> {
        let first =
            ISOWeekDate::new(year.try_into().ok()?, week.try_into().ok()?, Weekday::Monday).ok()?.date();
        Some(Self { first, last: first.checked_add(6.days()).ok()? })
    }

    /// Reads a date that needs no column to be understood.
    pub fn parse(written: &str) -> Option<Self> {
        match Written::new(written) {
            Written::Days(days) | Written::Either([Some(days), None] | [None, Some(days)]) => Some(days),
            Written::MonthOrYear(year) => Self::month_after(year),
            Written::Number(year) if year.fract() == 0.0 && year < 1e4 => Self::months(year as i64, 1, 12),
            Written::Number(digits) if digits >= 1e7 => Self::compact(digits as i64),
            _ => None,
        }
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

/// Runs of digits and runs of letters.
pub fn runs(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        text = &text[text.find(char::is_alphanumeric)?..];
        let digits = text.starts_with(|c: char| c.is_ascii_digit());
        let end =
            text.find(|c: char| !c.is_alphanumeric() || c.is_ascii_digit() != digits).unwrap_or(text.len());
        let run;
        (run, text) = text.split_at(end);
        Some(run)
    })
}

/// Whether a cell holds what a spreadsheet, R, pandas or a database writes for no value.
pub fn is_missing(written: &str) -> bool {
    ["", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "\\n", "#ref!", "#value!", "n.d."]
        .iter()
        .any(|blank| written.eq_ignore_ascii_case(blank))
        || written == "None"
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    #[test]
    fn spans_cover_their_days() {
        for (written, first, last) in [
            ("1987.0", "1987-01-01", "1987-12-31"),
            ("1987年", "1987-01-01", "1987-12-31"),
            ("800", "0800-01-01", "0800-12-31"),
            ("1980s", "1980-01-01", "1989-12-31"),
            ("Q2 1987", "1987-04-01", "1987-06-30"),
            ("1987Q4", "1987-10-01", "1987-12-31"),
            ("Sept. 1987", "1987-09-01", "1987-09-30"),
            ("2/1600", "1600-02-01", "1600-02-29"),
            ("2020-W53", "2020-12-28", "2021-01-03"),
            ("4. März 1987", "1987-03-04", "1987-03-04"),
            ("1er août 1914", "1914-08-01", "1914-08-01"),
            ("the 4th of July, 1776", "1776-07-04", "1776-07-04"),
            ("2,019", "2019-01-01", "2019-12-31"),
            ("1.990", "1990-01-01", "1990-12-31"),
            ("c. 1850", "1850-01-01", "1850-12-31"),
            ("FY2001/2002", "2001-01-01", "2001-12-31"),
            ("2014 Spring", "2014-01-01", "2014-12-31"),
            ("2016 Jan-Feb", "2016-01-01", "2016-01-31"),
            ("2015 Nov 2-8", "2015-11-02", "2015-11-02"),
            ("2001-03-00", "2001-03-01", "2001-03-31"),
            ("Mo., 3. Jan. 2011 um 14:00 Uhr", "2011-01-03", "2011-01-03"),
            ("mar. 3 mai 2011 à 14h30", "2011-05-03", "2011-05-03"),
            ("terça-feira, 3 de maio de 2011", "2011-05-03", "2011-05-03"),
            ("1987年3月4日", "1987-03-04", "1987-03-04"),
        ] {
            let days = Days::parse(written).unwrap_or_else(|| panic!("{written}"));
            assert_eq!([days.first.to_string(), days.last.to_string()], [first, last]);
        }
    }

    #[test]
    fn a_pattern_keeps_its_week() {
        for (pattern, monday) in [
            ("%Y-W%V", "2021-03-08"),
            ("%G-W%V", "2021-03-08"),
            ("%Y-W%W", "2021-03-08"),
            ("%Y-W%U", "2021-03-08"),
        ] {
            assert_eq!(Days::parse_with(pattern, "2021-W10").unwrap().first.to_string(), monday, "{pattern}");
        }
    }

    #[test]
    fn doubtful_dates_are_not_guessed() {
        for written in [
            "1987-02-30",
            "1987.03",
            "1990-91",
            "Q5 1987",
            "jui 1987",
            "03/04/1987",
            "3/4/87",
            "soon",
            "-44-03-15",
        ] {
            assert_eq!(Days::parse(written), None, "{written}");
        }
        assert_eq!(Days::parse_with("%d/%m/%Y", "13/04/87"), None);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn every_spelling_gives_the_day_written(days in -300_000i64..80_000) {
            let day = jiff::civil::date(1970, 1, 1) + days.days();
            for pattern in [
                "%F", "%Y/%-m/%-d", "%Y.%m.%d", "%Y%m%d", "%FT23:59:59-08:00", "%FT00:00Z", "%F 00:30:00.5 +0530", "%F 1:05 PM",
                "%B %-d, %Y", "%d-%b-%Y", "%A, %-d %B %Y", "%a, %d %b %Y 23:59:00 -0800 (PST)", "%a %b %d 20:19:24 +0000 %Y",
            ] {
                let written = day.strftime(pattern).to_string();
                prop_assert_eq!(Days::parse(&written), Some(Days::day(day)), "{}", written);
            }
        }

        #[test]
        fn any_text_is_read_or_refused(written in "([0-9]{1,5}|[-/.: ,T+]|mar|q|w|s|年|é|٣){0,9}") {
            if let Some(days) = Days::parse(&written) {
                prop_assert!(days.first <= days.last);
            }
        }
    }
}
