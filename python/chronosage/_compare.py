"""Which model, and how many topics?"""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from . import _core
from ._display import Figure, frame, progress
from ._estimators import SAGE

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
    models: str | Sequence[str] = (),
    n_topics: int | Sequence[int] = (10, 20, 40),
    runs: int = 3,
    reference: Any = None,
    rank: str | None = None,
    **parameters: Any,
) -> Comparison:
    """Fits several models, numbers of topics and seeds, and scores them on text that was held back.

    `models` are named as in ["chronosage", "lda", "sage:paper"]. Other parameters are the estimators'.

    >>> texts = ["wheat harvest farm prices", "navy ships fleet sailors", "school pupils teachers books"] * 60
    >>> compare(texts, models=["lda"], n_topics=[1, 3, 6], runs=1).recommended_topics
    3
    """
    shared = SAGE(**parameters)
    given, has_tokens = shared._texts(texts, (dates, None, groups), is_fit=True)
    outside = None if reference is None else shared._texts(reference)[0]
    names = models.split(",") if isinstance(models, str) else list(models)
    counts = [n_topics] if isinstance(n_topics, int) else list(n_topics)
    contest = names, counts, runs, json.dumps(rank), shared._settings()
    with progress(shared.verbose) as shown:
        table, topics, helps, summary, svg = _core.compare(
            given, outside, shared._preparation(has_tokens), contest, shared._run(shown)
        )
    return Comparison(frame(table), topics, helps, "\n".join(summary), Figure(svg))
