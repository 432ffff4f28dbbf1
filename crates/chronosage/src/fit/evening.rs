//! The text that the sampler starts from where there are levels.
//!
//! The sampler knows no levels, and would spend its topics on them. So a word that a level uses more than the others is
//! thinned there, to about its rate among them. The iterations then see every token.

use crate::corpus::Documents;
use crate::math::random::{Purpose, Stream};
use crate::math::{Accumulator, SparseRows};

/// In tokens, added to a level's count and to its expected one, so that chance thins little.
const SHRINKAGE: f32 = 2.0;

pub fn evened(documents: &Documents, levels: usize, seed: u64) -> Documents {
    let mut members = vec![Vec::new(); levels];
    for document in documents.usable() {
        documents.levels.get(document).inspect(|&level| members[level].push(document));
    }
    let surpluses = surpluses(documents, &members);

    let mut strengths = vec![0.0; documents.len()];
    for (own, surpluses) in members.iter().zip(surpluses.iter()) {
        let part = |&document: &usize| {
            let bag = documents.bags.row(document);
            bag.iter().map(|(word, count)| count * surpluses.get(word)).sum::<f32>() / bag.sum()
        };
        let parts: Vec<f32> = own.iter().map(part).collect();
        // A style is in all of a level's texts. What only a few have is a subject, and should become a topic.
        let usual = upper_quartile(parts.clone());
        own.iter().zip(parts).for_each(|(&document, part)| strengths[document] = (usual / part).min(1.0));
    }

    documents.thinned(Stream::of(seed, Purpose::Evening), |document| {
        let own = documents.levels.get(document).map_or_default(|level| surpluses.row(level));
        let strength = strengths[document];
        move |word| 1.0 - strength * own.get(word)
    })
}

/// Levels x words: the part of a word's tokens that is beyond its rate in the other levels. Of two levels with no word in
/// common, each keeps a quarter, which still shows its topics.
fn surpluses(documents: &Documents, members: &[Vec<usize>]) -> SparseRows {
    let mut table = SparseRows::default();
    let mut sums = Accumulator::new(documents.words());
    for own in members {
        let cells = own.iter().flat_map(|&document| documents.bags.row(document).iter());
        cells.for_each(|(word, count)| sums.add(word, count));
        table.push_row(sums.drain());
    }
    let word_tokens = table.column_sums(documents.words(), |count| count);
    let tokens: f32 = word_tokens.iter().sum();

    table.change_rows(
        || (),
        |(), _, words, counts| {
            let size: f32 = counts.iter().sum();
            for (&word, count) in words.iter().zip(counts) {
                let ratio = |expected: f32| (expected + SHRINKAGE) / (*count + SHRINKAGE);
                let all = word_tokens[word as usize];
                let to_others = ratio((all - *count) * size / (tokens - size).max(1.0));
                let to_all = ratio(all * size / tokens);
                *count = (1.0 - to_others.max(to_all * to_all)).max(0.0);
            }
        },
    );
    table
}

fn upper_quartile(mut values: Vec<f32>) -> f32 {
    values.sort_unstable_by(f32::total_cmp);
    values.get(values.len() * 3 / 4).copied().unwrap_or(0.0)
}
