//! Calendar periods, with the empty ones kept.

use std::cmp::Ordering;
use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use jiff::ToSpan;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::label_order::{self, label_key};
use super::strays;
use crate::error::{Error, Result};
use crate::read::date::Days;

/// Enough for fifty years by day.
pub const MAX_PERIODS: usize = 20_000;

/// How dates are grouped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Period {
    /// A calendar unit that leaves enough text in each period.
    #[default]
    Auto,
    /// 1987-03-04
    Day,
    /// ISO weeks, from Monday: 1987-W10
    Week,
    /// 1987-03
    Month,
    /// 1987-Q1
    Quarter,
    /// 1987
    Year,
    /// 1980s
    Decade,
    /// A span of days, from the first date.
    Days(u16),
    /// A span of months, from the first date's month.
    Months(u16),
    /// A span of years, from the first date's year.
    Years(u16),
    /// Each distinct value is a period, in the order that the values show or that `period_order` gives.
    Label,
}

const NAMES: [(&str, Period); 8] = [
    ("auto", Period::Auto),
    ("day", Period::Day),
    ("week", Period::Week),
    ("month", Period::Month),
    ("quarter", Period::Quarter),
    ("year", Period::Year),
    ("decade", Period::Decade),
    ("label", Period::Label),
];
const CALENDAR_UNITS: [Period; 6] =
    [Period::Day, Period::Week, Period::Month, Period::Quarter, Period::Year, Period::Decade];

impl FromStr for Period {
    type Err = Error;

    fn from_str(written: &str) -> Result<Self> {
        let written = written.trim().to_lowercase();
        let span = || {
            let (count, unit) = written.split_at_checked(written.len().checked_sub(1)?)?;
            let count = count.parse::<u16>().ok().filter(|count| (1..=9999).contains(count))?;
            match unit {
                "d" => Some(Self::Days(count)),
                "w" => Some(Self::Days(count.checked_mul(7).filter(|&days| days <= 9999)?)),
                "m" => Some(Self::Months(count)),
                "y" => Some(Self::Years(count)),
                _ => None,
            }
        };
        NAMES.iter().find(|named| named.0 == written).map(|named| named.1).or_else(span).ok_or_else(|| {
            Error::Setting(
                "a period is auto, day, week, month, quarter, year, decade, label, or a span such as 5y, 6m or 7d".into(),
            )
        })
    }
}

impl fmt::Display for Period {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Days(count) => write!(formatter, "{count}d"),
            Self::Months(count) => write!(formatter, "{count}m"),
            Self::Years(count) => write!(formatter, "{count}y"),
            _ => formatter.write_str(NAMES.iter().find(|named| named.1 == *self).map_or("", |named| named.0)),
        }
    }
}

impl From<Period> for String {
    fn from(period: Period) -> Self {
        period.to_string()
    }
}

impl TryFrom<String> for Period {
    type Error = Error;

    fn try_from(written: String) -> Result<Self> {
        written.parse()
    }
}

impl Period {
    /// The start of the first period.
    fn origin(self, first: Date, since: Option<Date>) -> Date {
        let months_back = |months: i16| first.first_of_month().saturating_sub(months.months());
        let month = i16::from(first.month()) - 1;
        match self {
            Self::Week => first.saturating_sub(first.weekday().to_monday_zero_offset().days()),
            Self::Month => months_back(0),
            Self::Quarter => months_back(month % 3),
            Self::Year => months_back(month),
            Self::Decade => months_back(month + 12 * first.year().rem_euclid(10)),
            Self::Days(_) => since.unwrap_or(first),
            Self::Months(_) => since.unwrap_or(months_back(0)),
            Self::Years(_) => since.unwrap_or(months_back(month)),
            Self::Day | Self::Auto | Self::Label => first,
        }
    }

    /// The start of period `index`, unless the calendar ends before it.
    pub(super) fn start(self, origin: Date, index: i64) -> Option<Date> {
        let (days, months) = match self {
            Self::Day | Self::Auto | Self::Label => (1, 0),
            Self::Week => (7, 0),
            Self::Days(days) => (i64::from(days), 0),
            Self::Month => (0, 1),
            Self::Quarter => (0, 3),
            Self::Year => (0, 12),
            Self::Decade => (0, 120),
            Self::Months(months) => (0, i64::from(months)),
            Self::Years(years) => (0, 12 * i64::from(years)),
        };
        let span = jiff::Span::new().try_days(days * index).ok()?.try_months(months * index).ok()?;
        origin.checked_add(span).ok()
    }

    pub(super) fn label(self, start: Date) -> String {
        let (year, month) = (start.year(), start.month());
        match self {
            Self::Week => format!("{}-W{:02}", start.iso_week_date().year(), start.iso_week_date().week()),
            Self::Quarter => format!("{year}-Q{}", (month + 2) / 3),
            Self::Decade => format!("{year}s"),
            Self::Year | Self::Years(1) if start.day_of_year() == 1 => year.to_string(),
            Self::Years(years) if start.day_of_year() == 1 => {
                format!("{year}-{}", i32::from(year) + i32::from(years) - 1)
            }
            Self::Month | Self::Months(_) | Self::Years(_) if start.day() == 1 => {
                format!("{year:04}-{month:02}")
            }
            _ => start.to_string(),
        }
    }
}

/// The periods of a corpus, in order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Periods {
    pub unit: Period,
    pub labels: Vec<String>,
    /// Each period's first day and, last, the day after the end. Empty for labels.
    pub bounds: Vec<Date>,
    /// The fitted dates that lay far from all the others and belong to no period, sorted.
    #[serde(default)]
    pub strays: Vec<Date>,
    /// Whether those dates had the day or the month first, if they showed it. A few later ones may not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub order: Option<String>,
}

impl Periods {
    /// One period for each distinct value, in any letter case.
    pub fn from_labels<'a>(values: impl Iterator<Item = &'a str>, order: &[String]) -> Result<Self> {
        let labels = label_order::distinct(values);
        if labels.len() > MAX_PERIODS {
            return Err(Error::Corpus(format!(
                "--period label would make {} periods, and the limit is {MAX_PERIODS}; use a calendar period such as month",
                labels.len()
            )));
        }
        Ok(Self { unit: Period::Label, labels: label_order::arrange(labels, order)?, ..Self::default() })
    }

    /// The periods that cover these dates, each given with its number of tokens. There must be one.
    pub fn from_dates(dates: &[(Days, u64)], unit: Period, since: Option<Date>) -> Result<Self> {
        let cover = |unit: Period| Self::cover(dates, unit, since);
        if unit == Period::Auto {
            return Ok(choose(dates, CALENDAR_UNITS.into_iter().filter_map(cover).collect()));
        }
        cover(unit).ok_or_else(|| {
            let coarser = CALENDAR_UNITS.into_iter().find(|&unit| cover(unit).is_some_and(|periods| periods.len() <= 3000));
            Error::Corpus(format!(
                "--period {unit} would make more than {MAX_PERIODS} periods; use a coarser one such as --period {}, or \
                 narrow the dates with --since and --until",
                coarser.unwrap_or(Period::Decade)
            ))
        })
    }

    fn cover(dates: &[(Days, u64)], unit: Period, since: Option<Date>) -> Option<Self> {
        let first = dates.iter().map(|date| date.0.first).min()?;
        let last = dates.iter().map(|date| date.0.first).max()?;
        let origin = unit.origin(first, since);
        if unit.start(origin, MAX_PERIODS as i64).is_some_and(|limit| limit <= last) {
            return None;
        }
        let mut bounds: Vec<Date> =
            (0..).map_while(|index| unit.start(origin, index).filter(|&start| start <= last)).collect();
        let labels: Vec<String> = bounds.iter().map(|&start| unit.label(start)).collect();
        bounds.push(unit.start(origin, labels.len() as i64).unwrap_or(Date::MAX));
        Some(Self { unit, labels, bounds, ..Self::default() })
    }

    pub fn len(&self) -> usize {
        self.labels.len()
    }

    pub fn is_empty(&self) -> bool {
        self.labels.is_empty()
    }

    /// The period of a day; the first or the last for a day outside them all.
    pub fn of_day(&self, day: Date) -> usize {
        self.bounds[..self.len()].partition_point(|&start| start <= day).saturating_sub(1)
    }

    /// Finds a label's period: as it is written, or else in any letter case.
    pub fn label_finder(&self) -> impl Fn(&str) -> Option<usize> {
        let labels = if self.unit == Period::Label { &self.labels[..] } else { &[] };
        let folded = labels.iter().map(|label| label_key(label)).zip(0..);
        let periods: foldhash::HashMap<String, usize> =
            folded.chain(labels.iter().cloned().zip(0..)).collect();
        move |label| periods.get(label).or_else(|| periods.get(&label_key(label))).copied()
    }

    /// The periods that a label or a date names. A date before them all gives 0..0, and one after them all len..len.
    pub fn named(&self, written: &str) -> Option<Range<usize>> {
        let written = written.trim();
        let exact = self.labels.iter().position(|label| label == written);
        let labelled =
            exact.or_else(|| self.labels.iter().position(|label| label_key(label) == label_key(written)));
        if let Some(period) = labelled {
            return Some(period..period + 1);
        }
        let Days { first, last } = Days::parse(written)?;
        let ends = self.bounds.get(1..)?;
        Some(
            ends.partition_point(|&end| end <= first)
                ..self.bounds[..self.len()].partition_point(|&start| start <= last),
        )
    }

    /// From the first period's first day to the last one's last; none for labels.
    pub fn span(&self) -> Option<Days> {
        Some(Days { first: *self.bounds.first()?, last: self.bounds.last()?.saturating_sub(1.day()) })
    }

    /// Whether a day lies in one of them.
    pub fn spans(&self, day: Date) -> bool {
        self.span().is_some_and(|span| (span.first..=span.last).contains(&day))
    }

    /// Whether every period is made of whole calendar years.
    pub fn is_by_year(&self) -> bool {
        !self.bounds.is_empty() && self.bounds.iter().all(|start| start.day_of_year() == 1)
    }

    /// Whether a date was stray in the fitted texts, or is outside their time and cannot be meant.
    pub fn is_stray(&self, date: Days) -> bool {
        let is_outside = !self.bounds.is_empty() && !self.spans(date.first);
        self.strays.binary_search(&date.first).is_ok() || is_outside && strays::is_impossible(date)
    }

    /// Whether a date lies within one period.
    pub fn holds(&self, date: Days) -> bool {
        date.first == date.last
            || date.last == Date::MAX
            || date.last < self.bounds[self.of_day(date.first) + 1]
    }

    /// The time from the middle of each period to the middle of the next, in average periods.
    pub fn gaps(&self) -> Vec<f64> {
        if self.bounds.is_empty() {
            return vec![1.0; self.len().saturating_sub(1)];
        }
        let days = |from: Date, to: Date| from.duration_until(to).as_hours().max(24) as f64 / 24.0;
        let average = days(self.bounds[0], self.bounds[self.len()]) / self.len() as f64;
        self.bounds.windows(3).map(|bounds| days(bounds[0], bounds[2]) / 2.0 / average).collect()
    }

    pub fn is_consistent(&self) -> bool {
        let bounds = if self.unit == Period::Label || self.is_empty() { 0 } else { self.len() + 1 };
        self.len() <= MAX_PERIODS && self.bounds.len() == bounds && self.bounds.is_sorted()
    }
}

/// Among calendars from fine to coarse, the one with nearest to thirty periods that each hold enough text.
fn choose(dates: &[(Days, u64)], mut calendars: Vec<Periods>) -> Periods {
    const IDEAL_PERIODS: f64 = 30.0;
    const ENOUGH_TOKENS: u64 = 2000;
    let tokens: u64 = dates.iter().map(|date| date.1).sum();
    calendars
        .retain(|periods| periods.unit == Period::Decade || dates.iter().all(|date| periods.holds(date.0)));
    let cost = |periods: &Periods| {
        let mut used = vec![false; periods.len()];
        dates.iter().for_each(|date| used[periods.of_day(date.0.first)] = true);
        let used = used.into_iter().filter(|&used| used).count();
        let distance = libm::log(used as f64 / IDEAL_PERIODS).abs();
        // Too little text for any unit still gets the coarsest that shows some passage of time.
        match used {
            ..3 => (2 + (3 - used), 0.0),
            _ if tokens < ENOUGH_TOKENS * used as u64 => (1, used as f64),
            _ => (0, distance + libm::log(periods.len() as f64 / used as f64)),
        }
    };
    // A finer unit that parts no more dates than a year does is not chosen, nor are decades over a few years.
    let years = || dates.iter().map(|date| date.0.first.year());
    let are_few_years = years().max().zip(years().min()).is_some_and(|(last, first)| last - first < 10);
    let order = |periods: &Periods| (cost(periods), periods.unit == Period::Decade && are_few_years);
    let ranked = calendars.into_iter().rev().map(|periods| (order(&periods), periods));
    ranked
        .min_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(Ordering::Equal))
        .map(|best| best.1)
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    fn labels(unit: &str, tokens: u64, written: &[&str]) -> Vec<String> {
        let dates: Vec<_> = written.iter().map(|date| (Days::parse(date).unwrap(), tokens)).collect();
        Periods::from_dates(&dates, unit.parse().unwrap(), None).unwrap().labels
    }

    #[test]
    fn periods_follow_the_calendar_and_keep_gaps() {
        assert_eq!(labels("year", 1, &["1992", "1990"]), ["1990", "1991", "1992"]);
        assert_eq!(labels("month", 1, &["2021-01-31", "2021-02-01"]), ["2021-01", "2021-02"]);
        assert_eq!(labels("month", 1, &["2021-03-02", "2021-04-30T23:59-08:00"]), ["2021-03", "2021-04"]);
        assert_eq!(labels("quarter", 1, &["1987-03-31", "1987-04"]), ["1987-Q1", "1987-Q2"]);
        assert_eq!(labels("week", 1, &["2021-01-03", "2021-01-04"]), ["2020-W53", "2021-W01"]);
        assert_eq!(labels("decade", 1, &["1609", "1610"]), ["1600s", "1610s"]);
        assert_eq!(labels("day", 1, &["1600-02-29", "1600-03-01"]), ["1600-02-29", "1600-03-01"]);
        assert_eq!(labels("5y", 1, &["1969", "1974"]), ["1969-1973", "1974-1978"]);
        assert_eq!(labels("7d", 1, &["2000-12-14", "2000-12-21"]), ["2000-12-14", "2000-12-21"]);
    }

    #[test]
    fn auto_suits_the_dates_and_the_amount_of_text() {
        let years: Vec<String> = (1790..2020).map(|year| format!("{year}-01-08")).collect();
        let years: Vec<&str> = years.iter().map(String::as_str).collect();
        assert_eq!(labels("auto", 5000, &years)[0], "1790s");
        assert_eq!(labels("auto", 5000, &years[..40])[0], "1790");
        assert_eq!(labels("auto", 100, &years[..40])[0], "1790s");
        assert_eq!(labels("auto", 1, &["2003", "2001", "2002"]), ["2001", "2002", "2003"]);
        assert_eq!(labels("auto", 1, &["2001", "2002"]), ["2001", "2002"]);
        assert_eq!(labels("auto", 1, &["2019", "2020"]), ["2019", "2020"]);
        assert_eq!(labels("auto", 1, &["2001-05-05"]), ["2001"]);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn every_day_lies_within_the_bounds_of_its_period(
            start in -700_000i64..2_900_000,
            offsets in prop::collection::vec(0i64..3000, 1..9),
            unit in "day|week|month|quarter|year|decade|auto|[1-9][dwmy]",
        ) {
            let day = |offset: &i64| jiff::civil::date(1970, 1, 1) + (start + offset).days();
            let dates: Vec<_> = offsets.iter().map(day).map(|day| (Days { first: day, last: day }, 1)).collect();
            let periods = Periods::from_dates(&dates, unit.parse().unwrap(), None).unwrap();
            prop_assert!(periods.is_consistent());
            prop_assert!(periods.labels.windows(2).all(|pair| pair[0] != pair[1]));
            for (date, _) in dates {
                let period = periods.of_day(date.first);
                prop_assert!((periods.bounds[period]..periods.bounds[period + 1]).contains(&date.first));
            }
        }
    }
}
