//! Factors over time as step functions, so that a slow curve over many periods takes few numbers.

use std::ops::Range;

use super::sparse::{SparseRow, SparseRows};

/// A curve in each row. A cell's value holds from its column to the next cell's. Before the first cell the factor is 1, and the
/// last one returns to 1.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Steps(pub SparseRows);

/// One row of [`Steps`].
#[derive(Clone, Copy, Default)]
pub struct Curve<'a>(SparseRow<'a>);

impl Steps {
    /// From a table whose missing cells are 1.
    pub fn from_cells(table: &SparseRows) -> Self {
        let mut steps = Self::default();
        table.iter().for_each(|row| steps.push(row.iter(), 0.0));
        steps
    }

    /// The table whose missing cells are 1.
    pub fn to_cells(&self) -> SparseRows {
        let mut table = SparseRows::default();
        self.iter().for_each(|curve| table.push_row(curve.cells()));
        table
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> Curve<'_> {
        Curve(self.0.row(row))
    }

    pub fn iter(&self) -> impl Iterator<Item = Curve<'_>> {
        self.0.iter().map(Curve)
    }

    /// Adds a row that is 1 outside these cells, whose columns rise. A step lasts while they stay within this share of it.
    pub fn push(&mut self, cells: impl IntoIterator<Item = (usize, f32)>, tolerance: f32) {
        let mut held = 1.0;
        let mut end = 0;
        for (column, factor) in cells {
            if column > end && held != 1.0 {
                held = 1.0;
                self.0.push(end, held);
            }
            if (factor - held).abs() > tolerance * held {
                held = factor;
                self.0.push(column, held);
            }
            end = column + 1;
        }
        self.0.push_row((held != 1.0).then_some((end, 1.0)));
    }

    /// Whether every curve returns to 1.
    pub fn is_closed(&self) -> bool {
        self.0.iter().all(|row| row.values.last().is_none_or(|&last| last == 1.0))
    }
}

impl<'a> Curve<'a> {
    /// Whether it is 1 throughout.
    #[inline(always)]
    pub fn is_flat(self) -> bool {
        self.0.is_empty()
    }

    #[inline(always)]
    pub fn at(self, column: usize) -> f32 {
        // Over few periods a curve has a step in each.
        let later = self.0.first_from(column + 1, column + 1);
        later.checked_sub(1).map_or(1.0, |step| self.0.values[step])
    }

    /// The steps that are not 1.
    #[inline(always)]
    pub fn steps(self) -> impl Iterator<Item = (Range<usize>, f32)> + 'a {
        let spans = self.0.columns.array_windows().map(|&[start, end]| start as usize..end as usize);
        spans.zip(self.0.values.iter().copied()).filter(|step| step.1 != 1.0)
    }

    /// The same, cut to a range of columns. Some may be empty.
    #[inline(always)]
    pub fn steps_in(self, columns: Range<usize>) -> impl Iterator<Item = (Range<usize>, f32)> + 'a {
        let first = self.0.first_from(columns.start, 0).saturating_sub(1);
        let steps = Self(self.0.skip(first)).steps().take_while(move |step| step.0.start < columns.end);
        steps.map(move |(span, factor)| (span.start.max(columns.start)..span.end.min(columns.end), factor))
    }

    /// The columns in which it is not 1.
    pub fn cells(self) -> impl Iterator<Item = (usize, f32)> + 'a {
        self.steps().flat_map(|(span, factor)| span.map(move |column| (column, factor)))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    #[test]
    fn a_slow_curve_takes_a_step_for_each_tolerance_that_it_climbs() {
        let mut steps = Steps::default();
        steps.push((0..1000).map(|column| (column, (column as f32 / 1000.0).exp())), 0.05);
        assert_eq!(steps.row(0).steps().count(), 20);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn steps_stay_within_the_tolerance_of_the_cells(
            cells in prop::collection::vec(prop::option::of(prop_oneof![Just(2.0), 0.9..1.3f32]), 0..30),
            tolerance in prop_oneof![Just(0.0f32), Just(0.1)],
            first in 0..30usize,
        ) {
            let mut steps = Steps::default();
            steps.push(cells.iter().enumerate().filter_map(|(column, cell)| Some((column, (*cell)?))), tolerance);
            let curve = steps.row(0);
            prop_assert!(steps.is_closed());

            let table = steps.to_cells();
            for column in 0..cells.len() + 2 {
                let factor = curve.at(column);
                match cells.get(column).copied().flatten() {
                    Some(cell) => prop_assert!((cell - factor).abs() <= tolerance * factor),
                    None => prop_assert_eq!(factor, 1.0),
                }
                prop_assert_eq!(table.row(0).get(column), if factor == 1.0 { 0.0 } else { factor });

                let step = curve.steps_in(first..first + 5).find(|step| step.0.contains(&column));
                let is_listed = factor != 1.0 && (first..first + 5).contains(&column);
                prop_assert_eq!(step.map(|step| step.1), is_listed.then_some(factor));
            }
        }
    }
}
