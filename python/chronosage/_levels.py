"""Who says what: the tables that compare levels, or take in the texts' other columns."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from . import _columns, _core, _frames, _reading
from ._display import frame, progress
from ._results import Results, selected
from .errors import SettingError

if TYPE_CHECKING:
    import pandas as pd


class Levels(Results):
    """A column other than the fit's `by` comes from `texts`, which with `dates` are given as they were to `fit`."""

    def trends(
        self,
        topic: int | None = None,
        *,
        by: Any = None,
        fixed_mix: bool = False,
        level: Any = None,
        texts: Any = None,
        dates: Any = None,
        groups: Any = None,
    ) -> pd.DataFrame:
        """How large is each topic over time? With 95% intervals.

        With `by`, a column or its name, within each of its levels; with `fixed_mix`, as if their mix had stood still.
        """
        by = self.info()["settings"]["by"] if by is None and fixed_mix else by
        if by is None and not fixed_mix and texts is None:
            return self._table("trends", topic, None, level=level)
        if by is None or level is not None:
            raise SettingError("fixed_mix and texts need by=, and level cannot go with it")
        columns = {by: None} if isinstance(by, str) else {_reading.name_of(by): by}
        given = self._with_columns(texts, columns, dates, groups)
        with progress(self.verbose) as shown:
            run = self._run(shown)
            return frame(self._model.trends_by(next(iter(columns)), fixed_mix, given, selected(topic, None), run))

    def effects(
        self,
        on: str | Sequence[str] | Mapping[str, Any] | pd.DataFrame,
        texts: Any = None,
        *,
        dates: Any = None,
        groups: Any = None,
        topic: int | None = None,
        top: int | None = None,
    ) -> pd.DataFrame:
        """How does each topic's share differ with some columns, time held fixed?

        `on` names the columns, or is a frame or a mapping of them. `groups` take the place of the fit's as clusters.
        """
        if (names := _frames.header(on)) is not None:
            columns = {name: _frames.column_at(on, at) for at, name in enumerate(names)}
        else:
            columns = dict.fromkeys([on] if isinstance(on, str) else map(str, on))
        given = self._with_columns(texts, columns, dates, groups)
        with progress(self.verbose) as shown:
            return frame(self._model.effects(list(columns), given, selected(topic, top), self._run(shown)))

    def differences(self, topic: int | None = None, top: int | None = None, *, level: Any = None) -> pd.DataFrame:
        """Which words does a level use more or less than the others? Strongest first."""
        return self._table("differences", topic, top, [] if level is None else [_columns.cell(level)])

    def distance(self, topic: int | None = None, *, levels: Sequence[Any] = (), overall: bool = False) -> pd.DataFrame:
        """How far apart is the wording of two `levels`, or of any two, over time? `overall` averages the topics."""
        names = [levels] if isinstance(levels, str) else list(map(_columns.cell, levels))
        return self._table("overall_distance" if overall else "distance", topic, None, names)

    def _with_columns(self, texts: Any, columns: dict[str, Any], dates: Any, groups: Any) -> _core.Texts | None:
        if texts is None:
            if any(given is not None for given in (*columns.values(), dates, groups)):
                raise SettingError("columns that are given by their values need the texts beside them, as texts=")
            return None
        # A model without results by row finds its units of evidence again in the column that they came from.
        found = self.info()["grouped_by"]
        source = found.get("column") if isinstance(found, dict) else None
        further = dict.fromkeys(name for name in _frames.header(texts) or () if name == source) | columns
        roles = {"date": dates, "group": groups}
        return _reading.read(self, texts, roles, words=self._matrix_words, model=self._model, further=further).texts
