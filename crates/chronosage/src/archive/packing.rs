//! An array in fewer bytes, with nothing lost.
//!
//! ```text
//! u64 elements · a Zstandard frame for each chunk of them
//! ```
//!
//! A frame holds its elements' first bytes, then their second bytes and so on. Bytes of one rank are alike: exponents
//! vary little, and the low bytes of rounded numbers and the high bytes of steps are zero.

use std::array::from_fn;

use bytemuck::{cast_slice, cast_slice_mut};
use rayon::prelude::*;
use zstd::bulk::{Decompressor, compress};
use zstd::zstd_safe::find_frame_compressed_size;

use super::element::Element;

/// Elements in a chunk. Zstandard's blocks have this many bytes, so each rank gets a code table of its own.
const CHUNK: usize = 128 << 10;
/// Higher levels search for repeats that measured numbers do not have.
const LEVEL: i32 = 1;

pub fn pack<T: Element>(values: &[T]) -> Vec<u8> {
    // Outside a runtime's threads it must start none of its own.
    let frames: Vec<Vec<u8>> = match rayon::current_thread_index() {
        Some(_) => values.par_chunks(CHUNK).map(frame).collect(),
        None => values.chunks(CHUNK).map(frame).collect(),
    };
    let mut packed = (values.len() as u64).to_le_bytes().to_vec();
    frames.into_iter().for_each(|frame| packed.extend(frame));
    packed
}

fn frame<T: Element>(chunk: &[T]) -> Vec<u8> {
    let mut codes = vec![chunk[0].code(T::zeroed())];
    codes.extend(chunk.array_windows().map(|&[before, value]| value.code(before)));
    let mut ranks = vec![0; size_of_val(chunk)];
    match size_of::<T>() {
        8 => split::<8>(cast_slice(&codes), &mut ranks),
        4 => split::<4>(cast_slice(&codes), &mut ranks),
        _ => ranks.copy_from_slice(cast_slice(&codes)),
    }
    let mut frame = compress(&ranks, LEVEL).expect("memory can always be written");
    frame.shrink_to_fit();
    frame
}

/// How many elements a packed array claims to have.
pub fn claimed_len(packed: &[u8]) -> Option<usize> {
    u64::from_le_bytes(*packed.first_chunk()?).try_into().ok()
}

pub fn unpack<T: Element>(packed: &[u8]) -> Option<Vec<T>> {
    let mut values: Vec<T> = bytemuck::try_zeroed_vec(claimed_len(packed)?).ok()?;
    let mut frames = &packed[size_of::<u64>()..];
    let mut decompressor = Decompressor::new().ok()?;
    let mut ranks = Vec::new();
    for chunk in values.chunks_mut(CHUNK) {
        let frame = frames.split_off(..find_frame_compressed_size(frames).ok()?)?;
        ranks.resize(size_of_val(chunk), 0);
        if decompressor.decompress_to_buffer(frame, &mut ranks[..]).ok()? != ranks.len() {
            return None;
        }
        match size_of::<T>() {
            8 => join::<8>(&ranks, cast_slice_mut(chunk)),
            4 => join::<4>(&ranks, cast_slice_mut(chunk)),
            _ => cast_slice_mut(chunk).copy_from_slice(&ranks),
        }
        T::decode(chunk);
    }
    frames.is_empty().then_some(values)
}

fn split<const N: usize>(values: &[[u8; N]], ranks: &mut [u8]) {
    for (rank, bytes) in ranks.chunks_exact_mut(values.len()).enumerate().take(N) {
        bytes.iter_mut().zip(values).for_each(|(byte, value)| *byte = value[rank]);
    }
}

fn join<const N: usize>(ranks: &[u8], values: &mut [[u8; N]]) {
    let len = values.len();
    let ranks: [&[u8]; N] = from_fn(|rank| &ranks[rank * len..][..len]);
    for (at, value) in values.iter_mut().enumerate() {
        *value = from_fn(|rank| ranks[rank][at]);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    fn comes_back<T: Element>(values: &[T]) -> bool {
        unpack::<T>(&pack(values))
            .is_some_and(|back| cast_slice::<T, u8>(&back) == cast_slice::<T, u8>(values))
    }

    #[test]
    fn regular_indexes_over_several_chunks_take_under_half_a_bit_each() {
        let columns: Vec<u32> = (0..3 * CHUNK as u32 + 5).map(|at| at % 77 * 20).collect();
        assert!(comes_back(&columns));
        assert!(pack(&columns).len() < columns.len() / 16);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn any_bits_come_back(words in prop::collection::vec(prop_oneof![any::<u64>(), 0..9u64, Just(u64::MAX)], 0..50)) {
            prop_assert!(comes_back::<u64>(&words) && comes_back::<f64>(cast_slice(&words)));
            prop_assert!(comes_back::<u32>(cast_slice(&words)) && comes_back::<f32>(cast_slice(&words)));
            prop_assert!(comes_back::<u16>(cast_slice(&words)) && comes_back::<u8>(cast_slice(&words)));
        }

        #[test]
        fn a_cut_array_or_a_false_length_is_refused(cut in 1..20usize, len in 0..200u64) {
            let mut packed = pack(&[7u32; 100]);
            prop_assert_eq!(unpack::<u32>(&packed[..packed.len() - cut]), None);
            packed[..8].copy_from_slice(&len.to_le_bytes());
            prop_assert_eq!(unpack::<u32>(&packed).is_some(), len == 100);
        }
    }
}
