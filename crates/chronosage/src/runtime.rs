//! How work runs: threads, vector instructions and progress. None of them changes a result.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::LazyLock;

use fearless_simd::Level;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use crate::error::{Error, Result};
use crate::math::Instructions;
use crate::strings::size;

/// More threads than this are a typing mistake, and would exhaust the system's.
const MAX_THREADS: usize = 1024;

/// The machine's memory, or less under the limit of a container, a job or a shell.
static AVAILABLE_MEMORY: LazyLock<u64> = LazyLock::new(|| {
    let limits = System::new().map(system_memory).into_iter();
    // Code, stacks and the allocator's reserves count against these.
    #[cfg(unix)]
    let limits = limits.chain(
        [rlimit::Resource::AS, rlimit::Resource::DATA]
            .into_iter()
            .flat_map(|limit| limit.get_soft())
            .map(|bytes| bytes / 4 * 3),
    );
    limits.filter(|&bytes| bytes > 0).min().unwrap_or(u64::MAX)
});

/// Slurm and systemd put their limits on the process's own control group, or on one above it.
fn system_memory(mut system: System) -> u64 {
    system.refresh_memory();
    let own = sysinfo::get_current_pid().ok().and_then(|id| {
        let facts = ProcessRefreshKind::nothing();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, facts);
        system.process(id)?.cgroup_limits()
    });
    let groups = [own, system.cgroup_limits()].into_iter().flatten();
    groups.map(|limits| limits.total_memory).fold(system.total_memory(), u64::min)
}

/// A part of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// Reading and tokenising; counted in rows.
    Reading,
    /// Gibbs sampling; counted in sweeps.
    Sampling,
    /// Variational inference; counted in iterations.
    Refining,
    /// Trying how much unlabelled text should count; counted in trials.
    Validating,
    /// Working out the tables that the model keeps.
    Summarising,
    /// Making the report.
    Drawing,
}

/// How far a run has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// What is being done.
    pub stage: Stage,
    /// Units finished.
    pub done: usize,
    /// Units in all, if known in advance.
    pub total: Option<usize>,
}

type Observer = dyn Fn(Progress) -> ControlFlow<()> + Send + Sync;

/// Threads, vector instructions and a progress callback.
///
/// ```
/// use std::ops::ControlFlow;
///
/// let runtime = chronosage::Runtime::default().threads(2).on_progress(|progress| {
///     eprintln!("{:?}: {}", progress.stage, progress.done);
///     ControlFlow::Continue(())
/// });
/// ```
pub struct Runtime {
    threads: Option<usize>,
    memory: Option<u64>,
    pub(crate) checkpoint: Option<PathBuf>,
    pub(crate) level: Level,
    observer: Box<Observer>,
    listener: Box<dyn Fn(&str) + Send + Sync>,
}

impl Default for Runtime {
    /// All cores, the widest instructions that the processor has, and no callback.
    fn default() -> Self {
        Self {
            threads: None,
            memory: None,
            checkpoint: None,
            level: Level::new(),
            observer: Box::new(|_| ControlFlow::Continue(())),
            listener: Box::new(|_| ()),
        }
    }
}

impl Runtime {
    /// Uses this many threads.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// Refuses work that would need more than this many bytes, instead of more than the process may have.
    #[must_use]
    pub fn memory(self, bytes: u64) -> Self {
        Self { memory: Some(bytes), ..self }
    }

    /// Saves a fit's state to this file as it goes, and resumes from the file if it is there. A resumed fit
    /// gives the same model as one that was never stopped. The caller removes the file once the model is safe.
    #[must_use]
    pub fn checkpoint(self, path: impl Into<PathBuf>) -> Self {
        Self { checkpoint: Some(path.into()), ..self }
    }

    /// Uses no wider vector instructions than these.
    #[must_use]
    pub fn instructions(self, widest: Instructions) -> Self {
        Self { level: widest.level(), ..self }
    }

    /// Calls `observer` many times a second, from a worker thread. `Break` ends the run with
    /// [`Error::Interrupted`].
    #[must_use]
    pub fn on_progress(self, observer: impl Fn(Progress) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        Self { observer: Box::new(observer), ..self }
    }

    /// Calls `listener` with each sentence that a user should see, such as how many rows had an unknown level.
    #[must_use]
    pub fn on_note(self, listener: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self { listener: Box::new(listener), ..self }
    }

    pub(crate) fn note(&self, line: &str) {
        (self.listener)(line);
    }

    /// Runs `work` in a pool of its own: a global pool would be left without threads by a fork.
    pub(crate) fn install<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        let mut work = Some(work);
        let mut result = None;
        self.in_pool(&mut || result = work.take().map(|work| work()))?;
        result.expect("the work was run")
    }

    /// Not generic, or the pool's code would be compiled for every caller, with several copies of its work.
    fn in_pool(&self, work: &mut (dyn FnMut() + Send)) -> Result<()> {
        if self.threads.is_some_and(|threads| !(1..=MAX_THREADS).contains(&threads)) {
            return Err(Error::Setting(format!("--threads must be between 1 and {MAX_THREADS}")));
        }
        if rayon::current_thread_index().is_some()
            && self.threads.is_none_or(|n| n == rayon::current_num_threads())
        {
            work();
            return Ok(());
        }
        rayon::ThreadPoolBuilder::new()
            .num_threads(self.threads.unwrap_or(0))
            .build()
            .map_err(|cause| Error::Setting(format!("cannot start the threads ({cause}); lower --threads")))?
            .install(work);
        Ok(())
    }

    pub(crate) fn check_memory(&self, bytes: u64, work: &str, remedy: &str) -> Result<()> {
        match self.memory.unwrap_or_else(|| *AVAILABLE_MEMORY) {
            limit if bytes <= limit => Ok(()),
            limit => Err(Error::Corpus(format!(
                "{work} would need about {} of memory, and the limit is {} (--max-memory); {remedy}",
                size(bytes),
                size(limit)
            ))),
        }
    }

    pub(crate) fn step(&self, stage: Stage, done: usize, total: Option<usize>) -> Step<'_> {
        Step { runtime: self, progress: Progress { stage, done, total } }
    }
}

/// One unit of a stage. Long units report themselves again and again, so that they can be stopped.
#[derive(Clone, Copy)]
pub(crate) struct Step<'a> {
    runtime: &'a Runtime,
    progress: Progress,
}

impl Step<'_> {
    pub fn report(&self) -> Result<()> {
        match (self.runtime.observer)(self.progress) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(Error::Interrupted),
        }
    }

    pub fn level(&self) -> Level {
        self.runtime.level
    }
}
