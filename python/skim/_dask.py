"""Runs the library's block passes on a Dask array, with whichever scheduler is current.

Every task is a pure function of the array and of constants in the graph, so Dask can redo what a lost worker held.
"""

import sys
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
_SUMS_AT_ONCE = 16


class Blocks:
    """The array in blocks of whole rows that start on the library's tiles."""

    def __init__(self, array: Any, listener: Listener) -> None:
        self.rows, self.cols = map(int, array.shape)
        if self.rows == 0 or self.cols == 0:
            raise ValueError(f"the matrix is empty: it has {self.rows} rows and {self.cols} columns")
        self.starts = _block_starts(array.chunks[0], self.cols * array.dtype.itemsize)
        self.sizes = np.diff([*self.starts, self.rows]).tolist()
        self.cells = list(array.rechunk((tuple(self.sizes), (self.cols,)), method="tasks").to_delayed().ravel())
        self.listener = listener

    def compute(self, stage: str, tasks: Sequence[Any]) -> list[Any]:
        self.listener(stage, 0, len(tasks))
        client = _current_client()
        if client is None:
            return list(dask.compute(*tasks))
        futures = client.compute(list(tasks))
        for done, future in enumerate(sys.modules["distributed"].as_completed(futures), 1):
            if future.status == "error":
                future.result()
            self.listener(stage, done, len(tasks))
        return list(client.gather(futures))

    def on_rows(self, stage: str, work: Callable[..., Any], blocks: Sequence[Any], rows: Rows, *shared: Any) -> Any:
        """Joins `work(block, its rows, *shared)` over the blocks that hold any of the ascending `rows`."""
        constants = [_constant(value) for value in shared]
        tasks = [_task(work, blocks[at], packed, *constants) for at, packed in self._split(rows)]
        return np.concatenate(self.compute(stage, tasks))

    def _split(self, rows: Rows) -> Iterator[tuple[int, Any]]:
        for at, own in enumerate(np.split(rows, np.searchsorted(rows, self.starts[1:]))):
            if len(own):
                yield at, _pack_rows(own - self.starts[at], self.sizes[at])


class DaskPasses(Blocks):
    """`skim::BlockPasses`. The library calls these methods, in its own order."""

    def moments(self) -> list[Any]:
        tasks = [_task(_moments, block, start) for block, start in zip(self.cells, self.starts, strict=True)]
        return self.compute("measuring the cells", tasks)

    def batch_grams(self, scaling: Any, batches: int, seed: int) -> Any:
        shared = _constant(scaling)
        sums = [
            _task(_grams, block, start, shared, self.rows, batches, seed)
            for block, start in zip(self.cells, self.starts, strict=True)
        ]
        while len(sums) > _SUMS_AT_ONCE:  # These sums are exact, so their order does not matter.
            sums = [_task(_add, *sums[at : at + _SUMS_AT_ONCE]) for at in range(0, len(sums), _SUMS_AT_ONCE)]
        return self.compute("summing the batches", [_task(_add, *sums)])[0]

    def record_losses(self, scaling: Any, models: Any) -> tuple[Any, ...]:
        shared = _constant((scaling, models))
        self.losses = dask.persist(*[_task(_losses, block, shared) for block in self.cells])
        summaries = self.compute("recording losses", [_task(_summary, block) for block in self.losses])
        return tuple(np.concatenate(part) for part in zip(*summaries, strict=True))

    def gather_cells(self, rows: Rows, scaling: Any) -> Any:
        return self.on_rows("gathering cells", _scaled_rows, self.cells, rows, scaling)

    def gather_losses(self, rows: Rows) -> Any:
        return self.on_rows("gathering losses", _scaled_rows, self.losses, rows)

    def assign_clusters(self, rows: Rows, centres: Any) -> Any:
        return self.on_rows("assigning cells", _clusters, self.losses, rows, centres).astype(np.int32)

    def leverage_gram(self, scales: Any) -> Any:
        # These sums round, so the total visits the blocks in order. Their products are still taken side by side.
        shared = _constant(scales)
        total = np.zeros((self.cols, self.cols))
        for block in self.cells:
            total = _task(_add_tiles, total, _task(_tile_grams, block, shared))
        return self.compute("correlating the columns", [total])[0]

    def leverage_scores(self, scales: Any, whitening: Any) -> Any:
        shared = _constant((scales, whitening))
        return np.concatenate(
            self.compute("scoring the cells", [_task(_scores, block, shared) for block in self.cells])
        )


def project_blocks(
    array: Any, rows: Rows, analysis: Analysis, vote: Mapping[str, Any], listener: Listener
) -> tuple[list[Any], Any, Any]:
    """As `Projector.core.project` for all cells. Labels are fetched; values and the UMAP stay Dask arrays."""
    blocks = Blocks(array, listener)
    coordinates = blocks.on_rows("gathering the sketch", _plain_rows, blocks.cells, rows)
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

    def table(place: int, cols: int) -> Any:
        pieces = zip(parts, blocks.sizes, strict=True)
        return da.concatenate([da.from_delayed(part[place], (size, cols), float) for part, size in pieces])

    return voted, table(1, analysis[1].shape[1]), table(2, analysis[2].shape[1])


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


def _current_client() -> Any:
    """The client that Dask would use, if it would use one."""
    owner = getattr(dask.base.get_scheduler(), "__self__", None)
    return owner if hasattr(owner, "gather") else None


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


def _moments(block: Any, start: int) -> Any:
    return _core.block_moments(as_cells(block), start)


def _grams(block: Any, start: int, scaling: Any, cells: int, batches: int, seed: int) -> Any:
    return _core.block_grams(as_cells(block), start, scaling, cells, batches, seed)


def _add(first: Any, *others: Any) -> Any:
    return sum(others, first)


def _losses(block: Any, scaling_and_models: Any) -> Any:
    return _core.block_losses(as_cells(block), *scaling_and_models)


def _summary(losses: Any) -> Any:
    return _core.block_summary(as_cells(losses))


def _scaled_rows(block: Any, packed: Any, scaling: Any = ()) -> Any:
    return _core.block_rows(as_cells(block), _unpack_rows(packed), scaling)


def _plain_rows(block: Any, packed: Any) -> Any:
    return np.asarray(block)[_unpack_rows(packed)]


def _clusters(losses: Any, packed: Any, centres: Any) -> Any:
    clusters = _core.block_clusters(as_cells(losses), _unpack_rows(packed), centres)
    return clusters.astype(np.min_scalar_type(len(centres)))


def _tile_grams(block: Any, scales: Any) -> Any:
    return _core.block_tile_grams(as_cells(block), scales)


def _add_tiles(total: Any, grams: Any) -> Any:
    return _add(total, *grams.reshape(-1, *total.shape))


def _scores(block: Any, scales_and_whitening: Any) -> Any:
    return _core.block_scores(as_cells(block), *scales_and_whitening)


def _project(block: Any, start: int, projector: Projector) -> Any:
    voted, values, umap = projector.core.project(as_cells(block), start, 1, silent)
    return (
        [(texts, codes.astype(np.min_scalar_type(len(texts))), scores) for texts, codes, scores in voted],
        values,
        umap,
    )
