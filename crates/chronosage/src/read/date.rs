//! One date as a user wrote it. What only its column can settle is left open.

use jiff::ToSpan;
use jiff::civil::{Date, ISOWeekDate, Weekday};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::fmt::temporal::Pieces;

/// In English, German, French, Spanish, Italian, Portuguese and Dutch.
const MONTHS: [&str; 12] = [
    "january januar jänner janvier enero gennaio janeiro januari",
    "february februar février fevrier febrero febbraio fevereiro februari",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre decembre diciembre dicembre dezembro",
];
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";
const FILLERS: [&str; 13] = ["st", "nd", "rd", "th", "er", "of", "the", "at", "de", "m", "年", "月", "日"];
/// No date is longer, and a text in the wrong column should not be worked through.
const MAX_BYTES: usize = 100;

/// The days that a written date covers: one for "1987-03-04", 365 for "1987".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Days {
    pub first: Date,
    pub last: Date,
}

/// What a cell of a date column holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Written {
    Missing,
    Days(Days),
    /// Such as 03/04/1987: read with the day first, and with the month first.
    Either([Option<Days>; 2]),
    /// A year, a date without separators, or a count of days or seconds.
    Number(f64),
    /// Such as 03/04/87.
    NoCentury,
    Unreadable,
}

impl Days {
    pub fn day(date: Date) -> Self {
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
            Written::Number(year) if year.fract() == 0.0 && year < 1e4 => Self::months(year as i64, 1, 12),
            Written::Number(digits) if digits >= 1e7 => Self::compact(digits as i64),
            _ => None,
        }
    }

    /// 19870304
    pub fn compact(digits: i64) -> Option<Self> {
        Self::of(digits / 10_000, digits / 100 % 100, digits % 100)
    }

    /// Reads a date by a `strftime` pattern.
    pub fn parse_with(pattern: &str, written: &str) -> Option<Self> {
        let fields = BrokenDownTime::parse(pattern, written).ok()?;
        let year = || fields.year().map(i64::from);
        match (fields.to_date(), fields.month(), fields.day()) {
            // %Y takes "87" for the year 87.
            (Ok(date), ..) => (date.year() >= 100 || written.contains("00")).then_some(Self::day(date)),
            (_, Some(month), None) => Self::months(year()?, month.into(), 1),
            (_, None, None) => Self::months(year()?, 1, 12),
            _ => None,
        }
    }
}

impl Written {
    /// A time and offset are ignored, so the day is the one written.
    pub fn new(written: &str) -> Self {
        let written = written.trim();
        if is_missing(written) {
            return Self::Missing;
        }
        if written.len() > MAX_BYTES {
            return Self::Unreadable;
        }
        // "1987.03" is a month to some and a fraction to others.
        if let Some(number) = written.parse::<f64>().ok().filter(|number| number.is_finite()) {
            return if number.fract() == 0.0 || number.abs() >= 1e4 {
                Self::Number(number)
            } else {
                Self::Unreadable
            };
        }
        if let Ok(pieces) = Pieces::parse(written) {
            return Self::Days(Days::day(pieces.date()));
        }
        fields(&written.to_lowercase()).map_or(Self::Unreadable, |fields| Self::from_fields(&fields))
    }

    fn from_fields(fields: &[Field]) -> Self {
        use Field::{Letter, Month, Small, Year};
        let days = match *fields {
            [Small(a), Small(b), Year(year)] => match [Days::of(year, b, a), Days::of(year, a, b)] {
                [None, None] => None,
                both => return Self::Either(both),
            },
            [Year(year), Small(month) | Month(month), Small(day)]
            | [Small(day), Month(month), Year(year)]
            | [Month(month), Small(day), Year(year)] => Days::of(year, month, day),
            [Year(year), Small(month) | Month(month)] | [Small(month) | Month(month), Year(year)] => {
                Days::months(year, month, 1)
            }
            [Year(year), Letter('q'), Small(quarter)]
            | [Letter('q'), Small(quarter), Year(year)]
            | [Small(quarter), Letter('q'), Year(year)] => Days::months(year, 3 * quarter - 2, 3),
            [Year(year), Letter('w'), Small(week)] => Days::week(year, week),
            [Year(year), Letter('s')] if year % 10 == 0 => Days::months(year, 1, 120),
            [Year(year), Letter('y')] => Days::months(year, 1, 12),
            [Small(_) | Month(_), Small(_) | Month(_), Small(_)] | [Month(_), Small(_)] => {
                return Self::NoCentury;
            }
            _ => None,
        };
        days.map_or(Self::Unreadable, Self::Days)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Field {
    /// Three or four digits.
    Year(i64),
    /// One or two.
    Small(i64),
    Month(i64),
    Letter(char),
}

/// The parts of a date in lower case, without its weekday, time and zone.
fn fields(written: &str) -> Option<Vec<Field>> {
    let (date, time) = match written.find(':') {
        Some(colon) => (written[..colon].trim_end_matches(|c: char| c.is_ascii_digit()), &written[colon..]),
        None => (written, ""),
    };
    let date =
        date.strip_suffix('t').filter(|date| date.ends_with(|c: char| c.is_ascii_digit())).unwrap_or(date);
    let mut fields = Vec::new();
    for run in runs(date) {
        let starts = |names: &str| run.len() >= 3 && names.split(' ').any(|name| name.starts_with(run));
        let mut months = (1..).zip(MONTHS).filter(|month| starts(month.1));
        fields.push(match (run.parse::<i64>(), months.next(), months.next()) {
            (Ok(number), ..) if run.len() <= 2 => Field::Small(number),
            (Ok(number), ..) if run.len() <= 4 => Field::Year(number),
            (_, Some((month, _)), None) => Field::Month(month),
            _ if run == "年" && date.trim_end().ends_with(run) => Field::Letter('y'),
            _ if FILLERS.contains(&run) || starts(WEEKDAYS) => continue,
            _ => Field::Letter(run.parse().ok()?),
        });
    }
    // "Wed Oct 10 20:19:24 +0000 2018" has its year after the time.
    let last = time.rsplit(' ').next().filter(|last| last.len() == 4 && last.starts_with(char::is_numeric));
    if !fields.iter().any(|field| matches!(field, Field::Year(_))) {
        fields.extend(last.and_then(|year| year.parse().ok()).map(Field::Year));
    }
    // A minus before the year would be lost among the separators.
    (!written.starts_with('-')).then_some(fields)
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
    ["", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null"]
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
            ("1987年3月4日", "1987-03-04", "1987-03-04"),
        ] {
            let days = Days::parse(written).unwrap_or_else(|| panic!("{written}"));
            assert_eq!([days.first.to_string(), days.last.to_string()], [first, last]);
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
