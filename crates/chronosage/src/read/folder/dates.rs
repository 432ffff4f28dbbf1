//! The dates in the names of files and of their folders.

use std::path::Path;
use std::sync::LazyLock;

use super::files::without_ending;
use crate::read::date::{Days, Written, month_number, runs, today};

/// Four digits from here on are a year, unless they are part of a count. Earlier ones are more often numbers.
const MODERN: i16 = 1500;
const EARLIEST: i16 = 1000;
/// A name with two years that are at most this far apart has a span, which is dated by its start.
const LONGEST_SPAN: i16 = 10;

/// Each file's date as written: its own, or else that of its folders. `trusts_numbers` takes the first number
/// that could be a year for one. The error is a name that leaves it open.
pub fn in_names<'a>(
    names: &'a [String],
    folder: &Path,
    trusts_numbers: bool,
) -> Result<Vec<String>, &'a str> {
    let stems: Vec<&str> = names.iter().map(|name| stem(name)).collect();
    let habits = Habits::new(names, &stems);
    let top = folder.file_name().map(|name| name.to_string_lossy());
    let top = top.as_deref().filter(|name| Days::parse(name).is_some());
    let date = |name: &'a String| {
        let stem = stem(name);
        if let Some(date) = full_date(stem) {
            return Ok(date);
        }
        let outer = of_folders(name, stem, top);
        let own = if trusts_numbers { Ok(years(stem).next()) } else { habits.year(stem, outer.as_deref()) };
        let own = own.map_err(|Doubt| &name[..])?.map(|year| year.to_string());
        // A folder 1987/03 says more than a name with 1987 in it.
        let agrees = |date: &String| own.as_ref().is_none_or(|year| date.contains(year));
        Ok(outer.filter(agrees).or(own).unwrap_or_default())
    };
    names.iter().map(date).collect()
}

fn stem(name: &str) -> &str {
    without_ending(name.rsplit('/').next().unwrap_or(name))
}

/// `top` is the name of the folder that was given, if that is a date.
fn of_folders(name: &str, stem: &str, top: Option<&str>) -> Option<String> {
    let folders = format!("{}/{}", top.unwrap_or(""), name.rsplit_once('/').map_or("", |parts| parts.0));
    let is_day = stem.len() == 2 && runs(&folders).count() == 2;
    let path = if is_day { format!("{folders}/{stem}") } else { folders };
    full_date(&path).or_else(|| years(&path).last().map(|year| year.to_string()))
}

/// Whether several folders are named by nothing but a year. A number in a name is then more likely a bill's.
fn is_filed_by_year(names: &[String]) -> bool {
    let folders = names.iter().flat_map(|name| name.rsplit('/').skip(1));
    let mut years = folders.filter(|folder| folder.parse().is_ok_and(could_be_year));
    years.next().is_some_and(|first| years.any(|other| other != first))
}

/// A name's numbers may or may not be years.
struct Doubt;

/// How the files are named, seen over all of them.
struct Habits {
    is_filed_by_year: bool,
    /// Whether every name starts with a modern year.
    are_named_by_year: bool,
    /// Whether the numbers at each place in a name (first, second, …) count something other than years.
    are_counts: Vec<bool>,
    /// Whether the names differ in nothing but their numbers.
    are_only_numbered: bool,
}

impl Habits {
    fn new(names: &[String], stems: &[&str]) -> Self {
        let mut by_place: Vec<Vec<i16>> = Vec::new();
        for stem in stems.iter().filter(|stem| full_date(stem).is_none()) {
            for (place, number) in numbers(stem).enumerate() {
                by_place.resize(by_place.len().max(place + 1), Vec::new());
                by_place[place].push(number);
            }
        }
        let words = |stem: &&str| stem.replace(|digit: char| digit.is_ascii_digit(), "");
        let are_only_numbered = stems.iter().map(words).all(|own| own == words(&stems[0]));
        let first_number = |stem: &str| runs(stem).next().and_then(|run| run.parse().ok());
        let starts_with_year =
            |stem: &&str| first_number(stem).is_some_and(|year| year >= MODERN && could_be_year(year));
        Self {
            is_filed_by_year: is_filed_by_year(names),
            are_named_by_year: stems.iter().all(starts_with_year),
            are_counts: by_place.into_iter().map(is_count).collect(),
            are_only_numbered,
        }
    }

    /// The year in a file's own name, given the date of its folders.
    fn year(&self, stem: &str, outer: Option<&str>) -> Result<Option<i16>, Doubt> {
        let uncounted = numbers(stem).zip(&self.are_counts).filter(|entry| !entry.1).map(|entry| entry.0);
        let possible = uncounted.filter(|&number| could_be_year(number));
        let (modern, early): (Vec<i16>, Vec<i16>) = possible.partition(|&year| year >= MODERN);
        if let Some(filed) = outer.filter(|_| self.is_filed_by_year) {
            let disagrees = modern.first().is_some_and(|own| !filed.contains(&own.to_string()));
            return if self.are_named_by_year && disagrees { Err(Doubt) } else { Ok(None) };
        }
        let is_one_span = modern.iter().all(|year| (0..=LONGEST_SPAN).contains(&(year - modern[0])));
        match (&modern[..], &early[..]) {
            ([first, ..], _) if is_one_span => Ok(Some(*first)),
            ([], _) if outer.is_some() || years(stem).next().is_none() => Ok(None),
            ([], [only]) if !self.are_only_numbered => Ok(Some(*only)),
            _ => Err(Doubt),
        }
    }
}

/// Numbers count something if a tenth of them cannot be years, or if they run unbroken from before any modern one.
fn is_count(mut numbers: Vec<i16>) -> bool {
    let impossible = numbers.iter().filter(|&&number| !could_be_year(number)).count();
    numbers.sort_unstable();
    let is_unbroken = numbers.len() > 1 && numbers.array_windows().all(|[a, b]| b - a == 1);
    10 * impossible > numbers.len() || is_unbroken && (numbers[0] < MODERN || impossible > 0)
}

/// Those of three or four digits.
fn numbers(name: &str) -> impl Iterator<Item = i16> {
    runs(name).filter(|run| (3..=4).contains(&run.len())).filter_map(|run| run.parse().ok())
}

fn years(name: &str) -> impl Iterator<Item = i16> {
    numbers(name).filter(|&number| could_be_year(number))
}

fn could_be_year(number: i16) -> bool {
    static LATEST: LazyLock<i16> = LazyLock::new(|| today().year() + 1);
    (EARLIEST..=*LATEST).contains(&number)
}

/// The fullest date with a month among a name's numbers and words.
fn full_date(name: &str) -> Option<String> {
    let runs: Vec<&str> = runs(name).collect();
    let is_year = |run: &&str| run.parse().is_ok_and(could_be_year);
    let is_date = |written: &String| {
        matches!(Written::new(written), Written::Days(_) | Written::Either(_) | Written::MonthOrYear(_))
    };
    let compact =
        |run: &&str| Days::parse(run).filter(|days| run.len() == 8 && could_be_year(days.first.year()));
    let has_month = |written: &String| {
        Days::parse(written).is_none_or(|days| days.first.month() != 1 || days.last.month() != 12)
    };
    let is_part = |run: &&str| {
        let run = run.to_lowercase();
        run.parse::<u16>().is_ok() || month_number(&run).is_some() || ["q", "w"].contains(&&*run)
    };
    // A single digit beside a year is more often a serial number than a month.
    let is_plausible = |parts: &&[&str]| {
        parts.iter().all(is_part)
            && parts.iter().filter(|part| is_year(part)).count() == 1
            && (parts.len() == 3 || parts.iter().all(|part| part.len() > 1))
    };
    let windows = [3, 2].into_iter().flat_map(|parts| runs.windows(parts));
    let mut joined =
        windows.filter(is_plausible).map(|parts| parts.join("-")).filter(is_date).filter(has_month);
    runs.iter().find_map(compact).map(|days| days.first.to_string()).or_else(|| joined.next())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn dates(names: &[&str]) -> Option<Vec<String>> {
        let names: Vec<String> = names.iter().map(|&name| name.into()).collect();
        in_names(&names, Path::new("texts"), false).ok()
    }

    #[test]
    fn names_and_folders_give_dates() {
        for (name, date) in [
            ("1861-lincoln.txt", "1861"),
            ("a_1987_03_04.txt", "1987-03-04"),
            ("p19870304.txt", "1987-03-04"),
            ("2020/03/04.txt", "2020-03-04"),
            ("1999/x 1234.txt", "1999"),
            ("May 1968.md", "May-1968"),
            ("export_2024/1990-speech.txt", "1990"),
            ("1990/03/1990-speech.txt", "1990-03"),
            ("case_1037_2011.txt", "2011"),
            ("report 1990-1993.txt", "1990"),
            ("1215 charter.txt", "1215"),
            ("x.txt", ""),
        ] {
            assert_eq!(dates(&[name, "other.txt"]).unwrap()[0], date, "{name}");
        }
        assert_eq!(dates(&["case_1937_2011.txt", "case_4120_2012.txt"]).unwrap(), ["2011", "2012"]);
    }

    #[test]
    fn numbers_that_may_not_be_years_are_left_open() {
        for names in [
            ["doc_0999.txt", "doc_1987.txt"],
            ["1001.txt", "1399.txt"],
            ["a_1937_2011.txt", "a_1820_2012.txt"],
        ] {
            assert_eq!(dates(&names), None, "{names:?}");
        }
    }
}
