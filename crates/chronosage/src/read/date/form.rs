//! The form of a column of dates: which of day and month comes first, and what a bare number counts.

use jiff::ToSpan;
use jiff::civil::{Date, date};

use super::count::{COUNTS, Count, NAMED_COUNTS};
use super::days::{Days, NEVER, today};
use super::written::Written;
use crate::error::{Error, Result, quoted};

const ORDERS: [&str; 2] = ["day-first", "month-first"];
const SIX_DIGITS: std::ops::Range<f64> = 1e5..1e6;
/// What is written in a column of numbers for want of a date.
const NO_DATE: [f64; 6] = [0.0, -1.0, 9999.0, 999_999.0, 99_991_231.0, 99_999_999.0];
/// Days are this many different numbers and all under 13 less than once in a hundred times.
const MONTHS_TO_BE_SURE: usize = 6;

/// What is known about a column.
#[derive(Clone, Debug, Default)]
pub struct DateForm {
    pattern: Option<String>,
    /// A pattern to try first, which other dates need not match.
    likely: Option<String>,
    /// An index into [`ORDERS`].
    order: Option<usize>,
    count: Option<Count>,
    /// The dates of the model that these are read for.
    expected: Option<Days>,
    /// Whether 2001/02 is a year.
    is_fiscal: bool,
    /// Whether 190304 could as well be a day in 2019 as a month in 1903.
    has_doubtful_months: bool,
    /// Two-digit years lie in the hundred years up to this day, or else up to today.
    latest: Option<Date>,
    /// A two-digit year that comes out before this one was more likely meant to be in the future.
    earliest: Option<i16>,
}

impl DateForm {
    /// `format` is a `strftime` pattern, or the name of an order or of a count.
    pub fn new(format: Option<&str>) -> Result<Self> {
        let Some(format) = format else { return Ok(Self::default()) };
        let form = Self {
            pattern: format.contains('%').then(|| format.to_owned()),
            order: ORDERS.iter().position(|name| name.eq_ignore_ascii_case(format)),
            count: NAMED_COUNTS
                .iter()
                .find(|named| named.0.eq_ignore_ascii_case(format))
                .map(|named| named.1),
            ..Self::default()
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
            Written::AnyCentury(_) => None,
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

    /// For text that is read into a model with these dates, which settle what a few new ones could not.
    pub fn expecting(self, expected: Option<Days>, is_by_year: bool) -> Self {
        let latest = expected.map(|days| days.last.max(today().min(days.first.saturating_add(99.years()))));
        let earliest = expected.map(|days| days.first.year() - 50);
        Self { expected, latest, earliest, is_fiscal: is_by_year, ..self }
    }

    pub fn parse(&self, written: &str) -> Written {
        let by = |pattern: &String| {
            let is_short =
                ["%y", "%g", "%D"].iter().any(|year| pattern.contains(year)) && !pattern.contains("%C");
            Days::parse_with(pattern, written).map(if is_short { Written::AnyCentury } else { Written::Days })
        };
        match (Written::new(written), &self.pattern) {
            (Written::Missing, _) => Written::Missing,
            (_, Some(pattern)) => by(pattern).unwrap_or(Written::Unreadable),
            (found, None) => self.likely.as_ref().and_then(by).unwrap_or(found),
        }
    }

    /// Settles what is still open as most of these values have it. The rest then fail to be read.
    pub fn learn(&mut self, values: &[Written]) {
        self.learn_calendar(values);
        self.learn_spelling(values);
    }

    /// What may differ from file to file: the order of day and month, and what a number counts.
    pub fn learn_spelling(&mut self, values: &[Written]) {
        let votes = |order: usize| {
            let only = |value: &&Written| matches!(value, Written::Either(both) if both[1 - order].is_none());
            values.iter().filter(only).count()
        };
        let [day_first, month_first] = [0, 1].map(votes);
        self.order =
            self.order.or((day_first + month_first > 0).then_some(usize::from(month_first > day_first)));

        let sample: Vec<f64> = numbers(values).step_by(1 + values.len() / 2000).collect();
        let votes =
            |count: Count| (sample.iter().filter(|&&number| count.is_shown_by(number)).count(), count);
        let best = COUNTS.into_iter().rev().map(votes).max_by_key(|votes| votes.0);
        self.count = self.count.or(best.filter(|best| best.0 > 0).map(|best| best.1));
    }

    /// What takes all the dates to see: fiscal years, centuries, and whether six digits are a month.
    pub fn learn_calendar(&mut self, values: &[Written]) {
        self.has_doubtful_months = self.count.is_none() && could_be_days(values, self.expected);
        if self.expected.is_none() {
            self.is_fiscal = are_fiscal_years(values);
            let now = today().year();
            match end_of_run(values, now) {
                // A run of nearly a century has no other place.
                Some(end) if end > now + 90 => {}
                Some(end) if end > now + 1 => self.latest = Some(date(end - 100, 12, 31)),
                Some(_) => self.earliest = Some(now - 98),
                None => {}
            }
        }
    }

    /// A file whose own dates do not show their form has that of the others, if those agree.
    pub fn share(forms: &mut [Self]) {
        let order = agreed(forms.iter().filter_map(|form| form.order));
        let count = agreed(forms.iter().filter_map(|form| form.count));
        for form in forms {
            form.order = form.order.or(order);
            form.count = form.count.or(count);
        }
    }

    /// Whether a value has two readings, between which nothing has decided.
    pub fn is_open(&self, value: &Written) -> bool {
        match value {
            Written::Either([first, second]) => self.order.is_none() && first != second,
            Written::Number(number) => self.has_doubtful_months && SIX_DIGITS.contains(number),
            _ => false,
        }
    }

    fn in_century(&self, days: Days) -> Option<Days> {
        let latest = self.latest.unwrap_or_else(today);
        [100, 0, -100, -200]
            .into_iter()
            .filter_map(|years| days.years_later(years))
            .find(|days| days.first <= latest)
    }

    /// The days of a value, or what is wrong with it.
    pub fn read(&self, value: Written) -> std::result::Result<Option<Days>, String> {
        let problem = match (value, &self.pattern) {
            (Written::Missing, _) => return Ok(None),
            (Written::Days(days), _) => return Ok(Some(days)),
            (Written::AnyCentury(days), _) => match self.in_century(days) {
                Some(days) if self.earliest.is_some_and(|earliest| days.first.year() < earliest) => {
                    "is either in the future or far before the others; write the century".into()
                }
                days => return Ok(days),
            },
            (Written::MonthOrYear(year), _) if self.is_fiscal => return Ok(Days::months(year.into(), 1, 12)),
            (Written::MonthOrYear(year), _) => match Days::month_after(year) {
                None => "is not a month, like the others".into(),
                days => return Ok(days),
            },
            (Written::Number(_), _) if self.is_open(&value) => {
                "is ambiguous: it could be a month or a day; give --date-format %Y%m, %y%m%d or %d%m%y".into()
            }
            (_, Some(pattern)) => format!("does not match --date-format {}", quoted(pattern)),
            _ if self.is_open(&value) => "is ambiguous: no date shows whether day or month comes first; give \
                                          --date-format day-first or --date-format month-first"
                .into(),
            (Written::Either(both), _) => match both[self.order.unwrap_or(0)] {
                None => format!("cannot be read as {}, like the others", ORDERS[self.order.unwrap_or(0)]),
                days => return Ok(days),
            },
            (Written::Number(number), _) => match self.count.and_then(|count| count.read(number)) {
                None if NO_DATE.contains(&number) => return Ok(Some(NEVER)),
                None if self.count.is_some() => "cannot be read in the same form as the others; give --date-format (%Y%V for weeks)".into(),
                None => "cannot be read; give --date-format (such as %y, excel or unix), or --period label if the \
                         values are not dates"
                    .into(),
                days => return Ok(days),
            },
            (Written::NoCentury, _) => "has a two-digit year, which is ambiguous; write the century, or give a \
                                        --date-format such as %d/%m/%y, which takes the latest years that are past"
                .into(),
            (Written::Unreadable, _) => "cannot be read; write it as 1987 or 1987-03-04, or give --date-format, or \
                                         --period label if the values are not dates"
                .into(),
        };
        Err(problem)
    }
}

fn numbers(values: &[Written]) -> impl Iterator<Item = f64> {
    values.iter().filter_map(|value| if let Written::Number(number) = value { Some(*number) } else { None })
}

fn agreed<T: PartialEq>(mut values: impl Iterator<Item = T>) -> Option<T> {
    let first = values.next()?;
    values.all(|value| value == first).then_some(first)
}

/// Whether the numbers of six digits make as much sense as days, with two digits for the year, as they do as months.
fn could_be_days(values: &[Written], expected: Option<Days>) -> bool {
    let digits: Vec<i64> =
        numbers(values).filter(|number| SIX_DIGITS.contains(number)).map(|number| number as i64).collect();
    let months: Option<Vec<Days>> = digits.iter().map(|&digits| Count::Month.read(digits as f64)).collect();
    let is_expected =
        |month: &Days| expected.is_some_and(|days| (days.first..=days.last).contains(&month.first));
    let are_months = months.is_some_and(|months| {
        let of_year: foldhash::HashSet<i8> = months.iter().map(|month| month.first.month()).collect();
        of_year.len() >= MONTHS_TO_BE_SURE || months.iter().any(is_expected)
    });
    !are_months && digits.iter().all(|digits| Days::compact(20_000_000 + digits).is_some())
}

/// No corpus by month has only February 2001, March 2002 and so on.
fn are_fiscal_years(values: &[Written]) -> bool {
    let is_finer = |value: &Written| match value {
        Written::Days(days) => *days != NEVER && days.first.month() == days.last.month(),
        other => matches!(other, Written::Either(_)),
    };
    let years = values
        .iter()
        .filter_map(|value| if let Written::MonthOrYear(year) = value { Some(*year) } else { None });
    let years: foldhash::HashSet<i16> = years.collect();
    let is_no_month = |&year: &i16| Days::month_after(year).is_none();
    !values.iter().any(is_finer) && (years.len() > 1 || years.iter().any(is_no_month))
}

/// The last of the two-digit years that run on from the present one, read as years to come. If they run on for
/// long, as 20 to 50 do, they are all of the last century.
fn end_of_run(values: &[Written], now: i16) -> Option<i16> {
    let mut is_present = [false; 100];
    for value in values {
        if let Written::AnyCentury(days) = value {
            is_present[days.first.year().rem_euclid(100) as usize] = true;
        }
    }
    // A run may skip one year.
    let is_near = |year: i16| is_present[(year % 100) as usize] || is_present[((year - 1) % 100) as usize];
    let gap = (now..now + 100).find(|&year| !is_near(year)).unwrap_or(now + 100);
    let has_recent = (now - 2..now).any(is_near);
    (gap > now && has_recent).then_some(gap - 2)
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
            ("1600 1987.0 19877 9999", "1600-01-01 1987-01-01 ? 0001-01-01"),
            ("19870304 19871345", "1987-03-04 ?"),
            ("198703 200012", "1987-03-01 2000-12-01"),
            ("1600000000 86400 -1000000000.5", "2020-09-13 1970-01-02 1938-04-24"),
            ("1600000000000 1600000000999", "2020-09-13 2020-09-13"),
            ("43831 43831.75 20000", "2020-01-01 2020-01-01 1954-10-03"),
            ("190304 190305", "? ?"),
            ("2001/02 2002/03 2012/13", "2001-01-01 2002-01-01 2012-01-01"),
            ("2001-02 2001-03 2012-13", "2001-02-01 2001-03-01 ?"),
            ("18262 1 2", "? ? ?"),
        ] {
            assert_eq!(read(None, column), expected);
        }
        assert_eq!(read(Some("month-first"), "03/04/1987"), "1987-03-04");
        assert_eq!(read(Some("%d/%m/%y"), "03/04/87"), "1987-04-03");
    }

    #[test]
    fn two_digit_years_are_past_and_together() {
        let now = today().year();
        let read_years = |years: std::ops::RangeInclusive<i16>| {
            let column: Vec<String> = years.map(|year| format!("{:02}", year % 100)).collect();
            let days = read(Some("%y"), &column.join(" "));
            days.split(' ').map(|day| day[..4].parse().unwrap()).collect::<Vec<i16>>()
        };
        assert!(
            read(Some("%y"), &format!("{} {} {}", (now - 1) % 100, now % 100, (now + 1) % 100))
                .ends_with('?')
        );
        for years in [now - 40..=now, now - 90..=now - 50, now - 110..=now - 80, now - 99..=now] {
            assert_eq!(read_years(years.clone()), Vec::from_iter(years));
        }
    }
}
