//! The spread against sums over units whose every token has a known topic.

use std::collections::BTreeMap;

use super::gather::gather_spread;
use crate::fit::e_step::Schedule;
use crate::fit::finish::last_pass;
use crate::math::Matrix;
use crate::math::random::Stream;
use crate::model::factors::Factors;
use crate::runtime::Stage;
use crate::testing::by_label;
use crate::{ModelKind, Record, Runtime};

const PERIODS: usize = 4;
/// Each topic has its own words, so that every token's topic is known.
const WORDS: [[&str; 3]; 2] = [["ant", "bee", "cat"], ["oak", "elm", "ash"]];

struct Row {
    period: usize,
    group: String,
    /// Each token's topic and word.
    tokens: Vec<(usize, usize)>,
}

/// "cat" and "ash" come in bursts.
fn rows(group: impl Fn(usize, usize) -> String) -> Vec<Row> {
    let mut stream = Stream::new(2, 0);
    let mut row = |row: usize| {
        let words = if row % 7 < 2 { 3 } else { 2 };
        let tokens = (0..5 + stream.below(20)).map(|_| (stream.below(3) / 2, stream.below(words)));
        let tokens = tokens.flat_map(|token| vec![token; 1 + 3 * (token.1 / 2)]).collect();
        let period = row / 30;
        Row { period, group: group(row, period), tokens }
    };
    (0..30 * PERIODS).map(&mut row).collect()
}

/// Checks Σ (c − bn)² over all periods against sums over the units that `unit` names.
fn check(rows: &[Row], unit: impl Fn(usize, &Row) -> String) {
    let text =
        |row: &Row| row.tokens.iter().map(|&(topic, word)| WORDS[topic][word]).collect::<Vec<_>>().join(" ");
    let texts: Vec<String> = rows.iter().map(text).collect();
    let corpus = by_label(rows.iter().zip(&texts).map(|(row, text)| Record {
        text,
        date: ["1", "2", "3", "4"][row.period],
        group: &row.group,
        ..Record::default()
    }));
    let place = |word: usize| {
        WORDS.as_flattened().iter().position(|&own| own == corpus.vocabulary.get(word)).unwrap()
    };
    let base = Matrix::from_fn(6, 2, |word, topic| f32::from(place(word) / 3 == topic) / 3.0);
    let factors = Factors::timeless(base, &[1e-5; 2], corpus.outline.strata.grid(2));
    let runtime = Runtime::default();
    let step = runtime.step(Stage::Summarising, 0, None);
    let pass = last_pass(ModelKind::Chronosage, factors.grid);
    let (statistics, counts) =
        Schedule::new(&corpus.documents, 2).run_once(&factors, pass, None, step).unwrap();
    let (spread, _) = gather_spread(
        &corpus.documents,
        &counts,
        &factors,
        &statistics.word_topics,
        &statistics.sizes,
        crate::corpus::Axis::Time,
        step,
    )
    .unwrap();

    for word in 0..6 {
        let (topic, own) = (place(word) / 3, place(word) % 3);
        let mut units = BTreeMap::<String, (f64, f64)>::new();
        for (number, row) in rows.iter().enumerate() {
            let (count, size) = units.entry(unit(number, row)).or_default();
            *count += row.tokens.iter().filter(|&&token| token == (topic, own)).count() as f64;
            *size += row.tokens.iter().filter(|token| token.0 == topic).count() as f64;
        }
        let rate =
            units.values().map(|sums| sums.0).sum::<f64>() / units.values().map(|sums| sums.1).sum::<f64>();
        let exact: f64 = units.values().map(|(count, size)| (count - rate * size).powi(2)).sum();
        let squares = f64::from(spread.cells.row(word).sum());
        let found = squares + rate * rate * spread.size_squares.column_sums()[topic];
        assert!((found / exact - 1.0).abs() < 5e-3, "{found} for {exact}");
    }
}

#[test]
fn rows_without_a_group_are_units() {
    check(&rows(|_, _| String::new()), |number, _| number.to_string());
}

#[test]
fn a_group_is_one_unit_even_over_two_periods() {
    check(&rows(|row, period| format!("{} {}", row % 7, period / 2)), |_, row| row.group.clone());
}

#[test]
fn a_group_that_is_there_most_of_the_time_counts_once_in_each_period() {
    check(&rows(|row, _| (row % 11).to_string()), |_, row| format!("{} {}", row.group, row.period));
}
