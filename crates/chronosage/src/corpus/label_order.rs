//! The order in time of periods that have labels in place of dates. The alphabet is no guide to it.

use crate::error::{Error, Result, quoted_list};
use crate::read::DateForm;
use crate::read::date::{Written, month_number, runs, weekday_number};
use crate::strings::natural_order;

/// Words that come in order; those between bars are at one step. Winter is missing: it may start or end a year.
const SEQUENCES: [&str; 8] = [
    "before|pre|prewar|pretest|vor|vorher|avant|antes during|während|pendant|durante after|post|postwar|posttest|nach|nachher|après|después|depois",
    "early|beginning|start mid|middle late|end",
    "baseline midline endline|followup",
    "first second third fourth fifth sixth seventh eighth ninth tenth",
    "one two three four five six seven eight nine ten",
    "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx xxi",
    "spring summer autumn|fall",
    "past|old|earlier present|new|later future",
];
const ORDINAL_ENDINGS: [&str; 4] = ["st", "nd", "rd", "th"];

/// Each label once, as it was first written.
pub fn distinct<'a>(values: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut seen = foldhash::HashSet::default();
    values.filter(|value| seen.insert(label_key(value))).map(String::from).collect()
}

/// These distinct labels in the order `given`, or else in the one that they show.
pub fn arrange(mut labels: Vec<String>, given: &[String]) -> Result<Vec<String>> {
    labels.sort_by(|left, right| natural_order(left, right));
    if !given.is_empty() {
        return as_given(labels, given);
    }
    let are_numbers = labels.iter().all(|label| label.parse().is_ok_and(f64::is_finite));
    if are_numbers || labels.len() == 1 {
        return Ok(labels);
    }
    let ordered = sort_by_keys(&labels, dates(&labels)).or_else(|| sort_by_keys(&labels, steps(&labels)));
    ordered.or_else(|| are_lettered(&labels).then(|| labels.clone())).ok_or_else(|| {
        Error::Corpus(format!(
            "the labels {} do not show their order in time; list them from first to last with --period-order",
            quoted_list(&labels)
        ))
    })
}

fn as_given(labels: Vec<String>, given: &[String]) -> Result<Vec<String>> {
    let places: foldhash::HashMap<String, usize> =
        given.iter().map(|label| label_key(label)).zip(0..).collect();
    let place = |label: &String| places.get(&label_key(label)).copied();
    sort_by_keys(&labels, labels.iter().map(place).collect()).ok_or_else(|| {
        let missing: Vec<&String> = labels.iter().filter(|label| place(label).is_none()).collect();
        Error::Corpus(format!("--period-order does not list {}", quoted_list(&missing)))
    })
}

/// What two spellings of one label have in common.
pub fn label_key(label: &str) -> String {
    label.trim().to_lowercase()
}

/// None unless each label has a key of its own.
fn sort_by_keys<K: Ord>(labels: &[String], keys: Option<Vec<K>>) -> Option<Vec<String>> {
    let mut keyed: Vec<(K, &String)> = keys?.into_iter().zip(labels).collect();
    keyed.sort();
    let are_distinct = keyed.array_windows().all(|[a, b]| a.0 != b.0);
    are_distinct.then(|| keyed.into_iter().map(|entry| entry.1.clone()).collect())
}

fn dates(labels: &[String]) -> Option<Vec<jiff::civil::Date>> {
    let values: Vec<Written> = labels.iter().map(|label| Written::new(label)).collect();
    let mut form = DateForm::default();
    form.learn(&values);
    values.into_iter().map(|value| Some(form.read(value).ok()??.first)).collect()
}

/// What a label is made of.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Year(u64),
    /// A sequence, and a place in it.
    Step(usize, usize),
    Number(u64),
    Word(String),
}

impl Part {
    fn new(run: &str) -> Self {
        let place =
            |sequence: &str| sequence.split(' ').position(|step| step.split('|').any(|word| word == run));
        let listed = SEQUENCES.iter().map(|sequence| place(sequence));
        let mut places = listed.chain([month_number(run).map(usize::from), weekday_number(run)]).enumerate();
        match run.parse() {
            Ok(year @ 1000..2200) => Self::Year(year),
            Ok(number) => Self::Number(number),
            Err(_) => places
                .find_map(|(sequence, place)| Some(Self::Step(sequence, place?)))
                .unwrap_or(Self::Word(run.into())),
        }
    }

    fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Step(own, _), Self::Step(others, _)) => own == others,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

/// For labels of one pattern, such as "wave 2" or "spring 2020": each one's year, then its other counts.
fn steps(labels: &[String]) -> Option<Vec<Vec<Part>>> {
    let parts = |label: &String| -> Vec<Part> {
        runs(&label.to_lowercase()).filter(|run| !ORDINAL_ENDINGS.contains(run)).map(Part::new).collect()
    };
    let all: Vec<Vec<Part>> = labels.iter().map(parts).collect();
    if let Some(numbers) = numbering(&all) {
        return Some(numbers);
    }
    let (mut counts, words): (Vec<Vec<Part>>, Vec<Vec<Part>>) = all
        .into_iter()
        .map(|parts| parts.into_iter().partition(|part| !matches!(part, Part::Word(_))))
        .unzip();
    let is_like_first = |own: &Vec<Part>| {
        own.len() == counts[0].len() && own.iter().zip(&counts[0]).all(|(a, b)| a.is_like(b))
    };
    let has_one_pattern = counts.iter().all(is_like_first);
    let is_year_alone = matches!(counts[0][..], [Part::Year(_)]);
    let has_same_words = words.iter().all(|own| *own == words[0]);
    // Either could be the day or the month.
    let is_open_date = matches!(counts[0][..], [Part::Number(_), Part::Number(_), _]);
    let runs_backwards = words[0]
        .iter()
        .any(|part| matches!(part, Part::Word(word) if ["bc", "bce", "bp", "ago"].contains(&&**word)));
    if runs_backwards || could_wrap_round(&counts) {
        return None;
    }
    counts.iter_mut().for_each(|own| own.sort_by_key(|part| !matches!(part, Part::Year(_))));
    (has_one_pattern && (has_same_words || is_year_alone) && !is_open_date).then_some(counts)
}

/// "1 baseline" and "2 first visit" need nothing but their numbers, if those count on by one. "1 year" and
/// "3 months" do not.
fn numbering(labels: &[Vec<Part>]) -> Option<Vec<Vec<Part>>> {
    let number = |parts: &Vec<Part>| match parts[..] {
        [Part::Number(number), ..] if number <= labels.len() as u64 => Some(vec![Part::Number(number)]),
        _ => None,
    };
    let has_year = labels.iter().flatten().any(|part| matches!(part, Part::Year(_)));
    labels.iter().map(number).collect::<Option<_>>().filter(|_| !has_year)
}

/// Whether labels are months that could run over the turn of a year, as those from November to February do.
fn could_wrap_round(counts: &[Vec<Part>]) -> bool {
    let has = |month: usize| counts.contains(&vec![Part::Step(SEQUENCES.len(), month)]);
    has(12) && has(1) && counts.len() < 12
}

/// "phase a", "phase b"
fn are_lettered(labels: &[String]) -> bool {
    let stem = |label: &'_ String| {
        let stem = label.strip_suffix(|letter: char| letter.is_ascii_alphabetic())?;
        (!stem.ends_with(char::is_alphabetic)).then(|| stem.to_owned())
    };
    labels.iter().all(|label| stem(label).is_some() && stem(label) == stem(&labels[0]))
}

#[cfg(test)]
mod tests {
    fn arranged(labels: &str) -> Option<String> {
        Some(super::arrange(labels.rsplit(',').map(String::from).collect(), &[]).ok()?.join(","))
    }

    #[test]
    fn labels_that_show_their_order_get_it() {
        for labels in [
            "-3,1,1.5,2,10",
            "wave 01,wave 2,wave 10",
            "before,during,after",
            "Pre-COVID,Post-COVID",
            "January,February,April,November",
            "Mo,Di,Fr",
            "Q4 2020,Q1 2021,Q2 2021",
            "H2 2020,H1 2021",
            "Fall 2020,Spring 2021,Fall 2021",
            "99th Congress,101st Congress,102nd Congress",
            "1 start,2 first visit,3 exit",
            "Truman 1945,Eisenhower 1953",
            "IV,V,IX",
            "a,b,c",
            "phase A,phase B",
        ] {
            assert_eq!(arranged(labels).as_deref(), Some(labels));
        }
    }

    #[test]
    fn others_are_not_guessed() {
        for labels in [
            "Truman,Eisenhower",
            "Winter 2020,Spring 2020",
            "Obama 2,Trump 1",
            "500 BC,100 BC",
            "Dec,Jan",
            "3 months,1 year",
            "01/02/2020,02/01/2020",
        ] {
            assert_eq!(arranged(labels), None, "{labels}");
        }
    }
}
