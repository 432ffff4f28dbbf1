//! What a history needs from the texts themselves, and so is worked out at the fit and kept.

use serde::{Deserialize, Serialize};

use crate::corpus::Grid;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Clues {
    pub replacements: Vec<Replacement>,
    pub shares_by_mix: Vec<SharesByMix>,
}

/// A word that takes another's place in a topic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Replacement {
    pub topic: usize,
    pub old: usize,
    pub new: usize,
}

/// What a topic's share would have done if only the mix of some column's levels had moved.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SharesByMix {
    pub topic: usize,
    pub column: String,
    /// By period, in any unit.
    pub rates: Vec<f32>,
    /// Whether the topic is little else than one small level's way of writing.
    pub is_one_level: bool,
}

impl Clues {
    pub fn is_consistent(&self, words: usize, grid: Grid) -> bool {
        self.replacements.iter().all(|pair| pair.topic < grid.topics() && pair.old.max(pair.new) < words)
            && self.shares_by_mix.iter().all(|mix| mix.rates.len() == grid.periods())
    }
}
