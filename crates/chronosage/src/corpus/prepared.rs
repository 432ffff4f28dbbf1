//! A corpus, and what can be asked of it.

use std::ops::Range;

use super::categories::Categories;
use super::census::Census;
use super::chunk::passages_by_row;
use super::documents::Documents;
use super::fingerprint::Fingerprint;
use super::outline::Outline;
use super::preparation::Preparation;
use crate::read::{Origins, Picked};
use crate::strings::Strings;

/// Texts ready to be fitted. One corpus can serve many fits.
#[derive(Clone, Debug)]
pub struct Corpus {
    pub(crate) outline: Outline,
    /// A word's place here is its id.
    pub(crate) vocabulary: Strings,
    /// Without what they repeat of each other.
    pub(crate) documents: Documents,
    pub(crate) copies: Copies,
    /// Each document's class among `classes`; empty if there are none.
    pub(crate) labels: Vec<Option<u32>>,
    pub(crate) classes: Vec<String>,
    /// Each document's input row.
    pub(crate) sources: Vec<u32>,
    /// By input row; empty if none has an id.
    pub(crate) ids: Strings,
    /// By input row: what it is known again by, unless it was left out.
    pub(crate) keys: Vec<u64>,
    /// Further columns, by input row.
    pub(crate) columns: Vec<(String, Categories)>,
    pub(crate) origins: Origins,
}

/// The rows that repeat others, as they were written.
#[derive(Clone, Debug)]
pub struct Copies {
    /// Each is in its original's unit.
    pub documents: Documents,
    /// Each document's input row.
    pub sources: Vec<u32>,
}

impl Corpus {
    /// Counts of rows, tokens and words.
    pub fn census(&self) -> &Census {
        &self.outline.census
    }

    /// The periods' labels, in order; none if no row has a date.
    pub fn periods(&self) -> &[String] {
        &self.outline.strata.periods.labels
    }

    /// The settings as they were applied, with `auto` and the defaults worked out.
    pub fn preparation(&self) -> &Preparation {
        &self.outline.preparation
    }

    /// Each input row's cell in a column that [`crate::Input::other_columns`] or [`crate::Texts::with_columns`]
    /// named. Cells that differ only in letter case or outer spaces come as the first of them was written.
    pub fn column(&self, name: &str) -> Option<impl ExactSizeIterator<Item = Option<&str>>> {
        self.columns.iter().find(|column| column.0 == name).map(|column| column.1.cells())
    }

    /// What was read and what became of it, in lines for a person.
    pub fn summary(&self) -> Vec<String> {
        self.with_origins(self.outline.lines(&self.classes))
    }

    /// The same for texts that are added to `earlier` ones.
    pub(crate) fn summary_after(&self, earlier: &Outline) -> Vec<String> {
        self.with_origins(self.outline.lines_after(earlier))
    }

    fn with_origins(&self, lines: Vec<String>) -> Vec<String> {
        let roles = self.origins.columns.iter().map(|columns| format!("Columns:  {columns}"));
        let notes = self.origins.notes.iter().map(|note| format!("Note:     {note}"));
        roles.chain(lines).chain(notes).collect()
    }

    /// Whether the summary holds something that a user would not assume, such as rows or words set aside.
    pub fn is_summary_notable(&self) -> bool {
        let has_picked_columns = self.origins.picked.iter().any(|picked| *picked != Picked::default());
        self.outline.is_notable() || !self.origins.notes.is_empty() || has_picked_columns
    }

    /// The documents of each input row.
    pub(crate) fn input_rows(&self) -> impl Iterator<Item = Range<usize>> {
        passages_by_row(&self.sources)
    }

    /// Whether each input row is among the copies.
    pub(crate) fn copy_rows(&self) -> Vec<bool> {
        let mut is_copy = vec![false; self.census().documents];
        self.copies.sources.iter().for_each(|&row| is_copy[row as usize] = true);
        is_copy
    }

    /// The same for texts with the same words in the same rows.
    pub(crate) fn fingerprint(&self) -> u32 {
        let mut sum = Fingerprint::default();
        let is_copy = self.copy_rows();
        let Copies { documents: copies, sources } = &self.copies;
        for (document, bag) in copies.bags.iter().enumerate() {
            sum.add(sources[document] as usize, copies.slots[document], bag);
        }
        for (document, bag) in self.documents.bags.iter().enumerate() {
            let row = self.sources[document] as usize;
            if !is_copy[row] {
                sum.add(row, self.documents.slots[document], bag);
            }
        }
        sum.0
    }
}
