//! Each row's main topics.

use std::borrow::Cow;

use super::row::row;
use super::selection::Selection;
use crate::corpus::{Coverage, Slot};
use crate::error::{Error, Result};
use crate::math::best;
use crate::model::{LEAST_SHARE, Model};
use crate::read::Texts;
use crate::runtime::Runtime;

/// A row's largest topic is always listed, and others from this share, unless `top` asks for more.
const MAIN_SHARE: f32 = 0.05;

row! {
    /// A topic of an input row.
    DocumentRow<'a> {
        /// The data row, counted from 1 over all files.
        row: usize,
        /// The row's id, or else its number.
        id: Cow<'a, str>,
        /// The label of its period, if it has one.
        period: Option<&'a str>,
        /// None if the row has no usable word.
        topic: Option<usize>,
        /// The expected share of the row's tokens that the topic produced.
        share: Option<f32>,
    }
}

impl Model {
    /// Each fitted row's main topics, largest first, in input order. Every row gets a line, unless one topic is
    /// chosen.
    pub fn documents(&self, selection: Selection) -> Result<impl Iterator<Item = DocumentRow<'_>>> {
        selection.topics(self)?;
        let rows = self.rows.as_ref().ok_or_else(|| {
            Error::Unavailable(
                "this model keeps no results by row; use infer (in Python, transform) on the texts".into(),
            )
        })?;
        Ok(rows.shares.iter().enumerate().flat_map(move |(row, shares)| {
            let id = if rows.ids.len() == 0 { "" } else { rows.ids.get(row) };
            self.lines(row, id.into(), rows.slots[row], shares.iter(), selection)
        }))
    }

    /// Passes the lines for new text to `take`, as [`Model::documents`] gives them for the fitted text. Memory
    /// does not grow with the input. Notes say how many rows lie outside the model's dates, and how many words it lacks.
    pub fn infer<'a>(
        &'a self,
        texts: Texts,
        selection: Selection,
        runtime: &Runtime,
        mut take: impl FnMut(DocumentRow<'a>) -> Result<()> + Send,
    ) -> Result<()> {
        selection.topics(self)?;
        let mut coverage = Coverage::default();
        self.encoding().stream(
            texts,
            runtime,
            |batch| self.shares(runtime.level, batch),
            |batch, shares| {
                coverage.add(batch.coverage);
                (0..shares.rows()).try_for_each(|row| {
                    let shares = shares.values(row).iter().copied().enumerate().filter(|entry| entry.1 > 0.0);
                    self.lines(
                        batch.rows.first_row + row,
                        batch.rows.ids.get(row).to_owned().into(),
                        batch.slots[row],
                        shares,
                        selection,
                    )
                    .try_for_each(&mut take)
                })
            },
        )?;
        coverage.describe().inspect(|line| runtime.note(line));
        Ok(())
    }

    fn lines<'a>(
        &'a self,
        row: usize,
        id: Cow<'a, str>,
        slot: Slot,
        shares: impl Iterator<Item = (usize, f32)>,
        selection: Selection,
    ) -> impl Iterator<Item = DocumentRow<'a>> {
        let floor = if selection.top.is_some() { LEAST_SHARE } else { MAIN_SHARE };
        let mut main = best(shares, selection.top.unwrap_or((1.0 / MAIN_SHARE) as usize));
        main.truncate(main.partition_point(|entry| entry.1 >= floor).max(1));
        let id = if id.is_empty() { Cow::Owned((row + 1).to_string()) } else { id };
        let period = self.grid().period_of(slot).map(|period| self.period_labels()[period].as_str());
        let lines = (0..main.len().max(1)).map(move |at| {
            let (topic, share) = main.get(at).map(|&(topic, share)| (topic, share.min(1.0))).unzip();
            DocumentRow { row: row + 1, id: id.clone(), period, topic, share }
        });
        lines.filter(move |line| selection.topic.is_none() || line.topic == selection.topic)
    }
}
