"""A Spark frame's columns as the core takes them, and the survey of its dates."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as sql
from pyspark.sql.types import ArrayType, AtomicType, BinaryType, DataType, StringType, StructType

from .. import _columns, _core, _frames
from ..errors import InputError

#: Far more than there are days in recorded history's usual spans; a column with more does not hold dates.
MOST_DATES = 400_000
#: Far more spellings than a fit may have levels, so that the core refuses a column that has them all.
MOST_LEVELS = 100_000


class Fields:
    """A frame's columns, and by dotted paths the fields of its structs."""

    def __init__(self, frame: DataFrame) -> None:
        self.frame = frame
        self.fields = list(_fields(frame.schema, ()))

    def sample(self, is_needed: bool) -> _core._Sample:
        """The header and, if it is needed to choose the columns, the first rows."""
        names = [".".join(path) for path, _ in self.fields]
        judged = [at for at, (_, kind) in enumerate(self.fields[: _core.SAMPLE_COLUMNS]) if _can_be_text(kind)]
        if not is_needed or not judged:
            return names, [], False
        rows = self.frame.select(*map(self.column, judged)).limit(_core.SAMPLE_ROWS).collect()
        cells = {at: [_frames.sample_cell(row[place]) for row in rows] for place, at in enumerate(judged)}
        return names, [cells.get(at, []) for at in range(len(names))], len(rows) < _core.SAMPLE_ROWS

    def is_list(self, position: int) -> bool:
        return isinstance(self.fields[position][1], ArrayType)

    def column(self, position: int | None) -> Column:
        """As strings."""
        if position is None:
            return sql.lit(None).cast("string")
        found = sql.col(".".join("`" + name.replace("`", "``") + "`" for name in self.fields[position][0]))
        if self.is_list(position):
            return sql.array_join(sql.transform(found, lambda token: sql.regexp_replace(token, r"\s+", "_")), " ")
        return found.cast("string")

    def text(self, found: _core.Columns) -> Column:
        if found.shorter:
            versions = map(self.column, found.text + found.shorter)
            return sql.coalesce(*(sql.when(sql.trim(text) != "", text) for text in versions))
        return (
            self.column(found.text[0]) if len(found.text) == 1 else sql.concat_ws("\n", *map(self.column, found.text))
        )


def _fields(struct: StructType, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], DataType]]:
    for field in struct.fields:
        if isinstance(field.dataType, StructType):
            yield from _fields(field.dataType, (*path, field.name))
        else:
            yield (*path, field.name), field.dataType


def _can_be_text(kind: DataType) -> bool:
    if isinstance(kind, ArrayType):
        return isinstance(kind.elementType, StringType)
    return isinstance(kind, AtomicType) and not isinstance(kind, BinaryType)


def is_connect(frame: DataFrame) -> bool:
    """Whether the frame is one of Spark Connect, which has no broadcasts."""
    return type(frame).__module__.startswith("pyspark.sql.connect")


def as_texts(texts: Any, dates: Any, reading: str = "{}", others: Mapping[str, Any] | None = None) -> _core.Texts:
    roles = {"text": _columns.convert(texts), "date": _columns.convert(dates)}
    return _core.Texts(reading, [], None, roles, {name: _columns.convert(own) for name, own in (others or {}).items()})


def survey_levels(rows: DataFrame) -> list[tuple[str, int]]:
    """Each distinct level with its rows, the commonest first."""
    found = rows.where(sql.col("level").isNotNull()).groupBy("level").count()
    commonest = found.orderBy(sql.desc("count"), "level").limit(MOST_LEVELS).collect()
    return [(row["level"], row["count"]) for row in commonest]


def map_rows(
    frame: DataFrame, work: Callable[[Iterable[pa.RecordBatch]], Iterable[list[Any]]], **kinds: str
) -> DataFrame:
    """A frame with these columns, of the lists of rows that `work` gives for each partition's batches."""
    schema = pa.schema((name, pa.string() if kind == "string" else pa.int64()) for name, kind in kinds.items())

    def each_partition(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for rows in filter(None, work(batches)):
            yield pa.record_batch([list(column) for column in zip(*rows, strict=True)], schema=schema)

    return frame.mapInArrow(each_partition, ", ".join(f"{name} {kind}" for name, kind in kinds.items()))


def survey_dates(rows: DataFrame, reading: str, preparation: str) -> list[tuple[Any, ...]]:
    """Each distinct date, with its rows and tokens."""
    # A format that is wrong in itself should fail here, not on an executor.
    _core.settle_dates([], reading, preparation)

    def survey(batches: Iterable[pa.RecordBatch]) -> Iterator[list[tuple[str, int, int]]]:
        for batch in batches:
            yield _core.survey_dates(as_texts(batch["text"], batch["date"], reading), preparation)

    found = map_rows(rows, survey, date="string", rows="long", tokens="long")
    dates = sorted(map(tuple, found.groupBy("date").sum("rows", "tokens").limit(MOST_DATES + 1).collect()))
    if len(dates) > MOST_DATES:
        raise InputError(
            f"the date column has more than {MOST_DATES:,} distinct values, such as {dates[-1][0][:60]!r}; check date="
        )
    return dates
