//! A column of dates to each row's period.

use jiff::civil::Date;
use rayon::prelude::*;

use super::outline::Outline;
use super::periods::{Period, Periods};
use super::preparation::Preparation;
use super::range::Range;
use super::strata::{Slot, Strata};
use super::strays;
use super::unfamiliar::Outside;
use crate::error::{Error, Result, quoted};
use crate::read::DateForm;
use crate::read::date::{Days, Written, is_missing};
use crate::strings::Interner;

/// Each row's date as written. Nothing is parsed until the whole column is known.
#[derive(Default)]
pub struct DateColumn {
    /// Each table's distinct values, since 03/04 may mean one day in this file and another in the next.
    tables: Vec<TableValues>,
    value_of_row: Vec<u32>,
    bytes: usize,
}

struct TableValues {
    table: usize,
    /// Those of the tables before this one.
    earlier: usize,
    values: Interner,
}

/// How much a row stands for; in a survey, one stands for all the rows of a date.
#[derive(Clone, Copy, Default)]
pub struct Weight {
    pub rows: u64,
    pub tokens: u64,
}

/// The periods, and where each row belongs.
pub struct Dating {
    pub strata: Strata,
    pub slots: Vec<Slot>,
    /// Without the stray ones, and with them.
    pub days: Vec<Option<Days>>,
    pub written_days: Vec<Option<Days>>,
    /// Whether each row is within `since` and `until`.
    pub kept: Vec<bool>,
    /// Rows whose date could not be read, and was taken as missing.
    pub unreadable: usize,
    /// The rows whose date is stray.
    pub strays: Vec<usize>,
}

impl DateColumn {
    /// The dates of one table.
    pub fn of<'a>(dates: impl IntoIterator<Item = &'a str>) -> Self {
        let mut column = Self::default();
        dates.into_iter().for_each(|date| column.push(0, date));
        column
    }

    pub fn push(&mut self, table: usize, written: &str) {
        if self.tables.last().is_none_or(|last| last.table != table) {
            self.tables.push(TableValues { table, earlier: self.distinct(), values: Interner::default() });
        }
        let TableValues { earlier, values, .. } = self.tables.last_mut().expect("one was just added");
        let written = written.trim();
        let before = values.strings.bytes();
        self.value_of_row
            .push(*earlier as u32 + values.intern(if is_missing(written) { "" } else { written }));
        self.bytes += values.strings.bytes() - before;
    }

    /// Of the distinct values.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn of_row(&self, row: usize) -> &str {
        self.written(self.value_of_row[row] as usize)
    }

    /// Makes the periods, or extends those of an `earlier` corpus. Errors count rows from the first file's first.
    pub fn make_periods(
        &self,
        preparation: &Preparation,
        form: DateForm,
        lenient: bool,
        weights: impl Iterator<Item = Weight>,
        earlier: Option<&Outline>,
    ) -> Result<Dating> {
        let range = preparation.range()?;
        let is_parsed = preparation.period != Period::Label || range.is_set();
        let known = earlier.map(|outline| &outline.strata.periods);
        let fitted = DateForm::new(earlier.and_then(|outline| outline.input.date_format.as_deref()))?;
        let fitted = fitted.or_order_of(&DateForm::new(known.and_then(|periods| periods.order.as_deref()))?);
        let form = form.or_pattern_of(&fitted);
        let values = self.parse(is_parsed.then_some(&form));
        let forms =
            Vec::from_iter(self.learn(&values, form).into_iter().map(|form| form.or_order_of(&fitted)));
        let mut dates = self.read(&values, &forms, lenient)?;
        let weights = self.by_value(weights);
        let is_unread = |&value: &usize| dates[value].is_none() && values[value] != Written::Missing;
        let unreadable = (0..dates.len()).filter(is_unread).map(|value| weights[value].rows as usize).sum();

        let written = dates.clone();
        let stray_days = find_strays(&dates, &weights, range, earlier);
        let is_stray = |date: &mut Days| stray_days.binary_search(&date.first).is_ok();
        let stray: Vec<bool> = dates.iter_mut().map(|date| date.take_if(is_stray).is_some()).collect();
        let kept: Vec<bool> = dates.iter().map(|&date| range.keeps(date)).collect();
        if !kept.contains(&true) && range.is_set() {
            let inherited = earlier.and_then(|outline| outline.preparation.since.as_ref());
            let aside = inherited.map_or_default(|since| {
                format!("; unless you give another, --since is the fit's {}", quoted(since))
            });
            return Err(Error::Corpus(format!("no row has a date between --since and --until{aside}")));
        }
        let has_date =
            |value: usize| if is_parsed { dates[value].is_some() } else { !self.written(value).is_empty() };
        let in_use: Vec<usize> = (0..dates.len()).filter(|&value| kept[value] && has_date(value)).collect();
        let periods = self.periods(&in_use, &dates, &weights, preparation, known)?;
        let order = forms.last().and_then(DateForm::order_name);
        let strays = known.map_or_default(|known| known.strays.clone());
        let strata = Strata::of(Periods { order, ..periods }.with_strays(stray_days, strays));
        let rows = || self.value_of_row.iter().map(|&value| value as usize);
        Ok(Dating {
            slots: self.slots(&strata, &dates, |value| kept[value]),
            days: rows().map(|value| dates[value]).collect(),
            written_days: rows().map(|value| written[value]).collect(),
            strata,
            unreadable,
            kept: rows().map(|value| kept[value]).collect(),
            strays: rows()
                .enumerate()
                .filter(|&(_, value)| stray[value] && kept[value])
                .map(|entry| entry.0)
                .collect(),
        })
    }

    fn periods(
        &self,
        in_use: &[usize],
        dates: &[Option<Days>],
        weights: &[Weight],
        preparation: &Preparation,
        known: Option<&Periods>,
    ) -> Result<Periods> {
        if in_use.is_empty() || known.is_some_and(Periods::is_empty) {
            return Ok(known.cloned().unwrap_or_default());
        }
        if preparation.period == Period::Label {
            let labels = in_use.iter().map(|&value| self.written(value));
            return match known {
                Some(known) => known.with_labels(labels),
                None => Periods::from_labels(labels, &preparation.period_order),
            };
        }
        let weighted: Vec<_> =
            in_use.iter().filter_map(|&value| Some((dates[value]?, weights[value].tokens))).collect();
        let periods = match known {
            Some(known) => known.reaching(weighted.iter().map(|date| date.0.first))?,
            None => Periods::from_dates(&weighted, preparation.period, preparation.range()?.since)?,
        };
        let remedy =
            if known.is_some() { "fit again with a longer period" } else { "choose a longer period" };
        match in_use.iter().find(|&&value| dates[value].is_some_and(|date| !periods.holds(date))) {
            Some(&value) => {
                Err(self.error(value, &format!("is coarser than --period {}; {remedy}", periods.unit)))
            }
            None => Ok(periods),
        }
    }

    fn by_value(&self, weights: impl Iterator<Item = Weight>) -> Vec<Weight> {
        let mut sums = vec![Weight::default(); self.distinct()];
        for (&value, weight) in self.value_of_row.iter().zip(weights) {
            sums[value as usize].rows += weight.rows;
            sums[value as usize].tokens += weight.tokens;
        }
        sums
    }

    /// Each row's slot among a model's periods. A date outside them counts as the nearest, unless it is stray;
    /// a row outside `range` has none. Those outside the periods are counted. Also returns each row's date as written.
    pub fn place(
        &self,
        strata: &Strata,
        values: &[Written],
        form: &DateForm,
        range: Range,
        lenient: bool,
        outside: &mut Outside,
    ) -> Result<Vec<(Option<Slot>, Option<Days>)>> {
        let written = self.read(values, std::slice::from_ref(form), lenient)?;
        let dates =
            Vec::from_iter(written.iter().map(|date| date.filter(|&days| !strata.periods.is_stray(days))));
        let slots = self.slots(strata, &dates, |_| true);
        let span = strata.periods.span();
        for (&slot, &value) in slots.iter().zip(&self.value_of_row) {
            if let Some((date, span)) = dates[value as usize].zip(span) {
                outside.earlier += u64::from(date.first < span.first);
                outside.later += u64::from(date.first > span.last);
            }
            outside.unknown +=
                u64::from(strata.period_of(slot).is_none() && !self.written(value as usize).is_empty());
        }
        let slots = slots.into_iter().zip(&self.value_of_row);
        let place = |slot: Slot, value: usize| (range.keeps(dates[value]).then_some(slot), written[value]);
        Ok(slots.map(|(slot, &value)| place(slot, value as usize)).collect())
    }

    fn slots(&self, strata: &Strata, dates: &[Option<Days>], kept: impl Fn(usize) -> bool) -> Vec<Slot> {
        let periods = &strata.periods;
        let of_label = periods.label_finder();
        let period = |value: usize| match periods.unit {
            _ if !kept(value) || periods.is_empty() => None,
            Period::Label => of_label(self.written(value)),
            _ => dates[value].map(|date| periods.of_day(date.first)),
        };
        let of_value: Vec<Slot> = (0..dates.len()).map(|value| strata.slot(period(value))).collect();
        self.value_of_row.iter().map(|&value| of_value[value as usize]).collect()
    }

    /// The distinct values. With no form they are not dates.
    pub fn parse(&self, form: Option<&DateForm>) -> Vec<Written> {
        let parse = |value: usize| form.map_or(Written::Missing, |form| form.parse(self.written(value)));
        (0..self.distinct()).into_par_iter().map(parse).collect()
    }

    /// Each table's form.
    pub fn learn(&self, values: &[Written], mut shared: DateForm) -> Vec<DateForm> {
        shared.learn_calendar(values);
        let own = |table: &TableValues| {
            let mut form = shared.clone();
            form.learn_spelling(&values[table.earlier..][..table.values.strings.len()]);
            form
        };
        let mut forms: Vec<DateForm> = self.tables.iter().map(own).collect();
        DateForm::share(&mut forms);
        forms
    }

    /// If `lenient`, a date that cannot be read is a missing one. An ambiguous column is never excused.
    pub fn read(&self, values: &[Written], forms: &[DateForm], lenient: bool) -> Result<Vec<Option<Days>>> {
        let read = |(index, &value): (usize, &Written)| {
            let form = &forms[self.table_of(index)];
            match form.read(value) {
                Err(problem) if form.is_open(&value) => Err(self.error(index, &problem)),
                Err(problem) if !lenient => {
                    Err(self.error(index, &format!("{problem}; --skip-bad-dates keeps such rows, undated")))
                }
                read => Ok(read.unwrap_or(None)),
            }
        };
        values.iter().enumerate().map(read).collect()
    }

    fn distinct(&self) -> usize {
        self.tables.last().map_or(0, |last| last.earlier + last.values.strings.len())
    }

    fn table_of(&self, value: usize) -> usize {
        self.tables.partition_point(|table| table.earlier <= value) - 1
    }

    fn written(&self, value: usize) -> &str {
        let table = &self.tables[self.table_of(value)];
        table.values.strings.get(value - table.earlier)
    }

    fn error(&self, value: usize, problem: &str) -> Error {
        let row = self.value_of_row.iter().position(|&other| other as usize == value).unwrap_or(0);
        Error::input(format!("the date {} {problem}", quoted(self.written(value)))).at_row(row + 1)
    }
}

/// A user who sets a bound has said how far the dates go on that side. The `earlier` text counts too.
fn find_strays(
    dates: &[Option<Days>],
    weights: &[Weight],
    range: Range,
    earlier: Option<&Outline>,
) -> Vec<Date> {
    let in_range = dates.iter().zip(weights).filter(|entry| range.keeps(*entry.0));
    let mut counted: Vec<(Days, u64)> =
        in_range.filter_map(|(date, weight)| Some(((*date)?, weight.rows))).collect();
    let is_vouched_for = |day, usual| if day < usual { range.since.is_some() } else { range.until.is_some() };
    let Some(Outline { strata, census, .. }) = earlier else { return strays::find(&counted, is_vouched_for) };

    let periods = strata.periods.bounds.iter().zip(&census.period_documents).filter(|period| *period.1 > 0);
    counted.extend(periods.map(|(&first, &rows)| (Days { first, last: first }, rows)));
    let mut found = strays::find(&counted, is_vouched_for);
    found.retain(|&day| !strata.periods.spans(day));
    found
}
