//! The form of a column of dates: which of day and month comes first, and what a bare number counts.

use jiff::ToSpan;
use jiff::civil::date;

use crate::error::{Error, Result, quoted};
use crate::read::date::{Days, Written};

const ORDERS: [&str; 2] = ["day-first", "month-first"];
const SECONDS_A_DAY: f64 = 86_400.0;

/// What a number in a date column can be.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Count {
    Year,
    /// 198703
    Month,
    /// 19870304, followed by this many digits of the time.
    Day(u32),
    Spreadsheet,
    /// Since 1970, in this many parts of a second.
    Unix(f64),
}

const COUNTS: [Count; 11] = [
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
const NAMED_COUNTS: [(&str, Count); 3] =
    [("excel", Count::Spreadsheet), ("unix", Count::Unix(1.0)), ("unix-ms", Count::Unix(1e3))];

impl Count {
    fn read(self, number: f64) -> Option<Days> {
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
    fn is_shown_by(self, number: f64) -> bool {
        let least = match self {
            Self::Spreadsheet => 25_000.0,
            Self::Unix(parts) => 1e8 * parts,
            _ => 0.0,
        };
        number.abs() >= least && self.read(number).is_some()
    }
}

/// What is known about a column.
#[derive(Clone, Debug, Default)]
pub struct DateForm {
    pattern: Option<String>,
    /// A pattern to try first, which other dates need not match.
    likely: Option<String>,
    /// An index into [`ORDERS`].
    order: Option<usize>,
    count: Option<Count>,
}

impl DateForm {
    /// `format` is a `strftime` pattern, or the name of an order or of a count.
    pub fn new(format: Option<&str>) -> Result<Self> {
        let Some(format) = format else { return Ok(Self::default()) };
        let form = Self {
            pattern: format.contains('%').then(|| format.to_owned()),
            likely: None,
            order: ORDERS.iter().position(|name| name.eq_ignore_ascii_case(format)),
            count: NAMED_COUNTS
                .iter()
                .find(|named| named.0.eq_ignore_ascii_case(format))
                .map(|named| named.1),
        };
        if form.pattern.is_none() && form.order.is_none() && form.count.is_none() {
            return Err(Error::Setting(format!(
                "--date-format {} must be a pattern such as %d/%m/%Y, or day-first, month-first, excel, unix or unix-ms",
                quoted(format)
            )));
        }
        Ok(form)
    }

    /// For a survey's dates, which are in ISO form if they matched the pattern.
    pub fn for_survey(mut self) -> Self {
        self.likely = self.pattern.take();
        self
    }

    pub fn order_name(&self) -> Option<String> {
        self.order.map(|order| ORDERS[order].into())
    }

    /// A spelling that all moments of a day share, and that leaves open what the value does.
    pub fn without_time(&self, value: Written) -> Option<String> {
        match value {
            Written::Either([Some(days), _]) => Some(days.first.strftime("%d/%m/%Y").to_string()),
            Written::Either([_, Some(days)]) => Some(days.first.strftime("%m/%d/%Y").to_string()),
            _ => self
                .read(value)
                .ok()?
                .filter(|days| days.first == days.last)
                .map(|days| days.first.to_string()),
        }
    }

    /// For new text, which may or may not be dated as a model's own was.
    pub fn or_pattern_of(self, fitted: &Self) -> Self {
        Self { likely: fitted.pattern.clone().filter(|_| self.order.is_none()), ..self }
    }

    pub fn or_order_of(self, fitted: &Self) -> Self {
        Self { order: self.order.or(fitted.order), ..self }
    }

    pub fn parse(&self, written: &str) -> Written {
        match (Written::new(written), &self.pattern) {
            (Written::Missing, _) => Written::Missing,
            (_, Some(pattern)) => {
                Days::parse_with(pattern, written).map_or(Written::Unreadable, Written::Days)
            }
            (found, None) => self
                .likely
                .as_ref()
                .and_then(|pattern| Days::parse_with(pattern, written))
                .map_or(found, Written::Days),
        }
    }

    /// Settles what is still open as most of these values have it. The rest then fail to be read.
    pub fn learn(&mut self, values: &[Written]) {
        let votes = |order: usize| {
            let only = |value: &&Written| matches!(value, Written::Either(both) if both[1 - order].is_none());
            values.iter().filter(only).count()
        };
        let [day_first, month_first] = [0, 1].map(votes);
        self.order =
            self.order.or((day_first + month_first > 0).then_some(usize::from(month_first > day_first)));

        let numbers = values
            .iter()
            .filter_map(|value| if let Written::Number(number) = value { Some(*number) } else { None });
        let sample: Vec<f64> = numbers.step_by(1 + values.len() / 2000).collect();
        let votes =
            |count: Count| (sample.iter().filter(|&&number| count.is_shown_by(number)).count(), count);
        let best = COUNTS.into_iter().rev().map(votes).max_by_key(|votes| votes.0);
        self.count = self.count.or(best.filter(|best| best.0 > 0).map(|best| best.1));
    }

    /// Whether a value waits for the order of day and month.
    pub fn is_open(&self, value: &Written) -> bool {
        self.order.is_none() && matches!(value, Written::Either([first, second]) if first != second)
    }

    /// The days of a value, or what is wrong with it.
    pub fn read(&self, value: Written) -> std::result::Result<Option<Days>, String> {
        let problem = match (value, &self.pattern) {
            (Written::Missing, _) => return Ok(None),
            (Written::Days(days), _) => return Ok(Some(days)),
            (_, Some(pattern)) => format!("does not match --date-format {}", quoted(pattern)),
            _ if self.is_open(&value) => "is ambiguous: no date shows whether day or month comes first; give \
                                          --date-format day-first or --date-format month-first"
                .into(),
            (Written::Either(both), _) => match both[self.order.unwrap_or(0)] {
                None => format!("cannot be read as {}, like the others", ORDERS[self.order.unwrap_or(0)]),
                days => return Ok(days),
            },
            (Written::Number(number), _) => match self.count.and_then(|count| count.read(number)) {
                None if self.count.is_some() => "cannot be read in the same form as the others".into(),
                None => "cannot be read; give --date-format (such as %y, excel or unix), or --period label if the \
                         values are not dates"
                    .into(),
                days => return Ok(days),
            },
            (Written::NoCentury, _) => "has a two-digit year, which is ambiguous; write the century, or give a \
                                        --date-format such as %d/%m/%y, which reads 1969 to 2068"
                .into(),
            (Written::Unreadable, _) => "cannot be read; write it as 1987 or 1987-03-04, or give --date-format, or \
                                         --period label if the values are not dates"
                .into(),
        };
        Err(problem)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(format: Option<&str>, column: &str) -> String {
        let mut form = DateForm::new(format).unwrap();
        let values: Vec<Written> = column.split(' ').map(|written| form.parse(written)).collect();
        form.learn(&values);
        let days = values
            .iter()
            .map(|&value| form.read(value).map_or("?".into(), |days| days.unwrap().first.to_string()));
        days.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn the_column_settles_each_value() {
        for (column, expected) in [
            ("03/04/1987 13/04/1987", "1987-04-03 1987-04-13"),
            ("03/04/1987 04/13/1987", "1987-03-04 1987-04-13"),
            ("03/04/1987 04/04/1987", "? 1987-04-04"),
            ("13.04.1987 14.04.1987 04.13.1987", "1987-04-13 1987-04-14 ?"),
            ("1600 1987.0 19877 9999", "1600-01-01 1987-01-01 ? ?"),
            ("19870304 19871345", "1987-03-04 ?"),
            ("198703 200012", "1987-03-01 2000-12-01"),
            ("1600000000 86400 -1000000000.5", "2020-09-13 1970-01-02 1938-04-24"),
            ("1600000000000 1600000000999", "2020-09-13 2020-09-13"),
            ("43831 43831.75 20000", "2020-01-01 2020-01-01 1954-10-03"),
            ("18262 1 2", "? ? ?"),
        ] {
            assert_eq!(read(None, column), expected);
        }
        assert_eq!(read(Some("month-first"), "03/04/1987"), "1987-03-04");
        assert_eq!(read(Some("%d/%m/%y"), "03/04/87"), "1987-04-03");
    }
}
