//! The dates that `since` and `until` allow.

use jiff::civil::Date;

use crate::error::{Error, Result, quoted};
use crate::read::date::Days;

#[derive(Clone, Copy, Default)]
pub struct Range {
    pub since: Option<Date>,
    pub until: Option<Date>,
}

impl Range {
    pub fn new(since: Option<&str>, until: Option<&str>) -> Result<Self> {
        let since = since.map(|written| bound("since", written)).transpose()?.map(|days| days.first);
        let until = until.map(|written| bound("until", written)).transpose()?.map(|days| days.last);
        if since.zip(until).is_some_and(|(since, until)| since > until) {
            return Err(Error::Setting("--since is later than --until".into()));
        }
        Ok(Self { since, until })
    }

    pub fn is_set(self) -> bool {
        self.since.or(self.until).is_some()
    }

    pub fn keeps(self, date: Option<Days>) -> bool {
        let Some(date) = date else { return !self.is_set() };
        self.since.is_none_or(|since| since <= date.first)
            && self.until.is_none_or(|until| date.first <= until)
    }
}

fn bound(option: &str, written: &str) -> Result<Days> {
    Days::parse(written.trim()).ok_or_else(|| {
        Error::Setting(format!("--{option} {} is not a date such as 1987 or 1987-03-04", quoted(written)))
    })
}
