//! `infer`

use std::path::PathBuf;

use super::machine::Machine;
use super::print::Output;
use crate::corpus::Texts;
use crate::error::Result;
use crate::model::Model;
use crate::read::Input;
use crate::tables::{DocumentRow, Row, Selection};

#[derive(clap::Args)]
pub struct Infer {
    /// A file written by `fit`
    model: PathBuf,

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
        self.output.check(self.inputs.iter().chain([&self.model]).map(PathBuf::as_path))?;
        let (model, texts) = (Model::load(&self.model)?, Texts::Files(&self.inputs, &self.input));
        self.output.stream(DocumentRow::COLUMNS, |lines| {
            self.machine.with_progress(|runtime| model.infer(texts, self.selection, runtime, |row| lines(&row.cells())))
        })
    }
}
