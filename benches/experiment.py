"""The paper's experiment: are SAGE's and ChronoSAGE's topics more coherent than LDA's?"""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from statistics import mean, stdev

from lab import HERE, Lab, Record, name, show

MODELS = ("lda:paper", "sage:paper", "chronosage:paper", "chronosage")
TOPICS = (100, 300)
RUNS = range(1, 6)
FIGURES = {
    "PMI, reference": "pmi_median",
    "pairs that meet": "pairs_met",
    "PMI, held back": "held_out_pmi_median",
    "common ranking: PMI, reference": "common_pmi_median",
    "common ranking: PMI, held back": "common_held_out_pmi_median",
    "perplexity": "perplexity",
}


def corpora(lab: Lab) -> list[Path]:
    """The bundled example is used only if there is nothing else."""
    return [corpus for corpus in lab.dated() if name(corpus) != "sotu"] or lab.dated()


def one_run(lab: Lab, corpus: Path, topics: int, seed: int) -> list[Record]:
    """Kept in the work folder, so that a stopped experiment goes on where it was."""
    kept = lab.work / f"experiment-{name(corpus)}-{topics}-{seed}.json"
    if not kept.exists():
        references = [part for reference in lab.undated() for part in ("--reference", reference)]
        options = ("--period", "year", "-k", topics, "--runs", 1, "--seed", seed, "--rank", "probability")
        lab.run("compare", corpus, "--models", ",".join(MODELS), *options, *references, "-q", "-o", kept)
    return json.loads(kept.read_text())


def summarise(values: list[float | None]) -> str:
    known = [value for value in values if value is not None]
    if len(known) < len(values):
        return f"none in {len(values) - len(known)} of {len(values)}"
    digits = 0 if mean(known) > 100 else 2
    return f"{mean(known):,.{digits}f} ± {stdev(known):.{digits}f}"


def coherence(lab: Lab) -> None:
    def rows(corpus: Path) -> Iterator[Record]:
        for topics in TOPICS:
            found = [row for seed in RUNS for row in one_run(lab, corpus, topics, seed)]
            for model in MODELS:
                yield {"K": topics, "model": model} | {
                    label: summarise(
                        [row["value"] for row in found if (row["model"], row["metric"]) == (model, metric)]
                    )
                    for label, metric in FIGURES.items()
                }

    for corpus in corpora(lab):
        show(f"{name(corpus)}: mean ± deviation of {len(RUNS)} runs", rows(corpus))


def period_words(lab: Lab) -> None:
    """The paper's Table 2."""
    news = lab.news()
    span = ("--period", "week", "--since", "2020-01-06", "--until", "2020-03-29")
    if news.parent.name == "examples" and news.is_relative_to(HERE.parent):
        return
    lab.fit(news, *span, "-k", 20, "--paper")
    published = {row["period"]: row["words"] for row in lab.table("periods", "--top", 6)}
    lab.fit(news, *span, "-k", 20)
    rows = lab.table("periods", "--top", 6)
    show(
        f"{name(news)} by week",
        ({"week": row["period"], "--paper": published[row["period"]], "default": row["words"]} for row in rows),
    )
