#!/usr/bin/env python3
"""Write a dated corpus of a given size: topics of Zipfian words, whose shares and words drift."""

import argparse
from pathlib import Path

import numpy as np
from planted import spell

TOPICS, TOPIC_WORDS, TOPICS_A_DOCUMENT = 200, 600, 4
DAYS = 20 * 365


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", type=Path)
    for size in ("documents", "words", "periods"):
        parser.add_argument(size, type=int)
    parser.add_argument("length", type=float, help="tokens in a document, on average")
    sizes, rng = parser.parse_args(), np.random.default_rng(1)

    def zipf(size: int, draws: int) -> np.ndarray:
        return np.minimum(5 * ((size / 5 + 1) ** rng.random(draws) - 1), size - 1).astype(int)

    # Later periods have more text, as in most archives.
    periods = np.sort(sizes.periods * rng.power(1.5, sizes.documents)).astype(int)
    lengths = 1 + rng.poisson(sizes.length - 1, sizes.documents)
    row, time = np.repeat(np.arange(sizes.documents), lengths), periods / sizes.periods
    mixes = zipf(TOPICS, sizes.documents * TOPICS_A_DOCUMENT).reshape(sizes.documents, -1)
    mixes = (mixes + (20 * time[:, None] * rng.random(mixes.shape)).astype(int)) % TOPICS
    topics = mixes[row, np.minimum(rng.geometric(0.5, len(row)), TOPICS_A_DOCUMENT) - 1]

    own, other = rng.integers(sizes.words, size=(2, TOPICS, TOPIC_WORDS))
    # One of a topic's words in ten gives way to another, at a time of its own.
    turns, ranks = 10 * rng.random(own.shape), zipf(TOPIC_WORDS, len(row))
    words = np.where(time[row] > turns[topics, ranks], other[topics, ranks], own[topics, ranks])
    words = np.where(rng.random(len(row)) < 0.3, zipf(sizes.words, len(row)), words)

    spellings = np.array([spell(word) for word in range(sizes.words)], object)
    dates = np.datetime64("2001-01-01") + periods * DAYS // sizes.periods
    with sizes.target.open("w", encoding="utf-8") as out:
        out.write("date\ttext\n")
        for date, tokens in zip(dates.astype(str), np.split(spellings[words], lengths.cumsum()[:-1]), strict=True):
            out.write(f"{date}\t{' '.join(tokens)}\n")


if __name__ == "__main__":
    main()
