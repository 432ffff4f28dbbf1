//! Posteriors from the sweeps of a chain.

use super::chain::Chain;
use crate::error::Result;
use crate::math::{SparseRow, SparseRows};
use crate::runtime::Step;

/// The free rows' probabilities, summed over the sweeps after burn-in.
#[derive(Default)]
pub struct Average(pub SparseRows);

impl Average {
    /// One sweep of this many. The first half are burn-in.
    pub fn sweep(&mut self, chain: &mut Chain, sweeps: usize, step: Step) -> Result<()> {
        chain.records = chain.sweeps >= sweeps / 2;
        let chances = chain.sweep(step)?;
        if chain.records {
            self.0 = if self.0.rows() == 0 { chances } else { self.0.plus(&chances) };
        }
        Ok(())
    }

    /// Rows x classes, each row in proportion to its posterior.
    pub fn by_row(&self, chain: &Chain, labels: &[Option<u32>]) -> SparseRows {
        let mut sums = vec![SparseRow::default(); chain.rows];
        chain.free.iter().zip(self.0.iter()).for_each(|(&row, chances)| sums[row as usize] = chances);
        let mut table = SparseRows::default();
        for (row, sums) in sums.into_iter().enumerate() {
            table.push_row(
                sums.iter().chain(labels.get(row).copied().flatten().map(|class| (class as usize, 1.0))),
            );
        }
        table
    }
}

pub fn most_likely(chances: SparseRow) -> Option<usize> {
    chances.iter().max_by(|a, b| a.1.total_cmp(&b.1).then(b.0.cmp(&a.0))).map(|best| best.0)
}
