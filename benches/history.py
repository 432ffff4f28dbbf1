"""Turning points beside a peer's, and stories checked against the raw text."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

from evidence import with_subjects
from lab import Lab, Record, name, records, script, show
from quality import SEEDS

#: The peer's default threshold, and two that find more.
MIXTURES = (0.9, 0.7, 0.5)
WORD = re.compile(r"\w+(?:[-'.&]\w+)*")
SPAN = re.compile(r"\((\d{4})s?(?:–(\d{4})s?)?\)")
QUOTED = re.compile(r"“(.+?)”")
#: What a sentence says of the words before these marks, and of those after them.
OPPOSITES = re.compile(r"away from|took the place of")
FALLS = ("shrank", "faded", "dwindled")


def turns(lab: Lab) -> None:
    def means(runs: list[Record]) -> Record:
        figures = ("turn_precision", "turn_recall", "s")
        return {figure: mean([run[figure] for run in runs if run[figure] is not None] or [0.0]) for figure in figures}

    def table() -> Iterator[Record]:
        for corpus, field in with_subjects(lab):
            runs = defaultdict(list)
            for seed in SEEDS:
                folder = lab.work / f"swaps-{name(corpus)}-{seed}"
                options = ("--field", field, "--command", lab.command, "--seed", seed, "--keep", folder)
                scores = script("graft.py", "swaps", corpus, *options)
                fit = lab.fit(folder / "corpus.jsonl", "--period", "year", "--threads", 1)
                runs["ours"].append(scores | {"s": fit.seconds + lab.run("eras", lab.model).seconds})
                for mixture, scores in script("rolling.py", folder, "--mixture", *MIXTURES).items():
                    runs[f"ttta, mixture {mixture}"].append(scores)
            yield from ({"corpus": name(corpus), "tool": tool} | means(own) for tool, own in runs.items())

    show("Turning points where words give way to others; one thread", table())


class RawCounts:
    """Words by year, counted with nothing of the product."""

    def __init__(self, corpus: Path) -> None:
        self.years: dict[int, Counter[str]] = defaultdict(Counter)
        for row in records(corpus):
            self.years[int(row["date"][:4])].update(WORD.findall(row["text"].lower().replace("’", "'")))

    def uses(self, word: str, years: range) -> int:
        return sum(self.years[year][word] for year in years)

    def rate(self, word: str, years: range) -> float:
        return self.uses(word, years) / sum(self.years[year].total() for year in years)


def check(row: dict[str, str], raw: RawCounts) -> Record:
    """Whether every named word moves as the sentence says, and how far any stated counts are from the raw ones."""
    length = 10 if row["period"].endswith("s") else 1
    before, after = (range(int(first), int(last or first) + length) for first, last in SPAN.findall(row["text"]))
    told, *opposed = OPPOSITES.split(row["text"].partition(" A shift in")[0].partition(" The topic is")[0])
    rises = dict.fromkeys(QUOTED.findall(told), row["kind"] not in FALLS)
    rises |= dict.fromkeys(QUOTED.findall("".join(opposed)), False)
    is_true = all((raw.rate(word, after) > raw.rate(word, before)) == is_rise for word, is_rise in rises.items())
    error = 0.0
    if stated := re.search(r"([\d,]+) uses?, then ([\d,]+)", row["text"]):
        counts = [int(count.replace(",", "")) for count in stated.groups()]
        seen = [sum(raw.uses(word, years) for word in rises) for years in (before, after)]
        error = max(abs(one - other) for one, other in zip(counts, seen, strict=True)) / max(seen)
    return {"is_true": is_true, "error": error}


def stories(lab: Lab) -> None:
    def row(corpus: Path) -> Record:
        raw, checks = RawCounts(corpus), []
        for seed in SEEDS[:3]:
            lab.fit(corpus, "--seed", seed)
            checks += [check(line, raw) | line for line in lab.table("story") if line["kind"] != "nothing"]
        return {
            "corpus": name(corpus),
            "sentences": len(checks),
            "borne out": sum(one["is_true"] for one in checks),
            "largest error of a count": max(one["error"] for one in checks),
            "not borne out": " ".join(one["text"] for one in checks if not one["is_true"]),
        }

    show("Stories against raw counts, three seeds", map(row, lab.dated()))
