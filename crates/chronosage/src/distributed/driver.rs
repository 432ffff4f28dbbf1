//! The driver's fit. It holds the parameters and a sample of the texts, and no more.

use super::cluster::{Cluster, Scheduler, Slice};
use super::passage::{Passage, documents, foreign};
use super::recipe::Recipe;
use crate::corpus::{Census, Outline, Size, find_keywords};
use crate::error::Result;
use crate::fit::{self, Checkpoint, Job, Start};
use crate::model::Model;
use crate::runtime::Runtime;
use crate::settings::Settings;
use crate::strings::Strings;

/// A fit that also knows its words.
pub struct Driver {
    pub(super) recipe: Recipe,
    pub(super) settings: Settings,
    /// What the dates show.
    pub(super) dated: Census,
    pub(super) vocabulary: Strings,
    pub(super) word_counts: Vec<u32>,
}

impl Driver {
    /// For [`super::encode`].
    pub fn task(&self) -> Vec<u8> {
        self.recipe.encoding_task(&self.vocabulary)
    }

    /// Runs the start on `sample`, and the rest on the cluster. `sizes` are the sums by slot, and `groups` the
    /// number of distinct groups. Each round has a task for each of `slices`.
    pub fn fit(
        &self,
        sizes: &[(u32, Size)],
        groups: usize,
        sample: &[Passage],
        slices: &[Slice],
        scheduler: &Scheduler,
        runtime: &Runtime,
    ) -> Result<Model> {
        let mut outline = self.outline(sizes, groups)?;
        let sample = documents(sample, self.word_counts.clone(), outline.strata.grid(0))?;
        outline.keywords = find_keywords(&outline.preparation, &outline.pipeline, &self.vocabulary, &sample);
        let plan = fit::plan(&self.settings, &sample, &outline, 0, 0, runtime)?;
        let job = Job {
            outline: &outline,
            vocabulary: &self.vocabulary,
            word_counts: &self.word_counts,
            plan: &plan,
            runtime,
        };
        let mut cluster = Cluster { sample: &sample, grid: job.grid(), slices, scheduler };
        runtime.install(|| {
            fit::run::fit(job, Start::on(&sample, &outline), &mut cluster, &mut Checkpoint::default())
        })
    }

    fn outline(&self, sizes: &[(u32, Size)], groups: usize) -> Result<Outline> {
        let Recipe { input, preparation, pipeline, strata } = self.recipe.clone();
        let placed = |&(slot, size): &(u32, Size)| {
            Ok((strata.grid(0).checked_stratum(slot).ok_or_else(foreign)?, size))
        };
        let sizes: Vec<_> = sizes.iter().map(placed).collect::<Result<_>>()?;
        let Census { documents, unreadable_dates, stray_dates, rows_out_of_range, .. } = self.dated;
        let census = Census {
            documents,
            unreadable_dates,
            stray_dates,
            rows_out_of_range,
            groups,
            words: self.vocabulary.len(),
            ..Census::of(sizes, &strata, pipeline.passage_words.is_some())
        };
        Ok(Outline {
            additions: Vec::new(),
            unkeyed_periods: Vec::new(),
            input,
            preparation,
            pipeline,
            strata,
            census,
            grouped_by: None,
            keywords: Vec::new(),
            file_options: Vec::new(),
        })
    }
}
