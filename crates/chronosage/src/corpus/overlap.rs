//! How far two texts run alike from a place where they meet.

use std::ops::Range;

/// An edit puts in, takes out or replaces at most this many words, as a name or an aside does.
const LONGEST_EDIT: usize = 3;
/// After an edit this many words must agree. Two would by chance, in "of the".
const RESUMED: usize = 3;

/// A stretch of a text that another has too, but for small edits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Overlap {
    pub stretch: Range<usize>,
    /// The words of the stretch that agree.
    pub shared: usize,
}

impl Overlap {
    /// Around `text[at]` and `other[other_at]`, and not before `text[floor]`. The time is in proportion to its length.
    pub fn around(text: &[u32], at: usize, floor: usize, other: &[u32], other_at: usize) -> Self {
        let (after, shared_after) = follow(|step| text.get(at + step), |step| other.get(other_at + step));
        let (before, shared_before) =
            follow(|step| back(&text[floor..at], step), |step| back(&other[..other_at], step));
        Self { stretch: at - before..at + after, shared: shared_before + shared_after }
    }
}

fn back(words: &[u32], step: usize) -> Option<&u32> {
    words.get(words.len().checked_sub(step + 1)?)
}

/// How many words of the first sequence are passed while the two run alike, and how many of those agree.
fn follow<'a>(
    first: impl Fn(usize) -> Option<&'a u32>,
    second: impl Fn(usize) -> Option<&'a u32>,
) -> (usize, usize) {
    let agree = |one: usize, two: usize| first(one).is_some() && first(one) == second(two);
    let mut one = 0;
    let mut two = 0;
    let mut shared = 0;
    loop {
        while agree(one, two) {
            one += 1;
            two += 1;
            shared += 1;
        }
        let mut edits = (0..=LONGEST_EDIT).flat_map(|a| (0..=LONGEST_EDIT).map(move |b| (one + a, two + b)));
        match edits.find(|&(one, two)| (0..RESUMED).all(|step| agree(one + step, two + step))) {
            Some(resumed) => (one, two) = resumed,
            None => return (one, shared),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_edits_are_passed_in_both_directions_and_a_large_one_is_not() {
        let other: Vec<u32> = (0..30).collect();
        let text =
            [&[90, 91], &other[..5], &[92], &other[6..12], &other[14..20], &[93; 5], &other[20..]].concat();
        assert_eq!(Overlap::around(&text, 9, 0, &other, 7), Overlap { stretch: 2..20, shared: 17 });
        assert_eq!(Overlap::around(&text, 9, 8, &other, 7), Overlap { stretch: 8..20, shared: 12 });
    }
}
