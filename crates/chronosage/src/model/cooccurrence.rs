//! In how many documents the words of a list, and each pair of them, are found.

use rayon::prelude::*;

use crate::math::SparseRows;

/// The words of a list that are scored, as in the paper.
pub const LIST_WORDS: usize = 10;
/// A list's counts: of each pair, and of each word with itself.
pub const LIST_COUNTS: usize = LIST_WORDS * (LIST_WORDS + 1) / 2;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cooccurrence {
    pub documents: u64,
    /// How many words each list has.
    pub lengths: Vec<u8>,
    pub counts: Vec<u64>,
}

fn place(earlier: usize, later: usize) -> usize {
    later * (later + 1) / 2 + earlier
}

impl Cooccurrence {
    /// For each pair of a list's words: the documents with the first, with the second, and with both.
    pub fn pairs(&self, list: usize) -> impl Iterator<Item = [u64; 3]> {
        let counts = &self.counts[list * LIST_COUNTS..][..LIST_COUNTS];
        let pairs = (0..usize::from(self.lengths[list]))
            .flat_map(|later| (0..later).map(move |earlier| (earlier, later)));
        pairs.map(|(a, b)| [counts[place(a, a)], counts[place(b, b)], counts[place(a, b)]])
    }

    /// Adds the counts of other documents.
    pub fn merge(mut self, other: Self) -> Self {
        self.documents += other.documents;
        self.counts.iter_mut().zip(other.counts).for_each(|(sum, count)| *sum += count);
        self
    }
}

/// Lists of words, ready to be looked for.
pub struct Lists {
    lengths: Vec<u8>,
    /// Words x lists: the word's place in the list.
    places: SparseRows,
}

/// Counts one document after another.
pub struct Counter<'a> {
    lists: &'a Lists,
    /// For each list, a bit for each word that this document has.
    seen: Vec<u16>,
    touched: Vec<usize>,
    pub found: Cooccurrence,
}

impl Lists {
    pub fn new(lists: &[Vec<usize>], words: usize) -> Self {
        let mut table = SparseRows::default();
        for list in lists {
            let mut places: Vec<(usize, f32)> =
                list.iter().take(LIST_WORDS).enumerate().map(|(place, &word)| (word, place as f32)).collect();
            places.sort_by_key(|place| place.0);
            table.push_row(places);
        }
        Self {
            lengths: table.iter().map(|list| list.len() as u8).collect(),
            places: SparseRows::transpose(table.rows(), |list| table.row(list), words),
        }
    }

    pub fn counter(&self) -> Counter<'_> {
        let found = Cooccurrence {
            documents: 0,
            lengths: self.lengths.clone(),
            counts: vec![0; self.lengths.len() * LIST_COUNTS],
        };
        Counter { lists: self, seen: vec![0; self.lengths.len()], touched: Vec::new(), found }
    }

    /// Counts in the bags that are not empty.
    pub fn count_in(&self, bags: &SparseRows) -> Cooccurrence {
        let parts = rayon::current_num_threads();
        let count = |part: usize| {
            let (mut counter, rows) =
                (self.counter(), part * bags.rows() / parts..(part + 1) * bags.rows() / parts);
            rows.map(|row| bags.row(row).columns)
                .filter(|words| !words.is_empty())
                .for_each(|words| counter.add(words));
            counter.found
        };
        (0..parts).into_par_iter().map(count).reduce_with(Cooccurrence::merge).unwrap_or_default()
    }
}

impl Counter<'_> {
    pub fn add(&mut self, words: &[u32]) {
        self.found.documents += 1;
        for &word in words {
            for (list, place) in self.lists.places.row(word as usize).iter() {
                if self.seen[list] == 0 {
                    self.touched.push(list);
                }
                self.seen[list] |= 1 << place as u32;
            }
        }
        for list in self.touched.drain(..) {
            let (counts, mut left) =
                (&mut self.found.counts[list * LIST_COUNTS..], std::mem::take(&mut self.seen[list]));
            while left != 0 {
                let (earlier, mut later) = (left.trailing_zeros() as usize, left);
                while later != 0 {
                    counts[place(earlier, later.trailing_zeros() as usize)] += 1;
                    later &= later - 1;
                }
                left &= left - 1;
            }
        }
    }
}
