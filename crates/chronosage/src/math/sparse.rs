//! A table that keeps only some cells of each row.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use rayon::prelude::*;

/// Rows that a thread takes at a time.
pub const TASK_ROWS: usize = 1024;

/// Compressed rows. Within a row, columns rise.
#[derive(Clone, Debug, PartialEq)]
pub struct SparseRows {
    /// Row `r` is at `starts[r]..starts[r + 1]`.
    starts: Vec<u64>,
    columns: Vec<u32>,
    values: Vec<f32>,
}

/// One cell of a [`SparseRows`].
#[derive(Clone, Copy)]
pub struct Entry {
    pub row: u32,
    pub column: u32,
    pub value: f32,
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

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.columns.is_empty()
    }

    #[inline(always)]
    pub fn sum(self) -> f32 {
        self.values.iter().sum()
    }

    /// The positions in this row of the cells in a range of columns.
    #[inline(always)]
    pub fn positions(self, range: Range<usize>) -> Range<usize> {
        let before = |end: usize| self.columns.partition_point(|&column| (column as usize) < end);
        before(range.start)..before(range.end)
    }

    /// The position of the first cell from this column on. It is found at once if it is `guess`.
    #[inline(always)]
    pub fn first_from(self, column: usize, guess: usize) -> usize {
        let is_before = |other: &u32| (*other as usize) < column;
        match self.columns.split_at_checked(guess) {
            Some((before, [next, ..])) if before.last().is_none_or(is_before) && !is_before(next) => guess,
            _ => self.columns.partition_point(is_before),
        }
    }

    /// The row without its first cells.
    #[inline(always)]
    pub fn skip(self, cells: usize) -> Self {
        Self { columns: &self.columns[cells..], values: &self.values[cells..] }
    }

    /// The cells in a range of columns, numbered from the start of the range.
    #[inline(always)]
    pub fn within(self, range: Range<usize>) -> impl Iterator<Item = (usize, f32)> + Clone + 'a {
        self.skip(self.first_from(range.start, 0))
            .iter()
            .take_while(move |cell| cell.0 < range.end)
            .map(move |(at, value)| (at - range.start, value))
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

    /// No rows yet, and room for this many cells.
    pub fn with_room(cells: usize) -> Self {
        Self { starts: vec![0], columns: Vec::with_capacity(cells), values: Vec::with_capacity(cells) }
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
            row.columns.is_sorted_by(|a, b| a < b)
                && row.columns.last().is_none_or(|&last| (last as usize) < width)
        };
        (framed && table.iter().all(ordered) && table.values.iter().all(|value| value.is_finite()))
            .then_some(table)
    }

    pub fn parts(&self) -> (&[u64], &[u32], &[f32]) {
        (&self.starts, &self.columns, &self.values)
    }

    /// Those of all the rows.
    pub fn values_mut(&mut self) -> &mut [f32] {
        &mut self.values
    }

    /// The value of one cell, or none if the table has none there.
    pub fn values_at(&mut self, row: usize, column: usize) -> &mut [f32] {
        let positions = self.row(row).positions(column..column + 1);
        let span = self.span(row);
        &mut self.values[span][positions]
    }

    pub fn rows(&self) -> usize {
        self.starts.len() - 1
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

    pub fn iter(&self) -> impl Iterator<Item = SparseRow<'_>> + Clone {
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

    /// For each of this many columns, the sum of `term` over its cells.
    pub fn column_sums(&self, columns: usize, term: impl Fn(f32) -> f32) -> Vec<f32> {
        let mut sums = vec![0.0; columns];
        self.columns
            .iter()
            .zip(&self.values)
            .for_each(|(&column, &value)| sums[column as usize] += term(value));
        sums
    }

    /// Each row's entries must come by rising column.
    pub fn from_entries(rows: usize, entries: Vec<Entry>) -> Self {
        let mut lengths = vec![0; rows];
        entries.iter().for_each(|entry| lengths[entry.row as usize] += 1);
        let mut table = Self::with_lengths(lengths.into_iter());
        let mut places = table.starts.clone();
        for Entry { row, column, value } in entries {
            let place = &mut places[row as usize];
            table.columns[*place as usize] = column;
            table.values[*place as usize] = value;
            *place += 1;
        }
        table
    }

    /// The tables one below the other.
    pub fn stack(tables: Vec<Self>) -> Self {
        let tables = match <[Self; 1]>::try_from(tables) {
            Ok([only]) => return only,
            Err(tables) => tables,
        };
        let (rows, cells) =
            tables.iter().fold((0, 0), |sums, table| (sums.0 + table.rows(), sums.1 + table.values.len()));
        let mut whole = Self { starts: vec![0; rows + 1], columns: vec![0; cells], values: vec![0.0; cells] };
        let mut ends = &mut whole.starts[1..];
        let mut offset = 0;
        let own_ends = |table: &Self| {
            let own = ends.split_off_mut(..table.rows()).expect("every row has an end");
            offset += table.values.len() as u64;
            (own, offset - table.values.len() as u64)
        };
        tables.iter().map(own_ends).collect::<Vec<_>>().into_par_iter().zip(&tables).for_each(
            |((ends, offset), table)| {
                ends.iter_mut().zip(&table.starts[1..]).for_each(|(end, own)| *end = offset + own);
            },
        );
        let parts = whole.parts_mut(tables.iter().map(Self::rows));
        parts.into_par_iter().zip(tables).for_each(|(part, table)| {
            part.columns.copy_from_slice(&table.columns);
            part.values.copy_from_slice(&table.values);
        });
        whole
    }

    /// Rows of these lengths, whose cells are yet to be set.
    fn with_lengths(lengths: impl Iterator<Item = usize>) -> Self {
        let mut cells = 0;
        let end = |length: usize| {
            cells += length;
            cells as u64
        };
        let starts = [0].into_iter().chain(lengths).map(end).collect();
        Self { starts, columns: vec![0; cells], values: vec![0.0; cells] }
    }

    /// Cuts the table into parts of these numbers of rows.
    fn parts_mut(&mut self, sizes: impl Iterator<Item = usize>) -> Vec<Part<'_>> {
        let mut starts = &self.starts[..];
        let mut columns = &mut self.columns[..];
        let mut values = &mut self.values[..];
        let part = |rows: usize| {
            let own = &starts[..=rows];
            let cells = ..(starts[rows] - starts[0]) as usize;
            starts = &starts[rows..];
            Some(Part {
                starts: own,
                columns: columns.split_off_mut(cells)?,
                values: values.split_off_mut(cells)?,
            })
        };
        sizes.map_while(part).collect()
    }

    /// Lets `change` set each row's columns and values, on all threads. The columns must end up rising.
    pub fn change_rows<Room>(
        &mut self,
        room: impl Fn() -> Room + Sync,
        change: impl Fn(&mut Room, usize, &mut [u32], &mut [f32]) + Sync,
    ) {
        let rows = self.rows();
        let size = (rows / 64).clamp(1, TASK_ROWS);
        let parts = self.parts_mut((0..rows).step_by(size).map(|first| size.min(rows - first)));
        parts.into_par_iter().enumerate().for_each(|(index, part)| {
            let mut room = room();
            for (row, ends) in (index * size..).zip(part.starts.windows(2)) {
                let span = (ends[0] - part.starts[0]) as usize..(ends[1] - part.starts[0]) as usize;
                change(&mut room, row, &mut part.columns[span.clone()], &mut part.values[span]);
            }
        });
    }

    pub fn clear(&mut self) {
        self.starts.truncate(1);
        self.columns.clear();
        self.values.clear();
    }

    /// The sum of two tables with as many rows.
    pub fn plus(&self, other: &Self) -> Self {
        let mut sum = Self::default();
        for (left, right) in self.iter().zip(other.iter()) {
            let mut right = right.iter().peekable();
            for (column, value) in left.iter() {
                while let Some((earlier, value)) = right.next_if(|cell| cell.0 < column) {
                    sum.push(earlier, value);
                }
                sum.push(column, value + right.next_if(|cell| cell.0 == column).map_or(0.0, |cell| cell.1));
            }
            sum.push_row(right);
        }
        sum
    }

    /// The table of these rows, made on one thread.
    pub fn from_rows<'a>(rows: impl Iterator<Item = SparseRow<'a>> + Clone) -> Self {
        let mut table = Self::with_lengths(rows.clone().map(SparseRow::len));
        for (at, row) in rows.enumerate() {
            let span = table.span(at);
            table.columns[span.clone()].copy_from_slice(row.columns);
            table.values[span].copy_from_slice(row.values);
        }
        table
    }

    /// A table of this many rows, in which row `at` of part `part` is row `place(part, at)` and any other is empty.
    pub fn scatter(rows: usize, parts: &[Self], place: &(dyn Fn(usize, usize) -> u32 + Sync)) -> Self {
        // Each row's part and its place there, in one number.
        let sources: Vec<AtomicU64> = (0..rows).into_par_iter().map(|_| AtomicU64::new(u64::MAX)).collect();
        parts.par_iter().enumerate().for_each(|(index, part)| {
            (0..part.rows()).for_each(|at| {
                sources[place(index, at) as usize].store((index as u64) << 32 | at as u64, Relaxed)
            });
        });
        let source = |row: usize| {
            let source = sources[row].load(Relaxed);
            parts
                .get((source >> 32) as usize)
                .map(|part| part.row(source as u32 as usize))
                .unwrap_or_default()
        };
        let lengths: Vec<u32> = (0..rows).into_par_iter().map(|row| source(row).len() as u32).collect();
        let mut table = Self::with_lengths(lengths.into_iter().map(|length| length as usize));
        table.change_rows(
            || (),
            |(), row, columns, values| {
                columns.copy_from_slice(source(row).columns);
                values.copy_from_slice(source(row).values);
            },
        );
        table
    }

    /// The table with only the cells in a range of columns.
    pub fn keep_columns(&self, range: Range<usize>) -> Self {
        self.select_cells(|column| range.contains(&column).then_some(column))
    }

    /// The table of the cells that `moved` gives a column, in which they must keep their order.
    pub fn select_cells(&self, moved: impl Fn(usize) -> Option<usize>) -> Self {
        let mut table = Self::default();
        for row in self.iter() {
            table.push_row(row.iter().filter_map(|(column, value)| Some((moved(column)?, value))));
        }
        table
    }

    /// The table with `width` rows whose column `i` is `row(i)`, of which there are `rows`.
    pub fn transpose<'a>(rows: usize, row: &(dyn Fn(usize) -> SparseRow<'a> + Sync), width: usize) -> Self {
        let size = rows.div_ceil(rayon::current_num_threads()).max(width).max(1);
        let run = |part: usize| part * size..rows.min((part + 1) * size);
        // For each run of rows: its cells in each column, and then where the next of them goes.
        let count = |part: usize| {
            let mut counts = vec![0; width];
            run(part).flat_map(|at| row(at).columns).for_each(|&column| counts[column as usize] += 1);
            counts
        };
        let mut places: Vec<Vec<usize>> = (0..rows.div_ceil(size)).into_par_iter().map(count).collect();
        let mut starts = vec![0; width + 1];
        let mut cells = 0;
        for column in 0..width {
            places.iter_mut().for_each(|own| cells += std::mem::replace(&mut own[column], cells));
            starts[column + 1] = cells as u64;
        }
        let zeros = || (0..cells).into_par_iter().map(|_| AtomicU32::new(0)).collect::<Vec<_>>();
        let columns = zeros();
        let values = zeros();
        places.into_par_iter().enumerate().for_each(|(part, mut places)| {
            for at in run(part) {
                for (column, value) in row(at).iter() {
                    columns[places[column]].store(at as u32, Relaxed);
                    values[places[column]].store(value.to_bits(), Relaxed);
                    places[column] += 1;
                }
            }
        });
        Self {
            starts,
            columns: columns.into_iter().map(AtomicU32::into_inner).collect(),
            values: values.into_iter().map(|bits| f32::from_bits(bits.into_inner())).collect(),
        }
    }

    /// Moves each cell to the column that `moved` gives for its present one.
    pub fn move_columns(&mut self, moved: &(dyn Fn(usize) -> usize + Sync)) {
        self.change_rows(Vec::new, |cells, _, columns, values| {
            columns.iter_mut().for_each(|column| *column = moved(*column as usize) as u32);
            if columns.is_sorted() {
                return;
            }
            cells.extend(columns.iter().copied().zip(values.iter().copied()));
            cells.sort_unstable_by_key(|cell| cell.0);
            for (at, cell) in cells.drain(..).enumerate() {
                (columns[at], values[at]) = cell;
            }
        });
    }
}

/// Consecutive rows of a [`SparseRows`].
struct Part<'a> {
    starts: &'a [u64],
    columns: &'a mut [u32],
    values: &'a mut [f32],
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_are_turned_and_scattered_alike_on_any_threads() {
        let mut table = SparseRows::default();
        (0..50).for_each(|row| {
            table.push_row((row % 3..4).step_by(2).map(|column| (column, (4 * row + column) as f32)))
        });
        let halves = [0, 1].map(|half| SparseRows::from_rows(table.iter().skip(half).step_by(2)));
        for threads in [1, 3] {
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
                let turned = SparseRows::transpose(50, &|row| table.row(row), 4);
                assert_eq!(turned.row(3).get(49), 199.0);
                assert_eq!(SparseRows::transpose(4, &|row| turned.row(row), 50), table);
                assert_eq!(SparseRows::scatter(50, &halves, &|half, at| (2 * at + half) as u32), table);
            });
        }
    }

    #[test]
    fn a_guess_never_changes_a_position() {
        let row = SparseRow { columns: &[1, 2, 5], values: &[0.0; 3] };
        for guess in 0..5 {
            assert_eq!([0, 1, 2, 3, 5, 6].map(|column| row.first_from(column, guess)), [0, 0, 1, 2, 2, 3]);
        }
    }

    #[test]
    fn inconsistent_parts_are_refused() {
        let build = |starts: &[u64], columns: &[u32], value: f32| {
            SparseRows::from_parts(starts.to_vec(), columns.to_vec(), vec![value; columns.len()], (2, 5))
                .is_some()
        };
        assert!(build(&[0, 2, 3], &[1, 4, 0], 1.0));
        assert!(!build(&[], &[], 1.0));
        assert!(!build(&[0, 4, 3], &[1, 4, 0], 1.0));
        assert!(!build(&[0, 2, 3], &[4, 1, 0], 1.0));
        assert!(!build(&[0, 2, 3], &[1, 5, 0], 1.0));
        assert!(!build(&[0, 2, 3], &[1, 4, 0], f32::NAN));
    }
}
