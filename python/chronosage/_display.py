"""What a person sees: data frames, progress, and pages and figures that show themselves in a notebook."""

from __future__ import annotations

import json
import sys
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from . import _core
from ._options import Path
from .errors import ReadingWarning

if TYPE_CHECKING:
    import pandas as pd


#: Seconds before progress first shows.
QUIET_START = 0.5


def frame(table: dict[str, list[Any]]) -> pd.DataFrame:
    import pandas as pd

    result = pd.DataFrame(table)
    # Empty in every row, these would have no type.
    for column in table.keys() & {"explained_by", "replaces", "replaced_by", "reference", "note", "name"}:
        result[column] = result[column].astype("str").where(result[column].notna())
    # A missing topic would turn its column into floats.
    return result.astype({column: "Int64" for column in ("topic", "other") if None in table.get(column, ())})


def warn_of(note: str) -> None:
    """The core calls this with each line that the command would print beside a result."""
    warnings.warn(note, ReadingWarning, stacklevel=3)


class Progress:
    """One line on standard error, written over again and again."""

    def __init__(self) -> None:
        self.start, self.line = time.monotonic(), ""

    def __call__(self, stage: str, done: int, total: int | None) -> None:
        if time.monotonic() - self.start >= QUIET_START:
            self.write(f"{stage} {done:,}/{total:,}" if total else f"{stage} {done:,}" if done else stage)

    def write(self, line: str) -> None:
        if line != self.line:
            print(f"\r{line.ljust(len(self.line))}", end="" if line else "\r", file=sys.stderr, flush=True)
        self.line = line


def is_watched(verbose: bool | None) -> bool:
    """As `verbose` says, or else on a terminal and in a notebook."""
    is_seen = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    return is_seen if verbose is None else verbose


@contextmanager
def progress(verbose: bool | None) -> Iterator[Progress | None]:
    shown = Progress() if is_watched(verbose) else None
    try:
        yield shown
    finally:
        if shown:
            shown.write("")


@dataclass(frozen=True)
class Figure:
    """A figure. It shows itself in a notebook."""

    svg: str = field(repr=False)

    def save(self, path: Path) -> None:
        """Writes a PDF or PNG file if the path ends so, and else SVG."""
        _core.save_text(json.dumps("figure"), path, self.svg)

    def _repr_svg_(self) -> str:
        # A dark notebook would hide dark text.
        return self.svg.replace("<svg ", "<svg style='background:white' ", 1)


@dataclass(frozen=True)
class Report:
    """The report. It shows itself in a notebook."""

    html: str = field(repr=False)

    def save(self, path: Path) -> None:
        """Writes an HTML file that needs no other."""
        _core.save_text(json.dumps("report"), path, self.html)

    def _repr_html_(self) -> str:
        from html import escape

        style = "width:100%;height:46rem;border:1px solid #ccc"
        attributes = f'title="Report" sandbox="allow-scripts allow-downloads" style="{style}"'
        return f'<iframe {attributes} srcdoc="{escape(self.html)}"></iframe>'
