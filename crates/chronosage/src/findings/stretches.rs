//! The stretches of time within which levels are compared, and who has the text in each.

use crate::corpus::{Grid, Slot, Stratum};
use crate::counts::Counts;
use crate::math::Matrix;

/// Periods are joined until they hold as many units as this, of equal length. A year with one speech has one party.
const LEAST_UNITS: f64 = 6.0;

/// Text of no level is left out. A column is a topic or, after the last of them, all the text.
pub struct Stretches {
    pub grid: Grid,
    /// By slot.
    of_slot: Vec<usize>,
    pub columns: Vec<Column>,
    /// Σ n² over the units within one stratum: strata x columns.
    pub squares: Matrix,
}

pub struct Column {
    /// Each level's part π of the tokens, π (1 − π), and its Σ n²: stretches x levels.
    pub parts: Matrix,
    pub variances: Matrix,
    pub squares: Matrix,
    /// By level: what units that lie in several strata add to Σ n².
    pub across: Vec<f32>,
    /// By stretch.
    pub sizes: Vec<f32>,
    /// By stretch, the part of the residuals that is left when a rate is fitted to it.
    pub freedoms: Vec<f32>,
    /// With the text of no level.
    pub total: f32,
}

impl Stretches {
    /// `counts` are by stratum.
    pub fn new(counts: &Counts, grid: Grid) -> Self {
        let Counts { statistics, spread, .. } = counts;
        let topics = grid.topics();
        let size = |number: usize, column: usize| {
            let sizes = statistics.sizes.values(number);
            sizes.get(column).copied().unwrap_or_else(|| sizes.iter().sum())
        };
        let whole_squares = |number: usize, column: usize| {
            spread.size_squares.values(number).get(column).copied().unwrap_or(spread.length_squares[number])
        };
        // The shares' sums are within a stratum, but count copies too.
        let own_squares = |number: usize, column: usize| {
            let written = match column < topics {
                true => spread.shares.counts[grid.cell(Slot::at(number), column)][1],
                false => spread.shares.lengths[number][1],
            };
            whole_squares(number, column).min(written as f32)
        };
        let squares = Matrix::from_fn(grid.by_stratum().periods(), topics + 1, own_squares);

        let of_slot = join_periods(&spread.shares.lengths, grid);
        let mut stretches = Self { grid, of_slot, columns: Vec::new(), squares };
        let column = |column: usize| {
            stretches.column(column, |number| size(number, column), |number| whole_squares(number, column))
        };
        stretches.columns = (0..=topics).map(column).collect();
        stretches
    }

    pub fn len(&self) -> usize {
        self.of_slot[self.grid.undated().index()] + 1
    }

    /// The stretch and the level of a stratum, if it has a level.
    #[inline]
    pub fn place(&self, number: Slot) -> Option<(usize, usize)> {
        let Stratum { slot, level } = self.grid.stratum(number);
        Some((self.of_slot[slot.index()], level?))
    }

    fn column(
        &self,
        column: usize,
        size: impl Fn(usize) -> f32,
        whole_squares: impl Fn(usize) -> f32,
    ) -> Column {
        let levels = self.grid.levels();
        let numbers = self.grid.by_stratum().dated();
        let mut tokens = Matrix::zeros(self.len(), levels);
        let mut squares = tokens.clone();
        let mut across = vec![0.0; levels];
        for number in numbers.indexes() {
            let Some((stretch, level)) = self.place(Slot::at(number)) else { continue };
            tokens.values_mut(stretch)[level] += size(number);
            squares.values_mut(stretch)[level] += self.squares.values(number)[column];
            across[level] += whole_squares(number) - self.squares.values(number)[column];
        }

        let sum = |table: &Matrix, stretch: usize| table.values(stretch).iter().sum::<f32>();
        let sizes: Vec<f32> = (0..self.len()).map(|stretch| sum(&tokens, stretch).max(1e-9)).collect();
        let part = |stretch: usize, level: usize| tokens.values(stretch)[level] / sizes[stretch];
        let freedom = |stretch: usize| (1.0 - sum(&squares, stretch) / sizes[stretch].powi(2)).max(0.0);
        Column {
            parts: Matrix::from_fn(self.len(), levels, part),
            variances: Matrix::from_fn(self.len(), levels, |stretch, level| {
                part(stretch, level) * (1.0 - part(stretch, level))
            }),
            freedoms: (0..self.len()).map(freedom).collect(),
            total: numbers.indexes().map(size).sum::<f32>().max(1e-9),
            squares,
            across,
            sizes,
        }
    }
}

/// Each slot's stretch. Undated text has one of its own. `lengths` are Σ l and Σ l² by stratum.
fn join_periods(lengths: &[[f64; 2]], grid: Grid) -> Vec<usize> {
    let mut of_slot = Vec::new();
    let mut closed = 0;
    let mut tokens = 0.0;
    let mut squares = 0.0;
    for slot in grid.dated().iter() {
        for [length, square] in lengths[grid.strata_in(slot.into()).indexes()].iter().skip(1) {
            tokens += length;
            squares += square;
        }
        of_slot.push(closed);
        if tokens * tokens > LEAST_UNITS * squares {
            closed += 1;
            tokens = 0.0;
            squares = 0.0;
        }
    }
    // What is left over joins the last whole stretch.
    let stretches = closed.max(1);
    of_slot.into_iter().map(|stretch: usize| stretch.min(stretches - 1)).chain([stretches]).collect()
}
