//! How sure and how large a move must be.

use super::shape::{MIN_CONTRAST, Shape};
use crate::math::curves::Verdict;

/// However common change is in a corpus, each one needs this log Bayes factor of its own: odds of twenty to one.
pub const MIN_EVIDENCE: f32 = 3.0;

/// The shape of a curve that is sure and large enough.
pub fn if_notable(verdict: Verdict, ratios: &[f32], counts: &[f32], exposures: &[f32]) -> Option<Shape> {
    (verdict.evidence >= MIN_EVIDENCE)
        .then(|| Shape::new(ratios, counts, exposures))
        .filter(|shape| shape.contrast >= MIN_CONTRAST)
}
