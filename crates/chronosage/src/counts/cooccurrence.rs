//! In how many documents the words of a list, and each pair of them, are found.

use rayon::prelude::*;

use crate::archive::{Reader, Writer};
use crate::error::Result;
use crate::math::SparseRows;

/// The words of a list that are scored, as in the paper.
pub const LIST_WORDS: usize = 10;
/// A list's counts: of each pair, and of each word with itself.
const LIST_COUNTS: usize = LIST_WORDS * (LIST_WORDS + 1) / 2;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cooccurrence {
    pub documents: u64,
    /// The words that were counted.
    pub lists: Vec<Vec<usize>>,
    counts: Vec<u64>,
}

fn place(earlier: usize, later: usize) -> usize {
    later * (later + 1) / 2 + earlier
}

impl Cooccurrence {
    /// For each pair of a list's words: the documents with the first, with the second, and with both.
    pub fn pairs(&self, list: usize) -> impl Iterator<Item = [u64; 3]> {
        let counts = &self.counts[list * LIST_COUNTS..][..LIST_COUNTS];
        let pairs =
            (0..self.lists[list].len()).flat_map(|later| (0..later).map(move |earlier| (earlier, later)));
        pairs.map(|(a, b)| [counts[place(a, a)], counts[place(b, b)], counts[place(a, b)]])
    }

    /// Adds the counts of other documents.
    pub fn merge(mut self, other: Self) -> Self {
        self.documents += other.documents;
        self.counts.iter_mut().zip(other.counts).for_each(|(sum, count)| *sum += count);
        self
    }

    /// Adds the counts of the earlier documents, which were made for `earlier` lists. A word that those lack cannot be
    /// scored, and gets no count.
    pub fn following(mut self, earlier: &Self) -> Self {
        self.documents += earlier.documents;
        for (list, (words, counts)) in self.lists.iter().zip(self.counts.chunks_mut(LIST_COUNTS)).enumerate()
        {
            let count_before =
                |a: usize, b: usize| earlier.counts[list * LIST_COUNTS + place(a.min(b), a.max(b))];
            let place_before = |word: &usize| {
                earlier
                    .lists
                    .get(list)?
                    .iter()
                    .position(|own| own == word)
                    .filter(|&at| count_before(at, at) > 0)
            };
            let places: Vec<Option<usize>> = words.iter().map(place_before).collect();
            for (first, second) in
                (0..words.len()).flat_map(|second| (0..=second).map(move |first| (first, second)))
            {
                let count = &mut counts[place(first, second)];
                *count = places[first].zip(places[second]).map_or(0, |(a, b)| *count + count_before(a, b));
            }
        }
        self
    }

    pub fn write<'a>(&'a self, writer: &mut Writer<'a>) {
        let lengths: Vec<u8> = self.lists.iter().map(|list| list.len() as u8).collect();
        let words: Vec<u32> = self.lists.iter().flatten().map(|&word| word as u32).collect();
        writer.owned("cooccurrence.documents", &[self.documents]);
        writer.owned("cooccurrence.lengths", &lengths);
        writer.owned("cooccurrence.words", &words);
        writer.array("cooccurrence.counts", &self.counts);
    }

    /// For this many lists, from a vocabulary of this size.
    pub fn read(reader: &Reader, lists: usize, words: usize) -> Result<Self> {
        let lengths: Vec<u8> = reader.array("cooccurrence.lengths")?;
        let listed: Vec<u32> = reader.array("cooccurrence.words")?;
        let is_shaped =
            lengths.len() == lists && lengths.iter().copied().map(usize::from).sum::<usize>() == listed.len();
        let are_known = listed.iter().all(|&word| (word as usize) < words);
        reader.require("cooccurrence", is_shaped && are_known)?;
        let mut listed = listed.into_iter().map(|word| word as usize);
        let lists = lengths.iter().map(|&length| listed.by_ref().take(length.into()).collect()).collect();
        Self::read_for(reader, lists)
    }

    /// The counts alone, of lists that are known.
    pub fn read_for(reader: &Reader, lists: Vec<Vec<usize>>) -> Result<Self> {
        let documents = reader.array("cooccurrence.documents")?.pop().unwrap_or(0);
        let counts: Vec<u64> = reader.array("cooccurrence.counts")?;
        let is_shaped = counts.len() == lists.len() * LIST_COUNTS;
        let are_short = lists.iter().all(|list| list.len() <= LIST_WORDS);
        let is_bounded = counts.iter().all(|&count| count <= documents);
        reader.require("cooccurrence", is_shaped && are_short && is_bounded)?;
        Ok(Self { documents, lists, counts })
    }
}

/// Lists of words, ready to be looked for.
pub struct Lists {
    lists: Vec<Vec<usize>>,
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
        let lists: Vec<Vec<usize>> =
            lists.iter().map(|list| list[..list.len().min(LIST_WORDS)].to_vec()).collect();
        let mut table = SparseRows::default();
        for list in &lists {
            let mut places: Vec<_> =
                list.iter().enumerate().map(|(place, &word)| (word, place as f32)).collect();
            places.sort_by_key(|place| place.0);
            table.push_row(places);
        }
        Self { lists, places: SparseRows::transpose(table.rows(), &|list| table.row(list), words) }
    }

    pub fn counter(&self) -> Counter<'_> {
        let found = Cooccurrence {
            documents: 0,
            lists: self.lists.clone(),
            counts: vec![0; self.lists.len() * LIST_COUNTS],
        };
        Counter { lists: self, seen: vec![0; self.lists.len()], touched: Vec::new(), found }
    }

    /// Counts in the bags that are not empty.
    pub fn count_in(&self, bags: &SparseRows) -> Cooccurrence {
        let parts = rayon::current_num_threads();
        let count = |part: usize| {
            let mut counter = self.counter();
            let rows = part * bags.rows() / parts..(part + 1) * bags.rows() / parts;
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
            let counts = &mut self.found.counts[list * LIST_COUNTS..];
            let mut left = std::mem::take(&mut self.seen[list]);
            while left != 0 {
                let earlier = left.trailing_zeros() as usize;
                let mut later = left;
                while later != 0 {
                    counts[place(earlier, later.trailing_zeros() as usize)] += 1;
                    later &= later - 1;
                }
                left &= left - 1;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::archive::Kind;

    #[test]
    fn counts_come_back_with_their_words_unless_the_vocabulary_lacks_one() {
        let kind = Kind { magic: b"chronosage tests", format: 1, name: "test" };
        let lists = Lists::new(&[vec![4, 0], Vec::new(), vec![2, 4, 1]], 5);
        let mut counter = lists.counter();
        counter.add(&[0, 2, 4]);
        let mut writer = Writer::new(&());
        counter.found.write(&mut writer);
        let bytes = writer.into_bytes(kind);
        let reader = Reader::open(kind, &bytes).unwrap();
        assert_eq!(Cooccurrence::read(&reader, 3, 5).unwrap(), counter.found);
        assert!(Cooccurrence::read(&reader, 3, 4).is_err());
        assert!(Cooccurrence::read(&reader, 2, 5).is_err());
    }
}
