"""The core's options, and the form in which they reach it."""

from __future__ import annotations

import json
import os
from typing import Any

from . import _core

Path = str | os.PathLike[str]

#: The core's options with their defaults, by group.
DEFAULTS: dict[str, dict[str, Any]] = json.loads(_core.defaults())
#: Options that go by scikit-learn's names here.
RENAMED = {"topics": "n_topics", "seed": "random_state"}


def parameter_names(*groups: str) -> dict[str, str]:
    """The parameter for each option of these groups. The kind of model is not one: it is the estimator's class."""
    return {name: RENAMED.get(name, name) for group in groups for name in DEFAULTS[group] if name != "model"}


def encode(options: dict[str, Any]) -> str:
    """As JSON, without those that are left to the core."""

    def plain(value: Any) -> Any:
        return value.item() if hasattr(value, "item") else str(value)

    return json.dumps({name: value for name, value in options.items() if value is not None}, default=plain)
