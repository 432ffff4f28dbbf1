//! `evaluate`

use std::path::PathBuf;

use super::machine::Machine;
use super::note::note;
use super::print::Output;
use super::source::ModelFile;
use crate::error::Result;
use crate::evaluate::Evaluation;
use crate::model::Parts;
use crate::output::FileKind;
use crate::read::{Input, Texts};
use crate::tables::Ranking;

#[derive(clap::Args)]
pub struct Evaluate {
    #[command(flatten)]
    model: ModelFile,

    /// Documents in which a topic's words should meet; may be repeated [default: the fitted texts]
    #[arg(long, value_name = "FILE")]
    reference: Vec<PathBuf>,

    /// Texts that the model was not fitted to, for perplexity and, with labels, accuracy; may be repeated
    #[arg(long, value_name = "FILE")]
    held_out: Vec<PathBuf>,

    /// A line for each topic, pointing out near-duplicate and junk ones
    #[arg(long, conflicts_with = "held_out")]
    per_topic: bool,

    /// A line for each period, scoring the timeline's lists
    #[arg(long, conflicts_with_all = ["per_topic", "held_out"])]
    per_period: bool,

    /// How to choose the topics' words [default: as `topics` does]
    #[arg(long, value_name = "R", value_enum, ignore_case = true)]
    rank: Option<Ranking>,

    #[command(flatten)]
    output: Output,

    #[command(flatten)]
    input: Input,

    #[command(flatten)]
    machine: Machine,
}

/// The texts at some paths, unless there are none.
pub fn texts<'a>(paths: &'a [PathBuf], input: &'a Input) -> Option<Texts<'a>> {
    (!paths.is_empty()).then(|| Texts::files(paths, input))
}

/// How to read a reference beside other texts: as they are read, where it has the same columns.
pub fn for_reference(input: &Input, is_alone: bool) -> Input {
    let bare = Input { date: None, id: None, group: None, label: None, by: None, ..input.clone() };
    if is_alone { bare } else { Input { no_quotes: input.no_quotes, ..Input::default() } }
}

impl Evaluate {
    pub fn run(self) -> Result<()> {
        let reference_input = for_reference(&self.input, self.held_out.is_empty());
        let reference = texts(&self.reference, &reference_input);
        let held_out = texts(&self.held_out, &self.input);
        let model = self.model.open(
            Parts::WithoutRows,
            FileKind::Table,
            &self.output.output,
            reference.into_iter().chain(held_out).flat_map(Texts::sources).collect(),
        )?;
        let evaluation = Evaluation { reference, held_out, ranking: self.rank, per_period: self.per_period };
        let quality = self.machine.with_progress(|runtime| model.evaluate(evaluation, runtime))?;
        match (self.per_topic, self.per_period) {
            (true, _) => self.output.rows(&model, quality.topics)?,
            (_, true) => self.output.rows(&model, quality.periods)?,
            _ => self.output.rows(&model, quality.metrics)?,
        }
        quality.notes.iter().for_each(note);
        Ok(())
    }
}
