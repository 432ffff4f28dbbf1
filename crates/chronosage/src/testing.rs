//! Helpers that unit tests share.

use proptest::test_runner::{Config, RngSeed};

use crate::corpus::{Grid, Periods, Strata};
use crate::math::random::Stream;
use crate::{Corpus, Period, Preparation, Record, Runtime};

/// Property tests try the same cases on every run.
pub fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// A corpus of tokenised texts, each with its date and label.
pub fn corpus<S: AsRef<str>>(rows: &[(S, &str, &str)]) -> Corpus {
    let records = rows.iter().map(|(text, date, label)| Record {
        text: text.as_ref(),
        date,
        label,
        ..Record::default()
    });
    Corpus::from_records(
        records,
        &Preparation { tokenized: true, ..Preparation::default() },
        &Runtime::default(),
    )
    .unwrap()
}

/// Texts on four topics of forty words in three years. Each topic has a word for each year.
pub fn topical_corpus(rows: usize) -> Corpus {
    let mut stream = Stream::new(7, 0);
    let row = |row: usize| {
        let topics = [stream.below(4), stream.below(4)];
        let word = |_| match (topics[stream.below(2)], stream.below(40)) {
            (topic, 0..4) => format!("t{topic}y{} ", row % 3),
            (topic, word) => format!("t{topic}w{} ", stream.below(word + 1)),
        };
        ((0..25).map(word).collect::<String>(), ["2001", "2002", "2003"][row % 3], "")
    };
    corpus(&(0..rows).map(row).collect::<Vec<_>>())
}

/// Texts on three topics in eight evenly spaced periods, and some with no date. The third topic grows. Each has a
/// word that fades, words that peak in it when they do not in the others, and words that stay.
pub fn drifting_corpus(rows: usize) -> Corpus {
    let mut stream = Stream::new(11, 0);
    let mut row = |row: usize| {
        let period = row % 9;
        let topic = stream.below(6 + period).min(5) / 2;
        let word = |_| match stream.below(40) {
            0..4 if stream.below(8) >= period => format!("fading{topic} "),
            word @ 4..16 if period / 3 == topic || stream.below(5) == 0 => format!("shared{} ", word % 3),
            16 => format!("year{period} "),
            word => format!("t{topic}w{} ", stream.below(word + 1)),
        };
        ((0..20).map(word).collect::<String>(), ["1", "2", "3", "4", "5", "6", "7", "8", ""][period])
    };
    let rows: Vec<(String, &str)> = (0..rows).map(&mut row).collect();
    by_label(rows.iter().map(|(text, date)| Record { text, date, ..Record::default() }))
}

/// A corpus of tokenised records, in which each distinct date is a period.
pub fn by_label<'a>(records: impl IntoIterator<Item = Record<'a>>) -> Corpus {
    let preparation = Preparation { tokenized: true, period: Period::Label, ..Preparation::default() };
    Corpus::from_records(records, &preparation, &Runtime::default()).unwrap()
}

/// The shape of tables with this many periods and topics.
pub fn grid(periods: usize, topics: usize) -> Grid {
    Strata::of(Periods { labels: vec![String::new(); periods], ..Periods::default() }).grid(topics)
}

/// Every way to give this many things one of `choices` values.
pub fn assignments(things: usize, choices: usize) -> impl Iterator<Item = Vec<usize>> {
    (0..choices.pow(things as u32))
        .map(move |code| (0..things).map(|at| code / choices.pow(at as u32) % choices).collect())
}

/// Half the summed difference of two distributions, given as weights.
pub fn distance(left: &[f64], right: &[f64]) -> f64 {
    let [a, b] = [left, right].map(|weights| weights.iter().sum::<f64>());
    left.iter().zip(right).map(|(left, right)| (left / a - right / b).abs()).sum::<f64>() / 2.0
}

/// The probability of a sequence of draws from a Pólya urn that starts with these weights.
pub fn urn(mut weights: Vec<f64>, draws: impl Iterator<Item = usize>) -> f64 {
    let draw = |colour: usize| {
        let chance = weights[colour] / weights.iter().sum::<f64>();
        weights[colour] += 1.0;
        chance
    };
    draws.map(draw).product()
}
