"""Matches labels, tables and lists of cells to the rows of a matrix."""

from collections.abc import Set
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray


def positions(what: str, chosen: Any, count: int, names: pd.Index | None) -> NDArray[np.int64]:
    """The positions that `chosen` gives as numbers, as names or as a mask."""
    if chosen is None:
        return np.empty(0, np.int64)
    if isinstance(chosen, pd.Series) and chosen.dtype.kind == "b":
        chosen = aligned(what, chosen, count, names).to_numpy(dtype=bool)
    values = np.atleast_1d(sorted(chosen) if isinstance(chosen, Set) else chosen)
    if values.ndim != 1:
        raise ValueError(f"{what} must have one dimension, but has the shape {values.shape}")
    if values.dtype.kind == "b":
        _check_length(what, len(values), count)
        return np.flatnonzero(values).astype(np.int64, copy=False)
    if values.dtype.kind in "iu" and len(values) == count > 2 and 0 <= values.min() <= values.max() <= 1:
        raise TypeError(f"{what} has a 0 or 1 for each row, which would be row numbers; a mask needs .astype(bool)")
    if values.dtype.kind in "iu" or len(values) == 0:
        return values.astype(np.int64)
    if values.dtype.kind == "f" or names is None:
        raise TypeError(f"{what} must be whole numbers, a mask, or names where the matrix has names")
    return find(what, pd.Index(values), names)


def find(what: str, wanted: pd.Index, names: pd.Index) -> NDArray[np.int64]:
    """Where each of `wanted` is among `names`."""
    # To hash millions of names takes ten times as long as to look each up among a few.
    few = 4 * len(wanted) < len(names)
    rows = np.flatnonzero(names.isin(wanted)) if few else np.arange(len(names))
    names = names[rows] if few else names
    if not names.is_unique:
        repeated = wanted.intersection(names[names.duplicated()])
        if len(repeated):
            raise ValueError(f"{what} cannot be matched by name, because {repeated[0]!r} names more than one row")
    found = names.get_indexer_for(wanted)
    if (found < 0).any():
        raise ValueError(f"{what}: {(found < 0).sum()} names have no match, the first being {wanted[found < 0][0]!r}")
    return rows[found].astype(np.int64, copy=False)


def has_names(table: Any) -> bool:
    """Whether it is indexed by anything but pandas' own numbering."""
    if not isinstance(table, pd.Series | pd.DataFrame):
        return False
    return table.index.dtype.kind not in "iu" or not table.index.equals(pd.RangeIndex(len(table)))


def aligned(what: str, table: Any, count: int, names: pd.Index | None) -> Any:
    """`table` with a row for each of `count` cells: by name if both have names, and otherwise as it is."""
    if names is not None and _can_match(table, names) and not names.equals(table.index):
        return table.iloc[find(what, names, table.index)]
    _check_length(what, len(table), count)
    if names is not None and hasattr(table, "iloc") and _is_shuffled(names, table.index):
        raise ValueError(
            f"{what} is numbered from 0, and the matrix has those numbers in another order; match its rows by number "
            "with .loc[X.index], or by position with .to_numpy()"
        )
    return table


def label_codes(what: str, labels: Any, count: int, names: pd.Index | None) -> tuple[NDArray[np.int32], pd.Index]:
    """A number for each cell's label, or -1 where that is missing, and the labels that the numbers stand for."""
    if labels is None:
        return np.empty(0, np.int32), pd.Index([])
    # numpy would copy a list of strings twice, to find its shape and to hash it.
    column = np.array(labels, dtype=object) if isinstance(labels, list | tuple) else labels
    if np.ndim(column) != 1:
        raise TypeError(f"{what} must hold one label for each cell")
    column = pd.Series(aligned(what, column, count, names), copy=False)
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.array.codes.astype(np.int32), column.dtype.categories
    codes, levels = pd.factorize(column)
    return codes.astype(np.int32), pd.Index(np.asarray(levels))


def _can_match(table: Any, names: pd.Index) -> bool:
    """Numbers on one side and text on the other cannot be meant to."""
    return has_names(table) and (names.dtype.kind in "iu") == (table.index.dtype.kind in "iu")


def _is_shuffled(names: pd.Index, index: pd.Index) -> bool:
    return names.dtype.kind in "iu" and not names.equals(index) and bool(names.isin(index).all())


def _check_length(what: str, length: int, count: int) -> None:
    if length != count:
        raise ValueError(f"{what} has {length} entries, but needs {count}")
