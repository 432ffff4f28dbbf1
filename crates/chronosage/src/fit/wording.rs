//! The pass that compares the levels' wording within each period.
//!
//! A level's units are dealt into a few lots. For each topic it sums the products of every two lots' word counts, which
//! is all that [`crate::findings::Products`] needs.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use fearless_simd::Simd;
use rayon::prelude::*;

use crate::corpus::{Documents, Slot};
use crate::error::Result;
use crate::findings::{Distance, PAIRED_LEVELS, Products, measure_distances};
use crate::math::blocks::{add_scaled, flat, for_each_above, zeros};
use crate::math::{Block, Matrix, SparseRows, dispatch};
use crate::model::factors::Factors;
use crate::runtime::Step;

/// In a period. The work grows with the square of this, and each level needs two.
const LOTS: usize = 64;
/// For one level. More would gain under a sixteenth of the pairs of units.
const MOST_LOTS: usize = 16;
/// Added to a word's rate where that divides. Rarer words would add much noise and little else.
const RARE: f32 = 1e-4;
/// Smaller parts of a token are left out.
const LEAST_PART: f32 = 0.02;

/// For each period or, without any, for all the text. `topics` are n[d,k].
pub fn distances(
    documents: &Documents,
    topics: &SparseRows,
    factors: &Factors,
    step: Step,
) -> Result<Vec<Distance>> {
    let grid = factors.grid;
    let is_taken = |&document: &usize| {
        documents.levels.get(document).is_some() && documents.slots[document].index() < grid.shown().len()
    };
    let mut taken: Vec<usize> = documents.usable().filter(is_taken).collect();
    taken.sort_by_key(|&document| documents.slots[document]);

    let in_period = |own: &[usize]| {
        step.report()?;
        let slot = documents.slots[own[0]];
        let (levels, lots) = deal(documents, own);
        let mut pass = Pass::new(documents, topics, factors, slot, levels.len());
        dispatch!(step.level(), simd => pass.run(simd, &lots));
        Ok(measure_distances(&pass.products, &levels, slot, grid))
    };
    let periods = taken.par_chunk_by(|&a, &b| documents.slots[a] == documents.slots[b]);
    Ok(periods.map(in_period).collect::<Result<Vec<_>>>()?.concat())
}

/// Each lot's level, and the documents that are in a lot, each with its own.
fn deal(documents: &Documents, own: &[usize]) -> (Vec<usize>, Vec<(usize, usize)>) {
    let place = |document: usize| (documents.levels.get(document).unwrap_or(0), documents.units[document]);
    let mut tokens = BTreeMap::<(usize, u32), u64>::new();
    own.iter().for_each(|&document| {
        *tokens.entry(place(document)).or_default() += documents.bags.row(document).sum() as u64
    });

    let mut units = Vec::from_iter(tokens);
    units.sort_by_key(|&((level, _), tokens)| (level, Reverse(tokens)));
    let mut by_level: Vec<_> =
        units.chunk_by(|a, b| a.0.0 == b.0.0).filter(|units| units.len() > 1).collect();
    by_level.sort_by_key(|units| {
        (units[0].0.0 >= PAIRED_LEVELS, Reverse(units.iter().map(|unit| unit.1).sum::<u64>()))
    });
    by_level.truncate(if by_level.len() > 1 { LOTS / 2 } else { 0 });

    let mut levels = Vec::new();
    let mut lot_of = BTreeMap::new();
    for units in &by_level {
        let lots = (LOTS / by_level.len()).min(MOST_LOTS).min(units.len());
        lot_of.extend(units.iter().enumerate().map(|(rank, unit)| (unit.0, levels.len() + rank % lots)));
        levels.resize(levels.len() + lots, units[0].0.0);
    }
    (levels, own.iter().filter_map(|&document| Some((document, *lot_of.get(&place(document))?))).collect())
}

struct Pass<'a> {
    documents: &'a Documents,
    topics: &'a SparseRows,
    factors: &'a Factors,
    slot: Slot,
    /// By topic.
    products: Vec<Products>,
    /// One word's tokens, topics x lots, and the topics that have any.
    counts: Matrix,
    used: Vec<usize>,
    chances: Vec<Block>,
}

impl<'a> Pass<'a> {
    fn new(
        documents: &'a Documents,
        topics: &'a SparseRows,
        factors: &'a Factors,
        slot: Slot,
        lots: usize,
    ) -> Self {
        let products = Products { sizes: zeros(lots), sums: Matrix::zeros(lots, lots) };
        Self {
            documents,
            topics,
            factors,
            slot,
            products: vec![products; factors.topics()],
            counts: Matrix::zeros(factors.topics(), lots),
            used: Vec::new(),
            chances: zeros(factors.topics()),
        }
    }

    /// Tokens are shared out as if no text had a level, so that the levels' own effects cannot draw any.
    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, lots: &[(usize, usize)]) {
        let bag = |place: usize| self.documents.bags.row(lots[place].0);
        let uses = SparseRows::transpose(lots.len(), &bag, self.factors.words());
        for (word, uses) in uses.iter().enumerate().filter(|entry| !entry.1.is_empty()) {
            self.factors.gather(simd, self.slot.into(), word, &mut self.chances);
            for (place, count) in uses.iter() {
                self.share_out(lots[place], count);
            }
            self.close(simd, word);
        }
    }

    #[inline(always)]
    fn share_out(&mut self, (document, lot): (usize, usize), count: f32) {
        let weights =
            self.topics.row(document).iter().map(|(topic, size)| (topic, size * flat(&self.chances)[topic]));
        let scale = count / weights.clone().map(|entry| entry.1).sum::<f32>().max(f32::MIN_POSITIVE);
        for (topic, weight) in weights.filter(|entry| entry.1 * scale > LEAST_PART) {
            self.counts.values_mut(topic)[lot] += weight * scale;
            self.used.push(topic);
        }
    }

    #[inline(always)]
    fn close<S: Simd>(&mut self, simd: S, word: usize) {
        self.used.sort_unstable();
        self.used.dedup();
        let shared = self.factors.shared(self.slot, word);
        for topic in self.used.drain(..) {
            let Products { sizes, sums } = &mut self.products[topic];
            let counts = self.counts.row_mut(topic);
            let weight = 1.0 / (flat(&self.chances)[topic] * shared + RARE);
            add_scaled(simd, sizes, 1.0, counts);
            for_each_above(simd, counts, 0.0, |lot, count| {
                add_scaled(simd, sums.row_mut(lot), count * weight, counts)
            });
            counts.fill(Block::default());
        }
    }
}
