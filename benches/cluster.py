"""A fit on Spark, with two executors of one core, beside a local one."""

from __future__ import annotations

import atexit
import json
import os
import resource
import sys
import time
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from lab import Lab, Record, execute, name, show
from quality import score_model, score_planted
from speed import repeated, shortest, smallest


@cache
def session() -> Any:
    from pyspark.sql import SparkSession

    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    settings = {
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "2",
        "spark.executor.memory": "2g",
    }
    spark = SparkSession.builder.master("local-cluster[2,1,2048]").config(map=settings).getOrCreate()
    atexit.register(spark.stop)
    return spark


def fit(frame: Any, target: Path, **parameters: Any) -> float:
    import chronosage.spark

    start = time.perf_counter()
    chronosage.spark.fit(frame, n_topics=20, **parameters).save(target)
    return time.perf_counter() - start


def quality(lab: Lab) -> None:
    def rows() -> Iterator[Record]:
        for corpus in dict.fromkeys([smallest(lab.dated()), shortest(lab)]):
            split = lab.split(corpus)
            lab.fit_tokens(split / "train.tsv", "-k", 20)
            row, tokens = {"corpus": name(corpus), "local": lab.perplexity(split)}, lab.info()["tokens"]
            frame = session().read.csv(str(split / "train.tsv"), sep="\t", header=True)
            for label, sample in (("Spark", tokens), ("Spark, start on a fifth", tokens // 5)):
                fit(frame, lab.model, tokenized=True, period="label", sample_tokens=sample)
                row[label] = lab.perplexity(split)
            yield row

    show("Held-out perplexity, K=20", rows())
    folder = lab.planted(1)
    local = score_planted(lab, folder)
    fit(session().read.json(str(folder / "corpus.jsonl")), lab.model, period="year")
    show(
        "Planted changes",
        (
            {"figure": figure, "local": local[figure], "Spark": value}
            for figure, value in score_model(lab, folder).items()
        ),
    )


def growth(lab: Lab) -> None:
    def rows(corpus: Path) -> Iterator[Record]:
        for times in (1, 10):
            path = repeated(lab, corpus, times)
            for model in ("chronosage", "sage"):
                output = execute(sys.executable, __file__, path, lab.model, 5 * times, model).output
                options = ("--model", model, "--period", "year", "--iterations", 5, "--sweeps", 50)
                local = lab.fit(path, "-k", 20, "--min-docs", 5 * times, *options)
                row = {"model": model, "copies": times, "tokens": f"{lab.info()['tokens']:,}"}
                yield (
                    row
                    | json.loads(output.splitlines()[-1])
                    | {"local, s": local.seconds, "local, MB": local.megabytes}
                )
            path.unlink()

    corpus = shortest(lab)
    show(f"Ten times {name(corpus)}: K=20, 50 sweeps on 1M tokens, 5 iterations", rows(corpus))


def measure(path: str, target: str, min_docs: str, model: str) -> Record:
    """In a process of its own, whose peak memory is then that of the driver's Python side."""
    from chronosage.spark import _rounds

    run, rounds = _rounds.run, []

    def timed(passages: Any, slices: Any, tasks: list[bytes]) -> bytes:
        sent = [len(task) / 1e6 for task in tasks]
        start, sums = time.perf_counter(), run(passages, slices, tasks)
        rounds.append(
            {"a round, s": time.perf_counter() - start, "model out, MB": sum(sent), "sums back, MB": len(sums) / 1e6}
        )
        return sums

    _rounds.run = timed
    texts = session().read.schema("date string, text string").json(path)
    options = {"period": "year", "min_docs": int(min_docs), "iterations": 5, "sweeps": 50, "sample_tokens": 1_000_000}
    seconds = fit(texts, Path(target), model=model, **options)
    return {"Spark, s": seconds, "driver, MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024} | rounds[4]


if __name__ == "__main__":
    print(json.dumps(measure(*sys.argv[1:])))
