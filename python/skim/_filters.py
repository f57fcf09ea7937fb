"""The cell filters."""

import logging
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._labels import positions
from ._matrices import Named, as_counts
from ._options import among, plain, threads_of, without
from ._progress import Progress, listening


def split_filters(options: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The filters that are given, and the other options."""
    filters = {name: value for name, value in among(options, _core.filter_table).items() if value is not None}
    return plain(filters), without(options, _core.filter_table)


def dropped_cells(
    matrix: Named, is_counts: bool, given: Any, options: Mapping[str, Any], threads: int, progress: Progress
) -> NDArray[np.int64]:
    """The ascending rows that take no part: those `given`, or else those that fail the filters of `options`."""
    filters = split_filters(options)[0]
    if given is not None and not filters:
        return np.unique(positions("dropped", given, matrix.rows, matrix.cells))
    if not is_counts:
        if filters:
            raise TypeError(f"{next(iter(filters))} needs counts, but the matrix is an embedding")
        return np.empty(0, np.int64)
    counts, settled = as_counts(matrix, {"normalised": options.get("normalised")})
    names = matrix.genes if matrix.symbols is None else matrix.symbols
    symbols = [] if names is None or "max_mito" not in filters else list(map(str, names))
    with listening(progress) as listener:
        rows = _core.failing_cells(counts, filters, bool(settled["normalised"]), symbols, threads_of(threads), listener)
    logging.getLogger("skim").info("%d of %d cells fail the filters", len(rows), matrix.rows)
    return rows if given is None else np.union1d(rows, positions("dropped", given, matrix.rows, matrix.cells))
