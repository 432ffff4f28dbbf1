"""A Spark frame's columns as the core takes them, and the survey of its dates."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as sql

from .. import _columns, _core
from .._parameters import encode
from ..errors import InputError

#: Far more than there are days in recorded history's usual spans; a column with more does not hold dates.
MOST_DATES = 400_000


def choose_columns(
    frame: DataFrame, chosen: dict[str, Any], require_dates: bool
) -> tuple[Column, Column, Column, bool]:
    """The text, date and group as strings, and whether the text came as lists of tokens."""
    texts, (date, _, group, _) = _core.find_columns(frame.columns, encode(chosen), require_dates)

    def is_list(position: int) -> bool:
        return frame.dtypes[position][1].startswith("array")

    def column(position: int | None) -> Column:
        if position is None:
            return sql.lit(None).cast("string")
        found = sql.col("`" + frame.columns[position].replace("`", "``") + "`")
        if is_list(position):
            return sql.array_join(sql.transform(found, lambda token: sql.regexp_replace(token, r"\s+", "_")), " ")
        return found.cast("string")

    text = column(texts[0]) if len(texts) == 1 else sql.concat_ws("\n", *map(column, texts))
    return text, column(date), column(group), any(map(is_list, texts))


def as_texts(texts: Any, dates: Any, reading: str = "{}") -> _core.Texts:
    return _core.Texts(reading, [], None, [_columns.convert(column)[0] for column in (texts, dates)])


def map_rows(frame: DataFrame, work: Callable[[pa.RecordBatch], Iterable[tuple[Any, ...]]], **kinds: str) -> DataFrame:
    """A frame with these columns, of the rows that `work` gives for each batch."""
    schema = pa.schema((name, pa.string() if kind == "string" else pa.int64()) for name, kind in kinds.items())

    def each_batch(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            if rows := list(work(batch)):
                yield pa.record_batch([list(column) for column in zip(*rows, strict=True)], schema=schema)

    return frame.mapInArrow(each_batch, ", ".join(f"{name} {kind}" for name, kind in kinds.items()))


def survey_dates(rows: DataFrame, reading: str, preparation: str) -> list[tuple[Any, ...]]:
    """Each distinct date, with its rows and tokens."""
    # A format that is wrong in itself should fail here, not on an executor.
    _core.settle_dates([], reading, preparation)

    def survey(batch: pa.RecordBatch) -> list[tuple[str, int, int]]:
        return _core.survey_dates(as_texts(batch["text"], batch["date"], reading), preparation)

    found = map_rows(rows, survey, date="string", rows="long", tokens="long")
    dates = sorted(map(tuple, found.groupBy("date").sum("rows", "tokens").limit(MOST_DATES + 1).collect()))
    if len(dates) > MOST_DATES:
        raise InputError(
            f"the date column has more than {MOST_DATES:,} distinct values, such as {dates[-1][0][:60]!r}; check date="
        )
    return dates
