//! What happened over time, worked out from any model's expected counts.

mod breadth;
mod changes;
mod lists;
mod shape;
mod spread;
mod trends;
mod units;

pub use spread::Spread;
pub use trends::Moments;

use super::curves::Family;
use super::e_step::Statistics;
use crate::error::Result;
use crate::model::{History, Model};
use crate::runtime::Step;
use crate::settings::ModelKind;

/// Needs the model's factors and sizes.
pub fn history(model: &Model, statistics: Statistics, spread: &Spread, step: Step) -> Result<History> {
    let (periods, settings, factors) = (&model.header.periods, model.settings(), &model.factors);
    let family = Family::new(&periods.gaps());
    let tests = changes::Tests::new(&family, &statistics, spread);
    let (changes, timeline) = tests.run(step)?;
    let (timeline, period_words) = match settings.paper && settings.model == ModelKind::Chronosage {
        true => (lists::positive_effects(&factors.interaction), lists::positive_effects(&factors.period)),
        false => (timeline, tests.period_words(step)?),
    };
    let (share_low, share_high) = trends::intervals(&model.sizes, &spread.shares);
    Ok(History {
        dispersion: (0..factors.words()).map(|word| tests.word_dispersion(word)).collect(),
        share_low,
        share_high,
        timeline: lists::best_words(&timeline, periods.len() * factors.topics()),
        period_words: lists::best_words(&period_words, periods.len()),
        changes,
        cells: statistics.cells,
    })
}
