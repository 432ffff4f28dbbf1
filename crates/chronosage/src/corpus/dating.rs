//! A column of dates to each row's period.

use jiff::civil::Date;
use rayon::prelude::*;

use super::Preparation;
use super::date_form::DateForm;
use super::periods::{Period, Periods};
use crate::error::{Error, Result, quoted};
use crate::read::date::{Days, Written, is_missing};
use crate::strings::Interner;

/// The dates that `since` and `until` allow.
#[derive(Clone, Copy)]
pub struct Range {
    since: Option<Date>,
    until: Option<Date>,
}

impl Range {
    pub fn new(preparation: &Preparation) -> Result<Self> {
        let bound = |option: &str, written: &Option<String>| {
            let parse = |written: &String| {
                Days::parse(written.trim()).ok_or_else(|| {
                    Error::Setting(format!(
                        "--{option} {} is not a date such as 1987 or 1987-03-04",
                        quoted(written)
                    ))
                })
            };
            written.as_ref().map(parse).transpose()
        };
        let since = bound("since", &preparation.since)?.map(|days| days.first);
        let until = bound("until", &preparation.until)?.map(|days| days.last);
        if since.zip(until).is_some_and(|(since, until)| since > until) {
            return Err(Error::Setting("--since is later than --until".into()));
        }
        Ok(Self { since, until })
    }

    pub fn is_set(self) -> bool {
        self.since.or(self.until).is_some()
    }

    fn keeps(self, date: Option<Days>) -> bool {
        let Some(date) = date else { return !self.is_set() };
        self.since.is_none_or(|since| since <= date.first)
            && self.until.is_none_or(|until| date.first <= until)
    }
}

/// Each row's date as written. Nothing is parsed until the whole column is known.
#[derive(Default)]
pub struct DateColumn {
    values: Interner,
    value_of_row: Vec<u32>,
}

/// The periods, and where each row belongs.
pub struct Dating {
    pub periods: Periods,
    pub slots: Vec<u32>,
    /// Whether each row is within `since` and `until`.
    pub kept: Vec<bool>,
    /// Rows whose date could not be read, and was taken as missing.
    pub unreadable: usize,
}

impl DateColumn {
    pub fn push(&mut self, written: &str) {
        let written = written.trim();
        self.value_of_row.push(self.values.intern(if is_missing(written) { "" } else { written }));
    }

    /// Of the distinct values.
    pub fn bytes(&self) -> usize {
        self.values.strings.bytes()
    }

    /// Makes the periods; `lengths` are the rows' tokens. Errors count rows from the first file's first.
    pub fn make_periods(
        &self,
        preparation: &Preparation,
        mut form: DateForm,
        lenient: bool,
        lengths: impl Iterator<Item = usize>,
    ) -> Result<Dating> {
        let range = Range::new(preparation)?;
        let labelled = preparation.period == Period::Label;
        let parsed = !labelled || range.is_set();
        let values = self.parse(parsed.then_some(&mut form));
        let dates = self.read(&values, &form, lenient)?;
        let is_unread =
            |value: &&u32| dates[**value as usize].is_none() && values[**value as usize] != Written::Missing;
        let unreadable = self.value_of_row.iter().filter(is_unread).count();
        let kept: Vec<bool> = dates.iter().map(|&date| range.keeps(date)).collect();
        if !kept.contains(&true) && range.is_set() {
            return Err(Error::Corpus("no row has a date between --since and --until".into()));
        }
        let mut tokens = vec![0; dates.len()];
        self.value_of_row
            .iter()
            .zip(lengths)
            .for_each(|(&value, length)| tokens[value as usize] += length as u64);
        let in_use = || {
            (0..dates.len()).filter(|&value| {
                kept[value] && if parsed { dates[value].is_some() } else { !self.written(value).is_empty() }
            })
        };

        let periods = if in_use().next().is_none() {
            Periods::default()
        } else if labelled {
            Periods::from_labels(in_use().map(|value| self.written(value).to_owned()).collect())?
        } else {
            let weighted: Vec<_> =
                in_use().filter_map(|value| Some((dates[value]?, tokens[value]))).collect();
            let periods = Periods::from_dates(&weighted, preparation.period, range.since)?;
            if let Some(value) = in_use().find(|&value| dates[value].is_some_and(|date| !periods.holds(date)))
            {
                let problem = format!("is coarser than --period {}; choose a longer period", periods.unit);
                return Err(self.error(value, &problem));
            }
            periods
        };
        let slots = self.slots(&periods, &dates, |value| kept[value]);
        Ok(Dating {
            periods,
            slots,
            unreadable,
            kept: self.value_of_row.iter().map(|&value| kept[value as usize]).collect(),
        })
    }

    /// Each row's slot among a model's periods. A date outside them counts as the nearest; a row outside
    /// `range` has none.
    pub fn place(
        &self,
        periods: &Periods,
        values: &[Written],
        form: &DateForm,
        range: Range,
        lenient: bool,
    ) -> Result<Vec<Option<u32>>> {
        let dates = self.read(values, form, lenient)?;
        let slots = self.slots(periods, &dates, |_| true).into_iter().zip(&self.value_of_row);
        Ok(slots.map(|(slot, &value)| range.keeps(dates[value as usize]).then_some(slot)).collect())
    }

    fn slots(&self, periods: &Periods, dates: &[Option<Days>], kept: impl Fn(usize) -> bool) -> Vec<u32> {
        let period = |value: usize| match periods.unit {
            _ if !kept(value) || periods.is_empty() => None,
            Period::Label => periods.of_label(self.written(value)),
            _ => dates[value].map(|date| periods.of_day(date.first)),
        };
        let of_value: Vec<u32> =
            (0..dates.len()).map(|value| period(value).unwrap_or(periods.len()) as u32).collect();
        self.value_of_row.iter().map(|&value| of_value[value as usize]).collect()
    }

    /// The distinct values, from which `form` learns. With no form they are not dates.
    pub fn parse(&self, form: Option<&mut DateForm>) -> Vec<Written> {
        let Some(form) = form else { return vec![Written::Missing; self.values.strings.len()] };
        let parse = |value: usize| form.parse(self.written(value));
        let values: Vec<Written> = (0..self.values.strings.len()).into_par_iter().map(parse).collect();
        form.learn(&values);
        values
    }

    /// If `lenient`, a date that cannot be read is a missing one. An ambiguous column is never excused.
    pub fn read(&self, values: &[Written], form: &DateForm, lenient: bool) -> Result<Vec<Option<Days>>> {
        let read = |(index, &value): (usize, &Written)| match form.read(value) {
            Err(problem) if form.is_open(&value) => Err(self.error(index, &problem)),
            Err(problem) if !lenient => {
                Err(self.error(index, &format!("{problem}; --skip-bad-dates keeps such rows, undated")))
            }
            read => Ok(read.unwrap_or(None)),
        };
        values.iter().enumerate().map(read).collect()
    }

    fn written(&self, value: usize) -> &str {
        self.values.strings.get(value)
    }

    fn error(&self, value: usize, problem: &str) -> Error {
        let row = self.value_of_row.iter().position(|&other| other as usize == value).unwrap_or(0);
        Error::input(format!("the date {} {problem}", quoted(self.written(value)))).at_row(row + 1)
    }
}
