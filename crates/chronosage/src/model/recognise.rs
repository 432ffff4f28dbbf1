//! Whether some texts are those that a model was fitted on.
//!
//! The texts of one fit must come as they did then. Those of an updated model came in parts, which may have overlapped, so
//! each row is known by itself, and any others are passed over.

use super::fitted::Model;
use crate::corpus::{Encoded, Encoding, Fingerprint, Preparation, Seen, is_taken};
use crate::error::{Error, Result};
use crate::math::SparseRows;
use crate::read::Texts;
use crate::strings::thousands;

pub struct Recogniser<'a> {
    model: &'a Model,
    /// The name of the column of levels in these texts.
    by: Option<String>,
    /// Says which rows are out of range.
    preparation: Preparation,
    knows_rows: bool,
}

/// What one batch is known by.
#[derive(Default)]
pub struct Marks {
    rows: usize,
    fingerprint: Fingerprint,
    keys: Vec<u64>,
}

/// What has been met so far.
pub struct Met {
    rows: usize,
    fingerprint: Fingerprint,
    seen: Option<Seen>,
}

impl<'a> Recogniser<'a> {
    pub fn new(model: &'a Model, texts: Texts) -> Self {
        let outline = &model.header.outline;
        let is_updated = !outline.additions.is_empty();
        Self {
            model,
            by: texts.input().by.or_else(|| outline.input.by.clone()).filter(|_| outline.input.by.is_some()),
            preparation: if is_updated { Preparation::default() } else { outline.preparation.clone() },
            knows_rows: is_updated && model.keys.len() == model.input_rows(),
        }
    }

    pub fn encoding(&self) -> Encoding<'_> {
        Encoding { fitted: Some(&self.preparation), ..self.model.encoding() }
    }

    pub fn none_met(&self) -> Met {
        let seen = self.knows_rows.then(|| Seen::new(&self.model.keys));
        Met { rows: 0, fingerprint: Fingerprint::default(), seen }
    }

    /// `bags` are the batch's.
    pub fn marks(&self, batch: &Encoded, bags: &SparseRows) -> Marks {
        let mut marks = Marks { rows: batch.slots.len(), ..Marks::default() };
        if self.knows_rows {
            marks.keys = batch.keys(&self.model.header.outline.strata, self.by.as_deref());
        }
        for (bag, &row) in bags.iter().zip(&batch.sources) {
            marks.fingerprint.add(batch.rows.first_row + row as usize, batch.slots[row as usize], bag);
        }
        marks
    }

    /// Refuses what was met, unless it is the fitted texts as far as the model can tell.
    pub fn check(&self, met: &Met) -> Result<()> {
        let fitted_rows = self.model.input_rows();
        let rows = met.rows;
        let difference = match (&met.seen, self.model.header.fingerprint) {
            (Some(Seen { unclaimed: missing @ 1.., .. }), _) => format!(
                "they lack {} of its rows; give the old and the new together, with their dates{}",
                thousands(*missing as u64),
                if self.by.is_some() { " and levels" } else { "" }
            ),
            (_, Some(_)) if fitted_rows != rows => format!("they have {rows} rows, and it had {fitted_rows}"),
            (_, Some(fitted)) if fitted != met.fingerprint.0 => "their words, dates or order differ".into(),
            _ => return Ok(()),
        };
        Err(Error::Corpus(format!("these are not the texts that the model was fitted on: {difference}")))
    }

    /// The same, but a part of an updated model's texts will do. Returns a sentence if it is only a part.
    pub fn check_part(&self, met: &Met) -> Result<Option<String>> {
        let all = self.model.keys.iter().filter(|&&key| is_taken(key)).count();
        match met.seen.as_ref().map(|seen| all - seen.unclaimed) {
            Some(found) if (1..all).contains(&found) => Ok(Some(format!(
                "The passages are from {} of the model's {} rows; --texts takes the old and the new together.",
                thousands(found as u64),
                thousands(all as u64)
            ))),
            _ => self.check(met).map(|()| None),
        }
    }
}

impl Met {
    /// Takes the next batch, and returns which of the model's rows each of its own would be.
    pub fn add(&mut self, marks: &Marks) -> Vec<Option<u32>> {
        let first = self.rows;
        self.rows += marks.rows;
        self.fingerprint.0 = self.fingerprint.0.wrapping_add(marks.fingerprint.0);
        match &mut self.seen {
            Some(seen) => marks.keys.iter().map(|&key| seen.claim(key)).collect(),
            None => (first..self.rows).map(|row| Some(row as u32)).collect(),
        }
    }
}

impl Model {
    fn input_rows(&self) -> usize {
        self.header.focus.map_or(self.census().documents, |focus| focus.input_rows)
    }
}
