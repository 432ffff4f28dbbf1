//! A way to know a row again in another export. Model files hold the keys, so how they are made is fixed.

use rayon::prelude::*;
use twox_hash::XxHash3_64;

use super::label_order::label_key;
use super::periods::Period;
use super::strata::{Slot, Strata};
use crate::read::date::Days;
use crate::strings::Strings;

/// The key of a row that was left out.
pub const NO_KEY: u64 = 0;

/// Exports differ in their line ends and spaces, so those do not count.
pub fn text_hashes(texts: &Strings) -> Vec<u64> {
    let mut room = Vec::new();
    let hash = |text: &str| {
        room.resize(room.len().max(text.len()), 0);
        let mut length = 0;
        for byte in text.bytes() {
            room[length] = byte;
            length += usize::from(byte > b' ');
        }
        XxHash3_64::oneshot(&room[..length])
    };
    texts.iter().map(hash).collect()
}

/// From a row's text, its day or else its period's label, and its cell in the column of levels.
pub fn row_key(text: u64, days: Option<Days>, slot: Slot, level: &str, strata: &Strata) -> u64 {
    let mut place = label_key(level).into_bytes();
    place.push(0);
    if let Some(period) = strata.period_of(slot) {
        match days.filter(|_| strata.periods.unit != Period::Label) {
            Some(days) => place
                .extend([days.first.year(), days.first.day_of_year()].map(i16::to_le_bytes).as_flattened()),
            None => place.extend(strata.periods.labels[period].as_bytes()),
        }
    }
    XxHash3_64::oneshot_with_seed(text, &place).max(NO_KEY + 1)
}

/// The rows of a model, each of which can be claimed once. So a text that was there twice is known twice.
pub struct Seen {
    /// Each key with its row, sorted.
    rows: Vec<(u64, u32)>,
    /// At a key's first place, how many of its rows have been claimed.
    claimed: Vec<u32>,
    pub unclaimed: usize,
}

impl Seen {
    pub fn new(keys: &[u64]) -> Self {
        let mut rows: Vec<(u64, u32)> = keys.iter().copied().zip(0..).filter(|row| row.0 != NO_KEY).collect();
        rows.par_sort_unstable();
        Self { claimed: vec![0; rows.len()], unclaimed: rows.len(), rows }
    }

    /// The next row with this key, if one is left.
    pub fn claim(&mut self, key: u64) -> Option<u32> {
        let first = self.rows.partition_point(|row| row.0 < key);
        let claimed = self.claimed.get_mut(first)?;
        let &(_, row) = self.rows.get(first + *claimed as usize).filter(|row| row.0 == key)?;
        *claimed += 1;
        self.unclaimed -= 1;
        Some(row)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_claimed_as_often_as_it_was_seen() {
        let mut seen = Seen::new(&[7, NO_KEY, 3, 7]);
        let claims = [7, 5, 7, 7, 9, NO_KEY].map(|key| seen.claim(key));
        assert_eq!(claims, [Some(0), None, Some(3), None, None, None]);
        assert_eq!(seen.unclaimed, 1);
    }
}
