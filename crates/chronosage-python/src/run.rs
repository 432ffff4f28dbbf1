//! Work without the interpreter lock, with progress and Ctrl-C; and errors as exceptions.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use chronosage::distributed::Scheduler;
use chronosage::tables::printable;
use chronosage::{Error, Progress, Runtime};
use pyo3::exceptions::{PyKeyboardInterrupt, PyOSError};
use pyo3::prelude::*;

pyo3::import_exception!(chronosage.errors, SettingError);
pyo3::import_exception!(chronosage.errors, InputError);
pyo3::import_exception!(chronosage.errors, UnavailableError);
pyo3::import_exception!(chronosage.errors, ModelFileError);

pub fn raise(error: Error) -> PyErr {
    let message = error.to_string();
    match error {
        Error::Setting(_) => SettingError::new_err(message),
        Error::Unavailable(_) => UnavailableError::new_err(message),
        Error::ModelFile { .. } => ModelFileError::new_err(message),
        Error::Interrupted => PyKeyboardInterrupt::new_err(()),
        Error::Io { source, .. } => std::io::Error::new(source.kind(), message).into(),
        Error::Output(_) => PyOSError::new_err(message),
        _ => InputError::new_err(message),
    }
}

/// Settings cross as JSON, so that their names and defaults are the crate's.
pub fn parse<T: serde::de::DeserializeOwned>(json: &str) -> PyResult<T> {
    let read = |value| {
        serde_path_to_error::deserialize::<serde_json::Value, T>(value).map_err(|cause| cause.to_string())
    };
    serde_json::from_str(json)
        .map_err(|cause| cause.to_string())
        .and_then(read)
        .map_err(SettingError::new_err)
}

/// Ctrl-C and the progress bar wait no longer than this.
const LOOK_EVERY: Duration = Duration::from_millis(100);

/// A round's tasks, and where their sum is awaited.
type Request = (Vec<Vec<u8>>, Sender<Vec<u8>>);

/// Threads, the memory limit in bytes, a checkpoint file, and a function that shows progress.
#[derive(Default, FromPyObject)]
pub struct Run(Option<usize>, Option<u64>, Option<PathBuf>, Option<Py<PyAny>>);

impl Run {
    pub fn on_one_thread() -> Self {
        Self(Some(1), None, None, None)
    }

    /// Python handles signals only on the calling thread, so that one waits while another works.
    pub fn watch<T: Send>(
        self,
        py: Python,
        work: impl FnOnce(&Runtime) -> chronosage::Result<T> + Send,
    ) -> PyResult<T> {
        self.watch_rounds(py, |_, _| Ok(Vec::new()), |runtime, _| work(runtime))
    }

    /// The same for work with rounds on a cluster. They too run on the calling thread, whose Spark job group and
    /// other settings they should have.
    pub fn watch_rounds<T: Send>(
        self,
        py: Python,
        run_round: impl Fn(Python, Vec<Vec<u8>>) -> PyResult<Vec<u8>> + Sync,
        work: impl FnOnce(&Runtime, &Scheduler) -> chronosage::Result<T> + Send,
    ) -> PyResult<T> {
        let shared = Arc::new(Shared::default());
        let (listener, notes) = channel();
        let runtime =
            self.runtime(Arc::clone(&shared)).on_note(move |line| drop(listener.send(line.to_owned())));
        let serve = |request: Option<Request>| {
            Python::attach(|py| {
                self.look_in(py, &shared)?;
                if let Some((tasks, reply)) = request {
                    let _ = reply.send(run_round(py, tasks)?);
                }
                Ok::<_, PyErr>(())
            })
        };
        let result = py.detach(|| {
            std::thread::scope(|scope| {
                let (sender, requests) = channel::<Request>();
                let scheduler = move |tasks| {
                    let (reply, sum) = channel();
                    sender.send((tasks, reply)).map_err(|_| Error::Interrupted)?;
                    sum.recv().map_err(|_| Error::Interrupted)
                };
                let runtime = &runtime;
                let worker = scope.spawn(move || work(runtime, &scheduler));
                loop {
                    match requests.recv_timeout(LOOK_EVERY) {
                        Err(RecvTimeoutError::Disconnected) => break,
                        request => {
                            serve(request.ok()).inspect_err(|_| shared.stop.store(true, Ordering::Relaxed))?
                        }
                    }
                }
                worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).map_err(raise)
            })
        })?;
        for line in notes.try_iter() {
            py.import("chronosage._display")?.call_method1("warn_of", (printable(&line),))?;
        }
        Ok(result)
    }

    fn runtime(&self, shared: Arc<Shared>) -> Runtime {
        let mut runtime = Runtime::default().on_progress(move |progress| {
            if let Ok(mut latest) = shared.latest.try_lock() {
                *latest = Some(progress);
            }
            if shared.stop.load(Ordering::Relaxed) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        runtime = self.0.into_iter().fold(runtime, Runtime::threads);
        runtime = self.1.into_iter().fold(runtime, Runtime::memory);
        self.2.iter().fold(runtime, Runtime::checkpoint)
    }

    fn look_in(&self, py: Python, shared: &Shared) -> PyResult<()> {
        py.check_signals()?;
        let progress = shared.latest.lock().ok().and_then(|latest| *latest);
        if let Some((show, Progress { stage, done, total })) = self.3.as_ref().zip(progress) {
            show.call1(py, (format!("{stage:?}").to_lowercase(), done, total))?;
        }
        Ok(())
    }
}

/// What the thread that waits and the threads that work tell each other.
#[derive(Default)]
struct Shared {
    stop: AtomicBool,
    latest: Mutex<Option<Progress>>,
}
