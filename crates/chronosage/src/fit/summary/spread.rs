//! How much counts vary between independent units: rows, or the groups that rows belong to.
//!
//! A word that one speech repeats thirty times is one piece of evidence, not thirty. For a word in a topic, with
//! c[u] its count in unit u, n[u] the topic's tokens there and b its overall rate, the variance of a count is
//! estimated by Σ (c[u] − b·n[u])², as a cluster-robust standard error is.

use fearless_simd::dispatch;
use rayon::prelude::*;

use super::breadth::{Company, Tally, UsualMix, breadths};
use super::trends::Moments;
use super::units::Units;
use crate::corpus::Corpus;
use crate::error::Result;
use crate::fit::e_step::Statistics;
use crate::fit::pairs::MIN_PAIR_TOKENS;
use crate::math::blocks::{balanced_ends, dot, flat, zeros};
use crate::math::{Accumulator, Matrix, SparseRow, SparseRows};
use crate::model::factors::Factors;
use crate::runtime::Step;

/// Smaller parts of a token add nothing that matters to a sum of squares.
const SMALLEST_PART: f32 = 0.05;

/// Sums over units.
#[derive(Clone, Debug, PartialEq)]
pub struct Spread {
    /// Σ c (c − 2bn): words x (slot · topics + topic).
    pub cells: SparseRows,
    /// Σ n²: slots x topics.
    pub size_squares: Matrix,
    pub shares: Moments,
    /// For each word, the number of topics that it keeps company with.
    pub breadths: Vec<f32>,
}

impl Spread {
    /// `counts` are n[d,k] by row.
    pub fn gather(
        corpus: &Corpus,
        counts: &SparseRows,
        factors: &Factors,
        statistics: &Statistics,
        step: Step,
    ) -> Result<Self> {
        let (periods, topics) = (factors.periods(), factors.topics());
        let units = Units::new(corpus, counts, topics);
        let uses = SparseRows::transpose(
            units.rows.len(),
            |at| corpus.bags.row(units.rows[at] as usize),
            factors.words(),
        );

        let totals: Vec<f32> =
            statistics.sizes.column_sums().iter().map(|&total| total.max(1e-9) as f32).collect();
        let lengths: Vec<f32> = (0..counts.rows()).into_par_iter().map(|row| counts.row(row).sum()).collect();
        let work = Work {
            units: &units,
            counts,
            lengths,
            factors,
            statistics,
            totals,
            usual: UsualMix::new(&statistics.sizes),
        };
        let ends = balanced_ends(&corpus.word_counts, 8 * rayon::current_num_threads());
        let gather_some = |band: usize| {
            let (mut table, mut sums) = (SparseRows::default(), Accumulator::new(periods * topics));
            let mut company = Vec::new();
            for word in band.checked_sub(1).map_or(0, |before| ends[before])..ends[band] {
                company.push(work.add_word(word, uses.row(word), &mut sums, step)?);
                table.push_row(sums.drain());
            }
            Ok((table, company))
        };
        let bands = (0..ends.len()).into_par_iter().map(gather_some).collect::<Result<Vec<_>>>()?;
        let (cells, company): (Vec<_>, Vec<_>) = bands.into_iter().unzip();
        Ok(Self {
            cells: SparseRows::stack(cells),
            size_squares: units.size_squares,
            shares: units.shares,
            breadths: breadths(&company.concat(), topics),
        })
    }
}

struct Work<'a> {
    units: &'a Units,
    counts: &'a SparseRows,
    factors: &'a Factors,
    statistics: &'a Statistics,
    /// Σ n[d,k] by row, and n[k].
    lengths: Vec<f32>,
    totals: Vec<f32>,
    usual: UsualMix,
}

impl Work<'_> {
    /// `uses` are the word's counts by position in [`Units::rows`]. Its tokens are shared out again from each
    /// row's topics, which is close enough for a variance and spares keeping λ.
    fn add_word(&self, word: usize, uses: SparseRow, sums: &mut Accumulator, step: Step) -> Result<Company> {
        let (topics, by_topic) = (self.factors.topics(), self.statistics.word_topics.values(word));
        if by_topic.iter().all(|&count| count < MIN_PAIR_TOKENS) {
            return Ok(Company::default());
        }
        let (mut row, mut row_slot, mut from_prior) = (zeros(topics), usize::MAX, 0.0);
        let (mut in_unit, mut parts, mut company) =
            (Accumulator::new(topics), Vec::new(), Tally::new(&self.usual));
        for (at, (position, count)) in uses.iter().enumerate() {
            let (unit, slot) = (self.units.places[position].0, self.units.places[position].1 as usize);
            if std::mem::replace(&mut row_slot, slot) != slot {
                from_prior = dispatch!(step.level(), simd => {
                    self.factors.gather(simd, slot, word, &mut row);
                    dot(simd, &row, self.factors.prior.row(slot))
                });
            }
            let document = self.units.rows[position] as usize;
            let weights =
                self.counts.row(document).iter().map(|(topic, n)| (topic, n, n * flat(&row)[topic]));
            let mass = weights.clone().map(|entry| entry.2).sum::<f32>().max(f32::MIN_POSITIVE);
            let others = self.lengths[document] - count;
            if others > 0.5 {
                let part =
                    |(topic, n, weight)| (topic, weight / mass, (n - count * (weight / mass)) / others);
                company.add(slot, weights.clone().map(part));
            }
            let scale = count / (mass + from_prior);
            for (topic, _, weight) in weights {
                if weight * scale >= SMALLEST_PART && by_topic[topic] >= MIN_PAIR_TOKENS {
                    in_unit.add(topic, weight * scale);
                    parts.push((slot, topic, weight * scale));
                }
            }
            if uses.columns.get(at + 1).is_none_or(|&next| self.units.places[next as usize].0 != unit) {
                let sizes = self.units.sizes.row(unit as usize);
                let sizes = if sizes.is_empty() { self.counts.row(document) } else { sizes };
                for (slot, topic, part) in parts.drain(..) {
                    let at_usual_rate = by_topic[topic] / self.totals[topic] * sizes.get(topic);
                    sums.add(slot * topics + topic, part * (in_unit.get(topic) - 2.0 * at_usual_rate));
                }
                in_unit.clear();
            }
        }
        if word.is_multiple_of(64) {
            step.report()?;
        }
        Ok(company.finish())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::fit::finish::last_pass;
    use crate::math::random::Stream;
    use crate::runtime::Stage;
    use crate::testing::by_label;
    use crate::{Record, Runtime, Settings};

    const PERIODS: usize = 4;
    /// Each topic has its own words, so that every token's topic is known.
    const WORDS: [[&str; 3]; 2] = [["ant", "bee", "cat"], ["oak", "elm", "ash"]];

    struct Row {
        period: usize,
        group: String,
        /// Each token's topic and word.
        tokens: Vec<(usize, usize)>,
    }

    /// "cat" and "ash" come in bursts.
    fn rows(group: impl Fn(usize, usize) -> String) -> Vec<Row> {
        let mut stream = Stream::new(2, 0);
        let mut row = |row: usize| {
            let words = if row % 7 < 2 { 3 } else { 2 };
            let tokens = (0..5 + stream.below(20)).map(|_| (stream.below(3) / 2, stream.below(words)));
            let tokens = tokens.flat_map(|token| vec![token; 1 + 3 * (token.1 / 2)]).collect();
            let period = row / 30;
            Row { period, group: group(row, period), tokens }
        };
        (0..30 * PERIODS).map(&mut row).collect()
    }

    /// Checks Σ (c − bn)² over all periods against sums over the units that `unit` names.
    fn check(rows: &[Row], unit: impl Fn(usize, &Row) -> String) {
        let text = |row: &Row| {
            row.tokens.iter().map(|&(topic, word)| WORDS[topic][word]).collect::<Vec<_>>().join(" ")
        };
        let texts: Vec<String> = rows.iter().map(text).collect();
        let corpus = by_label(rows.iter().zip(&texts).map(|(row, text)| Record {
            text,
            date: ["1", "2", "3", "4"][row.period],
            group: &row.group,
            ..Record::default()
        }));
        let place = |word: usize| {
            WORDS.as_flattened().iter().position(|&own| own == corpus.vocabulary.get(word)).unwrap()
        };
        let base = Matrix::from_fn(6, 2, |word, topic| f32::from(place(word) / 3 == topic) / 3.0);
        let factors = Factors::timeless(base, &[1e-5; 2], PERIODS + 1);
        let runtime = Runtime::default();
        let step = runtime.step(Stage::Summarising, 0, None);
        let pass = last_pass(&Settings::default(), PERIODS);
        let (statistics, counts) = corpus.schedule(2).run_once(&factors, pass, None, step).unwrap();
        let spread = Spread::gather(&corpus, &counts, &factors, &statistics, step).unwrap();

        for word in 0..6 {
            let (topic, own) = (place(word) / 3, place(word) % 3);
            let mut units = BTreeMap::<String, (f64, f64)>::new();
            for (number, row) in rows.iter().enumerate() {
                let (count, size) = units.entry(unit(number, row)).or_default();
                *count += row.tokens.iter().filter(|&&token| token == (topic, own)).count() as f64;
                *size += row.tokens.iter().filter(|token| token.0 == topic).count() as f64;
            }
            let rate = units.values().map(|sums| sums.0).sum::<f64>()
                / units.values().map(|sums| sums.1).sum::<f64>();
            let exact: f64 = units.values().map(|(count, size)| (count - rate * size).powi(2)).sum();
            let squares = f64::from(spread.cells.row(word).sum());
            let found = squares + rate * rate * spread.size_squares.column_sums()[topic];
            assert!((found / exact - 1.0).abs() < 5e-3, "{found} for {exact}");
        }
    }

    #[test]
    fn rows_without_a_group_are_units() {
        check(&rows(|_, _| String::new()), |number, _| number.to_string());
    }

    #[test]
    fn a_group_is_one_unit_even_over_two_periods() {
        check(&rows(|row, period| format!("{} {}", row % 7, period / 2)), |_, row| row.group.clone());
    }

    #[test]
    fn a_group_that_is_there_most_of_the_time_counts_once_in_each_period() {
        check(&rows(|row, _| (row % 7).to_string()), |_, row| format!("{} {}", row.group, row.period));
    }
}
