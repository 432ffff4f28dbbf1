//! Which column holds the date: the only one with dates in it, or any of several that agree.

use std::cmp::Reverse;

use jiff::ToSpan;

use super::names::{self, DATE, PERIOD, key};
use super::verdict::Verdict;
use crate::error::{Error, Result, quoted};
use crate::read::date::{DateForm, Days, Written, runs, today};
use crate::read::input::Input;
use crate::read::sample::Sample;

/// Words in a name that let bare numbers count as dates.
const HINTS: &str = "date dates year py time timestamp ts utc epoch unix day month created published posted sent \
    recorded received issued written";
/// Words for when a record was handled, which is seldom when its text was written.
const HANDLING: &str = "updated modified edited retrieved scraped crawled accessed access added downloaded fetched \
    collected da export exported imported indexed closed end expires sheet";
/// Columns that differ by less than this tell the same story.
const TOLERANCE_DAYS: i32 = 7;

pub(super) struct Candidate {
    pub column: usize,
    /// Whether some of its cells would need an option to be read.
    pub is_doubtful: bool,
    /// By row.
    days: Vec<Option<Days>>,
    /// Numbers under a name that says nothing of time.
    is_bare: bool,
}

pub(super) fn judge(sample: &Sample, input: &Input, texts: &[usize]) -> Result<Verdict<Candidate>> {
    let form = DateForm::new(input.date_format.as_deref())?;
    let judged = (0..sample.header.len().min(Sample::COLUMNS)).filter(|column| !texts.contains(column));
    let mut found: Vec<Candidate> =
        judged.filter_map(|column| Candidate::new(sample, column, form.clone())).collect();
    let name = |candidate: &Candidate| sample.header[candidate.column].as_str();
    // Such as the day of an export, which is no reason to pass over a column of bare years.
    let has_only_stamps = found
        .iter()
        .all(|candidate| candidate.is_bare || candidate.is_constant() && tier(name(candidate)) == usize::MAX);
    prefer(&mut found, |candidate| names::mentions(name(candidate), HANDLING));
    prefer(&mut found, |candidate| candidate.is_bare && !has_only_stamps);
    prefer(&mut found, |candidate| {
        names::rank(name(candidate), DATE).map_or(names::depth(name(candidate)), |rank| rank.0)
    });
    found.sort_by_key(|candidate| (tier(name(candidate)), candidate.coarseness()));
    let Some((lead, others)) = found.split_first() else { return Ok(Verdict::Nothing) };
    if tier(name(lead)) == usize::MAX
        && !matches!(form.parse(name(lead)), Written::Unreadable | Written::Missing)
    {
        let problem =
            format!("the first row has the date {} where a name should be; add a header", quoted(name(lead)));
        return Err(Error::input(problem));
    }
    let is_rival =
        |other: &&Candidate| !lead.agrees_with(other) && !outranks((lead, name(lead)), (other, name(other)));
    let mut rivals: Vec<usize> = others.iter().filter(is_rival).map(|rival| rival.column).collect();
    if !rivals.is_empty() {
        rivals.push(lead.column);
        rivals.sort_unstable();
        return Ok(Verdict::Between(rivals));
    }
    // One year throughout gives no periods, where a finer column of the same dates does.
    let can_stand_in = |other: &Candidate| {
        lead.is_constant() && !other.is_doubtful && lead.agrees_with(other) && other.known() >= lead.known()
    };
    let choices = found.iter().enumerate().filter(|&(at, other)| at == 0 || can_stand_in(other));
    let best = choices.min_by_key(|&(at, candidate)| (candidate.coarseness(), at)).map_or(0, |entry| entry.0);
    Ok(Verdict::Clear(found.swap_remove(best)))
}

/// Whether of two columns that disagree the better named one is plainly meant.
fn outranks((lead, name): (&Candidate, &str), (other, other_name): (&Candidate, &str)) -> bool {
    let is_of_publication = |name: &str| names::mentions(name, "published publication");
    let is_other_usual = tier(other_name) < DATE.len();
    let is_better_founded = is_of_publication(other_name) && !is_of_publication(name)
        || is_other_usual && lead.is_constant() && !other.is_constant();
    if tier(name) >= DATE.len() || is_better_founded {
        return false;
    }
    // Such as `user_created_at` beside `created_at`.
    let is_qualified = key(other_name) != key(name) && key(other_name).contains(&key(name));
    let is_stamp = !is_other_usual && other.is_constant() && !lead.is_constant();
    is_qualified
        || is_stamp
        || tier(name) == 0 && tier(other_name) > 0
        || is_of_publication(name) && !is_other_usual
}

/// Keeps the candidates with the least of some fault.
fn prefer<K: Ord>(found: &mut Vec<Candidate>, fault: impl Fn(&Candidate) -> K) {
    let least = found.iter().map(&fault).min();
    found.retain(|candidate| Some(fault(candidate)) == least);
}

/// How surely a name is that of the date; lower is surer.
fn tier(name: &str) -> usize {
    let hinted = || names::mentions(name, "date year").then_some(DATE.len());
    let period = || names::rank(name, PERIOD).map(|rank| DATE.len() + 1 + rank.1);
    names::rank(name, DATE).map(|rank| rank.1).or_else(hinted).or_else(period).unwrap_or(usize::MAX)
}

impl Candidate {
    fn new(sample: &Sample, column: usize, mut form: DateForm) -> Option<Self> {
        let name = &sample.header[column];
        let is_hinted = tier(name) < usize::MAX || names::mentions(name, HINTS);
        let values: Vec<Written> = sample.column(column).map(|cell| form.parse(cell)).collect();
        form.learn(&values);
        let days: Vec<Option<Days>> = values.iter().map(|&value| form.read(value).ok().flatten()).collect();
        let latest = today().saturating_add(1.year());
        let is_date = |((cell, value), days): ((&str, &Written), &Option<Days>)| match (value, days) {
            (Written::Number(_), Some(_)) if is_hinted => true,
            // Unnamed numbers must be years, or too large for a spreadsheet's days, and must be of the past.
            (Written::Number(number), Some(days)) => {
                let earliest = if *number < 1e8 { 1500 } else { 1990 };
                !(3e3..1e7).contains(number) && days.first.year() >= earliest && days.first <= latest
            }
            (_, Some(days)) => is_hinted || days.first.year() >= 1000,
            (Written::NoCentury, None) => runs(cell).count() >= 3 && (is_hinted || cell.len() >= 8),
            (Written::Number(_), None) => is_hinted && form.is_open(value),
            (_, None) => form.is_open(value),
        };
        let filled = values.iter().filter(|&&value| value != Written::Missing).count();
        let dates = sample.column(column).zip(&values).zip(&days).filter(|&entry| is_date(entry)).count();
        let is_bare =
            !is_hinted && values.iter().all(|value| matches!(value, Written::Number(_) | Written::Missing));
        // In hundredths of the filled cells.
        let needed = if is_hinted {
            50
        } else if is_bare {
            99
        } else {
            90
        };
        let is_dated = dates > 0
            && 100 * dates >= needed * filled
            && !(is_bare && names::mentions(name, "id no number count"));
        let is_doubtful = days.iter().flatten().count() < filled;
        is_dated.then_some(Self { column, is_doubtful, days, is_bare })
    }

    fn known(&self) -> usize {
        self.days.iter().flatten().count()
    }

    fn is_constant(&self) -> bool {
        let mut known = self.days.iter().flatten();
        known.next().is_some_and(|first| known.all(|days| days == first))
    }

    /// By the longest date, and then by how few rows have one.
    fn coarseness(&self) -> impl Ord + use<> {
        let longest = self.days.iter().flatten().map(|days| days.first.duration_until(days.last)).max();
        (longest.is_none(), longest, Reverse(self.known()))
    }

    fn agrees_with(&self, other: &Self) -> bool {
        let reaches =
            |early: Days, late: Days| late.first <= early.last.saturating_add(TOLERANCE_DAYS.days());
        let pairs = || self.days.iter().zip(&other.days).filter_map(|(own, others)| own.zip(*others));
        let alike = pairs().filter(|&(own, others)| reaches(own, others) && reaches(others, own)).count();
        alike > 0 && 10 * alike >= 9 * pairs().count()
    }
}
