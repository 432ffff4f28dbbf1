//! More periods, before and after those that a model has.

use std::collections::BTreeSet;

use jiff::civil::Date;

use super::label_order;
use super::periods::{MAX_PERIODS, Periods};
use crate::error::{Error, Result};

impl Periods {
    /// With as many more of the same length as reach these days.
    pub fn reaching(&self, days: impl Iterator<Item = Date> + Clone) -> Result<Self> {
        let start = self.bounds[0];
        let end = self.bounds[self.len()];
        let first = days.clone().fold(start, Date::min);
        let last = days.fold(start, Date::max);
        let steps = 1..=MAX_PERIODS as i64;

        let mut bounds = self.bounds.clone();
        for step in steps.clone() {
            let Some(&bound) = bounds.last().filter(|&&bound| bound <= last && bound < Date::MAX) else {
                break;
            };
            bounds.push(self.unit.start(end, step).unwrap_or(Date::MAX).max(bound));
        }
        bounds.reverse();
        for step in steps {
            if bounds.last().is_none_or(|&bound| bound <= first) {
                break;
            }
            bounds.push(self.unit.start(start, -step).unwrap_or(Date::MIN));
        }
        bounds.reverse();

        let labels = bounds[..bounds.len() - 1].iter().map(|&start| self.unit.label(start)).collect();
        Self { labels, bounds, ..self.clone() }.within_limit()
    }

    /// With those of these labels that are new: where they show their place, or else last.
    pub fn with_labels<'a>(&self, values: impl Iterator<Item = &'a str>) -> Result<Self> {
        let find = self.label_finder();
        let new = label_order::distinct(values.filter(|value| find(value).is_none()));
        let keeps_order = |all: &Vec<String>| all.iter().filter_map(|label| find(label)).is_sorted();
        let labels =
            match label_order::arrange([&self.labels[..], &new].concat(), &[]).ok().filter(keeps_order) {
                Some(all) => all,
                None if new.len() < 2 => [&self.labels[..], &new].concat(),
                None => {
                    let unordered =
                        "the new periods' labels do not show their order in time; add one at a time";
                    let new = label_order::arrange(new, &[]).map_err(|_| Error::Corpus(unordered.into()))?;
                    [&self.labels[..], &new].concat()
                }
            };
        Self { labels, ..self.clone() }.within_limit()
    }

    /// With the strays that were `found`, and those `earlier` ones that are still outside.
    pub fn with_strays(self, found: Vec<Date>, mut earlier: Vec<Date>) -> Self {
        earlier.retain(|&day| !self.spans(day));
        let strays = BTreeSet::from_iter(found.into_iter().chain(earlier));
        Self { strays: strays.into_iter().collect(), ..self }
    }

    fn within_limit(self) -> Result<Self> {
        if self.len() <= MAX_PERIODS {
            return Ok(self);
        }
        Err(Error::Corpus(format!(
            "these dates would give the model more than {MAX_PERIODS} periods; narrow them with --since and --until, or fit again with a coarser --period"
        )))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::read::date::Days;

    fn periods(unit: &str, written: &[&str]) -> Periods {
        let dates: Vec<_> = written.iter().map(|date| (Days::parse(date).unwrap(), 1)).collect();
        Periods::from_dates(&dates, unit.parse().unwrap(), None).unwrap()
    }

    #[test]
    fn a_calendar_grows_into_the_one_that_all_the_dates_would_give() {
        let all = ["1988-12-31", "1999-02-28", "2001-07-01", "2024-02-29"];
        for unit in ["day", "week", "month", "quarter", "year", "decade"] {
            let days = all.iter().map(|date| Days::parse(date).unwrap().first);
            assert_eq!(periods(unit, &all[1..3]).reaching(days).unwrap(), periods(unit, &all), "{unit}");
        }
    }

    #[test]
    fn spans_keep_their_edges() {
        let days = ["1968", "1974"].map(|date| Days::parse(date).unwrap().first);
        let grown = periods("5y", &["1969"]).reaching(days.into_iter()).unwrap();
        assert_eq!(grown.labels, ["1964-1968", "1969-1973", "1974-1978"]);
    }

    #[test]
    fn a_label_goes_where_it_shows_and_else_last() {
        let with = |old: [&str; 2], new: &[&str]| {
            let old = Periods::from_labels(old.into_iter(), &old.map(String::from)).unwrap();
            old.with_labels(new.iter().copied()).map(|all| all.labels.join(" "))
        };
        assert_eq!(with(["2", "10"], &["11", "3", "2"]).unwrap(), "2 3 10 11");
        assert_eq!(with(["Obama", "Biden"], &["OBAMA", "Adams"]).unwrap(), "Obama Biden Adams");
        assert!(with(["Obama", "Biden"], &["Polk", "Adams"]).is_err());
    }
}
