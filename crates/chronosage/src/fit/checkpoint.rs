//! A fit's state in a file, from which it can go on as if it had never stopped.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::archive::{Kind, Reader, Writer};
use crate::corpus::Corpus;
use crate::error::{Error, Result};
use crate::output::FileKind;
use crate::plan::Plan;
use crate::runtime::Runtime;

const CHECKPOINT: Kind = Kind { magic: b"chronosage state", format: 1, name: "checkpoint" };
/// Saving takes at most one part in this many of the time.
const WORK_PER_SAVE: u32 = 20;
const LEAST_WAIT: Duration = Duration::from_millis(250);

/// Does nothing unless the runtime names a file.
#[derive(Default)]
pub struct Checkpoint {
    path: Option<PathBuf>,
    /// Of the version, the settings and the corpus.
    identity: [u32; 1],
    found: Vec<u8>,
    due: Option<Instant>,
}

impl Checkpoint {
    pub fn open(corpus: &Corpus, plan: &Plan, runtime: &Runtime) -> Result<Self> {
        let Some(path) = runtime.checkpoint.clone() else { return Ok(Self::default()) };
        let facts = (
            env!("CARGO_PKG_VERSION"),
            plan,
            corpus.fingerprint(),
            corpus.census(),
            &corpus.outline.strata,
            &corpus.documents.slots,
            &corpus.documents.levels.0,
            &corpus.labels,
            &corpus.outline.keywords,
        );
        let identity = [crc32fast::hash(&serde_json::to_vec(&facts).expect("these are plain values"))];
        let found = match std::fs::read(&path) {
            Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => Vec::new(),
            read => read.map_err(Error::io(&path))?,
        };
        if !found.is_empty()
            && Reader::open(CHECKPOINT, &found)
                .and_then(|reader| reader.array::<u32>("identity"))
                .map_err(|error| error.in_file(&path))?
                != identity
        {
            let problem = "this checkpoint is from other texts, other settings or another version; remove it to start again";
            return Err(CHECKPOINT.refuse(problem).in_file(&path));
        }
        Ok(Self { path: Some(path), identity, found, due: None })
    }

    /// Whether a saved state has yet to be taken.
    pub fn has_state(&self) -> bool {
        !self.found.is_empty()
    }

    /// Offers the saved state to a stage, which gives `None` if the state is another stage's.
    pub fn resume<T>(&mut self, read: impl FnOnce(&Reader) -> Result<Option<T>>) -> Result<Option<T>> {
        let Some(path) = self.path.as_ref().filter(|_| self.has_state()) else { return Ok(None) };
        let state = Reader::open(CHECKPOINT, &self.found)
            .and_then(|reader| read(&reader))
            .map_err(|error| error.in_file(path))?;
        if state.is_some() {
            self.found = Vec::new();
        }
        Ok(state)
    }

    /// Saves the state if it is time to.
    pub fn offer<'a>(&'a mut self, state: impl FnOnce() -> Writer<'a>) -> Result<()> {
        let start = Instant::now();
        if let Some(path) = self.path.as_ref().filter(|_| self.due.is_none_or(|due| due <= start)) {
            let mut writer = state();
            writer.owned("identity", &self.identity);
            FileKind::Checkpoint.write(path, |out| writer.write(CHECKPOINT, out))?;
            self.due = Some(Instant::now() + (start.elapsed() * WORK_PER_SAVE).max(LEAST_WAIT));
        }
        Ok(())
    }
}
