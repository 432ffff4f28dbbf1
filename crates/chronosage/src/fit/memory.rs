//! What a fit will need, worked out before it starts.

use crate::corpus::Corpus;
use crate::error::Result;
use crate::math::LANES;
use crate::runtime::Runtime;
use crate::settings::{ModelKind, Settings};
use crate::strings::size;

/// Tokens, and rows.
const LONG_TEXT: u64 = 1000;
const FEW_TEXTS: usize = 2000;

impl Corpus {
    /// The settings with their defaults filled in, if they can be fitted to this corpus within the memory limit.
    pub fn plan(&self, settings: &Settings, runtime: &Runtime) -> Result<Settings> {
        let settings =
            settings.resolve(self.usable_rows().count(), self.periods.len(), self.classes.len())?;
        let remedy = "lower -k or --max-words, choose a coarser --period, or fit a sample";
        runtime.check_memory(self.memory_needed(&settings), "this fit", remedy)?;
        Ok(settings)
    }

    /// The summary of the corpus, and what a fit with these settings would need; or why it cannot be done.
    pub fn preview(&self, settings: &Settings, runtime: &Runtime) -> Result<Vec<String>> {
        let (settings, mut lines) = (self.plan(settings, runtime)?, self.summary());
        let (topics, memory) = (settings.topics.unwrap_or(1), size(self.memory_needed(&settings)));
        lines.push(format!("Fit:      {}, {topics} topics, about {memory} of memory", settings.model));
        lines.extend(self.cautions(&settings));
        Ok(lines)
    }

    /// What a user would want to know before trusting such a fit.
    pub fn cautions(&self, settings: &Settings) -> Vec<String> {
        let is_long = self.census.tokens > LONG_TEXT * self.usable_rows().count() as u64
            && self.bags.rows() < FEW_TEXTS;
        let cautions = [
            (
                settings.model == ModelKind::Chronosage && self.periods.len() == 1,
                "There is only one period, so there is no time to model; a finer --period may give more.",
            ),
            (
                is_long && settings.model != ModelKind::NaiveBayes,
                "The texts are few and long; --split usually gives clearer topics.",
            ),
        ];
        cautions.into_iter().filter(|caution| caution.0).map(|caution| caution.1.into()).collect()
    }

    /// About the most bytes that a fit with these planned settings holds at once. The factors were set from
    /// measured fits.
    pub fn memory_needed(&self, settings: &Settings) -> u64 {
        let [tokens, rows, words] = [self.census.tokens as usize, self.bags.rows(), self.census.words];
        let (topics, periods) = (settings.topics.unwrap_or(1).next_multiple_of(LANES), self.periods.len());
        let longest = self.bags.iter().map(|bag| bag.len()).max().unwrap_or(0);
        let dense = 20 * words * topics + 120 * periods * topics + 40 * longest * topics;
        let by_token = 30 * tokens + 160 * rows;
        // Counts by period, topic and word; and the curves of the words that move.
        let all = periods * topics * words;
        let cells = 24 * if settings.paper { (all / 3 * 2).min(8 * tokens) } else { (all / 8).min(tokens) };
        let moves = settings.model == ModelKind::Chronosage && !settings.paper;
        let curves = usize::from(moves) * 16 * periods * (words + tokens / 200).min(tokens / 20);
        (15_000_000 + dense + by_token + cells + curves) as u64
    }
}
