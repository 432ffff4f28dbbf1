//! Work without the interpreter lock, with progress and Ctrl-C; and errors as exceptions.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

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
        let shared = Arc::new((AtomicBool::new(false), Mutex::new(None::<Progress>)));
        let (stop, latest) = &*Arc::clone(&shared);
        let runtime = Runtime::default().on_progress(move |progress| {
            if let Ok(mut latest) = shared.1.try_lock() {
                *latest = Some(progress);
            }
            if shared.0.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        let runtime =
            self.1.into_iter().fold(self.0.into_iter().fold(runtime, Runtime::threads), Runtime::memory);
        let runtime = self.2.into_iter().fold(runtime, Runtime::checkpoint);
        let look_in = |py: Python| {
            py.check_signals()?;
            let progress = latest.lock().ok().and_then(|latest| *latest);
            if let Some((show, Progress { stage, done, total })) = self.3.as_ref().zip(progress) {
                show.call1(py, (format!("{stage:?}").to_lowercase(), done, total))?;
            }
            Ok::<_, PyErr>(())
        };
        py.detach(|| {
            std::thread::scope(|scope| {
                let (sender, receiver) = channel::<()>();
                let worker = scope.spawn(|| (work(&runtime), drop(sender)).0);
                while receiver.recv_timeout(Duration::from_millis(100)) == Err(RecvTimeoutError::Timeout) {
                    Python::attach(look_in).inspect_err(|_| stop.store(true, Ordering::Relaxed))?;
                }
                worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).map_err(raise)
            })
        })
    }
}
