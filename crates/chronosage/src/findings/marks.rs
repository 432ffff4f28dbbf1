//! Which words mark a period, within a topic or in all of them.

use std::ops::Range;

use super::changes::MIN_EVIDENCE;
use super::trials::Mover;
use super::usage::{Pooled, Usage};
use crate::error::Result;
use crate::math::SparseRows;
use crate::math::curves::{Batch, Family, Mixture};
use crate::runtime::Step;

/// To mark a period, a word must be this much above its usual rate there, which shows in a chart.
const MARK_RATIO: f32 = 1.25;
/// And have this many tokens, so that it is seldom there by its neighbours' word alone.
const MARK_COUNT: f32 = 1.5;

/// These words x cells: the timeline's scores. `movers` are those among the words, in their order.
pub fn within_topics(usage: &Usage, words: Range<usize>, movers: &[Mover]) -> SparseRows {
    let mut table = SparseRows::default();
    let mut cells = Vec::new();
    let mut movers = movers.iter().peekable();
    for word in words {
        while let Some(mover) = movers.next_if(|mover| mover.word == word) {
            let relative = mover.relative_ratios.unwrap_or(mover.own_ratios);
            let lesser = mover.own_ratios.iter().zip(relative).map(|(own, relative)| own.min(*relative));
            for (period, score) in marks(lesser, mover.counts) {
                cells.push((usage.grid.cell(usage.series.get(period), mover.topic), score));
            }
        }
        cells.sort_unstable_by_key(|cell| cell.0);
        table.push_row(cells.drain(..));
    }
    table
}

/// These words x periods: how much a word marks a period in all topics alike.
pub fn in_all_topics(usage: &Usage, family: &Family, words: Range<usize>, step: Step) -> Result<SparseRows> {
    step.report()?;
    let mut batch = Batch::default();
    let mut pushed = Vec::new();
    for word in words {
        let Pooled { seen, expected } = usage.pooled(word);
        let dispersion = usage.dispersion(word);
        let series = batch.push(seen.iter().map(|count| count / dispersion).zip(expected));
        pushed.push((word, series, seen));
    }
    let mixture = Mixture::default();
    let curves = family.smooth(step.level(), &batch, &mixture);
    let moves = |&series: &usize| mixture.judge(&curves.evidence[series]).evidence >= MIN_EVIDENCE;
    let mut table = SparseRows::default();
    for (word, series, seen) in pushed {
        if let Some(series) = series.filter(moves) {
            let breadth = usage.topics_using(word) / usage.grid.topics() as f32;
            for (period, score) in marks(curves.ratios(series).iter().copied(), &seen) {
                table.push(period, score * breadth);
            }
        }
        table.end_row();
    }
    Ok(table)
}

/// The periods that a word marks, each with a score that grows with its rate there and with its count.
fn marks(ratios: impl Iterator<Item = f32>, counts: &[f32]) -> impl Iterator<Item = (usize, f32)> {
    let score = |(period, (ratio, &count)): (usize, (f32, &f32))| {
        (ratio >= MARK_RATIO && count >= MARK_COUNT).then(|| (period, libm::logf(ratio) * count.sqrt()))
    };
    ratios.zip(counts).enumerate().filter_map(score)
}
