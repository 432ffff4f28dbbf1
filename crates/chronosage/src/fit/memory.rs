//! What a fit will need, worked out before it starts.

use crate::corpus::{Corpus, Documents, Outline, Strata};
use crate::error::{Error, Result};
use crate::math::LANES;
use crate::math::curves::MANY_PERIODS;
use crate::plan::Plan;
use crate::runtime::Runtime;
use crate::settings::{ModelKind, Settings};
use crate::strings::size;

/// In tokens. A text this long has most topics in it, so it takes thousands of them to tell the topics apart.
const LONG_TEXT: u64 = 1000;
const FEW_TEXTS: usize = 2000;

/// That one update can add.
pub const MOST_NEW_TOPICS: usize = 8;

/// The plan for these documents, if it can be carried out within the memory limit.
pub fn plan(
    settings: &Settings,
    documents: &Documents,
    outline: &Outline,
    classes: usize,
    copies: usize,
    runtime: &Runtime,
) -> Result<Plan> {
    let plan = Plan::new(settings, documents, copies, outline, classes)?;
    let remedy = "lower -k or --max-words, choose a coarser --period, or fit a sample";
    check_cells(plan.topics, &outline.strata)?;
    runtime.check_memory(bytes_needed(&plan, documents, &outline.strata), "this fit", remedy)?;
    Ok(plan)
}

/// The same for new documents, beside the old model's `cells`, of which an update holds several tables and their curves.
pub fn check_update(
    plan: &Plan,
    documents: &Documents,
    outline: &Outline,
    cells: usize,
    runtime: &Runtime,
) -> Result<()> {
    check_cells(plan.topics + MOST_NEW_TOPICS, &outline.strata)?;
    let bytes = bytes_needed(plan, documents, &outline.strata) + 80 * cells as u64;
    runtime.check_memory(bytes, "this update", "add fewer rows or periods at a time")
}

fn check_cells(topics: usize, strata: &Strata) -> Result<()> {
    let problem = "levels x periods x topics is over four billion; choose a coarser --period";
    let cells = strata.grid(topics).by_stratum().all().len() * topics;
    u32::try_from(cells).map(drop).map_err(|_| Error::Corpus(problem.into()))
}

/// The factors were set from measured fits.
fn bytes_needed(plan: &Plan, documents: &Documents, strata: &Strata) -> u64 {
    let tokens = documents.tokens as usize;
    let words = documents.words();
    let topics = plan.topics.next_multiple_of(LANES);
    let slots = strata.grid(topics).dated().len();
    let longest = documents.bags.iter().map(|bag| bag.len()).max().unwrap_or(0);
    let dense = 20 * words * topics + 120 * slots * topics + 40 * longest * topics;
    let by_token = 30 * tokens + 160 * documents.len();
    // Counts by period, topic and word; and the curves of the words that move.
    let all = slots * topics * words;
    let cells = 24 * if plan.paper { (all / 3 * 2).min(8 * tokens) } else { (all / 8).min(tokens) };
    let moves = plan.model == ModelKind::Chronosage && !plan.paper;
    let curves =
        usize::from(moves) * 8 * (slots + slots.min(MANY_PERIODS)) * (words + tokens / 200).min(tokens / 20);
    let by_stratum =
        70 * strata.grid(topics).by_stratum().periods() * topics + 12 * words * topics + 50 * tokens;
    let of_levels = usize::from(!strata.levels.is_empty()) * by_stratum;
    let pooled = if plan.runs > 1 { plan.runs * topics * (8 * words + 2 * plan.runs * topics) } else { 0 };
    (15_000_000 + pooled + dense + by_token + cells + curves + of_levels) as u64
}

impl Corpus {
    /// What a fit with these settings would do, if it can be done within the memory limit.
    pub fn plan(&self, settings: &Settings, runtime: &Runtime) -> Result<Plan> {
        plan(settings, &self.documents, &self.outline, self.classes.len(), self.census().copies, runtime)
    }

    /// About the most bytes that the fit would hold at once.
    pub fn memory_needed(&self, plan: &Plan) -> u64 {
        bytes_needed(plan, &self.documents, &self.outline.strata)
    }

    /// The summary of the corpus, and what a fit with these settings would need; or why it cannot be done.
    pub fn preview(&self, settings: &Settings, runtime: &Runtime) -> Result<Vec<String>> {
        let plan = self.plan(settings, runtime)?;
        let memory = size(self.memory_needed(&plan));
        let plural = if plan.topics == 1 { "" } else { "s" };
        let mut lines = self.summary();
        lines.push(format!(
            "Fit:      {}, {} topic{plural}, about {memory} of memory",
            plan.model, plan.topics
        ));
        lines.extend(self.cautions(settings));
        Ok(lines)
    }

    /// What a user would want to know before trusting such a fit.
    pub fn cautions(&self, settings: &Settings) -> Vec<String> {
        let is_long = self.documents.tokens > LONG_TEXT * self.documents.usable().count() as u64
            && self.documents.len() < FEW_TEXTS;
        let cautions = [
            (
                settings.model == ModelKind::Chronosage && self.periods().len() == 1,
                "There is only one period, so there is no time to model; a finer --period may give more.",
            ),
            (
                is_long && settings.model != ModelKind::NaiveBayes,
                "The texts are few and long; --split usually gives clearer topics.",
            ),
        ];
        cautions.into_iter().filter(|caution| caution.0).map(|caution| caution.1.into()).collect()
    }
}
