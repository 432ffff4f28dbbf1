//! The steps of an update.

use serde::Deserialize;

use super::inherit::inherit;
use super::start::{Grown, grow};
use super::{new_topics, news};
use crate::corpus::{Corpus, Outline, Precedent, Preparation, Regrid};
use crate::error::{Error, Result};
use crate::fit::checkpoint::Checkpoint;
use crate::fit::finish::assemble;
use crate::fit::job::Job;
use crate::fit::start::Start;
use crate::fit::threads::Threads;
use crate::fit::{memory, run};
use crate::model::Model;
use crate::plan::Plan;
use crate::read::Texts;
use crate::runtime::Runtime;
use crate::settings::ModelKind;

/// The first gives new periods their curves, and the others share the text out by them. More gain little.
const ITERATIONS: usize = 3;

/// Which of the new rows to take, and what they may add.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
#[non_exhaustive]
pub struct Update {
    /// Keep rows from this date on [default: as in the fit]
    #[cfg_attr(feature = "cli", arg(long, value_name = "D"))]
    pub since: Option<String>,

    /// Keep rows up to and including this date
    #[cfg_attr(feature = "cli", arg(long, value_name = "D"))]
    pub until: Option<String>,

    /// Add no topic, whatever the new text is about
    #[cfg_attr(feature = "cli", arg(long))]
    pub no_new_topics: bool,
}

/// The result of [`Model::update`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Updated {
    /// Of the old text and the new together.
    pub model: Model,
    /// What was read and what became of it, in lines for a person.
    pub summary: Vec<String>,
    /// What is new, in sentences: topics, words and moves in share.
    pub news: Vec<String>,
}

impl Model {
    /// The model with more text. It needs none of the old, and passes over rows that it has already.
    ///
    /// Topics keep their numbers and names, and new ones follow them. Periods that get no text keep their shares.
    ///
    /// ```
    /// use chronosage::{Corpus, Model, Preparation, Record, Runtime, Settings, Texts, Update};
    ///
    /// let row = |text, date| Record { text, date, ..Record::default() };
    /// let old = [row("wheat harvest", "1880"), row("navy ships", "1881"), row("wheat prices", "1882")];
    /// let runtime = Runtime::default();
    /// let corpus = Corpus::from_records(old, &Preparation::default(), &runtime)?;
    /// let model = Model::fit(&corpus, &Settings::default(), &runtime)?;
    ///
    /// let new = [old[2], row("navy submarines", "1883")];
    /// let model = model.update(Texts::records(&new), &Update::default(), &runtime)?.model;
    /// assert_eq!(model.period_labels(), ["1880", "1881", "1882", "1883"]);
    /// assert_eq!(model.census().documents, 4);
    /// # Ok::<(), chronosage::Error>(())
    /// ```
    pub fn update(&self, texts: Texts, update: &Update, runtime: &Runtime) -> Result<Updated> {
        self.check_updatable(texts, update)?;
        let since = update.since.clone().or_else(|| self.preparation().since.clone());
        let preparation = Preparation { since, until: update.until.clone(), ..self.preparation().clone() };
        let precedent = Precedent {
            outline: &self.header.outline,
            vocabulary: &self.vocabulary,
            word_counts: &self.word_counts,
            keys: &self.keys,
            topics: self.topic_count(),
        };
        runtime.install(|| {
            let corpus = Corpus::following(precedent, texts, &preparation, runtime)?;
            let summary = corpus.summary_after(&self.header.outline);
            if corpus.census().documents == corpus.census().rows_out_of_range {
                return Ok(Updated { model: self.clone(), summary, news: vec![news::NO_ROWS.into()] });
            }
            let (model, regrid) = self.add(corpus, update, runtime)?;
            Ok(Updated { news: news::tell(self, &model, &regrid), model, summary })
        })
    }

    fn check_updatable(&self, texts: Texts, update: &Update) -> Result<()> {
        if self.header.format == 1 {
            let problem = "this model is from format 1, which did not keep the counts that an update adds to; fit it once \
                more, on the old text and the new together, and `match` will pair its topics with these";
            return Err(Error::Unavailable(problem.into()));
        }
        self.require_counts()?;
        if self.settings().paper || self.settings().model == ModelKind::NaiveBayes {
            let problem = "a model fitted with --paper or --model naive-bayes cannot be updated; fit it again on all the text";
            return Err(Error::Unavailable(problem.into()));
        }
        let input = texts.input();
        let problem = match (&input.by, &input.label) {
            (Some(_), _) if self.levels().is_empty() => "the model has no levels, so --by needs a new fit",
            (_, Some(_)) => "labels guide only a fit; leave out --label",
            _ if self.period_labels().is_empty()
                && update.since.as_ref().or(update.until.as_ref()).is_some() =>
            {
                "the model has no dates, so --since and --until cannot apply"
            }
            _ => return Ok(()),
        };
        Err(Error::Setting(problem.into()))
    }

    fn add(&self, mut corpus: Corpus, update: &Update, runtime: &Runtime) -> Result<(Self, Regrid)> {
        // A shift in their mix could be seen only beside the old rows' columns.
        corpus.columns.clear();
        let regrid = Regrid::new(
            &self.header.outline.strata,
            &corpus.outline.strata,
            self.topic_count(),
            corpus.vocabulary.len(),
        );
        let outline = self.outline_with(&corpus.outline, &regrid);
        let plan = Plan::of_update(self.settings(), self.factors.levels.is_some(), ITERATIONS);
        memory::check_update(&plan, &corpus.documents, &outline, self.cells.parts().1.len(), runtime)?;

        let mut found = if update.no_new_topics {
            Vec::new()
        } else {
            new_topics::find(self, &corpus.documents, &regrid, &plan, runtime)?
        };
        found.retain(|topic| {
            !new_topics::takes_keywords(
                topic,
                &outline.keywords,
                &self.word_counts,
                &corpus.documents.word_counts,
            )
        });
        let plan = Plan { topics: plan.topics + found.len(), ..plan };
        let regrid = regrid.with_topics(plan.topics);
        let job = Job { outline: &outline, ..Job::of(&corpus, &plan, runtime) };
        let Grown { start, past } = grow(self, &corpus.documents, &found, &regrid, job)?;

        let mut threads = Threads::after(&past, &corpus);
        let mut estimate =
            run::estimate(job, Start::From(start.into()), &mut threads, &mut Checkpoint::default())?;
        estimate.record = self.header.record.clone();
        let mut model = assemble(job, estimate, &mut threads)?;
        inherit(&mut model, self, &regrid, runtime.level);
        Ok((model, regrid))
    }

    /// That of the old text and the `added` together.
    fn outline_with(&self, added: &Outline, regrid: &Regrid) -> Outline {
        let own = &self.header.outline;
        let mut outline = Outline {
            strata: added.strata.clone(),
            census: own.census.plus(&added.census, regrid),
            additions: added.additions.clone(),
            unkeyed_periods: added.unkeyed_periods.clone(),
            ..own.clone()
        };
        outline.input.skip_bad_dates |= added.input.skip_bad_dates;
        // Only a keyword that has gained words is judged again: the new text alone cannot say which are common.
        for (topic, found) in outline.keywords.iter_mut().zip(&added.keywords) {
            let pairs = topic.keywords.iter_mut().zip(&found.keywords);
            pairs.filter(|pair| pair.0.words != pair.1.words).for_each(|(old, new)| old.clone_from(new));
        }
        outline
    }
}
