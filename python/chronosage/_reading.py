"""How whatever a user calls texts reaches the core, and what they are told of it."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from . import _columns, _core, _counts, _frames, _labels
from ._display import is_watched
from ._options import encode
from ._parameters import Parameters
from .errors import InputError, ReadingWarning

#: The options that hold for any file. For the rest, the core falls back on those of the fit by itself.
FILE_OPTIONS = ("skip_bad_dates", "encoding", "no_quotes")
ROLES = ("date", "id", "group", "label")


@dataclass
class Given:
    """Texts for the core, and what was learned in converting them."""

    texts: _core.Texts
    has_tokens: bool = False
    #: Those of a data frame.
    columns: _core.Columns | None = None
    #: The order of an ordered column of dates.
    period_order: list[str] = field(default_factory=list)
    labels: list[Any] = field(default_factory=list)


def read(
    parameters: Parameters,
    source: Any,
    roles: Mapping[str, Any] | None = None,
    *,
    words: Sequence[str] = (),
    model: _core.Model | None = None,
    by: Any = None,
    further: Mapping[str, Any] | None = None,
) -> Given:
    """`roles` are columns given beside the texts, by their `ROLES`. With a `model` the texts are new ones for it.

    `by` is the column of levels, or its name. `further` are other columns by name, with None for one in the source.
    """
    options = parameters._input()
    further = dict(further or {})
    if by is not None:
        options["by"] = by if isinstance(by, str) else options["by"] or name_of(by)
        further |= {} if isinstance(by, str) else {options["by"]: by}
    named = {"by": options["by"]} if by is not None else {}
    beside = {name: column for name, column in further.items() if column is not None}
    roles = {role: column for role, column in (roles or {}).items() if column is not None}
    if (paths := _paths(source)) is not None:
        if roles or beside:
            raise InputError(
                "a file has its own columns; name them with date=, id=, group=, label= or by= (one text goes in a list)"
            )
        options = options if model is None else {name: options[name] for name in FILE_OPTIONS} | named
        return Given(_core.Texts(encode(options), paths, parameters.metadata, {}, {}))
    found, others = None, {}
    source = _frames.with_dated_index(source)
    if (names := _frames.header(source)) is not None:
        if len(names) > 1 and parameters.text is None and _frames.is_counts(source):
            raise InputError("the frame has only numbers; for counts, give X.to_numpy() with vocabulary=X.columns")
        wanted = {"other_columns": [name for name in further if name not in beside]} | named
        wanted |= {"by": None} if options["by"] in beside else {}
        found = find_columns(parameters, _frames.sample(source, names), "date" in roles, model, wanted)
        roles = {role: _frames.column_at(source, at) for role, at in found.roles.items()} | roles
        others = {names[at]: _frames.names_in(_frames.column_at(source, at)) for at in found.spare}
        beside = {name: _frames.column_at(source, at) for name, at in found.others.items()} | beside
        options |= picked(found)
        source = _frames.texts(source, found)
    texts, has_tokens = _counts.convert(source, words)
    order = _frames.order_of(roles.get("date")) if parameters.period == "label" else []
    if "label" in roles:
        roles["label"] = _known_labels(roles["label"], model)
    options = options if model is None else {"skip_bad_dates": parameters.skip_bad_dates} | named
    others |= {name: _columns.convert(column) for name, column in beside.items()}
    roles_for_core = {role: _columns.convert(column) for role, column in roles.items()}
    converted = _core.Texts(encode(options), [], None, {"text": texts} | roles_for_core, others)
    return Given(converted, has_tokens, found, order, roles.get("label", []))


def name_of(column: Any) -> str:
    """What a column of levels that comes alone is called."""
    name = getattr(column, "name", None)
    return name if isinstance(name, str) and name else "level"


def _known_labels(column: Any, model: _core.Model | None) -> list[Any]:
    given = _columns.values(column)
    labels = _labels.without_unknown(given, model and model.strings("classes"))
    if model is None and (count := sum(new is not old for new, old in zip(labels, given, strict=True))):
        message = f'{count:,} rows labelled -1 count as unlabelled; to keep them as a class, label them "-1"'
        warnings.warn(message, ReadingWarning, stacklevel=4)
    return labels


def _paths(source: Any) -> Sequence[Any] | None:
    if isinstance(source, str | os.PathLike):
        return [source]
    if isinstance(source, list) and source and all(map(_names_a_file, source)):
        raise InputError("these texts are the names of files; to read them, give each as a pathlib.Path")
    are_paths = isinstance(source, list | tuple) and all(isinstance(path, os.PathLike) for path in source)
    return source if are_paths and source else None


def _names_a_file(text: Any) -> bool:
    return isinstance(text, str) and "." in text[-9:-1] and os.path.isfile(text)


def find_columns(
    parameters: Parameters,
    sample: _core._Sample,
    has_dates: bool,
    model: _core.Model | None,
    wanted: Mapping[str, Any] | None = None,
) -> _core.Columns:
    """`wanted` are options that take the place of the parameters'."""
    wanted = dict(wanted or {})
    if model is not None:
        # New text need not have every column of the fit.
        named = {name: value for name, value in parameters._input().items() if name in ROLES and value in sample[0]}
        if set(texts := parameters._input()["text"] or ()) <= set(sample[0]):
            named["text"] = list(texts)
        return model.find_columns(sample, encode(named | wanted), has_dates)
    options = encode(parameters._input() | wanted)
    return _core.find_columns(
        sample, options, parameters._preparation()[0], encode({"model": parameters._kind}), has_dates
    )


def picked(found: _core.Columns) -> dict[str, Any]:
    """The columns that their content picked. The model keeps them, as it does for a file."""
    text, date = found.picked
    return ({"text": [text]} if text else {}) | ({"date": date} if date else {})


def tell(summary: list[str], is_notable: bool, columns: _core.Columns | None, verbose: bool | None) -> list[str]:
    """Shows the command's summary where progress shows. Elsewhere it warns, if anything was picked or set aside."""
    if columns is not None:
        summary = [f"Columns:  {columns.description}", *summary]
        is_notable = is_notable or bool(picked(columns) or columns.shorter)
    if is_watched(verbose):
        print(*summary, sep="\n", file=sys.stderr)
    elif is_notable and verbose is None:
        warnings.warn("\n".join(["The texts were read as follows.", *summary]), ReadingWarning, stacklevel=3)
    return summary
