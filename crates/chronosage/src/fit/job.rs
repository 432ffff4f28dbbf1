//! What a fit is of, wherever its documents lie.

use crate::corpus::{Corpus, Grid, Outline, Periods};
use crate::plan::Plan;
use crate::runtime::Runtime;
use crate::strings::Strings;

#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub outline: &'a Outline,
    pub vocabulary: &'a Strings,
    pub word_counts: &'a [u32],
    pub plan: &'a Plan,
    pub runtime: &'a Runtime,
}

impl<'a> Job<'a> {
    pub fn of(corpus: &'a Corpus, plan: &'a Plan, runtime: &'a Runtime) -> Self {
        let Corpus { outline, vocabulary, documents, .. } = corpus;
        Self { outline, vocabulary, word_counts: &documents.word_counts, plan, runtime }
    }

    pub fn periods(self) -> &'a Periods {
        &self.outline.strata.periods
    }

    /// Whether it adds text to a model, whose topics have their ids and their words already.
    pub fn is_update(self) -> bool {
        !self.outline.additions.is_empty()
    }

    pub fn grid(self) -> Grid {
        self.outline.strata.grid(self.plan.topics)
    }
}
