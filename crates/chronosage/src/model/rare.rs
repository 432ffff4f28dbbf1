//! Words that could give away a row.

use crate::corpus::{Documents, Outline};

/// A word from fewer rows may be a name or a number of one person.
pub const SAFE_ROWS: usize = 5;

/// Whether the vocabulary's own limit leaves none. That counts passages.
pub fn has_no_rare_words(outline: &Outline) -> bool {
    outline.preparation.min_docs >= Some(SAFE_ROWS) && outline.pipeline.passage_words.is_none()
}

/// The words that these documents do not show to be in enough rows. Passages are told apart by their units.
pub fn rare_words(outline: &Outline, documents: &Documents) -> Vec<u32> {
    if has_no_rare_words(outline) {
        return Vec::new();
    }
    let mut rows: Vec<Vec<u32>> = vec![Vec::new(); documents.words()];
    for (document, bag) in (0..).zip(documents.bags.iter()) {
        let row = if outline.pipeline.passage_words.is_some() {
            documents.units[document as usize]
        } else {
            document
        };
        for (word, _) in bag.iter() {
            if rows[word].len() < SAFE_ROWS && !rows[word].contains(&row) {
                rows[word].push(row);
            }
        }
    }
    (0..).zip(rows).filter(|entry| entry.1.len() < SAFE_ROWS).map(|entry| entry.0).collect()
}
