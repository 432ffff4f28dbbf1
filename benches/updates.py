"""`update`: how near it comes to a refit, whether it notices a new subject and nothing else, and how fast it is."""

from __future__ import annotations

import random
import shutil
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import graft
import numpy as np
from lab import Lab, Record, name, records, script, show, write_records

SEEDS = range(1, 11)
UPDATES = 20


def update(lab: Lab, *arguments: object) -> float:
    return lab.run("update", lab.model, *arguments, "-q", "-o", lab.model).seconds


def exported(lab: Lab) -> tuple[list[str], np.ndarray]:
    """The words, and periods x topics x words."""
    path = lab.model.with_suffix(".npz")
    lab.run("export", lab.model, "-o", path)
    with np.load(path) as arrays:
        found = list(arrays["vocabulary"]), arrays["phi"]
    path.unlink()
    return found


def write_table(path: Path, rows: list[tuple[int, str]]) -> Path:
    path.write_text("period\ttext\n" + "".join(f"{period}\t{text}\n" for period, text in rows), encoding="utf-8")
    return path


def read_table(path: Path) -> list[tuple[int, str]]:
    cells = (line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()[1:])
    return [(int(period), text) for period, text in cells]


def log_perplexity(lab: Lab, words: list[str], test: Path, periods: int) -> float:
    """On these words alone. A model's last period stands for any later ones."""
    own, phi = exported(lab)
    places = {word: place for place, word in enumerate(own)}
    phi = phi[np.minimum(np.arange(periods), len(phi) - 1)][:, :, [places[word] for word in words]]
    path = lab.work / "scored.npz"
    np.savez(path, vocabulary=words, phi=phi / phi.sum(axis=-1, keepdims=True))
    return float(np.log(script("heldout.py", "score", test, path)["perplexity"]))


def gap(lab: Lab) -> None:
    def row(corpus: Path) -> Record:
        split = lab.split(corpus)
        train = read_table(split / "train.tsv")
        periods = 1 + max(period for period, _ in train)
        first = round(0.8 * periods)
        lab.fit_tokens(write_table(lab.work / "old.tsv", [own for own in train if own[0] < first]))
        words = exported(lab)[0]
        known = set(words)
        later = [(period, text.split()) for period, text in read_table(split / "test.tsv") if period >= first]
        kept = [(period, [word for word in text if word in known]) for period, text in later]
        test = write_table(lab.work / "later.tsv", [(period, " ".join(text)) for period, text in kept if len(text) > 1])

        frozen = log_perplexity(lab, words, test, periods)
        for period in range(first, periods):
            update(lab, write_table(lab.work / "new.tsv", [own for own in train if own[0] == period]))
        updated, topics = log_perplexity(lab, words, test, periods), lab.info()["topics"]
        lab.fit_tokens(split / "train.tsv")
        refitted = log_perplexity(lab, words, test, periods)
        return {
            "Corpus": name(corpus),
            "Updates": periods - first,
            "Topics": topics,
            "Frozen": np.exp(frozen),
            "Updated": np.exp(updated),
            "Refitted": np.exp(refitted),
            "Gap closed": (frozen - updated) / (frozen - refitted),
        }

    show("Held-out perplexity in the last fifth of the time", map(row, lab.dated()))


def constancy(lab: Lab) -> None:
    def row(corpus: Path) -> Record:
        rows = sorted(records(corpus), key=lambda record: record["date"])
        cuts = np.linspace(0.6 * len(rows), len(rows), UPDATES + 1).astype(int)
        lab.fit(write_records(lab.work / "old.jsonl", rows[: cuts[0]]))
        before, trends = exported(lab)[1], lab.table("trends")
        for start, end in pairwise(cuts):
            update(lab, write_records(lab.work / "new.jsonl", rows[start:end]))
        periods, topics, words = before.shape
        after = exported(lab)[1][:periods, :topics]
        cosines = (
            (before * after[:, :, :words]).sum(-1) / np.linalg.norm(before, axis=-1) / np.linalg.norm(after, axis=-1)
        )
        now = {(own["topic"], own["period"]): own["share"] for own in lab.table("trends")}
        untouched = [own for own in trends if own["period"] != trends[-1]["period"]]
        return {
            "Corpus": name(corpus),
            "Topics": lab.info()["topics"],
            "Cosine of 0.8 in the last old period": float(np.mean(cosines[-1] >= 0.8)),
            "In every old period": float(np.mean(cosines.min(axis=0) >= 0.8)),
            "Least in the last": float(cosines[-1].min()),
            "Shares that moved": sum(now[own["topic"], own["period"]] != own["share"] for own in untouched),
        }

    show(f"Old topics after {UPDATES} updates", map(row, lab.dated()))


def with_subjects(lab: Lab, seed: int) -> Iterator[tuple[Path, list[Record]]]:
    """Distinct texts that have a subject, with random years."""
    for corpus in lab.corpora:
        field = {"wiki_current_events": "category", "labelled_nsf_directorates": "label"}.get(name(corpus))
        subjects = {record["text"]: record[field] for record in records(corpus) if field and record.get(field)}
        rng = random.Random(seed)
        rows = [
            {"text": text, "subject": own, "date": rng.randint(graft.FIRST, graft.LAST)}
            for text, own in subjects.items()
        ]
        if rows:
            yield corpus, rows


def write_texts(path: Path, rows: list[Record]) -> Path:
    return write_records(path, ({"text": row["text"], "date": row["date"]} for row in rows))


def held_back(lab: Lab) -> None:
    def trial(corpus: Path, rows: list[Record], seed: int) -> Record:
        subjects = sorted({row["subject"] for row in rows})
        subject = subjects[seed % len(subjects)]
        old = [row for row in rows if row["date"] < graft.LAST - 1 and row["subject"] != subject]
        new = [row for row in rows if row["date"] >= graft.LAST - 1]
        lab.fit(write_texts(lab.work / "old.jsonl", old), "--seed", seed)
        known = lab.info()["topics"]
        update(lab, write_texts(lab.work / "new.jsonl", new))
        lines = lab.table("documents", "--top", "1")
        own = Counter(
            (old + new)[int(line["row"]) - 1]["subject"] for line in lines if int(line["topic"] or 0) >= known
        )
        return {
            "Corpus": name(corpus),
            "Subject": subject,
            "New topics": lab.info()["topics"] - known,
            "Of their rows, the subject's": own[subject] / max(1, own.total()),
            "Of its rows, theirs": own[subject] / sum(row["subject"] == subject for row in new),
        }

    show("A subject held back", (trial(*own, seed) for seed in SEEDS for own in with_subjects(lab, seed)))


def calm(lab: Lab) -> None:
    def trial(corpus: Path, rows: list[Record], seed: int, scenario: str) -> Record:
        rng = random.Random(seed)
        first = graft.LAST - 4
        if scenario == "new words":
            for subject, words in graft.own_words(rows, 8).items():
                year, invented = rng.randint(first, graft.LAST), graft.invent(words, rng)
                for row in (row for row in rows if row["subject"] == subject and row["date"] >= year):
                    graft.reword(row, invented)
        else:
            getattr(graft, scenario)(rows, rng)
        lab.fit(write_texts(lab.work / "old.jsonl", [row for row in rows if row["date"] < first]), "--seed", seed)
        infos = [lab.info()]
        for year in range(first, graft.LAST + 1):
            update(lab, write_texts(lab.work / "new.jsonl", [row for row in rows if row["date"] == year]))
            infos.append(lab.info())
        return {
            "Corpus": name(corpus),
            "History": scenario,
            "Updates": len(infos) - 1,
            "New topics": infos[-1]["topics"] - infos[0]["topics"],
            "Most changes": max(info["changes"] for info in infos[1:]),
        }

    runs = [*((seed, "calm") for seed in SEEDS[:4]), (5, "copies"), (6, "parts"), (7, "new words"), (8, "new words")]
    show(
        "Nothing held back",
        (trial(*own, seed, scenario) for seed, scenario in runs for own in with_subjects(lab, seed)),
    )


def speed(lab: Lab) -> None:
    def row(corpus: Path) -> Record:
        rows = sorted(records(corpus), key=lambda record: record["date"])
        lengths = np.cumsum([len(record["text"]) for record in rows])
        cut = int(np.searchsorted(lengths, lengths[-1] / 1.05))
        old, new = write_records(lab.work / "old.jsonl", rows[:cut]), write_records(lab.work / "new.jsonl", rows[cut:])
        lab.fit(old)
        first, times, files = Path(shutil.copy(lab.model, lab.work / "first.model")), {}, set()
        for threads in (1, 2):
            shutil.copy(first, lab.model)
            seconds = update(lab, new, "--threads", threads)
            files.add(lab.model.read_bytes())
            refit = lab.fit(old, new, "--threads", threads).seconds
            times |= {f"Update, {threads}": seconds, f"Refit, {threads}": refit, f"Ratio, {threads}": seconds / refit}
        return {"Corpus": name(corpus), **times, "Same bytes": len(files) == 1}

    show("Adding 5% more text, by threads", map(row, lab.dated()))
