"""Time and memory beside the peers: our whole process against a peer's fit alone, on one thread."""

from __future__ import annotations

import itertools
import random
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from lab import Lab, Record, execute, name, records, script, show, write_records

ONE = ("--threads", 1)
#: Tried in turn, until the sampler is as far as a peer.
SWEEPS = (20, 28, 40, 56, 80, 110, 140, 170, 200, 250, 320, 400)


def best_of(runs: int, work: Callable[[], object]) -> float:
    def timed() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return min(timed() for _ in range(runs))


def largest(corpora: list[Path]) -> Path:
    return max(corpora, key=lambda corpus: corpus.stat().st_size)


def smallest(corpora: list[Path]) -> Path:
    return min(corpora, key=lambda corpus: corpus.stat().st_size)


def shortest(lab: Lab) -> Path:
    """The dated corpus with the shortest texts."""
    return min(lab.dated(), key=lambda corpus: statistics.mean(len(row["text"]) for row in records(corpus)))


def repeated(lab: Lab, corpus: Path, times: int) -> Path:
    """Each row's words are shuffled, so that none is a copy. Uncompressed, so that unpacking is not timed."""
    draw = random.Random(1)

    def shuffled(row: Record) -> Record:
        words = row["text"].split()
        draw.shuffle(words)
        return {"date": row["date"], "text": " ".join(words)}

    rows = itertools.chain.from_iterable(records(corpus) for _ in range(times))
    return write_records(lab.work / f"times{times}.jsonl", map(shuffled, rows))


def sampler_rows(lab: Lab, corpus: Path) -> Iterator[Record]:
    split, names = lab.split(corpus), ("tomotopy-lda", "topica-sparse")
    options = (split / "train.tsv", "--tokenized", "--model", "lda", "--alpha", 0.1, "--beta", 0.01, *ONE)
    peers: dict[str, Record] = {}
    for topics in (20, 100, 300, 1000):
        # Only the peer that was faster with 300 topics goes on to 1000.
        running = names if topics <= 300 else [min(peers, key=lambda peer: peers[peer]["fit_wall_s"])]
        peers = {peer: lab.peer(peer, split, topics, 200) for peer in running}
        faster = min(peers.values(), key=lambda peer: peer["fit_wall_s"])
        for sweeps in SWEEPS:
            ours = lab.fit(*options, "-k", topics, "--sweeps", sweeps)
            if (lead := lab.info()["log_joint_per_token"] - faster["ll_joint"]) >= 0:
                break
        yield {
            "corpus": name(corpus),
            "K": topics,
            "our sweeps": sweeps,
            "ours, s": ours.seconds,
            **{f"{peer.partition('-')[0]}, s": peers.get(peer, {}).get("fit_wall_s") for peer in names},
            "ratio": faster["fit_wall_s"] / ours.seconds,
            "MB": ours.megabytes,
            "log joint, less the faster peer's": f"{lead:+.3f}",
        }


def sampler(lab: Lab) -> None:
    rows = (row for corpus in lab.dated() for row in sampler_rows(lab, corpus))
    show("LDA, to the likelihood that the faster peer has after 200 sweeps", rows)


def whole_fit(lab: Lab) -> None:
    def row(corpus: Path) -> Record:
        split = lab.split(corpus)
        one, two = (lab.fit_tokens(split / "train.tsv", "-k", 20, "--threads", threads) for threads in (1, 2))
        stm = lab.stm(split)
        times = {"ours, s": one.seconds, "STM, s": stm["fit_cpu_s"], "ratio": stm["fit_cpu_s"] / one.seconds}
        return (
            {"corpus": name(corpus)}
            | times
            | {
                "ours, MB": one.megabytes,
                "STM, MB": stm["peak_rss_mb"],
                "gain from two threads": one.seconds / two.seconds,
            }
        )

    show("A whole default fit, K=20", map(row, lab.dated()))


def many_topics(lab: Lab) -> None:
    """STM runs on the smallest corpus only. Its time is extrapolated from two iterations to as many as it needed with
    20 topics."""

    def row(corpus: Path) -> Record:
        split = lab.split(corpus)
        one, two = (lab.fit_tokens(split / "train.tsv", "-k", 100, "--threads", threads) for threads in (1, 2))
        stm, stm_memory = None, None
        if corpus == smallest(lab.dated()):
            first, second = (lab.peer("topica-stm", split, 100, count) for count in (1, 2))
            stm = first["fit_cpu_s"] + (second["fit_cpu_s"] - first["fit_cpu_s"]) * (lab.stm(split)["iterations"] - 1)
            stm_memory = second["peak_rss_mb"]
        return {
            "corpus": name(corpus),
            "ours, s": one.seconds,
            "ours, MB": one.megabytes,
            "perplexity": lab.perplexity(split),
            "gain from two threads": one.seconds / two.seconds,
            "STM, s": stm,
            "STM, MB": stm_memory,
            "ratio to STM": stm and stm / one.seconds,
        }

    show("A whole default fit, K=100", map(row, lab.dated()))


def fine_periods(lab: Lab) -> None:
    news = lab.news()

    def row(period: str) -> Record:
        run = lab.fit(news, "--period", period, *ONE)
        figures = {"s": run.seconds, "MB": run.megabytes, "model, MB": lab.model.stat().st_size / 1e6}
        return {"period": period, "periods": lab.info()["periods"]} | figures

    show(f"A default fit of {name(news)}, by period", map(row, ("year", "month", "week")))


def naive_bayes(lab: Lab) -> None:
    train = lab.split(corpus := shortest(lab)) / "train.tsv"
    few, more = (
        lab.fit(train, "--tokenized", "--model", "naive-bayes", "-k", 100, "--sweeps", sweeps, *ONE).seconds
        for sweeps in (2, 22)
    )
    first, later = (
        script("peer.py", "topica-gsdmm", train, "-k", 100, "--iterations", sweeps, "--beta", 0.1)["fit_wall_s"]
        for sweeps in (1, 3)
    )
    ours, theirs = (more - few) / 20, (later - first) / 2
    show(
        "Naive Bayes, K=100: one sweep",
        [{"corpus": name(corpus), "ours, s": ours, "topica, s": theirs, "ratio": theirs / ours}],
    )


def as_lines(lab: Lab, corpus: Path) -> Path:
    path = lab.work / "lines.txt"
    path.write_text("".join(" ".join(row["text"].split()) + "\n" for row in records(corpus)), encoding="utf-8")
    return path


def in_topica(code: str, *arguments: object) -> float:
    setup = "import os, sys, time; os.environ['RAYON_NUM_THREADS'] = '1'; import topica; start = time.perf_counter()"
    return float(
        execute(
            sys.executable, "-c", f"{setup}; {code}; print(time.perf_counter() - start)", *arguments
        ).output.split()[-1]
    )


def reading(lab: Lab) -> None:
    lines = as_lines(lab, corpus := largest(lab.undated() or lab.dated()))
    megabytes, dry = lines.stat().st_size / 1e6, ("fit", lines, "--lines", "--model", "lda", "--dry-run", "--threads")
    one, two = (best_of(2, lambda threads=threads: lab.run(*dry, threads)) for threads in (1, 2))
    theirs = in_topica("topica.Corpus.from_text_file(sys.argv[1])", lines)
    speeds = {
        "one thread": megabytes / one,
        "two": megabytes / two,
        "topica": megabytes / theirs,
        "ratio": theirs / one,
    }
    show("Reading and tokenising, MB/s", [{"corpus": name(corpus)} | speeds])


def reference(lab: Lab) -> None:
    lines = as_lines(lab, corpus := largest(lab.undated() or lab.dated()))
    lab.fit(smallest(lab.dated()), "--model", "lda", "-k", 100, "--sweeps", 50)
    lists = [row["words"].split() for row in lab.table("evaluate", "--per-topic")]
    once, tenfold = (
        lab.run("evaluate", lab.model, "--lines", *ONE, *["--reference", lines] * times) for times in (1, 10)
    )
    theirs = in_topica(
        f"texts = topica.Corpus.from_text_file(sys.argv[1]); topica.coherence({lists!r}, texts, "
        "coherence_type='c_npmi', window_size=10**6)",
        lines,
    )
    figures = {
        "ours, s": once.seconds,
        "topica, s": theirs,
        "ratio": theirs / once.seconds,
        "MB": once.megabytes,
        "MB at ten times": tenfold.megabytes,
    }
    show("Reading a reference and scoring 100 topics", [{"reference": name(corpus)} | figures])


def growth(lab: Lab) -> None:
    def rows(corpus: Path) -> Iterator[Record]:
        for times in (1, 10):
            path = repeated(lab, corpus, times)
            options = ("-k", 20, "--sweeps", 20, "--iterations", 3, "--min-docs", 5 * times, "--period", "year")
            read, fit = lab.run("fit", path, *options, "--dry-run"), lab.fit(path, *options)
            foretold = read.output.partition("about ")[2].partition(" of")[0]
            yield {
                "copies": times,
                "reading, s": read.seconds,
                "reading, MB": read.megabytes,
                "fit, s": fit.seconds,
                "fit, MB": fit.megabytes,
                "foretold": foretold,
            }
            path.unlink()

    corpus = largest(lab.dated())
    show(f"Ten times {name(corpus)}: 20 sweeps and 3 iterations, all cores", rows(corpus))


def python(lab: Lab) -> None:
    import chronosage
    import pandas as pd

    corpus = smallest(lab.dated())
    frame, model = pd.DataFrame(records(corpus)), chronosage.ChronoSAGE(20, verbose=False)
    ours, command = (
        best_of(2, lambda: model.fit(frame["text"], dates=frame["date"])),
        best_of(2, lambda: lab.fit(corpus, "-k", 20)),
    )
    one = statistics.median(
        best_of(1, lambda: model.transform(["the tax on wheat and corn"], dates=["1990"])) for _ in range(500)
    )
    loading = float(
        execute(
            sys.executable,
            "-c",
            "import time; t = time.perf_counter(); import chronosage; print(time.perf_counter() - t)",
        ).output
    )
    small = write_records(lab.work / "small.jsonl", itertools.islice(records(shortest(lab)), 0, 20_000, 20))
    whole = best_of(3, lambda: lab.fit(small, "--report", lab.work / "small.html"))
    figures = {
        "fit from pandas, over the command's": ours / command,
        "transform one, ms": 1e3 * one,
        "import, ms": 1e3 * loading,
        "1,000 short texts to a report, s": whole,
    }
    show("Python, and small jobs", [figures])
