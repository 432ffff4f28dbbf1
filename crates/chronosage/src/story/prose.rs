//! The parts of a sentence.

use std::ops::Range;

use crate::corpus::Period;
use crate::model::Model;
pub use crate::strings::percent;
use crate::strings::thousands;

/// topic 4 (navy, war, army)
pub fn topic(model: &Model, topic: usize) -> String {
    format!("topic {topic} ({})", model.name(topic))
}

/// In 2020; In the 1930s; On 2020-03-11
pub fn when(model: &Model, period: usize) -> String {
    let label = &model.period_labels()[period];
    match model.header.outline.strata.periods.unit {
        Period::Decade => format!("In the {label}"),
        Period::Day => format!("On {label}"),
        _ => format!("In {label}"),
    }
}

/// (2017–2019), or (2020-01 to 2020-06) where a dash would be lost among hyphens.
pub fn span(model: &Model, periods: &Range<usize>) -> String {
    let first = &model.period_labels()[periods.start];
    let last = &model.period_labels()[periods.end - 1];
    match periods.len() {
        1 => format!("({first})"),
        _ if first.contains(['-', ' ']) => format!("({first} to {last})"),
        _ => format!("({first}–{last})"),
    }
}

/// “a”, “b” and “c”
pub fn words(model: &Model, words: &[usize]) -> String {
    let quoted: Vec<String> = words.iter().map(|&word| format!("“{}”", model.vocabulary.get(word))).collect();
    match &quoted[..] {
        [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => quoted.concat(),
    }
}

pub fn count(count: f64) -> String {
    thousands(count.round() as u64)
}

/// 1 use; 2,500 uses
pub fn uses(uses: f64) -> String {
    format!("{} use{}", count(uses), if uses.round() == 1.0 { "" } else { "s" })
}
