"""What more threads would give, as far as two cores can show it."""

from __future__ import annotations

import re
import subprocess
from pathlib import Path

from lab import Lab, Record, name, show
from speed import smallest

CORES = 16


def capture(*command: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True)


def fit(lab: Lab, corpus: Path, threads: int) -> list[object]:
    return [lab.command, "fit", corpus, "-k", 20, "--threads", threads, "-q", "-o", lab.model]


def instructions(lab: Lab) -> None:
    """Needs Valgrind. The count includes what idle threads do while they look for work."""
    corpus = smallest(lab.dated())

    def count(threads: int) -> int:
        counter = ("valgrind", "--tool=cachegrind", "--cache-sim=no", f"--cachegrind-out-file={lab.work}/counts")
        report = capture(*counter, *fit(lab, corpus, threads)).stderr
        return int(report.rpartition("refs:")[2].split()[0].replace(",", ""))

    counts = {threads: count(threads) for threads in (1, 8, 32)}
    rows = ({"threads": threads, "billions": own / 1e9, "ratio": own / counts[1]} for threads, own in counts.items())
    show(f"Instructions in a default fit of {name(corpus)}", rows)


def serial(lab: Lab) -> None:
    """Needs `perf`. A sample is parallel if its stack passes through rayon's iterators, joins or jobs. There are two
    threads, because with one the compiler can leave an iterator out of the stack."""

    def row(corpus: Path) -> Record:
        samples = lab.work / "perf.data"
        capture("perf", "record", "-q", "-F", 200, "--call-graph", "dwarf,65528", "-o", samples, *fit(lab, corpus, 2))
        stacks = capture("perf", "script", "-i", samples, "-F", "comm,ip,sym", "--no-inline").stdout.split("\n\n")
        stacks = [stack for stack in stacks if stack.strip() and not re.search("sched_yield|futex", stack)]
        alone = [stack for stack in stacks if not re.search("bridge|join_context|HeapJob|rayon::slice::sort", stack)]
        share = len(alone) / len(stacks)
        estimate = 1 / (share + (1 - share) / CORES)
        return {"corpus": name(corpus), "outside parallel regions": share, f"at most, on {CORES} cores": estimate}

    show("A default fit, K=20, without the waiting", map(row, lab.dated()))
