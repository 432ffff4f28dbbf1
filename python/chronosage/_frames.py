"""Data frames and Arrow tables: their columns are chosen by the core, as those of a file are."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from . import _columns, _core


def header(value: Any) -> list[str] | None:
    """The column names of a table; None for anything else."""
    if isinstance(value, Mapping):
        return [str(name) for name in value]
    names = (
        getattr(value, "column_names", None)
        if _columns.library(value) == "pyarrow"
        else getattr(type(value), "columns", None) and value.columns
    )
    return None if names is None else [str(name) for name in names]


def with_dated_index(table: Any) -> Any:
    """A pandas frame with an index of dates made a column; anything else as it is."""
    index = table.index if _columns.library(table) == "pandas" and hasattr(table, "columns") else None
    is_dated = type(index).__name__ in ("DatetimeIndex", "PeriodIndex")
    return table.reset_index() if is_dated and (getattr(index, "name", None) or "index") not in table else table


def is_counts(table: Any) -> bool:
    """Whether a pandas frame has nothing but numbers."""
    return _columns.library(table) == "pandas" and all(kind.kind in "biuf" for kind in table.dtypes)


def column_at(table: Any, position: int) -> Any:
    if isinstance(table, Mapping):
        return list(table.values())[position]
    if _columns.library(table) == "pyarrow":
        return table.column(position)
    return table.iloc[:, position] if hasattr(table, "iloc") else table[:, position]


def sample(table: Any, names: list[str]) -> _core._Sample:
    """The header and each column's first cells, and whether those are all."""
    columns = [_first_cells(column_at(table, position)) for position in range(min(len(names), _core.SAMPLE_COLUMNS))]
    return names, columns, all(len(cells) < _core.SAMPLE_ROWS for cells in columns)


def _first_cells(column: Any) -> list[str]:
    # An iterator can be read only once, and a column that is no text or date need not be readable at all.
    try:
        cells = _columns.values(getattr(column, "iloc", column)[: _core.SAMPLE_ROWS])
        return [sample_cell(cell) for cell in cells]
    except (TypeError, ValueError):
        return []


def sample_cell(value: Any) -> str:
    """Empty for a record, a picture or a vector."""
    if isinstance(value, str):
        return value.encode(errors="replace").decode()
    is_vector = _columns.is_tokens(value) and len(value) > 0 and not isinstance(value[0], str)
    return "" if is_vector or isinstance(value, Mapping | bytes | bytearray) else _columns.cell(value)


def names_in(column: Any) -> list[Any]:
    """A column that nobody asked for, as the core takes it. A cell that is no name is empty, and never an error."""
    buffers = _columns.arrow_buffers(column)
    return [sample_cell(value) for value in _columns.values(column)] if buffers is None else buffers


def texts(table: Any, found: _core.Columns) -> Any:
    if len(found.text) == 1 and not found.shorter:
        return column_at(table, found.text[0])
    rows = zip(
        *(map(_columns.cell, _columns.values(column_at(table, at))) for at in found.text + found.shorter), strict=True
    )
    if found.shorter:
        return [next((cell for cell in row if cell.strip()), "") for row in rows]
    return ["\n".join(row) for row in rows]


def order_of(column: Any) -> list[str]:
    """The categories of an ordered column of pandas, polars or Arrow, from first to last; else none."""
    kind = getattr(column, "dtype", None) if _columns.library(column) != "pyarrow" else column.type
    if not getattr(kind, "ordered", False) and type(kind).__name__ != "Enum":
        return []
    if _columns.library(column) == "pyarrow":
        categories = (column.combine_chunks() if hasattr(column, "chunks") else column).dictionary
    else:
        categories = getattr(kind, "categories", ())
    return [_columns.cell(category) for category in _columns.values(categories)]
