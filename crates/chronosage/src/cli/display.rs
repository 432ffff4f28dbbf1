//! Tables folded for reading: a list of words on one line, where CSV has a line for each word.

use super::print::Output;
use crate::error::Result;
use crate::model::Model;
use crate::tables::{Cell, ChangeRow, StoryRow, TimelineRow, ToCell, TopicRow};

pub fn topics(model: &Model, rows: &[TopicRow], output: &Output) -> Result<()> {
    let shares = model.topic_shares();
    output.named(model, &["topic", "share", "words"], |lines| {
        rows.chunk_by(|a, b| a.topic == b.topic).try_for_each(|list| {
            let (topic, words) = (list[0].topic, list.iter().map(|row| row.word).collect::<Vec<_>>());
            let share = format!("{:4.1}%", 100.0 * shares[topic]);
            lines(vec![
                Cell::Count(topic as u64),
                Cell::Text(share.into()),
                Cell::Text(words.join(" ").into()),
            ])
        })
    })
}

pub fn timeline(model: &Model, rows: &[TimelineRow], output: &Output) -> Result<()> {
    output.named(model, &["topic", "period", "words (count)"], |lines| {
        rows.chunk_by(|a, b| (a.topic, a.period) == (b.topic, b.period)).try_for_each(|list| {
            let words: Vec<String> =
                list.iter().map(|row| format!("{} ({:.0})", row.word, row.count)).collect();
            lines(vec![
                Cell::Count(list[0].topic as u64),
                Cell::Text(list[0].period.into()),
                Cell::Text(words.join(" ").into()),
            ])
        })
    })
}

pub fn story(rows: &[StoryRow], output: &Output) -> Result<()> {
    output.stream(&["rank", "what happened"], |lines| {
        rows.iter().try_for_each(|row| lines(vec![row.rank.cell(), row.text.cell()]))
    })
}

/// Without the causes, since only findings are shown, and with a replacement in one column.
pub fn changes(model: &Model, rows: &[ChangeRow], output: &Output) -> Result<()> {
    let columns =
        ["topic", "word", "direction", "onset", "peak", "size", "count", "evidence", "fdr", "event", "note"];
    output.named(model, &columns, |lines| {
        rows.iter().try_for_each(|row| {
            let older = row.replaces.map(|old| format!("replaces {old}"));
            let newer = row.replaced_by.map(|new| format!("replaced by {new}"));
            let note = Vec::from_iter(older.into_iter().chain(newer)).join("; ");
            let ChangeRow { topic, word, direction, onset, peak, size, count, evidence, fdr, event, .. } =
                row;
            let cells: [&dyn ToCell; _] =
                [topic, word, direction, onset, peak, size, count, evidence, fdr, event, &note];
            lines(cells.map(ToCell::cell).into())
        })
    })
}
