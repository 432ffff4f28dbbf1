"""On real Spark: two executors in processes of their own, on loopback."""

import copy
import json
import os
import shutil
import subprocess
import sys

import chronosage
import chronosage.spark
import numpy as np
import pandas as pd
import pytest
from chronosage.spark import _rounds
from pyspark.sql import SparkSession
from pyspark.sql import functions as sql
from support import outlets, require, story
from walk import report_parts

FRAME = story(900).assign(speech=lambda frame: frame.index // 5)
FRAME.loc[[3, 4], ["text", "date"]] = [[None, "1990"], ["wheat", None]]
OPTIONS = {"n_topics": 2, "period": "year", "iterations": 2, "group": "speech"}


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    require(shutil.which("java"), "Java")
    os.environ.update(
        SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable, SPARK_WORKER_DIR=str(tmp_path_factory.mktemp("work"))
    )
    builder = SparkSession.builder.master("local-cluster[2,1,1024]")
    settings = {"spark.ui.enabled": "false", "spark.driver.host": "127.0.0.1", "spark.sql.shuffle.partitions": "2"}
    session = builder.config(
        map=settings | {"spark.executorEnv.PYTHONPATH": os.environ.get("PYTHONPATH", "")}
    ).getOrCreate()
    yield session
    session.stop()


@pytest.fixture(scope="module")
def frame(spark):
    return spark.createDataFrame(FRAME)


@pytest.fixture(scope="module")
def fitted(frame):
    return chronosage.spark.fit(frame, sample_tokens=2500, **OPTIONS)


def test_a_fit_finds_what_a_local_one_does(fitted, spark):
    local = chronosage.ChronoSAGE(**OPTIONS).fit(FRAME)
    assert spark.sparkContext._jsc.sc().getExecutorMemoryStatus().size() == 3
    assert fitted.vocabulary_ == local.vocabulary_
    assert set(fitted.changes().word) == {"telegraph", "internet"}
    assert set(" ".join(fitted.story().words).split()) == {"telegraph", "internet"}
    pd.testing.assert_frame_equal(fitted.periods(), local.periods())
    pd.testing.assert_frame_equal(fitted.trends(), local.trends(), atol=0.002)
    assert fitted.score(FRAME) == pytest.approx(local.score(FRAME), abs=0.005)
    assert [fitted.info()[name] for name in ("documents", "empty_rows", "undated_rows", "groups")] == [900, 1, 1, 180]
    assert not spark.sparkContext._jsc.getPersistentRDDs()


def test_levels_reach_the_fit_and_the_transform(spark):
    rows = outlets()
    rows.loc[::50, "outlet"] = None
    frame, options = spark.createDataFrame(rows), {"n_topics": 3, "period": "year", "iterations": 2, "by": "outlet"}
    model = chronosage.spark.fit(frame, **options)
    assert set(model.differences().word) == set(chronosage.ChronoSAGE(**options).fit(rows).differences().word)
    assert model.info()["rows_without_level"] == 60
    assert (model.distance(overall=True).distance > 0).all()
    shares = chronosage.spark.transform(model, frame.limit(20)).toPandas()
    assert np.array_equal(np.stack(shares.topics), model.transform(shares.drop(columns="topics")))


def test_an_update_takes_only_periods_that_the_cluster_had_no_text_of(fitted):
    model = copy.copy(fitted)
    later = FRAME[-90:].assign(date="2000")
    assert model.update(later).periods().documents.tolist() == [*fitted.periods().documents, 90]
    assert model.update(later).news_[0].startswith("Nothing is new")
    with pytest.raises(chronosage.InputError, match="rows of 1999 were fitted on Spark"):
        model.update(FRAME[-5:])


def test_keywords_reach_the_fit(spark):
    rows = FRAME.dropna()
    options = OPTIONS | {"keywords": {"Wires": ["cable", "sig*", "message office"]}}
    model = chronosage.spark.fit(spark.createDataFrame(rows), **options)
    local = chronosage.ChronoSAGE(**options).fit(rows)
    pd.testing.assert_frame_equal(model.keyword_counts(top=1)[:3], local.keyword_counts(top=1)[:3], atol=0.01)
    pd.testing.assert_frame_equal(model.trends(), local.trends(), atol=0.005)


def test_results_by_row_point_to_transform_and_passages_are_inferred(fitted):
    with pytest.raises(chronosage.UnavailableError, match="transform"):
        fitted.documents()
    assert '"d897"' in json.dumps(report_parts(fitted.report(texts=FRAME[897:]).html))


def test_a_retried_task_and_another_partitioning_change_nothing(fitted, frame, tmp_path, monkeypatch):
    marker, run_part = str(tmp_path / "failed"), _rounds.run_part

    def fail_once(*arguments):
        if not os.path.exists(marker):
            os.mkdir(marker)
            raise RuntimeError("a planted failure")
        return run_part(*arguments)

    monkeypatch.setattr(_rounds, "run_part", fail_once)
    again = chronosage.spark.fit(frame.repartition(3), sample_tokens=2500, **OPTIONS)
    assert os.path.exists(marker)
    assert again.model_.to_bytes() == fitted.model_.to_bytes()


def test_a_round_that_fails_ends_the_fit_with_its_error(frame, spark, monkeypatch):
    def fail(*_):
        raise ZeroDivisionError

    monkeypatch.setattr(_rounds, "run", fail)
    with pytest.raises(ZeroDivisionError):
        chronosage.spark.fit(frame, sample_tokens=2500, **OPTIONS)
    assert not spark.sparkContext._jsc.getPersistentRDDs()


def test_stems_spellings_limits_and_counts_are_the_local_ones(spark):
    texts = [
        f"wheat{' farms farm farming'[: 6 + row % 3 * 5]} ship{'s' * (row % 4 > 0)} w{row % 9}x" for row in range(120)
    ]
    rows = pd.DataFrame({"text": texts, "date": [str(1990 + row % 6) for row in range(120)]})
    options = {"n_topics": 2, "iterations": 0, "stem": True, "max_words": 6, "passage_words": 3, "since": 1991}
    ours = chronosage.spark.fit(spark.createDataFrame(rows), model="sage", language="en", **options)
    local = chronosage.SAGE(language="en", **options).fit(rows)
    assert ours.vocabulary_ == local.vocabulary_
    assert ours.summary_ == local.summary_


def test_more_parts_change_only_the_rounding(fitted, frame, monkeypatch):
    monkeypatch.setattr(_rounds, "FAN_IN", 2)
    other = chronosage.spark.fit(frame, sample_tokens=2500, partitions=3, **OPTIONS)
    assert np.allclose(other.components_, fitted.components_, rtol=1e-3)
    pd.testing.assert_frame_equal(other.changes(), fitted.changes(), rtol=1e-3)


def test_transform_adds_the_local_shares(fitted, frame):
    rows = chronosage.spark.transform(fitted, frame, text="text", date="date").toPandas()
    assert list(rows) == [*FRAME, "topics"]
    assert np.array_equal(np.stack(rows.topics), fitted.transform(rows))


def test_transform_takes_dotted_names_and_nested_fields(fitted, frame):
    nested = frame.select(
        sql.col("id").alias("user.name"), sql.struct(sql.col("text").alias("story")).alias("post"), "date"
    )
    rows = chronosage.spark.transform(fitted, nested).toPandas()
    assert list(rows) == ["user.name", "post", "date", "topics"]
    assert np.array_equal(np.stack(rows.topics), fitted.transform(FRAME))


def test_spark_connect_transforms_and_says_that_it_cannot_fit(fitted, tmp_path):
    fitted.save(tmp_path / "m")
    code = """if True:
        import sys, chronosage.spark, pytest
        from pyspark.sql import SparkSession
        builder = SparkSession.builder.remote("local[1]").config("spark.connect.grpc.binding.address", "127.0.0.1")
        frame = builder.getOrCreate().createDataFrame([("wheat farm", "1991")], "text string, date string")
        model = chronosage.load(sys.argv[1])
        assert chronosage.spark.transform(model, frame).first().topics == model.transform(frame.toPandas())[0].tolist()
        with pytest.raises(chronosage.UnavailableError, match="Spark Connect"):
            chronosage.spark.fit(frame)
    """
    subprocess.run([sys.executable, "-c", code, tmp_path / "m"], check=True, timeout=300)


def test_bad_input_gets_the_local_errors(spark, frame):
    with pytest.raises(chronosage.InputError, match='no column "body"'):
        chronosage.spark.fit(frame, text="body")
    with pytest.raises(chronosage.SettingError, match="number of topics"):
        chronosage.spark.fit(frame, n_topics=0)
    with pytest.raises(chronosage.InputError, match='the date "soon" cannot be read'):
        chronosage.spark.fit(spark.createDataFrame([("war", "2001"), ("tax", "soon")], "text string, date string"))
