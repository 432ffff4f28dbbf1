//! The state of the sampler, and the schedule of a sweep.
//!
//! A sweep is a series of batches. The shards of a batch are sampled side by side against the same counts, and
//! then their moves are applied. Batches and shards depend on the corpus and the seed alone, and counts are whole
//! numbers, so the threads cannot change the result.

use std::cmp::Reverse;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use super::counts::{Frozen, WordCounts};
use super::shard::{Document, MAX_LANES, Shard};
use super::sketch::Sketch;
use super::worker::Worker;
use crate::archive::{Reader, Writer};
use crate::corpus::Documents;
use crate::error::Result;
use crate::math::blocks::{balanced_ends, band_numbers};
use crate::math::random::Stream;
use crate::math::{LANES, Matrix, SparseRows};
use crate::runtime::Step;

/// A document sees the moves of all but about one in this many of the others. With more, threads would have less to share.
const BATCHES: usize = 8;
/// A few long documents have as few as this, so that a batch can still have two shards.
const FEWEST_BATCHES: usize = 4;
/// Keeps the time between chances to stop short.
const MAX_BATCH_TOKENS: usize = 200_000;
const SHARD_TOKENS: usize = 3000;
/// The kernels take documents eight at a time.
const OCTET: usize = 8;
/// Up to this size each document is its own batch, which is the exact sequential chain.
const EXACT_TOKENS: usize = 5000;
/// A fine sweep has this many times the batches.
const FINER: usize = 8;
/// From this many topics the sparse step is the faster, once a token's word is on average in under one topic of so many.
const SPARSE_TOPICS: usize = 256;
const SPARSE_ONE_IN: u64 = 5;

/// How much of a batch is sampled against the same counts.
#[derive(Clone, Copy)]
pub enum Grain {
    Coarse,
    /// Nearer to the sequential chain, but with less for threads to share.
    Fine,
}

pub struct Chain {
    /// Batch after batch, with one shard in each for each worker. Their documents are in no useful order.
    pub shards: Vec<Shard>,
    pub counts: WordCounts,
    /// n[k]
    pub totals: Vec<i64>,
    pub alpha: Vec<f64>,
    pub beta: f64,
    /// Sweeps done.
    pub sweeps: usize,
    seed: u64,
    /// Where the words are cut into one band for each thread, and each word's band.
    band_ends: Vec<usize>,
    band_of_word: Vec<u16>,
    workers: Vec<Worker>,
}

impl Chain {
    pub fn new(corpus: &Documents, alpha: Vec<f64>, beta: f64, seed: u64, sketch: Option<&Sketch>) -> Self {
        let tokens = corpus.tokens as usize;
        let usual = (corpus.usable().count() / (2 * OCTET)).clamp(FEWEST_BATCHES, BATCHES);
        let batches = if tokens <= EXACT_TOKENS { usize::MAX } else { usual.max(tokens / MAX_BATCH_TOKENS) };
        Self::with_schedule(corpus, alpha, beta, seed, batches, sketch)
    }

    pub fn with_schedule(
        corpus: &Documents,
        alpha: Vec<f64>,
        beta: f64,
        seed: u64,
        batches: usize,
        sketch: Option<&Sketch>,
    ) -> Self {
        let topics = alpha.len();
        let document = |row: usize| Document { row: row as u32, length: corpus.bags.row(row).sum() as u32 };
        let mut documents: Vec<Document> = corpus.usable().map(document).collect();
        // Neighbouring rows share their rare words, so they are better apart.
        Stream::new(seed, 0).shuffle(&mut documents);
        documents.par_sort_by_key(|document| Reverse(document.length));
        let batches = batches.min(documents.len());
        let in_batch = documents.len() / batches;
        let shards = (corpus.tokens as usize / batches / SHARD_TOKENS).min(in_batch / OCTET);
        // A power of two divides evenly among the usual numbers of cores.
        let shards = 1 << shards.max(1).ilog2();
        // Longer rows of scales would crowd the words out of the first cache.
        let most = if topics <= 4 * LANES { MAX_LANES } else { MAX_LANES / 2 };
        let lanes = if in_batch < OCTET { in_batch } else { (in_batch / shards / OCTET * OCTET).min(most) };
        let shard = |index: usize| {
            let groups = documents.chunks(lanes).skip(index).step_by(batches * shards).map(Box::from);
            Shard::new(&corpus.bags, groups.collect(), topics, sketch, Stream::new(seed, index + 1))
        };

        let band_ends = balanced_ends(&corpus.word_counts, rayon::current_num_threads().min(shards));
        let mut chain = Self {
            shards: (0..batches * shards).into_par_iter().map(shard).collect(),
            counts: WordCounts::Dense(Matrix::zeros(0, topics)),
            totals: Vec::new(),
            alpha,
            beta,
            sweeps: 0,
            seed,
            band_of_word: band_numbers(&band_ends),
            band_ends,
            workers: vec![Worker::default(); shards],
        };
        chain.recount();
        chain
    }

    fn recount(&mut self) {
        // The old counts go first.
        self.counts = WordCounts::Dense(Matrix::zeros(0, 1));
        let topics = self.alpha.len();
        let words = self.band_of_word.len();
        let counts: Vec<AtomicU32> =
            std::iter::repeat_with(AtomicU32::default).take(words * topics).collect();
        self.shards.par_iter().for_each(|shard| {
            for token in &shard.tokens {
                counts[token.word as usize * topics + usize::from(token.topic)].fetch_add(1, Relaxed);
            }
        });
        let table =
            Matrix::from_fn(words, topics, |word, topic| counts[word * topics + topic].load(Relaxed) as f32);
        drop(counts);
        self.totals = table.column_sums().iter().map(|&total| total as i64).collect();
        self.counts = WordCounts::Dense(table);
    }

    /// Puts n[w,k] into the form in which it is now faster to draw from.
    pub fn choose_form(&mut self) {
        let topics = self.alpha.len();
        if topics >= SPARSE_TOPICS {
            let cells = self.totals.iter().sum::<i64>() as u64 * topics as u64;
            self.counts.set_form(SPARSE_ONE_IN * self.counts.entries_met() < cells);
        }
    }

    pub fn sweep(&mut self, grain: Grain, step: Step) -> Result<()> {
        let level = step.level();
        let side_by_side = match grain {
            Grain::Coarse => self.workers.len(),
            Grain::Fine => self.workers.len().div_ceil(FINER),
        };
        let workers = &mut self.workers[..side_by_side];
        for (number, batch) in self.shards.chunks_mut(side_by_side).enumerate() {
            let first = number * side_by_side;
            let frozen = Frozen {
                counts: &self.counts,
                totals: &self.totals,
                alpha: &self.alpha,
                beta: self.beta as f32,
            };
            batch.par_iter_mut().zip(&mut *workers).enumerate().for_each(|(index, (shard, worker))| {
                worker.sample(level, shard, &frozen, Stream::of_sweep(self.seed, self.sweeps, first + index));
                worker.sort_moves(self.band_ends.len(), &self.band_of_word);
            });
            let logs = |band| workers.iter().map(move |worker| worker.moves_in(band));
            for gains in self.counts.apply(level, &self.band_ends, logs) {
                self.totals.iter_mut().zip(gains).for_each(|(total, gain)| *total += i64::from(gain));
            }
            step.report()?;
        }
        self.counts.tidy(&self.band_ends);
        self.sweeps += 1;
        Ok(())
    }

    pub fn write(&self) -> Writer<'static> {
        let mut writer = Writer::new(&(self.sweeps, &self.alpha, self.beta));
        let tokens = self.shards.iter().flat_map(|shard| &shard.tokens);
        writer.owned("topics", &tokens.map(|token| token.topic).collect::<Vec<_>>());
        writer
    }

    /// Takes on the state that [`Self::write`] wrote, if the file holds one.
    pub fn read(&mut self, reader: &Reader) -> Result<Option<()>> {
        if !reader.has("topics") {
            return Ok(None);
        }
        (self.sweeps, self.alpha, self.beta) = reader.header()?;
        let topics: Vec<u16> = reader.array("topics")?;
        reader.require(
            "topics",
            self.alpha.len() == self.totals.len()
                && topics.iter().all(|&topic| usize::from(topic) < self.alpha.len()),
        )?;
        let tokens = self.shards.iter_mut().flat_map(|shard| &mut shard.tokens);
        tokens.zip(topics).for_each(|(token, topic)| token.topic = topic);
        self.recount();
        Ok(Some(()))
    }

    /// n[d,k], for this many rows of the corpus.
    pub fn document_counts(&self, rows: usize) -> SparseRows {
        let (own_rows, parts): (Vec<Vec<u32>>, Vec<_>) = self
            .shards
            .par_iter()
            .map(|shard| {
                (shard.documents().map(|document| document.0.row).collect(), shard.document_counts())
            })
            .unzip();
        SparseRows::scatter(rows, &parts, &|shard, at| own_rows[shard][at])
    }
}
