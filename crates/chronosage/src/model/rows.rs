//! What a model keeps of each input row.

use std::ops::Range;

use rayon::prelude::*;

use crate::archive::{Reader, Writer};
use crate::corpus::{Corpus, Grid, Slot};
use crate::error::Result;
use crate::math::sparse::TASK_ROWS;
use crate::math::{Accumulator, SparseRows};
use crate::strings::Strings;

/// Smaller shares of a row are neither kept nor listed, unless they are its largest. In most rows they are under a token.
pub const LEAST_SHARE: f32 = 0.01;

#[derive(Clone, Debug, PartialEq)]
pub struct Rows {
    /// Empty if no row has an id.
    pub ids: Strings,
    pub slots: Vec<Slot>,
    pub lengths: Vec<u32>,
    /// The larger shares: rows x topics.
    pub shares: SparseRows,
}

impl Rows {
    /// Puts passages together again, and turns their n[d,k] into shares.
    pub fn new(corpus: &Corpus, counts: SparseRows, topics: usize) -> Self {
        let documents = &corpus.documents;
        let rows: Vec<Range<u32>> = corpus.input_rows().map(|own| own.start as u32..own.end as u32).collect();
        let length = |passages: &Range<u32>| {
            passages.clone().map(|passage| documents.bags.row(passage as usize).sum()).sum::<f32>() as u32
        };
        let lengths: Vec<u32> = rows.par_iter().map(length).collect();
        let mut shares = if rows.len() < counts.rows() { join(&rows, counts, topics) } else { counts };
        shares.change_rows(
            || (),
            |(), row, _, counts| counts.iter_mut().for_each(|count| *count /= lengths[row] as f32),
        );
        let slots = rows.par_iter().map(|passages| documents.slots[passages.start as usize]).collect();
        Self { ids: corpus.ids.clone(), slots, lengths, shares }
    }

    pub fn write<'a>(&'a self, writer: &mut Writer<'a>) {
        writer.strings("rows.ids", &self.ids);
        writer.array::<u32>("rows.slots", bytemuck::cast_slice(&self.slots));
        writer.array("rows.lengths", &self.lengths);
        writer.sparse("rows.shares", &self.shares);
    }

    /// This many, unless the file keeps none.
    pub fn read(reader: &Reader, count: usize, grid: Grid) -> Result<Option<Self>> {
        if !reader.has("rows.slots") {
            return Ok(None);
        }
        let ids = reader.strings("rows.ids")?;
        reader.require("rows.ids", [0, count].contains(&ids.len()))?;
        let numbers: Vec<u32> = reader.array("rows.slots")?;
        let slots: Vec<Slot> = numbers.into_iter().map_while(|number| grid.checked(number)).collect();
        reader.require("rows.slots", slots.len() == count)?;
        let lengths = reader.array("rows.lengths")?;
        reader.require("rows.lengths", lengths.len() == count)?;
        let shares = reader.sparse("rows.shares", count, grid.topics())?;
        Ok(Some(Self { ids, slots, lengths, shares }))
    }
}

/// The sum of each row's passages.
fn join(rows: &[Range<u32>], counts: SparseRows, topics: usize) -> SparseRows {
    let join_some = |rows: &[Range<u32>]| {
        let mut table = SparseRows::default();
        let mut sums = Accumulator::new(topics);
        for passages in rows {
            let cells = passages.clone().flat_map(|passage| counts.row(passage as usize).iter());
            cells.for_each(|(topic, count)| sums.add(topic, count));
            table.push_row(sums.drain());
        }
        table
    };
    SparseRows::stack(rows.par_chunks(TASK_ROWS).map(join_some).collect())
}
