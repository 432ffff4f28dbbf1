"""Which model, and how many topics?"""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from . import _core, _counts, _frames, _reading
from ._display import Figure, frame, progress
from ._estimators import SAGE
from ._options import encode

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Comparison:
    """What `compare` found."""

    #: model, topics, run, metric, value
    table: pd.DataFrame = field(repr=False)
    recommended_topics: int
    #: None if ChronoSAGE was not among the models.
    time_helps: bool | None
    #: None without `by`.
    levels_help: bool | None
    summary: str
    figure: Figure = field(repr=False)

    def _repr_html_(self) -> str:
        from html import escape

        return "".join(f"<p>{escape(line)}</p>" for line in self.summary.splitlines()) + self.figure._repr_svg_()


def compare(
    texts: Any,
    *,
    dates: Any = None,
    groups: Any = None,
    by: Any = None,
    models: str | Sequence[str] = (),
    n_topics: int | Sequence[int] | None = None,
    runs: int | None = None,
    reference: Any = None,
    rank: str | None = None,
    **parameters: Any,
) -> Comparison:
    """Fits several models, numbers of topics and seeds, and scores them on text that was held back.

    `models` are named as in ["chronosage", "lda", "sage:paper"]. By default there are three `runs` each of 10, 20 and
    40 topics. Other parameters are the estimators'.

    >>> texts = ["wheat harvest farm prices", "navy ships fleet sailors", "school pupils teachers books"] * 60
    >>> compare(texts, models=["lda"], n_topics=[1, 3, 6], runs=1).recommended_topics
    3
    """
    shared = SAGE(**parameters)
    words = _counts.column_numbers(texts)
    given = _reading.read(shared, texts, {"date": dates, "group": groups}, words=words, by=by)
    outside = (
        None if reference is None else _reading.read(_for_reference(shared, reference), reference, words=words).texts
    )
    names = models.split(",") if isinstance(models, str) else list(models)
    counts = list(n_topics) if isinstance(n_topics, Iterable) else None if n_topics is None else [n_topics]
    settings = json.loads(shared._settings())
    contest = encode({"models": names, "topics": counts, "runs": runs, "ranking": rank, "settings": settings})
    with progress(shared.verbose) as shown:
        preparation = shared._preparation(given.has_tokens, given.period_order)
        found, (read, is_notable) = _core.compare(given.texts, outside, preparation, contest, shared._run(shown))
    _reading.tell(read, is_notable, given.columns, shared.verbose)
    table, topics, time_helps, levels_help, summary, svg = found
    return Comparison(frame(table), topics, time_helps, levels_help, "\n".join(summary), Figure(svg))


def _for_reference(shared: SAGE, reference: Any) -> SAGE:
    """A reference need not have the columns of the texts. In a file the core looks for them by itself."""
    text = shared.text if _frames.header(reference) else None
    return SAGE(text=text, **{name: getattr(shared, name) for name in _reading.FILE_OPTIONS})
