//! A way to know the same texts again.

use super::strata::Slot;
use crate::math::SparseRow;

/// 2⁶⁴ over the golden ratio, which spreads near numbers far apart. Model files hold the result, so it is fixed.
const SPREADER: u64 = 0x9e37_79b9_7f4a_7c15;

/// A checksum of rows' words and slots, whatever the batches that they come in.
#[derive(Default)]
pub struct Fingerprint(pub u32);

impl Fingerprint {
    pub fn add(&mut self, row: usize, slot: Slot, bag: SparseRow) {
        if !bag.is_empty() {
            let place = mix(1, (row, slot.index() as f32));
            self.0 = self.0.wrapping_add(bag.iter().fold(place, mix) as u32);
        }
    }
}

fn mix(sum: u64, (word, count): (usize, f32)) -> u64 {
    (sum ^ (word as u64) << 24 ^ count as u64).wrapping_mul(SPREADER).rotate_left(29)
}
