"""The estimators' parameters, and how they reach the core."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, fields
from typing import TYPE_CHECKING, Any, ClassVar, Self

from . import _columns, _core, _sklearn
from ._options import Path, encode, parameter_names
from .errors import SettingError

if TYPE_CHECKING:
    from ._display import Progress

#: Fewer texts than this are not worth starting threads for.
FEW_TEXTS = 64


def _codebook(given: Mapping[str, str | Iterable[str]] | Path | None) -> list[tuple[str, list[str]]]:
    """A lone string is a list as in a file."""
    if given is None or isinstance(given, str | os.PathLike):
        return [] if given is None else _core.read_keywords(given)
    if not isinstance(given, Mapping):
        raise SettingError("keywords must be {name: [keywords]}, or the path of a file")

    def listed(words: str | Iterable[str]) -> list[str]:
        entries = _core.split_keywords(words) if isinstance(words, str) else words
        ordered = sorted(entries) if isinstance(entries, set | frozenset) else entries
        return [str(entry).strip() for entry in ordered]

    return [(str(name), listed(words)) for name, words in given.items()]


@dataclass(eq=False, repr=False)
class Parameters:
    """The parameters of every estimator. They are the command's options, with the same defaults.

    Attributes:
        n_topics: The number of topics; by default 20, or fewer in a small corpus.
        period: "auto", "day", "week", "month", "quarter", "year", "decade", a span such as "5y", or "label".
        period_order: The labels from first to last, where neither they nor an ordered Categorical show it.
        since, until: Keep rows in this range of dates.
        language: Of the stop list and stemmer, or a list of several; by default it is identified.
        stem, phrases, split: Stem words, join collocations, cut long texts into passages of `passage_words`.
        tokenized: Split at white space and change nothing. Lists of tokens and count matrices imply it.
        stop_words: A list of words, a file, or "none".
        extra_stop_words: More words to leave out, as a list or a file.
        keywords: Topics of your own, as {name: [keywords]} or a file. They come first, and `n_topics` counts them.
        keep_copies: Count every copy of a text in the fit and as evidence.
        min_docs, max_words: Limits on the vocabulary.
        paper: Use the published prior, settings and rankings.
        sweeps, iterations: Run exactly this many.
        alpha, beta: Fix a Dirichlet prior.
        sampler: For Naive Bayes, "collapsed" or "uncollapsed".
        runs: Pool this many starts into one model, and give each topic its stability.
        no_documents: Keep no results by row.
        text, date, id, group, label: Columns of a file or data frame; the first four are found unasked, and
            `group="none"` makes each row its own source.
        by: The column whose levels, such as parties, differ in words and shares. `fit` also takes its values.
        date_format, skip_bad_dates, encoding, delimiter, no_quotes, lines, sheet, metadata: How to read files.
        random_state: The seed, or a NumPy generator to draw one from. It has a fixed default.
        n_jobs: Threads; by default all cores. They never change the result.
        max_memory: Refuse a fit that would need more gigabytes than this.
        checkpoint: A file to save the fit's state in, and to resume from.
        verbose: Show progress and the summary; by default on a terminal and in a notebook.
    """

    _kind: ClassVar[str] = ""

    n_topics: int | None = None
    _: KW_ONLY
    period: str = "auto"
    period_order: Sequence[Any] | None = None
    since: Any = None
    until: Any = None
    language: str | Sequence[str] | None = None
    stem: bool = False
    phrases: bool = False
    split: bool = False
    passage_words: int | None = None
    tokenized: bool = False
    stop_words: Path | Iterable[str] | None = None
    extra_stop_words: Path | Iterable[str] | None = None
    keywords: Mapping[str, str | Iterable[str]] | Path | None = None
    keep_copies: bool = False
    min_docs: int | None = None
    max_words: int | None = None
    paper: bool = False
    sweeps: int | None = None
    iterations: int | None = None
    alpha: float | None = None
    beta: float | None = None
    sampler: str | None = None
    runs: int | None = None
    no_documents: bool = False
    text: str | Sequence[str] | None = None
    date: str | None = None
    id: str | None = None
    group: str | None = None
    label: str | None = None
    by: str | None = None
    date_format: str | None = None
    skip_bad_dates: bool = False
    encoding: str | None = None
    delimiter: str | None = None
    no_quotes: bool = False
    lines: bool = False
    sheet: str | None = None
    metadata: Path | None = None
    random_state: Any = None
    n_jobs: int | None = None
    max_memory: float | None = None
    checkpoint: Path | None = None
    verbose: bool | None = None

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters by name."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **parameters: Any) -> Self:
        """Changes parameters for the next fit."""
        if unknown := parameters.keys() - self.get_params().keys():
            raise SettingError(f"{type(self).__name__} has no parameter {min(unknown)!r}")
        vars(self).update(parameters)
        return self

    def __repr__(self) -> str:
        given = (
            f"{field.name}={value!r}"
            for field in fields(self)
            if repr(value := getattr(self, field.name)) != repr(field.default)
        )
        return f"{type(self).__name__}({', '.join(given)})"

    def _chosen(self, group: str) -> dict[str, Any]:
        return {name: getattr(self, own) for name, own in parameter_names(group).items()}

    def _settings(self) -> str:
        return encode(self._chosen("settings") | {"model": self._kind, "seed": _sklearn.seed(self.random_state)})

    def _preparation(
        self, has_tokens: bool = False, period_order: Sequence[str] = ()
    ) -> tuple[str, Path | list[str] | None]:
        chosen = self._chosen("preparation") | {"tokenized": self.tokenized or has_tokens}
        chosen |= {name: _columns.cell(chosen[name]) or None for name in ("since", "until")}
        order = period_order if self.period_order is None else self.period_order
        chosen["period_order"] = order.split(",") if isinstance(order, str) else list(map(_columns.cell, order))
        if not isinstance(self.language, str | None):
            chosen["language"] = ",".join(self.language)
        extra = self.extra_stop_words
        if extra is not None:
            chosen["extra_stop_words"] = (
                _core.stop_words(extra) if isinstance(extra, str | os.PathLike) else list(extra)
            )
        chosen["keywords"] = _codebook(self.keywords)
        stops = self.stop_words
        return encode(chosen), stops if stops is None or isinstance(stops, str | os.PathLike) else list(stops)

    def _input(self) -> dict[str, Any]:
        return self._chosen("input") | {"text": [self.text] if isinstance(self.text, str) else self.text}

    def _run(self, progress: Progress | None, texts: _core.Texts | None = None, is_fit: bool = False) -> _core._Run:
        threads = self.n_jobs
        if threads is not None and threads < 0:
            threads = max((os.cpu_count() or 1) + 1 + threads, 1)
        if texts is not None and 0 < texts.rows() < FEW_TEXTS:
            threads = 1
        return (
            threads,
            (self.max_memory and int(self.max_memory * 1e9)) or None,
            self.checkpoint if is_fit else None,
            progress,
        )
