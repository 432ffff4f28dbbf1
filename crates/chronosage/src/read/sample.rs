//! The start of a table, by which its columns are judged.

/// Bytes of cells after which a sample is full, so that long texts do not fill the memory.
pub const SAMPLE_BYTES: usize = 4 << 20;

/// A table's header and its first rows.
#[derive(Clone, Debug, Default)]
pub struct Sample {
    pub(super) header: Vec<String>,
    /// By column. One may stop short, and is empty from there on.
    cells: Vec<Vec<String>>,
    pub(super) rows: usize,
    bytes: usize,
    /// Whether the table has no more rows.
    pub(super) is_whole: bool,
}

impl Sample {
    /// As many rows as are looked at. A column that is filled once in a hundred rows still shows.
    pub const ROWS: usize = 1000;

    /// Columns past this many are found only by name, which bounds the work on a very wide table.
    pub const COLUMNS: usize = 2000;

    /// `columns` has each column's first cells, and `is_whole` says that those are all.
    pub fn new(header: Vec<String>, columns: Vec<Vec<String>>, is_whole: bool) -> Self {
        let rows = columns.iter().map(Vec::len).max().unwrap_or(0);
        Self { header, cells: columns, rows, bytes: 0, is_whole }
    }

    /// A table to which rows can be added. It is whole until one finds no room.
    pub(super) fn with_header(header: Vec<String>) -> Self {
        Self { header, is_whole: true, ..Self::default() }
    }

    /// Adds a row, given as columns and their cells. Returns false if the sample is full.
    pub(super) fn push(&mut self, row: impl IntoIterator<Item = (usize, String)>) -> bool {
        self.is_whole &= self.rows < Self::ROWS && self.bytes < SAMPLE_BYTES;
        if !self.is_whole {
            return false;
        }
        for (column, cell) in row.into_iter().filter(|entry| !entry.1.is_empty()) {
            self.cells.resize(self.cells.len().max(column + 1), Vec::new());
            let cells = &mut self.cells[column];
            self.bytes += cell.len() + size_of::<String>() * (self.rows + 1).saturating_sub(cells.len());
            cells.resize(self.rows, String::new());
            cells.push(cell);
        }
        self.rows += 1;
        true
    }

    /// Adds a column that has one value throughout.
    pub(super) fn add_constant(&mut self, name: &str, value: &str) {
        self.cells.resize(self.header.len(), Vec::new());
        self.cells.push(vec![value.to_owned(); self.rows]);
        self.header.push(name.to_owned());
    }

    /// A column's cells, trimmed, down to the last that is filled.
    pub(super) fn column(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        self.cells.get(column).into_iter().flatten().map(|cell| cell.trim())
    }
}
