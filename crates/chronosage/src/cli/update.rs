//! `update`

use std::path::PathBuf;
use std::time::Instant;

use super::machine::{Machine, check_interrupt};
use super::print::Output;
use super::source::{ModelFile, check_outputs};
use crate::error::Result;
use crate::fit::{self, Updated};
use crate::model::{Model, Parts};
use crate::output::FileKind;
use crate::read::{Input, Texts};
use crate::report::Report;

#[derive(clap::Args)]
pub struct Update {
    #[command(flatten)]
    model: ModelFile,

    /// The new texts. Rows that the model has already are passed over
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,

    /// The model file to write; it may be the old one
    #[arg(short, long, value_name = "NEW")]
    output: PathBuf,

    /// Also write the report, with passages from the new texts
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,

    #[command(flatten)]
    update: fit::Update,

    #[command(flatten)]
    input: Input,

    #[command(flatten)]
    machine: Machine,
}

impl Update {
    pub fn run(self) -> Result<()> {
        let start = Instant::now();
        let texts = Texts::files(&self.inputs, &self.input);
        check_outputs(
            &[(FileKind::Model, &Some(self.output.clone())), (FileKind::Report, &self.report)],
            &texts.sources(),
        )?;
        let old = self.model.open(Parts::All, FileKind::Report, &self.report, Vec::new())?;
        let Updated { model, summary, news } =
            self.machine.with_progress(|runtime| old.update(texts, &self.update, runtime))?;
        drop(old);
        summary.into_iter().for_each(|line| self.machine.note(line));

        check_interrupt()?;
        self.machine.with_progress(|runtime| runtime.install(|| model.save(&self.output)))?;
        Output::default().lines(&news)?;
        let written = self.write_report(&model, texts)?;
        self.machine.note(format_args!(
            "Wrote {}{written} after {:.1} s.",
            self.output.display(),
            start.elapsed().as_secs_f64()
        ));
        Ok(())
    }

    fn write_report(&self, model: &Model, texts: Texts) -> Result<String> {
        let Some(path) = &self.report else { return Ok(String::new()) };
        // A model that gained nothing knows its texts only as a whole.
        let is_quotable = texts.can_be_reread() && !model.header.outline.additions.is_empty();
        let report = Report { texts: is_quotable.then_some(texts), title: None };
        self.machine.with_progress(|runtime| model.save_report(path, report, runtime))?;
        Ok(format!(" and {}", path.display()))
    }
}
