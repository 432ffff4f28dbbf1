//! How much two passages have in common.

/// With this part of the shorter one's words and pairs of words, two passages are copies.
const COPIED: f32 = 0.7;

/// A passage's words and its pairs of neighbours, sorted.
#[derive(Clone, Debug)]
pub struct Wording(Vec<[u32; 2]>);

impl Wording {
    pub fn new(words: &[u32]) -> Self {
        let singles = words.iter().map(|&word| [word, u32::MAX]);
        let mut all: Vec<[u32; 2]> = singles.chain(words.array_windows().copied()).collect();
        all.sort_unstable();
        all.dedup();
        Self(all)
    }

    /// The part of the shorter one that is in the longer.
    pub fn likeness(&self, other: &Self) -> f32 {
        let (short, long) =
            if self.0.len() < other.0.len() { (&self.0, &other.0) } else { (&other.0, &self.0) };
        let shared = short.iter().filter(|entry| long.binary_search(entry).is_ok()).count();
        shared as f32 / short.len().max(1) as f32
    }

    pub fn is_copy_of(&self, other: &Self) -> bool {
        self.likeness(other) >= COPIED
    }
}
