from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._labels import label_codes
from ._matrices import Matrix, anywhere, as_counts, holds_counts, named
from ._options import documented, plain, seed_of, threads_of
from ._progress import Progress, listening


@documented(leverage=_core.leverage_table)
def leverage(
    X: Matrix,
    *,
    by: ArrayLike | None = None,
    counts: bool | None = None,
    seed: int = 0,
    threads: int = 0,
    progress: Progress = None,
    **options: Any,
) -> NDArray[np.float64]:
    """Each cell's leverage: how much of the leading structure of the data rests on it.

    Args:
        X: Counts or an embedding, with one row a cell. A Dask array of an embedding is scored where it lies.
        by: For counts, a label for each cell. Each group is scored on its own, as Seurat's layers are.
        counts: Whether `X` holds counts. By default only a sparse matrix does.
        seed: Matters only to the estimate.
        threads: As in `skim.sketch`.
        progress: As in `skim.sketch`.
        **options: Those below. Only the first four apply to an embedding.
    """
    matrix = named(X)
    seed, threads = seed_of(seed), threads_of(threads)
    with listening(progress) as listener:
        if holds_counts(matrix, counts):
            source, settled = as_counts(matrix, options)
            groups = label_codes("by", by, matrix.rows, matrix.cells)[0]
            plan = _core.LeverageOptions(settled, True)
            return _core.leverage_of_counts(source, plan, groups, seed, threads, listener)
        if by is not None:
            raise ValueError("by applies only to counts: the cells of an embedding are scored together")
        plan = _core.LeverageOptions(plain(options), False)
        return _core.leverage_of_cells(anywhere(matrix.values, listener), plan, seed, threads, listener)
