"""Runs benchmark suites and prints their tables in Markdown. Start it through `benches/run`."""

import argparse
import platform
import shutil
from pathlib import Path

import cluster
import codebooks
import evidence
import experiment
import history
import levels
import mixture
import pages
import quality
import scale
import seeds
import speed
import threads
import updates
from lab import HERE, Lab

SUITES = {
    "quality": [
        quality.held_out,
        quality.coherence,
        quality.planted,
        quality.verdicts,
        quality.shuffled,
        quality.coverage,
    ],
    "evidence": [evidence.grafts, evidence.speeches, evidence.labels],
    "history": [history.turns, history.stories],
    "levels": [levels.outlets, levels.shuffled, levels.drift, levels.sources, levels.peer, levels.many],
    "codebooks": [codebooks.accuracy, codebooks.peers, codebooks.made_up, codebooks.guided, codebooks.swaps],
    "updates": [updates.gap, updates.constancy, updates.held_back, updates.calm, updates.speed],
    "seeds": [seeds.recurrence],
    "pages": [pages.sizes, pages.walks],
    "mixture": [mixture.clusters, mixture.classes, mixture.mixing],
    "speed": [
        speed.sampler,
        speed.whole_fit,
        speed.many_topics,
        speed.fine_periods,
        speed.naive_bayes,
        speed.reading,
        speed.reference,
        speed.growth,
        speed.python,
    ],
    "scale": [scale.sizes, scale.published_sizes, scale.growth],
    "threads": [threads.instructions, threads.serial],
    "experiment": [experiment.coherence, experiment.period_words],
    "cluster": [cluster.quality, cluster.growth],
}


def main() -> None:
    tables = {f"{suite}.{table.__name__}": table for suite, own in SUITES.items() for table in own}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names", nargs="+", choices=[*SUITES, *tables], metavar="NAME", help=", ".join([*SUITES, *tables])
    )
    parser.add_argument("--corpora", type=Path, default=HERE.parent / "examples", help="a folder of *.jsonl.gz")
    parser.add_argument("--work", type=Path, default=HERE.parent / "target" / "benches" / "work")
    parser.add_argument("--patience", type=float, default=900, help="seconds that a slow peer may take")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    command = Path(shutil.which("chronosage") or "chronosage")
    lab = Lab(command, sorted(arguments.corpora.glob("*.jsonl.gz")), arguments.work, arguments.patience)
    cores = Path("/proc/cpuinfo").read_text()
    widest = next((flag for flag in ("avx512f", "avx2", "asimd") if flag in cores), "")
    print(cores.partition("model name")[2].partition("\n")[0].strip(": \t"), widest, platform.platform())
    for name, table in tables.items():
        if name in arguments.names or name.partition(".")[0] in arguments.names:
            table(lab)


if __name__ == "__main__":
    main()
