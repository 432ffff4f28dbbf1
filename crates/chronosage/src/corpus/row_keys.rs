//! A way to know a row again in another export. Model files hold the keys, so how they are made is fixed.

use std::borrow::Cow;

use icu_normalizer::ComposingNormalizer;
use rayon::prelude::*;
use twox_hash::XxHash3_64;

use super::label_order::label_key;
use super::periods::Period;
use super::strata::{Slot, Strata};
use crate::read::date::Days;
use crate::strings::Strings;

/// Whether a key is that of a row which was counted. Its last bit says so.
pub fn is_taken(key: u64) -> bool {
    key & 1 == 1
}

pub fn as_taken(key: u64) -> u64 {
    key | 1
}

pub fn as_left_out(key: u64) -> u64 {
    key & !1
}

/// Exports differ in their spaces, quotation marks, dashes and forms of Unicode, so those do not count.
pub fn text_hashes(texts: &Strings) -> Vec<u64> {
    let normaliser = ComposingNormalizer::new_nfkc();
    let is_ignored =
        |sign: char| sign.is_whitespace() || matches!(sign, '\u{200b}'..='\u{201f}' | '\u{feff}');
    let mut room = Vec::new();
    let hash = |text: &str| {
        let plain: Cow<str> = if text.is_ascii() {
            text.into()
        } else {
            normaliser.normalize(text).replace(is_ignored, "").into()
        };
        room.resize(room.len().max(plain.len()), 0);
        let mut length = 0;
        for byte in plain.bytes() {
            room[length] = byte;
            length += usize::from(byte > b' ' && !matches!(byte, b'"' | b'\'' | b'-'));
        }
        XxHash3_64::oneshot(&room[..length])
    };
    texts.iter().map(hash).collect()
}

/// From a row's text, its day as written or else its period's label, and its cell in the column of levels.
pub fn row_key(text: u64, days: Option<Days>, slot: Slot, level: &str, strata: &Strata) -> u64 {
    let mut place = label_key(level).into_bytes();
    place.push(0);
    if strata.periods.unit == Period::Label {
        place
            .extend(strata.period_of(slot).map_or_default(|period| strata.periods.labels[period].as_bytes()));
    } else if let Some(Days { first, .. }) = days.filter(|_| !strata.periods.is_empty()) {
        place.extend([first.year(), first.day_of_year()].map(i16::to_le_bytes).as_flattened());
    }
    as_taken(XxHash3_64::oneshot_with_seed(text, &place))
}

/// The counted rows of a model, each of which can be claimed once. So a text that was there twice is known twice.
pub struct Seen {
    /// Each key with its row, sorted.
    rows: Vec<(u64, u32)>,
    /// At a key's first place, how many of its rows have been claimed.
    claimed: Vec<u32>,
    pub unclaimed: usize,
}

impl Seen {
    pub fn new(keys: &[u64]) -> Self {
        let mut rows: Vec<(u64, u32)> = keys.iter().copied().zip(0..).filter(|row| is_taken(row.0)).collect();
        rows.par_sort_unstable();
        Self { claimed: vec![0; rows.len()], unclaimed: rows.len(), rows }
    }

    /// How many rows have this key.
    pub fn count(&self, key: u64) -> usize {
        self.rows.partition_point(|row| row.0 <= key) - self.rows.partition_point(|row| row.0 < key)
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
        let mut seen = Seen::new(&[7, as_left_out(5), 3, 7]);
        let claims = [7, 5, 7, 7, 9, as_left_out(5)].map(|key| seen.claim(key));
        assert_eq!(claims, [Some(0), None, Some(3), None, None, None]);
        assert_eq!(seen.unclaimed, 1);
    }
}
