"""Topic shares for a Spark frame."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as sql
from pyspark.sql.types import ArrayType, FloatType, StructField, StructType

from .. import _core
from .._estimators import TopicModel
from .._options import encode
from ..errors import InputError
from ._reading import Fields, as_texts, is_connect, survey_dates


def transform(
    model: TopicModel,
    frame: DataFrame,
    *,
    text: str | Sequence[str] | None = None,
    date: str | None = None,
    date_format: str | None = None,
    by: str | None = None,
    output: str = "topics",
) -> DataFrame:
    """Adds each row's topic shares as an array column, with zeros for a row that has no known word.

    The date column is checked at once; the shares are worked out when the result is used.
    """
    if output.lower() in map(str.lower, frame.columns):
        raise InputError(f"the frame already has a column {output!r}; choose another with output=")
    fields, topics = Fields(frame), model._model.topic_count()
    named = encode({"text": [text] if isinstance(text, str) else text, "date": date, "by": by})
    columns = model._model.find_columns(fields.sample(not (text and date)), named, False)
    words, dates = fields.text(columns), fields.column(columns.roles.get("date"))
    levels = fields.column(next(iter(columns.others.values()), None))
    chosen = {"date_format": date_format, "skip_bad_dates": model.skip_bad_dates, "by": "level"}
    if model.periods_:
        preparation = json.dumps({"period": model.info()["settings"]["period"]})
        like = encode(chosen | {"date_format": date_format or model.date_format})
        found = survey_dates(frame.select(sql.lit("").alias("text"), dates.alias("date")), like, preparation)
        chosen["date_format"] = _core.settle_dates([row[0] for row in found], like, preparation)
    reading, model_bytes = encode(chosen), _share(frame, model._model.to_bytes())

    def each_batch(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        core = _core.Model(model_bytes())
        for batch in batches:
            *kept, given, dated, level = batch.columns
            texts = as_texts(given, dated, reading, {"level": level})
            shares = np.frombuffer(core.transform(texts, (1, None, None, None)), np.float32)
            column = pa.ListArray.from_arrays(np.arange(0, len(shares) + 1, topics, dtype=np.int32), shares)
            yield pa.record_batch([*kept, column], names=[*batch.schema.names[:-3], "shares"])

    # Spark would take a dot in a column's name for a path.
    plain = frame.select("*", words, dates, levels).toDF(*(f"column{at}" for at in range(len(frame.columns) + 3)))
    schema = StructType([*plain.schema.fields[:-3], StructField("shares", ArrayType(FloatType()))])
    return plain.mapInArrow(each_batch, schema).toDF(*frame.columns, output)


def _share(frame: DataFrame, value: bytes) -> Callable[[], bytes]:
    """A way for executors to get a value. Spark frees a broadcast when no plan refers to it any more."""
    if is_connect(frame):
        return lambda: value
    shared = frame.sparkSession.sparkContext.broadcast(value)
    return lambda: shared.value
