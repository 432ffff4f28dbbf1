//! Random streams that depend on the seed and on what they are for, never on a thread.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, RngExt, SeedableRng};

/// A reproducible source of random numbers.
#[derive(Clone, Debug)]
pub struct Stream(Xoshiro256PlusPlus);

/// What a fit draws for once. Chains number their own streams from 0, so these count down from the top.
#[derive(Clone, Copy)]
pub enum Purpose {
    HoldOut,
    Comparison,
    Evening,
    FreeTopics,
    Runs,
    Sketch,
}

impl Stream {
    pub fn of(seed: u64, purpose: Purpose) -> Self {
        Self::new(seed, usize::MAX - purpose as usize)
    }

    /// Stream number `index` of a seed.
    pub fn new(seed: u64, index: usize) -> Self {
        let scrambled = Xoshiro256PlusPlus::seed_from_u64(seed).next_u64();
        Self(Xoshiro256PlusPlus::seed_from_u64(scrambled.wrapping_add(index as u64)))
    }

    /// The stream for one sweep of a chain. It depends on no earlier draw, so a chain can be resumed.
    pub fn of_sweep(seed: u64, sweep: usize, index: usize) -> Self {
        Self::new(Self::new(!seed, sweep).0.next_u64(), index)
    }

    /// A draw from Gamma(shape, 1), as its logarithm: with a small shape the draw itself underflows.
    pub fn ln_gamma_variate(&mut self, shape: f64) -> f64 {
        let raised = rand_distr::Gamma::new(shape + 1.0, 1.0).expect("the shape is positive");
        let uniform: f64 = self.0.sample(rand_distr::OpenClosed01);
        libm::log(self.0.sample(raised)) + libm::log(uniform) / shape
    }

    /// A whole number below `bound`.
    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.0.next_u64()) * bound as u128) >> 64) as usize
    }

    /// `N` numbers from [0, 1).
    #[inline(always)]
    pub fn uniforms<const N: usize>(&mut self) -> [f32; N] {
        let mut halves = [0i32; N];
        for pair in halves.chunks_mut(2) {
            let bits = self.0.next_u64();
            for (half, shift) in pair.iter_mut().zip([40, 8]) {
                *half = (bits >> shift) as i32 & 0xff_ffff;
            }
        }
        halves.map(|half| half as f32 / 16_777_216.0)
    }

    /// The numbers below `count`, shuffled.
    pub fn permutation(&mut self, count: usize) -> Vec<usize> {
        let mut numbers: Vec<usize> = (0..count).collect();
        self.shuffle(&mut numbers);
        numbers
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}
