//! `report` and `plot`

use std::io::Write;
use std::path::PathBuf;

use super::evaluate::texts;
use super::machine::Machine;
use super::source::ModelFile;
use crate::error::Result;
use crate::output::FileKind;
use crate::read::{Input, Texts};
use crate::report::{self, Figure};
use crate::tables::Selection;

#[derive(clap::Args)]
pub struct Report {
    #[command(flatten)]
    model: ModelFile,

    /// The page to write
    #[arg(short, long, value_name = "FILE.html")]
    output: PathBuf,

    /// The texts that the model was fitted on; the report then quotes passages from them
    #[arg(long, value_name = "INPUT", num_args = 1..)]
    texts: Vec<PathBuf>,

    /// The page's heading
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,

    #[command(flatten)]
    input: Input,

    #[command(flatten)]
    machine: Machine,
}

impl Report {
    pub fn run(self) -> Result<()> {
        let texts = texts(&self.texts, &self.input);
        let model = self.model.open(
            FileKind::Report,
            &Some(self.output.clone()),
            texts.map_or_default(Texts::sources),
        )?;
        let report = report::Report { texts, title: self.title.as_deref() };
        self.machine.with_progress(|runtime| model.save_report(&self.output, report, runtime))?;
        self.machine.note(format_args!("Wrote {}.", self.output.display()));
        Ok(())
    }
}

#[derive(clap::Args)]
pub struct Plot {
    #[command(flatten)]
    model: ModelFile,

    /// What to draw [default: trends, or word if --word is given]
    #[arg(value_enum, ignore_case = true)]
    figure: Option<Figure>,

    /// A word to draw; may be repeated
    #[arg(long, value_name = "WORD")]
    word: Vec<String>,

    #[command(flatten)]
    selection: Selection,

    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE.svg")]
    output: Option<PathBuf>,
}

impl Plot {
    pub fn run(self) -> Result<()> {
        let figure = self.figure.unwrap_or(if self.word.is_empty() { Figure::Trends } else { Figure::Word });
        let svg = self.model.open(FileKind::Figure, &self.output, Vec::new())?.plot(
            figure,
            self.selection,
            &self.word,
        )?;
        match &self.output {
            Some(path) => FileKind::Figure.save(path, &svg),
            None => Ok(writeln!(std::io::stdout(), "{svg}")?),
        }
    }
}
