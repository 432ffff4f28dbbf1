//! Which of the words that moved are listed, at a controlled false-discovery rate.

use super::causes::Cause;
use super::notable::if_notable;
use super::shape::{Direction, Shape, Swing};
use super::trials::Mover;
use crate::counts::Move;
use crate::math::best;
use crate::math::curves::Verdict;

/// The expected share of false ones among the changes listed; the usual level in the social sciences.
pub const FALSE_DISCOVERY_RATE: f32 = 0.05;

/// A word whose rate within a topic moves.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub topic: usize,
    pub word: usize,
    /// The period in which its curve is highest.
    pub peak: usize,
    pub direction: Direction,
    /// The log Bayes factor.
    pub evidence: f32,
    /// The curve's highest value over its lowest.
    pub size: f32,
    /// The expected share of false ones among the changes at least this sure.
    pub false_discovery_rate: f32,
    pub count: f32,
    /// What accounts for it, if it is no finding.
    pub cause: Option<Cause>,
}

/// A move that may be listed, if the surer ones leave room for its chance of being false.
pub struct Candidate {
    pub course: Move,
    shape: Shape,
    verdict: Verdict,
}

/// A move that is listed.
pub struct Discovery {
    pub candidate: Candidate,
    false_discovery_rate: f32,
}

impl Change {
    pub fn swing(&self) -> Swing {
        Swing { word: self.word, peak: self.peak, direction: self.direction }
    }

    /// Takes the count, the peak, the size and the direction from the curve that users are shown, in place of the test's own.
    /// `counts` are the word's tokens by period, and `sizes` the topic's.
    pub fn describe(&mut self, curve: &[Option<f32>], counts: &[f32], sizes: &[f32]) {
        let shown = || curve.iter().enumerate().filter_map(|(period, rate)| Some((period, (*rate)?)));
        let [(peak, highest)] = best(shown(), 1)[..] else { return };
        let lowest = shown().map(|point| point.1).fold(highest, f32::min);
        let ratios: Vec<f32> = curve.iter().map(|rate| rate.unwrap_or(0.0) / highest).collect();
        self.count = counts.iter().sum();
        self.peak = peak;
        self.size = (highest / lowest).min(f32::MAX);
        self.direction = Shape::new(&ratios, counts, sizes).direction;
    }
}

impl Candidate {
    pub fn new(course: Move, verdict: Verdict) -> Option<Self> {
        let shape = if_notable(verdict, &course.ratios, &course.counts, &course.exposures)?;
        Some(Self { course, shape, verdict })
    }

    pub fn of(mover: &Mover) -> Option<Self> {
        if let Some(ratios) = mover.relative_ratios {
            if_notable(mover.verdict, ratios, mover.counts, mover.exposures)?;
        }
        let Mover { word, topic, counts, exposures, weights, own_ratios, .. } = *mover;
        let course = Move::new(word, Some(topic), counts, exposures.clone(), weights, own_ratios);
        Self::new(course, mover.verdict)
    }
}

impl Discovery {
    pub fn swing(&self) -> Swing {
        let Candidate { course, shape, .. } = &self.candidate;
        Swing { word: course.word, peak: shape.peak, direction: shape.direction }
    }

    /// The move and, if it is within a topic, the change that it is.
    pub fn into_parts(self) -> (Move, Option<Change>) {
        let Candidate { course, shape, verdict } = self.candidate;
        let change = course.topic.map(|topic| Change {
            topic,
            word: course.word,
            peak: shape.peak,
            direction: shape.direction,
            evidence: verdict.evidence,
            size: shape.contrast,
            false_discovery_rate: self.false_discovery_rate,
            count: course.counts.iter().sum(),
            cause: None,
        });
        (course, change)
    }
}

/// Keeps the surest candidates while the average of their chances of being false stays within the limit.
pub fn control_false_discoveries(mut candidates: Vec<Candidate>) -> Vec<Discovery> {
    candidates.sort_by(|a, b| a.verdict.doubt.total_cmp(&b.verdict.doubt));
    let mut discoveries = Vec::new();
    let mut expected_false = 0.0;
    for candidate in candidates {
        expected_false += f64::from(candidate.verdict.doubt);
        let false_discovery_rate = (expected_false / (discoveries.len() + 1) as f64) as f32;
        if false_discovery_rate > FALSE_DISCOVERY_RATE {
            break;
        }
        discoveries.push(Discovery { candidate, false_discovery_rate });
    }
    discoveries
}
