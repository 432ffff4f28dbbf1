//! Collocations: neighbours that belong together, such as "climate change".

use foldhash::HashMap;
use rayon::prelude::*;

use super::chunk::{Chunk, DROPPED};
use super::spellings::Spellings;
use crate::error::Result;
use crate::math::scalar::ln;
use crate::runtime::Step;
use crate::text::{JOINER, Pipeline};

/// The second round joins phrases to words: "new york city".
const ROUNDS: usize = 2;
const LEAST_COUNT: usize = 8;
/// Of normalised pointwise mutual information.
const LEAST_SCORE: f64 = 0.55;

/// Finds the phrases and joins them in `chunks`. Returns the pairs of keys that each round joined.
pub fn learn(
    chunks: &mut [Chunk],
    spellings: &mut Spellings,
    pipeline: &Pipeline,
    step: Step,
) -> Result<Vec<Vec<(String, String)>>> {
    let round = |_| {
        step.report()?;
        let chosen = choose(chunks, spellings);
        join(chunks, &chosen, spellings, pipeline);
        let key = |key: u32| spellings.keys.strings.get(key as usize).to_owned();
        let mut pairs: Vec<_> = chosen.iter().map(|&(first, second)| (key(first), key(second))).collect();
        pairs.sort_unstable();
        Ok(pairs)
    };
    (0..ROUNDS).map(round).collect()
}

/// Joins the phrases that the pipeline already has.
pub fn apply(chunks: &mut [Chunk], spellings: &mut Spellings, pipeline: &Pipeline) {
    for round in &pipeline.phrases {
        let present =
            |(first, second): &(String, String)| spellings.keys.find(first).zip(spellings.keys.find(second));
        join(chunks, &round.iter().filter_map(present).collect::<Vec<_>>(), spellings, pipeline);
    }
}

fn join(chunks: &mut [Chunk], pairs: &[(u32, u32)], spellings: &mut Spellings, pipeline: &Pipeline) {
    let known: foldhash::HashSet<&(u32, u32)> = pairs.iter().collect();
    let mut joined = HashMap::default();
    for chunk in chunks {
        chunk.join(|first, second| {
            let is_phrase =
                known.contains(&(spellings.key_of[first as usize], spellings.key_of[second as usize]));
            is_phrase.then(|| {
                *joined.entry((first, second)).or_insert_with(|| {
                    let words = [first, second]
                        .map(|word| pipeline.spelling(spellings.all.strings.get(word as usize)));
                    spellings.add(&words.join(JOINER), pipeline)
                })
            })
        });
    }
}

fn choose(chunks: &[Chunk], spellings: &Spellings) -> Vec<(u32, u32)> {
    let key = |token: u32| spellings.key_of[token as usize];
    let mut counts = vec![0; spellings.keys.strings.len()];
    let tokens = chunks.iter().map(Chunk::tokens).sum::<usize>() as f64;
    for key in
        chunks.iter().flat_map(Chunk::rows).flatten().map(|&token| key(token)).filter(|&key| key != DROPPED)
    {
        counts[key as usize] += 1;
    }
    let is_common = |key: u32| key != DROPPED && counts[key as usize] >= LEAST_COUNT;
    let neighbours = chunks.par_iter().flat_map_iter(|chunk| chunk.rows().flat_map(|row| row.windows(2)));
    let mut pairs: Vec<(u32, u32)> = neighbours
        .map(|pair| (key(pair[0]), key(pair[1])))
        .filter(|&(a, b)| a != b && is_common(a) && is_common(b))
        .collect();
    pairs.par_sort_unstable();
    let share = |count: usize| ln(count as f64 / tokens);
    let belongs = |run: &&[(u32, u32)]| {
        let apart = share(counts[run[0].0 as usize]) + share(counts[run[0].1 as usize]);
        run.len() >= LEAST_COUNT && apart / share(run.len()) - 1.0 >= LEAST_SCORE
    };
    pairs.chunk_by(|a, b| a == b).filter(belongs).map(|run| run[0]).collect()
}
