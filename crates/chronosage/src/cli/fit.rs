//! `fit`

use std::path::PathBuf;
use std::time::Instant;

use super::display;
use super::machine::{Machine, check_interrupt};
use super::note;
use super::print::Output;
use crate::corpus::{Corpus, Preparation, thousands};
use crate::error::Result;
use crate::model::Model;
use crate::output::check_writable;
use crate::read::Input;
use crate::settings::{ModelKind, Settings};
use crate::tables::Selection;
use crate::text::StopWords;

/// The texts, and how they become a corpus.
#[derive(clap::Args)]
pub struct Reading {
    #[command(flatten)]
    input: Input,

    #[command(flatten)]
    preparation: Preparation,

    /// A file of words to leave out, one a line, or "none" [default: the language's usual list]
    #[arg(long, value_name = "FILE|none", help_heading = "Words")]
    stop_words: Option<PathBuf>,
}

impl Reading {
    pub fn read(&self, inputs: &[PathBuf], require_dates: bool, machine: &Machine) -> Result<Corpus> {
        let stop_words = match &self.stop_words {
            None => StopWords::Usual,
            Some(none) if none.as_os_str().eq_ignore_ascii_case("none") => StopWords::List(Vec::new()),
            Some(path) => StopWords::List(crate::read::word_list(path, self.input.encoding.as_deref())?),
        };
        let preparation = Preparation { stop_words, require_dates, ..self.preparation.clone() };
        let corpus = machine.with_progress(|runtime| Corpus::read(inputs, &self.input, &preparation, runtime))?;
        if !machine.quiet {
            corpus.summary().into_iter().for_each(note);
        }
        Ok(corpus)
    }
}

#[derive(clap::Args)]
pub struct Fit {
    /// CSV, TSV or JSON Lines files, plain or gzip
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,

    /// The model file to write
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,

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
        check_writable(&self.output, self.inputs.iter().chain(&self.reading.stop_words).map(PathBuf::as_path))?;
        let timed = self.settings.model == ModelKind::Chronosage;
        let corpus = self.reading.read(&self.inputs, timed, &self.machine)?;
        if timed && corpus.periods().len() == 1 && !self.machine.quiet {
            note("There is only one period, so there is no time to model; a finer --period may give more.");
        }
        let model = self.machine.with_progress(|runtime| Model::fit(&corpus, &self.settings, runtime))?;
        drop(corpus);
        check_interrupt()?;
        model.save(&self.output)?;
        display::topics(&model, &model.topics(Selection::default(), None)?, &Output::default())?;
        if !self.machine.quiet {
            let (path, seconds) = (self.output.display(), start.elapsed().as_secs_f64());
            note(format_args!("Wrote {path} after {seconds:.1} s."));
            if let Ok(changes @ [_, ..]) = model.changes(Selection::default()).as_deref() {
                note(format_args!("{} words changed within a topic; see: chronosage changes {path}", thousands(changes.len() as u64)));
            }
        }
        Ok(())
    }
}
