//! What a text's level adds to its word probabilities.
//!
//! ```text
//! φ[t,g,k,w] ∝ φ[t,k,w] · shared[w,g] · topical[w,g,k] · courses[w,t,g,k]
//!                          exp(η⁴)        exp(η⁵)          exp(η⁶)
//! ```
//!
//! A missing entry is 1, as are all those of text of no level.

use fearless_simd::{Level, Simd};

use crate::archive::{Reader, Writer};
use crate::corpus::{Grid, Slot, Slots, Stratum};
use crate::counts::reorder_topics;
use crate::error::Result;
use crate::math::blocks::{add_product, flat_mut, scale};
use crate::math::{Block, LANES, Matrix, SparseRow, SparseRows, best, dispatch};

/// A level with this part of the levels' text gets a course of its own, if it is among so many of the largest.
const LARGE: f32 = 0.05;
const MOST_COURSES: usize = 8;
/// A sum of terms that are added and taken away can cancel to nothing.
const LEAST_FAVOUR: f32 = 1e-3;

#[derive(Clone, Debug, PartialEq)]
pub struct LevelFactors {
    pub grid: Grid,
    /// Words x levels.
    pub shared: SparseRows,
    /// Words x the levels' cells.
    pub topical: SparseRows,
    /// Words x the strata's cells.
    pub courses: SparseRows,
    /// 1 / ξ: strata x topics.
    pub scale: Matrix,
    /// What α is multiplied by, and n[g,k]: levels x topics.
    pub prior: Matrix,
    pub sizes: Matrix,
}

/// For one word: each level that has a lasting factor, with `shared` · `topical` − 1 by topic.
#[derive(Clone, Default)]
pub struct Excess {
    levels: Vec<usize>,
    rows: Vec<Block>,
    width: usize,
}

impl LevelFactors {
    /// With no effect yet. `scale` is that of the slots.
    pub fn new(words: usize, grid: Grid, scale: &Matrix) -> Self {
        let of_slot =
            |number: usize, topic: usize| scale.values(grid.stratum(Slot::at(number)).slot.index())[topic];
        Self {
            grid,
            shared: SparseRows::empty(words),
            topical: SparseRows::empty(words),
            courses: SparseRows::empty(words),
            scale: Matrix::from_fn(grid.by_stratum().periods(), grid.topics(), of_slot),
            prior: Matrix::from_fn(grid.levels(), grid.topics(), |_, _| 1.0),
            sizes: Matrix::zeros(grid.levels(), grid.topics()),
        }
    }

    pub fn has_effects(&self, word: usize) -> bool {
        [&self.shared, &self.topical, &self.courses].iter().any(|table| !table.row(word).is_empty())
    }

    /// Multiplies a row of topics by the word's factors in a level and a slot.
    #[inline(always)]
    pub fn apply<S: Simd>(&self, simd: S, slot: Slot, level: usize, word: usize, row: &mut [Block]) {
        scale(simd, row, factor(self.shared.row(word), level));
        let number = self.grid.number(Stratum { slot, level: Some(level) });
        for (table, cells) in
            [(&self.topical, self.grid.level_cells(level)), (&self.courses, self.grid.cells(number))]
        {
            for (topic, factor) in table.row(word).within(cells) {
                flat_mut(row)[topic] *= factor;
            }
        }
    }

    /// `shared` · `topical`
    pub fn lasting(&self, word: usize, level: usize, topic: usize) -> f32 {
        let cell = self.grid.level_cells(level).start + topic;
        factor(self.shared.row(word), level) * factor(self.topical.row(word), cell)
    }

    /// Calls `visit` with the number of the stratum and the topic of each course's entry in these slots, and with what
    /// it adds to the lasting factors.
    pub fn for_each_course(&self, word: usize, slots: Slots, mut visit: impl FnMut(Slot, usize, f32)) {
        let cells = self.grid.cells(self.grid.strata_in(slots));
        for (offset, factor) in self.courses.row(word).within(cells.clone()) {
            let (number, topic) = self.grid.place(cells.start + offset);
            if let Some(level) = self.grid.stratum(number).level {
                visit(number, topic, self.lasting(word, level, topic) * (factor - 1.0));
            }
        }
    }

    /// Periods x topics: by how much the mix of levels raises a word's rate, if it can. `sizes` are n[t,g,k], and `pooled` n[t,k].
    pub fn favours(&self, word: usize, sizes: &Matrix, pooled: &Matrix) -> Option<Matrix> {
        let mut excess = Excess::default();
        excess.load(self, word);
        excess.iter().next()?;

        let mut favours = Matrix::zeros(self.grid.periods(), self.grid.topics());
        dispatch!(Level::new(), simd => for slot in self.grid.dated().iter() {
            for (level, excess) in excess.iter() {
                let number = self.grid.number(Stratum { slot, level: Some(level) });
                add_product(simd, favours.row_mut(slot.index()), sizes.row(number.index()), excess);
            }
            for (favour, size) in favours.values_mut(slot.index()).iter_mut().zip(pooled.values(slot.index())) {
                *favour = (1.0 + *favour / size.max(1e-9)).max(LEAST_FAVOUR);
            }
        });
        Some(favours)
    }

    /// With the courses of these slots only.
    pub fn for_slots(&self, slots: Slots) -> Self {
        Self {
            courses: self.courses.keep_columns(self.grid.cells(self.grid.strata_in(slots))),
            ..self.clone()
        }
    }

    /// Makes topic `order[i]` topic `i`.
    pub fn reorder(&mut self, order: &[usize]) {
        for table in [&mut self.topical, &mut self.courses] {
            reorder_topics(table, self.grid, order);
        }
        for table in [&mut self.scale, &mut self.prior, &mut self.sizes] {
            *table = table.select_columns(order);
        }
    }

    pub fn write<'a>(&'a self, writer: &mut Writer<'a>) {
        writer.sparse("levels.shared", &self.shared);
        writer.sparse("levels.topical", &self.topical);
        writer.sparse("levels.courses", &self.courses);
        writer.matrix("levels.scale", &self.scale);
        writer.matrix("levels.prior", &self.prior);
        writer.matrix("levels.sizes", &self.sizes);
    }

    /// Unless the file has none.
    pub fn read(reader: &Reader, words: usize, grid: Grid) -> Result<Option<Self>> {
        if !reader.has("levels.scale") {
            return Ok(None);
        }
        let strata = grid.by_stratum().dated();
        Ok(Some(Self {
            grid,
            shared: reader.sparse("levels.shared", words, grid.levels())?,
            topical: reader.sparse("levels.topical", words, grid.level_cells(grid.levels()).start)?,
            courses: reader.sparse("levels.courses", words, grid.cells(strata).len())?,
            scale: reader.matrix("levels.scale", strata.len(), grid.topics())?,
            prior: reader.matrix("levels.prior", grid.levels(), grid.topics())?,
            sizes: reader.matrix("levels.sizes", grid.levels(), grid.topics())?,
        }))
    }
}

/// Those that get a course. `sizes` are n[g,k].
pub fn largest_levels(sizes: &Matrix) -> Vec<usize> {
    let tokens = sizes.row_sums();
    let least = LARGE * tokens.iter().sum::<f32>();
    let large = tokens.into_iter().enumerate().filter(|entry| entry.1 >= least);
    best(large, MOST_COURSES).into_iter().map(|entry| entry.0).collect()
}

impl Excess {
    pub fn load(&mut self, factors: &LevelFactors, word: usize) {
        let grid = factors.grid;
        self.width = grid.topics().div_ceil(LANES);
        self.levels.clear();
        self.rows.clear();

        let level_of = |entry: &(usize, f32)| grid.place(entry.0).0.index();
        let mut shared = factors.shared.row(word).iter().peekable();
        let mut topical = factors.topical.row(word).iter().peekable();
        while let Some(level) =
            shared.peek().map(|entry| entry.0).into_iter().chain(topical.peek().map(level_of)).min()
        {
            let factor = shared.next_if(|entry| entry.0 == level).map_or(1.0, |entry| entry.1);
            let start = self.rows.len();
            self.levels.push(level);
            self.rows.resize(start + self.width, Block([factor - 1.0; LANES]));

            let cells = grid.level_cells(level);
            while let Some((cell, own)) = topical.next_if(|entry| entry.0 < cells.end) {
                flat_mut(&mut self.rows[start..])[cell - cells.start] = factor * own - 1.0;
            }
        }
    }

    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = (usize, &[Block])> {
        self.levels.iter().copied().zip(self.rows.chunks_exact(self.width))
    }
}

/// A factor, which is 1 where the row has no cell.
#[inline(always)]
pub fn factor(row: SparseRow, column: usize) -> f32 {
    // A row is often full.
    let at = row.first_from(column, column);
    if row.columns.get(at) == Some(&(column as u32)) { row.values[at] } else { 1.0 }
}
