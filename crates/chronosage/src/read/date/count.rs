//! What a bare number counts.

use jiff::ToSpan;
use jiff::civil::date;

use super::days::Days;

const SECONDS_A_DAY: f64 = 86_400.0;

/// What a number in a date column can be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Count {
    Year,
    /// 198703
    Month,
    /// 19870304, followed by this many digits of the time.
    Day(u32),
    Spreadsheet,
    /// Since 1970, in this many parts of a second.
    Unix(f64),
}

pub const COUNTS: [Count; 11] = [
    Count::Year,
    Count::Month,
    Count::Day(0),
    Count::Day(2),
    Count::Day(4),
    Count::Day(6),
    Count::Spreadsheet,
    Count::Unix(1.0),
    Count::Unix(1e3),
    Count::Unix(1e6),
    Count::Unix(1e9),
];
pub const NAMED_COUNTS: [(&str, Count); 3] =
    [("excel", Count::Spreadsheet), ("unix", Count::Unix(1.0)), ("unix-ms", Count::Unix(1e3))];

impl Count {
    pub fn read(self, number: f64) -> Option<Days> {
        let whole = (number.fract() == 0.0).then_some(number as i64);
        let after = |origin: jiff::civil::Date, days: f64| {
            origin.checked_add(jiff::Span::new().try_days(days.floor() as i64).ok()?).ok().map(Days::day)
        };
        let (days, earliest) = match self {
            Self::Year => (Days::months(whole?, 1, 12)?, 100),
            Self::Month => (Days::months(whole? / 100, whole? % 100, 1)?, 1000),
            // With two digits more it could be Unix seconds.
            Self::Day(digits) => {
                (Days::compact(whole? / 10i64.pow(digits))?, if digits == 2 { 1900 } else { 1000 })
            }
            Self::Spreadsheet if number > 3000.0 => (after(date(1900, 1, 1) - 2.days(), number)?, 1900),
            Self::Unix(parts) if number.abs() >= 1e4 || number == 0.0 => {
                (after(date(1970, 1, 1), number / parts / SECONDS_A_DAY)?, 1)
            }
            _ => return None,
        };
        (earliest..2200).contains(&days.first.year()).then_some(days)
    }

    /// Whether a number speaks for this form. Any small number would pass for a moment in 1970, and R counts
    /// days from there.
    pub fn is_shown_by(self, number: f64) -> bool {
        let least = match self {
            Self::Spreadsheet => 25_000.0,
            Self::Unix(parts) => 1e8 * parts,
            _ => 0.0,
        };
        number.abs() >= least && self.read(number).is_some()
    }
}
