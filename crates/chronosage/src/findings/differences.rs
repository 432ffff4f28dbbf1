//! Which words a level uses more or less than the others, at a controlled false-discovery rate.

use foldhash::HashSet;
use rayon::prelude::*;

use super::changes::FALSE_DISCOVERY_RATE;
use super::contrast::{Contrast, Ratio, Term, terms};
use super::notable::MIN_EVIDENCE;
use super::shape::MIN_CONTRAST;
use super::stretches::Stretches;
use crate::corpus::Grid;
use crate::counts::{Counts, MIN_PAIR_TOKENS};
use crate::error::Result;
use crate::math::Accumulator;
use crate::math::blocks::flat;
use crate::math::scalar::{exp, false_discovery_rates, ln};
use crate::runtime::Step;

/// A word is a topic's own if that has this part of it. Then there are no "all topics" to speak of.
const OWN: f32 = 0.67;
/// In nats, by which a topic must differ from the rest of a word's use to get a row of its own.
const STANDS_OUT: f64 = 5.0;
/// The part of a level's excess in a topic that must show in the whole text. Else the word only passes between topics.
const SHOWS: f32 = 0.5;
/// In deviations. A smaller excess is not worth the fitting of a ratio.
const PROMISING: f32 = 2.0;
/// A level with a smaller variance of its count, in tokens, could show next to nothing, and is not tested.
const LEAST_VARIANCE: f32 = 0.01;
const WORDS_A_TASK: usize = 128;

/// A word that a level uses at another rate than the others do.
#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    /// None if it does so in all topics alike.
    pub topic: Option<usize>,
    pub word: usize,
    pub level: usize,
    /// The log Bayes factor.
    pub evidence: f32,
    /// Its rate over the others'.
    pub size: f32,
    /// Its tokens, and those that it would have at the rate of all the levels.
    pub count: f32,
    pub expected: f32,
    pub false_discovery_rate: f32,
}

/// The differences that are sure and large enough, each with its p-value, and the number of tests made.
#[derive(Default)]
struct Candidates {
    found: Vec<(Difference, f64)>,
    tests: usize,
}

/// Strongest first. `counts` are by stratum.
pub fn differences(counts: &Counts, grid: Grid, step: Step) -> Result<Vec<Difference>> {
    let stretches = Stretches::new(counts, grid);
    let try_some = |words: Vec<usize>| {
        step.report()?;
        let mut candidates = Candidates::default();
        let mut sums = Accumulator::new(grid.topics() * stretches.len());
        for word in words {
            let terms = terms(&stretches, counts.statistics.cells.row(word), &mut sums);
            let contrast = |topic, terms| Contrast::new(&stretches, counts, word, topic, terms, step.level());
            let tokens = |terms: &[Term]| terms.iter().map(|term| term.count).sum::<f32>();
            if tokens(&terms) >= MIN_PAIR_TOKENS {
                let by_topic =
                    terms.chunk_by(|a, b| a.topic == b.topic).filter(|own| tokens(own) >= MIN_PAIR_TOKENS);
                let topics: Vec<Contrast> = by_topic.map(|own| contrast(Some(own[0].topic), own)).collect();
                let whole = contrast(None, &terms);
                (0..grid.levels()).for_each(|level| candidates.try_level(word, level, &whole, &topics));
            }
        }
        Ok(candidates)
    };
    let words = (0..counts.statistics.words()).into_par_iter();
    let parts: Vec<Candidates> = words.chunks(WORDS_A_TASK).map(try_some).collect::<Result<_>>()?;

    let tests: usize = parts.iter().map(|part| part.tests).sum();
    let (found, p_values): (Vec<Difference>, Vec<f64>) =
        parts.into_iter().flat_map(|part| part.found).unzip();
    // A word's rows stand or fall together, so they count as one discovery.
    let words: HashSet<usize> = found.iter().map(|difference| difference.word).collect();
    let tests = tests * found.len() / words.len().max(1);
    let rated = found.into_iter().zip(false_discovery_rates(&p_values, tests));
    let mut listed: Vec<Difference> = rated
        .map(|(difference, rate)| Difference { false_discovery_rate: rate as f32, ..difference })
        .filter(|difference| difference.false_discovery_rate <= FALSE_DISCOVERY_RATE)
        .collect();
    listed.sort_by(|a, b| b.evidence.total_cmp(&a.evidence));
    Ok(listed)
}

impl Candidates {
    /// The topics that stand out get rows of their own, and the rest are then tried together.
    fn try_level(&mut self, word: usize, level: usize, whole: &Contrast, topics: &[Contrast]) {
        let is_one_topic = topics.iter().any(|own| own.tokens >= OWN * whole.tokens);
        let mut count = flat(&whole.seen)[level];
        let mut expected = flat(&whole.expected)[level];
        let mut listed = Vec::new();
        for own in topics {
            if !self.is_promising(own, level) || whole.excess(level) / own.excess(level) < SHOWS {
                continue;
            }
            let topic = own.terms[0].topic;
            let seen = flat(&own.seen)[level];
            let ratio = own.ratio(level, seen, |_| true);
            let difference = Difference::new(Some(topic), word, level, seen, flat(&own.expected)[level]);
            if (is_one_topic || stands_out(own, ratio, whole, level))
                && self.offer(difference, ratio, own.dispersion(level))
            {
                listed.push(topic);
                count -= seen;
                expected -= flat(&own.expected)[level];
            }
        }
        if !is_one_topic && self.is_promising(whole, level) {
            let ratio = whole.ratio(level, count, |topic| !listed.contains(&topic));
            self.offer(
                Difference::new(None, word, level, count.max(0.0), expected),
                ratio,
                whole.dispersion(level),
            );
        }
    }

    /// Also counts the test.
    fn is_promising(&mut self, contrast: &Contrast, level: usize) -> bool {
        let variance = flat(&contrast.variances)[level];
        let is_tested = variance >= LEAST_VARIANCE;
        self.tests += usize::from(is_tested);
        is_tested
            && contrast.excess(level).abs()
                >= (PROMISING * (variance * contrast.dispersion(level)).sqrt()).max(2.0)
    }

    /// Returns whether it is taken.
    fn offer(&mut self, difference: Difference, ratio: Ratio, dispersion: f32) -> bool {
        let evidence = ratio.evidence(dispersion.into()) as f32;
        let is_notable = evidence >= MIN_EVIDENCE && ratio.log.abs() >= ln(MIN_CONTRAST.into());
        if is_notable {
            let size = exp(ratio.log) as f32;
            self.found.push((Difference { evidence, size, ..difference }, ratio.p_value(dispersion.into())));
        }
        is_notable
    }
}

/// Whether a topic's ratio is both another one than that of the word's other topics, and further from 1.
fn stands_out(own: &Contrast, ratio: Ratio, whole: &Contrast, level: usize) -> bool {
    let seen = flat(&whole.seen)[level];
    let together = whole.ratio(level, seen, |_| true);
    let rest = whole.ratio(level, seen - flat(&own.seen)[level], |topic| topic != own.terms[0].topic);
    let gain = (ratio.gain + rest.gain - together.gain) / f64::from(own.dispersion(level));
    gain >= STANDS_OUT && (ratio.log - rest.log) * ratio.log.signum() >= ln(MIN_CONTRAST.into())
}

impl Difference {
    /// Not yet tested.
    fn new(topic: Option<usize>, word: usize, level: usize, count: f32, expected: f32) -> Self {
        Self { topic, word, level, evidence: 0.0, size: 1.0, count, expected, false_discovery_rate: 1.0 }
    }
}
