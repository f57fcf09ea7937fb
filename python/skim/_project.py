from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._filters import dropped_cells, split_filters
from ._labels import aligned, has_names
from ._matrices import Matrix, Named, as_cells, as_counts, holds_counts, is_dask, named
from ._options import documented, plain, refuse_options, threads_of, without
from ._pca import Pca, PcaModel, drawn_pca
from ._progress import Listener, Progress, listening
from ._projector import Projector
from ._sketch import Sketch, sketch_rows


@dataclass(frozen=True, eq=False)
class Projection:
    """A sketch's analysis for all cells, in their order. What was not asked for is None."""

    labels: Any = None  #: A categorical Series; a DataFrame if several columns were given.
    scores: Any = None  #: Each label's share among the nearest picks, likewise. A sketch cell's own label has 1.
    values: Any = None  #: An array with the dimensions of that given; a Dask array if the cells are one.
    umap: Any = None  #: Likewise.
    pca: Pca | None = None  #: For counts, the PCA that was used, and all cells in it.
    options: dict[str, Any] = field(default_factory=dict, repr=False)  #: Those of the vote, as they were used.
    distances: Any = None  #: With labels, a Series of each cell's distance to the nearest sketch cell.


@documented(projection=_core.project_table)
def project(
    X: Matrix,
    sketch: Sketch | ArrayLike,
    labels: ArrayLike | Mapping[str, ArrayLike] | None = None,
    *,
    values: ArrayLike | None = None,
    umap: ArrayLike | None = None,
    members: ArrayLike | None = None,
    dropped: ArrayLike | None = None,
    refit: bool = False,
    counts: bool | None = None,
    threads: int = 0,
    progress: Progress = None,
    **options: Any,
) -> Projection:
    """Carries what was found out about a sketch to every cell.

    A cell takes the label of its pick. If the sketch has no members, or `neighbours` is given, the nearest sketch cells
    vote instead. Values and the UMAP always come from the nearest.

    `labels`, `values` and `umap` have a row for each sketch cell, in the order of `sketch`. Where both they and `X`
    have names for cells, rows are matched by name.

    Args:
        X: All cells: an embedding, which may be a Dask array, or counts.
        sketch: What `skim.sketch` returned, or row numbers, names or a mask.
        labels: One column of labels, or a data frame or dictionary of several. A cell without one does not vote.
        values: Numbers, such as pseudotime or corrected PCs. NaN is missing.
        umap: The sketch's map, in two or three columns.
        members: Each cell's pick, numbered in any way. By default those of `sketch`.
        dropped: Cells that get no label, and NaN for numbers. By default those of `sketch`, or as in `skim.sketch`.
        refit: For counts, works in a PCA of the sketch alone, as Seurat does: 30 components of 2,000 genes, and a vote.
        counts: Whether `X` holds counts, which are placed in the sketch's PCA or else in that of `skim.pca`. By default
            a sparse matrix does.
        threads: As in `skim.sketch`.
        progress: As in `skim.sketch`.
        **options: Those below, and for counts those of `skim.pca`.
    """
    matrix = named(X)
    threads = threads_of(threads)
    on_counts = holds_counts(matrix, counts)
    if labels is None and values is None and umap is None and not on_counts:
        raise TypeError("give labels, values or umap to project")
    if refit and not on_counts:
        raise TypeError("refit fits a PCA, and so needs counts")
    if dropped is None and isinstance(sketch, Sketch):
        dropped = sketch.dropped
    failed = dropped_cells(matrix, on_counts, dropped, options, threads, progress)
    options = split_filters(options)[1]
    if members is None and isinstance(sketch, Sketch):
        members = sketch.members
    if options.get("neighbours") is not None or refit:
        members = None
    vote = {name: usual if options.get(name) is None else options[name] for name, _, usual in _core.project_table}
    vote, options = plain(vote), without(options, _core.project_table)
    _core.ProjectOptions(vote)  # Refuses a wrong one before the long work.
    if not on_counts:
        refuse_options(options, "a projection in an embedding")
    picks = _Picks(sketch_rows(sketch, matrix), matrix)
    columns = _label_columns(labels, picks)
    analysis = (
        [_as_text(column) for column in columns.values()],
        picks.table("values", values),
        picks.table("umap", umap),
        picks.members(members if columns else None, matrix),
        failed,
    )

    with listening(progress) as listener:
        fitted = None
        if refit:
            fitted = _sketch_pca(matrix, picks.ascending, options, threads, listener)
        elif on_counts:
            drawn = sketch if isinstance(sketch, Sketch) else None
            model = drawn.pca.model if drawn and drawn.pca else None
            fitted = drawn_pca(matrix, model, drawn.options if drawn else {}, options, threads, listener, failed)
        embedding = matrix.values if fitted is None else fitted.embedding
        if is_dask(embedding):
            from ._dask import project_blocks

            voted, carried, placed, distances = project_blocks(embedding, picks.ascending, analysis, vote, listener)
        else:
            cells = as_cells(embedding)
            coordinates = _core.copy_rows(cells, picks.ascending, threads, listener)
            projector = Projector(coordinates, picks.ascending, analysis, vote, threads, listener)
            voted, carried, placed, distances = projector.core.project(cells, 0, threads, listener)

    found, scores = {}, {}
    for (key, column), (texts, codes, shares) in zip(columns.items(), voted, strict=True):
        found[key] = pd.Series(_from_text(column, texts, codes), index=matrix.cells, name=key, copy=False)
        scores[key] = pd.Series(shares, index=matrix.cells, name=key, copy=False)
    several = isinstance(labels, Mapping | pd.DataFrame)
    return Projection(
        pd.DataFrame(found) if several else next(iter(found.values()), None),
        pd.DataFrame(scores) if several else next(iter(scores.values()), None),
        None if values is None else carried[:, 0] if np.ndim(values) == 1 else carried,
        None if umap is None else placed,
        fitted,
        vote | {"by_members": len(analysis[3]) > 0},
        pd.Series(distances, index=matrix.cells, name="distance", copy=False) if columns else None,
    )


class _Picks:
    """Puts what users give for each sketch cell in the order of the matrix."""

    def __init__(self, rows: NDArray[np.int64], matrix: Named) -> None:
        self.order = np.argsort(rows)
        self.ascending = rows[self.order]
        self.rows = pd.Index(rows)
        self.names = None if matrix.cells is None else matrix.cells[rows]

    def arrange(self, what: str, table: Any) -> Any:
        names = self.names
        if names is None and has_names(table) and self.rows.isin(table.index).all():
            names = self.rows  # It was cut from a table of all cells, and keeps their row numbers.
        table = aligned(what, table, len(self.rows), names)
        return table.iloc[self.order] if hasattr(table, "iloc") else table[self.order]

    def members(self, given: Any, matrix: Named) -> NDArray[np.int32]:
        if given is None:
            return np.empty(0, np.int32)
        numbers = np.ascontiguousarray(aligned("members", given, matrix.rows, matrix.cells), np.int32)
        if len(found := _core.members_among(numbers, self.ascending)) == 0:
            raise ValueError("the members are not those of this sketch, each of whose cells needs a pick of its own")
        return found

    def table(self, what: str, numbers: Any) -> NDArray[np.float64]:
        if numbers is None:
            return np.empty((0, 0))
        if hasattr(numbers, "iloc"):
            table = self.arrange(what, numbers).to_numpy(dtype=float, na_value=np.nan)
        else:
            table = self.arrange(what, np.asarray(numbers, dtype=float))
        if table.ndim > 2 or table.size == 0:
            raise ValueError(f"{what} must be a column or a table of numbers, but has the shape {table.shape}")
        return np.ascontiguousarray(table.reshape(len(table), -1))


def _label_columns(labels: Any, picks: _Picks) -> dict[Any, pd.Categorical]:
    if labels is None:
        return {}
    given = labels.items() if isinstance(labels, Mapping | pd.DataFrame) else [(getattr(labels, "name", None), labels)]
    columns = {}
    for key, column in given:
        if isinstance(column, str) or np.ndim(column) != 1:
            raise TypeError("labels must hold a label for each sketch cell; give several columns as a data frame")
        columns[key] = pd.Categorical(picks.arrange("labels", pd.Series(column)))
    return columns


def _texts(column: pd.Categorical) -> pd.Index:
    """Labels vote as text, so that ties fall as they do in the command."""
    texts = pd.Index([str(category) for category in column.categories], dtype=object)
    if not texts.is_unique:
        raise ValueError(f"two different labels are both written {texts[texts.duplicated()][0]}")
    return texts


def _as_text(column: pd.Categorical) -> list[str]:
    return np.append(_texts(column).to_numpy(), "")[column.codes].tolist()  # A missing label's code is -1.


def _from_text(column: pd.Categorical, texts: list[str], codes: NDArray[np.int32]) -> pd.Categorical:
    places = np.append(_texts(column).get_indexer(texts), -1).astype(column.codes.dtype)
    return pd.Categorical.from_codes(places[codes], dtype=column.dtype)


def _sketch_pca(
    matrix: Named, rows: NDArray[np.int64], options: Mapping[str, Any], threads: int, listener: Listener
) -> Pca:
    counts, settled = as_counts(matrix, options)
    model = PcaModel.named(_core.fit_sketch_pca(counts, rows, settled, threads, listener), matrix)
    return Pca(_core.project_pca(model, counts, threads, listener), model)
