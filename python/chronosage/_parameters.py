"""The estimators' parameters, and how they and the texts reach the core."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, fields
from typing import TYPE_CHECKING, Any, ClassVar, Self

from . import _columns, _core
from .errors import InputError, SettingError

if TYPE_CHECKING:
    from ._display import Progress

Path = str | os.PathLike[str]

#: The core's name for each parameter, by the settings that it belongs to.
SETTINGS = {"n_topics": "topics", "random_state": "seed"} | {
    name: name for name in ("paper", "sweeps", "iterations", "alpha", "beta", "sampler", "no_documents")
}
PREPARATION = (
    "period",
    "since",
    "until",
    "language",
    "stem",
    "phrases",
    "split",
    "passage_words",
    "tokenized",
    "min_docs",
    "max_words",
)
INPUT = (
    "text",
    "date",
    "id",
    "group",
    "label",
    "date_format",
    "skip_bad_dates",
    "encoding",
    "delimiter",
    "no_quotes",
    "lines",
    "sheet",
)
#: Fewer texts than this are not worth starting threads for.
FEW_TEXTS = 64


def encode(settings: dict[str, Any]) -> str:
    def plain(value: Any) -> Any:
        return value.item() if hasattr(value, "item") else str(value)

    return json.dumps({name: value for name, value in settings.items() if value is not None}, default=plain)


@dataclass(eq=False, repr=False)
class Parameters:
    """The parameters of every estimator. They are the command's options, with the same defaults.

    Attributes:
        n_topics: The number of topics; by default 20, or fewer in a small corpus.
        period: "auto", "day", "week", "month", "quarter", "year", "decade", a span such as "5y", or "label".
        since, until: Keep rows in this range of dates.
        language: Of the stop list and stemmer; by default it is identified.
        stem, phrases, split: Stem words, join collocations, cut long texts into passages of `passage_words`.
        tokenized: Split at white space and change nothing. Lists of tokens and count matrices imply it.
        stop_words: A list of words, a file, or "none".
        min_docs, max_words: Limits on the vocabulary.
        paper: Use the published prior, settings and rankings.
        sweeps, iterations: Run exactly this many.
        alpha, beta: Fix a Dirichlet prior.
        sampler: For Naive Bayes, "collapsed" or "uncollapsed".
        no_documents: Keep no results by row.
        text, date, id, group, label: Columns of a file or data frame; the first three are found by name.
        date_format, skip_bad_dates, encoding, delimiter, no_quotes, lines, sheet, metadata: How to read files.
        random_state: The seed. It has a fixed default.
        n_jobs: Threads; by default all cores. They never change the result.
        max_memory: Refuse a fit that would need more gigabytes than this.
        checkpoint: A file to save the fit's state in, and to resume from.
        verbose: Show progress; by default on a terminal and in a notebook.
    """

    _kind: ClassVar[str] = ""

    n_topics: int | None = None
    _: KW_ONLY
    period: str = "auto"
    since: Any = None
    until: Any = None
    language: str | None = None
    stem: bool = False
    phrases: bool = False
    split: bool = False
    passage_words: int | None = None
    tokenized: bool = False
    stop_words: Path | Iterable[str] | None = None
    min_docs: int | None = None
    max_words: int | None = None
    paper: bool = False
    sweeps: int | None = None
    iterations: int | None = None
    alpha: float | None = None
    beta: float | None = None
    sampler: str | None = None
    no_documents: bool = False
    text: str | Sequence[str] | None = None
    date: str | None = None
    id: str | None = None
    group: str | None = None
    label: str | None = None
    date_format: str | None = None
    skip_bad_dates: bool = False
    encoding: str | None = None
    delimiter: str | None = None
    no_quotes: bool = False
    lines: bool = False
    sheet: str | None = None
    metadata: Path | None = None
    random_state: int | None = None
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

    def _settings(self) -> str:
        return encode({"model": self._kind} | {name: getattr(self, own) for own, name in SETTINGS.items()})

    def _preparation(self, has_tokens: bool = False) -> tuple[str, Path | list[str] | None]:
        chosen = {name: getattr(self, name) for name in PREPARATION} | {"tokenized": self.tokenized or has_tokens}
        chosen |= {name: _columns.cell(chosen[name]) or None for name in ("since", "until")}
        stops = self.stop_words
        return encode(chosen), stops if stops is None or isinstance(stops, str | os.PathLike) else list(stops)

    def _input(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in INPUT} | {
            "text": [self.text] if isinstance(self.text, str) else self.text
        }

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

    def _texts(
        self, source: Any, others: Sequence[Any] = (), *, is_fit: bool = False, words: Sequence[str] = ()
    ) -> tuple[_core.Texts, bool]:
        """The texts, and whether they came as tokens. `others` are their dates, ids, groups and labels.

        Texts that are not being fitted need not have every column that the parameters name.
        """
        chosen, others = self._input(), [*others, None, None, None, None][:4]
        paths = [source] if isinstance(source, str | os.PathLike) else source
        if (
            isinstance(paths, list | tuple)
            and paths
            and (paths is not source or all(isinstance(path, os.PathLike) for path in paths))
        ):
            if any(column is not None for column in others):
                raise InputError(
                    "a file has its own columns; name them with date=, id=, group= or label= (one text goes in a list)"
                )
            # The core falls back on the fitted columns by itself.
            own = chosen if is_fit else {name: chosen[name] for name in ("skip_bad_dates", "encoding", "no_quotes")}
            return _core.Texts(encode(own), paths, self.metadata, []), False
        if _columns.is_sparse(source):
            source, has_tokens = _columns.counts_as_texts(source, words), True
        else:
            source, others = self._from_table(source, others, is_fit)
            source, has_tokens = _columns.convert(source)
        columns = [source, *(None if column is None else _columns.convert(column)[0] for column in others)]
        return _core.Texts(
            encode(chosen if is_fit else {"skip_bad_dates": self.skip_bad_dates}), [], None, columns
        ), has_tokens

    def _from_table(self, table: Any, others: list[Any], is_fit: bool) -> tuple[Any, list[Any]]:
        if (names := _columns.header(table)) is None:
            return table, others
        chosen = self._input()
        if not is_fit:
            chosen |= {role: None for role in ("date", "id", "group", "label") if chosen[role] not in names}
        texts, positions = _core.find_columns(
            names, encode(chosen), is_fit and self._kind == "chronosage" and others[0] is None
        )
        found = (
            given if given is not None or at is None else _columns.column_at(table, at)
            for given, at in zip(others, positions, strict=True)
        )
        if len(texts) == 1:
            return _columns.column_at(table, texts[0]), list(found)
        parts = (map(_columns.cell, _columns.values(_columns.column_at(table, at))) for at in texts)
        return ["\n".join(row) for row in zip(*parts, strict=True)], list(found)
