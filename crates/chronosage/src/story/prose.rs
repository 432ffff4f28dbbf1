//! The parts of a sentence.

use std::ops::Range;

use crate::corpus::Period;
use crate::model::Model;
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

/// To two significant digits, and three decimals at most.
pub fn percent(share: f64) -> String {
    let percent = 100.0 * share;
    let decimals = [9.95, 0.995, 0.0995].iter().take_while(|&&least| percent < least).count();
    if percent < 0.0005 { "0%".into() } else { format!("{percent:.decimals$}%") }
}

pub fn count(count: f64) -> String {
    thousands(count.round() as u64)
}

/// 1 use; 2,500 uses
pub fn uses(uses: f64) -> String {
    format!("{} use{}", count(uses), if uses.round() == 1.0 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_percentage_has_two_digits() {
        let shown = [0.0, 0.000_031, 0.004_26, 0.009_99, 0.031_4, 0.099_9, 0.5].map(percent);
        assert_eq!(shown, ["0%", "0.003%", "0.43%", "1.0%", "3.1%", "10%", "50%"]);
    }
}
