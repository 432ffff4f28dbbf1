//! Many short strings in one allocation.

use std::cmp::Ordering;
use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

/// A list of strings.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Strings {
    text: String,
    ends: Vec<u64>,
}

impl Strings {
    /// Takes the two arrays, if `ends` cuts `text` between characters.
    pub fn from_parts(text: String, ends: Vec<u64>) -> Option<Self> {
        let cuts = |&end: &u64| usize::try_from(end).is_ok_and(|end| text.is_char_boundary(end));
        (ends.is_sorted() && ends.iter().all(cuts)).then_some(Self { text, ends })
    }

    pub fn parts(&self) -> (&str, &[u64]) {
        (&self.text, &self.ends)
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Bytes in all the strings together.
    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    #[inline]
    pub fn get(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start as usize..self.ends[index] as usize]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }

    pub fn push(&mut self, string: &str) {
        self.text.push_str(string);
        self.ends.push(self.text.len() as u64);
    }
}

impl<T: AsRef<str>> FromIterator<T> for Strings {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut strings = Self::default();
        items.into_iter().for_each(|item| strings.push(item.as_ref()));
        strings
    }
}

/// Numbers distinct strings in the order of their first appearance.
#[derive(Clone, Debug, Default)]
pub struct Interner {
    pub strings: Strings,
    table: HashTable<u32>,
    hasher: RandomState,
}

impl Interner {
    pub fn find(&self, string: &str) -> Option<u32> {
        self.table.find(self.hasher.hash_one(string), |&id| self.strings.get(id as usize) == string).copied()
    }

    pub fn intern(&mut self, string: &str) -> u32 {
        self.find(string).unwrap_or_else(|| {
            let Self { strings, table, hasher } = self;
            let id = strings.len() as u32;
            strings.push(string);
            table.insert_unique(hasher.hash_one(string), id, |&id| hasher.hash_one(strings.get(id as usize)));
            id
        })
    }
}

/// Numbers by value, then text with its runs of digits by value.
pub fn natural_order(left: &str, right: &str) -> Ordering {
    fn parts(label: &str) -> impl Iterator<Item = (usize, &[u8])> {
        label.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).map(|part| {
            let digits = &part[part.iter().take_while(|&&byte| byte == b'0').count()..];
            if part[0].is_ascii_digit() { (digits.len(), digits) } else { (usize::MAX, part) }
        })
    }
    let number =
        |label: &str| label.parse::<f64>().ok().filter(|value| value.is_finite()).unwrap_or(f64::INFINITY);
    number(left)
        .total_cmp(&number(right))
        .then_with(|| parts(left).cmp(parts(right)))
        .then_with(|| left.cmp(right))
}

/// 1,234,567
pub fn thousands(count: u64) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", thousands(count / 1000), count % 1000) }
}

/// To two significant digits, and three decimals at most.
pub fn percent(share: f64) -> String {
    let percent = 100.0 * share;
    let decimals = [9.95, 0.995, 0.0995].iter().take_while(|&&least| percent < least).count();
    if percent < 0.0005 { "0%".into() } else { format!("{percent:.decimals$}%") }
}

/// 35 MB, 1.2 GB
pub fn size(bytes: u64) -> String {
    if bytes < 1_000_000_000 {
        format!("{} MB", bytes.div_ceil(1_000_000))
    } else {
        format!("{:.1} GB", bytes as f64 / 1e9)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_percentage_has_two_digits() {
        let shown = [0.0, 0.000_031, 0.004_26, 0.009_99, 0.031_4, 0.099_9, 0.5].map(percent);
        assert_eq!(shown, ["0%", "0.003%", "0.43%", "1.0%", "3.1%", "10%", "50%"]);
    }
}
