"""Turns the matrices that users have into the library's `Cells` and `Counts`, without copying them."""

import functools
import sys
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from . import _core
from ._labels import positions
from ._options import plain
from ._progress import Listener

#: A numpy array, data frame, scipy sparse matrix or Dask array, or an h5py, zarr or anndata matrix on disk.
Matrix = Any


@dataclass(frozen=True)
class Named:
    """A matrix with names for its cells and genes."""

    values: Matrix
    cells: pd.Index | None = None
    genes: pd.Index | None = None

    @property
    def rows(self) -> int:
        return int(self.values.shape[0])


def is_dask(matrix: Matrix) -> bool:
    return "dask.array" in sys.modules and isinstance(matrix, sys.modules["dask.array"].Array)


def is_sparse(matrix: Matrix) -> bool:
    """Whether it is one of scipy's sparse matrices, or one of anndata's on disk."""
    return isinstance(getattr(matrix, "format", None), str) and hasattr(matrix, "shape")


def named(matrix: Matrix) -> Named:
    """The matrix, checked to be a table of real numbers."""
    given = matrix if isinstance(matrix, Named) else Named(matrix)
    values, cells, genes = given.values, given.cells, given.genes
    if isinstance(values, pd.DataFrame):
        values, cells, genes = _frame_values(values), values.index, values.columns
    elif hasattr(values, "obsm"):
        raise TypeError("this function takes a matrix; for AnnData use its namesake in skim.pp or skim.tl")
    elif isinstance(values, np.ma.MaskedArray):
        values = np.ma.filled(values.astype(float), np.nan)
    elif not isinstance(getattr(values, "dtype", None), np.dtype):
        values = np.asarray(values)
    if len(values.shape) != 2:
        raise ValueError(f"the matrix needs a row for each cell and a column for each value, but is {values.shape}")
    if values.dtype.kind not in "fiub":
        raise TypeError(f"the matrix must hold real numbers, but holds {values.dtype}")
    if is_dask(values) and np.isnan(values.shape).any():
        values = values.copy().compute_chunk_sizes()
    return Named(values, cells, genes)


def _frame_values(frame: pd.DataFrame) -> Matrix:
    for column, dtype in frame.dtypes.items():
        if dtype.kind not in "fiub":
            raise TypeError(f"column {column!r} holds {dtype}, not numbers; names of cells belong in the index")
    if frame.shape[1] and all(isinstance(dtype, pd.SparseDtype) and dtype.fill_value == 0 for dtype in frame.dtypes):
        return frame.sparse.to_coo()
    if all(isinstance(dtype, np.dtype) and dtype.kind != "b" for dtype in frame.dtypes):
        return frame.to_numpy()
    return frame.to_numpy(dtype=float, na_value=np.nan)


def holds_counts(matrix: Named, counts: bool | None) -> bool:
    if counts is not None:
        return counts
    if is_sparse(matrix.values._meta if is_dask(matrix.values) else matrix.values):
        return True
    if _looks_like_counts(matrix.values):
        raise ValueError(
            f"the matrix's {matrix.values.shape[1]} columns of whole numbers look like counts; give counts=True, or "
            "counts=False to use them as they are"
        )
    return False


def _looks_like_counts(values: Matrix) -> bool:
    """Whether a dense matrix is too wide, too sparse and too whole to be an embedding, as the command judges it."""
    if values.shape[1] <= 200:
        return False
    top = np.asarray(values[0 : min(8, values.shape[0])], dtype=float)
    return bool(top.size and top.min() == 0 and top.max() > 1 and (top == np.floor(top)).all())


def as_cells(values: Matrix) -> _core.Cells:
    """An embedding. What the library cannot read in place is converted a few rows at a time."""
    _refuse_dask(values)
    if (
        isinstance(values, np.ndarray)
        and values.dtype in (np.float32, np.float64)
        and values.flags.aligned
        and all(stride > 0 and stride % values.itemsize == 0 for stride in values.strides)
    ):
        return _core.cells_in_memory(values)
    source = _by_row(values) if is_sparse(values) else _Slabs(values) if _Slabs.suit(values) else values

    exact_type = np.float32 if np.can_cast(values.dtype, np.float32) else np.float64

    def read(first: int, count: int) -> np.ndarray:
        block: Matrix = source[first : first + count]
        return np.require(block.toarray() if is_sparse(block) else block, exact_type, ["C", "A"])

    return _core.cells_on_demand(values.shape[0], values.shape[1], read)


def anywhere(values: Matrix, listener: Listener) -> _core.Cells:
    """An embedding, which stays where it lies if it is a Dask array."""
    if not is_dask(values):
        return as_cells(values)
    from ._dask import cells_of

    return cells_of(values, listener)


class _Slabs:
    """Reads an h5py or zarr array by whole rows of chunks, which it would otherwise decode for every few cells."""

    MOST_BYTES = 128 * 2**20

    @classmethod
    def suit(cls, array: Matrix) -> bool:
        chunks = getattr(array, "chunks", None)
        return bool(chunks and chunks[0] * array.shape[1] * array.dtype.itemsize <= cls.MOST_BYTES)

    def __init__(self, array: Matrix) -> None:
        # Tiny chunks are taken several at a time, as each read has a fixed cost too.
        self.size = size = array.chunks[0] * max(1, 2**16 // (array.chunks[0] * max(array.shape[1], 1)))
        self.load = functools.lru_cache(maxsize=3)(lambda first: array[first : first + size])
        self.lock = threading.Lock()

    def __getitem__(self, rows: slice) -> np.ndarray:
        starts = range(rows.start - rows.start % self.size, rows.stop, self.size)
        with self.lock:
            return np.concatenate([self.load(at)[max(rows.start - at, 0) : rows.stop - at] for at in starts])


def as_counts(matrix: Named, options: Mapping[str, Any]) -> tuple[_core.Counts, dict[str, Any]]:
    """Counts or their logarithms, and the options with `normalised` decided and `features` as columns."""
    settled = plain(options)
    normalised = settled.get("normalised")
    counts = _raw_counts(matrix.values)
    kind = _core.kind_of(counts)
    if kind is _core.ValueKind.negative:
        raise ValueError(
            "the matrix has negative values, so it is scaled or an embedding; give counts or their logarithms, or use "
            "it as an embedding with counts=False (for AnnData, use_rep='X')"
        )
    if normalised is None:
        if kind is _core.ValueKind.linear:
            raise ValueError(
                "the matrix has fractions too large to be logarithms of counts; give normalised=False to normalise it "
                "and take logarithms, or normalised=True to use it as it is"
            )
        settled["normalised"] = kind is _core.ValueKind.logs
    if settled["normalised"] and settled.get("total") is not None:
        raise ValueError("the matrix is normalised already, so total does not apply")
    if settled.get("features") is not None:
        settled["features"] = positions("features", settled["features"], counts.cols, matrix.genes)
        if len(settled["features"]) == 0:
            raise ValueError("features names no gene")
    return _core.checked_as(counts, kind if normalised is None else _core.ValueKind.linear), settled


def _raw_counts(values: Matrix) -> _core.Counts:
    _refuse_dask(values)
    if not is_sparse(values):
        return _core.counts_from_dense(as_cells(values))
    source = _by_row(values)
    if not hasattr(source, "indptr"):
        return _core.counts_on_demand(
            source.shape[0], source.shape[1], lambda first, count: _raw_counts(source[first : first + count])
        )
    data_type = source.dtype if source.dtype in (np.float64, np.int32, np.int64) else np.float32
    index_type = np.int32 if source.indices.dtype == np.int32 else np.int64
    return _core.counts_in_memory(
        source.shape[1],
        np.require(source.indptr, np.int64, ["C", "A"]),
        np.require(source.indices, index_type, ["C", "A"]),
        np.require(source.data, data_type, ["C", "A"]),
    )


def _by_row(sparse: Matrix) -> Matrix:
    if sparse.format == "csr":
        return sparse
    if hasattr(sparse, "tocsr"):
        return sparse.tocsr()
    raise ValueError("the matrix is stored on disk by gene, so its cells cannot be streamed; load it, or use its PCs")


def _refuse_dask(values: Matrix) -> None:
    if is_dask(values):
        raise ValueError("this needs all cells on one machine; call .compute() on the Dask array first")
