"""What can go wrong. The messages are the command's; a file that cannot be opened raises `OSError`."""


class ChronosageError(Exception):
    """The base of the others."""


class SettingError(ChronosageError, ValueError):
    """A parameter that is impossible whatever the input."""


class InputError(ChronosageError, ValueError):
    """Texts or dates that cannot be read, or cannot be fitted as asked."""


class UnavailableError(ChronosageError, ValueError):
    """A question that this model cannot answer."""


class ModelFileError(ChronosageError, ValueError):
    """A model file that is damaged, too new, or not a model at all."""


class ReadingWarning(UserWarning):
    """Something about the texts that a user would not assume: a column picked by its content, rows set aside, …"""


class NotFittedError(ChronosageError, ValueError, AttributeError):
    """A result was asked of an estimator before `fit`."""
