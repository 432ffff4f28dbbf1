//! Which words mark a period, within a topic or in all of them.

use std::ops::Range;

use super::trials::Mover;
use super::usage::Usage;
use crate::counts::Move;
use crate::math::SparseRows;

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

/// Words x periods: how much a word marks a period in all topics alike. `moves` are by rising word.
pub fn in_all_topics<'a>(usage: &Usage, moves: impl Iterator<Item = &'a Move>) -> SparseRows {
    let mut table = SparseRows::default();
    let mut moves = moves.peekable();
    for word in 0..usage.counts.statistics.words() {
        if let Some(one) = moves.next_if(|one| one.word == word) {
            let breadth = usage.topics_using(word) / usage.grid.topics() as f32;
            marks(one.ratios.iter().copied(), &one.counts)
                .for_each(|(period, score)| table.push(period, score * breadth));
        }
        table.end_row();
    }
    table
}

/// The periods that a word marks, each with a score that grows with its rate there and with its count.
fn marks(ratios: impl Iterator<Item = f32>, counts: &[f32]) -> impl Iterator<Item = (usize, f32)> {
    let score = |(period, (ratio, &count)): (usize, (f32, &f32))| {
        (ratio >= MARK_RATIO && count >= MARK_COUNT).then(|| (period, libm::logf(ratio) * count.sqrt()))
    };
    ratios.zip(counts).enumerate().filter_map(score)
}
