"""One round of a fit: the model goes out, and sums come back in a fixed order."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import reduce
from itertools import groupby
from typing import Any

import pyarrow as pa
from pyspark import Broadcast
from pyspark.sql import DataFrame
from pyspark.sql import functions as sql

from .. import _core

#: How many sums one task adds up, and the driver.
FAN_IN = 8
DRIVER_FAN_IN = 2
#: The model goes out in about this many slices of periods, each with its own copy of the timeless part.
SLICES = 4
SUMS = "part int, sums binary"


@contextmanager
def broadcast(frame: DataFrame, value: bytes) -> Iterator[Broadcast[bytes]]:
    shared = frame.sparkSession.sparkContext.broadcast(value)
    try:
        yield shared
    finally:
        shared.destroy()


def _by_part(batches: Iterable[pa.RecordBatch], *names: str) -> Iterator[tuple[int, list[list[Any]]]]:
    """Each part's number and columns, from batches that are sorted by part."""
    rows = (
        row for batch in batches for row in zip(*(batch[name].to_pylist() for name in ("part", *names)), strict=True)
    )
    for part, own in groupby(rows, lambda row: row[0]):
        yield part, [list(column) for column in zip(*own, strict=True)][1:]


def _result(part: int, sums: bytes) -> pa.RecordBatch:
    return pa.record_batch({"part": pa.array([part], pa.int32()), "sums": pa.array([sums], pa.binary())})


def run_part(task: bytes, slots: list[int], groups: list[int | None], bags: list[bytes]) -> bytes:
    return _core.run_part(task, (slots, groups, bags))


def slices(slots: list[tuple[int, int]]) -> tuple[list[tuple[int, int]], list[int]]:
    """Joins neighbouring parts' ranges of slots. Also gives the range that holds each part."""
    ranges, numbers = [slots[0]], []
    for first, last in slots:
        if last > ranges[-1][1] and (last - ranges[-1][0]) * SLICES > slots[-1][1]:
            ranges.append((first, last))
        ranges[-1] = (ranges[-1][0], last)
        numbers.append(len(ranges) - 1)
    return ranges, numbers


def run(passages: DataFrame, slice_of_part: list[int], tasks: list[bytes]) -> bytes:
    """The sum over all parts. Its order depends on their numbers alone, so a retry cannot change it.

    `tasks` are by slice. Each is taken out of the list once it has been sent, to spare the driver's memory.
    """

    def add_up(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for part, (sums,) in _by_part(batches, "sums"):
            yield _result(part, reduce(_core.add_sums, sums))

    work, parts = run_part, len(slice_of_part)
    with ExitStack() as held:
        sent = [held.enter_context(broadcast(passages, tasks.pop(0))) for _ in range(len(tasks))]

        def solve(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            for part, columns in _by_part(batches, "slot", "unit", "bag"):
                yield _result(part, work(sent[slice_of_part[part]].value, *columns))

        sums = passages.mapInArrow(solve, SUMS)
        while parts > DRIVER_FAN_IN:
            parts = -(-parts // FAN_IN)
            merged = sums.select(
                sql.col("part").alias("earlier"), (sql.col("part") / FAN_IN).cast("int").alias("part"), "sums"
            )
            sums = (
                merged.repartitionById(parts, "part").sortWithinPartitions("part", "earlier").mapInArrow(add_up, SUMS)
            )
        return reduce(_core.add_sums, (bytes(row.sums) for row in sorted(sums.collect(), key=lambda row: row.part)))
