"""Texts that come as tokens or as counts: lists, bags of words and matrices."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from numbers import Real
from typing import Any

from . import _columns
from .errors import InputError

Vocabulary = Iterable[str] | Mapping[Any, Any]


def is_matrix(value: Any) -> bool:
    if _columns.library(value) == "scipy":
        return hasattr(value, "tocsr")
    return _columns.library(value) == "numpy" and getattr(value, "ndim", 0) == 2 and value.dtype.kind in "biuf"


def words_of(vocabulary: Vocabulary) -> list[str]:
    """By column. scikit-learn maps words to columns, and gensim columns to words."""
    if not isinstance(vocabulary, Mapping):
        return [str(word) for word in vocabulary]
    pairs = [(value, key) if isinstance(key, str) else (key, value) for key, value in vocabulary.items()]
    if sorted(column for column, _ in pairs) != list(range(len(pairs))):
        raise InputError("the vocabulary must number its words from 0, with no gaps")
    return [str(word) for _, word in sorted(pairs)]


def column_numbers(source: Any) -> list[str]:
    """The words of a matrix that comes without any."""
    return [str(column) for column in range(source.shape[1])] if is_matrix(source) else []


def convert(source: Any, words: Sequence[str]) -> tuple[list[Any], bool]:
    """Texts for the core, and whether they came as tokens. `words` name the columns of counts."""
    if is_matrix(source):
        return _from_matrix(source, words), True
    if (buffers := _columns.arrow_buffers(source)) is not None:
        return buffers, False
    cells = _columns.values(source)
    if all(type(cell) is str for cell in cells):
        return cells, False
    if any(map(_is_bag, cells)):
        return [_from_bag(cell, words) for cell in cells], True
    lists = [cell for cell in cells if _columns.is_tokens(cell)]
    if _is_table(lists):
        return _from_rows(cells, words)
    return [_columns.cell(cell) for cell in cells], bool(lists)


def _is_table(lists: list[Any]) -> bool:
    """Whether lists are rows of counts or of whole texts, which are all of one length, and not of tokens."""
    if not lists or len({len(row) for row in lists}) > 1 or not len(lists[0]):
        return False
    are_numbers = len(lists) > 1 and all(isinstance(cell, Real) for cell in lists[0])
    has_texts = [any(isinstance(cell, str) and " " in cell.strip() for cell in row) for row in lists[:100]]
    is_prose = len(lists[0]) == 1 or any(len(str(cell).split()) > 4 for row in lists[:100] for cell in row)
    return are_numbers or (is_prose and 2 * sum(has_texts) > len(has_texts))


def _from_rows(rows: list[Any], words: Sequence[str]) -> tuple[list[Any], bool]:
    import numpy as np

    if all(len(row) == 1 and not isinstance(row[0], Real) for row in rows if _columns.is_tokens(row)):
        return [_columns.cell(row[0] if _columns.is_tokens(row) else row) for row in rows], False
    if words and all(_columns.is_tokens(row) and all(isinstance(cell, Real) for cell in row) for row in rows):
        return _from_matrix(np.array(rows), words), True
    raise InputError(
        "these rows are a table, not lists of tokens; give the column of texts alone or, for counts, vocabulary="
    )


def _is_bag(cell: Any) -> bool:
    if isinstance(cell, Mapping):
        return True
    return isinstance(cell, list | tuple) and len(cell) > 0 and _is_pair(cell[0])


def _is_pair(entry: Any) -> bool:
    return isinstance(entry, list | tuple) and len(entry) == 2 and isinstance(entry[1], Real)


def _from_bag(bag: Any, words: Sequence[str]) -> str:
    if _columns.is_missing(bag):
        return ""
    pairs = list(bag.items() if isinstance(bag, Mapping) else bag)
    if not all(map(_is_pair, pairs)):
        raise InputError("a bag of words must pair each word with its count; give records as a data frame")
    _check_counts([count for _, count in pairs])
    return " ".join(token for word, count in pairs for token in [_word(word, words)] * int(count))


def _word(word: Any, words: Sequence[str]) -> str:
    if isinstance(word, str):
        return _columns.cell([word])
    if not 0 <= word < len(words):
        raise InputError(f"the word numbered {word} has no name; give the dictionary as vocabulary=")
    return _columns.cell([words[int(word)]])


def _check_counts(values: Any) -> None:
    import numpy as np

    counts = np.asarray(values, dtype=np.float64)
    if not np.all((counts >= 0) & (counts % 1 == 0)):
        raise InputError("the matrix must hold counts, which are whole and not negative; TF-IDF weights will not do")


def _from_matrix(matrix: Any, vocabulary: Sequence[str]) -> list[str]:
    import numpy as np

    if not vocabulary:
        raise InputError("this model does not know which word each column counts; give them as vocabulary=")
    words = np.array([_columns.cell([word]) for word in vocabulary], dtype=object)
    if matrix.shape[1] != len(words):
        raise InputError(f"the matrix has {matrix.shape[1]} columns but the vocabulary has {len(words)} words")
    if hasattr(matrix, "tocsr"):
        rows = matrix.tocsr()
        starts, columns, counts = rows.indptr, rows.indices, rows.data
    else:
        table = np.asarray(matrix)
        row_numbers, columns = table.nonzero()
        starts, counts = np.searchsorted(row_numbers, np.arange(len(table) + 1)), table[row_numbers, columns]
    _check_counts(counts)
    counts = counts.astype(np.int64)
    return [" ".join(np.repeat(words[columns[start:end]], counts[start:end])) for start, end in pairwise(starts)]
