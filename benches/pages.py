"""Reports of real corpora: their size, how soon they can be used, and a walk through all their data."""

from __future__ import annotations

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import chronosage
import walk
from lab import Lab, Record, name, records, show
from playwright.sync_api import Page, sync_playwright

SEARCHES = 300


@contextmanager
def blank_page() -> Iterator[Page]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser.new_context(offline=True).new_page()


def report(lab: Lab, corpus: Path, topics: int) -> Path:
    lab.fit(corpus, "-k", topics, "--report", path := lab.work / "report.html")
    return path.resolve()


def sizes(lab: Lab) -> None:
    def row(corpus: Path, topics: int) -> Record:
        path = report(lab, corpus, topics)
        with blank_page() as page:
            start = time.perf_counter()
            page.goto(path.as_uri())
            page.locator(".topic-card h3 a").first.dispatch_event("click")
            page.wait_for_selector(".era")
            seconds = time.perf_counter() - start
        return {"corpus": name(corpus), "K": topics, "MB": path.stat().st_size / 1e6, "s to a topic": seconds}

    largest = max(lab.dated(), key=lambda corpus: sum(1 for _ in records(corpus)))
    speeches = [corpus for corpus in lab.dated() if name(corpus) == "sotu"]
    show("Reports with passages", [*(row(corpus, 30) for corpus in speeches), row(largest, 300)])


def walks(lab: Lab) -> None:
    def row(corpus: Path) -> Record:
        path = report(lab, corpus, 20)
        with blank_page() as page:
            page.goto(path.as_uri())
            return {"corpus": name(corpus)} | walk.walk(page, chronosage.load(lab.model), SEARCHES)

    show("Links followed and figures checked", map(row, lab.dated()))
