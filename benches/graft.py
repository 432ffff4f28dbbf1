#!/usr/bin/env python3
"""Graft a known history onto real text, run chronosage at its defaults, and score what it finds.

    graft.py SCENARIO CORPUS.jsonl.gz --field category [--command PATH] [--seed N] [--rows N]
             [--keep FOLDER] [-- FIT OPTIONS]

Distinct real texts get random years from 2001 to 2020, so that nothing changes. `--field` names a column of subjects
that people assigned; the fit never sees it. Then:
  calm     nothing more
  copies   one row in twenty is posted 2 to 10 times in its year; half of the copies get a prefix and lose their end
  parts    each text is cut into rows of thirty words, with a column that says which text a row came from
  births   two subjects start in 2011 and one ends in 2010; no subject's wording changes
  swaps    in every second subject, eight of its own words give way to new ones, in a year of its own
  outlets  two outlets, of which B grows from a tenth of the text to nine tenths. B has its own word for twenty common
           ones and for four of each subject, and covers one subject twice as much. Neither outlet ever changes

Prints one JSON line. Figures that need a table or column that the command lacks are left out.
"""

import argparse
import csv
import gzip
import io
import json
import random
import re
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

FIRST, LAST, MIDDLE = 2001, 2020, 2011
WORD = re.compile(r"(?<![\w'’.-])[^\W\d_]{4,}(?![\w'’-])")
SYLLABLES = [c + v for c in "bdfgklmnprstvz" for v in "aeiou"]
Row = dict[str, Any]


def vocabulary(rows: Iterable[Row]) -> Counter[str]:
    """In how many rows each content word occurs."""
    return Counter(w for row in rows for w in sorted(set(WORD.findall(row["text"].lower())) - ENGLISH_STOP_WORDS))


def own_words(rows: list[Row], count: int) -> dict[str, list[str]]:
    """For each subject, its commonest words among those that have 70% of their uses in it."""
    everywhere = vocabulary(rows)
    by_subject = {s: vocabulary(r for r in rows if r["subject"] == s) for s in sorted({r["subject"] for r in rows})}
    return {
        s: [w for w, n in seen.most_common() if n >= max(40, 0.7 * everywhere[w])][:count]
        for s, seen in by_subject.items()
    }


def invent(words: Iterable[str], rng: random.Random) -> dict[str, str]:
    return {word: "".join(rng.choices(SYLLABLES, k=4)) + "x" for word in words}


def reword(row: Row, new: dict[str, str]) -> None:
    row["text"] = WORD.sub(lambda found: new.get(found[0].lower(), found[0]), row["text"])


def calm(rows: list[Row], rng: random.Random) -> Row:
    return {}


def copies(rows: list[Row], rng: random.Random) -> Row:
    for row in rng.sample(rows, len(rows) // 20):
        words = row["text"].split()
        for _ in range(rng.randint(1, 9)):
            edited = f"RT @user{rng.randrange(5000)}: " + " ".join(words[: max(1, len(words) * 9 // 10)])
            rows.append({**row, "text": rng.choice([row["text"], edited])})
    rng.shuffle(rows)
    return {}


def parts(rows: list[Row], rng: random.Random) -> Row:
    texts = [(number, row, row["text"].split()) for number, row in enumerate(rows)]
    rows[:] = [
        {**row, "item": f"n{number}", "text": " ".join(words[at : at + 30])}
        for number, row, words in texts
        for at in range(0, len(words), 30)
    ]
    return {}


def births(rows: list[Row], rng: random.Random) -> Row:
    distinct = [subject for subject, words in own_words(rows, 10).items() if len(words) == 10]
    spans = dict(zip(rng.sample(distinct, 3), [(MIDDLE, LAST), (MIDDLE, LAST), (FIRST, MIDDLE - 1)], strict=True))
    for row in rows:
        row["date"] = rng.randint(*spans.get(row["subject"], (FIRST, LAST)))
    return {"spans": spans}


def swaps(rows: list[Row], rng: random.Random) -> Row:
    lists = [(subject, words) for subject, words in own_words(rows, 8).items() if len(words) == 8]
    chosen = {
        s: (rng.randint(FIRST + 4, LAST - 3), invent(w, rng)) for s, w in rng.sample(lists, (len(lists) + 1) // 2)
    }
    for row in rows:
        if row["subject"] in chosen and row["date"] >= chosen[row["subject"]][0]:
            reword(row, chosen[row["subject"]][1])
    return {"swaps": chosen}


def outlets(rows: list[Row], rng: random.Random) -> Row:
    slant = {subject: invent(words, rng) for subject, words in own_words(rows, 4).items()}
    taken = {word for new in slant.values() for word in new}
    style = invent(rng.sample([w for w, _ in vocabulary(rows).most_common(100) if w not in taken], 20), rng)
    favourite = rng.choice(sorted(slant))
    for row in rows:
        row["outlet"] = "B" if rng.random() < (2 / 3 if row["subject"] == favourite else 1 / 2) else "A"
        weights = [0.1 + 0.8 * step / (LAST - FIRST) for step in range(LAST - FIRST + 1)]
        row["date"] = rng.choices(range(FIRST, LAST + 1), weights if row["outlet"] == "B" else weights[::-1])[0]
        if row["outlet"] == "B":
            reword(row, style | slant[row["subject"]])
    return {"words": [style, *slant.values()], "favourite": favourite}


def mean(values: Iterable[float]) -> float | None:
    values = list(values)
    return round(sum(values) / len(values), 3) if values else None


class Fit:
    def __init__(self, command: str, model: Path, rows: list[Row]) -> None:
        self.command, self.model = command, model
        self.changes = [row for row in self.table("changes") if not row.get("explained_by")]
        self.eras: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for era in self.table("eras"):
            self.eras[era["topic"]].append((int(era["first"]), int(era["last"])))
        self.turns = [(topic, first) for topic, eras in self.eras.items() for first, _ in sorted(eras)[1:]]
        self.members: dict[str, list[Row]] = defaultdict(list)
        for line in self.table("documents", "--top", "1"):
            if line["topic"]:
                self.members[line["topic"]].append(rows[int(line["row"]) - 1])

    def table(self, name: str, *options: str) -> list[dict[str, str]]:
        done = subprocess.run(
            [self.command, name, self.model, "--format", "csv", *options], capture_output=True, text=True
        )
        return list(csv.DictReader(io.StringIO(done.stdout)))

    def part(self, topic: str, subjects: Iterable[str], span: tuple[int, int] = (FIRST, LAST)) -> float:
        """The share of a topic's rows in these years that have one of these subjects."""
        return mean(r["subject"] in subjects for r in self.members[topic] if span[0] <= r["date"] <= span[1]) or 0


def score_nothing(fit: Fit, truth: Row) -> Row:
    trends, shares = fit.table("trends"), defaultdict(list)
    for row in trends:
        shares[row["topic"]].append(float(row["share"]))
    usual = {topic: sum(values) / len(values) for topic, values in shares.items()}
    return {
        "period_words": sum(len(row["words"].split()) for row in fit.table("periods")),
        "interval_misses": mean(not float(row["low"]) <= usual[row["topic"]] <= float(row["high"]) for row in trends),
        "turns": len(fit.turns) if fit.eras else None,
        "story": sum(row["kind"] != "nothing" for row in fit.table("story")),
    }


def score_births(fit: Fit, truth: Row) -> Row:
    own = {t: span for s, span in truth["spans"].items() for t in list(fit.members) if fit.part(t, [s], span) >= 0.7}
    steady = [topic for topic in fit.eras if fit.part(topic, truth["spans"]) < 0.2]
    life = {topic: (min(eras)[0], max(eras)[1]) for topic, eras in fit.eras.items()}
    edges = {topic: [edge for first, last in eras for edge in (first, last + 1)] for topic, eras in fit.eras.items()}
    return {
        "own_topics": len(own),
        "changes_in_own_topics": sum(change["topic"] in own for change in fit.changes),
        "lives_dated": mean(any(abs(edge - MIDDLE) <= 1 for edge in edges[topic]) for topic in own if topic in edges),
        "false_lives": sum(life[topic] != (FIRST, LAST) for topic in steady) if life else None,
    }


def score_turns(turns: list[tuple[Any, int]], swaps: Row, part: Callable[[Any, str], float]) -> Row:
    """A turn is true within a year of a swap, in a topic of which that subject has a tenth."""
    is_true = {
        (subject, turn): abs(turn[1] - year) <= 1 and part(turn[0], subject) >= 0.1
        for subject, (year, _) in swaps.items()
        for turn in turns
    }
    return {
        "turn_precision": mean(any(is_true[subject, turn] for subject in swaps) for turn in turns),
        "turn_recall": mean(any(is_true[subject, turn] for turn in turns) for subject in swaps),
    }


def score_swaps(fit: Fit, truth: Row) -> Row:
    years = {word: year for year, new in truth["swaps"].values() for pair in new.items() for word in pair}
    found = [change for change in fit.changes if change["word"] in years]
    pairs = {pair for _, new in truth["swaps"].values() for pair in new.items()}
    paired = {(change["replaces"], change["word"]) for change in fit.changes if change.get("replaces")}
    return {
        "precision": mean(change["word"] in years for change in fit.changes),
        "recall": round(len({change["word"] for change in found}) / len(years), 3),
        "onset_within_1": mean(abs(int(c["onset"]) - years[c["word"]]) <= 1 for c in found if c.get("onset")),
        **score_turns(fit.turns, truth["swaps"], lambda topic, subject: fit.part(topic, [subject])),
        "pair_precision": mean(pair in pairs for pair in paired),
        "pair_recall": round(len(paired & pairs) / len(pairs), 3),
    }


def score_outlets(fit: Fit, truth: Row) -> Row:
    words = {word for new in truth["words"] for pair in new.items() for word in pair}
    listed = {row["word"] for row in fit.table("differences")}
    return {
        "one_outlet_topics": sum(
            not 0.25 < (mean(r["outlet"] == "B" for r in rows) or 0) < 0.75 for rows in fit.members.values()
        ),
        "differences_precision": mean(word in words for word in listed),
        "differences_recall": mean(word in listed for word in words) if listed else None,
    }


SCENARIOS = {
    "calm": (calm, score_nothing),
    "copies": (copies, score_nothing),
    "parts": (parts, score_nothing),
    "births": (births, score_births),
    "swaps": (swaps, score_swaps),
    "outlets": (outlets, score_outlets),
}


def read(args: argparse.Namespace, rng: random.Random) -> list[Row]:
    """Texts that share their last sixty letters count as one."""
    with gzip.open(args.corpus, "rt", encoding="utf-8") as lines:
        distinct = list({r["text"][-60:]: r for r in map(json.loads, lines) if r.get(args.field)}.values())
    chosen = rng.sample(distinct, min(args.rows, len(distinct)))
    return [{"date": rng.randint(FIRST, LAST), "text": r["text"], "subject": r[args.field]} for r in chosen]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scenario", choices=SCENARIOS)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("options", nargs="*", help="passed on to fit")
    parser.add_argument("--field", default="label")
    parser.add_argument("--command", default="chronosage")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rows", type=int, default=30_000)
    parser.add_argument("--keep", type=Path, help="leave the corpus, the truth and the model in this folder")
    args = parser.parse_intermixed_args()
    rng = random.Random(args.seed)
    rows, (graft, score) = read(args, rng), SCENARIOS[args.scenario]
    truth = graft(rows, rng)
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        shown = ({name: str(value) for name, value in row.items() if name != "subject"} for row in rows)
        (folder / "corpus.jsonl").write_text("".join(json.dumps(row) + "\n" for row in shown))
        (folder / "subjects.json").write_text(json.dumps([row["subject"] for row in rows]))
        (folder / "truth.json").write_text(json.dumps(truth))
        words = [
            args.command,
            "fit",
            folder / "corpus.jsonl",
            "-o",
            folder / "model",
            "--period",
            "year",
            *args.options,
        ]
        if (done := subprocess.run(words, capture_output=True, text=True)).returncode:
            raise SystemExit(done.stderr.strip())
        fit = Fit(args.command, folder / "model", rows)
        figures = {"changes": len(fit.changes), **score(fit, truth)}
    print(json.dumps({name: value for name, value in figures.items() if value is not None}))


if __name__ == "__main__":
    main()
