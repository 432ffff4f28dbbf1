//! Dates that stand for no date, or were mistyped. One of them would stretch the periods over centuries.

use jiff::civil::{Date, date};

use crate::read::date::Days;

/// Day zero of Unix (also as seen from the Americas), spreadsheets, Windows, SQL Server, SAS and DOS.
const DAY_ZERO: [Date; 10] = [
    date(1970, 1, 1),
    date(1969, 12, 31),
    date(1899, 12, 30),
    date(1899, 12, 31),
    date(1900, 1, 1),
    date(1904, 1, 1),
    date(1601, 1, 1),
    date(1753, 1, 1),
    date(1960, 1, 1),
    date(1980, 1, 1),
];
/// Rows that are more than one in this many are a part of the corpus, however far off.
const RARE: u64 = 100;
/// The same for a day zero, in a column where 1 January is a usual date.
const RARE_DAY_ZERO: u64 = 20;
/// Nothing within a year of the others is stray.
const LEAST_GAP_DAYS: i64 = 366;

/// Whether a date is one that programs write for want of a real one, or in a column of years the year of it.
fn is_placeholder(days: Days) -> bool {
    let is_day_zero = days.first == days.last && DAY_ZERO.contains(&days.first);
    let is_year_zero = [1899, 1900, 1970].into_iter().any(|year| Days::months(year, 1, 12) == Some(days));
    is_impossible(days) || is_day_zero || is_year_zero
}

pub fn is_impossible(days: Days) -> bool {
    !(2..9999).contains(&days.first.year())
}

/// The first days of the stray ones among these dates, sorted. Each date comes with its number of rows.
/// `is_vouched_for` gets a date and one from the bulk, and says whether the user has asked for that side.
pub fn find(dates: &[(Days, u64)], is_vouched_for: impl Fn(Date, Date) -> bool) -> Vec<Date> {
    let (placeholders, mut real): (Vec<_>, Vec<_>) =
        dates.iter().copied().partition(|date| is_placeholder(date.0));
    real.sort_unstable_by_key(|date| date.0.first);
    let bulk = bulk(&real);
    let (Some(first), Some(last)) =
        (bulk.first().map(|date| date.0.first), bulk.last().map(|date| date.0.first))
    else {
        let impossible = placeholders.iter().filter(|date| is_impossible(date.0));
        return sorted(impossible.map(|date| date.0.first));
    };
    let gap = |day: Date| days_between(day, first).max(days_between(last, day));
    let widest_gap = bulk.array_windows().map(|[a, b]| days_between(a.0.first, b.0.first)).max().unwrap_or(0);
    let least_gap = LEAST_GAP_DAYS.max(days_between(first, last) / 4).max(2 * widest_gap);
    let on_new_year = rows(bulk.iter().filter(|date| date.0.first.day_of_year() == 1));
    let most_rows = rows(bulk) / if 2 * on_new_year > rows(bulk) { RARE_DAY_ZERO } else { 1 };
    let is_rare = |days: Days| rows(placeholders.iter().filter(|date| date.0 == days)) <= most_rows;
    let is_stray = |days: &Days| match days {
        _ if is_impossible(*days) => true,
        _ if is_vouched_for(days.first, first) => false,
        _ if is_placeholder(*days) => gap(days.first) > least_gap && is_rare(*days),
        _ => gap(days.first) > 0,
    };
    sorted(dates.iter().map(|date| date.0).filter(is_stray).map(|days| days.first))
}

/// The middle of the sorted dates, grown over every gap that is less than twice its own length.
fn bulk(dates: &[(Days, u64)]) -> &[(Days, u64)] {
    let rare = rows(dates) / RARE;
    let outermost = |dates: &mut dyn Iterator<Item = &(Days, u64)>| {
        let passed = dates.scan(0, |sum, date| {
            *sum += date.1;
            Some(*sum)
        });
        passed.take_while(|&sum| sum <= rare).count()
    };
    let mut start = outermost(&mut dates.iter());
    let mut end = dates.len() - outermost(&mut dates.iter().rev());
    // Too few dates have no length to measure a gap by.
    if end < start + 3 {
        return dates;
    }
    let between = |earlier: usize, later: usize| days_between(dates[earlier].0.first, dates[later].0.first);
    loop {
        let reach = LEAST_GAP_DAYS.max(2 * between(start, end - 1));
        if start > 0 && between(start - 1, start) <= reach {
            start -= 1;
        } else if end < dates.len() && between(end - 1, end) <= reach {
            end += 1;
        } else {
            return &dates[start..end];
        }
    }
}

fn rows<'a>(dates: impl IntoIterator<Item = &'a (Days, u64)>) -> u64 {
    dates.into_iter().map(|date| date.1).sum()
}

fn days_between(from: Date, to: Date) -> i64 {
    from.duration_until(to).as_hours() / 24
}

fn sorted(days: impl Iterator<Item = Date>) -> Vec<Date> {
    let mut days: Vec<Date> = days.collect();
    days.sort_unstable();
    days.dedup();
    days
}

#[cfg(test)]
mod tests {
    use super::*;

    fn strays(bulk: impl Iterator<Item = String>, rows: u64, others: &[(&str, u64)]) -> Vec<String> {
        let bulk = bulk.map(|date| (date, rows));
        let all = bulk.chain(others.iter().map(|&(date, rows)| (date.into(), rows)));
        let dates: Vec<_> = all.map(|(date, rows)| (Days::parse(&date).unwrap(), rows)).collect();
        find(&dates, |_, _| false).iter().map(Date::to_string).collect()
    }

    fn months() -> impl Iterator<Item = String> {
        (0..36).map(|month| format!("{}-{:02}-15", 2020 + month / 12, 1 + month % 12))
    }

    #[test]
    fn placeholders_and_slips_are_stray() {
        let others = [("1970-01-01", 900), ("1021-03-04", 1), ("2202-03-04", 2), ("9999-12-31", 5000)];
        assert_eq!(strays(months(), 100, &others), ["1021-03-04", "1970-01-01", "2202-03-04", "9999-12-31"]);
    }

    #[test]
    fn thin_ends_and_other_waves_are_not() {
        assert!(strays(months(), 100, &[("2016-03-04", 1), ("2009-03-04", 1)]).is_empty());
        assert!(strays(months(), 100, &[("1950-03-04", 200)]).is_empty());
        assert!(
            strays((2000..2003).map(|year| format!("{year}-01-01")), 100, &[("1970-01-01", 100)]).is_empty()
        );
        assert!(
            strays((1971..2020).map(|year| format!("{year}-05-01")), 100, &[("1970-01-01", 1)]).is_empty()
        );
    }
}
