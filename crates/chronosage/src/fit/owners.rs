//! Whether topics stand for sources, and not for subjects.

use rayon::prelude::*;

use crate::corpus::{Categories, Corpus, Grid, MAX_LEVELS};
use crate::error::quoted;
use crate::math::{Matrix, SparseRows};

/// A value owns a topic if it has over half of it, at odds this many times those that it has in all the text.
const ODDS: f64 = 5.0;
/// The part of the variance of time that must lie within a column's values. Values that follow one another, as
/// presidents do, cannot be told from time itself.
const OVERLAP: f64 = 0.2;
/// With fewer rows for each value, a column names the rows themselves.
const LEAST_ROWS: usize = 10;

/// A sentence on the column whose values own the most topics, if any does. `counts` are n[d,k].
pub fn remark(corpus: &Corpus, counts: &SparseRows, grid: Grid) -> Option<String> {
    let could_be_levels = |column: &Categories| {
        (2..=MAX_LEVELS.min(column.of_row.len() / LEAST_ROWS)).contains(&column.names.len())
            && !is_time_itself(corpus, column, grid)
    };
    let tried = corpus.columns.par_iter().filter(|column| could_be_levels(&column.1));
    let owning: Vec<_> =
        tried.map(|(name, column)| (name, owned_topics(corpus, column, counts, grid))).collect();
    let (name, owned) = owning.into_iter().rev().max_by_key(|entry| entry.1).filter(|entry| entry.1 > 0)?;
    Some(format!(
        "{owned} of the {} topics {} mostly one {}. If that is a source and not a subject, fit with --by {}.",
        grid.topics(),
        if owned == 1 { "is" } else { "are" },
        quoted(name),
        if name.contains(' ') { quoted(name) } else { name.clone() },
    ))
}

fn owned_topics(corpus: &Corpus, column: &Categories, counts: &SparseRows, grid: Grid) -> usize {
    // The last row is for text with no value.
    let values = column.names.len();
    let mut sizes = Matrix::zeros(values + 1, grid.topics());
    for (topics, &row) in counts.iter().zip(&corpus.sources) {
        let own = sizes.values_mut(column.of_row[row as usize].map_or(values, |value| value as usize));
        topics.iter().for_each(|(topic, count)| own[topic] += count);
    }

    let totals = sizes.column_sums();
    let tokens: f64 = totals.iter().sum();
    let odds = |part: f64, whole: f64| part / (whole - part).max(1.0);
    let owned_by = |value: usize| {
        let own = sizes.values(value);
        let least = (ODDS * odds(own.iter().copied().map(f64::from).sum(), tokens)).max(1.0);
        own.iter().zip(&totals).filter(|&(&size, &total)| odds(size.into(), total) > least).count()
    };
    (0..values).map(owned_by).sum()
}

fn is_time_itself(corpus: &Corpus, column: &Categories, grid: Grid) -> bool {
    let mut timing = Timing::new(column.names.len());
    for (&slot, &row) in corpus.documents.slots.iter().zip(&corpus.sources) {
        if let Some((period, value)) = grid.period_of(slot).zip(column.of_row[row as usize]) {
            timing.add(value as usize, period, 1.0);
        }
    }
    !timing.values_overlap()
}

/// When a column's values have their text: for each, the sums of weight, of time and of its square.
pub struct Timing(Vec<[f64; 3]>);

impl Timing {
    pub fn new(values: usize) -> Self {
        Self(vec![[0.0; 3]; values])
    }

    pub fn add(&mut self, value: usize, time: usize, weight: f32) {
        let (time, weight) = (time as f64, f64::from(weight));
        let [total, sum, squares] = &mut self.0[value];
        *total += weight;
        *sum += weight * time;
        *squares += weight * time * time;
    }

    /// Whether they share enough of their time to be told from it.
    pub fn values_overlap(&self) -> bool {
        let spread = |&[total, sum, squares]: &[f64; 3]| squares - sum * sum / total.max(f64::MIN_POSITIVE);
        let all = std::array::from_fn(|moment| self.0.iter().map(|own| own[moment]).sum());
        self.0.iter().map(spread).sum::<f64>() >= OVERLAP * spread(&all)
    }
}
