//! `fit`

use std::path::{Path, PathBuf};
use std::time::Instant;

use super::display;
use super::machine::{Machine, check_interrupt};
use super::print::Output;
use super::source::check_outputs;
use crate::corpus::{Corpus, Preparation};
use crate::error::Result;
use crate::model::Model;
use crate::output::FileKind;
use crate::read::{Codebook, Input, Texts};
use crate::report::Report;
use crate::settings::Settings;
use crate::strings::thousands;
use crate::tables::Selection;
use crate::text::StopWords;

const FINDINGS_SHOWN: usize = 4;

/// The texts, and how they become a corpus.
#[derive(clap::Args)]
pub struct Reading {
    /// Tables (CSV, TSV, JSON, Parquet, xlsx, ods), bibliographies (RIS, Web of Science, PubMed), folders, zip archives, or - for standard input
    #[arg(required = true, value_name = "INPUT", help_heading = None::<&str>)]
    inputs: Vec<PathBuf>,

    #[command(flatten)]
    pub input: Input,

    #[command(flatten)]
    preparation: Preparation,

    /// Topics of your own: a table with the columns topic and keywords, or lines such as "Farming: wheat, farm*"
    #[arg(long, value_name = "FILE", help_heading = "Model")]
    keywords: Option<PathBuf>,
    /// A file of words to leave out, one a line, or "none" [default: the language's usual list]
    #[arg(long, value_name = "FILE|none", help_heading = "Words")]
    stop_words: Option<PathBuf>,

    /// More words to leave out, between commas or in a file; may be repeated
    #[arg(long, value_name = "WORDS|FILE", help_heading = "Words")]
    extra_stop_words: Vec<PathBuf>,
}

impl Reading {
    fn texts(&self) -> Texts<'_> {
        Texts::files(&self.inputs, &self.input)
    }

    pub fn sources(&self) -> Vec<PathBuf> {
        let lists = self.stop_words.iter().chain(&self.extra_stop_words).chain(&self.keywords).cloned();
        self.texts().sources().into_iter().chain(lists).collect()
    }

    pub fn read(&self, require_dates: bool, machine: &Machine) -> Result<Corpus> {
        let list = self.stop_words.as_ref().map(|path| StopWords::read(path, self.input.encoding.as_deref()));
        let extra = |given: &PathBuf| StopWords::typed_or_read(given, self.input.encoding.as_deref());
        let codebook =
            self.keywords.as_ref().map(|path| Codebook::read(path, self.input.encoding.as_deref()));
        let preparation = Preparation {
            keywords: codebook.transpose()?.unwrap_or_default(),
            extra_stop_words: self.extra_stop_words.iter().map(extra).collect::<Result<Vec<_>>>()?.concat(),
            stop_words: list.transpose()?.unwrap_or_default(),
            require_dates,
            ..self.preparation.clone()
        };
        machine.with_progress(|runtime| Corpus::new(self.texts(), &preparation, runtime))
    }
}

#[derive(clap::Args)]
pub struct Fit {
    /// The model file to write
    #[arg(short, long, value_name = "MODEL", required_unless_present = "dry_run")]
    output: Option<PathBuf>,

    /// Also write the report, with passages from the texts
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,

    /// Read the texts, print the summary and stop
    #[arg(long)]
    dry_run: bool,

    /// Save the fit's state here as it goes, and resume from it if it is there
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,

    #[command(flatten)]
    settings: Settings,

    #[command(flatten)]
    reading: Reading,

    #[command(flatten)]
    machine: Machine,
}

impl Fit {
    pub fn run(self) -> Result<()> {
        let start = Instant::now();
        self.settings.check()?;
        self.settings.check_labels(self.reading.input.label.is_some(), self.reading.keywords.is_some())?;
        let outputs = [
            (FileKind::Model, &self.output),
            (FileKind::Report, &self.report),
            (FileKind::Checkpoint, &self.checkpoint),
        ];
        check_outputs(&outputs, &self.reading.sources())?;
        let corpus = self.reading.read(self.settings.needs_dates(), &self.machine)?;
        let summary = self.machine.with_progress(|runtime| corpus.preview(&self.settings, runtime));
        let Some(output) = self.output.as_ref().filter(|_| !self.dry_run) else {
            return Output::default().lines(&summary?);
        };
        summary?.into_iter().for_each(|line| self.machine.note(line));
        let model = self.machine.with_checkpoint(self.checkpoint.as_deref(), |runtime| {
            Model::fit(&corpus, &self.settings, runtime)
        })?;
        drop(corpus);
        check_interrupt()?;
        // On a worker thread, packing takes the memory that the fit has freed.
        self.machine.with_progress(|runtime| runtime.install(|| model.save(output)))?;
        if let Some(path) = &self.checkpoint {
            let _ = std::fs::remove_file(path);
        }
        let mut written = output.display().to_string();
        if let Some(path) = &self.report {
            let texts = Some(self.reading.texts()).filter(|texts| texts.can_be_reread());
            if texts.is_none() {
                self.machine.note(
                    "A pipe cannot be read twice, so the report has no passages; report --texts adds them.",
                );
            }
            self.machine
                .with_progress(|runtime| model.save_report(path, Report { texts, title: None }, runtime))?;
            written = format!("{written} and {}", path.display());
        }
        display::topics(&model, &model.topics(Selection::default(), None)?, &Output::default())?;
        self.machine.note(format_args!("Wrote {written} after {:.1} s.", start.elapsed().as_secs_f64()));
        let record = &model.header.record;
        if let Some(accuracy) = record.cross_validated_accuracy {
            let aside = record
                .unlabelled_weight
                .map_or_default(|weight| format!(", with unlabelled text at weight {weight}"));
            self.machine.note(format_args!("Cross-validated accuracy is {:.1}%{aside}.", 100.0 * accuracy));
        }
        if self.reading.keywords.is_some() {
            self.machine.note(format_args!(
                "For how each keyword fared, see: chronosage keywords {}",
                output.display()
            ));
        }
        self.tell_story(&model, output)?;
        if let Some(by_level) = &model.by_level {
            let count = thousands(by_level.differences.len() as u64);
            self.machine.note(format_args!(
                "The levels show {count} differences in words; see: chronosage differences {}",
                output.display()
            ));
        }
        Ok(())
    }

    fn tell_story(&self, model: &Model, path: &Path) -> Result<()> {
        if model.period_labels().len() < 2 {
            return Ok(());
        }
        let rows = model.story(Selection::top(FINDINGS_SHOWN))?;
        Output::default().lines(&[String::new()])?;
        display::story(&rows, &Output::default())?;
        let path = path.display();
        if rows.len() == FINDINGS_SHOWN {
            self.machine.note(format_args!("For more, see: chronosage story {path}"));
        }
        if let count @ 1.. = model.findings.unexplained().len() {
            let count = thousands(count as u64);
            self.machine
                .note(format_args!("{count} words changed within a topic; see: chronosage changes {path}"));
        }
        Ok(())
    }
}
