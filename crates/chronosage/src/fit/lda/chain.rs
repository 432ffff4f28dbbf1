//! The state of the sampler, and the schedule of a sweep.
//!
//! A sweep is a series of batches. The shards of a batch are sampled side by side against the same counts, and
//! then their moves are applied. Batches and shards depend on the corpus and the seed alone, and counts are whole
//! numbers, so the threads cannot change the result.

use rayon::prelude::*;

use super::counts::WordCounts;
use super::shard::{Frozen, Move, Shard, Token};
use super::{dense, sparse};
use crate::corpus::Corpus;
use crate::error::Result;
use crate::math::blocks::{balanced_ends, padded};
use crate::math::draw::DRAWS;
use crate::math::random::Stream;
use crate::math::{Matrix, SparseRows};
use crate::model::archive::{Reader, Writer};
use crate::runtime::Step;

/// A document sees the moves of all but about one in this many of the others.
const BATCHES: usize = 32;
/// Keeps the time between chances to stop short.
const MAX_BATCH_TOKENS: usize = 200_000;
const SHARD_TOKENS: usize = 3000;
/// Up to this size each document is its own batch, which is the exact sequential chain.
const EXACT_TOKENS: usize = 5000;
/// From this many topics the sparse step is the faster.
const SPARSE_TOPICS: usize = 256;

pub struct Chain {
    batches: Vec<Vec<Shard>>,
    pub counts: WordCounts,
    is_sparse: bool,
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

/// What sampling one shard needs and yields.
#[derive(Clone, Default)]
struct Worker {
    dense: Option<Matrix>,
    sparse: Option<sparse::Room>,
    log: Vec<Move>,
    moves_by_band: Vec<Vec<Move>>,
    gains: Vec<i64>,
}

impl Chain {
    pub fn new(corpus: &Corpus, alpha: Vec<f64>, beta: f64, seed: u64) -> Self {
        let tokens = corpus.census.tokens as usize;
        let batches =
            if tokens <= EXACT_TOKENS { usize::MAX } else { BATCHES.max(tokens / MAX_BATCH_TOKENS) };
        let is_sparse = alpha.len() >= SPARSE_TOPICS;
        Self::with_schedule(corpus, alpha, beta, seed, batches, is_sparse)
    }

    pub fn with_schedule(
        corpus: &Corpus,
        alpha: Vec<f64>,
        beta: f64,
        seed: u64,
        batches: usize,
        is_sparse: bool,
    ) -> Self {
        let (topics, words) = (alpha.len(), corpus.word_counts.len());
        // Neighbouring rows share their rare words, so they are better apart.
        let mut rows: Vec<u32> = corpus.usable_rows().map(|row| row as u32).collect();
        Stream::new(seed, 0).shuffle(&mut rows);
        let batches = batches.min(rows.len());
        let shards =
            (corpus.census.tokens as usize / batches / SHARD_TOKENS).min(rows.len() / batches / (2 * DRAWS));
        // A power of two divides evenly among the usual numbers of cores.
        let shards = 1 << shards.max(1).ilog2();
        let shard = |index: usize| {
            let cut = |index: usize| index * rows.len() / (batches * shards);
            Shard::new(&corpus.bags, &rows[cut(index)..cut(index + 1)], topics, Stream::new(seed, index + 1))
        };
        let batch = |batch: usize| (batch * shards..(batch + 1) * shards).map(shard).collect();

        let band_ends = balanced_ends(&corpus.word_counts, rayon::current_num_threads().min(shards));
        let moves_by_band = vec![Vec::new(); band_ends.len()];
        let worker = Worker { moves_by_band, gains: vec![0; topics], ..Worker::default() };
        let mut chain = Self {
            batches: (0..batches).into_par_iter().map(batch).collect(),
            counts: WordCounts::Dense(Matrix::zeros(0, topics)),
            is_sparse,
            totals: Vec::new(),
            alpha,
            beta,
            sweeps: 0,
            seed,
            band_of_word: (0..words)
                .map(|word| band_ends.partition_point(|&end| end <= word) as u16)
                .collect(),
            band_ends,
            workers: vec![worker; shards],
        };
        chain.recount();
        chain
    }

    /// Gives each topic the number in `numbers`, among as many topics as `alpha` has.
    pub fn renumber(&mut self, numbers: &[u16], alpha: Vec<f64>) {
        self.for_each_document(|tokens| {
            tokens.iter_mut().for_each(|token| token.topic = numbers[usize::from(token.topic)])
        });
        self.alpha = alpha;
        self.recount();
    }

    /// The counts are out of date afterwards, until [`Self::renumber`].
    pub fn for_each_document(&mut self, change: impl Fn(&mut [Token]) + Sync) {
        self.batches.par_iter_mut().flatten().for_each(|shard| shard.documents_mut().for_each(&change));
    }

    fn recount(&mut self) {
        self.counts = WordCounts::Dense(Matrix::zeros(0, 1));
        let mut table = Matrix::zeros(self.band_of_word.len(), self.alpha.len());
        self.totals = vec![0; self.alpha.len()];
        for (_, tokens) in self.batches.iter().flatten().flat_map(Shard::documents) {
            for token in tokens {
                table.values_mut(token.word as usize)[usize::from(token.topic)] += 1.0;
                self.totals[usize::from(token.topic)] += 1;
            }
        }
        self.counts = WordCounts::new(table, self.is_sparse);
        self.workers.iter_mut().for_each(|worker| (worker.dense, worker.sparse) = (None, None));
    }

    pub fn sweep(&mut self, step: Step) -> Result<()> {
        let alpha = padded(&self.alpha.iter().map(|&alpha| alpha as f32).collect::<Vec<_>>());
        for (number, batch) in self.batches.iter_mut().enumerate() {
            let first = number * batch.len();
            let totals = padded(&self.totals.iter().map(|&total| total as f32).collect::<Vec<_>>());
            let (totals, alpha, beta, level) = (&totals[..], &alpha[..], self.beta as f32, step.level());
            batch.par_iter_mut().zip(&mut self.workers).enumerate().for_each(|(index, (shard, worker))| {
                let stream = Stream::of_sweep(self.seed, self.sweeps, first + index);
                let Worker { dense, sparse, log, moves_by_band, gains } = worker;
                log.resize(log.len().max(shard.tokens()), Move::default());
                let moves = match &self.counts {
                    WordCounts::Dense(counts) => {
                        let room = dense.get_or_insert_with(|| dense::room(counts.columns()));
                        shard.sample(level, &Frozen { counts, totals, alpha, beta }, stream, room, log)
                    }
                    WordCounts::Sparse(counts) => {
                        let room = sparse.get_or_insert_with(|| sparse::Room::new(counts.topics()));
                        room.sample(level, shard, &Frozen { counts, totals, alpha, beta }, stream, log)
                    }
                };
                moves_by_band.iter_mut().for_each(Vec::clear);
                for &moved in &log[..moves] {
                    moves_by_band[usize::from(self.band_of_word[moved.word as usize])].push(moved);
                    gains[usize::from(moved.from)] -= 1;
                    gains[usize::from(moved.to)] += 1;
                }
            });
            self.counts.apply(level, &self.band_ends, |band| {
                self.workers.iter().flat_map(move |worker| &worker.moves_by_band[band])
            });
            for worker in &mut self.workers {
                self.totals
                    .iter_mut()
                    .zip(&mut worker.gains)
                    .for_each(|(total, gain)| *total += std::mem::take(gain));
            }
            step.report()?;
        }
        self.counts.tidy(&self.band_ends);
        self.sweeps += 1;
        Ok(())
    }

    pub fn write(&self) -> Writer<'static> {
        let mut writer = Writer::new(&(self.sweeps, &self.alpha, self.beta));
        let tokens = self.batches.iter().flatten().flat_map(Shard::documents).flat_map(|document| document.1);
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
        let known = 1..=self.totals.len();
        reader.require(
            "topics",
            known.contains(&self.alpha.len())
                && topics.iter().all(|&topic| usize::from(topic) < self.alpha.len()),
        )?;
        self.batches
            .iter_mut()
            .flatten()
            .flat_map(Shard::documents_mut)
            .flatten()
            .zip(topics)
            .for_each(|(token, topic)| token.topic = topic);
        self.recount();

        Ok(Some(()))
    }

    /// Each document's row and tokens, in no useful order.
    pub fn documents(&self) -> impl ParallelIterator<Item = (usize, &[Token])> {
        self.batches.par_iter().flatten().flat_map_iter(Shard::documents)
    }

    /// n[d,k], for this many rows of the corpus.
    pub fn document_counts(&self, rows: usize) -> SparseRows {
        let mut tokens_of_row: Vec<&[Token]> = vec![&[]; rows];
        for (row, tokens) in self.batches.iter().flatten().flat_map(Shard::documents) {
            tokens_of_row[row] = tokens;
        }
        let tally = |documents: &[&[Token]]| {
            let (mut counts, mut topics) = (SparseRows::default(), Vec::new());
            for tokens in documents {
                topics.clear();
                topics.extend(tokens.iter().map(|token| u32::from(token.topic)));
                counts.push_tally(&mut topics);
            }
            counts
        };
        SparseRows::stack(tokens_of_row.par_chunks(1024).map(tally).collect::<Vec<_>>())
    }
}
