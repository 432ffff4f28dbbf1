"""The models, as scikit-learn's tools expect them. scikit-learn itself is not needed."""

from __future__ import annotations

import json
import math
import os
import sys
import warnings
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Self

from . import _columns, _core, _counts, _labels, _reading, _sklearn
from ._display import is_watched, progress
from ._levels import Levels
from ._options import DEFAULTS, Path, encode, parameter_names
from ._results import When, floats, span
from .errors import InputError, SettingError, UnavailableError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class TopicModel(Levels):
    """What the four models share. See `Parameters` for their parameters, and `Results` and `Levels` for their tables.

    Texts are a list of strings or of token lists, a pandas, polars or Arrow column, a data frame with text and
    date columns, a matrix or bags of counts, or the path of anything that the command reads. Dates are
    strings, years, `datetime` or `datetime64`. A missing text or date keeps its row.
    """

    #: What the last `update` found new, as the command prints it.
    news_: list[str]
    #: Each label as the user gave it, by its spelling.
    _labels: Mapping[str, Any] = {}
    #: scikit-learn's `clone` knows this name.
    _sklearn_output_config: Mapping[str, str] = {}

    def fit(
        self,
        X: Any,
        y: Any = None,
        *,
        dates: Any = None,
        ids: Any = None,
        groups: Any = None,
        by: Any = None,
        vocabulary: _counts.Vocabulary | None = None,
    ) -> Self:
        """Fits the texts `X`. Rows that share a group are not independent evidence.

        `by` gives each text a level, such as its party, which gets words and shares of its own.
        `y` is used only by `NaiveBayes`, and with `keywords`. `vocabulary` names the columns of a count matrix.

        >>> texts = ["wheat harvest farm", "navy ships fleet"] * 20
        >>> model = LDA(2).fit(texts)
        >>> sorted(model.topics(top=3).groupby("topic").word.agg(lambda words: " ".join(sorted(words))))
        ['farm harvest wheat', 'fleet navy ships']
        """
        words = _counts.column_numbers(X) if vocabulary is None else _counts.words_of(vocabulary)
        labels = y if isinstance(self, NaiveBayes) or self.keywords else None
        roles = {"date": dates, "id": ids, "group": groups, "label": labels}
        given = _reading.read(self, X, roles, words=words, by=by)
        words = words if given.has_tokens else []
        if self.checkpoint is not None:
            _core.check_output(json.dumps("checkpoint"), self.checkpoint, given.texts)
        preparation = self._preparation(given.has_tokens, given.period_order)
        caller = encode({"matrix_words": words, "has_text_labels": _labels.only_look_typed(given.labels)})
        with progress(self.verbose) as shown:
            run = self._run(shown, is_fit=True)
            model, (summary, is_notable), cautions = _core.fit(given.texts, preparation, self._settings(), caller, run)
        if self.checkpoint is not None:
            with suppress(FileNotFoundError):
                os.remove(self.checkpoint)
        for caution in cautions:
            warnings.warn(caution, stacklevel=2)
        self.summary_ = _reading.tell(summary, is_notable, given.columns, self.verbose)
        self._matrix_words = words
        vars(self).pop("news_", None)
        self._labels = {_columns.cell(label).strip(): label for label in given.labels}
        return self._adopt(model)

    def update(
        self,
        X: Any,
        *,
        dates: Any = None,
        ids: Any = None,
        groups: Any = None,
        by: Any = None,
        vocabulary: _counts.Vocabulary | None = None,
        since: When | None = None,
        until: When | None = None,
        new_topics: bool = True,
    ) -> Self:
        """Adds the new texts `X` to this model, which needs none of the old. Rows that it has are passed over.

        Topics keep their numbers and names, and new ones follow them. `news_` says what is new.

        >>> model = ChronoSAGE(2).fit(["wheat harvest farm", "navy ships fleet"] * 20, dates=[1880, 1881] * 20)
        >>> model.update(["wheat prices", "navy submarines"], dates=[1882, 1882]).news_[:2]
        ['No new topic.', 'New words: prices, submarines.']
        """
        words = self._words(vocabulary)
        roles = {"date": dates, "id": ids, "group": groups}
        given = _reading.read(self, X, roles, words=words, model=self._model, by=by)
        self._check_like_fitted(given)
        texts = given.texts
        first, last = span(since, until)
        options = encode({"since": first, "until": last, "no_new_topics": not new_topics})
        with progress(self.verbose) as shown:
            model, summary, self.news_ = self._model.update(texts, options, self._run(shown, texts))
        self.summary_ = _reading.tell(summary, False, None, self.verbose)
        if is_watched(self.verbose):
            print(*self.news_, sep="\n", file=sys.stderr)
        return self._adopt(model)

    def _check_like_fitted(self, given: _reading.Given) -> None:
        """Strings and tokens give other words, and a row of one kind is not known again as the other."""
        had_tokens = self.info()["settings"]["tokenized"]
        takes_both = self.tokenized and not self._matrix_words
        if given.has_tokens != had_tokens and given.texts.rows() and not takes_both:
            kind = "tokens or counts" if had_tokens else "strings"
            raise InputError(f"the model was fitted on {kind}; give the new texts in the same form")

    def transform(
        self, X: Any, *, dates: Any = None, by: Any = None, vocabulary: _counts.Vocabulary | None = None
    ) -> Any:
        """Rows x topics: each text's topic shares, or zeros if it has no known word.

        A text is read in its own period; in the nearest, if its date is outside the model's; and with no time
        terms if it has no date. `vocabulary` names the columns of counts, if they are not those of the fit.

        >>> model = LDA(2).fit(["wheat harvest farm", "navy ships fleet"] * 20)
        >>> model.transform(["the wheat harvest", None]).sum(axis=1).round(3).tolist()
        [1.0, 0.0]
        """
        container = self._sklearn_output_config.get("transform")
        return _sklearn.contain(self._shares(X, dates, vocabulary, by), self.get_feature_names_out(), X, container)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Has `transform` give a "pandas" or a "polars" frame, or by "default" an array."""
        if transform is not None:
            _sklearn.check_container(transform)
            self._sklearn_output_config = {"transform": transform}
        return self

    def _shares(
        self, X: Any, dates: Any, vocabulary: _counts.Vocabulary | None = None, by: Any = None
    ) -> NDArray[np.float32]:
        model, texts = self._model, self._new_texts(X, vocabulary, by, date=dates)
        with progress(self.verbose) as shown:
            return floats(model.transform(texts, self._run(shown, texts)), self.n_topics_)

    def fit_transform(self, X: Any, y: Any = None, *, dates: Any = None, by: Any = None, **more: Any) -> Any:
        """`fit`, then `transform` on the same texts."""
        X, dates, by = (list(given) if hasattr(given, "__next__") else given for given in (X, dates, by))
        return self.fit(X, y, dates=dates, by=by, **more).transform(X, dates=dates, by=by)

    def score(self, X: Any, y: Any = None, *, dates: Any = None, by: Any = None) -> float:
        """The log likelihood of a held-out token, given the other half of its text. Higher is better."""
        return -math.log(self._measure("perplexity", X, dates, None, by))

    def _measure(self, metric: str, texts: Any, dates: Any, labels: Any, by: Any = None) -> float:
        figures = self.evaluate(held_out=texts, dates=dates, labels=labels, by=by).dropna().set_index("metric")["value"]
        if metric not in figures:
            raise UnavailableError(f"these texts give no {metric}")
        return float(figures[metric])

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        """Names for the columns of `transform`."""
        import numpy as np

        return np.array([f"topic{topic}" for topic in range(self._model.topic_count())], dtype=object)

    def __sklearn_is_fitted__(self) -> bool:
        return "model_" in vars(self)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags, TransformerTags

        classifies = isinstance(self, NaiveBayes)
        return Tags(
            estimator_type="classifier" if classifies else None,
            target_tags=TargetTags(required=False),
            transformer_tags=TransformerTags(preserves_dtype=[]),
            classifier_tags=ClassifierTags() if classifies else None,
            input_tags=InputTags(one_d_array=True, sparse=True, string=True, allow_nan=True),
        )


class ChronoSAGE(TopicModel):
    """Topics whose words change over time. It needs dates."""

    _kind = "chronosage"


class SAGE(TopicModel):
    """The same model without time. Dates, if given, are used only in the tables."""

    _kind = "sage"


class LDA(TopicModel):
    """Latent Dirichlet allocation, by collapsed Gibbs sampling."""

    _kind = "lda"


class NaiveBayes(TopicModel):
    """One topic a document: at most `n_topics` clusters or, given some labels, their classes.

    A label that is None, NaN or empty is unknown, and so is -1 beside two or more others.

    >>> texts = ["wheat harvest", "navy ships", "wheat prices", "ships fleet"]
    >>> model = NaiveBayes().fit(texts, ["farm", "war", None, None])
    >>> model.predict(["the harvest", "a navy"]).tolist()
    ['farm', 'war']
    """

    _kind = "naive-bayes"

    def _classes(self) -> list[tuple[Any, int]]:
        """Each class with its topic, sorted. Without labels the classes are the topics."""
        if not (names := self._model.strings("classes")):
            return [(topic, topic) for topic in range(self.n_topics_)]
        topics = [topic for topic, name in enumerate(names) if name]
        names = [names[topic] for topic in topics]
        values = names if self._model.has_text_labels() else _labels.typed(names)
        return sorted(zip(map(self._labels.get, names, values), topics, strict=True))

    @property
    def classes_(self) -> NDArray[Any]:
        """The labels, sorted; without labels, the clusters' numbers."""
        import numpy as np

        return np.array([label for label, _ in self._classes()])

    def predict_proba(self, X: Any, *, dates: Any = None) -> NDArray[np.float64]:
        """Rows x `classes_`. A text with no known word gets the classes' shares."""
        import numpy as np

        topics = [topic for _, topic in self._classes()]
        chances = self._shares(X, dates)[:, topics].astype(np.float64)
        chances[chances.sum(axis=1) == 0] = np.array(self._model.topic_shares())[topics] + 1e-12
        return np.asarray(chances / chances.sum(axis=1, keepdims=True))

    def predict(self, X: Any, *, dates: Any = None) -> NDArray[Any]:
        """Each text's likeliest class."""
        likeliest: NDArray[np.intp] = self.predict_proba(X, dates=dates).argmax(axis=1)
        return self.classes_[likeliest]

    def score(self, X: Any, y: Any = None, *, dates: Any = None, by: Any = None) -> float:
        """The accuracy on the rows that have a label; without labels, as for the other models."""
        if y is None or not self._model.strings("classes"):
            return super().score(X, dates=dates, by=by)
        return self._measure("accuracy", X, dates, y, by)


def estimator_of(kind: str) -> type[TopicModel]:
    for estimator in (ChronoSAGE, SAGE, LDA, NaiveBayes):
        if estimator._kind == kind:
            return estimator
    raise SettingError(f"the model {kind!r} is not chronosage, sage, lda or naive-bayes")


def load(path: Path, *, vocabulary: _counts.Vocabulary | None = None) -> TopicModel:
    """Opens a model file, as the estimator that would fit it again.

    `vocabulary` names the columns of the count matrices that it will be given, if the file does not.
    """
    model = _core.Model.load(path)
    settings = json.loads(model.info())["settings"]
    # An empty list is an option that was not given.
    parameters: dict[str, Any] = {
        own: None if settings[name] == [] else settings[name] for name, own in parameter_names(*DEFAULTS).items()
    }
    parameters["stop_words"] = model.strings("stop_words")
    parameters["keywords"] = dict(settings["keywords"]) or None
    estimator = estimator_of(settings["model"])(**parameters)
    estimator._matrix_words = model.strings("matrix_words") if vocabulary is None else _counts.words_of(vocabulary)
    estimator.summary_ = model.summary()[0]
    return estimator._adopt(model)
