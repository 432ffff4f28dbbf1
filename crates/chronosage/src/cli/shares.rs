//! `trends` and `effects`

use std::path::PathBuf;

use super::evaluate::texts;
use super::machine::Machine;
use super::print::Output;
use super::source::{LevelOfModel, ModelFile};
use crate::error::{Error, Result};
use crate::model::Parts;
use crate::output::FileKind;
use crate::read::{Input, Texts};
use crate::tables::Selection;

/// What both take.
#[derive(clap::Args)]
struct Common {
    /// The texts, for a column that the fit did not have
    #[arg(long, value_name = "INPUT", num_args = 1.., help_heading = None::<&str>)]
    texts: Vec<PathBuf>,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    machine: Machine,
}

#[derive(clap::Args)]
#[command(mut_arg("by", |by| by.help("Give the shares within each level of this column").help_heading(None::<&str>)))]
#[command(mut_arg("top", |top| top.help("With --by, only this many of the largest levels")))]
pub struct Trends {
    #[command(flatten)]
    model: LevelOfModel,
    /// Give the shares as if the levels of --by had kept their overall mix [default column: that of the fit]
    #[arg(long, conflicts_with = "level")]
    fixed_mix: bool,
    #[command(flatten)]
    common: Common,
}

impl Trends {
    pub fn run(self) -> Result<()> {
        let Common { texts: paths, selection, output, mut input, machine } = self.common;
        let asked = input.by.take();
        let texts = texts(&paths, &input);
        let parts = if asked.is_some() || self.fixed_mix { Parts::All } else { Parts::WithoutRows };
        let model =
            self.model.open(parts, FileKind::Table, &output.output, texts.map_or_default(Texts::sources))?;
        match asked.or_else(|| model.input().by.clone().filter(|_| self.fixed_mix)) {
            Some(_) if model.focus().is_some() => {
                Err(Error::Setting("give --by or --level, and not both".into()))
            }
            Some(column) if self.fixed_mix => output.rows(
                &model,
                machine
                    .with_progress(|runtime| model.trends_at_fixed_mix(&column, texts, selection, runtime))?,
            ),
            Some(column) => output.rows(
                &model,
                machine.with_progress(|runtime| model.trends_by(&column, texts, selection, runtime))?,
            ),
            None if self.fixed_mix || texts.is_some() => {
                Err(Error::Setting("name the column with --by".into()))
            }
            None => output.rows(&model, model.trends(selection)?),
        }
    }
}

#[derive(clap::Args)]
pub struct Effects {
    #[command(flatten)]
    model: ModelFile,
    /// The columns: of categories, such as party, or of numbers, such as age
    #[arg(long, required = true, value_name = "COL", num_args = 1..)]
    on: Vec<String>,
    #[command(flatten)]
    common: Common,
}

impl Effects {
    pub fn run(self) -> Result<()> {
        let Common { texts: paths, selection, output, input, machine } = self.common;
        let texts = texts(&paths, &input);
        let model = self.model.open(
            Parts::All,
            FileKind::Table,
            &output.output,
            texts.map_or_default(Texts::sources),
        )?;
        output.rows(
            &model,
            machine.with_progress(|runtime| model.effects(&self.on, texts, selection, runtime))?,
        )
    }
}
