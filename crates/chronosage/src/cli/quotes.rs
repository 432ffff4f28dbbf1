//! `quotes`

use std::path::PathBuf;

use super::machine::Machine;
use super::note::note;
use super::print::Output;
use super::source::LevelOfModel;
use crate::error::Result;
use crate::model::Parts;
use crate::output::FileKind;
use crate::read::{Input, Texts};
use crate::tables::Selection;

#[derive(clap::Args)]
pub struct Quotes {
    #[command(flatten)]
    model: LevelOfModel,

    /// The texts that the model was fitted on
    #[arg(long, required = true, value_name = "INPUT", num_args = 1..)]
    texts: Vec<PathBuf>,

    /// Only passages from this period; a label or a date
    #[arg(long, value_name = "P")]
    period: Option<String>,

    /// Only passages that use this word
    #[arg(long, value_name = "W")]
    word: Option<String>,

    #[command(flatten)]
    selection: Selection,

    #[command(flatten)]
    output: Output,

    #[command(flatten)]
    input: Input,

    #[command(flatten)]
    machine: Machine,
}

impl Quotes {
    pub fn run(self) -> Result<()> {
        let texts = Texts::files(&self.texts, &self.input);
        let model = self.model.open(Parts::All, FileKind::Table, &self.output.output, texts.sources())?;
        let selection = self.selection.between(&model, self.period.as_deref(), self.period.as_deref())?;
        let rows = self
            .machine
            .with_progress(|runtime| model.quotes(texts, self.word.as_deref(), selection, runtime))?;
        if rows.is_empty() {
            note("No passage matches.");
        }
        self.output.rows(&model, rows)
    }
}
