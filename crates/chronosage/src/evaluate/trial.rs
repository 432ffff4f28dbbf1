//! What a comparison keeps of one fit.

use super::contest::Candidate;

pub struct Trial {
    pub candidate: Candidate,
    pub topics: usize,
    pub run: usize,
    /// False for a fit that only shows what time or the levels add.
    pub is_asked: bool,
    /// Whether the levels have effects.
    pub has_levels: bool,
    /// The log likelihood of each held-back document's hidden half.
    pub scores: Vec<f64>,
    pub perplexity: f64,
    /// Under its own ranking, and under the common one.
    pub lists: [Vec<Vec<usize>>; 2],
}
