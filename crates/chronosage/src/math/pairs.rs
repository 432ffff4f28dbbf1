//! Pairing two sets off, one to one.

/// From the most alike down, each pair whose two are both still single. A candidate has its likeness, its left and its
/// right; among equals the first wins.
pub fn pair_off(mut candidates: Vec<(f32, usize, usize)>) -> Vec<(f32, usize, usize)> {
    let mut lefts = foldhash::HashSet::default();
    let mut rights = foldhash::HashSet::default();
    candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
    candidates
        .retain(|&(_, left, right)| !lefts.contains(&left) && rights.insert(right) && lefts.insert(left));
    candidates
}
