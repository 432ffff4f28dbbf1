//! Tables as columns of Python values.

use chronosage::Model;
use chronosage::tables::{Cell, Row};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

/// By name. With a model, the table gets its topics' classes and names.
pub fn columns<'py, R: Row>(
    py: Python<'py>,
    model: Option<&Model>,
    rows: impl IntoIterator<Item = R>,
) -> PyResult<Bound<'py, PyDict>> {
    let naming = model.map(|model| model.naming(R::COLUMNS));
    let names = naming.as_ref().map_or(R::COLUMNS, |naming| &naming.columns);
    let lists: Vec<_> = names.iter().map(|_| PyList::empty(py)).collect();
    for row in rows {
        let cells = naming.iter().fold(row.cells(), |cells, naming| naming.line(cells));
        for (list, cell) in lists.iter().zip(cells) {
            match cell {
                Cell::Empty => list.append(py.None()),
                Cell::Count(count) => list.append(count),
                // Through its shortest spelling, so that it equals what a CSV file gives.
                Cell::Number(number) => list.append(number.to_string().parse::<f64>().ok()),
                Cell::Text(text) => list.append(text),
            }?;
        }
        py.check_signals()?;
    }
    let table = PyDict::new(py);
    names.iter().zip(lists).try_for_each(|(name, list)| table.set_item(name, list))?;
    Ok(table)
}
