//! The E-step: from factors and documents to statistics that add up.
//!
//! Documents go by in period order, a wave at a time. First the threads share out the wave's documents and work
//! out λ; then they share out the words and add λ up. So only one words x topics slice is ever open, and every
//! sum is taken in the documents' order, whatever the number of threads.

use std::ops::Range;

use fearless_simd::{Level, prelude::*};
use rayon::prelude::*;

use super::tally::{Tally, Use};
use crate::corpus::{Documents, Grid, Slot, Stratum};
use crate::counts::Statistics;
use crate::error::Result;
use crate::math::blocks::{add_scaled, balanced_ends, band_numbers, count_above, flat, for_each_above};
use crate::math::{Block, LANES, SparseRow, SparseRows, dispatch, dispatch_by_width};
use crate::model::document::{Document, Rule, Solver, WORDS_AHEAD};
use crate::model::factors::Factors;
use crate::runtime::Step;

/// A task's λ takes about this many blocks, so that a thread's part of a wave stays in its cache.
const TASK_BLOCKS: usize = 1024;
/// With a few each, a thread that finishes early finds more to do.
const TASKS_PER_THREAD: usize = 4;
/// Each band meets every task, and with more than this it would find next to nothing in one.
const MOST_BANDS: usize = 64;

/// What one pass does.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub struct Pass {
    pub rule: Rule,
    /// Smaller n[t,k,w] are left out.
    pub cell_floor: f32,
    /// The same for n[t,g,k,w]. With none, only n[t,g,k] is counted by stratum.
    pub stratum_floor: Option<f32>,
    pub keep: Keep,
}

/// Which n[d,k] a pass returns.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub enum Keep {
    /// Enough to start the next pass from.
    ToResume,
    /// Those above this share of the document, and the largest.
    Above(f32),
}

impl Keep {
    #[inline(always)]
    pub fn push<S: Simd>(self, simd: S, counts: &[Block], bag: SparseRow, kept: &mut SparseRows) {
        let mut floor;
        match self {
            Self::ToResume => {
                floor = 0.02;
                while count_above(simd, counts, floor) > (2 * bag.len()).max(16) {
                    floor *= 2.0;
                }
            }
            Self::Above(share) => {
                floor = share * bag.sum();
                if count_above(simd, counts, floor) == 0 {
                    floor = flat(counts)
                        .iter()
                        .fold(0.0, |most: f32, &count| most.max(count))
                        .next_down()
                        .max(0.0);
                }
            }
        }
        for_each_above(simd, counts, floor, |topic, count| kept.push(topic, count));
        kept.end_row();
    }
}

/// n[d,k], in one table for each task of a [`Schedule`]. The default has none, so a pass starts afresh.
#[derive(Default)]
pub struct DocumentCounts(Vec<SparseRows>);

/// Documents in period order, cut into tasks.
pub struct Schedule<'a> {
    documents: &'a Documents,
    /// The rows by stratum.
    order: Vec<u32>,
    tasks: Vec<Task>,
    /// Where the words are cut into one band for each thread, and each word's band.
    band_ends: Vec<usize>,
    band_of_word: Vec<u16>,
}

/// Documents of one slot.
struct Task {
    slot: Slot,
    /// In the schedule's order.
    positions: Range<usize>,
}

impl<'a> Schedule<'a> {
    pub fn new(documents: &'a Documents, topics: usize) -> Self {
        let Documents { bags, slots, word_counts, .. } = documents;
        let mut order: Vec<u32> = (0..slots.len() as u32).collect();
        order.par_sort_by_key(|&row| (slots[row as usize], documents.levels.get(row as usize)));
        let mut tasks: Vec<Task> = Vec::new();
        let mut blocks = 0;
        for (position, &row) in order.iter().enumerate() {
            let slot = slots[row as usize];
            match tasks.last_mut() {
                Some(task) if task.slot == slot && blocks < TASK_BLOCKS => task.positions.end += 1,
                _ => {
                    tasks.push(Task { slot, positions: position..position + 1 });
                    blocks = 0;
                }
            }
            blocks += (bags.span(row as usize).len() + 1) * topics.div_ceil(LANES);
        }
        // A rare word's rows are seldom in the cache, so it costs more than its tokens.
        let costs: Vec<u32> = word_counts.iter().map(|&count| count + count.min(100)).collect();
        let band_ends = balanced_ends(&costs, rayon::current_num_threads().min(MOST_BANDS));
        Self { documents, order, tasks, band_of_word: band_numbers(&band_ends), band_ends }
    }

    /// Deals out a table by row.
    pub fn by_task(&self, table: &SparseRows) -> DocumentCounts {
        let own = |task: &Task| {
            SparseRows::from_rows(
                self.order[task.positions.clone()].iter().map(|&row| table.row(row as usize)),
            )
        };
        DocumentCounts(self.tasks.par_iter().map(own).collect())
    }

    /// Puts the counts back in the order of the rows.
    pub fn by_row(&self, counts: &DocumentCounts) -> SparseRows {
        SparseRows::scatter(self.order.len(), &counts.0, &|task, at| {
            self.order[self.tasks[task].positions.start + at]
        })
    }

    #[inline(always)]
    fn bag(&self, position: usize) -> SparseRow<'a> {
        self.documents.bags.row(self.order[position] as usize)
    }

    #[inline(always)]
    fn stratum(&self, position: usize) -> Stratum {
        self.documents.stratum(self.order[position] as usize)
    }

    /// A single pass, from n[d,k] by row if there are any. Returns them by row.
    pub fn run_once(
        &self,
        factors: &Factors,
        pass: Pass,
        start: Option<SparseRows>,
        step: Step,
    ) -> Result<(Statistics, SparseRows)> {
        let mut counts = start.map(|start| self.by_task(&start)).unwrap_or_default();
        Ok((self.run(factors, pass, &mut counts, step)?, self.by_row(&counts)))
    }

    /// Starts from `counts`, and leaves the new ones in their place.
    pub fn run(
        &self,
        factors: &Factors,
        pass: Pass,
        counts: &mut DocumentCounts,
        step: Step,
    ) -> Result<Statistics> {
        let grid = factors.grid;
        let topics = grid.topics();
        let level = step.level();
        let starts: Vec<usize> = [0].into_iter().chain(self.band_ends.iter().copied()).collect();
        let tallies_of = |grid: Grid, floor: f32| -> Vec<Tally> {
            starts.par_windows(2).map(|ends| Tally::new(ends[0]..ends[1], grid, floor)).collect()
        };
        let mut tallies = tallies_of(grid, pass.cell_floor);
        let has_levels = grid.levels() > 0;
        let stratum_floor = pass.stratum_floor.unwrap_or(f32::MAX);
        let mut stratum_tallies =
            if has_levels { tallies_of(grid.by_stratum(), stratum_floor) } else { Vec::new() };
        let mut workers: Vec<Worker> =
            (0..TASKS_PER_THREAD * rayon::current_num_threads()).map(|_| Worker::new(topics)).collect();
        let mut sizes = vec![0.0; grid.cells(grid.by_stratum().all()).len()];
        let mut log_likelihood = 0.0;
        let mut length_squares = 0.0;
        counts.0.resize_with(self.tasks.len(), SparseRows::default);
        for (wave, counts) in self.tasks.chunks(workers.len()).zip(counts.0.chunks_mut(workers.len())) {
            workers.par_iter_mut().zip(wave).zip(counts).for_each(|((worker, task), counts)| {
                dispatch_by_width!(level, factors.base.width(), [1 2 4 7], simd, width => {
                    worker.solve(simd, width(), self, task, factors, pass, counts)
                });
                *counts = worker.counts.clone();
                worker.sort_by_band(self, task);
            });
            let workers = &workers[..wave.len()];
            tally(&mut tallies, workers, None, level);
            if pass.stratum_floor.is_some() {
                tally(&mut stratum_tallies, workers, Some(grid), level);
            }

            for worker in workers {
                for (&stratum, own) in worker.strata.iter().zip(worker.sizes.chunks(factors.base.width())) {
                    let sizes = &mut sizes[grid.cells(grid.number(stratum))];
                    sizes.iter_mut().zip(flat(own)).for_each(|(sum, &size)| *sum += f64::from(size));
                }
                log_likelihood += worker.log_likelihood;
                length_squares += worker.length_squares;
            }
            step.report()?;
        }
        let mut statistics = Tally::join(tallies, grid, &by_slot(&sizes, grid), level);
        statistics.length_squares = length_squares;
        statistics.log_likelihood = log_likelihood + period_log_likelihood(factors, &statistics.word_slots);
        statistics.by_stratum = has_levels.then(|| {
            Box::new(Statistics {
                length_squares,
                ..Tally::join(stratum_tallies, grid.by_stratum(), &sizes, level)
            })
        });
        Ok(statistics)
    }
}

/// Adds a wave's λ to each band's tally: by slot or, with the grid, by stratum.
fn tally(tallies: &mut [Tally], workers: &[Worker], strata: Option<Grid>, level: Level) {
    tallies.par_iter_mut().enumerate().for_each(|(band, tally)| {
        dispatch!(level, simd => for worker in workers {
            let slot_of = |place: u16| {
                let stratum = worker.strata[usize::from(place)];
                strata.map_or(stratum.slot, |grid| grid.number(stratum))
            };
            tally.add(simd, &worker.uses_by_band[band], slot_of, &worker.shares);
        });
    });
}

/// From a table by the strata's cells to one by the slots'.
fn by_slot(sizes: &[f64], grid: Grid) -> Vec<f64> {
    let mut sums = vec![0.0; grid.cells(grid.all()).len()];
    for number in grid.by_stratum().dated().iter() {
        let of_slot = &mut sums[grid.cells(grid.stratum(number).slot)];
        of_slot.iter_mut().zip(&sizes[grid.cells(number)]).for_each(|(sum, size)| *sum += size);
    }
    sums
}

/// Σ n[t,w] η²[t,w]
fn period_log_likelihood(factors: &Factors, word_slots: &SparseRows) -> f64 {
    let of_word = |word: usize| {
        let term =
            |(slot, count): (usize, f32)| f64::from(count * libm::logf(factors.shared(Slot::at(slot), word)));
        if factors.period.row(word).is_flat() { 0.0 } else { word_slots.row(word).iter().map(term).sum() }
    };
    (0..factors.words()).into_par_iter().map(of_word).collect::<Vec<f64>>().iter().sum()
}

/// What solving one task's documents needs and yields.
struct Worker {
    /// The words of the task, so that each band meets only its own.
    uses_by_band: Vec<Vec<Use>>,
    solver: Solver,
    /// λ, for one document after another.
    shares: Vec<Block>,
    counts: SparseRows,
    /// The task's strata, and a row of n[t,g,·] for each.
    strata: Vec<Stratum>,
    sizes: Vec<Block>,
    log_likelihood: f64,
    length_squares: f64,
}

impl Worker {
    fn new(topics: usize) -> Self {
        Self {
            solver: Solver::new(topics),
            uses_by_band: Vec::new(),
            shares: Vec::new(),
            counts: SparseRows::default(),
            strata: Vec::new(),
            sizes: Vec::new(),
            log_likelihood: 0.0,
            length_squares: 0.0,
        }
    }

    #[inline(always)]
    #[allow(clippy::too_many_arguments)]
    fn solve<S: Simd>(
        &mut self,
        simd: S,
        width: usize,
        schedule: &Schedule,
        Task { positions, slot }: &Task,
        factors: &Factors,
        pass: Pass,
        starts: &SparseRows,
    ) {
        let blocks = positions.clone().map(|position| schedule.bag(position).len() * width).sum();
        self.shares.resize(self.shares.len().max(blocks), Block::default());
        self.strata.clear();
        self.sizes.clear();
        self.counts.clear();
        self.log_likelihood = 0.0;
        self.length_squares = 0.0;
        let mut free = &mut self.shares[..];
        let mut starts = starts.iter();
        for position in positions.clone() {
            let bag = schedule.bag(position);
            let start = starts.next().unwrap_or_default();
            if position + 1 < positions.end {
                let first_words = schedule.bag(position + 1).columns.iter().take(WORDS_AHEAD);
                first_words.for_each(|&word| factors.prefetch(*slot, word as usize));
            }
            if bag.is_empty() {
                self.counts.end_row();
                continue;
            }
            let shares = free.split_off_mut(..bag.len() * width).expect("there is room for every document");
            let stratum = schedule.stratum(position);
            if self.strata.last() != Some(&stratum) {
                self.strata.push(stratum);
                self.sizes.resize(self.strata.len() * width, Block::default());
            }
            let document = Document { bag, stratum, start };
            self.log_likelihood += self.solver.solve(simd, width, factors, pass.rule, document, shares);
            self.length_squares += f64::from(bag.sum()).powi(2);
            add_scaled(simd, &mut self.sizes[(self.strata.len() - 1) * width..], 1.0, &self.solver.counts);
            pass.keep.push(simd, &self.solver.counts, bag, &mut self.counts);
        }
    }

    fn sort_by_band(&mut self, schedule: &Schedule, task: &Task) {
        self.uses_by_band.resize(schedule.band_ends.len(), Vec::new());
        self.uses_by_band.iter_mut().for_each(Vec::clear);
        let mut row = 0;
        let mut stratum = 0;
        for position in task.positions.clone().filter(|&position| !schedule.bag(position).is_empty()) {
            stratum += u16::from(self.strata[usize::from(stratum)] != schedule.stratum(position));
            let SparseRow { columns, values } = schedule.bag(position);
            for (&word, &count) in columns.iter().zip(values) {
                let band = usize::from(schedule.band_of_word[word as usize]);
                self.uses_by_band[band].push(Use { word, count, row, stratum });
                row += 1;
            }
        }
    }
}
