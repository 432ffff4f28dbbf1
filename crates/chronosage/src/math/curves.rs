//! How a rate moves over time, when most rates do not move at all.
//!
//! A series is either constant or follows one of fifteen Ornstein-Uhlenbeck processes, from slight to strong
//! and from brief to lasting. How common each is among series of a kind is learned from all of them (empirical
//! Bayes). A series gets the average of its curves, weighted by their posterior probabilities.

use std::ops::Range;

use fearless_simd::{Level, f32x16, prelude::*};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::blocks::{Block, LANES, add_scaled};
use super::instructions::dispatch;
use super::ou::{self, Point, Process};
use super::{scalar, vector};

/// Falling, so that each process starts from the posterior of a looser one.
const DEVIATIONS: [f64; 4] = [2.0, 1.0, 0.5, 0.25];
/// With the deviations they make sixteen, the lanes of a vector.
const MEMORIES: usize = 4;
/// In periods. At a half, neighbours are all but independent.
const SHORTEST_MEMORY: f64 = 0.5;
/// Rare and common words change differently, so series are classed by their total count.
const CLASS_LIMITS: [f32; 4] = [8.0, 20.0, 60.0, 250.0];
/// Below this many independent tokens a series says nothing.
pub(super) const MIN_TOTAL: f32 = 1.5;
/// Constant series imagined in each class, so that change has to be shown.
const CONSTANT_PSEUDO_SERIES: f32 = 10.0;
/// Steps of expectation-maximisation. Each iteration of a fit goes on from the last, so they need not converge.
const LEARNING_STEPS: usize = 40;
/// Bounds the memory that a thread's series take.
const CHUNK_CELLS: usize = 1 << 15;

/// Over more periods than this, a curve is resolved only as finely as it can move.
pub const MANY_PERIODS: usize = 100;
/// A process then holds still for this part of its memory, but no longer than one part in [`MANY_PERIODS`] of all the time.
const STILL_PART: f64 = 0.25;
/// And a curve is kept only to within this share.
const TOLERANCE: f32 = 0.04;

/// The processes, for the periods of one corpus.
pub struct Family {
    periods: usize,
    /// By rising memory. The constant series takes the place of the briefest and slightest process.
    paces: [Pace; MEMORIES],
    /// Towards each one's posterior, and one more for a process that has no looser one to start from.
    steps: usize,
}

/// The processes of one memory, which move from one span of periods to the next.
struct Pace {
    /// By period.
    span_of: Vec<usize>,
    processes: [Process; DEVIATIONS.len()],
}

/// The constant series' place among the sixteen.
pub(super) const CONSTANT: usize = DEVIATIONS.len() - 1;

/// How common each process is, for each class of series.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mixture([[f32; LANES]; CLASS_LIMITS.len() + 1]);

/// What a series says about each process.
#[derive(Clone, Copy, Debug)]
pub struct Evidence {
    class: usize,
    /// The log Bayes factors against a constant rate.
    log_factors: [f32; LANES],
}

/// Whether a series moves.
#[derive(Clone, Copy, Debug)]
pub struct Verdict {
    /// The log Bayes factor for change of any kind.
    pub evidence: f32,
    /// The posterior probability of none.
    pub doubt: f32,
}

/// Series waiting to be smoothed.
#[derive(Default)]
pub struct Batch {
    /// Count and expected count, for one series after another.
    cells: Vec<(f32, f32)>,
    classes: Vec<usize>,
}

/// The results for a batch, in its order.
pub struct Curves {
    periods: usize,
    ratios: Vec<f32>,
    pub evidence: Vec<Evidence>,
}

impl Batch {
    /// Adds a series: each period's count and exposure, both divided by any dispersion. Returns its number,
    /// unless it is too small to smooth.
    pub fn push(&mut self, series: impl Iterator<Item = (f32, f32)>) -> Option<usize> {
        let start = self.cells.len();
        self.cells.extend(series.map(|(count, exposure)| (count, exposure.max(count * 1e-6))));
        let cells = &mut self.cells[start..];
        let (total, exposure) =
            cells.iter().fold((0.0, 0.0), |sums, cell| (sums.0 + cell.0, sums.1 + cell.1));
        if total < MIN_TOTAL {
            self.cells.truncate(start);
            return None;
        }
        cells.iter_mut().for_each(|cell| cell.1 *= total / exposure);
        self.classes.push(class_of(total));
        Some(self.classes.len() - 1)
    }
}

fn class_of(total: f32) -> usize {
    CLASS_LIMITS.partition_point(|&limit| limit <= total)
}

impl Curves {
    /// In each period, the rate as a multiple of the series' average.
    pub fn ratios(&self, series: usize) -> &[f32] {
        &self.ratios[series * self.periods..][..self.periods]
    }
}

impl Family {
    /// `gaps` are the times between periods.
    pub fn new(gaps: &[f64]) -> Self {
        let longest = gaps.iter().sum::<f64>().max(4.0);
        let growth = scalar::ln(longest / SHORTEST_MEMORY) / (MEMORIES - 1) as f64;
        let periods = gaps.len() + 1;
        let longest_still = if periods > MANY_PERIODS { longest / MANY_PERIODS as f64 } else { 0.0 };
        let pace = |step: usize| {
            let memory = SHORTEST_MEMORY * scalar::exp(growth * step as f64);
            Pace::new(memory, (STILL_PART * memory).min(longest_still), gaps)
        };
        Self { periods, paces: std::array::from_fn(pace), steps: 2 }
    }

    /// In about half the time: curves that predict as well, and evidence that is somewhat too low.
    pub fn rough(self) -> Self {
        Self { steps: 1, ..self }
    }

    /// Whether the curves are long enough to be most of a fit's work.
    pub fn has_many_periods(&self) -> bool {
        self.periods > MANY_PERIODS
    }

    /// The share by which a curve may be off where it is kept.
    pub fn tolerance(&self) -> f32 {
        if self.has_many_periods() { TOLERANCE } else { 0.0 }
    }

    /// Cuts the words into runs for threads to take, given how many series each word has.
    pub fn chunks(&self, series: impl Iterator<Item = usize>) -> Vec<Range<usize>> {
        let limit = (CHUNK_CELLS / self.periods).clamp(4 * LANES, 512);
        let mut chunks: Vec<Range<usize>> = Vec::new();
        let mut held = 0;
        for (word, series) in series.enumerate() {
            match chunks.last_mut() {
                Some(chunk) if held < limit => chunk.end += 1,
                _ => {
                    chunks.push(word..word + 1);
                    held = 0;
                }
            }
            held += series.max(1);
        }
        chunks
    }

    pub fn smooth(&self, level: Level, batch: &Batch, mixture: &Mixture) -> Curves {
        let periods = self.periods;
        let mut curves =
            Curves { periods, ratios: Vec::with_capacity(batch.cells.len()), evidence: Vec::new() };
        let mut points = vec![Point::default(); periods];
        let mut data = vec![[Block::default(); 2]; periods];
        let mut blend = vec![Block::default(); periods];
        for (cells, classes) in batch.cells.chunks(LANES * periods).zip(batch.classes.chunks(LANES)) {
            // Spare lanes repeat the last series.
            let series: [usize; LANES] = std::array::from_fn(|lane| lane.min(classes.len() - 1));
            for (period, data) in data.iter_mut().enumerate() {
                let column = series.map(|series| cells[series * periods + period]);
                *data = [Block(column.map(|cell| cell.0)), Block(column.map(|cell| cell.1))];
            }
            let weights = std::array::from_fn(|process| {
                Block(series.map(|series| mixture.0[classes[series]][process]))
            });
            let log_factors =
                dispatch!(level, simd => self.blend(simd, &data, &mut points, &weights, &mut blend));
            for (lane, &class) in classes.iter().enumerate() {
                curves.ratios.extend(blend.iter().map(|block| block.0[lane]));
                curves.evidence.push(Evidence { class, log_factors: log_factors.map(|block| block.0[lane]) });
            }
        }
        curves
    }

    /// Leaves the posterior mean ratios in `blend`, and returns each process's log Bayes factors. `data` are each period's
    /// counts and expected counts, and `room` has a point for each.
    #[inline(always)]
    fn blend<S: Simd>(
        &self,
        simd: S,
        data: &[[Block; 2]],
        room: &mut [Point],
        weights: &[Block; LANES],
        blend: &mut [Block],
    ) -> [Block; LANES] {
        let mut log_factors = [Block::default(); LANES];
        // Masses are kept relative to the largest Bayes factor so far.
        let mut largest = f32x16::splat(simd, 0.0);
        let mut mass = weights[CONSTANT].load(simd);
        blend.fill(weights[CONSTANT]);
        for index in (0..LANES).filter(|&index| index != CONSTANT) {
            let pace = &self.paces[index / DEVIATIONS.len()];
            let process = &pace.processes[index % DEVIATIONS.len()];
            let points = &mut room[..pace.spans()];
            let is_loosest = index % DEVIATIONS.len() == 0;
            if is_loosest {
                pace.add_up(simd, data, points);
                ou::start(simd, points);
            }
            let mut bound = largest;
            for _ in 0..self.steps + usize::from(is_loosest) {
                bound = ou::refine(simd, points, process);
            }
            // A series that the steps failed on gives this process no weight.
            let usable = bound.abs().simd_lt(1e30);
            let bound = usable.select(bound, f32x16::splat(simd, -1e30));
            log_factors[index].store(bound);
            let before = largest;
            largest = largest.max(bound);
            let fade = relative(before, largest);
            let share = relative(bound, largest) * weights[index].load(simd);
            mass = mass * fade + share;
            for (sum, &span) in blend.iter_mut().zip(&pace.span_of) {
                let part = usable.select(points[span].ratio.load(simd) * share, share);
                sum.store(sum.load(simd) * fade + part);
            }
        }
        blend.iter_mut().for_each(|sum| sum.store(sum.load(simd) / mass));
        log_factors
    }
}

impl Pace {
    /// A span lasts `still`, to the nearest period.
    fn new(memory: f64, still: f64, gaps: &[f64]) -> Self {
        let mut span_of = vec![0];
        let mut between_spans = Vec::new();
        let mut elapsed = 0.0;
        for gap in gaps {
            elapsed += gap;
            if elapsed + 0.5 >= still {
                between_spans.push(std::mem::take(&mut elapsed));
            }
            span_of.push(between_spans.len());
        }
        Self {
            span_of,
            processes: DEVIATIONS.map(|deviation| Process::new(deviation, memory, &between_spans)),
        }
    }

    fn spans(&self) -> usize {
        self.span_of[self.span_of.len() - 1] + 1
    }

    /// Gives each span's point the counts and expected counts of its periods.
    #[inline(always)]
    fn add_up<S: Simd>(&self, simd: S, data: &[[Block; 2]], points: &mut [Point]) {
        for point in points.iter_mut() {
            (point.count, point.expected) = Default::default();
        }
        for ([count, expected], &span) in data.iter().zip(&self.span_of) {
            let point = &mut points[span];
            point.count.store(point.count.load(simd) + count.load(simd));
            point.expected.store(point.expected.load(simd) + expected.load(simd));
        }
    }
}

/// exp(log − largest), kept large enough that products with it stay normal numbers.
#[inline(always)]
fn relative<S: Simd>(log: f32x16<S>, largest: f32x16<S>) -> f32x16<S> {
    vector::exp((log - largest).max(-35.0))
}

impl Default for Mixture {
    /// Even odds of change, and every process alike.
    fn default() -> Self {
        let weights =
            std::array::from_fn(|process| if process == CONSTANT { 0.5 } else { 0.5 / (LANES - 1) as f32 });
        Self([weights; CLASS_LIMITS.len() + 1])
    }
}

impl Mixture {
    /// Moves the weights towards those that make this evidence most likely.
    pub fn learn(&mut self, level: Level, evidence: &[Evidence]) {
        self.0.par_iter_mut().enumerate().for_each(|(class, weights)| {
            let own = evidence.iter().filter(|series| series.class == class);
            dispatch!(level, simd => {
                let mut likelihoods = Vec::new();
                for series in own {
                    likelihoods.push(series.likelihoods(simd));
                }
                let mut imagined = Block([0.01; LANES]);
                imagined.0[CONSTANT] = CONSTANT_PSEUDO_SERIES.min(1.0 + likelihoods.len() as f32 / 20.0);
                for _ in 0..LEARNING_STEPS {
                    let current = Block(*weights).load(simd);
                    let mut sums = [Block::default()];
                    for likelihood in &likelihoods {
                        let chance = (likelihood.load(simd) * current).reduce_sum();
                        add_scaled(simd, &mut sums, 1.0 / chance, std::slice::from_ref(likelihood));
                    }
                    let counts = sums[0].load(simd) * current + imagined.load(simd);
                    *weights = (counts / counts.reduce_sum()).to_array();
                }
            });
        });
    }

    /// Learns from the default weights, with no later chance to go on.
    pub fn learn_fully(&mut self, level: Level, evidence: &[Evidence]) {
        (0..4).for_each(|_| self.learn(level, evidence));
    }

    pub fn judge(&self, evidence: &Evidence) -> Verdict {
        let weights = self.0[evidence.class].map(f64::from);
        let changing = || (0..LANES).filter(|&process| process != CONSTANT);
        let log_factor = |process: usize| f64::from(evidence.log_factors[process]);
        let largest = changing().map(log_factor).fold(f64::MIN, f64::max);
        let mass: f64 =
            changing().map(|process| weights[process] * scalar::exp(log_factor(process) - largest)).sum();
        let log_mass = largest + scalar::ln(mass);
        let prior: f64 = changing().map(|process| weights[process]).sum();
        Verdict {
            evidence: (log_mass - scalar::ln(prior)) as f32,
            doubt: (1.0 / (1.0 + scalar::exp(log_mass) / weights[CONSTANT])) as f32,
        }
    }
}

impl Evidence {
    /// Of a series with this total count.
    pub(super) fn new(total: f32, log_factors: [f32; LANES]) -> Self {
        Self { class: class_of(total), log_factors }
    }

    /// The posterior probability of each process.
    #[inline(always)]
    pub(super) fn posterior<S: Simd>(&self, simd: S, mixture: &Mixture) -> f32x16<S> {
        let masses = self.likelihoods(simd).load(simd) * Block(mixture.0[self.class]).load(simd);
        masses / masses.reduce_sum()
    }

    #[inline(always)]
    fn likelihoods<S: Simd>(&self, simd: S) -> Block {
        let largest = self.log_factors.iter().fold(0.0, |most: f32, &factor| most.max(factor));
        Block(relative(Block(self.log_factors).load(simd), f32x16::splat(simd, largest)).to_array())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn smooth(gaps: &[f64], series: &[(f32, f32)]) -> (Vec<f32>, f32) {
        let (mut batch, mixture) = (Batch::default(), Mixture::default());
        batch.push(series.iter().copied()).unwrap();
        let curves = Family::new(gaps).smooth(Level::new(), &batch, &mixture);
        (curves.ratios(0).to_vec(), mixture.judge(&curves.evidence[0]).evidence)
    }

    #[test]
    fn a_constant_rate_is_no_evidence_however_uneven_the_text() {
        let (ratios, evidence) = smooth(&[1.0; 3], &[(5.0, 1.0), (500.0, 100.0), (0.0, 0.0), (50.0, 10.0)]);
        assert!(
            evidence < 0.0 && ratios.iter().all(|ratio| (ratio - 1.0).abs() < 0.1),
            "{evidence} {ratios:?}"
        );
    }

    #[test]
    fn among_many_periods_a_burst_keeps_its_own_and_a_drift_is_followed() {
        let burst: Vec<_> = (0..1000).map(|period| (if period == 503 { 60.0 } else { 1.0 }, 1.0)).collect();
        let (ratios, _) = smooth(&[1.0; 999], &burst);
        assert!(ratios[503] > 4.0 * ratios[502].max(ratios[504]), "{:?}", &ratios[500..507]);

        let rate = |period: usize| 5.0 * (period as f32 / 500.0).exp();
        let drift: Vec<_> = (0..1000).map(|period| (rate(period), 1.0)).collect();
        let mean = (0..1000).map(rate).sum::<f32>() / 1000.0;
        let (ratios, _) = smooth(&[1.0; 999], &drift);
        // Near the ends the prior flattens any curve.
        assert!((100..900).all(|period| (ratios[period] * mean / rate(period) - 1.0).abs() < 0.025));
    }

    #[test]
    fn no_span_reaches_over_a_long_gap() {
        let pace = Pace::new(40.0, 3.0, &[1.0, 1.0, 1.0, 1.0, 9.0, 1.0]);
        assert_eq!(pace.span_of, [0, 0, 0, 1, 1, 2, 2]);
    }

    #[test]
    fn an_empty_period_counts_as_time() {
        let (with, evidence) =
            smooth(&[1.0; 4], &[(40.0, 1.0), (30.0, 1.0), (0.0, 0.0), (6.0, 1.0), (4.0, 1.0)]);
        let (without, same) = smooth(&[1.0, 2.0, 1.0], &[(40.0, 1.0), (30.0, 1.0), (6.0, 1.0), (4.0, 1.0)]);
        assert!(evidence > 10.0 && (evidence - same).abs() < 0.01);
        assert!([0, 1, 3, 4].into_iter().zip(without).all(|(at, ratio)| (with[at] - ratio).abs() < 0.01));
        assert!(with[3] < with[2] && with[2] < with[1]);
    }
}
