//! The topics that hold whatever the keyword topics do not, while those grow.
//!
//! Each stretch of time has its own. With one for all time, a subject of late years would also get their way of speaking.

use crate::corpus::{Documents, Slot};
use crate::fit::job::Job;

const MOST_RESTS: usize = 5;
/// A rest needs this many tokens to hold its own.
const LEAST_TOKENS: u64 = 40_000;

pub struct Rests {
    /// The keyword topics, which come first.
    pub named: usize,
    /// With the rests. There is none if there are to be no free topics.
    pub topics: usize,
    by_slot: Vec<usize>,
}

impl Rests {
    /// The stretches have about as much text each.
    pub fn new(documents: &Documents, job: Job) -> Self {
        let named = job.outline.keywords.len();
        let mut tokens = vec![0; job.grid().all().len()];
        for (slot, bag) in documents.slots.iter().zip(documents.bags.iter()) {
            tokens[slot.index()] += bag.sum() as u64;
        }
        let total = tokens.iter().sum::<u64>().max(1);
        let wanted = (total / LEAST_TOKENS).clamp(1, MOST_RESTS as u64);

        let mut by_slot = Vec::new();
        let mut before = 0;
        let mut stretches = Vec::new();
        for own in tokens {
            let stretch = (before + own / 2) * wanted / total;
            if own > 0 && stretches.last() != Some(&stretch) {
                stretches.push(stretch);
            }
            by_slot.push(named + stretches.len().saturating_sub(1));
            before += own;
        }
        let rests = if job.plan.topics > named { stretches.len().max(1) } else { 0 };
        Self { named, topics: named + rests, by_slot }
    }

    pub fn of(&self, slot: Slot) -> Option<usize> {
        Some(self.by_slot[slot.index()]).filter(|&rest| rest < self.topics)
    }

    /// Whether the topic is open to the documents of the slot with this index.
    pub fn is_open(&self, slot: usize, topic: usize) -> bool {
        topic < self.named || topic == self.by_slot[slot]
    }
}
