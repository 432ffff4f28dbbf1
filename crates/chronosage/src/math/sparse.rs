//! A table that keeps only some cells of each row.

use std::ops::Range;

/// Compressed rows. Within a row, columns rise.
#[derive(Clone, Debug, PartialEq)]
pub struct SparseRows {
    /// Row `r` is at `starts[r]..starts[r + 1]`.
    starts: Vec<u64>,
    columns: Vec<u32>,
    values: Vec<f32>,
}

/// One row of a [`SparseRows`].
#[derive(Clone, Copy, Debug, Default)]
pub struct SparseRow<'a> {
    pub columns: &'a [u32],
    pub values: &'a [f32],
}

impl<'a> SparseRow<'a> {
    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = (usize, f32)> + Clone + 'a {
        self.columns.iter().zip(self.values).map(|(&column, &value)| (column as usize, value))
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.columns.len()
    }

    pub fn is_empty(self) -> bool {
        self.columns.is_empty()
    }

    #[inline(always)]
    pub fn sum(self) -> f32 {
        self.values.iter().sum()
    }

    /// The cells in a range of columns, numbered from the start of the range.
    #[inline(always)]
    pub fn within(self, range: Range<usize>) -> impl Iterator<Item = (usize, f32)> + Clone + 'a {
        let first = self.columns.partition_point(|&column| (column as usize) < range.start);
        let rest = Self { columns: &self.columns[first..], values: &self.values[first..] };
        rest.iter().take_while(move |cell| cell.0 < range.end).map(move |(at, value)| (at - range.start, value))
    }

    /// The value in a column; zero if it is not kept.
    pub fn get(self, column: usize) -> f32 {
        self.columns.binary_search(&(column as u32)).map_or(0.0, |at| self.values[at])
    }
}

impl Default for SparseRows {
    fn default() -> Self {
        Self::empty(0)
    }
}

impl SparseRows {
    /// This many rows with no cells.
    pub fn empty(rows: usize) -> Self {
        Self { starts: vec![0; rows + 1], columns: Vec::new(), values: Vec::new() }
    }

    /// Takes the three arrays, if they describe a table of this shape with finite values.
    pub fn from_parts(
        starts: Vec<u64>,
        columns: Vec<u32>,
        values: Vec<f32>,
        (rows, width): (usize, usize),
    ) -> Option<Self> {
        let framed = starts.len().checked_sub(1) == Some(rows)
            && starts[0] == 0
            && starts.is_sorted()
            && starts[rows] == columns.len() as u64
            && columns.len() == values.len();
        let table = Self { starts, columns, values };
        let ordered = |row: SparseRow| {
            row.columns.is_sorted_by(|a, b| a < b) && row.columns.last().is_none_or(|&last| (last as usize) < width)
        };
        (framed && table.iter().all(ordered) && table.values.iter().all(|value| value.is_finite())).then_some(table)
    }

    pub fn parts(&self) -> (&[u64], &[u32], &[f32]) {
        (&self.starts, &self.columns, &self.values)
    }

    pub fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    /// Cells kept.
    pub fn cells(&self) -> usize {
        self.columns.len()
    }

    /// The positions of a row's cells among all cells.
    #[inline(always)]
    pub fn span(&self, row: usize) -> Range<usize> {
        self.starts[row] as usize..self.starts[row + 1] as usize
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> SparseRow<'_> {
        SparseRow { columns: &self.columns[self.span(row)], values: &self.values[self.span(row)] }
    }

    pub fn iter(&self) -> impl Iterator<Item = SparseRow<'_>> {
        (0..self.rows()).map(|row| self.row(row))
    }

    /// Adds a cell to the row being written.
    #[inline(always)]
    pub fn push(&mut self, column: usize, value: f32) {
        self.columns.push(column as u32);
        self.values.push(value);
    }

    #[inline(always)]
    pub fn end_row(&mut self) {
        self.starts.push(self.columns.len() as u64);
    }

    pub fn push_row(&mut self, cells: impl IntoIterator<Item = (usize, f32)>) {
        for (column, value) in cells {
            self.push(column, value);
        }
        self.end_row();
    }

    /// Adds a row that counts how often each column is listed.
    pub fn push_tally(&mut self, columns: &mut [u32]) {
        columns.sort_unstable();
        self.push_row(columns.chunk_by(|a, b| a == b).map(|run| (run[0] as usize, run.len() as f32)));
    }

    /// The tables one below the other.
    pub fn stack(tables: impl IntoIterator<Item = Self>) -> Self {
        let mut whole = Self::default();
        for table in tables {
            let offset = whole.columns.len() as u64;
            whole.starts.extend(table.starts[1..].iter().map(|start| start + offset));
            whole.columns.extend(table.columns);
            whole.values.extend(table.values);
        }
        whole
    }

    pub fn map_values(&self, change: impl Fn(f32) -> f32) -> Self {
        let values = self.values.iter().map(|&value| change(value)).collect();
        Self { starts: self.starts.clone(), columns: self.columns.clone(), values }
    }

    /// Moves each cell to the column that `moved` gives for its present one.
    pub fn move_columns(&mut self, moved: impl Fn(usize) -> usize) {
        let mut cells = Vec::new();
        for row in 0..self.rows() {
            cells.clear();
            cells.extend(self.row(row).iter().map(|(column, value)| (moved(column) as u32, value)));
            cells.sort_unstable_by_key(|cell| cell.0);
            for (at, &cell) in self.span(row).zip(&cells) {
                (self.columns[at], self.values[at]) = cell;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inconsistent_parts_are_refused() {
        let build = |starts: &[u64], columns: &[u32], value: f32| {
            SparseRows::from_parts(starts.to_vec(), columns.to_vec(), vec![value; columns.len()], (2, 5)).is_some()
        };
        assert!(build(&[0, 2, 3], &[1, 4, 0], 1.0));
        assert!(!build(&[], &[], 1.0));
        assert!(!build(&[0, 4, 3], &[1, 4, 0], 1.0));
        assert!(!build(&[0, 2, 3], &[4, 1, 0], 1.0));
        assert!(!build(&[0, 2, 3], &[1, 5, 0], 1.0));
        assert!(!build(&[0, 2, 3], &[1, 4, 0], f32::NAN));
    }
}
