"""Python's columns as the core takes them. Rows are matched by position, never by an index."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from typing import Any

from .errors import InputError


def library(value: object) -> str:
    return type(value).__module__.partition(".")[0]


def is_tokens(value: object) -> bool:
    return isinstance(value, list | tuple) or (library(value) == "numpy" and getattr(value, "ndim", 0) == 1)


def is_missing(value: Any) -> bool:
    if value is None or type(value).__name__ == "NAType":
        return True
    return not is_tokens(value) and bool(value != value)


def cell(value: Any) -> str:
    """A value as it would stand in a file; empty if it is missing."""
    if isinstance(value, str):
        return value
    if is_tokens(value):
        if any(map(is_tokens, value[:1])):
            raise InputError("a text must be a flat list of tokens, with no sentences or tags within it")
        return " ".join("_".join(str(token).split()) for token in value if not is_missing(token))
    if isinstance(value, bytes):
        return value.decode()
    if is_missing(value):
        return ""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def values(column: Any) -> list[Any]:
    if isinstance(column, str | bytes | Mapping) or not hasattr(column, "__iter__"):
        raise InputError(f"expected a column with a value for each row, not {type(column).__name__}")
    if library(column) == "numpy" and column.shape[1:] == (1,):
        column = column.ravel()
    kind = getattr(column, "dtype", None)
    if getattr(kind, "kind", "") == "M" and not hasattr(kind, "pyarrow_dtype"):
        import numpy as np

        # The day is the one on the clock where it was written.
        local = getattr(column, "dt", column).tz_localize(None) if library(column) == "pandas" else column
        moments = np.asarray(local)
        coarse = np.datetime_data(moments.dtype)[0] in ("Y", "M")
        return list(
            np.where(np.isnat(moments), "", moments.astype(moments.dtype if coarse else "M8[D]").astype(str)).tolist()
        )
    convert = next(
        (getattr(column, name) for name in ("to_pylist", "tolist", "to_list") if hasattr(column, name)), None
    )
    return list(convert() if convert else column)


def arrow_buffers(column: Any) -> list[tuple[Any, Any]] | None:
    """The offsets and characters of a column of strings that Arrow holds, which are read in place."""
    held = (
        getattr(getattr(column, "array", None), "__arrow_array__", None)
        if getattr(getattr(column, "dtype", None), "storage", "") == "pyarrow"
        else None
    )
    array = (
        held() if held else column.to_arrow() if library(column) == "polars" and "pyarrow" in sys.modules else column
    )
    if library(array) != "pyarrow" or "string" not in str(array.type).partition("<")[0]:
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


def convert(column: Any) -> list[Any]:
    """A column for the core."""
    buffers = arrow_buffers(column)
    return [cell(value) for value in values(column)] if buffers is None else buffers
