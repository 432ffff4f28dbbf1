//! Numbers with their shape.

/// A dense table of numbers.
#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    columns: usize,
    values: Vec<f32>,
}

impl Array {
    /// There must be a column.
    pub(crate) fn new(columns: usize, values: Vec<f32>) -> Self {
        Self { columns, values }
    }

    /// The numbers of rows and of columns.
    pub fn shape(&self) -> (usize, usize) {
        (self.values.len() / self.columns, self.columns)
    }

    /// One row, if there is such.
    pub fn row(&self, row: usize) -> Option<&[f32]> {
        self.rows().nth(row)
    }

    /// Each row in turn.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[f32]> {
        self.values.chunks_exact(self.columns)
    }

    /// All the numbers, row after row.
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// The same, for an array library to take over.
    pub fn into_values(self) -> Vec<f32> {
        self.values
    }
}
