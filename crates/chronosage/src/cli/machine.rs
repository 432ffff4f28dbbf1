//! Threads, the progress bar and Ctrl-C.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::channel;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::note::note;
use crate::error::{Error, Result};
use crate::math::Instructions;
use crate::runtime::{Progress, Runtime, Stage};

/// The exit status after Ctrl-C.
pub const INTERRUPTED: u8 = 130;

static STOP: AtomicBool = AtomicBool::new(false);

/// Ctrl-C asks the work to stop, so that it removes its temporary files. Work that waits, as on a pipe, is ended.
pub fn catch_interrupts() {
    let _ = ctrlc::set_handler(|| {
        STOP.store(true, Ordering::Relaxed);
        std::thread::sleep(Duration::from_millis(600));
        std::process::exit(INTERRUPTED.into());
    });
}

pub fn check_interrupt() -> Result<()> {
    if STOP.load(Ordering::Relaxed) { Err(Error::Interrupted) } else { Ok(()) }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Machine")]
pub struct Machine {
    /// Threads to use; they never change the result [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,

    /// The widest vector instructions to use; they never change the result
    #[arg(
        long,
        value_name = "I",
        value_enum,
        default_value_t,
        env = "CHRONOSAGE_INSTRUCTIONS",
        hide_short_help = true
    )]
    instructions: Instructions,

    /// Refuse work that would need more memory than this [default: what the process may have]
    #[arg(long, value_name = "GB")]
    max_memory: Option<f64>,

    /// Print no progress or notes
    #[arg(short, long)]
    quiet: bool,
}

impl Machine {
    pub fn note(&self, line: impl std::fmt::Display) {
        if !self.quiet {
            note(line);
        }
    }

    /// Runs `work` under a progress bar, which shows only on a terminal.
    pub fn with_progress<T>(&self, work: impl FnOnce(&Runtime) -> Result<T>) -> Result<T> {
        self.with_checkpoint(None, work)
    }

    pub fn with_checkpoint<T>(
        &self,
        checkpoint: Option<&Path>,
        work: impl FnOnce(&Runtime) -> Result<T>,
    ) -> Result<T> {
        let bar = if self.quiet { ProgressBar::hidden() } else { ProgressBar::no_length() }
            .with_finish(ProgressFinish::AndClear);
        let shown = bar.clone();
        let last = Mutex::new(None);
        let runtime = Runtime::default().instructions(self.instructions).on_progress(move |progress| {
            if !shown.is_hidden()
                && let Ok(mut last) = last.try_lock()
            {
                show(&shown, last.replace(progress), progress);
            }
            if STOP.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        let (sender, notes) = channel();
        let runtime = runtime.on_note(move |line| drop(sender.send(line.to_owned())));
        let runtime = self.threads.into_iter().fold(runtime, Runtime::threads);
        let runtime = self
            .max_memory
            .into_iter()
            .fold(runtime, |runtime, gigabytes| runtime.memory((gigabytes * 1e9) as u64));
        let result = work(&checkpoint.into_iter().fold(runtime, Runtime::checkpoint));
        bar.finish_and_clear();
        notes.try_iter().for_each(|line| self.note(line));
        result
    }
}

fn show(bar: &ProgressBar, before: Option<Progress>, now: Progress) {
    if before.is_none_or(|before| (before.stage, before.total) != (now.stage, now.total)) {
        let template = match (now.stage, now.total) {
            (Stage::Reading, _) => "{spinner} reading: {human_pos} rows",
            (Stage::Sampling, _) => "{spinner} sampling {bar:30} {pos}/{len} sweeps, {eta} left",
            (Stage::Refining, Some(_)) => "{spinner} refining {bar:30} {pos}/{len} iterations, {eta} left",
            (Stage::Refining, None) => "{spinner} refining: iteration {pos}",
            (Stage::Validating, _) => "{spinner} weighing the unlabelled text {bar:30} {pos}/{len}",
            (Stage::Drawing, _) => "{spinner} drawing",
            (Stage::Summarising, _) => "{spinner} weighing the evidence",
        };
        bar.set_style(ProgressStyle::with_template(template).expect("the templates are valid"));
        bar.set_length(now.total.unwrap_or(0) as u64);
        bar.reset();
    }
    bar.set_position(now.done as u64);
}
