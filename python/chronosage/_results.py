"""What a fitted estimator can tell: the command's tables and figures, and arrays."""

from __future__ import annotations

import datetime
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

from . import _columns, _core, _counts, _reading, _sklearn
from ._display import Figure, Report, frame, progress
from ._options import Path
from ._parameters import Parameters
from .errors import InputError, SettingError, UnavailableError

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from numpy.typing import NDArray

#: A period's label, a year or a date.
When = str | int | datetime.date


def selected(topic: int | None, top: int | None) -> tuple[int | None, int | None]:
    if min(topic or 0, top or 0) < 0:
        raise SettingError("topic and top cannot be negative")
    return topic, top


def span(since: When | None, until: When | None) -> tuple[str | None, str | None]:
    return None if since is None else str(since), None if until is None else str(until)


def floats(data: bytearray, columns: int) -> NDArray[np.float32]:
    import numpy as np

    return np.frombuffer(data, np.float32).reshape(-1, columns)


class Results(Parameters):
    """Tables are data frames with the command's columns. `topic` picks one topic; `top` limits each list.

    `level` picks the text of one level of the fit's `by`.
    """

    #: A count matrix's words, in the order of its columns.
    _matrix_words: Sequence[str] = ()
    #: What the fit read and what became of it, as the command prints it.
    summary_: list[str]

    @property
    def _model(self) -> _core.Model:
        if "model_" not in vars(self):
            raise _sklearn.not_fitted(f"this {type(self).__name__} is not fitted yet; call fit first")
        return self.model_

    def _adopt(self, model: _core.Model) -> Self:
        self.model_, self.n_topics_ = model, model.topic_count()
        return self

    def _words(self, vocabulary: _counts.Vocabulary | None) -> Sequence[str]:
        """Those of new counts."""
        return self._matrix_words if vocabulary is None else _counts.words_of(vocabulary)

    def _new_texts(
        self, texts: Any, vocabulary: _counts.Vocabulary | None = None, by: Any = None, **roles: Any
    ) -> _core.Texts:
        return _reading.read(self, texts, roles, words=self._words(vocabulary), model=self._model, by=by).texts

    def _of_level(self, level: Any) -> _core.Model:
        return self._model if level is None else self._model.level(_columns.cell(level), self._run(None))

    def _table(
        self,
        name: str,
        topic: int | None,
        top: int | None,
        words: Sequence[str] = (),
        since: When | None = None,
        until: When | None = None,
        level: Any = None,
    ) -> pd.DataFrame:
        return frame(self._of_level(level).table(name, selected(topic, top), words, span(since, until)))

    def story(
        self,
        topic: int | None = None,
        top: int | None = None,
        *,
        since: When | None = None,
        until: When | None = None,
        level: Any = None,
    ) -> pd.DataFrame:
        """What happened? The dozen findings that matter most, each as a sentence."""
        return self._table("story", topic, top, since=since, until=until, level=level)

    def eras(self, topic: int | None = None, top: int | None = None, *, level: Any = None) -> pd.DataFrame:
        """When did each topic live, and where did it turn?"""
        return self._table("eras", topic, top, level=level)

    def topics(
        self, topic: int | None = None, top: int | None = None, rank: str | None = None, *, level: Any = None
    ) -> pd.DataFrame:
        """What is each topic about? `rank` is "relevance", "probability", "frex", "lift" or "paper"."""
        return frame(self._of_level(level).topics(selected(topic, top), json.dumps(rank)))

    def keyword_counts(self, topic: int | None = None, top: int | None = None) -> pd.DataFrame:
        """How did the keywords fare, and which `top` others could be added? It is the command `keywords`."""
        return self._table("keywords", topic, top)

    def timeline(self, topic: int | None = None, top: int | None = None, *, level: Any = None) -> pd.DataFrame:
        """Which words mark a topic in each period?"""
        return self._table("timeline", topic, top, level=level)

    def periods(self, top: int | None = None, *, level: Any = None) -> pd.DataFrame:
        """What is in each period, and which words mark it in all topics?"""
        return self._table("periods", None, top, level=level)

    def changes(
        self,
        topic: int | None = None,
        top: int | None = None,
        *,
        since: When | None = None,
        until: When | None = None,
        level: Any = None,
    ) -> pd.DataFrame:
        """Which words really changed within a topic, and when? Strongest first. `since` and `until` go by the onset."""
        return self._table("changes", topic, top, since=since, until=until, level=level)

    def word(
        self, *words: str | Sequence[str], topic: int | None = None, top: int | None = None, level: Any = None
    ) -> pd.DataFrame:
        """How were these words used, by topic and period?"""
        listed = [word for given in words for word in ([given] if isinstance(given, str) else given)]
        return self._table("word", topic, top, listed, level=level)

    def documents(self, topic: int | None = None, top: int | None = None) -> pd.DataFrame:
        """Each fitted row's main topics, largest first."""
        return self._table("documents", topic, top)

    def quotes(
        self,
        texts: Any,
        *,
        dates: Any = None,
        ids: Any = None,
        topic: int | None = None,
        top: int | None = None,
        period: When | None = None,
        word: str | None = None,
        by: Any = None,
        level: Any = None,
    ) -> pd.DataFrame:
        """Which passages of the fitted `texts` and `dates` lie behind a topic, a period or a word?"""
        given = self._new_texts(texts, by=by, date=dates, id=ids)
        with progress(self.verbose) as shown:
            run = self._run(shown, given)
            return frame(self._of_level(level).quotes(given, word, selected(topic, top), span(period, period), run))

    def infer(
        self,
        texts: Any,
        *,
        dates: Any = None,
        ids: Any = None,
        topic: int | None = None,
        top: int | None = None,
        by: Any = None,
        vocabulary: _counts.Vocabulary | None = None,
    ) -> pd.DataFrame:
        """The table of `documents`, for new texts."""
        given = self._new_texts(texts, vocabulary, by, date=dates, id=ids)
        with progress(self.verbose) as shown:
            return frame(self._model.infer(given, selected(topic, top), self._run(shown, given)))

    def evaluate(
        self,
        reference: Any = None,
        held_out: Any = None,
        *,
        dates: Any = None,
        labels: Any = None,
        by: Any = None,
        per_topic: bool = False,
        per_period: bool = False,
        rank: str | None = None,
    ) -> pd.DataFrame:
        """Coherence on `reference`, or else on the fitted texts; and perplexity and accuracy on `held_out`.

        `dates`, `labels` and `by` are those of `held_out`. The frame's `attrs["notes"]` says why any figure is missing.
        """
        outside = None if reference is None else self._new_texts(reference)
        held = None if held_out is None else self._new_texts(held_out, by=by, date=dates, label=labels)
        unit = "topic" if per_topic else "period" if per_period else "model"
        with progress(self.verbose) as shown:
            table, notes = self._model.evaluate((outside, held), unit, json.dumps(rank), self._run(shown))
        result = frame(table)
        result.attrs["notes"] = notes
        return result

    def info(self) -> dict[str, Any]:
        """The counts, settings and versions, and how the fit went."""
        return dict(json.loads(self._model.info()))

    def match(self, other: Results | Path, topic: int | None = None, top: int | None = None) -> pd.DataFrame:
        """Which topic of this model is which of `other`, a fitted estimator or a model's file?"""
        model = other._model if isinstance(other, Results) else _core.Model.load(other)
        return frame(self._model.match(model, selected(topic, top)))

    def names(self) -> pd.DataFrame:
        """A table in which to name the topics. Saved as CSV for `name_topics`, it fits only these topics."""
        return frame(self._model.names_table())

    def name_topics(self, names: Mapping[int, str] | Sequence[str] | Path) -> Self:
        """Gives topics names, which tables, figures, the report and a saved model then have."""
        if isinstance(names, str | os.PathLike):
            return self._adopt(self._model.named([], names))
        return self._adopt(
            self._model.named(list(names.items() if isinstance(names, Mapping) else enumerate(names)), None)
        )

    def report(
        self,
        path: Path | None = None,
        *,
        texts: Any = None,
        dates: Any = None,
        ids: Any = None,
        title: str | None = None,
        by: Any = None,
        level: Any = None,
    ) -> Report:
        """The report, also written to `path`. Given the fitted `texts` and `dates`, it quotes passages from them."""
        given = None if texts is None else self._new_texts(texts, by=by, date=dates, id=ids)
        if path is not None:
            _core.check_output(json.dumps("report"), path, given)
        with progress(self.verbose) as shown:
            report = Report(self._of_level(level).report(given, title, self._run(shown)))
        if path is not None:
            report.save(path)
        return report

    def plot(
        self,
        figure: str | None = None,
        *,
        topic: int | Iterable[int] | None = None,
        top: int | None = None,
        words: str | Sequence[str] = (),
        since: When | None = None,
        until: When | None = None,
        level: Any = None,
    ) -> Figure:
        """A figure: "trends", "timeline" (of one topic), "changes", "periods", "word", "levels" or "distance".

        "word" takes `words`. Several topics of "trends", or several words, share one chart.
        """
        kind = json.dumps(figure or ("word" if words else "trends"))
        topics = [] if topic is None else list(topic) if isinstance(topic, Iterable) else [topic]
        selected(min(topics, default=None), top)
        listed = [words] if isinstance(words, str) else words
        return Figure(self._of_level(level).plot(kind, topics, top, listed, span(since, until)))

    def save(self, path: Path) -> None:
        """Writes the model file, which `chronosage.load`, the command and the crate all open."""
        self._model.save(path)

    def export(self, path: Path, *, level: Any = None) -> None:
        """Writes `phi`, `vocabulary` and `periods` as NumPy's `.npz`."""
        self._of_level(level).export(path)

    @property
    def vocabulary_(self) -> list[str]:
        """The words, by falling frequency and then those of updates; or as a fitted count matrix has them."""
        return list(self._matrix_words or self._model.strings("words"))

    @property
    def periods_(self) -> list[str]:
        """The periods' labels."""
        return self._model.strings("periods")

    @property
    def levels_(self) -> list[str]:
        """The levels of the fit's `by`, from the one with most rows, and then those of updates."""
        return self._model.strings("levels")

    @property
    def components_(self) -> NDArray[np.float32]:
        """Topics x words: the probabilities over all time, in the order of `vocabulary_`."""
        return self.word_probabilities()

    def word_probabilities(self, period: str | int | None = None, *, level: Any = None) -> NDArray[np.float32]:
        """Topics x words: the probabilities in the period with this label, in the order of `vocabulary_`."""
        import numpy as np

        if period is not None and str(period) not in self.periods_:
            raise InputError(f"the model has no period {period!r}")
        words = {word: at for at, word in enumerate(self._model.strings("words"))}
        table = floats(
            self._of_level(level).word_probabilities(None if period is None else self.periods_.index(str(period))),
            len(words),
        )
        if not self._matrix_words:
            return table
        # A column that was never used gets the zeros at the end.
        return np.pad(table, ((0, 0), (0, 1)))[:, [words.get(_columns.cell([word]), -1) for word in self._matrix_words]]

    def to_pyldavis(self) -> dict[str, Any]:
        """The arguments of `pyLDAvis.prepare(**arguments, sort_topics=False)`. Rows with no word are left out."""
        import numpy as np

        if (rows := self._model.row_shares()) is None:
            raise UnavailableError("this model keeps no results by row; use transform on the texts")
        words, lengths = self._model.strings("words"), np.array(rows[1])
        tables = floats(self._model.word_probabilities(None), len(words)), floats(rows[0], self.n_topics_)[lengths > 0]
        topics, shares = (table / table.sum(axis=1, keepdims=True, dtype=np.float64) for table in tables)
        counts = np.array(self._model.word_counts())
        return {
            "topic_term_dists": topics,
            "doc_topic_dists": shares,
            "doc_lengths": lengths[lengths > 0],
            "vocab": words,
            "term_frequency": counts,
        }
