//! One date as a user wrote it. What only its column can settle is left open.

use jiff::fmt::temporal::Pieces;

use super::cell::{is_missing, runs};
use super::days::{Days, NEVER};
use super::names::{month_number, weekday_number};

/// Which months these are depends on the hemisphere, so they only give their year.
const SEASONS: [&str; 10] =
    ["spring", "spr", "summer", "sum", "autumn", "aut", "fall", "fal", "winter", "win"];
const FILLERS: [&str; 34] = [
    "st", "nd", "rd", "th", "er", "º", "of", "the", "at", "on", "m", "de", "del", "den", "le", "um", "uhr",
    "à", "a", "às", "las", "alle", "om", "feira", "circa", "ca", "c", "fy", "年", "月", "日", "년", "월",
    "일",
];
/// No date is longer, and a text in the wrong column should not be worked through.
const MAX_BYTES: usize = 100;

/// What a cell of a date column holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Written {
    Missing,
    Days(Days),
    /// Such as 03/04/1987: read with the day first, and with the month first.
    Either([Option<Days>; 2]),
    /// A year, a date without separators, or a count of days or seconds.
    Number(f64),
    /// Such as 2001/02: a month, or a fiscal year that starts in this one.
    MonthOrYear(i16),
    /// A two-digit year read by a pattern, in a century that is still open.
    AnyCentury(Days),
    /// Such as 03/04/87.
    NoCentury,
    Unreadable,
}

impl Days {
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
}

impl Written {
    /// A time and offset are ignored, so the day is the one written.
    pub fn new(written: &str) -> Self {
        let written = written.trim();
        if is_missing(written) {
            return Self::Missing;
        }
        if written.len() > MAX_BYTES || !written.bytes().any(|byte| byte.is_ascii_digit()) {
            return Self::Unreadable;
        }
        if let Some(number) = grouped_number(written) {
            return Self::Number(number);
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
        use Field::{Letter, Month, Season, Small, Year};
        let days = match *fields {
            [Year(0), Small(0), Small(0)] | [Small(0), Small(0), Year(0)] => Some(NEVER),
            [Year(year), Small(next)] if next == (year + 1) % 100 => return Self::MonthOrYear(year as i16),
            [Year(year), Year(next)] if next == year + 1 => Days::months(year, 1, 12),
            // Catalogues write zeros for what they do not know.
            [Year(year)] | [Year(year), Small(0), Small(0)] => Days::months(year, 1, 12),
            [Year(year), Small(month), Small(0)] => Days::months(year, month, 1),
            [Year(year), Season, ..] | [Season, Year(year)] | [Season, Season, Year(year)] => {
                Days::months(year, 1, 12)
            }
            // A journal's issue is dated by where it starts: 2016 Jan-Feb, 2015 Dec-2016 Jan, 2015 Nov 2-8.
            [Year(year), Month(month), Month(_)]
            | [Month(month), Month(_), Year(year)]
            | [Year(year), Month(month), Year(_), Month(_)] => Days::months(year, month, 1),
            [Year(year), Month(month), Small(day), Small(_)]
            | [Year(year), Month(month), Small(day), Month(_), Small(_)]
            | [Month(month), Small(day), Small(_), Year(year)]
            | [Small(day), Small(_), Month(month), Year(year)] => Days::of(year, month, day),
            // A week as pandas writes it: 2021-01-04/2021-01-10.
            [Year(year), Small(month), Small(day), Year(_), Small(_), Small(_)] => Days::of(year, month, day),
            // "mar" is Tuesday too.
            [Month(3), Small(day), Month(month), Year(year)] => Days::of(year, month, day),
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
    Season,
    Letter(char),
}

/// The parts of a date in lower case, without its weekday, time and zone.
fn fields(written: &str) -> Option<Vec<Field>> {
    // French writes 14h30.
    let is_hour =
        |&at: &usize| written[..at].ends_with(|c: char| c.is_ascii_digit()) && written[..at].contains(' ');
    let hour = || written.match_indices('h').map(|found| found.0).find(is_hour);
    let (date, time) = match written.find(':').or_else(hour) {
        Some(colon) => (written[..colon].trim_end_matches(|c: char| c.is_ascii_digit()), &written[colon..]),
        None => (written, ""),
    };
    let date =
        date.strip_suffix('t').filter(|date| date.ends_with(|c: char| c.is_ascii_digit())).unwrap_or(date);
    let mut fields = Vec::new();
    for run in runs(date) {
        fields.push(match (run.parse::<i64>(), month_number(run)) {
            (Ok(number), _) if run.len() <= 2 => Field::Small(number),
            (Ok(number), _) if run.len() == 4 || run.len() == 3 && number >= 100 => Field::Year(number),
            (_, Some(month)) => Field::Month(month.into()),
            _ if SEASONS.contains(&run) => Field::Season,
            _ if FILLERS.contains(&run) || weekday_number(run).is_some() => continue,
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

/// A number with a sign between its thousands, as a spreadsheet shows the year 2,019.
fn grouped_number(written: &str) -> Option<f64> {
    let (first, rest) = written.split_once([',', '.', '\'', '’', ' ', '\u{a0}', '\u{202f}'])?;
    let sign = &written[first.len()..written.len() - rest.len()];
    let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let is_grouped = (1..=3).contains(&first.len())
        && is_digits(first)
        && rest.split(sign).all(|group| group.len() == 3 && is_digits(group));
    is_grouped.then(|| written.replace(sign, "").parse().ok()).flatten()
}
