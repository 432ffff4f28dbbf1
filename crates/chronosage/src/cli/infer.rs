//! `infer`

use std::path::PathBuf;

use super::machine::Machine;
use super::print::Output;
use super::source::ModelFile;
use crate::error::Result;
use crate::model::Parts;
use crate::output::FileKind;
use crate::read::{Input, Texts};
use crate::tables::{DocumentRow, Row, Selection};

#[derive(clap::Args)]
pub struct Infer {
    #[command(flatten)]
    model: ModelFile,

    /// The new texts. A date outside the model's counts as the nearest period; no date, as no period
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,

    #[command(flatten)]
    selection: Selection,

    #[command(flatten)]
    output: Output,

    #[command(flatten)]
    input: Input,

    #[command(flatten)]
    machine: Machine,
}

impl Infer {
    pub fn run(self) -> Result<()> {
        let texts = Texts::files(&self.inputs, &self.input);
        let model =
            self.model.open(Parts::WithoutRows, FileKind::Table, &self.output.output, texts.sources())?;
        self.output.named(&model, DocumentRow::COLUMNS, |lines| {
            self.machine.with_progress(|runtime| {
                model.infer(texts, self.selection, runtime, |row| lines(row.cells()))
            })
        })
    }
}
