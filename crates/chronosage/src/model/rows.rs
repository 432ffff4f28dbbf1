//! What a model keeps of each input row.

use std::borrow::Cow;
use std::ops::Range;

use rayon::prelude::*;

use crate::archive::{Reader, Writer};
use crate::corpus::{Corpus, Grid, Levels, Regrid, Slot, passages_by_row};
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
    pub levels: Levels,
    /// Each one's unit of evidence; empty in a file of format 1.
    pub units: Vec<u32>,
    pub lengths: Vec<u32>,
    /// The larger shares: rows x topics.
    pub shares: SparseRows,
}

impl Rows {
    /// From n[d,k] of the documents and of the copies. It puts passages together again, and turns counts into shares.
    pub fn new(corpus: &Corpus, counts: SparseRows, copies: SparseRows, topics: usize) -> Self {
        let mut rows: Vec<Row> = corpus.input_rows().map(|passages| Row::new(passages, false)).collect();
        let slots = rows.par_iter().map(|row| corpus.documents.slots[row.passages.start as usize]).collect();
        let levels =
            corpus.documents.levels.select(&Vec::from_iter(rows.iter().map(|row| row.passages.start)));
        for passages in passages_by_row(&corpus.copies.sources) {
            rows[corpus.copies.sources[passages.start] as usize] = Row::new(passages.clone(), true);
        }
        let documents = |row: &Row| if row.is_copy { &corpus.copies.documents } else { &corpus.documents };
        let units = rows.par_iter().map(|row| documents(row).units[row.passages.start as usize]).collect();
        let length = |row: &Row| {
            let bags = &documents(row).bags;
            row.passages.clone().map(|passage| bags.row(passage as usize).sum()).sum::<f32>() as u32
        };
        let lengths: Vec<u32> = rows.par_iter().map(length).collect();
        let is_by_row = rows.len() == counts.rows() && copies.rows() == 0;
        let mut shares = if is_by_row { counts } else { join(&rows, counts, copies, topics) };
        shares.change_rows(
            || (),
            |(), row, _, counts| counts.iter_mut().for_each(|count| *count /= lengths[row] as f32),
        );
        Self { ids: corpus.ids.clone(), slots, levels, units, lengths, shares }
    }

    /// These rows, in this order. None stands for a row with no words.
    pub fn select(&self, rows: &[Option<u32>]) -> Cow<'_, Self> {
        if rows.iter().copied().eq((0..self.slots.len() as u32).map(Some)) {
            return Cow::Borrowed(self);
        }
        let numbers: Vec<u32> = rows.iter().map(|row| row.unwrap_or(0)).collect();
        let places = || numbers.iter().map(|&row| row as usize);
        let present = || rows.iter().map(|row| row.map(|row| row as usize));
        Cow::Owned(Self {
            ids: places().filter(|_| self.ids.len() > 0).map(|row| self.ids.get(row)).collect(),
            slots: places().map(|row| self.slots[row]).collect(),
            levels: self.levels.select(&numbers),
            units: places().map_while(|row| self.units.get(row).copied()).collect(),
            lengths: present().map(|row| row.map_or(0, |row| self.lengths[row])).collect(),
            shares: SparseRows::from_rows(
                present().map(|row| row.map_or_default(|row| self.shares.row(row))),
            ),
        })
    }

    /// With the rows of an update after them.
    pub fn followed_by(&self, later: &Self, regrid: &Regrid) -> Self {
        let has_ids = self.ids.len() + later.ids.len() > 0;
        let ids = [self, later]
            .into_iter()
            .filter(|_| has_ids)
            .flat_map(|rows| rows.ids.iter().chain(std::iter::repeat("")).take(rows.slots.len()));
        let next_unit = self.units.iter().max().map_or(0, |last| last.saturating_add(1));
        let later_units = later.units.iter().map(|unit| unit.saturating_add(next_unit));
        Self {
            ids: ids.collect(),
            slots: self
                .slots
                .iter()
                .map(|&slot| regrid.slot(slot))
                .chain(later.slots.iter().copied())
                .collect(),
            levels: Levels([&self.levels.0[..], &later.levels.0].concat()),
            units: self.units.iter().copied().chain(later_units).collect(),
            lengths: [&self.lengths[..], &later.lengths].concat(),
            shares: SparseRows::from_rows(self.shares.iter().chain(later.shares.iter())),
        }
    }

    pub fn write<'a>(&'a self, writer: &mut Writer<'a>) {
        writer.strings("rows.ids", &self.ids);
        writer.array::<u32>("rows.slots", bytemuck::cast_slice(&self.slots));
        writer.owned("rows.levels", &Vec::from_iter(self.levels.0.iter().copied().map(u32::from)));
        writer.array("rows.units", &self.units);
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
        let or_none = |name: &str| -> Result<Vec<u32>> {
            let numbers = if reader.has(name) { reader.array(name)? } else { Vec::new() };
            reader.require(name, [0, count].contains(&numbers.len())).map(|()| numbers)
        };
        let levels = or_none("rows.levels")?;
        reader.require("rows.levels", levels.iter().all(|&level| level as usize <= grid.levels()))?;
        let levels = Levels(levels.into_iter().map(|level| level as u16).collect());
        let units = or_none("rows.units")?;
        let lengths = reader.array("rows.lengths")?;
        reader.require("rows.lengths", lengths.len() == count)?;
        let shares = reader.sparse("rows.shares", count, grid.topics())?;
        Ok(Some(Self { ids, slots, levels, units, lengths, shares }))
    }
}

/// An input row's passages, among the documents or among the copies.
struct Row {
    passages: Range<u32>,
    is_copy: bool,
}

impl Row {
    fn new(passages: Range<usize>, is_copy: bool) -> Self {
        Self { passages: passages.start as u32..passages.end as u32, is_copy }
    }
}

/// The sum of each row's passages.
fn join(rows: &[Row], counts: SparseRows, copies: SparseRows, topics: usize) -> SparseRows {
    let join_some = |rows: &[Row]| {
        let mut table = SparseRows::default();
        let mut sums = Accumulator::new(topics);
        for row in rows {
            let source = if row.is_copy { &copies } else { &counts };
            let cells = row.passages.clone().flat_map(|passage| source.row(passage as usize).iter());
            cells.for_each(|(topic, count)| sums.add(topic, count));
            table.push_row(sums.drain());
        }
        table
    };
    let parts = rows.par_chunks(TASK_ROWS).map(join_some).collect();
    drop(counts);
    SparseRows::stack(parts)
}
