//! The sums of [`Spread`], a word at a time.

use rayon::prelude::*;

use super::breadth::{Company, Tally, UsualMix, breadths};
use super::shares::{Part, moments, own_sizes};
use super::units::{Place, Units};
use crate::corpus::{Axis, Documents, Stratum};
use crate::counts::{MIN_PAIR_TOKENS, Spread, topic_totals};
use crate::error::Result;
use crate::math::blocks::{balanced_ends, dot, flat, prefetch_within, zeros};
use crate::math::{Accumulator, Block, Matrix, SparseRow, SparseRows, dispatch};
use crate::model::factors::Factors;
use crate::runtime::Step;

/// Smaller parts of a token add nothing that matters to a sum of squares.
const SMALLEST_PART: f32 = 0.05;
/// Words differ much in their work, so each thread gets several bands of them.
const BANDS_PER_THREAD: usize = 8;
/// As many cache lines as stay in the first level.
const FETCHED_TOGETHER: usize = 64;
/// Often enough to stop at once, and seldom enough to cost nothing.
const WORDS_PER_REPORT: usize = 64;

/// The spread in these documents, whose n[d,k] are `counts`, and on the axis of time each word's breadth there. n[w,k]
/// and the `sizes` on that axis are those of the whole corpus.
pub fn gather_spread(
    documents: &Documents,
    counts: &SparseRows,
    factors: &Factors,
    word_topics: &Matrix,
    sizes: &Matrix,
    axis: Axis,
    step: Step,
) -> Result<(Spread, Vec<f32>)> {
    let grid = factors.grid.on(axis);
    let slots = &documents.slots_on(axis, factors.grid);
    let all = [Part { documents, slots, counts, is_taken: &|_| true }];
    let of_topics = || (moments(&all, grid), own_sizes(documents, slots, counts, grid));
    let (units, (shares, own_sizes)) = rayon::join(|| Units::new(documents, slots, counts, grid), of_topics);
    let bag = |position: usize| documents.bags.row(units.documents[position] as usize);
    let uses = SparseRows::transpose(units.documents.len(), &bag, factors.words());
    let work = Work {
        axis,
        units: &units,
        counts,
        factors,
        word_topics,
        totals: topic_totals(sizes),
        usual: UsualMix::new(sizes),
        step,
    };
    let mut bounds = balanced_ends(&documents.word_counts, BANDS_PER_THREAD * rayon::current_num_threads());
    bounds.insert(0, 0);
    let gather_band = |bounds: &[usize]| {
        let mut table = SparseRows::default();
        let mut pooled = SparseRows::default();
        let mut company = Vec::new();
        let mut sums = Accumulator::new(grid.cells(grid.dated()).len());
        for word in bounds[0]..bounds[1] {
            company.push(work.add_word(word, uses.row(word), &mut sums));
            table.push_row(sums.drain());
            work.add_pooled(word, uses.row(word), &mut sums);
            pooled.push_row(sums.drain());
            if word.is_multiple_of(WORDS_PER_REPORT) {
                step.report()?;
            }
        }
        Ok((table, pooled, company))
    };
    let bands: Vec<_> = bounds.par_windows(2).map(gather_band).collect::<Result<_>>()?;
    let (cells, words, company): (Vec<_>, Vec<_>, Vec<_>) = bands.into_iter().collect();
    let spread = Spread {
        cells: SparseRows::stack(cells),
        size_squares: units.size_squares,
        words: SparseRows::stack(words),
        length_squares: units.length_squares,
        own_sizes,
        shares,
    };
    Ok((spread, breadths(&company.concat(), grid.topics())))
}

struct Work<'a> {
    axis: Axis,
    units: &'a Units,
    counts: &'a SparseRows,
    factors: &'a Factors,
    word_topics: &'a Matrix,
    /// n[k]
    totals: Vec<f32>,
    usual: UsualMix,
    step: Step<'a>,
}

impl Work<'_> {
    /// n[d,k] of these documents. They lie all over memory, so several are fetched at a time, and the waits overlap.
    fn topics_at(&self, positions: &[u32]) -> impl Iterator<Item = SparseRow<'_>> {
        let fetch = |&position: &u32| {
            let topics = self.counts.row(self.units.documents[position as usize] as usize);
            prefetch_within(&self.units.places, position as usize..position as usize + 1);
            prefetch_within(topics.columns, 0..1);
            prefetch_within(topics.values, 0..1);
            topics
        };
        positions.chunks(FETCHED_TOGETHER).flat_map(move |some| some.iter().map(fetch).collect::<Vec<_>>())
    }

    /// `uses` are the word's counts by position in [`Units::documents`]. Its tokens are shared out again from each
    /// document's topics, which is close enough for a variance and spares keeping λ.
    fn add_word(&self, word: usize, uses: SparseRow, sums: &mut Accumulator) -> Company {
        let grid = self.factors.grid;
        let by_topic = self.word_topics.values(word);
        if by_topic.iter().all(|&count| count < MIN_PAIR_TOKENS) {
            return Company::default();
        }
        let mut chances = zeros(grid.topics());
        let mut stratum_of_chances = None;
        let mut from_prior = 0.0;
        let mut in_unit = Accumulator::new(grid.topics());
        let mut parts = Vec::new();
        let mut company = Tally::new(&self.usual);
        for (at, ((position, count), topics)) in uses.iter().zip(self.topics_at(uses.columns)).enumerate() {
            let Place { unit, slot, level } = self.units.places[position];
            if stratum_of_chances.replace((slot, level)) != Some((slot, level)) {
                let stratum = match self.axis {
                    Axis::Time => Stratum { slot, level: level.map(usize::from) },
                    Axis::Strata => grid.stratum(slot),
                };
                from_prior = self.load_chances(stratum, word, &mut chances);
            }
            let weights = topics.iter().map(|(topic, size)| (topic, size, size * flat(&chances)[topic]));
            let mass = weights.clone().map(|entry| entry.2).sum::<f32>().max(f32::MIN_POSITIVE);
            let others = topics.sum() - count;
            if others > 0.5 && self.axis == Axis::Time {
                let part =
                    |(topic, size, weight)| (topic, weight / mass, (size - count * (weight / mass)) / others);
                company.add(slot, weights.clone().map(part));
            }
            let scale = count / (mass + from_prior);
            for (topic, _, weight) in weights {
                let part = weight * scale;
                if part >= SMALLEST_PART && by_topic[topic] >= MIN_PAIR_TOKENS {
                    in_unit.add(topic, part);
                    parts.push((slot, topic, part));
                }
            }
            let ends_unit =
                uses.columns.get(at + 1).is_none_or(|&next| self.units.places[next as usize].unit != unit);
            if ends_unit {
                let sizes = self.units.sizes.row(unit as usize);
                let sizes = if sizes.is_empty() { topics } else { sizes };
                for (slot, topic, part) in parts.drain(..) {
                    let at_usual_rate = by_topic[topic] / self.totals[topic] * sizes.get(topic);
                    sums.add(grid.cell(slot, topic), part * (in_unit.get(topic) - 2.0 * at_usual_rate));
                }
                in_unit.clear();
            }
        }
        company.finish()
    }

    /// The same for the word in all topics together, by slot.
    fn add_pooled(&self, word: usize, uses: SparseRow, sums: &mut Accumulator) {
        let rate = self.word_topics.values(word).iter().sum::<f32>() / self.totals.iter().sum::<f32>();
        let place = |position: u32| self.units.places[position as usize];
        let mut counts = uses.values;
        for positions in uses.columns.chunk_by(|&a, &b| place(a).unit == place(b).unit) {
            let own = counts.split_off(..positions.len()).expect("each use has a count");
            let at_usual_rate = rate * self.units.lengths[place(positions[0]).unit as usize];
            let factor = own.iter().sum::<f32>() - 2.0 * at_usual_rate;
            for (&position, count) in positions.iter().zip(own) {
                sums.add(place(position).slot.index(), count * factor);
            }
        }
    }

    /// Loads the word's chance in each topic. Returns their sum, weighted by α.
    fn load_chances(&self, stratum: Stratum, word: usize, chances: &mut [Block]) -> f32 {
        dispatch!(self.step.level(), simd => {
            self.factors.gather(simd, stratum, word, chances);
            dot(simd, chances, self.factors.prior.row(stratum.slot.index()))
        })
    }
}
