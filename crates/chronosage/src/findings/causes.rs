//! What else than a change in wording can move a word.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::notable::if_notable;
use super::spelling::Spellings;
use crate::counts::{Mix, Move};
use crate::math::curves::{Batch, Family, Mixture};
use crate::runtime::Step;

/// What a mix leaves of a move may be this small and still pass the test, since the curves draw tokens to themselves
/// and so overstate a strong move.
const NEARLY_ALL: f32 = 0.8;
/// Enough to fill the lanes several times, and few enough for many periods to fit the cache.
const MOVES_A_TASK: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Cause {
    /// The word gives way to another spelling of itself, or takes over from one.
    Spelling,
    /// The mix of this column's levels shifts, and within them the word holds still.
    Mix(String),
}

impl Cause {
    pub fn name(&self) -> &str {
        match self {
            Self::Spelling => "spelling",
            Self::Mix(column) => column,
        }
    }
}

/// For each move, given the mix that comes nearest to making it.
pub fn explain(
    moves: &[Move],
    mixes: Vec<Option<Mix>>,
    spellings: &Spellings,
    family: &Family,
    mixture: &Mixture,
    step: Step,
) -> Vec<Option<Cause>> {
    let explain_some = |(moves, mixes): (&[Move], &[Option<Mix>])| {
        let mut batch = Batch::default();
        let push = |(one, mix): (&Move, &Option<Mix>)| {
            let rates = &mix.as_ref()?.rates;
            let point = |period: usize| {
                let weight = one.weight(period);
                (one.counts[period] * weight, one.exposures[period] * rates[period] * weight)
            };
            batch.push((0..rates.len()).map(point))
        };
        let numbers: Vec<Option<usize>> = moves.iter().zip(mixes).map(push).collect();
        let curves = family.smooth(step.level(), &batch, mixture);
        let cause = |((one, mix), number): ((&Move, &Option<Mix>), Option<usize>)| {
            if spellings.is_respelled(one) {
                return Some(Cause::Spelling);
            }
            let verdict = mixture.judge(&curves.evidence[number?]);
            let left = if_notable(verdict, curves.ratios(number?), &one.counts, &one.exposures);
            mix.as_ref()
                .filter(|mix| left.is_none() || one.part_made_by(&mix.rates) >= NEARLY_ALL)
                .map(|mix| Cause::Mix(mix.column.clone()))
        };
        moves.iter().zip(mixes).zip(numbers).map(cause).collect::<Vec<_>>()
    };
    moves.par_chunks(MOVES_A_TASK).zip(mixes.par_chunks(MOVES_A_TASK)).flat_map_iter(explain_some).collect()
}
