//! Which of the words that moved are sure and large enough to be listed.

use super::shape::{Direction, Shape};
use super::trials::Mover;

/// The expected share of false ones among the changes listed; the usual level in the social sciences.
const FALSE_DISCOVERY_RATE: f32 = 0.05;
/// However common change is in a corpus, each one needs this log Bayes factor of its own: odds of twenty to one.
pub const MIN_EVIDENCE: f32 = 3.0;
/// With enough text every rate differs a little from constant.
const MIN_SIZE: f32 = 1.5;

/// A word whose rate within a topic moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Change {
    pub topic: usize,
    pub word: usize,
    /// A period.
    pub peak: usize,
    pub direction: Direction,
    /// The log Bayes factor.
    pub evidence: f32,
    /// The rate at its peak over its low rate.
    pub size: f32,
    /// The expected share of false ones among the changes at least this sure.
    pub false_discovery_rate: f32,
    pub count: f32,
}

/// A change that may be listed, if the surer ones leave room for its chance of being false.
pub struct Candidate {
    topic: usize,
    word: usize,
    shape: Shape,
    evidence: f32,
    doubt: f32,
    count: f32,
}

impl Candidate {
    /// `sizes` are the topic's tokens by period.
    pub fn of(mover: &Mover, sizes: &[f32]) -> Option<Self> {
        let Mover { word, topic, counts, verdict, .. } = *mover;
        if verdict.evidence < MIN_EVIDENCE {
            return None;
        }
        let shape = Shape::new(mover.own_ratios, counts, sizes);
        let relative = mover.relative_ratios.map(|ratios| Shape::new(ratios, counts, sizes));
        let is_large = shape.size >= MIN_SIZE && relative.is_none_or(|shape| shape.size >= MIN_SIZE);
        let count = counts.iter().sum();
        is_large.then_some(Self {
            topic,
            word,
            shape,
            evidence: verdict.evidence,
            doubt: verdict.doubt,
            count,
        })
    }
}

/// Keeps the surest candidates while the average of their chances of being false stays within the limit. The strongest
/// come first.
pub fn control_false_discoveries(mut candidates: Vec<Candidate>) -> Vec<Change> {
    candidates.sort_by(|a, b| a.doubt.total_cmp(&b.doubt));
    let mut changes = Vec::new();
    let mut expected_false = 0.0;
    for Candidate { topic, word, shape, evidence, doubt, count } in candidates {
        expected_false += f64::from(doubt);
        let false_discovery_rate = (expected_false / (changes.len() + 1) as f64) as f32;
        if false_discovery_rate > FALSE_DISCOVERY_RATE {
            break;
        }
        let Shape { peak, size, direction } = shape;
        changes.push(Change { topic, word, peak, direction, evidence, size, false_discovery_rate, count });
    }
    changes.sort_by(|a, b| b.evidence.total_cmp(&a.evidence));
    changes
}
