//! From scores by word to short lists of words.

use crate::math::SparseRows;

/// The most words kept for a period, or for a topic in a period: five times what a table shows unasked.
const LONGEST_LIST: usize = 50;

/// The paper's scores: each η above zero, from a table of factors.
pub fn positive_effects(factors: &SparseRows) -> SparseRows {
    let mut effects = SparseRows::default();
    for row in factors.iter() {
        effects.push_row(
            row.iter().filter(|cell| cell.1 > 1.0).map(|(column, factor)| (column, libm::logf(factor))),
        );
    }
    effects
}

/// Turns words x lists into lists x words, keeping the best of each list.
pub fn best_words(scores: &SparseRows, lists: usize) -> SparseRows {
    let mut best = SparseRows::default();
    let mut cells = Vec::new();
    for list in SparseRows::transpose(scores.rows(), &|word| scores.row(word), lists).iter() {
        cells.extend(list.iter());
        if cells.len() > LONGEST_LIST {
            cells.select_nth_unstable_by(LONGEST_LIST, |a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
            cells.truncate(LONGEST_LIST);
            cells.sort_unstable_by_key(|cell| cell.0);
        }
        best.push_row(cells.drain(..));
    }
    best
}

/// Lists x words, without the entries for which `is_left_out` holds.
pub fn without(lists: &SparseRows, is_left_out: impl Fn(usize, usize) -> bool) -> SparseRows {
    let mut kept = SparseRows::default();
    for (list, words) in lists.iter().enumerate() {
        kept.push_row(words.iter().filter(|entry| !is_left_out(list, entry.0)));
    }
    kept
}
