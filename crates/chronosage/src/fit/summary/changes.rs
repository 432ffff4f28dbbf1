//! Which words really moved within a topic, and which mark a period in all topics.
//!
//! A word's series in a topic is tested against a constant rate. If many topics use the word, the series is also
//! tested against the word's own course in all of them, and the weaker result counts: a date or a turn of phrase
//! moves everywhere alike, and says nothing about one topic.

use std::ops::Range;

use rayon::prelude::*;

use super::shape::Shape;
use super::spread::Spread;
use crate::error::Result;
use crate::fit::curves::{Batch, Curves, Evidence, Family, Mixture};
use crate::fit::e_step::Statistics;
use crate::fit::pairs::PairCounts;
use crate::math::SparseRows;
use crate::model::Change;
use crate::runtime::Step;

/// The expected share of false ones among the changes listed.
const FALSE_DISCOVERY_RATE: f32 = 0.05;
/// However common change is in a corpus, each one needs this log Bayes factor of its own.
const MIN_EVIDENCE: f32 = 3.0;
/// With enough text every rate differs a little from constant.
const MIN_SIZE: f32 = 1.5;
/// To mark a period, a word must be this much above its usual rate there, with this many tokens.
const MARK_RATIO: f32 = 1.25;
const MARK_COUNT: f32 = 1.5;
/// And its series must be more likely to move than not, with this log Bayes factor.
const MOST_DOUBT: f32 = 0.5;
const MARK_EVIDENCE: f32 = 1.0;
/// A word is widespread if it is used by this many times the square root of the number of topics.
const WIDESPREAD: f32 = 1.25;

pub struct Tests<'a> {
    family: &'a Family,
    statistics: &'a Statistics,
    spread: &'a Spread,
    /// n[t,k] as topics x periods, and n[k] over all slots.
    sizes: Vec<Vec<f32>>,
    totals: Vec<f32>,
    chunks: Vec<Range<usize>>,
}

/// A word in a topic.
struct Pair {
    word: usize,
    topic: usize,
    counts: Vec<f32>,
    /// Its series against a constant rate and, if the word is widespread, against all topics together.
    series: (usize, Option<usize>),
}

/// Against a constant rate, and against all topics together.
type Both<T> = [T; 2];

impl<'a> Tests<'a> {
    pub fn new(family: &'a Family, statistics: &'a Statistics, spread: &'a Spread) -> Self {
        let (table, periods) = (&statistics.sizes, statistics.sizes.rows() - 1);
        let sizes = (0..table.columns())
            .map(|topic| (0..periods).map(|period| table.values(period)[topic]).collect())
            .collect();
        let totals = table.column_sums().iter().map(|&total| total.max(1e-9) as f32).collect();
        Self {
            family,
            statistics,
            spread,
            sizes,
            totals,
            chunks: family.chunks(PairCounts::by_word(statistics)),
        }
    }

    /// The changes, strongest first, and the timeline's scores: words x (period · topics + topic).
    pub fn run(&self, step: Step) -> Result<(Vec<Change>, SparseRows)> {
        let mut mixtures = Both::<Mixture>::default();
        let weigh =
            |words: &Range<usize>| Ok(self.smooth(words, &mixtures, step)?.1.map(|curves| curves.evidence));
        let evidence: Vec<Both<Vec<Evidence>>> = self.chunks.par_iter().map(weigh).collect::<Result<_>>()?;
        for (test, mixture) in mixtures.iter_mut().enumerate() {
            mixture.learn_fully(
                step.level(),
                &evidence.iter().flat_map(|both| &both[test]).copied().collect::<Vec<_>>(),
            );
        }
        let judge = |words: &Range<usize>| self.judge(words, &mixtures, step);
        let (changes, marks): (Vec<_>, Vec<_>) =
            self.chunks.par_iter().map(judge).collect::<Result<Vec<_>>>()?.into_iter().unzip();
        Ok((control_false_discoveries(changes.concat()), SparseRows::stack(marks)))
    }

    /// Words x periods: how much a word marks a period in all topics alike.
    pub fn period_words(&self, step: Step) -> Result<SparseRows> {
        let score_some = |words: &Range<usize>| {
            step.report()?;
            let mut batch = Batch::default();
            let push = |word: usize| {
                let ((counts, expected), dispersion) = (self.pooled(word), self.word_dispersion(word));
                (
                    word,
                    batch.push(
                        counts.iter().zip(expected).map(|(count, expected)| (count / dispersion, expected)),
                    ),
                    counts,
                )
            };
            let (series, mixture): (Vec<_>, _) = (words.clone().map(push).collect(), Mixture::default());
            let (curves, mut table) =
                (self.family.smooth(step.level(), &batch, &mixture), SparseRows::default());
            for (word, series, counts) in series {
                if let Some(series) =
                    series.filter(|&series| mixture.judge(&curves.evidence[series]).0 >= MIN_EVIDENCE)
                {
                    let breadth = self.topics_using(word) / self.totals.len() as f32;
                    marks(curves.ratios(series), &counts)
                        .for_each(|(period, score)| table.push(period, score * breadth));
                }
                table.end_row();
            }
            Ok(table)
        };
        Ok(SparseRows::stack(self.chunks.par_iter().map(score_some).collect::<Result<Vec<_>>>()?))
    }

    /// How many tokens of a word count as one independent observation.
    pub fn word_dispersion(&self, word: usize) -> f32 {
        let count = self.statistics.word_slots.row(word).sum().max(1.0);
        (self.statistics.word_squares[word].max(self.spread.cells.row(word).sum()) / count).max(1.0)
    }

    /// The word's rate in each topic, over all time.
    fn rates(&self, word: usize) -> impl Iterator<Item = f32> + Clone {
        self.statistics.word_topics.values(word).iter().zip(&self.totals).map(|(count, total)| count / total)
    }

    /// As many topics using a word equally would spread it as widely.
    fn topics_using(&self, word: usize) -> f32 {
        let counts = self.statistics.word_topics.values(word);
        let squares = counts.iter().map(|count| count * count).sum::<f32>().max(1e-9);
        (counts.iter().sum::<f32>().powi(2) / squares).max(self.spread.breadths[word])
    }

    /// By period: a word's count, and its count if only the topics' sizes had changed.
    fn pooled(&self, word: usize) -> (Vec<f32>, Vec<f32>) {
        let periods = self.sizes[0].len();
        let (mut counts, mut expected) = (vec![0.0; periods], vec![0.0; periods]);
        self.statistics
            .word_slots
            .row(word)
            .within(0..periods)
            .for_each(|(period, count)| counts[period] = count);
        for (rate, sizes) in self.rates(word).zip(&self.sizes) {
            expected.iter_mut().zip(sizes).for_each(|(sum, size)| *sum += rate * size);
        }
        (counts, expected)
    }

    fn smooth(
        &self,
        words: &Range<usize>,
        mixtures: &Both<Mixture>,
        step: Step,
    ) -> Result<(Vec<Pair>, Both<Curves>)> {
        step.report()?;
        let (periods, topics) = (self.sizes[0].len(), self.sizes.len());
        let (mut pairs, mut batches) = (Vec::new(), Both::<Batch>::default());
        let [mut counts, mut squares] = [(); 2].map(|()| PairCounts::new(periods, topics));
        for word in words.clone() {
            counts.load(self.statistics, word, self.statistics.cells.row(word));
            squares.load(self.statistics, word, self.spread.cells.row(word));
            let pooled =
                (self.topics_using(word) > WIDESPREAD * (topics as f32).sqrt()).then(|| self.pooled(word));
            for ((topic, counts), (_, squares)) in counts.iter().zip(squares.iter()) {
                let (weights, sizes) = (self.weights(word, topic, counts, squares), &self.sizes[topic]);
                let cell = |period: usize, course: f32| {
                    (counts[period] * weights[period], sizes[period] * course * weights[period])
                };
                if let Some(series) = batches[0].push((0..periods).map(|period| cell(period, 1.0))) {
                    let against_all = pooled.as_ref().and_then(|(seen, expected)| {
                        batches[1].push(
                            (0..periods)
                                .map(|period| cell(period, seen[period] / expected[period].max(1e-9))),
                        )
                    });
                    pairs.push(Pair { word, topic, counts: counts.to_vec(), series: (series, against_all) });
                }
            }
        }
        Ok((pairs, [0, 1].map(|test| self.family.smooth(step.level(), &batches[test], &mixtures[test]))))
    }

    /// One over each period's dispersion: the series' own, or more where a single unit makes the period's count.
    fn weights(&self, word: usize, topic: usize, counts: &[f32], squares: &[f32]) -> Vec<f32> {
        let rate = self.statistics.word_topics.values(word)[topic] / self.totals[topic];
        let residual =
            |period: usize| squares[period] + rate * rate * self.spread.size_squares.values(period)[topic];
        let pooled =
            ((0..counts.len()).map(residual).sum::<f32>() / counts.iter().sum::<f32>().max(1.0)).max(1.0);
        let own =
            |period: usize| residual(period) / counts[period].max(rate * self.sizes[topic][period]).max(1.0);
        (0..counts.len()).map(|period| 1.0 / pooled.max(own(period))).collect()
    }

    fn judge(
        &self,
        words: &Range<usize>,
        mixtures: &Both<Mixture>,
        step: Step,
    ) -> Result<(Vec<Change>, SparseRows)> {
        let (pairs, curves) = self.smooth(words, mixtures, step)?;
        let (mut changes, mut table, mut cells) = (Vec::new(), SparseRows::default(), Vec::new());
        let mut pairs = pairs.iter().peekable();
        for word in words.clone() {
            while let Some(Pair { topic, counts, series, .. }) = pairs.next_if(|pair| pair.word == word) {
                let tests = || {
                    [Some(series.0), series.1]
                        .into_iter()
                        .enumerate()
                        .filter_map(|(test, series)| Some((test, series?)))
                };
                let verdicts =
                    tests().map(|(test, series)| mixtures[test].judge(&curves[test].evidence[series]));
                let (evidence, doubt) =
                    verdicts.fold((f32::MAX, 0.0f32), |all, one| (all.0.min(one.0), all.1.max(one.1)));
                if doubt > MOST_DOUBT || evidence < MARK_EVIDENCE {
                    continue;
                }
                let ratios = |period: usize| {
                    tests().map(|(test, series)| curves[test].ratios(series)[period]).fold(f32::MAX, f32::min)
                };
                let ratios: Vec<f32> = (0..counts.len()).map(ratios).collect();
                cells.extend(
                    marks(&ratios, counts).map(|(period, score)| (period * self.sizes.len() + topic, score)),
                );

                let shapes: Vec<_> = tests()
                    .map(|(test, series)| {
                        Shape::new(curves[test].ratios(series), counts, &self.sizes[*topic])
                    })
                    .collect();
                if evidence >= MIN_EVIDENCE && shapes.iter().all(|shape| shape.size >= MIN_SIZE) {
                    let [topic, word, peak, direction] =
                        [*topic, word, shapes[0].peak, shapes[0].direction].map(|index| index as u32);
                    let (size, count) = (shapes[0].size, counts.iter().sum());
                    changes.push(Change {
                        topic,
                        word,
                        peak,
                        direction,
                        evidence,
                        size,
                        false_discovery_rate: doubt,
                        count,
                    });
                }
            }
            cells.sort_unstable_by_key(|cell| cell.0);
            table.push_row(cells.drain(..));
        }
        Ok((changes, table))
    }
}

/// The periods that a word marks, each with a score that grows with its rate there and with its count.
fn marks<'a>(ratios: &'a [f32], counts: &'a [f32]) -> impl Iterator<Item = (usize, f32)> + 'a {
    let cells = ratios
        .iter()
        .zip(counts)
        .enumerate()
        .filter(|(_, cell)| *cell.0 >= MARK_RATIO && *cell.1 >= MARK_COUNT);
    cells.map(|(period, (&ratio, count))| (period, libm::logf(ratio) * count.sqrt()))
}

/// Takes candidates that carry their own chance of being false, and keeps the surest while the average of
/// those chances stays within the limit.
fn control_false_discoveries(mut changes: Vec<Change>) -> Vec<Change> {
    changes.sort_by(|a, b| a.false_discovery_rate.total_cmp(&b.false_discovery_rate));
    let mut expected_false = 0.0;
    for (index, change) in changes.iter_mut().enumerate() {
        expected_false += f64::from(change.false_discovery_rate);
        change.false_discovery_rate = (expected_false / (index + 1) as f64) as f32;
    }
    changes.retain(|change| change.false_discovery_rate <= FALSE_DISCOVERY_RATE);
    changes.sort_by(|a, b| b.evidence.total_cmp(&a.evidence));
    changes
}
