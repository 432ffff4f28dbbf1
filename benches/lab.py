"""What every suite shares: the corpora, the command, the peers, and tables in Markdown."""

from __future__ import annotations

import csv
import gzip
import io
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
Record = dict[str, Any]


@dataclass(frozen=True)
class Run:
    output: str
    seconds: float
    megabytes: float


def execute(*command: object) -> Run:
    """Runs a process to its end, and measures all of it."""
    # A child's peak memory starts from its parent's, so GNU time stands in between.
    with tempfile.NamedTemporaryFile("r") as peak:
        start = time.perf_counter()
        done = subprocess.run(
            ["time", "-f", "%M", "-o", peak.name, *map(str, command)], stdout=subprocess.PIPE, encoding="utf-8"
        )
        if done.returncode:
            raise SystemExit(f"failed: {command}")
        return Run(done.stdout, time.perf_counter() - start, int(peak.read()) / 1024)


def script(name: str, *arguments: object) -> Record:
    return json.loads(execute(sys.executable, HERE / name, *arguments).output or "{}")


def records(corpus: Path) -> Iterator[Record]:
    with gzip.open(corpus, "rt", encoding="utf-8") if corpus.suffix == ".gz" else corpus.open() as lines:
        yield from map(json.loads, lines)


def write_records(path: Path, rows: Iterable[Record]) -> Path:
    with path.open("w", encoding="utf-8") as out:
        out.writelines(json.dumps(row) + "\n" for row in rows)
    return path


def name(corpus: Path) -> str:
    return corpus.name.partition(".")[0]


def show(title: str, rows: Iterable[Record]) -> None:
    """Prints each row as soon as it is measured."""
    print(f"\n### {title}\n")
    for index, row in enumerate(rows):
        if index == 0:
            print("| " + " | ".join(row) + " |\n|" + "---|" * len(row))
        print("| " + " | ".join(map(cell, row.values())) + " |", flush=True)


def cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return "" if value is None else str(value)


@dataclass(frozen=True)
class Lab:
    command: Path
    corpora: Sequence[Path]
    work: Path
    #: Seconds that a slow peer may take.
    patience: float

    @property
    def model(self) -> Path:
        return self.work / f"{os.getpid()}.model"

    def dated(self) -> list[Path]:
        return [c for c in self.corpora if "label" not in (first := next(records(c))) and first.get("date")]

    def news(self) -> Path:
        """The corpus with the most distinct dates."""
        return max(self.dated(), key=lambda corpus: len({row["date"] for row in records(corpus)}))

    def labelled(self) -> list[Path]:
        return [corpus for corpus in self.corpora if "label" in next(records(corpus))]

    def undated(self) -> list[Path]:
        return [corpus for corpus in self.corpora if corpus not in self.dated() + self.labelled()]

    def run(self, *arguments: object) -> Run:
        return execute(self.command, *arguments)

    def fit(self, *arguments: object) -> Run:
        return self.run("fit", *arguments, "-q", "-o", self.model)

    def table(self, command: str, *arguments: object) -> list[dict[str, str]]:
        return list(csv.DictReader(io.StringIO(self.run(command, self.model, *arguments, "--format", "csv").output)))

    def info(self) -> Record:
        return json.loads(self.run("info", self.model, "--format", "json").output)

    def split(self, corpus: Path) -> Path:
        """A folder with train.tsv and test.tsv: by decade if the dates span a century, else by year."""
        folder = self.work / name(corpus)
        if not (folder / "test.tsv").exists():
            years = [int(record["date"][:4]) for record in records(corpus)]
            script(
                "heldout.py", "split", corpus, folder, "--period", "decade" if max(years) - min(years) > 100 else "year"
            )
        return folder

    def fit_tokens(self, train: Path, *arguments: object) -> Run:
        """Fits exactly the tokens and periods that the peers get."""
        return self.fit(train, "--tokenized", "--period", "label", *arguments)

    def perplexity(self, split: Path) -> float:
        arrays = self.model.with_suffix(".npz")
        self.run("export", self.model, "-o", arrays)
        try:
            return script("heldout.py", "score", split / "test.tsv", arrays)["perplexity"]
        finally:
            arrays.unlink()

    def planted(self, seed: int, *options: str) -> Path:
        folder = self.work / f"planted{seed}{''.join(options)}"
        if not (folder / "truth.json").exists():
            script("planted.py", "make", folder, "--seed", seed, *options)
        return folder

    def peer(self, peer: str, split: Path, topics: int, iterations: int) -> Record:
        """A peer's fit. The result is kept in the work folder."""
        kept = split / f"{peer}-{topics}-{iterations}.json"
        if not kept.exists():
            result = script("peer.py", peer, split / "train.tsv", "-k", topics, "--iterations", iterations)
            kept.write_text(json.dumps(result))
        return json.loads(kept.read_text())

    def stm(self, split: Path, topics: int = 20, peer: str = "topica-stm") -> Record:
        """topica's STM, to convergence or for about `patience` seconds. The result is kept in the work folder."""
        kept, arrays = split / f"stm{topics}.json", split / "stm.npz"
        if not kept.exists():
            arguments = (peer, split / "train.tsv", "-k", topics, "--iterations")
            one, two = (self.peer(peer, split, topics, count)["fit_cpu_s"] for count in (1, 2))
            allowed = max(2, 1 + round((self.patience - one) / max(two - one, one / 10)))
            result = script("peer.py", *arguments, allowed, "--save", arrays)
            kept.write_text(json.dumps(result | script("heldout.py", "score", split / "test.tsv", arrays)))
        return json.loads(kept.read_text())
