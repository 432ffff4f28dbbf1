//! What a classifier's mistakes do to its shares.

use crate::archive::{Reader, Writer};
use crate::corpus::Grid;
use crate::error::Result;
use crate::math::Matrix;

/// Dated slots x classes.
#[derive(Clone, Debug, PartialEq)]
pub struct Correction {
    /// The likeliest shares, had every row been labelled.
    pub shares: Matrix,
    /// The variance of each around that.
    pub variances: Matrix,
}

impl Correction {
    /// Makes class `order[i]` class `i`.
    pub fn reorder(&mut self, order: &[usize]) {
        self.shares = self.shares.select_columns(order);
        self.variances = self.variances.select_columns(order);
    }

    pub fn write(&self, writer: &mut Writer) {
        writer.matrix("corrected_shares", &self.shares);
        writer.matrix("corrected_variances", &self.variances);
    }

    /// Unless the file has none.
    pub fn read(reader: &Reader, grid: Grid) -> Result<Option<Self>> {
        if !reader.has("corrected_shares") {
            return Ok(None);
        }
        let table = |name| reader.matrix(name, grid.dated().len(), grid.topics());
        Ok(Some(Self { shares: table("corrected_shares")?, variances: table("corrected_variances")? }))
    }
}
