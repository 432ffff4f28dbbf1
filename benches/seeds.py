"""How much the topics depend on the seed."""

from __future__ import annotations

from itertools import combinations
from pathlib import Path

import chronosage
import numpy as np
from lab import Lab, Record, name, show
from scipy.optimize import linear_sum_assignment

SEEDS = range(1, 5)
TOPICS = 30


def recurring(first: np.ndarray, second: np.ndarray) -> float:
    """The share of topics whose partner, one to one, has a cosine of 0.8."""
    left, right = (topics / np.linalg.norm(topics, axis=1, keepdims=True) for topics in (first, second))
    cosines = left @ right.T
    return float(np.mean(cosines[linear_sum_assignment(-cosines)] >= 0.8))


def recurrence(lab: Lab) -> None:
    def row(corpus: Path, runs: int) -> Record:
        topics, seconds, coherence = [], [], []
        for seed in SEEDS:
            seconds.append(lab.fit(corpus, "-k", TOPICS, "--runs", runs, "--seed", seed).seconds)
            topics.append(chronosage.load(lab.model).components_)
            coherence += [float(own["value"]) for own in lab.table("evaluate") if own["metric"] == "npmi_mean"]
        split = lab.split(corpus)
        lab.fit_tokens(split / "train.tsv", "-k", TOPICS, "--runs", runs)
        return {
            "Corpus": name(corpus),
            "Runs": runs,
            "Recur": float(np.mean([recurring(*pair) for pair in combinations(topics, 2)])),
            "Time": float(np.median(seconds)),
            "Perplexity": lab.perplexity(split),
            "NPMI": float(np.mean(coherence)),
        }

    corpora = [corpus for corpus in lab.dated() if name(corpus) in ("sotu", "wiki_current_events")]
    show(f"Topics under {len(SEEDS)} seeds, K={TOPICS}", (row(corpus, runs) for corpus in corpora for runs in (1, 5)))
