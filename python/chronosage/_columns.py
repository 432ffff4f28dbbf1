"""Python's columns as the core takes them. Rows are matched by position, never by an index."""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from typing import Any

from .errors import InputError


def _library(value: object) -> str:
    return type(value).__module__.partition(".")[0]


def is_sparse(value: object) -> bool:
    return _library(value) == "scipy" and hasattr(value, "tocsr")


def is_tokens(value: object) -> bool:
    return isinstance(value, list | tuple) or (_library(value) == "numpy" and getattr(value, "ndim", 0) == 1)


def header(value: Any) -> list[str] | None:
    """The column names of a table; None for anything else."""
    if isinstance(value, Mapping):
        return [str(name) for name in value]
    names = (
        getattr(value, "column_names", None)
        if _library(value) == "pyarrow"
        else getattr(type(value), "columns", None) and value.columns
    )
    return None if names is None else [str(name) for name in names]


def column_at(table: Any, position: int) -> Any:
    if isinstance(table, Mapping):
        return list(table.values())[position]
    if _library(table) == "pyarrow":
        return table.column(position)
    return table.iloc[:, position] if hasattr(table, "iloc") else table[:, position]


def cell(value: Any) -> str:
    """A value as it would stand in a file; empty if it is missing."""
    if isinstance(value, str):
        return value
    if is_tokens(value):
        return " ".join("_".join(str(token).split()) for token in value)
    if isinstance(value, bytes):
        return value.decode()
    if value is None or type(value).__name__ == "NAType" or value != value:
        return ""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def values(column: Any) -> list[Any]:
    if isinstance(column, str | bytes | Mapping) or not hasattr(column, "__iter__"):
        raise InputError(f"expected a column with a value for each row, not {type(column).__name__}")
    if getattr(getattr(column, "dtype", None), "kind", "") == "M":
        import numpy as np

        # The day is the one on the clock where it was written.
        local = getattr(column, "dt", column).tz_localize(None) if _library(column) == "pandas" else column
        moments = np.asarray(local)
        coarse = np.datetime_data(moments.dtype)[0] in ("Y", "M")
        return list(
            np.where(np.isnat(moments), "", moments.astype(moments.dtype if coarse else "M8[D]").astype(str)).tolist()
        )
    convert = next(
        (getattr(column, name) for name in ("to_pylist", "tolist", "to_list") if hasattr(column, name)), None
    )
    return list(convert() if convert else column)


def _arrow_buffers(column: Any) -> list[tuple[Any, Any]] | None:
    """The offsets and characters of a column of strings that Arrow holds, which are read in place."""
    held = (
        getattr(getattr(column, "array", None), "__arrow_array__", None)
        if getattr(getattr(column, "dtype", None), "storage", "") == "pyarrow"
        else None
    )
    array = (
        held() if held else column.to_arrow() if _library(column) == "polars" and "pyarrow" in sys.modules else column
    )
    if _library(array) != "pyarrow" or "string" not in str(array.type).partition("<")[0]:
        return None
    import numpy as np

    buffers = []
    for chunk in getattr(array, "chunks", [array]):
        if len(chunk):
            chunk = chunk.cast("large_string")
            chunk = chunk.fill_null("") if chunk.null_count else chunk
            _, offsets, characters = chunk.buffers()
            ends = np.frombuffer(offsets, np.int64, len(chunk) + 1, 8 * chunk.offset)
            buffers.append((ends, np.frombuffer(characters or b"", np.uint8)))
    return buffers


def convert(column: Any) -> tuple[list[Any], bool]:
    """A column for the core, and whether its cells were lists of tokens."""
    if not isinstance(column, list) and (buffers := _arrow_buffers(column)) is not None:
        return buffers, False
    cells = values(column)
    if all(type(value) is str for value in cells):
        return cells, False
    return [cell(value) for value in cells], any(map(is_tokens, cells))


def counts_as_texts(matrix: Any, vocabulary: Sequence[str]) -> list[str]:
    import numpy as np

    rows, words = matrix.tocsr(), np.array([cell([word]) for word in vocabulary], dtype=object)
    if rows.shape[1] != len(words):
        raise InputError(f"the matrix has {rows.shape[1]} columns but the vocabulary has {len(words)} words")
    if not np.all((rows.data >= 0) & (rows.data % 1 == 0)):
        raise InputError("the matrix must hold counts, which are whole and not negative; TF-IDF weights will not do")
    counts = rows.data.astype(np.int64)
    spans = zip(rows.indptr[:-1], rows.indptr[1:], strict=True)
    return [" ".join(np.repeat(words[rows.indices[start:end]], counts[start:end])) for start, end in spans]
