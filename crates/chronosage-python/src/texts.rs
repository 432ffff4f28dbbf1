//! Texts from Python: files, or columns that are read where they lie.

use std::collections::BTreeMap;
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
    /// By the fields of a record.
    roles: BTreeMap<String, Column>,
    others: BTreeMap<String, Column>,
}

#[pymethods]
impl Texts {
    #[new]
    fn new(
        input: &str,
        paths: Vec<PathBuf>,
        metadata: Option<PathBuf>,
        roles: BTreeMap<String, Column>,
        others: BTreeMap<String, Column>,
    ) -> PyResult<Self> {
        let mut input: Input = parse(input)?;
        input.metadata = metadata;
        let texts = Self { paths, input, roles, others };
        match texts.roles.iter().find(|role| role.1.len() != texts.rows()) {
            Some((role, column)) => Err(InputError::new_err(format!(
                "there are {} texts but {} {role}s",
                texts.rows(),
                column.len()
            ))),
            None => Ok(texts),
        }
    }

    /// Rows in memory.
    fn rows(&self) -> usize {
        self.roles.get("text").map_or(0, Column::len)
    }
}

impl Texts {
    pub fn records(&self) -> chronosage::Result<Vec<Record<'_>>> {
        let mut records = vec![Record::default(); self.rows()];
        for (role, column) in &self.roles {
            for (record, cell) in records.iter_mut().zip(column.cells()?) {
                match &role[..] {
                    "text" => record.text = cell,
                    "date" => record.date = cell,
                    "id" => record.id = cell,
                    "group" => record.group = cell,
                    "label" => record.label = cell,
                    _ => return Err(chronosage::Error::Setting(format!("a record has no {role}"))),
                }
            }
        }
        Ok(records)
    }

    /// The cells of the only further column, or none.
    pub fn levels(&self) -> chronosage::Result<Vec<&str>> {
        self.others.values().next().map_or(Ok(Vec::new()), Column::cells)
    }

    pub fn with<T>(
        &self,
        work: impl FnOnce(chronosage::Texts) -> chronosage::Result<T>,
    ) -> chronosage::Result<T> {
        if !self.paths.is_empty() {
            return work(chronosage::Texts::files(&self.paths, &self.input));
        }
        let cells: Vec<Vec<&str>> = self.others.values().map(Column::cells).collect::<Result<_, _>>()?;
        let others: Vec<_> =
            self.others.keys().zip(&cells).map(|(name, cells)| chronosage::Column { name, cells }).collect();
        work(chronosage::Texts::records(&self.records()?).with_input(&self.input).with_columns(&others))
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
