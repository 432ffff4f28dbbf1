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
use crate::strings::{Strings, thousands};

/// Texts ready to be fitted. One corpus can serve many fits.
#[derive(Clone, Debug)]
pub struct Corpus {
    pub(crate) outline: Outline,
    /// A word's place here is its id.
    pub(crate) vocabulary: Strings,
    pub(crate) documents: Documents,
    /// Each document's class among `classes`; empty if there are none.
    pub(crate) labels: Vec<Option<u32>>,
    pub(crate) classes: Vec<String>,
    /// Each document's input row.
    pub(crate) sources: Vec<u32>,
    /// By input row; empty if none has an id.
    pub(crate) ids: Strings,
    /// The other columns that were asked for, by input row.
    pub(crate) columns: Vec<(String, Categories)>,
    pub(crate) origins: Origins,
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
        let roles = self.origins.columns.iter().map(|columns| format!("Columns:  {columns}"));
        let others = self.columns.iter().map(|(name, column)| {
            format!("Column:   {name} ({} distinct)", thousands(column.names.len() as u64))
        });
        let notes = self.origins.notes.iter().map(|note| format!("Note:     {note}"));
        roles.chain(others).chain(self.outline.lines(&self.classes)).chain(notes).collect()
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

    /// The same for texts with the same words in the same rows.
    pub(crate) fn fingerprint(&self) -> u32 {
        let mut sum = Fingerprint::default();
        for (document, bag) in self.documents.bags.iter().enumerate() {
            sum.add(self.sources[document] as usize, self.documents.slots[document], bag);
        }
        sum.0
    }
}
