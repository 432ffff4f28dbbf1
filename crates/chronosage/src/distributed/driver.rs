//! The driver's side: the parameters, the M-step and the summary. It holds a sample of the texts, and no more.

use std::ops::Range;

use super::MESSAGE;
use super::sums::Sums;
use super::task::{Passage, Recipe, Task};
use crate::corpus::{Census, Corpus, Preparation, date_survey, set_limits, settle_dates};
use crate::error::{Error, Result};
use crate::fit::checkpoint::Checkpoint;
use crate::fit::e_step::{Pass, Statistics};
use crate::fit::sage::State;
use crate::fit::summary::{self, Spread};
use crate::fit::{finish, lda};
use crate::model::Model;
use crate::model::document::Rule;
use crate::read::{Input, Record};
use crate::runtime::{Runtime, Stage};
use crate::settings::Settings;

/// A task cannot start from a document's last topics, so it takes more passes over it.
const COLD: Rule = Rule::Collapsed { passes: 10 };

/// What the scheduler counted in one slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SlotCensus {
    /// As encoded.
    pub slot: u32,
    /// Records.
    pub rows: u64,
    /// Those with no token.
    pub empty_rows: u64,
    /// Their passages.
    pub passages: u64,
    /// Their tokens.
    pub tokens: u64,
}

enum Round {
    Reading,
    Refining(Box<(State, Corpus)>),
    /// The last pass; then the spread of its counts, with the words' breadths in the sample.
    Settling(Box<(State, Corpus)>),
    Spreading(Box<(Model, Statistics, Vec<f32>)>),
}

/// One fit, from its dates to its model.
pub struct Driver {
    task: Task,
    settings: Settings,
    census: Census,
    round: Round,
}

impl Driver {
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
        settings.check_labels(input.label.is_some())?;
        let (written, rows): (Vec<&str>, _) =
            (dates.iter().map(|date| date.0).collect(), || dates.iter().map(|date| date.1[0] as usize));
        let input = settle_dates(&written, input, preparation)?;
        let dating = date_survey(dates, &input, preparation)?;
        let undated = Preparation {
            period: Default::default(),
            since: None,
            until: None,
            min_docs: Some(1),
            ..preparation.clone()
        };
        let sample = Corpus::from_records(
            texts.iter().map(|&text| Record { text, ..Record::default() }),
            &undated,
            runtime,
        )?;
        let kept = rows().zip(&dating.kept).filter(|entry| *entry.1).map(|entry| entry.0).sum();
        let mut preparation = Preparation {
            period: dating.periods.unit,
            language: sample.preparation.language,
            ..preparation.clone()
        };
        set_limits(&mut preparation, kept);
        let census = Census {
            documents: rows().sum(),
            unreadable_dates: dating.unreadable,
            stray_dates: dating.strays.iter().map(|&date| dates[date].1[0] as usize).sum(),
            rows_out_of_range: rows().sum::<usize>() - kept,
            ..Census::default()
        };
        let recipe = Recipe {
            input,
            preparation,
            pipeline: sample.pipeline,
            periods: dating.periods,
            ..Recipe::default()
        };
        Ok(Self {
            task: Task { recipe, ..Task::default() },
            settings: settings.clone(),
            census,
            round: Round::Reading,
        })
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

    /// The fewest passages that a word must be in, and the most words to keep.
    pub fn word_limits(&self) -> (usize, Option<usize>) {
        (self.task.recipe.preparation.min_docs.unwrap_or(1), self.task.recipe.preparation.max_words)
    }

    /// Takes the words within those limits by falling count, each with its count.
    pub fn set_vocabulary(&mut self, words: &[(&str, u64)]) -> Result<()> {
        if words.is_empty() {
            return Err(Error::Corpus(format!(
                "no usable words: none is in {} rows or more; lower --min-docs",
                self.word_limits().0
            )));
        }
        self.task.vocabulary = words.iter().map(|word| word.0).collect();
        self.task.word_counts = words.iter().map(|word| word.1.try_into().unwrap_or(u32::MAX)).collect();
        Ok(())
    }

    /// Runs the Gibbs start on a sample of the passages.
    pub fn start(
        &mut self,
        slots: &[SlotCensus],
        groups: usize,
        sample: &[Passage],
        runtime: &Runtime,
    ) -> Result<()> {
        let (periods, census) = (self.task.recipe.periods.len(), &mut self.census);
        (census.period_documents, census.period_tokens) = (vec![0; periods], vec![0; periods]);
        (census.groups, census.words) = (groups, self.task.vocabulary.len());
        for &SlotCensus { slot, rows, empty_rows, passages, tokens } in slots {
            census.tokens += tokens;
            census.empty_rows += empty_rows as usize;
            census.passages += self.task.recipe.pipeline.passage_words.map_or(0, |_| passages as usize);
            match slot as usize {
                slot if slot < periods => {
                    (census.period_documents[slot], census.period_tokens[slot]) = (rows, tokens)
                }
                _ => census.undated_rows += if periods > 0 { rows as usize } else { 0 },
            }
        }
        let corpus = self.task.corpus(sample)?;
        self.settings = Settings { no_documents: true, ..corpus.plan(&self.settings, runtime)? };
        let start =
            runtime.install(|| lda::sample(&corpus, &self.settings, runtime, &mut Checkpoint::default()))?;
        let frequencies = corpus
            .word_counts
            .iter()
            .map(|&count| (f64::from(count) / census.tokens as f64) as f32)
            .collect();
        self.go_on(Box::new((State::new(&start, frequencies, &corpus.periods, &self.settings), corpus)));
        Ok(())
    }

    fn go_on(&mut self, fit: Box<(State, Corpus)>) {
        let (state, recipe) = (&fit.0, &mut self.task.recipe);
        let last = finish::last_pass(&self.settings, recipe.periods.len());
        recipe.pass = Some(if state.is_finished() { last } else { Pass { rule: COLD, ..state.pass() } });
        recipe.topics = state.factors.topics();
        self.round = if state.is_finished() { Round::Settling(fit) } else { Round::Refining(fit) };
    }

    /// What to send now to the executors that hold passages of these slots; see [`Task::from_bytes`].
    pub fn task(&self, slots: Range<usize>) -> Vec<u8> {
        let (factors, statistics) = match &self.round {
            Round::Reading => (None, None),
            Round::Refining(fit) | Round::Settling(fit) => (Some(&fit.0.factors), None),
            Round::Spreading(fit) => (Some(&fit.0.factors), Some(&fit.1)),
        };
        self.task.to_bytes(factors.map(|factors| factors.for_slots(slots)).as_ref(), statistics)
    }

    /// Takes the sum of a round's results. Returns the model after the last round.
    pub fn take(&mut self, sums: &[u8], runtime: &Runtime) -> Result<Option<Model>> {
        let (sums, step) = (Sums::from_bytes(sums)?, runtime.step(Stage::Summarising, 0, None));
        runtime.install(|| {
            match (std::mem::replace(&mut self.round, Round::Reading), sums) {
                (Round::Refining(mut fit), Sums::Counts(statistics)) => {
                    fit.0.update(&statistics, fit.0.step(runtime))?;
                    self.go_on(fit);
                }
                (Round::Settling(fit), Sums::Counts(statistics)) => {
                    self.settle(fit.0, &fit.1, statistics, runtime)?
                }
                (Round::Spreading(fit), Sums::Spread(spread, found)) => {
                    let (mut model, statistics, breadths) = *fit;
                    if !model.header.periods.is_empty() {
                        model.history =
                            summary::history(&model, statistics, &Spread { breadths, ..spread }, step)?;
                    }
                    return Ok(Some(Model { cooccurrence: found, ..model }));
                }
                _ => return Err(MESSAGE.damaged("it is from another round")),
            }
            Ok(None)
        })
    }

    fn settle(
        &mut self,
        state: State,
        sample: &Corpus,
        mut statistics: Statistics,
        runtime: &Runtime,
    ) -> Result<()> {
        let (order, step) = (finish::falling_size(&statistics), runtime.step(Stage::Summarising, 0, None));
        statistics.select_topics(&order);
        let mut model = finish::bare(sample, state.into_estimate().select_topics(&order), &self.settings);
        (model.header.census, model.sizes) = (self.census.clone(), statistics.sizes.clone());
        let pass = finish::last_pass(&self.settings, 0);
        let (_, counts) = sample.schedule(order.len()).run_once(&model.factors, pass, None, step)?;
        let breadths = Spread::gather(sample, &counts, &model.factors, &statistics, step)?.breadths;
        self.task.recipe.lists = model.usual_lists().to_vec();
        self.round = Round::Spreading(Box::new((model, statistics, breadths)));
        Ok(())
    }
}
