//! Whether the text has a topic that some keywords belong to.
//!
//! Words of one subject keep the same company. A word's company is how much more than usual its documents have of each
//! common word. The keywords' companies should be nearer to each other than to those of ordinary words.

use std::ops::Range;

use fearless_simd::Level;

use super::seeds::Label;
use crate::corpus::Documents;
use crate::fit::job::Job;
use crate::math::blocks::{add_scaled, dot, zeros};
use crate::math::{Block, Matrix, best, dispatch};

/// The common words that make a company, and the ordinary ones drawn evenly from among them.
const CONTEXT_WORDS: usize = 2000;
const ORDINARY_WORDS: usize = 256;
/// In deviations. About one in twenty lists of random words pass. Two words are only one pair, and get less.
const LEAST_AGREEMENT: f32 = 2.1;
const LEAST_OF_TWO: f32 = 1.3;
/// In so few words the ordinary ones are mostly the topics' own, and show nothing.
const LEAST_VOCABULARY: usize = 100;
/// A topic needs keywords in this many documents, or so many labelled ones.
const LEAST_DOCUMENTS: u32 = 5;

/// By keyword topic.
pub fn supported(documents: &Documents, labels: &[Option<Label>], job: Job) -> Vec<bool> {
    let topics = &job.outline.keywords;
    let frequencies = documents.document_frequencies();
    let common = best(frequencies.iter().map(|&frequency| frequency as f32).enumerate(), CONTEXT_WORDS);
    let step = common.len().div_ceil(ORDINARY_WORDS);
    let ordinary: Vec<usize> = common.iter().skip(step - 1).step_by(step).map(|entry| entry.0).collect();

    // The forms of one keyword are one witness.
    let witnesses = |topic: usize| {
        let mut own: Vec<&[usize]> =
            topics[topic].keywords.iter().map(|keyword| &keyword.words[..]).collect();
        own.retain(|words| words.iter().any(|&word| frequencies[word] > 0));
        own.sort_unstable();
        own.dedup();
        own
    };
    let sets: Vec<&[usize]> = ordinary.chunks(1).chain((0..topics.len()).flat_map(witnesses)).collect();
    let companies = companies(documents, &sets, &common, job.runtime.level);

    let deviation = deviation(&companies, ordinary.len(), job.runtime.level);

    let mut first = ordinary.len();
    let judge = |topic: usize| {
        let rows = first..first + witnesses(topic).len();
        first = rows.end;
        let own = topics[topic].words();
        let others: Vec<usize> = (0..ordinary.len()).filter(|&row| !own.contains(&ordinary[row])).collect();
        let least = if rows.len() == 2 { LEAST_OF_TWO } else { LEAST_AGREEMENT };
        let agrees = rows.len() < 2
            || common.len() < LEAST_VOCABULARY
            || agreement(&companies, rows, &others, job.runtime.level) >= least * deviation;

        let labelled = labels.iter().filter(|&&label| label == Some(Label::Topic(topic))).count();
        let hits: u32 = own.iter().map(|&word| frequencies[word]).sum();
        labelled >= LEAST_DOCUMENTS as usize
            || agrees && hits >= LEAST_DOCUMENTS.min(documents.len() as u32 / 20)
    };
    (0..topics.len()).map(judge).collect()
}

/// For each set of words, a row of length 1 by common word. `common` has each one's documents.
fn companies(documents: &Documents, sets: &[&[usize]], common: &[(usize, f32)], level: Level) -> Matrix {
    let mut places = vec![None; documents.words()];
    common.iter().enumerate().for_each(|(place, entry)| places[entry.0] = Some(place));
    let mut sets_of = vec![Vec::new(); documents.words()];
    for (set, words) in sets.iter().enumerate() {
        words.iter().for_each(|&word| sets_of[word].push(set));
    }

    let mut table = Matrix::zeros(sets.len(), common.len());
    let mut context = Vec::new();
    for bag in documents.bags.iter() {
        context.clear();
        context.extend(bag.iter().filter_map(|(word, _)| places[word]));
        let weight = 1.0 / (context.len() as f32).sqrt();
        for &set in bag.iter().flat_map(|(word, _)| &sets_of[word]) {
            let row = table.values_mut(set);
            context.iter().for_each(|&place| row[place] += weight);
        }
    }

    let all: f32 = common.iter().map(|entry| entry.1).sum();
    for (set, words) in sets.iter().enumerate() {
        let own = || words.iter().filter_map(|&word| places[word]);
        let row = table.values_mut(set);
        own().for_each(|place| row[place] = 0.0);
        let total: f32 = row.iter().sum();
        for (cell, &(_, frequency)) in row.iter_mut().zip(common) {
            let usual = frequency.max(1.0) / all;
            *cell = (*cell - total * usual) / usual.sqrt();
        }
        own().for_each(|place| row[place] = 0.0);
    }
    table.make_rows_unit(level);
    table
}

/// The deviation of the nearness of two of the first `ordinary` rows.
fn deviation(companies: &Matrix, ordinary: usize, level: Level) -> f32 {
    let mut usual = Vec::new();
    dispatch!(level, simd => for row in 0..ordinary {
        for other in 0..row {
            usual.push(dot(simd, companies.row(row), companies.row(other)));
        }
    });
    let mean = usual.iter().sum::<f32>() / usual.len() as f32;
    let variance = usual.iter().map(|one| (one - mean).powi(2)).sum::<f32>() / usual.len() as f32;
    variance.sqrt().max(1e-9)
}

/// How much nearer the keywords are to each other than to the `ordinary` rows: the sum over pairs, divided by the root of
/// their number.
fn agreement(companies: &Matrix, keywords: Range<usize>, ordinary: &[usize], level: Level) -> f32 {
    let count = keywords.len() as f32;
    let mut sum = zeros(companies.columns());
    dispatch!(level, simd => for keyword in keywords.clone() {
        add_scaled(simd, &mut sum, 1.0, companies.row(keyword));
    });
    let nearness = |left: &[Block], row: usize| dispatch!(level, simd => dot(simd, left, companies.row(row)));
    let own: f32 = keywords.map(|row| nearness(&sum, row) - nearness(companies.row(row), row)).sum();
    let usual = ordinary.iter().map(|&row| nearness(&sum, row)).sum::<f32>() / ordinary.len() as f32;
    // Each pair is counted twice.
    (own - (count - 1.0) * usual) / (2.0 * count * (count - 1.0)).sqrt()
}
