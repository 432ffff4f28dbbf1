//! Sums over any stretch of a series, in constant time.

use std::ops::Range;

/// A series, summed from its start.
#[derive(Clone, Debug)]
pub struct Running(Vec<f64>);

impl Running {
    pub fn new(values: impl IntoIterator<Item = f32>) -> Self {
        let mut sum = 0.0;
        let add = |value: f32| {
            sum += f64::from(value);
            sum
        };
        Self([0.0].into_iter().chain(values).map(add).collect())
    }

    pub fn len(&self) -> usize {
        self.0.len() - 1
    }

    pub fn over(&self, stretch: &Range<usize>) -> f64 {
        self.0[stretch.end] - self.0[stretch.start]
    }

    pub fn at(&self, place: usize) -> f64 {
        self.over(&(place..place + 1))
    }

    pub fn total(&self) -> f64 {
        self.0[self.len()]
    }
}
