"""Generated corpora of the paper's sizes, and how time and memory grow."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from lab import Lab, Record, script, show

#: Documents, words, periods and tokens a document: the paper's Table 3.
SIZES = {
    "DBLP": (2_093_913, 10_694, 22, 5.2),
    "NSF": (128_181, 19_066, 13, 95.9),
    "TDT4": (96_246, 15_153, 18, 156.6),
}
AS_WRITTEN = ("--tokenized", "--period", "label")


def generated(lab: Lab, *size: float) -> Path:
    path = lab.work / f"generated-{'-'.join(map(str, size))}.tsv"
    if not path.exists():
        script("generate.py", path, *size)
    return path


def fit_sizes(lab: Lab, *options: str) -> Iterator[Record]:
    for label, size in SIZES.items():
        model = lab.work / f"{label}{''.join(options)}.model"
        run = lab.run("fit", generated(lab, *size), *AS_WRITTEN, "-k", 300, *options, "-q", "-o", model)
        yield {"size": label, "s": run.seconds, "MB": run.megabytes, "model, MB": model.stat().st_size / 1e6}


def sizes(lab: Lab) -> None:
    show("Default fits, K=300, all cores", fit_sizes(lab))
    model, target = lab.work / "DBLP.model", lab.work / "answer"
    word = lab.run("topics", model, "--format", "csv").output.splitlines()[1].split(",")[2]
    queries = [
        *[(table, model, "-o", f"{target}.csv") for table in ("topics", "timeline", "trends", "changes")],
        *[(table, model, "-o", f"{target}.csv") for table in ("eras", "story")],
        ("quotes", model, "--texts", generated(lab, *SIZES["DBLP"]), "-o", f"{target}.csv"),
        ("word", model, word, "-o", f"{target}.csv"),
        ("documents", model, "-o", f"{target}.csv"),
        ("infer", model, generated(lab, *SIZES["DBLP"]), "-o", f"{target}.csv"),
        ("export", model, "-o", f"{target}.npz"),
    ]
    runs = ((query[0], lab.run(*query)) for query in queries)
    show(
        "Queries at the size of DBLP", ({"command": name, "s": run.seconds, "MB": run.megabytes} for name, run in runs)
    )


def published_sizes(lab: Lab) -> None:
    show("--paper, K=300, all cores", fit_sizes(lab, "--paper"))


def growth(lab: Lab) -> None:
    def row(change: str, *size: float) -> Record:
        run = lab.fit(generated(lab, *size), *AS_WRITTEN, "-k", 20, "--sweeps", 50, "--iterations", 4, "--min-docs", 1)
        info = lab.info()
        shape = {name: f"{info[name]:,}" for name in ("documents", "words", "periods")}
        return {"change": change} | shape | {"s": run.seconds, "MB": run.megabytes}

    designs = [
        ("", 30_000, 3_000, 73, 30),
        ("documents", 300_000, 3_000, 73, 30),
        ("vocabulary", 30_000, 30_000, 73, 30),
        ("periods", 30_000, 3_000, 730, 30),
        ("periods again", 30_000, 3_000, 7_300, 30),
    ]
    show("Ten times one thing: K=20, 50 sweeps, 4 iterations, all cores", (row(*design) for design in designs))
