"""Turns the matrices that users have into the library's `Cells` and `Counts`, without copying them."""

import functools
import sys
import threading
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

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
    genes: pd.Index | None = None  #: Those of the columns that are `kept`.
    annotated: bool = False  #: Whether it is known to have cells in rows, and its genes have been chosen.
    kept: NDArray[np.int64] | None = None  #: The columns that are genes, if others are not.
    features: pd.Index | None = None  #: Then the names of all columns.
    symbols: pd.Index | None = None  #: For `genes`, if those are ids.

    @property
    def cols(self) -> int:
        return int(self.values.shape[1]) if self.kept is None else len(self.kept)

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
    return replace(given, values=values, cells=cells, genes=genes)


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
    """Whether it is taken as counts. If not, it is checked as an embedding."""
    values = matrix.values
    if counts or (counts is None and is_sparse(values._meta if is_dask(values) else values)):
        return True
    if not is_dask(values):
        _core.check_embedding(as_cells(values), counts is not None, matrix.annotated)
    elif counts is None and values.shape[1] > _core.widest_embedding:  # Its first rows must do, as others lie afar.
        _core.check_embedding(as_cells(np.asarray(values[:8])), False, True)
    return False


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
    source = by_cell(values) if is_sparse(values) else _Slabs(values) if _Slabs.suit(values) else values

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
    """The genes' counts or logarithms, and the options with `normalised` decided and `features` as their columns."""
    settled = plain(options)
    feature_type = settled.pop("feature_type", None) or ""
    counts = gene_counts(matrix)
    if not matrix.annotated:
        _core.check_cells_in_rows(counts)
        names = [] if matrix.genes is None else matrix.genes.astype(str).tolist()
        if _core.choose_features(counts.cols, _core.types_of_features(names, [], ""), feature_type)[1]:
            raise ValueError("the matrix has peaks beside genes; give the columns of one kind, or an AnnData of it")
    counts = _core.settle_values(counts, settled.get("normalised"), lambda found: settled.update(normalised=found))
    if settled["normalised"] and settled.get("total") is not None:
        raise ValueError("the matrix is normalised already, so total does not apply")
    if settled.get("features") is not None:
        everything = matrix.genes if matrix.kept is None else matrix.features
        listed = np.unique(positions("features", settled["features"], matrix.values.shape[1], everything))
        settled["features"] = listed if matrix.kept is None else np.flatnonzero(np.isin(matrix.kept, listed))
        if len(settled["features"]) == 0:
            raise ValueError("features names no gene")
    return counts, settled


def gene_counts(matrix: Named) -> _core.Counts:
    counts = _raw_counts(matrix.values)
    return counts if matrix.kept is None else _core.column_view(counts, matrix.kept)


def stored_lines(values: Matrix) -> _core.Counts:
    """The rows of a matrix, or its columns if it is stored by gene."""
    if getattr(values, "format", None) != "csc":
        return _raw_counts(values)
    if hasattr(values, "indptr"):
        return _raw_counts(values.T)
    rows, cols = values.shape
    return _core.counts_on_demand(cols, rows, lambda first, count: _raw_counts(values[:, first : first + count].T))


def _raw_counts(values: Matrix) -> _core.Counts:
    _refuse_dask(values)
    if not is_sparse(values):
        return _core.counts_from_dense(as_cells(values))
    source = by_cell(values)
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


def by_cell(values: Matrix) -> Matrix:
    """A sparse matrix as CSR. One on disk is loaded for that, unless it is CSR already."""
    if not is_sparse(values) or values.format == "csr":
        return values
    return (values if hasattr(values, "tocsr") else values.to_memory()).tocsr()


def _refuse_dask(values: Matrix) -> None:
    if is_dask(values):
        raise ValueError("this needs all cells on one machine; call .compute() on the Dask array first")
