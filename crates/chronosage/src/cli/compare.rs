//! `compare`

use std::path::PathBuf;

use super::evaluate::{for_reference, texts};
use super::fit::Reading;
use super::machine::Machine;
use super::note::note;
use super::print::{Form, Output};
use super::source::check_outputs;
use crate::error::Result;
use crate::evaluate::{Candidate, Comparison, ComparisonRow, Contest};
use crate::output::FileKind;
use crate::read::Texts;
use crate::settings::{ModelKind, Settings};
use crate::tables::{Cell, Ranking, Row};

/// The means in a table for people.
const SHOWN: [&str; 6] = ["perplexity", "pmi_median", "npmi_mean", "pair_coverage", "diversity", "stability"];

#[derive(clap::Args)]
pub struct Compare {
    /// The models, as in chronosage,lda,sage:paper [default: chronosage,sage]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    models: Vec<Candidate>,

    /// The numbers of topics
    #[arg(short = 'k', long = "topics", value_name = "N,M", value_delimiter = ',', default_values_t = Contest::default().topics)]
    topic_counts: Vec<usize>,

    /// Seeds for each model and number of topics
    #[arg(long, value_name = "N", default_value_t = Contest::default().runs)]
    runs: usize,

    /// Documents in which a topic's words should meet; may be repeated [default: the fitted texts]
    #[arg(long, value_name = "FILE")]
    reference: Vec<PathBuf>,

    /// Also score every model under this one ranking [default: relevance, if a model is :paper]
    #[arg(long, value_name = "R", value_enum, ignore_case = true)]
    rank: Option<Ranking>,

    /// Draw each run's median PMI and perplexity
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,

    /// Fit every model as published
    #[arg(long)]
    paper: bool,

    /// As for `fit`
    #[arg(long, value_name = "N")]
    sweeps: Option<usize>,

    /// As for `fit`
    #[arg(long, value_name = "N")]
    iterations: Option<usize>,

    /// As for `fit`
    #[arg(long, value_name = "X")]
    alpha: Option<f64>,

    /// As for `fit`
    #[arg(long, value_name = "X")]
    beta: Option<f64>,

    /// Seed of the first run, and of the choice of text to hold back
    #[arg(long, value_name = "N", default_value_t = Settings::default().seed)]
    seed: u64,

    #[command(flatten)]
    output: Output,

    #[command(flatten)]
    reading: Reading,

    #[command(flatten)]
    machine: Machine,
}

impl Compare {
    pub fn run(self) -> Result<()> {
        let Self { paper, sweeps, iterations, alpha, beta, seed, .. } = self;
        let settings = Settings { paper, sweeps, iterations, alpha, beta, seed, ..Settings::default() };
        let contest = Contest {
            models: self.models,
            topics: self.topic_counts,
            runs: self.runs,
            ranking: self.rank,
            settings,
        };
        contest.check()?;
        let reference_input = for_reference(&self.reading.input, false);
        let reference = texts(&self.reference, &reference_input);
        let sources: Vec<PathBuf> =
            reference.into_iter().flat_map(Texts::sources).chain(self.reading.sources()).collect();
        check_outputs(&[(FileKind::Table, &self.output.output), (FileKind::Figure, &self.plot)], &sources)?;
        let corpus = self.reading.read(
            contest.models.iter().any(|candidate| candidate.model == ModelKind::Chronosage),
            &self.machine,
        )?;
        corpus.summary().into_iter().for_each(|line| self.machine.note(line));
        let announce = |line: &str| self.machine.note(line);
        let comparison =
            self.machine.with_progress(|runtime| corpus.compare(&contest, reference, runtime, &announce))?;
        if self.output.form() == Form::Table {
            means(&comparison, &self.output)?;
        } else {
            self.output.stream(ComparisonRow::COLUMNS, |lines| {
                comparison.rows.iter().try_for_each(|row| lines(row.cells()))
            })?;
        }
        if self.output.form() == Form::Table || self.output.output.is_some() {
            Output::default().lines([String::new()].iter().chain(&comparison.summary))?;
        } else {
            comparison.summary.iter().for_each(note);
        }
        self.plot.map_or(Ok(()), |path| crate::report::save_figure(&path, &comparison.plot()))
    }
}

fn means(comparison: &Comparison, output: &Output) -> Result<()> {
    output.stream(&[&["model", "topics"][..], &SHOWN].concat(), |lines| {
        comparison.entries().into_iter().try_for_each(|(model, topics)| {
            let means =
                SHOWN.map(|metric| comparison.mean(model, topics, metric).map_or(Cell::Empty, Cell::Number));
            lines([Cell::Text(model.into()), Cell::Count(topics as u64)].into_iter().chain(means).collect())
        })
    })
}
