//! The driver's first steps: from the dates to the vocabulary.

use super::driver::Driver;
use super::recipe::Recipe;
use crate::corpus::{
    Census, Corpus, Period, Preparation, WordUse, choose_levels, choose_uses, date_survey, require_words,
    set_limits, settle_dates,
};
use crate::error::{Error, Result};
use crate::read::{Input, Record};
use crate::runtime::Runtime;
use crate::settings::Settings;

/// A fit that knows its periods and its text pipeline.
pub struct Planner {
    recipe: Recipe,
    settings: Settings,
    /// What the dates show.
    dated: Census,
}

impl Planner {
    /// `dates` are the sums of [`super::survey_dates`]. The language and the phrases are learned from `texts`.
    pub fn new(
        dates: &[(&str, [u64; 2])],
        texts: &[&str],
        input: &Input,
        preparation: &Preparation,
        settings: &Settings,
        runtime: &Runtime,
    ) -> Result<Self> {
        Self::check(preparation, settings)?;
        if input.label.is_some() {
            return Err(Error::Setting("--label applies only to a local fit".into()));
        }
        let written: Vec<&str> = dates.iter().map(|date| date.0).collect();
        let input = settle_dates(&written, input, preparation)?;
        let dating = date_survey(dates, &input, preparation)?;
        let rows = |date: usize| dates[date].1[0] as usize;
        let all: usize = (0..dates.len()).map(rows).sum();
        let kept: usize = (0..dates.len()).filter(|&date| dating.kept[date]).map(rows).sum();
        let dated = Census {
            documents: all,
            unreadable_dates: dating.unreadable,
            stray_dates: dating.strays.iter().copied().map(rows).sum(),
            rows_out_of_range: all - kept,
            ..Census::default()
        };

        let undated = Preparation {
            period: Period::Auto,
            since: None,
            until: None,
            min_docs: Some(1),
            keep_copies: true,
            ..preparation.clone()
        };
        let records = texts.iter().map(|&text| Record { text, ..Record::default() });
        let sample = Corpus::from_records(records, &undated, runtime)?.outline;
        let period = dating.strata.periods.unit;
        let mut preparation = Preparation {
            keep_copies: true,
            period,
            language: sample.preparation.language,
            ..preparation.clone()
        };
        set_limits(&mut preparation, kept);
        let recipe = Recipe { input, preparation, pipeline: sample.pipeline, strata: dating.strata };
        Ok(Self { recipe, settings: Settings { no_documents: true, ..settings.clone() }, dated })
    }

    /// Gives the fit the levels of [`Input::by`]. `values` are that column's distinct cells, each with its rows.
    pub fn with_levels(mut self, values: &[(&str, u64)]) -> Result<Self> {
        if let Some(column) = &self.recipe.input.by {
            self.recipe.strata.levels = choose_levels(column, values.iter().copied())?;
        }
        Ok(self)
    }

    /// Refuses what cannot be fitted on a cluster, whatever the texts.
    pub fn check(preparation: &Preparation, settings: &Settings) -> Result<()> {
        if settings.paper || !settings.model.is_sage() {
            let problem = "a cluster fits chronosage and sage with the default prior; the others carry each document's \
                           state from round to round, so fit them locally on a sample";
            return Err(Error::Setting(problem.into()));
        }
        preparation.check().and(settings.check())
    }

    /// For [`super::count_words`] and [`super::choose_words`].
    pub fn task(&self) -> Vec<u8> {
        self.recipe.counting_task()
    }

    /// Chooses the vocabulary.
    pub fn with_words(&self, uses: Vec<WordUse>, runtime: &Runtime) -> Result<Driver> {
        let words = runtime.install(|| Ok(choose_uses(uses, &self.recipe.preparation)))?;
        require_words(words.len(), &self.recipe.preparation)?;
        Ok(Driver {
            recipe: self.recipe.clone(),
            settings: self.settings.clone(),
            dated: self.dated.clone(),
            vocabulary: words.iter().map(|word| &word.spelling).collect(),
            word_counts: words.iter().map(|word| word.tokens.try_into().unwrap_or(u32::MAX)).collect(),
        })
    }
}
