//! Dropping the bits of a number that say nothing, so that it packs small.

/// The nearest number with this many bits after its leading one: within a share 2^−(bits + 1) of it.
pub fn to_bits(value: f32, bits: u32) -> f32 {
    let dropped = f32::MANTISSA_DIGITS - 1 - bits;
    let half = 1 << (dropped - 1);
    f32::from_bits((value.to_bits() + half) >> dropped << dropped)
}

pub fn each_to_bits(values: &mut [f32], bits: u32) {
    values.iter_mut().for_each(|value| *value = to_bits(*value, bits));
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn rounding_is_to_the_nearest_step(fraction in -2.0..2.0f32, twos in -60..60i32, bits in 1..20u32) {
            let value = f64::from(fraction * 2f32.powi(twos));
            let step = 2f64.powi(value.abs().log2().floor() as i32 - bits as i32);
            prop_assert_eq!(f64::from(to_bits(value as f32, bits)), (value / step).round() * step);
            prop_assert_eq!(to_bits(0.0, bits), 0.0);
        }
    }
}
