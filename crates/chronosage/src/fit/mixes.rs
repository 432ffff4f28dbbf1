//! Whether a shift in the mix of sources could have moved a word.
//!
//! For a column, a word's count in level g and at time t is taken as n[g,t] · a[g] · b[t], with n its topic's tokens. So
//! `a` says how the levels differ at one and the same time, and Σ n[g,t] · a[g] is what the mix alone would give.

use fearless_simd::Level;
use rayon::prelude::*;

use super::owners::Timing;
use crate::corpus::{Categories, Corpus, Grid};
use crate::counts::{Mix, Move, gain};
use crate::error::Result;
use crate::history::SharesByMix;
use crate::math::blocks::{add_scaled, balanced_ends, dot, flat, flat_mut, padded, zeros};
use crate::math::{Matrix, SparseRows, best, dispatch};
use crate::model::factors::Factors;
use crate::runtime::Step;

/// The largest levels are told apart, and the rest are one more, which makes three vectors.
const LEVELS: usize = 47;
/// Periods are joined into at most this many stretches. A mix seldom moves faster.
const STRETCHES: usize = 64;
/// In tokens. It draws a level with little text towards the others.
const SHRINKAGE: f32 = 0.5;
/// Each round brings the level's effects most of the way, as long as the levels overlap in time.
const ROUNDS: usize = 5;
/// A mix is worth testing if it makes this part of a move. The smoothed course also fits some noise, which no mix can.
const LEAST_PART: f32 = 0.33;

/// In nats, by which the levels must account for a word better than time does, after half a nat for each. If they cause
/// its move, time is only a blurred view of them; and if time does, it is the other way round.
const LEAST_LEAD: f32 = 3.0;

/// A level owns a topic if it has this part of it, and twice its part of all the text.
const OWNED: f64 = 0.75;

/// A column whose levels share their time.
struct Column<'a> {
    name: &'a str,
    /// By input row.
    levels: Vec<u8>,
    /// For each topic, and last for all of them: stretches x levels.
    sizes: Vec<Matrix>,
    /// The same over all stretches.
    totals: Vec<Vec<f64>>,
}

impl Column<'_> {
    fn owns(&self, topic: usize) -> bool {
        let parts = |sizes: &[f64]| Vec::from_iter(sizes.iter().map(|size| size / sizes.iter().sum::<f64>()));
        let of_all = parts(&self.totals[self.totals.len() - 1]);
        parts(&self.totals[topic]).iter().zip(of_all).any(|(&own, all)| own >= OWNED.max(2.0 * all))
    }
}

struct Search<'a> {
    corpus: &'a Corpus,
    /// n[d,k]
    counts: &'a SparseRows,
    grid: Grid,
    stretches: usize,
}

/// `moves` are by rising word.
pub fn mixes(
    corpus: &Corpus,
    moves: &[Move],
    factors: &Factors,
    counts: &SparseRows,
    step: Step,
) -> Result<Vec<Option<Mix>>> {
    let search = Search::new(corpus, counts, factors.grid);
    let mut columns = if moves.is_empty() { Vec::new() } else { search.columns() };
    // The moves are already net of the levels that the model has.
    let modelled = corpus.outline.input.by.as_deref().filter(|_| factors.levels.is_some());
    columns.retain(|column| Some(column.name) != modelled);
    if columns.is_empty() {
        return Ok(vec![None; moves.len()]);
    }
    let costs: Vec<u32> = moves.iter().map(|one| corpus.documents.word_counts[one.word]).collect();
    let mut bounds = balanced_ends(&costs, rayon::current_num_threads());
    bounds.insert(0, 0);
    let judge_band = |bounds: &[usize]| {
        let moves = &moves[bounds[0]..bounds[1]];
        let by_level = search.count_by_level(moves, &columns, factors, step)?;
        let judge = |(number, one): (usize, &Move)| {
            let tried = columns.iter().zip(by_level.iter().map(|counts| counts.values(number)));
            let leading = tried.filter(|&(column, counts)| search.levels_lead(one, column, counts));
            let fits = leading.map(|(column, counts)| {
                let sizes = &column.sizes[one.topic.unwrap_or(search.grid.topics())];
                Mix {
                    column: column.name.to_owned(),
                    rates: search.fit(&one.counts, sizes, counts, step.level()),
                }
            });
            let measured = fits.map(|mix| (one.part_made_by(&mix.rates), mix));
            // Of columns that do equally well, the first is named.
            let (_, nearest) =
                measured.filter(|entry| entry.0 >= LEAST_PART).min_by(|a, b| b.0.total_cmp(&a.0))?;
            Some(nearest)
        };
        Ok(moves.iter().enumerate().map(judge).collect())
    };
    Ok(bounds.par_windows(2).map(judge_band).collect::<Result<Vec<Vec<_>>>>()?.concat())
}

/// The same for the topics' shares of the text, which is no test: the story asks how much of a move is left. `sizes` are n[t,k].
pub fn shares_by_mix(
    corpus: &Corpus,
    sizes: &Matrix,
    grid: Grid,
    counts: &SparseRows,
    level: Level,
) -> Vec<SharesByMix> {
    let search = Search::new(corpus, counts, grid);
    let columns = if grid.periods() > 1 { search.columns() } else { Vec::new() };
    let by_period = || grid.dated().indexes().map(|slot| sizes.values(slot));
    let exposures: Vec<f32> = by_period().map(|sizes| sizes.iter().sum()).collect();
    let nearest = |topic: usize| {
        let counts: Vec<f32> = by_period().map(|sizes| sizes[topic]).collect();
        let fits = columns.iter().map(|column| {
            let by_level: Vec<f32> = column.totals[topic].iter().map(|&size| size as f32).collect();
            let rates = search.fit(&counts, &column.sizes[grid.topics()], &by_level, level);
            (gain(&counts, &exposures, &rates), column, rates)
        });
        let (_, column, rates) = fits.max_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(SharesByMix { topic, column: column.name.into(), rates, is_one_level: column.owns(topic) })
    };
    (0..grid.topics()).filter_map(nearest).collect()
}

impl<'a> Search<'a> {
    fn new(corpus: &'a Corpus, counts: &'a SparseRows, grid: Grid) -> Self {
        Self { corpus, counts, grid, stretches: STRETCHES.min(grid.periods()) }
    }

    fn columns(&self) -> Vec<Column<'a>> {
        self.corpus.columns.par_iter().filter_map(|(name, values)| self.column(name, values)).collect()
    }

    fn stretch(&self, period: usize) -> usize {
        period * self.stretches / self.grid.periods()
    }

    /// The dated documents with words, each with its input row and its period.
    fn documents(&self) -> impl Iterator<Item = (usize, usize, usize)> {
        let Corpus { documents, sources, .. } = self.corpus;
        let place = |document: usize| {
            Some((document, sources[document] as usize, self.grid.period_of(documents.slots[document])?))
        };
        documents.usable().filter_map(place)
    }

    fn column<'c>(&self, name: &'c str, values: &Categories) -> Option<Column<'c>> {
        let mut rows = vec![0.0; values.names.len()];
        values.of_row.iter().flatten().for_each(|&value| rows[value as usize] += 1.0);
        let largest = best(rows.iter().copied().enumerate(), LEVELS);
        // Most of a column of names or numbers would be in the rest.
        if rows.len() > LEVELS && 2.0 * largest.iter().map(|entry| entry.1).sum::<f32>() < rows.iter().sum() {
            return None;
        }
        let rest = largest.len() as u8;
        let mut level_of = vec![rest; rows.len()];
        largest.iter().zip(0..).for_each(|(&(value, _), level)| level_of[value] = level);
        let levels: Vec<u8> =
            values.of_row.iter().map(|value| value.map_or(rest, |value| level_of[value as usize])).collect();

        let mut sizes = vec![Matrix::zeros(self.stretches, largest.len() + 1); self.grid.topics() + 1];
        let (all, by_topic) = sizes.split_last_mut()?;
        for (document, row, period) in self.documents() {
            let stretch = self.stretch(period);
            let level = usize::from(levels[row]);
            for (topic, count) in self.counts.row(document).iter() {
                by_topic[topic].values_mut(stretch)[level] += count;
                all.values_mut(stretch)[level] += count;
            }
        }
        levels_overlap(all).then(|| Column {
            name,
            levels,
            totals: sizes.iter().map(Matrix::column_sums).collect(),
            sizes,
        })
    }

    /// For each column, moves x levels: the word's tokens in its topic, where that is present.
    fn count_by_level(
        &self,
        moves: &[Move],
        columns: &[Column],
        factors: &Factors,
        step: Step,
    ) -> Result<Vec<Matrix>> {
        let table = |column: &Column| Matrix::zeros(moves.len(), column.sizes[0].columns());
        let mut tables: Vec<Matrix> = columns.iter().map(table).collect();
        let starts: Vec<usize> =
            (0..=factors.words()).map(|word| moves.partition_point(|one| one.word < word)).collect();
        let mut chances = zeros(self.grid.topics());
        for (document, row, period) in self.documents() {
            let topics = self.counts.row(document);
            for (word, count) in self.corpus.documents.bags.row(document).iter() {
                let own = starts[word]..starts[word + 1];
                if own.is_empty() {
                    continue;
                }
                dispatch!(step.level(), simd => factors.gather(simd, self.corpus.documents.stratum(document), word, &mut chances));
                let mass: f32 = topics.iter().map(|(topic, size)| size * flat(&chances)[topic]).sum();
                for number in own.filter(|&number| moves[number].exposures[period] > 0.0) {
                    let part = |topic: usize| {
                        topics.get(topic) * flat(&chances)[topic] / mass.max(f32::MIN_POSITIVE)
                    };
                    let tokens = count * moves[number].topic.map_or(1.0, part);
                    for (table, column) in tables.iter_mut().zip(columns) {
                        table.values_mut(number)[usize::from(column.levels[row])] += tokens;
                    }
                }
            }
            if document.is_multiple_of(4096) {
                step.report()?;
            }
        }
        Ok(tables)
    }

    /// Whether the levels alone account for a word's counts better than time alone does.
    fn levels_lead(&self, one: &Move, column: &Column, by_level: &[f32]) -> bool {
        let sizes = &column.totals[one.topic.unwrap_or(self.grid.topics())];
        let tokens: f32 = by_level.iter().sum();
        let rate = tokens / sizes.iter().sum::<f64>() as f32;
        let used = || by_level.iter().zip(sizes).filter(|entry| *entry.0 > 0.0);
        let gain: f32 = used().map(|(count, &size)| count * libm::logf(count / (size as f32 * rate))).sum();
        let scale = one.counts.iter().sum::<f32>() / tokens;
        one.beaten_by(scale * gain) >= LEAST_LEAD + 0.5 * used().count() as f32
    }

    /// Fits `a` and `b` in turn, from no difference between the levels. Returns the rates of the mix alone. `counts` are by
    /// period, and `sizes` are stretches x levels.
    fn fit(&self, counts: &[f32], sizes: &Matrix, by_level: &[f32], level: Level) -> Vec<f32> {
        let mut by_stretch = vec![0.0; self.stretches];
        counts.iter().enumerate().for_each(|(period, count)| by_stretch[self.stretch(period)] += count);
        let scale = by_stretch.iter().sum::<f32>() / by_level.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        let alike = padded(&vec![1.0; by_level.len()]);
        let mut effects = alike.clone();
        let mut by_mix = Vec::new();
        dispatch!(level, simd => {
            for _ in 0..ROUNDS {
                let mut expected = zeros(by_level.len());
                for (stretch, count) in by_stretch.iter().enumerate() {
                    let row = sizes.row(stretch);
                    add_scaled(simd, &mut expected, count / dot(simd, row, &effects).max(SHRINKAGE), row);
                }
                for ((effect, seen), expected) in flat_mut(&mut effects).iter_mut().zip(by_level).zip(flat(&expected)) {
                    *effect = (scale * seen + SHRINKAGE) / (expected + SHRINKAGE);
                }
            }
            for stretch in 0..self.stretches {
                let row = sizes.row(stretch);
                by_mix.push((dot(simd, row, &effects) + SHRINKAGE) / (dot(simd, row, &alike) + SHRINKAGE));
            }
        });
        (0..counts.len()).map(|period| by_mix[self.stretch(period)]).collect()
    }
}

/// `sizes` are stretches x levels. With one level there is no mix to move.
fn levels_overlap(sizes: &Matrix) -> bool {
    let mut timing = Timing::new(sizes.columns());
    for stretch in 0..sizes.rows() {
        sizes.values(stretch).iter().enumerate().for_each(|(level, &size)| timing.add(level, stretch, size));
    }
    let used = sizes.column_sums().iter().filter(|&&size| size > 0.0).count();
    used > 1 && timing.values_overlap()
}
