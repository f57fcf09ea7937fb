import logging
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._filters import dropped_cells, split_filters
from ._labels import label_codes, positions
from ._matrices import Matrix, Named, anywhere, as_counts, holds_counts, is_dask, named
from ._options import choice, documented, plain, seed_of, threads_of, whole
from ._pca import Pca, PcaModel
from ._progress import Progress, listening

#: The names that `method` takes.
METHODS: tuple[str, ...] = tuple(_core.methods)


@dataclass(frozen=True, eq=False)
class Sketch:
    """The picked cells, and what the method found out about every cell. What it does not compute is None."""

    indices: NDArray[np.int64]  #: The picked rows, ascending and distinct.
    weights: NDArray[np.float64]  #: How many cells each pick stands for. They sum to `cells`.
    cells: int
    method: str
    seed: int
    options: dict[str, Any] = field(repr=False)
    names: pd.Index | None = field(default=None, repr=False)  #: Those of the picks, if the matrix had names.
    filtered: NDArray[np.bool_] | None = field(default=None, repr=False)  #: Whether SKIM's filter left the cell out.
    cluster: NDArray[np.int32] | None = field(default=None, repr=False)  #: Within the cell's group, or -1.
    decrement: NDArray[np.float32] | None = field(default=None, repr=False)  #: The first loss minus the last.
    feedback: NDArray[np.float32] | None = field(default=None, repr=False)  #: The losses, with `keep_feedback`.
    leverage: NDArray[np.float64] | None = field(default=None, repr=False)
    members: NDArray[np.int32] | None = field(default=None, repr=False)  #: Its pick's position in `indices`, or -1.
    pca: Pca | None = field(default=None, repr=False)  #: For counts, the principal components that were used.

    @property
    def dropped(self) -> NDArray[np.int64]:
        """The rows that took no part, such as those that failed the filters."""
        return np.flatnonzero([] if self.members is None else self.members < 0)

    def __len__(self) -> int:
        return len(self.indices)

    @property
    def mask(self) -> NDArray[np.bool_]:
        """For every cell, whether it was picked."""
        picked = np.zeros(self.cells, dtype=bool)
        picked[self.indices] = True
        return picked


@documented(**_core.methods, filters=_core.filter_table)
def sketch(
    X: Matrix,
    n: int | None = None,
    *,
    fraction: float | None = None,
    method: str | None = None,
    seed: int = 0,
    by: ArrayLike | None = None,
    shares: Literal["proportional", "equal"] = "proportional",
    cap: int | None = None,
    minimum: int = 1,
    include: ArrayLike | None = None,
    exclude: ArrayLike | None = None,
    dropped: ArrayLike | None = None,
    members: bool = False,
    counts: bool | None = None,
    threads: int = 0,
    progress: Progress = None,
    **options: Any,
) -> Sketch:
    """Picks exactly `n` distinct cells, keeping rare types.

    Args:
        X: One row a cell, normally 50 principal components. A Dask array is sketched where it lies.
        n: The number of cells to pick.
        fraction: Or their share of all cells. With neither, `cap` cells are picked from each group, or with no cap a
            tenth of the cells, but from 500 to 5,000.
        method: One of `skim.METHODS`. By default it is `refined`, or the method of a given option, or for a Dask
            array `skim`. The result says which ran.
        seed: The same matrix, options and seed give the same cells, here, in C++ and from the command.
        by: A label for each cell, such as its sample. Each group is sketched on its own.
        shares: How the picks are shared among the groups.
        cap: The most picks from one group.
        minimum: The fewest picks from a group that has so many cells.
        include: Cells that are always picked, as row numbers, names or a mask.
        exclude: Cells that are never picked, likewise.
        dropped: Cells that take no part at all, likewise. By default they are those of counts that fail the filters
            below, or are empty. The weights count the others.
        members: Whether any method finds each cell's pick, as `refined` always does.
        counts: Whether `X` holds counts of genes, which are reduced first. By default only a sparse matrix does.
        threads: 0 uses every core. The result is the same for any number.
        progress: True or False to show or hide a bar, or a function of (stage, done, total). By default the bar
            appears after a second, in a terminal or a notebook.
        **options: Those of the method, below, and for counts those of `skim.pca` or `skim.leverage`.

    Raises:
        ValueError: If the matrix is empty or not finite, or the size or an option is out of range.
        TypeError: If an option is not one of the method's.
    """
    matrix = named(X)
    seed, threads = seed_of(seed), threads_of(threads)
    source: _core.Counts | None = None
    filters, options = split_filters(options)
    settled = plain(options)
    if holds_counts(matrix, counts):
        source, settled = as_counts(matrix, options)
    if method is None:
        method = _core.default_method(settled, not is_dask(matrix.values))
    plan = _core.sketch_options(choice("the method", method, METHODS), seed, settled, source is not None, bool(members))
    failed = dropped_cells(
        matrix, source is not None, dropped, filters | {"normalised": settled.get("normalised")}, threads, progress
    )
    plan.set_groups(
        label_codes("by", by, matrix.rows, matrix.cells)[0],
        choice("shares", shares, ("proportional", "equal")) == "equal",
        0 if cap is None else whole("cap", cap, 1),
        whole("minimum", minimum),
        positions("include", include, matrix.rows, matrix.cells),
        positions("exclude", exclude, matrix.rows, matrix.cells),
        failed,
    )
    size = plan.settle_size(*_size(n, fraction), matrix.rows, dropped is not None or bool(filters))
    logging.getLogger("skim").info("picking %d of %d cells by the method %s", size, matrix.rows, method)
    with listening(progress) as listener:
        cells = anywhere(matrix.values, listener) if source is None else source
        result = _core.sketch(cells, size, plan, threads, listener)
    arrays = result.take_arrays()
    if "filtered" in arrays:
        arrays["filtered"] = arrays["filtered"].view(bool)
    if "pca" in arrays:
        fields, embedding = arrays["pca"]
        arrays["pca"] = Pca(embedding, PcaModel.named(fields, matrix))
    names = None if matrix.cells is None else matrix.cells.take(arrays["indices"])
    return Sketch(cells=matrix.rows, method=method, seed=seed, options=settled, names=names, **arrays)


def _size(n: int | None, fraction: float | None) -> tuple[int | None, float | None]:
    if n is not None and fraction is not None:
        raise TypeError("give the size of the sketch as either n or fraction")
    if isinstance(n, float) and 0 < n < 1:
        raise TypeError(f"n is a number of cells; for a share of them write fraction={n}")
    return None if n is None else whole("n", n), None if fraction is None else float(fraction)


def sketch_rows(picks: Sketch | ArrayLike, matrix: Named) -> NDArray[np.int64]:
    """The distinct rows of a sketch, in the order given."""
    if isinstance(picks, Sketch):
        if picks.cells != matrix.rows:
            raise ValueError(f"the sketch was drawn from {picks.cells} cells, but the matrix has {matrix.rows}")
        if picks.names is None or matrix.cells is None or picks.names.equals(matrix.cells[picks.indices]):
            return picks.indices
        raise ValueError("the sketch's cells have other names in this matrix, which must keep its order")
    rows = positions("the sketch", picks, matrix.rows, matrix.cells)
    if len(rows) == 0:
        raise ValueError("the sketch is empty")
    if len(outside := rows[(rows < 0) | (rows >= matrix.rows)]):
        raise ValueError(f"the sketch has row {outside[0]}, but the matrix only rows 0 to {matrix.rows - 1}")
    if len(repeated := rows[pd.Index(rows).duplicated()]):
        raise ValueError(f"the sketch has row {repeated[0]} more than once")
    return rows
