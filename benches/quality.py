"""Is the default model better, and is the change that it reports real?"""

from __future__ import annotations

import random
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

import numpy as np
from lab import Lab, Record, name, records, script, show, write_records

SEEDS = range(1, 6)


def metrics(lab: Lab, *arguments: object) -> dict[str, float]:
    return {row["metric"]: float(row["value"] or "nan") for row in lab.table("evaluate", *arguments)}


def held_out(lab: Lab) -> None:
    def rows() -> Iterator[Record]:
        for corpus in lab.dated():
            split, row = lab.split(corpus), dict[str, object](corpus=name(corpus))
            for label, options in (("default", []), ("lda", ["--model", "lda"]), ("--paper", ["--paper"])):
                lab.fit_tokens(split / "train.tsv", "-k", 20, *options)
                row[label] = lab.perplexity(split)
            stm = lab.stm(split)
            yield row | {"STM": stm["perplexity"], "STM converged": stm.get("converged")}

    show("Held-out perplexity, K=20", rows())


def coherence(lab: Lab) -> None:
    def row(corpus: Path, model: str) -> Record:
        found = []
        for seed in SEEDS:
            lab.fit(corpus, "-k", 20, "--model", model, "--seed", seed)
            found.append(metrics(lab))
        means = {figure: mean(own[figure] for own in found) for figure in ("npmi_mean", "diversity")}
        return {"corpus": name(corpus), "model": model} | means

    rows = (row(corpus, model) for corpus in lab.dated() for model in ("chronosage", "lda"))
    show(f"Coherence, K=20, the mean of {len(SEEDS)} seeds", rows)


def score_planted(lab: Lab, folder: Path, *options: object) -> Record:
    lab.fit(folder / "corpus.jsonl", "-k", 20, "--period", "year", *options)
    return score_model(lab, folder)


def score_model(lab: Lab, folder: Path) -> Record:
    arguments: list[object] = []
    for table in ("topics", "timeline", "changes"):
        lab.run(table, lab.model, "-o", folder / f"{table}.csv")
        arguments += [f"--{table}", folder / f"{table}.csv"]
    dates = set(next(records(folder / "truth.json"))["trivial"])
    listed = {word for row in lab.table("periods") for word in row["words"].split()}
    return script("planted.py", "score", folder, *arguments) | {
        "dates_in_periods": len(dates & listed) / max(len(dates), 1)
    }


def planted(lab: Lab) -> None:
    runs = {
        "default": [score_planted(lab, lab.planted(seed)) for seed in SEEDS],
        "--paper": [score_planted(lab, lab.planted(seed), "--paper") for seed in SEEDS[:2]],
    }
    means = (
        {"figure": figure} | {label: mean(run[figure] for run in runs[label]) for label in runs}
        for figure in runs["default"][0]
    )
    show("Planted changes: mean of five seeds, and of two for --paper", means)
    flagged = [score_planted(lab, lab.planted(seed, "--no-change"))["changes_flagged"] for seed in SEEDS]
    print(f"\nChanges listed where none was planted, by seed: {flagged}")


def verdicts(lab: Lab) -> None:
    def row(*options: str) -> Record:
        corpus = lab.planted(1, *options) / "corpus.jsonl"
        found = lab.run(
            "compare", corpus, "--period", "year", "-k", "10,20,40,80", "--runs", 1, "-q", "-o", lab.work / "k.csv"
        )
        return {"planted": " ".join(options), "summary": " ".join(found.output.split())}

    show("What compare says of planted corpora", [row(), row("--no-change")])


def shuffle_dates(corpus: Path, target: Path, group: str | None) -> Path:
    rows = list(records(corpus))
    dates = {row[group] if group else index: row["date"] for index, row in enumerate(rows)}
    dealt = dict(zip(dates, random.Random(1).sample(list(dates.values()), len(dates)), strict=True))
    return write_records(
        target, (row | {"date": dealt[row[group] if group else index]} for index, row in enumerate(rows))
    )


def shuffled(lab: Lab) -> None:
    def shuffle_split(split: Path) -> Path:
        (folder := split / "shuffled").mkdir(exist_ok=True)
        tables = {
            part: (split / part).read_text(encoding="utf-8").splitlines()[1:] for part in ("train.tsv", "test.tsv")
        }
        periods = [line.partition("\t")[0] for line in tables["train.tsv"]]
        for part, lines in tables.items():
            dealt = random.Random(1).sample(periods, len(lines))
            rows = (period + "\t" + line.partition("\t")[2] for period, line in zip(dealt, lines, strict=True))
            (folder / part).write_text("\n".join(["period\ttext", *rows]) + "\n", encoding="utf-8")
        return folder

    def changes(path: Path, *options: object) -> int:
        lab.fit(path, "-k", 20, *options)
        return lab.info()["changes"]

    def rows() -> Iterator[Record]:
        for corpus in lab.dated():
            split, row = shuffle_split(lab.split(corpus)), dict[str, object]()
            for model in ("sage", "chronosage"):
                lab.fit_tokens(split / "train.tsv", "-k", 20, "--model", model)
                row[f"shuffled perplexity, {model}"] = f"{lab.perplexity(split):,.1f}"
            for group in [None, "speech"] if "speech" in next(records(corpus)) else [None]:
                options = ["--group", group] if group else []
                mixed = shuffle_dates(corpus, lab.work / "shuffled.jsonl", group)
                counts = {"changes": changes(corpus, *options), "shuffled": changes(mixed, *options)}
                yield {"corpus": " ".join([name(corpus), *options])} | counts | (dict.fromkeys(row) if group else row)

    show("Shuffled dates, K=20", rows())


def simulate_shares(path: Path, seed: int, per_period: int, per_group: int) -> np.ndarray:
    """Writes a corpus of five topics that share a third of their words, and returns their true shares by year."""
    rng, topics, years, own, common = np.random.default_rng(seed), 5, 12, 60, 100
    shares = np.exp(np.outer(np.linspace(-1, 1, years), rng.normal(0, 0.5, topics)))
    shares /= shares.sum(axis=1, keepdims=True)
    rows = []
    for year in range(years):
        for group in range(per_period // per_group):
            lean = rng.dirichlet(5 * shares[year]) + 1e-9 if per_group > 1 else shares[year]
            for _ in range(per_group):
                drawn = rng.choice(topics, 10 + rng.poisson(30), p=rng.dirichlet(lean))
                words = [
                    f"t{k}w{rng.integers(own)}" if rng.random() < 2 / 3 else f"c{rng.integers(common)}" for k in drawn
                ]
                rows.append({"date": str(2000 + year), "group": f"{year}-{group}", "text": " ".join(words)})
    write_records(path, rows)
    return shares


def coverage(lab: Lab) -> None:
    def covered(per_period: int, per_group: int) -> float:
        hits, corpus = [], lab.work / "shares.jsonl"
        for seed in range(10):
            shares = simulate_shares(corpus, seed, per_period, per_group)
            lab.fit(
                corpus, "-k", 5, "--tokenized", "--period", "year", *(["--group", "group"] if per_group > 1 else [])
            )
            true_topic = {
                row["topic"]: int(row["word"][1]) for row in lab.table("topics", "--top", 1, "--rank", "lift")
            }
            for row in lab.table("trends"):
                hits.append(
                    float(row["low"])
                    <= shares[int(row["period"]) - 2000, true_topic[row["topic"]]]
                    <= float(row["high"])
                )
        return float(np.mean(hits))

    designs = [(20, 1), (100, 1), (500, 1), (100, 10), (400, 20)]
    rows = ({"rows a period": rows, "rows a group": size, "coverage": covered(rows, size)} for rows, size in designs)
    show("Coverage of the 95% intervals of trends, 600 intervals each", rows)
