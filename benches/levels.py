"""Who says what: are the differences between levels real, and what do they cost?"""

from __future__ import annotations

import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

import numpy as np
from evidence import spans, with_subjects
from lab import Lab, Record, name, records, script, show, write_records
from quality import SEEDS, metrics

MANY_LEVELS = 200
#: In the last period, the part of its long words that one party has replaced.
DRIFT = 0.3


def having(lab: Lab, *columns: str) -> list[Path]:
    return [corpus for corpus in lab.corpora if set(columns) <= next(records(corpus)).keys()]


def excluding_zero(rows: list[dict[str, str]]) -> float:
    return mean([not float(row["low"]) <= 0 <= float(row["high"]) for row in rows if row["low"]] or [0])


def outlets(lab: Lab) -> None:
    def rows() -> Iterator[Record]:
        for corpus, field in with_subjects(lab):
            options = ("outlets", corpus, "--field", field, "--command", lab.command)
            runs = [script("graft.py", *options, "--seed", seed, "--", "--by", "outlet") for seed in SEEDS]
            yield {"corpus": name(corpus)} | spans(runs)

    show("Two outlets grafted on real text, with --by", rows())


def with_parties_shuffled(corpus: Path, seed: int) -> list[Record]:
    rows = list(records(corpus))
    parties = {row["speech"]: row["party"] for row in rows}
    dealt = dict(zip(parties, random.Random(seed).sample(list(parties.values()), len(parties)), strict=True))
    return [row | {"party": dealt[row["speech"]]} for row in rows]


def shuffled(lab: Lab) -> None:
    def score(corpus: Path, seed: int, period: str) -> Record:
        path = write_records(lab.work / "parties.jsonl", with_parties_shuffled(corpus, seed))
        lab.fit(path, "--by", "party", "--period", period)
        return {
            "differences": lab.info()["differences"],
            "effects off zero": excluding_zero(lab.table("effects", "--on", "party", "-q")),
            "distances off zero": excluding_zero(lab.table("distance")),
            "overall off zero": excluding_zero(lab.table("distance", "--overall")),
        }

    for corpus in having(lab, "party", "speech"):
        periods = ("decade", "5y", "year")
        rows = ({"period": period} | spans([score(corpus, seed, period) for seed in SEEDS]) for period in periods)
        show(f"{name(corpus)} with its parties shuffled between speeches", rows)


def drift(lab: Lab) -> None:
    def distances(corpus: Path, seed: int) -> Record:
        rows, draw = with_parties_shuffled(corpus, seed), random.Random(seed)
        first, last = rows[0]["year"], rows[-1]["year"]
        for row in (row for row in rows if row["party"] == "Republican"):
            chance = DRIFT * max(2 * (row["year"] - first) / (last - first) - 1, 0)
            words = row["text"].split()
            row["text"] = " ".join("zu" + w if len(w) > 5 and draw.random() < chance else w for w in words)
        lab.fit(write_records(lab.work / "drift.jsonl", rows), "--by", "party")
        found = lab.table("distance", "--overall", "--level", "Democratic", "--level", "Republican")
        parts = {"first half": found[: len(found) // 2], "last quarter": found[-len(found) // 4 :]}
        figures = {f"{part}: distance": mean(float(row["distance"]) for row in own) for part, own in parts.items()}
        return figures | {f"{part}: off zero": excluding_zero(own) for part, own in parts.items()}

    rows = (spans([distances(corpus, seed) for seed in SEEDS]) for corpus in having(lab, "party", "speech"))
    show("Shuffled parties, of which one drifts away in the second half", rows)


def sources(lab: Lab) -> None:
    def score(rows: list[Record], seed: int, *options: str) -> Record:
        held = set(random.Random(seed).sample(range(len(rows)), len(rows) // 10))
        train = [row for at, row in enumerate(rows) if at not in held]
        test = write_records(lab.work / "banks-test.jsonl", (rows[at] for at in sorted(held)))
        path = write_records(lab.work / "banks.jsonl", train)
        run = lab.fit(path, "--split", "-k", 25, "--seed", seed, *options)
        sizes: dict[str, Counter[str]] = defaultdict(Counter)
        for line in lab.table("documents", "--top", 25):
            row = train[int(line["row"]) - 1]
            sizes[line["topic"]][row["bank"]] += float(line["share"] or 0) * len(row["text"])
        owned = sum(2 * max(banks.values()) > banks.total() for banks in sizes.values())
        perplexity = metrics(lab, "--held-out", test)["perplexity"]
        return {"topics over half one bank": owned, "perplexity": perplexity, "seconds": run.seconds}

    for corpus in having(lab, "bank"):
        rows, fits = list(records(corpus)), ((), ("--by", "bank"))
        table = ({"options": " ".join(fit)} | spans([score(rows, seed, *fit) for seed in SEEDS]) for fit in fits)
        show(f"{name(corpus)} in passages, K=25", table)


def perplexity_by_level(lab: Lab, split: Path) -> float:
    arrays, tables = lab.model.with_suffix(".npz"), []
    for level in sorted(lab.info()["levels"], key=int):
        lab.run("export", lab.model, "--level", level, "-o", arrays)
        with np.load(arrays) as exported:
            tables.append(exported["phi"])
            vocabulary = exported["vocabulary"]
    np.savez(arrays, phi=np.stack(tables), vocabulary=vocabulary)
    perplexity = script("heldout.py", "score", split / "test.tsv", arrays)["perplexity"]
    arrays.unlink()
    return perplexity


def peer(lab: Lab) -> None:
    def rows(split: Path) -> Iterator[Record]:
        run = lab.fit_tokens(split / "train.tsv", "-k", 20, "--by", "level", "--threads", 1)
        yield {
            "model": "chronosage",
            "perplexity": perplexity_by_level(lab, split),
            "s": run.seconds,
            "MB": run.megabytes,
        }
        stm = lab.stm(split, peer="topica-stm-by")
        model = f"topica's STM, {stm['iterations']} iterations"
        yield {"model": model, "perplexity": stm["perplexity"], "s": stm["fit_cpu_s"], "MB": stm["peak_rss_mb"]}

    for corpus in having(lab, "party", "speech"):
        split = lab.work / f"{name(corpus)}-party"
        script("heldout.py", "split", corpus, split, "--period", "decade", "--by", "party")
        show(f"{name(corpus)} by decade and party, K=20, one thread", rows(split))


def many(lab: Lab) -> None:
    def rows() -> Iterator[Record]:
        for corpus in lab.dated():
            texts, draw = list(records(corpus)), random.Random(1)
            texts.sort(key=lambda row: row["date"])
            dealt = (
                {
                    "text": row["text"],
                    "date": str(1900 + 75 * at // len(texts)),
                    "source": f"s{draw.randrange(MANY_LEVELS)}",
                }
                for at, row in enumerate(texts)
            )
            path = write_records(lab.work / "many.jsonl", dealt)
            plain, by = (lab.fit(path, "--period", "year", *options) for options in ((), ("--by", "source")))
            figures = {"s": by.seconds, "times": by.seconds / plain.seconds, "MB": by.megabytes}
            yield {"corpus": name(corpus)} | figures | {"times the MB": by.megabytes / plain.megabytes}

    show(f"{MANY_LEVELS} random levels in 75 periods, against the same fit without them", rows())
