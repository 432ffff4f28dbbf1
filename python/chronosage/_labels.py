"""Labels, which the core keeps as text, as the values that they were."""

from __future__ import annotations

from collections.abc import Sequence
from numbers import Real
from typing import Any

from . import _columns


def without_unknown(labels: list[Any], classes: Sequence[str] | None = None) -> list[Any]:
    """scikit-learn marks an unlabelled row with -1. Beside only one other value, as in -1 and 1, it is a class.

    `classes` are those of a fitted model.
    """
    others = {_columns.cell(label) for label in labels} - {"-1", ""}
    is_class = len(others) < 2 if classes is None else "-1" in classes
    return [None if not is_class and isinstance(label, Real) and label == -1 else label for label in labels]


def typed(names: Sequence[str]) -> list[Any]:
    """Whole numbers, fractions or truth values, if all the names are how such values are written."""
    if set(names) <= {"True", "False"}:
        return [name == "True" for name in names]
    for kind in (int, float):
        try:
            values = [kind(name) for name in names]
        except ValueError:
            continue
        if [_columns.cell(value) for value in values] == list(names):
            return values
    return list(names)


def only_look_typed(labels: list[Any]) -> bool:
    """Whether `typed` would take these strings for something else."""
    names = sorted({label.strip() for label in labels if isinstance(label, str)} - {""})
    return typed(names) != names
