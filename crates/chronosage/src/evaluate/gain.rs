//! How much better a model predicts than its twin without some terms.

use std::collections::BTreeMap;
use std::fmt;

use super::trial::Trial;
use crate::math::scalar::{Z_95, exp, student_95};

/// Time or the levels help if they lower the perplexity by this share, and by this many standard errors.
const WORTH_TERMS: f64 = 0.002;
const CLEAR: f64 = 3.0;

pub struct Gain {
    /// The part by which the perplexity is lower, and its standard error.
    lowered: f64,
    error: f64,
    pub helps: bool,
}

pub fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then_some(sum / count)
}

impl Gain {
    /// `pairs` are each run with the terms and without. They predicted `tokens` in documents of these `units`, if whole
    /// ones were held back.
    pub fn new(pairs: Vec<(&Trial, &Trial)>, units: Option<&[u32]>, tokens: f64) -> Option<Self> {
        let mut gains = BTreeMap::<u32, f64>::new();
        for (document, &unit) in units?.iter().enumerate() {
            let gain =
                mean(pairs.iter().map(|(with, without)| with.scores[document] - without.scores[document]));
            *gains.entry(unit).or_default() += gain.unwrap_or(0.0);
        }
        let count = gains.len() as f64;
        let total: f64 = gains.values().sum();
        let squares: f64 = gains.values().map(|gain| (gain - total / count).powi(2)).sum();
        // Few units say little of their own spread.
        let error = (squares * count / (count - 1.0).max(1.0)).sqrt() * student_95(count - 1.0) / Z_95;
        let lowered = 1.0 - exp(-total / tokens);
        let helps = count > 1.0 && lowered >= WORTH_TERMS && total >= CLEAR * error;
        Some(Self { lowered, error: error / tokens, helps })
    }
}

impl fmt::Display for Gain {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let way = if self.lowered >= 0.0 { "lower" } else { "higher" };
        write!(
            formatter,
            "held-out perplexity is {:.1}% {way} (± {:.1})",
            100.0 * self.lowered.abs(),
            200.0 * self.error
        )
    }
}
