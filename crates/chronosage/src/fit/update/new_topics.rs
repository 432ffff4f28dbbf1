//! Which subjects of new text get topics of their own.
//!
//! Any text can feed one more topic, and chance makes some of its words common. So topics are proposed from one half of
//! the units and tested on the other, where their words must be used far beyond their old rates. Words that are all but
//! new do not count there: if they only replace others in an old subject, the words around them hold still.

use super::novelty::{Excess, OldRates};
use super::proposals::{Ground, NewTopic, merge_alike};
use crate::corpus::{Documents, Grid, KeywordTopic, Levels, Regrid};
use crate::error::Result;
use crate::math::random::Stream;
use crate::math::{Matrix, SparseRows};
use crate::model::Model;
use crate::plan::Plan;
use crate::runtime::Runtime;
use crate::settings::MAX_TOPICS;

/// Of the use of a topic's words, the part that must be beyond their old rates, and by how many standard errors.
const LEAST_EXCESS: f32 = 0.2;
const LEAST_SURENESS: f32 = 2.5;
/// The same beyond what the old topics give in any shares. One that has only grown leaves less.
const LEAST_UNEXPLAINED: f32 = 0.25;
/// A topic with this cosine to an old one is that one, grown.
const SAME: f32 = 0.7;
/// Of an average topic's tokens in the new text, and in all the text. Else every story of a week would become a topic.
const LEAST_SIZE: f32 = 0.4;
const LEAST_SIZE_IN_ALL: f32 = 0.02;
/// By which each topic that updates have added raises the latter. The news always has another story.
const DEARER: f32 = 0.33;
/// With fewer topics than this, an average one is too much to ask for.
const FEW_TOPICS: usize = 20;
/// The part of some keywords' uses that a new topic may have, unless they are under the next part of its own.
const MOST_OF_KEYWORDS: f32 = 0.25;
const LEAST_KEYWORDS: f32 = 0.01;

struct Search<'a> {
    ground: Ground<'a>,
    old_rates: OldRates,
}

/// The largest first.
pub fn find(
    model: &Model,
    added: &Documents,
    regrid: &Regrid,
    plan: &Plan,
    runtime: &Runtime,
) -> Result<Vec<NewTopic>> {
    let least = least_tokens(model, added);
    if least >= added.tokens as f32 {
        return Ok(Vec::new());
    }
    let search = Search::new(model, added, regrid, plan, runtime);
    let slots = vec![Grid::new(0, 0, 0).undated(); added.len()];
    let documents = Documents { slots, levels: Levels::default(), ..added.clone() };
    let [first, second] = halves(&documents, plan.seed);

    let mut found = search.try_halves(&first, &second)?;
    if found.is_empty() {
        found = search.try_halves(&second, &first)?;
    }
    if !found.is_empty() {
        let (refined, counts) = search.ground.refine(found, &documents)?;
        found = merge_alike(refined, &counts, model.topic_count());
    }
    found.retain(|topic| topic.tokens >= least && search.ground.likeness(topic) < SAME);
    found.sort_by(|a, b| b.tokens.total_cmp(&a.tokens));
    found.truncate(MAX_TOPICS - model.topic_count());
    Ok(found)
}

fn least_tokens(model: &Model, added: &Documents) -> f32 {
    let fitted =
        model.header.outline.additions.first().map_or(model.topic_count(), |first| first.first_topic);
    let later = model.topic_count().saturating_sub(fitted) as f32;
    let old_tokens = model.sizes.column_sums().iter().sum::<f64>() as f32;
    let in_all = LEAST_SIZE_IN_ALL * old_tokens * (1.0 + later * DEARER);
    in_all.max(LEAST_SIZE * added.tokens as f32) / fitted.max(FEW_TOPICS) as f32
}

/// Whether a topic is the subject of some keywords, which then belongs to their own. The counts are by word.
pub fn takes_keywords(topic: &NewTopic, named: &[KeywordTopic], old_counts: &[u32], counts: &[u32]) -> bool {
    let added = |&word: &usize| (counts[word] - old_counts.get(word).unwrap_or(&0)) as f32;
    named.iter().map(KeywordTopic::words).any(|words| {
        let taken: f32 = words.iter().map(|&word| topic.counts[word]).sum();
        taken > MOST_OF_KEYWORDS * words.iter().map(added).sum::<f32>()
            && taken > LEAST_KEYWORDS * topic.tokens
    })
}

/// Each unit goes whole to one of them, at random.
fn halves(documents: &Documents, seed: u64) -> [Documents; 2] {
    let lots = documents.unit_lots(Stream::new(seed, 0));
    [0, 1].map(|half| documents.only(|document| lots[document].is_some_and(|lot| lot % 2 == half)))
}

impl<'a> Search<'a> {
    fn new(
        model: &'a Model,
        added: &Documents,
        regrid: &Regrid,
        plan: &'a Plan,
        runtime: &'a Runtime,
    ) -> Self {
        let topics = model.topic_count();
        let mut tokens = vec![0.0; regrid.from.all().len()];
        for (bag, &slot) in added.bags.iter().zip(&added.slots) {
            tokens[regrid.nearest(slot).index()] += bag.sum();
        }
        let sizes = Matrix::from_fn(tokens.len(), topics, |slot, topic| {
            let sizes = model.sizes.values(slot);
            tokens[slot] * (sizes[topic] + 1.0) / (sizes.iter().sum::<f32>() + topics as f32)
        });
        let shares =
            Vec::from_iter(sizes.column_sums().iter().map(|size| (size / added.tokens as f64) as f32));
        let near = model.factors.overall(&sizes);

        let background = added.frequencies();
        let rates = Matrix::from_fn(added.words(), topics, |word, topic| {
            if word < near.rows() {
                near.values(word)[topic].midpoint(model.timeless(topic, word))
            } else {
                background[word]
            }
        });
        Self {
            old_rates: OldRates::new(model, &near, &shares, added),
            ground: Ground { rates, alpha: model.factors.timeless_prior(), background, plan, runtime },
        }
    }

    fn try_halves(&self, shown: &Documents, hidden: &Documents) -> Result<Vec<NewTopic>> {
        let proposed = self.ground.propose(shown, &self.old_rates.novelties(shown))?;
        if proposed.is_empty() {
            return Ok(proposed);
        }
        let (found, counts) = self.ground.refine(proposed, shown)?;
        let uses = shown.word_sums(|count| count);
        let is_new: Vec<bool> =
            (0..uses.len()).map(|word| self.old_rates.is_new(word, uses[word], shown.tokens)).collect();

        let weigh = |(topic, number): (NewTopic, usize)| {
            let counts_new_words = is_mostly_new(number, shown, &counts, &is_new);
            // A high power leaves only the words that are the topic's own.
            let weight = |word: usize| {
                let exclusivity = topic.counts[word] / (uses[word] + 1.0);
                if is_new[word] && !counts_new_words {
                    0.0
                } else {
                    exclusivity * exclusivity * exclusivity * exclusivity
                }
            };
            (Vec::from_iter((0..uses.len()).map(weight)), topic)
        };
        let mut weighed: Vec<_> = found.into_iter().zip(self.ground.alpha.len()..).map(weigh).collect();

        weighed.retain(|(weights, _)| {
            let Excess { part, sureness } = self.old_rates.excess(weights, hidden);
            part >= LEAST_EXCESS && sureness >= LEAST_SURENESS
        });
        if !weighed.is_empty() {
            let remixed = self.old_rates.remixed(&self.ground.rates, &self.ground.shares(shown)?);
            weighed.retain(|(weights, _)| remixed.excess(weights, hidden).part >= LEAST_UNEXPLAINED);
        }
        Ok(weighed.into_iter().map(|entry| entry.1).collect())
    }
}

/// Whether most words of a topic's documents are new, so that there is no old subject around them. `counts` are n[d,k].
fn is_mostly_new(topic: usize, documents: &Documents, counts: &SparseRows, is_new: &[bool]) -> bool {
    let lead = |document: usize| {
        let bag = documents.bags.row(document);
        let new: f32 = bag.iter().filter(|cell| is_new[cell.0]).map(|cell| cell.1).sum();
        counts.row(document).get(topic) * (new / bag.sum() - 0.5)
    };
    documents.usable().map(lead).sum::<f32>() > 0.0
}
