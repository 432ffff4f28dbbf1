"""scikit-learn's conventions, followed without importing it."""

from __future__ import annotations

import sys
from functools import cache
from importlib import import_module
from typing import Any

from .errors import NotFittedError, SettingError

CONTAINERS = ("default", "pandas", "polars")


def not_fitted(message: str) -> NotFittedError:
    """Ours and, for a caller who has scikit-learn loaded, also its own."""
    theirs = getattr(sys.modules.get("sklearn.exceptions"), "NotFittedError", None)
    return (NotFittedError if theirs is None else _joined(theirs))(message)


@cache
def _joined(theirs: type) -> type[NotFittedError]:
    return type("NotFittedError", (NotFittedError, theirs), {"__reduce__": lambda error: (not_fitted, error.args)})


def seed(random_state: Any) -> Any:
    """Draws a seed from a NumPy `RandomState` or `Generator`."""
    draw = getattr(random_state, "integers", None) or getattr(random_state, "randint", None)
    return random_state if draw is None else int(draw(0, 2**31 - 1))


def check_container(container: str) -> None:
    if container not in CONTAINERS:
        raise SettingError(f"transform must be one of {', '.join(CONTAINERS)}, not {container!r}")


def contain(shares: Any, names: Any, source: Any, container: str | None) -> Any:
    """The shares as `set_output` asks, or else as scikit-learn's `set_config` does."""
    if container is None and "sklearn" in sys.modules:
        container = sys.modules["sklearn"].get_config()["transform_output"]
    if container == "pandas":
        pandas = import_module("pandas")
        index = source.index if isinstance(source, pandas.Series | pandas.DataFrame) else None
        return pandas.DataFrame(shares, columns=names, index=index)
    if container == "polars":
        return import_module("polars").DataFrame(shares, schema=list(names), orient="row")
    return shares
