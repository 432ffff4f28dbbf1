"""Are the findings true of real text, with no option given?"""

from __future__ import annotations

import random
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

import graft
from lab import Lab, Record, name, records, script, show, write_records
from quality import SEEDS

#: The columns that have subjects which people assigned.
SUBJECTS = ("category", "label")
#: Fewer rows than this are too few to graft on.
LEAST_ROWS = 9000
#: Long texts give so many parts that this many of them are enough.
LONG_TEXT, FEW_ROWS = 1000, 3000
LABELLED_ROWS = 500


def spans(runs: list[Record]) -> Record:
    """Each figure's mean, with its least and its most."""
    figures = {figure: [run[figure] for run in runs if figure in run] for figure in runs[0]}
    return {figure: f"{mean(values):.3g} ({min(values):.3g}-{max(values):.3g})" for figure, values in figures.items()}


def with_subjects(lab: Lab) -> Iterator[tuple[Path, str]]:
    for corpus in lab.corpora:
        rows = list(records(corpus))
        if rows[0].get("date") and len(rows) >= LEAST_ROWS:
            yield from ((corpus, field) for field in SUBJECTS if field in rows[0])


def grafts(lab: Lab) -> None:
    def rows(scenario: str) -> Iterator[Record]:
        for corpus, field in with_subjects(lab):
            is_long = mean(len(row["text"]) for row in records(corpus)) > LONG_TEXT
            fewer = ["--rows", FEW_ROWS] if scenario == "parts" and is_long else []
            options = (scenario, corpus, "--field", field, "--command", lab.command, *fewer)
            yield {"corpus": name(corpus)} | spans([script("graft.py", *options, "--seed", seed) for seed in SEEDS])

    for scenario in graft.SCENARIOS:
        show(f"Grafted on real text: {scenario}", rows(scenario))


def score_nothing(lab: Lab, path: Path, *options: object) -> Record:
    lab.fit(path, *options)
    rows = [row for row in lab.table("trends") if row["share"]]
    shares = defaultdict(list)
    for row in rows:
        shares[row["topic"]].append(float(row["share"]))
    usual = {topic: mean(values) for topic, values in shares.items()}
    return {
        "changes": lab.info()["changes"],
        "period words": sum(len(row["words"].split()) for row in lab.table("periods")),
        "interval misses": mean(not float(row["low"]) <= usual[row["topic"]] <= float(row["high"]) for row in rows),
        "width": mean(float(row["high"]) - float(row["low"]) for row in rows),
    }


def speeches(lab: Lab) -> None:
    def shuffled(rows: list[Record], seed: int, *columns: str) -> Path:
        dates = {row["speech"]: row["date"] for row in rows}
        dealt = dict(zip(dates, random.Random(seed).sample(list(dates.values()), len(dates)), strict=True))
        kept = ({"date": dealt[row["speech"]]} | {column: row[column] for column in columns} for row in rows)
        return write_records(lab.work / "speeches.jsonl", kept)

    def table(rows: list[Record]) -> Iterator[Record]:
        for period in ("decade", "year"):
            for columns in (("text", "speech"), ("text",)):
                runs = [score_nothing(lab, shuffled(rows, seed, *columns), "--period", period) for seed in SEEDS]
                yield {"period": period, "speech column": "speech" in columns} | spans(runs)

    for corpus in (corpus for corpus in lab.dated() if "speech" in next(records(corpus))):
        show(f"{name(corpus)} with its dates shuffled between speeches", table(list(records(corpus))))
        true_dates = score_nothing(lab, corpus, "--period", "year", "--group", "speech")
        print(f"\nWith the true dates by year, intervals are {100 * true_dates['width']:.1f} points wide")


def labels(lab: Lab) -> None:
    def shares(rows: list[Record], *options: object) -> dict[tuple[str, str], dict[str, str]]:
        corpus = write_records(lab.work / "labels.jsonl", rows)
        lab.fit(corpus, "--model", "naive-bayes", "--label", "label", *options)
        return {(row["label"], row["period"]): row for row in lab.table("trends") if row["share"]}

    def score(rows: list[Record], seed: int, *options: object) -> Record:
        chosen = set(random.Random(seed).sample(range(len(rows)), LABELLED_ROWS))
        some = [row if at in chosen else row | {"label": ""} for at, row in enumerate(rows)]
        truth, found = shares(rows, *options), shares(some, *options)
        ends = {cell: (float(row["low"]), float(row["high"])) for cell, row in found.items()}
        held = (low <= float(truth[cell]["share"]) <= high for cell, (low, high) in ends.items())
        return {"held": mean(held), "width": mean(high - low for low, high in ends.values())}

    def table() -> Iterator[Record]:
        for corpus in lab.labelled():
            rows = [{column: row[column] for column in ("date", "text", "label")} for row in records(corpus)]
            for period in ("decade", "year") if rows[0]["date"] else ():
                runs = [score(rows, seed, "--period", period) for seed in SEEDS]
                yield {"corpus": name(corpus), "period": period} | spans(runs)

    show(f"With {LABELLED_ROWS} labels: intervals that hold the share given by all of them", table())
