//! The topics' sizes with every row counted, copies too.

use super::e_step::{Pass, Schedule};
use super::executor::{Recount, Settled, Written};
use super::past::Past;
use super::spread::shares::{Part, moments};
use crate::corpus::{Axis, Corpus, Grid};
use crate::counts::Counts;
use crate::error::Result;
use crate::math::{Matrix, SparseRows};
use crate::model::factors::Factors;
use crate::runtime::Step;

pub fn recount(
    corpus: &Corpus,
    past: Option<&Past>,
    factors: &Factors,
    pass: Pass,
    settled: &Settled,
    step: Step,
) -> Result<Option<Recount>> {
    let copies = &corpus.copies.documents;
    if copies.len() == 0 && past.is_none() {
        return Ok(None);
    }
    let without_cells = Pass { cell_floor: f32::MAX, stratum_floor: Some(f32::MAX), ..pass };
    let (statistics, documents) =
        Schedule::new(copies, factors.topics()).run_once(factors, without_cells, None, step)?;
    let added = Settled { statistics, documents };

    let on = |axis: Axis| {
        let mut own = written(corpus, settled, &added, factors.grid, axis);
        past.inspect(|past| past.add_written(axis, &mut own));
        own
    };
    let by_stratum = (factors.grid.levels() > 0).then(|| on(Axis::Strata));
    Ok(Some(Recount { by_time: on(Axis::Time), by_stratum, copies: added.documents }))
}

/// `added` are the copies.
fn written(corpus: &Corpus, settled: &Settled, added: &Settled, grid: Grid, axis: Axis) -> Written {
    let Corpus { documents, copies, .. } = corpus;
    let slots = &documents.slots_on(axis, grid);
    let mut repeats = added.statistics.on(axis).word_slots.clone();
    let mut sizes = added.statistics.on(axis).sizes.clone();
    sizes.add(&settled.statistics.on(axis).sizes);

    // What a row adds to the text that it quotes has now been counted twice.
    let is_copy = corpus.copy_rows();
    let is_of_a_copy = |document: usize| is_copy[corpus.sources[document] as usize];
    for document in documents.usable().filter(|&document| is_of_a_copy(document)) {
        let topics = settled.documents.row(document);
        let scale = documents.bags.row(document).sum() / topics.sum();
        let slot = slots[document].index();
        for (word, count) in documents.bags.row(document).iter() {
            repeats
                .values_at(word, slot)
                .iter_mut()
                .for_each(|repeated| *repeated = (*repeated - count).max(0.0));
        }
        let sizes = sizes.values_mut(slot);
        topics.iter().for_each(|(topic, count)| sizes[topic] = (sizes[topic] - scale * count).max(0.0));
    }
    let parts = [
        Part { documents, slots, counts: &settled.documents, is_taken: &|document| !is_of_a_copy(document) },
        Part {
            documents: &copies.documents,
            slots: &copies.documents.slots_on(axis, grid),
            counts: &added.documents,
            is_taken: &|_| true,
        },
    ];
    Written { sizes, shares: moments(&parts, grid.on(axis)), repeats }
}

/// The sizes and the repeats, which are `sizes` and none if there are no copies. The counts take the shares' spread.
pub fn as_written(written: Option<Written>, sizes: &Matrix, counts: &mut Counts) -> (Matrix, SparseRows) {
    let Some(Written { sizes, shares, repeats }) = written else {
        return (sizes.clone(), SparseRows::empty(counts.statistics.words()));
    };
    counts.spread.shares = shares;
    (sizes, repeats)
}
