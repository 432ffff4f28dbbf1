//! Columns whose cells name things: groups, classes, and any other that a caller asks for.

use crate::read::date::is_missing;
use crate::strings::{Interner, Strings};

/// What makes two labels the same; empty for one that is unknown.
pub fn label_key(label: &str) -> String {
    if is_missing(label.trim()) && label != "None" { String::new() } else { label.trim().to_lowercase() }
}

/// A column in which equal cells mean the same, and an empty one nothing.
#[derive(Clone, Debug, Default)]
pub struct Categories {
    keys: Interner,
    /// Each as it was first written.
    pub names: Strings,
    pub of_row: Vec<Option<u32>>,
}

impl Categories {
    /// Adds a row, whose letter case and outer spaces do not count.
    pub fn push_label(&mut self, cell: &str) {
        // Neighbours are often alike, which spares folding and looking up.
        match self.of_row.last() {
            Some(&Some(last)) if self.names.get(last as usize) == cell => self.of_row.push(Some(last)),
            _ => self.push(cell.trim(), &label_key(cell)),
        }
    }

    /// Adds a row, whose every character counts.
    pub fn push_exact(&mut self, cell: &str) {
        self.push(cell, if is_missing(cell) { "" } else { cell });
    }

    fn push(&mut self, name: &str, key: &str) {
        let category = (!key.is_empty()).then(|| self.keys.intern(key));
        if category == Some(self.names.len() as u32) {
            self.names.push(name);
        }
        self.of_row.push(category);
    }

    /// Gives the rows that are missing up to this many no value.
    pub fn fill_to(&mut self, rows: usize) {
        self.of_row.resize(rows.max(self.of_row.len()), None);
    }

    pub fn cells(&self) -> impl ExactSizeIterator<Item = Option<&str>> {
        self.of_row.iter().map(|category| category.map(|category| self.names.get(category as usize)))
    }
}
