#!/usr/bin/env python3
"""ttta's topical changes on a folder that `graft.py swaps --keep` left, scored as our turning points are.

Its settings are its own defaults, with twenty topics, a chunk a year, and a warm-up that ends before the first swap.
Prints the figures for each `--mixture`, which is its threshold. Tokenising is not timed.
"""

import argparse
import json
import time
from collections import Counter
from pathlib import Path

import graft
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer
from ttta.methods.rolling_lda import RollingLDA
from ttta.methods.topical_changes import TopicalChanges

TOPICS, WARM_UP, LEAST_ROWS = 20, 2, 5


def read(folder: Path) -> pd.DataFrame:
    rows = pd.read_json(folder / "corpus.jsonl", lines=True, dtype=False)
    rows["subject"] = json.loads((folder / "subjects.json").read_text())
    tokens = rows.text.map(CountVectorizer(stop_words="english").build_analyzer())
    users = Counter(word for words in tokens for word in set(words))
    rows["text"] = [[word for word in words if users[word] >= LEAST_ROWS] for words in tokens]
    rows["date"] = pd.to_datetime(rows.date + "-07-01")
    return rows[rows.text.str.len() > 0].sort_values("date", kind="stable", ignore_index=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--mixture", type=float, nargs="+", default=[0.9])
    args = parser.parse_args()
    rows = read(args.folder)
    swaps = json.loads((args.folder / "truth.json").read_text())["swaps"]

    start = time.process_time()
    model = RollingLDA(TOPICS, how="YE", warmup=WARM_UP, verbose=0, seed=1)
    model.fit(rows)
    fitting = time.process_time() - start
    parts = pd.crosstab(model.get_document_topic_matrix().argmax(axis=1), rows.subject, normalize="index")

    def part(topic: int, subject: str) -> float:
        return parts[subject].get(topic, 0)

    scores = {}
    for mixture in args.mixture:
        start = time.process_time()
        found = TopicalChanges(model, mixture=mixture).word_impact()
        seconds = fitting + time.process_time() - start
        turns = [(topic, int(date[:4])) for topic, date in zip(found.Topic, found.Date, strict=True)]
        scores[mixture] = {"turns": len(turns), **graft.score_turns(turns, swaps, part), "s": seconds}
    print(json.dumps(scores))


if __name__ == "__main__":
    main()
