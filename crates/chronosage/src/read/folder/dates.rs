//! The dates in the names of files and of their folders.

use std::path::Path;

use super::without_ending;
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
    let stems: Vec<&str> =
        names.iter().map(|name| without_ending(name.rsplit('/').next().unwrap_or(name))).collect();
    let places = Places::new(&stems);
    let top =
        folder.file_name().map(|name| name.to_string_lossy()).filter(|name| Days::parse(name).is_some());
    let date = |(name, stem): (&'a String, &&str)| {
        let folders =
            format!("{}/{}", top.as_deref().unwrap_or(""), name.rsplit_once('/').map_or("", |parts| parts.0));
        let is_day = stem.len() == 2 && runs(&folders).count() == 2;
        let outer = if is_day { format!("{folders}/{stem}") } else { folders };
        let of_folders = full_date(&outer).or_else(|| years(&outer).last().map(|year| year.to_string()));
        if let Some(date) = full_date(stem) {
            return Ok(date);
        }
        let (modern, early): (Vec<i16>, Vec<i16>) = places.years(stem).partition(|&year| year >= MODERN);
        let own = match (&modern[..], &early[..]) {
            _ if trusts_numbers => years(stem).next(),
            ([first, rest @ ..], _)
                if rest.iter().all(|year| (0..=LONGEST_SPAN).contains(&(year - first))) =>
            {
                Some(*first)
            }
            ([], _) if of_folders.is_some() => None,
            ([], []) if years(stem).next().is_none() => None,
            ([], [only]) if !places.are_only_numbered => Some(*only),
            _ => return Err(&name[..]),
        };
        // A folder 1987/03 says more than a name with 1987 in it.
        let is_within = |date: &String| own.is_none_or(|year| date.contains(&year.to_string()));
        Ok(of_folders.filter(is_within).or(own.map(|year| year.to_string())).unwrap_or_default())
    };
    names.iter().zip(&stems).map(date).collect()
}

/// What the first, second and later numbers of the names are, seen over all the files.
struct Places {
    /// Whether the numbers at each place count something other than years.
    are_counts: Vec<bool>,
    /// Whether the names differ in nothing but their numbers.
    are_only_numbered: bool,
}

impl Places {
    fn new(stems: &[&str]) -> Self {
        let mut by_place: Vec<Vec<i16>> = Vec::new();
        for stem in stems.iter().filter(|stem| full_date(stem).is_none()) {
            for (place, number) in numbers(stem).enumerate() {
                by_place.resize(by_place.len().max(place + 1), Vec::new());
                by_place[place].push(number);
            }
        }
        let words = |stem: &&str| stem.replace(|digit: char| digit.is_ascii_digit(), "");
        let are_only_numbered = stems.iter().map(words).all(|own| own == words(&stems[0]));
        Self { are_counts: by_place.into_iter().map(is_count).collect(), are_only_numbered }
    }

    fn years(&self, stem: &str) -> impl Iterator<Item = i16> {
        let candidates = numbers(stem).zip(&self.are_counts).filter(|entry| !entry.1);
        candidates.map(|entry| entry.0).filter(|&number| could_be_year(number))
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
    (EARLIEST..=today().year() + 1).contains(&number)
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
