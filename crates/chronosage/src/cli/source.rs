//! The files that a command reads and writes.

use std::path::PathBuf;

use crate::error::Result;
use crate::model::{Model, Parts};
use crate::output::FileKind;
use crate::runtime::Runtime;

#[derive(clap::Args)]
pub struct ModelFile {
    /// A file written by `fit`
    #[arg(help_heading = None::<&str>)]
    model: PathBuf,

    /// Your names for the topics: a table with the columns topic and name, or one name a line
    #[arg(long, value_name = "FILE", help_heading = None::<&str>)]
    names: Option<PathBuf>,
}

impl ModelFile {
    /// Checks first that `output` can be written, and is neither the model nor one of the other inputs.
    pub fn open(
        &self,
        parts: Parts,
        kind: FileKind,
        output: &Option<PathBuf>,
        mut inputs: Vec<PathBuf>,
    ) -> Result<Model> {
        inputs.extend(self.names.iter().chain([&self.model]).cloned());
        check_outputs(&[(kind, output)], &inputs)?;
        let mut model = Model::load_parts(&self.model, parts)?;
        self.names.iter().try_for_each(|path| model.read_names(path))?;
        Ok(model)
    }
}

/// A model, or one level's part of it.
#[derive(clap::Args)]
pub struct LevelOfModel {
    #[command(flatten)]
    file: ModelFile,
    /// Only the text of this level of the fit's --by column
    #[arg(long, value_name = "L", help_heading = None::<&str>)]
    level: Option<String>,
}

impl LevelOfModel {
    /// As [`ModelFile::open`].
    pub fn open(
        &self,
        parts: Parts,
        kind: FileKind,
        output: &Option<PathBuf>,
        inputs: Vec<PathBuf>,
    ) -> Result<Model> {
        of_level(self.file.open(parts, kind, output, inputs)?, self.level.as_deref())
    }
}

pub fn of_level(model: Model, level: Option<&str>) -> Result<Model> {
    match level {
        Some(level) => model.level(level, &Runtime::default()),
        None => Ok(model),
    }
}

/// Finds out before a long run that the outputs that were asked for can be written.
pub fn check_outputs(outputs: &[(FileKind, &Option<PathBuf>)], inputs: &[PathBuf]) -> Result<()> {
    let given: Vec<_> = outputs.iter().filter_map(|(kind, path)| Some((*kind, path.as_deref()?))).collect();
    FileKind::check_all(&given, inputs)
}
