//! `report` and `plot`

use std::io::Write;
use std::path::PathBuf;

use super::evaluate::texts;
use super::machine::Machine;
use super::source::LevelOfModel;
use crate::error::Result;
use crate::model::Parts;
use crate::output::FileKind;
use crate::read::{Input, Texts};
use crate::report::{self, Figure};
use crate::tables::Selection;

#[derive(clap::Args)]
pub struct Report {
    #[command(flatten)]
    model: LevelOfModel,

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
            Parts::All,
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
    model: LevelOfModel,

    /// What to draw [default: trends, or word if --word is given]
    #[arg(value_enum, ignore_case = true)]
    figure: Option<Figure>,

    /// A word to draw; repeat it for several in one chart
    #[arg(long, value_name = "WORD")]
    word: Vec<String>,

    /// Only this topic; for trends, repeat it or use commas for several in one chart
    #[arg(long, value_name = "N", value_delimiter = ',')]
    topic: Vec<usize>,

    /// At most this many charts, or words in a list
    #[arg(long, value_name = "N")]
    top: Option<usize>,

    /// The first period to show; a label or a date
    #[arg(long, value_name = "P")]
    since: Option<String>,

    /// The last period to show
    #[arg(long, value_name = "P")]
    until: Option<String>,

    /// Write to this .svg, .pdf or .png file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Plot {
    pub fn run(self) -> Result<()> {
        let figure = self.figure.unwrap_or(if self.word.is_empty() { Figure::Trends } else { Figure::Word });
        let model = self.model.open(Parts::WithoutRows, FileKind::Figure, &self.output, Vec::new())?;
        let selection = Selection::default().with_top(self.top);
        let selection = selection.between(&model, self.since.as_deref(), self.until.as_deref())?;
        let svg = model.plot_topics(figure, &self.topic, selection, &self.word)?;
        match &self.output {
            Some(path) => report::save_figure(path, &svg),
            None => Ok(writeln!(std::io::stdout(), "{svg}")?),
        }
    }
}
