"""A fit, from the survey of the dates to the model."""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import groupby
from typing import Any

import pyarrow as pa
from pyspark import Broadcast
from pyspark.sql import Column, DataFrame, Row
from pyspark.sql import functions as sql

from .. import _core, _reading
from .._display import progress
from .._estimators import TopicModel, estimator_of
from .._options import encode
from ..errors import InputError, SettingError, UnavailableError
from . import _rounds
from ._reading import Fields, as_texts, is_connect, map_rows, survey_dates, survey_levels

#: The language and the phrases are learned from about this many tokens, in at most this many texts.
PIPELINE_TOKENS = 2_000_000
PIPELINE_TEXTS = 100_000
#: A part holds at most about this many tokens, which bounds a task's memory.
PART_TOKENS = 4_000_000
#: Fewer periods than this make too small a model to be worth more parts.
FEW_PERIODS = 50
#: The sample takes about this many passages of a period, however small its share.
LEAST_SAMPLED = 20
#: A task chooses among the words that it holds whenever it has this many more, which bounds its memory.
WORDS_HELD = 200_000
#: The columns of a word's use, and of a passage's size, in the core's order.
USE = {"key": "string", "spelling": "string", "tokens": "long", "documents": "long"}
SIZE = ("rows", "empty_rows", "passages", "tokens")


def fit(
    frame: DataFrame,
    *,
    model: str = "chronosage",
    sample_tokens: int = 3_000_000,
    partitions: int | None = None,
    **parameters: Any,
) -> TopicModel:
    """Fits `ChronoSAGE`, or with `model="sage"` `SAGE`, to a Spark frame. The texts stay on the cluster.

    Args:
        sample_tokens: The size of the sample on which the driver runs the Gibbs start.
        partitions: About how many tasks a round has; by default one for each core, and more in a large corpus.
        parameters: The estimator's, among them the columns `text`, `date`, `group` and `by`.

    Returns:
        An ordinary fitted estimator, without results by row: `transform` gives those.
    """
    estimator = estimator_of(model)(**parameters)
    if sample_tokens < 1 or (partitions is not None and partitions < 1):
        raise SettingError("sample_tokens and partitions must be at least 1")
    if is_connect(frame):
        raise UnavailableError(
            "a fit broadcasts its model, which Spark Connect cannot do; use a classic session, or fit a sample "
            "locally and apply it with chronosage.spark.transform"
        )
    fields = Fields(frame)
    found = _reading.find_columns(estimator, fields.sample(not (estimator.text and estimator.date)), False, None)
    reading = encode(estimator._input() | _reading.picked(found))
    preparation = estimator._preparation(any(map(fields.is_list, found.text)))
    settings = estimator._settings()
    _core.check_for_cluster(preparation, settings)
    date = fields.column(found.roles.get("date"))
    group = sql.nullif(sql.trim(fields.column(found.roles.get("group"))), sql.lit(""))
    level = fields.column(found.others.get(estimator.by or ""))
    rows = frame.select(fields.text(found), date, group, level).toDF("text", "date", "group", "level")
    with ExitStack() as held, progress(estimator.verbose) as shown:
        run, dates = estimator._run(shown), survey_dates(rows, reading, preparation[0])
        if not dates:
            raise InputError("the corpus is empty: the input has no data rows")
        count, tokens = (sum(date[at] for date in dates) for at in (1, 2))
        wanted = min(math.ceil(PIPELINE_TOKENS * count / max(tokens, 1)), PIPELINE_TEXTS)
        texts = [row.text or "" for row in rows.select("text").orderBy(sql.xxhash64("text")).limit(wanted).collect()]
        levels = survey_levels(rows) if estimator.by else []
        planner = _core.Planner((dates, levels), texts, reading, preparation, settings, run)
        del texts
        with _rounds.broadcast(rows, planner.task()) as task:
            driver = planner.with_words(_words(rows, task), run)

        encoded = _encode(rows, held.enter_context(_rounds.broadcast(rows, driver.task()))).persist()
        held.callback(encoded.unpersist)
        slots = sorted(encoded.groupBy("slot").agg(*(sql.sum(name).alias(name) for name in SIZE)).collect())
        part, held_slots = _parts(slots, partitions or frame.sparkSession.sparkContext.defaultParallelism)
        placed = encoded.select(part.cast("int").alias("part"), "slot", "unit", "bag")
        passages = (
            placed.repartitionById(len(held_slots), "part")
            .sortWithinPartitions("part", "slot", "unit", "bag")
            .persist()
        )
        held.callback(passages.unpersist)
        groups = rows.agg(sql.countDistinct("group")).collect()[0][0] if estimator.group else 0
        slices, slice_of_part = _rounds.slices(held_slots)

        def run_round(tasks: list[bytes]) -> bytes:
            sums = _rounds.run(passages, slice_of_part, tasks)
            # The first round has cached the passages in their parts.
            encoded.unpersist()
            return sums

        census = [tuple(slot) for slot in slots], groups
        fitted = driver.fit(census, _sample(encoded, slots, sample_tokens), (slices, run_round), run)
    estimator.summary_ = _reading.tell(*fitted.summary(), found, estimator.verbose)
    return estimator._adopt(fitted)


def _words(rows: DataFrame, task: Broadcast[bytes]) -> list[tuple[Any, ...]]:
    """The vocabulary's words. Each partition of them puts some forward, and one task chooses among those."""

    def count(batches: Iterable[pa.RecordBatch]) -> Iterator[list[_core._Use]]:
        for batch in batches:
            yield _core.count_words(task.value, as_texts(batch["text"], batch["date"]))

    def choose(batches: Iterable[pa.RecordBatch]) -> Iterator[list[_core._Use]]:
        uses = (use for batch in batches for use in zip(*(batch[name].to_pylist() for name in USE), strict=True))
        held: list[Any] = []
        most = WORDS_HELD
        for _, spellings in groupby(uses, lambda use: use[0]):
            held.extend(spellings)
            if len(held) >= most:
                held = _core.choose_words(task.value, held)
                most = len(held) + WORDS_HELD
        yield _core.choose_words(task.value, held)

    sums = map_rows(rows, count, **USE).groupBy("key", "spelling")
    by_spelling = sums.agg(sql.sum("tokens").alias("tokens"), sql.sum("documents").alias("documents"))
    # A word's spellings must reach the core together.
    put_forward = map_rows(by_spelling.repartition("key").sortWithinPartitions("key"), choose, **USE)
    return [tuple(row) for row in map_rows(put_forward.repartition(1), choose, **USE).collect()]


def _encode(rows: DataFrame, task: Broadcast[bytes]) -> DataFrame:
    """Passages. Those of a group or of one text share a `unit`; `lot` is a hash that stands in for chance."""

    def each_batch(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            texts = as_texts(batch["text"], batch["date"], others={"level": batch["level"]})
            sources, slots, is_cut, bags, *sizes = _core.encode(task.value, texts)
            taken = batch.select(["group", "own"]).take(pa.array(sources, pa.int64()))
            columns = {
                "slot": pa.array(slots, pa.int32()),
                "is_cut": pa.array(is_cut, pa.bool_()),
                "bag": pa.array(bags, pa.binary()),
                "group": taken["group"],
                "own": taken["own"],
            }
            columns |= {name: pa.array(size, pa.int64()) for name, size in zip(SIZE, sizes, strict=True)}
            yield pa.record_batch(columns)

    hashed = rows.select(
        "text",
        "date",
        "level",
        sql.when(sql.col("group").isNotNull(), sql.xxhash64("group")).alias("group"),
        sql.xxhash64("text").alias("own"),
    )
    sizes = ", ".join(f"{name} long" for name in SIZE)
    encoded = hashed.mapInArrow(each_batch, f"slot int, is_cut boolean, bag binary, group long, own long, {sizes}")
    unit = sql.coalesce("group", sql.when(sql.col("is_cut"), sql.col("own")))
    return encoded.select("slot", *SIZE, "bag", unit.alias("unit"), sql.xxhash64("own", "bag", "slot").alias("lot"))


def _by_slot(values: dict[int, Any]) -> Column:
    return sql.get(
        sql.lit([values.get(slot, type(values[min(values)])()) for slot in range(max(values) + 1)]), sql.col("slot")
    )


def _parts(slots: list[Row], cores: int) -> tuple[Column, list[tuple[int, int]]]:
    """Each passage's part, and each part's first and last slot. Small periods share a part; a large one is split."""
    total = sum(slot.tokens for slot in slots)
    wanted, before, spans = max(cores, math.ceil(total / PART_TOKENS)), 0.0, {}
    for slot in slots:
        spans[slot.slot] = (before, max(slot.tokens * wanted / total, _rounds.SLICES / max(len(slots), FEW_PERIODS)))
        before = sum(spans[slot.slot])
    parts = round(before)
    start, length = (_by_slot({slot: span[at] for slot, span in spans.items()}) for at in (0, 1))
    starts, ends = [span[0] for span in spans.values()], [sum(span) for span in spans.values()]
    held = [
        (slots[bisect_left(ends, part)].slot, slots[bisect_right(starts, end) - 1].slot)
        for part, end in enumerate([*range(1, parts), math.inf])
    ]
    return sql.least(sql.floor(start + length * _uniform(sql.coalesce("unit", "lot"))), sql.lit(parts - 1)), held


def _uniform(hashed: Column) -> Column:
    return sql.pmod(hashed, sql.lit(1 << 40)) / float(1 << 40)


def _sample(encoded: DataFrame, slots: list[Row], tokens: int) -> _core._Passages:
    """The same passages, in the same order, however the frame is partitioned."""
    share = tokens / sum(slot.tokens for slot in slots)
    chances = _by_slot({slot.slot: max(share, LEAST_SAMPLED / slot.passages) for slot in slots})
    drawn = (
        encoded.where((_uniform(sql.col("lot")) < chances) & (sql.length("bag") > 0))
        .select("slot", "lot", "unit", "bag")
        .toArrow()
        .sort_by([("lot", "ascending"), ("unit", "ascending")])
    )
    return drawn["slot"].to_pylist(), drawn["unit"].to_pylist(), drawn["bag"].to_pylist()
