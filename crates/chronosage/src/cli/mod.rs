//! The command. This is the only code that prints.

mod compare;
mod display;
mod evaluate;
mod fit;
mod infer;
mod machine;
mod note;
mod print;
mod query;
mod quotes;
mod report;
mod shares;
mod source;
mod update;

use std::ffi::OsString;
use std::io::{self, Write};

use clap::{CommandFactory, Parser, Subcommand};

use self::note::note;
use crate::error::{Error, Result};

/// Topics over time: what dated texts are about, how each topic's words changed, and whether the change is real.
#[derive(Parser)]
#[command(name = "chronosage", bin_name = "chronosage", version, max_term_width = 110)]
#[command(after_help = "Start with:  chronosage fit texts.csv -o texts.model")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Fit a model to dated texts
    Fit(Box<fit::Fit>),
    /// Add new texts to a model, and say what is new in them
    Update(Box<update::Update>),
    #[command(flatten)]
    Query(query::Query),
    /// How large is each topic over time, in all the text or in each level of a column?
    Trends(Box<shares::Trends>),
    /// How does each topic's share differ with the texts' other columns?
    Effects(Box<shares::Effects>),
    /// Which passages lie behind a topic, a period or a word?
    Quotes(Box<quotes::Quotes>),
    /// The main topics of each row of new text
    Infer(Box<infer::Infer>),
    /// How coherent are the topics, and how well does the model predict?
    Evaluate(Box<evaluate::Evaluate>),
    /// Which model, and how many topics?
    Compare(Box<compare::Compare>),
    /// Write a page that shows the topics and how they changed
    Report(Box<report::Report>),
    /// Draw a figure as SVG, PDF or PNG
    Plot(report::Plot),
    /// Print a script that completes commands and options in a shell
    Completions {
        /// The shell
        #[arg(value_enum)]
        shell: clap_complete::Shell,
    },
}

/// Runs the command with these arguments, the program's name first. Returns the exit status: 0 done, 1 bad
/// input or a failed run, 2 bad usage, 130 interrupted.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let command = match Arguments::try_parse_from(arguments) {
        Ok(arguments) => arguments.command,
        Err(usage) => {
            let _ = usage.print();
            return usage.exit_code() as u8;
        }
    };
    machine::catch_interrupts();
    match command.run() {
        Ok(()) => 0,
        // The reader has all that it wants.
        Err(Error::Output(cause)) if cause.kind() == io::ErrorKind::BrokenPipe => 0,
        Err(error) => {
            note(format_args!("error: {error}"));
            match error {
                Error::Setting(_) => 2,
                Error::Interrupted => machine::INTERRUPTED,
                _ => 1,
            }
        }
    }
}

impl Command {
    fn run(self) -> Result<()> {
        match self {
            Self::Fit(command) => command.run(),
            Self::Update(command) => command.run(),
            Self::Query(command) => command.run(),
            Self::Trends(command) => command.run(),
            Self::Effects(command) => command.run(),
            Self::Quotes(command) => command.run(),
            Self::Infer(command) => command.run(),
            Self::Evaluate(command) => command.run(),
            Self::Compare(command) => command.run(),
            Self::Report(command) => command.run(),
            Self::Plot(command) => command.run(),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Arguments::command(), "chronosage", &mut script);
                Ok(io::stdout().write_all(&script)?)
            }
        }
    }
}
