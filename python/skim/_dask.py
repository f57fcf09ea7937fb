"""Runs the library's block passes on a Dask array, with whichever scheduler is current.

Every task is a pure function of the array and of constants in the graph, so Dask can redo what a lost worker held.
"""

import copy
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import dask
import dask.array as da
import numpy as np
from numpy.typing import NDArray

from . import _core
from ._matrices import as_cells
from ._progress import Listener, silent
from ._projector import Analysis, Projector

Rows = NDArray[np.int64]

#: Larger chunks are split, so that a worker with a few threads fits in 2 GB.
_MOST_BLOCK_BYTES = 64 * 2**20
#: Smaller ones are joined, as Dask spends about a millisecond on each task.
_MOST_BLOCKS_BY_CHOICE = 1024


class Blocks:
    """The library's `Scheduler`: an array in blocks of whole rows that start on the library's tiles."""

    def __init__(self, array: Any, listener: Listener) -> None:
        rows, cols = map(int, array.shape)
        if rows == 0 or cols == 0:
            raise ValueError(f"the matrix is empty: it has {rows} rows and {cols} columns")
        self.starts = _block_starts(array.chunks[0], cols * array.dtype.itemsize)
        self.sizes = np.diff([*self.starts, rows]).tolist()
        self.cells = list(array.rechunk((tuple(self.sizes), (cols,)), method="tasks").to_delayed().ravel())
        self.listener = listener
        self.scheduler = dask.base.get_scheduler()  # Now, as the library may call from another thread.

    def run(self, stage: str, message: bytes, rows: Rows | None) -> Iterator[bytes]:
        shared = _constant(message)
        parts = [(at, None) for at in range(len(self.cells))] if rows is None else self.split(rows)
        return self.compute(stage, [_task(_run, shared, self.cells[at], self.starts[at], own) for at, own in parts])

    def keep(self, stage: str, message: bytes) -> "Blocks":
        self.listener(stage, 0, len(self.cells))
        shared, kept = _constant(message), copy.copy(self)
        tasks = [_task(_keep, shared, *block) for block in zip(self.cells, self.starts, strict=True)]
        kept.cells = list(dask.persist(*tasks, scheduler=self.scheduler))
        return kept

    def compute(self, stage: str, tasks: Sequence[Any]) -> Iterator[Any]:
        """The results in order. Those of a cluster are fetched, and freed, one at a time."""
        self.listener(stage, 0, len(tasks))
        client = getattr(self.scheduler, "__self__", None)
        if client is None or not hasattr(client, "gather"):
            yield from dask.compute(*tasks, scheduler=self.scheduler)
            return
        futures = client.compute(list(tasks))[::-1]
        while futures:
            yield futures.pop().result()
            self.listener(stage, len(tasks) - len(futures), len(tasks))

    def split(self, rows: Rows) -> list[tuple[int, Any]]:
        """The blocks that hold any of the ascending `rows`, each with its own."""
        parts = enumerate(np.split(rows, np.searchsorted(rows, self.starts[1:])))
        return [(at, _pack_rows(own - self.starts[at], self.sizes[at])) for at, own in parts if len(own)]


def cells_of(matrix: Any, listener: Listener) -> _core.Cells:
    return _core.remote_cells(int(matrix.shape[0]), int(matrix.shape[1]), Blocks(matrix, listener))


def project_blocks(
    array: Any, rows: Rows, analysis: Analysis, vote: Mapping[str, Any], listener: Listener
) -> tuple[list[Any], Any, Any, Any]:
    """As `Projector.core.project` for all cells. Labels are fetched; values and the UMAP stay Dask arrays."""
    blocks = Blocks(array, listener)
    tasks = [_task(_plain_rows, blocks.cells[at], own) for at, own in blocks.split(rows)]
    coordinates = np.concatenate(list(blocks.compute("gathering the sketch", tasks)))
    if not (finite := np.isfinite(coordinates).all(axis=1)).all():
        raise ValueError(f"row {rows[~finite][0]} (counted from 0) holds NaN or infinity: every value must be finite")
    projector = _constant(Projector(coordinates, rows, analysis, vote, 0, listener))
    parts = dask.persist(
        *[_task(_project, block, start, projector) for block, start in zip(blocks.cells, blocks.starts, strict=True)]
    )
    voted = []
    for column in zip(*blocks.compute("projecting", [part[0] for part in parts]), strict=True):
        texts, codes, scores = zip(*column, strict=True)
        voted.append((texts[0], np.concatenate(codes), np.concatenate(scores)))

    distances = np.concatenate(list(blocks.compute("projecting", [part[3] for part in parts])))

    def table(place: int, cols: int) -> Any:
        pieces = zip(parts, blocks.sizes, strict=True)
        return da.concatenate([da.from_delayed(part[place], (size, cols), float) for part, size in pieces])

    return voted, table(1, analysis[1].shape[1]), table(2, analysis[2].shape[1]), distances


def _block_starts(chunks: Sequence[int], row_bytes: int) -> list[int]:
    """Each chunk's start, moved back to a tile, so that few rows have to change chunks and with that workers."""
    rows, tile = sum(chunks), _core.tile_rows
    least = rows // _MOST_BLOCKS_BY_CHOICE
    most = max(1, _MOST_BLOCK_BYTES // row_bytes // tile) * tile
    edges = [0]
    for edge in np.cumsum(chunks[:-1], dtype=np.int64) // tile * tile:
        if edges[-1] + min(least, most // 2) < edge < rows:
            edges.append(int(edge))
    return [start for first, end in zip(edges, [*edges[1:], rows], strict=True) for start in range(first, end, most)]


def _task(function: Callable[..., Any], *arguments: Any) -> Any:
    return dask.delayed(function, pure=False)(*arguments)


class _Boxed:
    """Keeps Dask from searching a constant for keys."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _constant(value: Any) -> Any:
    """A value that many tasks share, and that travels once."""
    return _task(getattr, _Boxed(value), "value")


def _pack_rows(rows: Rows, size: int) -> Any:
    """A list of rows or a bit for each row, whichever is smaller."""
    if 32 * len(rows) < size:
        return rows.astype(np.uint32)
    mask = np.zeros(size, dtype=bool)
    mask[rows] = True
    return np.packbits(mask)


# What follows runs on the workers.


def _unpack_rows(packed: Any) -> Rows:
    return (np.flatnonzero(np.unpackbits(packed)) if packed.dtype == np.uint8 else packed).astype(np.int64)


def _run(message: bytes, block: Any, start: int, packed: Any) -> bytes:
    return _core.run_block(message, as_cells(block), start, None if packed is None else _unpack_rows(packed))


def _keep(message: bytes, block: Any, start: int) -> Any:
    return _core.keep_block(message, as_cells(block), start)


def _plain_rows(block: Any, packed: Any) -> Any:
    return np.asarray(block)[_unpack_rows(packed)]


def _project(block: Any, start: int, projector: Projector) -> Any:
    voted, values, umap, distances = projector.core.project(as_cells(block), start, 1, silent)
    return (
        [(texts, codes.astype(np.min_scalar_type(-1 - len(texts))), scores) for texts, codes, scores in voted],
        values,
        umap,
        distances,
    )
