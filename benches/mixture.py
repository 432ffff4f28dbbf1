"""Naive Bayes: clusters beside topica's, classes beside scikit-learn's, and how the two samplers mix."""

from __future__ import annotations

import random
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

import numpy as np
from lab import Lab, Record, name, records, show, write_records
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import normalized_mutual_info_score
from sklearn.naive_bayes import MultinomialNB

SEEDS = range(1, 6)
#: A corpus with more classes than this is for clustering. Twice as many round to a hundred or more.
FEW_CLASSES = 25


def labels(corpus: Path) -> list[str]:
    return [str(row["label"]) for row in records(corpus)]


def cluster_corpora(lab: Lab) -> Iterator[tuple[Path, int]]:
    """Each with an upper bound of about twice its number of classes."""
    for corpus in lab.labelled():
        if (classes := len(set(labels(corpus)))) > FEW_CLASSES:
            yield corpus, round(2 * classes + 1, -2)


def cluster(lab: Lab, corpus: Path, *options: object) -> float:
    lab.fit(corpus, "--model", "naive-bayes", "--tokenized", *options)
    return normalized_mutual_info_score(labels(corpus), [row["topic"] for row in lab.table("documents", "--top", 1)])


def clusters(lab: Lab) -> None:
    import topica

    def peer(corpus: Path, most: int, seed: int) -> float:
        model = topica.GSDMM(most, alpha=0.1, beta=0.1, seed=seed)
        model.fit([row["text"].split() for row in records(corpus)], iters=30, progress=False)
        return normalized_mutual_info_score(labels(corpus), np.argmax(model.doc_topic, axis=1))

    def rows() -> Iterator[Record]:
        for corpus, most in cluster_corpora(lab):
            ours = mean(cluster(lab, corpus, "-k", most, "--seed", seed) for seed in SEEDS)
            yield {
                "corpus": name(corpus),
                "K": most,
                "NMI": ours,
                "topica": mean(peer(corpus, most, seed) for seed in SEEDS),
            }

    show("Clusters, mean of five seeds", rows())


def mixing(lab: Lab) -> None:
    def rows() -> Iterator[Record]:
        for corpus, most in cluster_corpora(lab):
            for sampler in ("collapsed", "uncollapsed"):
                row: Record = {"corpus": name(corpus), "sampler": sampler}
                for sweeps in (1, 3, 10, 30, 100):
                    found = cluster(lab, corpus, "-k", most, "--sampler", sampler, "--sweeps", sweeps)
                    row[f"{sweeps} sweeps"] = f"{lab.info()['log_joint_per_token']:.3f} ({found:.2f})"
                yield row

    show("Log joint a token (and NMI) by sweeps", rows())


def classify(lab: Lab, corpus: Path, share: float, seed: int) -> Record:
    """Both get the same tokens and the same labelled rows."""
    truth, counter = np.array(labels(corpus)), CountVectorizer(stop_words="english", min_df=5)
    texts = [row["text"] for row in records(corpus)]
    counts, split = counter.fit_transform(texts), counter.build_analyzer()
    known = np.zeros(len(texts), bool)
    known[random.Random(seed).sample(range(len(texts)), round(share * len(texts)))] = True
    rows = (
        {
            "text": " ".join(word for word in split(text) if word in counter.vocabulary_),
            "class": label if is_known else "",
        }
        for text, label, is_known in zip(texts, truth, known, strict=True)
    )
    path = write_records(lab.work / "labelled.jsonl", rows)
    found = {"scikit-learn": MultinomialNB().fit(counts[known], truth[known]).predict(counts)}
    for label, options in (("--paper", ["--paper"]), ("default", [])):
        lab.fit(path, "--model", "naive-bayes", "--tokenized", "--label", "class", "--seed", seed, *options)
        found[label] = np.array([row["label"] for row in lab.table("documents", "--top", 1)])
    return {label: float((guess == truth)[~known].mean()) for label, guess in found.items()}


def classes(lab: Lab) -> None:
    def rows() -> Iterator[Record]:
        for corpus in (corpus for corpus in lab.labelled() if len(set(labels(corpus))) <= FEW_CLASSES):
            for share in (0.01, 0.05, 0.5):
                runs = [classify(lab, corpus, share, seed) for seed in SEEDS]
                means = {label: mean(run[label] for run in runs) for label in runs[0]}
                worst = min(run["default"] - run["scikit-learn"] for run in runs)
                yield {"corpus": name(corpus), "labelled": f"{share:.0%}"} | means | {"least lead": f"{worst:+.3f}"}

    show("Accuracy on the unlabelled rows, mean of five draws", rows())
