//! Texts from Python: files, or columns that are read where they lie.

use std::path::PathBuf;

use chronosage::{Input, Record};
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;

use crate::run::{InputError, parse};

/// Strings, or the chunks of an Arrow column: each chunk's offsets and characters.
#[derive(FromPyObject)]
pub enum Column {
    Strings(Vec<PyBackedStr>),
    Arrow(Vec<(PyBuffer<i64>, PyBuffer<u8>)>),
}

/// Arrow's buffers never change, and a `PyBuffer` keeps its memory alive.
fn contents<T: pyo3::buffer::Element>(buffer: &PyBuffer<T>) -> &[T] {
    if buffer.item_count() == 0 || !buffer.is_c_contiguous() {
        return &[];
    }
    #[allow(unsafe_code)]
    // SAFETY: the buffer is contiguous and holds this many items, whose type and alignment `PyBuffer` has checked.
    unsafe {
        std::slice::from_raw_parts(buffer.buf_ptr().cast(), buffer.item_count())
    }
}

impl Column {
    pub fn cells(&self) -> chronosage::Result<Vec<&str>> {
        let chunks = match self {
            Self::Strings(strings) => return Ok(strings.iter().map(|string| &**string).collect()),
            Self::Arrow(chunks) => chunks,
        };
        let bytes = chunks.iter().flat_map(|(offsets, bytes)| {
            contents(offsets).windows(2).map(|span| contents(bytes).get(span[0] as usize..span[1] as usize))
        });
        let cell = |(index, bytes): (usize, Option<_>)| {
            let invalid = || chronosage::Error::Input {
                file: None,
                row: Some(index + 1),
                problem: "the text is not valid UTF-8".into(),
            };
            bytes.and_then(|bytes| str::from_utf8(bytes).ok()).ok_or_else(invalid)
        };
        bytes.enumerate().map(cell).collect()
    }

    fn len(&self) -> usize {
        match self {
            Self::Strings(strings) => strings.len(),
            Self::Arrow(chunks) => chunks.iter().map(|chunk| chunk.0.item_count().saturating_sub(1)).sum(),
        }
    }
}

#[pyclass(frozen, module = "chronosage._core")]
pub struct Texts {
    paths: Vec<PathBuf>,
    pub input: Input,
    /// Text, date, id, group and label.
    columns: Vec<Option<Column>>,
}

#[pymethods]
impl Texts {
    #[new]
    fn new(
        input: &str,
        paths: Vec<PathBuf>,
        metadata: Option<PathBuf>,
        columns: Vec<Option<Column>>,
    ) -> PyResult<Self> {
        let texts = Self { paths, input: Input { metadata, ..parse(input)? }, columns };
        for (column, name) in texts.columns.iter().zip(["texts", "dates", "ids", "groups", "labels"]) {
            if let Some(length) = column.as_ref().map(Column::len).filter(|&length| length != texts.rows()) {
                return Err(InputError::new_err(format!(
                    "there are {} texts but {length} {name}",
                    texts.rows()
                )));
            }
        }
        Ok(texts)
    }

    /// Rows in memory.
    fn rows(&self) -> usize {
        self.columns.iter().flatten().next().map_or(0, Column::len)
    }
}

impl Texts {
    pub fn records(&self) -> chronosage::Result<Vec<Record<'_>>> {
        let cells = |column| Option::as_ref(column).map_or(Ok(Vec::new()), Column::cells);
        let columns = self.columns.iter().map(cells).collect::<Result<Vec<_>, _>>()?;
        let record = |row: usize| {
            let [text, date, id, group, label] = [0, 1, 2, 3, 4]
                .map(|at| columns.get(at).and_then(|cells| cells.get(row)).copied().unwrap_or(""));
            Record { text, date, id, group, label }
        };
        Ok((0..self.rows()).map(record).collect())
    }

    pub fn with<T>(
        &self,
        work: impl FnOnce(chronosage::Texts) -> chronosage::Result<T>,
    ) -> chronosage::Result<T> {
        match self.paths.is_empty() {
            true => work(chronosage::Texts::records(&self.records()?).with_input(&self.input)),
            false => work(chronosage::Texts::files(&self.paths, &self.input)),
        }
    }

    pub fn with_any<T>(
        texts: Option<&Self>,
        work: impl FnOnce(Option<chronosage::Texts>) -> chronosage::Result<T>,
    ) -> chronosage::Result<T> {
        match texts {
            Some(texts) => texts.with(|texts| work(Some(texts))),
            None => work(None),
        }
    }
}
