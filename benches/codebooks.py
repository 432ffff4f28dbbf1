"""Topics from a codebook, scored against labels that no fit sees.

The codebooks are in `keywords/`, beside the corpora.
"""

from __future__ import annotations

import csv
import json
import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

import numpy as np
from evidence import SUBJECTS, spans, with_subjects
from keywords import measure, read_keywords
from lab import Lab, Record, name, records, script, show, write_records

SEEDS = range(1, 4)
#: The peers are slow, so the larger corpora give only every nth row.
EVERY = {"wiki_current_events": 8, "labelled_nsf_directorates": 4}
PASSES = 12
LABELLED_ROWS = 300
MADE_UP_LISTS, MADE_UP_WORDS = 20, 6


def with_codebooks(lab: Lab) -> Iterator[tuple[Path, str, Path]]:
    """Each corpus and its column of subjects, with the codebook that names most of those."""
    for corpus in lab.corpora:
        field = next((field for field in SUBJECTS if field in next(records(corpus))), "")
        subjects = {row.get(field) for row in records(corpus)}
        for codebook in sorted(corpus.parent.glob("keywords/*.csv")):
            topics = read_keywords(codebook).keys()
            if 2 * len(topics & subjects) > len(topics):
                yield corpus, field, codebook


def folders(lab: Lab) -> Iterator[Path]:
    for corpus, field, codebook in with_codebooks(lab):
        folder = lab.work / "keywords" / name(corpus)
        if not (folder / "keywords.csv").exists():
            every = EVERY.get(name(corpus), 1)
            script("keywords.py", "tokens", corpus, codebook, folder, "--label", field, "--every", every)
        yield folder


def shares(lab: Lab) -> np.ndarray:
    """As `documents` lists them, so those under 1% are zero."""
    info = lab.info()
    table = np.zeros((info["documents"], info["topics"]))
    for line in lab.table("documents", "--top", info["topics"]):
        table[int(line["row"]) - 1, int(line["topic"])] = float(line["share"])
    return table


def fit(lab: Lab, texts: Path, *options: object) -> float:
    return lab.fit(texts, "--tokenized", "--model", "sage", "--threads", 1, *options).seconds


def score(lab: Lab, folder: Path, *options: object) -> Record:
    def one(seed: int) -> Record:
        seconds = fit(lab, folder / "texts.tsv", "--keywords", folder / "keywords.csv", "--seed", seed, *options)
        return measure(folder, shares(lab)) | {"s": seconds}

    runs = [one(seed) for seed in SEEDS]
    return {figure: mean(run[figure] for run in runs) for figure in ("auroc", "macro_f1", "s")}


def accuracy(lab: Lab) -> None:
    def rows() -> Iterator[Record]:
        for folder in folders(lab):
            row = {"corpus": folder.name} | score(lab, folder)
            row["s without keywords"] = fit(lab, folder / "texts.tsv", "-k", lab.info()["topics"])
            yield row | {"auroc, 4x the passes": score(lab, folder, "--sweeps", 4 * PASSES)["auroc"]}

    show("Keyword topics against labels, one thread, mean of three seeds", rows())


def peers(lab: Lab) -> None:
    def rows() -> Iterator[Record]:
        for folder in folders(lab):
            for peer in ("seededlda", "keyatm-fixed"):
                kept = folder / f"{peer}.json"
                if not kept.exists():
                    kept.write_text(json.dumps(script("keywords.py", "peer", folder, peer)))
                yield {"corpus": folder.name, "peer": peer} | json.loads(kept.read_text())

    show("topica's keyword models on the same tokens", rows())


def made_up(lab: Lab) -> None:
    def row(folder: Path) -> Record:
        real = read_keywords(folder / "keywords.csv")
        uses = Counter((folder / "texts.tsv").read_text().split())
        pool = sorted(word for word, count in uses.items() if count >= 20 and word.isalpha())
        codebook, flagged = lab.work / "made-up.csv", 0
        for seed in range(MADE_UP_LISTS):
            topics = real | {"made up": random.Random(seed).sample(pool, MADE_UP_WORDS)}
            with codebook.open("w", encoding="utf-8", newline="") as out:
                csv.writer(out).writerows([("topic", "keywords"), *((t, " ".join(own)) for t, own in topics.items())])
            fit(lab, folder / "texts.tsv", "--keywords", codebook)
            flagged += len(real) in lab.info()["unsupported"]
        wrongly = [list(real)[topic] for topic in lab.info()["unsupported"] if topic < len(real)]
        return {"corpus": folder.name, "flagged": f"{flagged} of {MADE_UP_LISTS}", "others flagged": ", ".join(wrongly)}

    show(f"A further topic of {MADE_UP_WORDS} random words", map(row, folders(lab)))


def guided(lab: Lab) -> None:
    def one(folder: Path, seed: int) -> Record:
        labels = json.loads((folder / "labels.json").read_text())
        texts = [line.split("\t")[1] for line in (folder / "texts.tsv").read_text().splitlines()[1:]]
        known = set(random.Random(seed).sample(range(len(texts)), LABELLED_ROWS))
        rows = ({"text": text, "code": labels[at] if at in known else ""} for at, text in enumerate(texts))
        path = write_records(lab.work / "guided.jsonl", rows)
        fit(lab, path, "--keywords", folder / "keywords.csv", "--label", "code", "--seed", seed)
        return measure(folder, shares(lab)) | {"stated accuracy": lab.info()["cross_validated_accuracy"]}

    rows = ({"corpus": folder.name} | spans([one(folder, seed) for seed in SEEDS]) for folder in folders(lab))
    show(f"With {LABELLED_ROWS} labelled rows as well", rows)


def swaps(lab: Lab) -> None:
    def rows() -> Iterator[Record]:
        graftable = list(with_subjects(lab))
        for corpus, field, codebook in (entry for entry in with_codebooks(lab) if entry[:2] in graftable):
            options = ("swaps", corpus, "--field", field, "--command", lab.command)
            runs = [script("graft.py", *options, "--seed", seed, "--", "--keywords", codebook) for seed in SEEDS]
            yield {"corpus": name(corpus)} | spans(runs)

    show("Words that give way to others, with keywords", rows())
