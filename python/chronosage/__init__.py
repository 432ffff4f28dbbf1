"""Topics over time: what dated texts are about, how each topic's words changed, and whether the change is real.

>>> import chronosage
>>> farms, news = "wheat harvest farm prices", "{} message office network"
>>> texts = [farms, news.format("telegraph")] * 100 + [farms, news.format("telephone")] * 100
>>> dates = [1880 + row // 100 for row in range(400)]
>>> model = chronosage.ChronoSAGE(n_topics=2).fit(texts, dates=dates)
>>> sorted(zip(model.changes().word, model.changes().direction))
[('telegraph', 'fall'), ('telephone', 'rise')]
"""

from ._compare import Comparison, compare
from ._core import __version__
from ._display import Figure, Report
from ._estimators import LDA, SAGE, ChronoSAGE, NaiveBayes, TopicModel, load
from .errors import (
    ChronosageError,
    InputError,
    ModelFileError,
    NotFittedError,
    ReadingWarning,
    SettingError,
    UnavailableError,
)

__all__ = [
    "LDA",
    "SAGE",
    "ChronoSAGE",
    "ChronosageError",
    "Comparison",
    "Figure",
    "InputError",
    "ModelFileError",
    "NaiveBayes",
    "NotFittedError",
    "ReadingWarning",
    "Report",
    "SettingError",
    "TopicModel",
    "UnavailableError",
    "__version__",
    "compare",
    "load",
]
