//! The topics' sizes with every row counted, copies too.

use super::e_step::{Pass, Schedule};
use super::executor::{Recount, Settled};
use super::spread::shares::{Part, moments};
use crate::corpus::Corpus;
use crate::error::Result;
use crate::model::factors::Factors;
use crate::runtime::Step;

pub fn recount(
    corpus: &Corpus,
    factors: &Factors,
    pass: Pass,
    settled: &Settled,
    step: Step,
) -> Result<Option<Recount>> {
    let copies = &corpus.copies.documents;
    if copies.len() == 0 {
        return Ok(None);
    }
    let without_cells = Pass { cell_floor: f32::MAX, ..pass };
    let (added, counts) =
        Schedule::new(copies, factors.topics()).run_once(factors, without_cells, None, step)?;
    let mut repeats = added.word_slots;
    let mut sizes = added.sizes;
    sizes.add(&settled.statistics.sizes);

    // What a row adds to the text that it quotes has now been counted twice.
    let is_copy = corpus.copy_rows();
    let is_of_a_copy = |document: usize| is_copy[corpus.sources[document] as usize];
    for document in corpus.documents.usable().filter(|&document| is_of_a_copy(document)) {
        let topics = settled.documents.row(document);
        let scale = corpus.documents.bags.row(document).sum() / topics.sum();
        let slot = corpus.documents.slots[document].index();
        for (word, count) in corpus.documents.bags.row(document).iter() {
            repeats
                .values_at(word, slot)
                .iter_mut()
                .for_each(|repeated| *repeated = (*repeated - count).max(0.0));
        }
        let sizes = sizes.values_mut(slot);
        topics.iter().for_each(|(topic, count)| sizes[topic] = (sizes[topic] - scale * count).max(0.0));
    }
    let parts = [
        Part {
            documents: &corpus.documents,
            counts: &settled.documents,
            is_taken: &|document| !is_of_a_copy(document),
        },
        Part { documents: copies, counts: &counts, is_taken: &|_| true },
    ];
    let shares = moments(&parts, factors.grid);
    Ok(Some(Recount { sizes, shares, repeats, copies: counts }))
}
