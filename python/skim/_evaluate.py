from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._filters import dropped_cells, split_filters
from ._labels import aligned, label_codes
from ._matrices import Matrix, as_cells, holds_counts, named
from ._options import among, documented, plain, refuse_options, seed_of, threads_of, without
from ._pca import drawn_pca
from ._progress import Progress, listening
from ._sketch import Sketch, sketch_rows

_COLUMNS = ["cells", "picks", "enrichment", "weight", "uniform_picks", "uniform_enrichment", "uniform_weight"]


@dataclass(frozen=True)
class Distances:
    """How far all cells lie from a sketch, in the units of the matrix. Smaller is better."""

    hausdorff: float  #: The largest distance from a cell to its nearest pick.
    robust_hausdorff: float  #: The same without the farthest `robust_q` of the cells.
    mean_distance: float
    wasserstein_weighted: float | None  #: From all cells to the picks with their weights, if they have any.
    wasserstein_unweighted: float  #: Large on purpose where a sketch enriches rare types.


@dataclass(frozen=True)
class MissedGroup:
    """Similar cells, none of them picked, that the sketch does not stand for."""

    cells: int
    index: int  #: The row of a typical cell.
    cell: Any  #: That cell's name, or its row if the cells have no names.
    distance: float  #: From its cells to their nearest picks, as a root mean square.
    spread: float  #: The same from its cells to one another.
    label: Any  #: Its commonest of `labels`, or None.


@dataclass(frozen=True)
class Verdict:
    """Whether a sketch is large enough, judged without labels. A type that lies within another can go unnoticed."""

    enough: bool
    poorly_covered: list[MissedGroup]  #: Up to ten of the groups that it misses, the worst first.
    suggested_size: int  #: A size to try with `refined`, or the sketch's own if that is enough.
    missed_groups: int  #: Listed or not.
    missed_cells: int  #: In all those groups.


@dataclass(frozen=True)
class _Report:
    """What the page needs besides the figures."""

    evaluation: _core.Evaluation
    cells: _core.Cells
    names: pd.Index | None
    labels: Mapping[str, tuple[NDArray[np.int32], pd.Index]]
    sketch: Sketch | None


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A sketch beside a uniform one of the same size."""

    sketch: Distances
    uniform: Distances
    robust_q: float
    wasserstein_estimator: str = field(repr=False)
    types: pd.DataFrame | None = field(repr=False)  #: Cells, picks, enrichment and weight for each of `labels`.
    groups: pd.DataFrame | None = field(repr=False)  #: The same for `by`.
    verdict: Verdict
    _report: _Report | None = field(repr=False)

    def __getstate__(self) -> dict[str, Any]:
        """Only the figures are pickled, not the matrix."""
        return vars(self) | {"_report": None}

    @property
    def lost(self) -> list[Any]:
        """The types of which the sketch has no cell."""
        return [] if self.types is None else self.types.index[self.types["picks"] == 0].dropna().tolist()

    def report(self, *, title: str = "", umap: Matrix | None = None) -> str:
        """One self-contained web page. Its map shows `umap`, or else the first two columns of the matrix."""
        if self._report is None:
            raise ValueError("a report needs the matrix, which a pickled evaluation has lost")
        content, picks = self._report, self._report.sketch
        parts: dict[str, Any] = {"title": title, "method": "", "filtered": np.empty(0, np.uint8)}
        parts["names"] = [str(group.cell) for group in self.verdict.poorly_covered]
        if umap is not None:
            parts["umap"] = as_cells(named(aligned("umap", umap, content.cells.rows, content.names)).values)
        if picks is not None:
            parts["method"] = picks.method
            if picks.filtered is not None:
                parts["filtered"] = picks.filtered.view(np.uint8)
            if picks.feedback is not None:
                parts.update(feedback=as_cells(picks.feedback), stride=picks.options.get("stride") or 1)
        labels = [(name, codes, list(map(str, levels))) for name, (codes, levels) in content.labels.items()]
        return content.evaluation.report(content.cells, labels, parts)


@documented(evaluation=_core.evaluate_table)
def evaluate(
    X: Matrix,
    sketch: Sketch | ArrayLike,
    *,
    weights: ArrayLike | None = None,
    labels: ArrayLike | None = None,
    by: ArrayLike | None = None,
    dropped: ArrayLike | None = None,
    seed: int = 0,
    counts: bool | None = None,
    threads: int = 0,
    progress: Progress = None,
    **options: Any,
) -> Evaluation:
    """Says whether a sketch is large enough, and measures it beside a uniform sketch of the same size.

    Args:
        X: An embedding, or counts, which are measured in their principal components. One row is a cell.
        sketch: What `skim.sketch` returned, or row numbers, names or a mask from any tool.
        weights: One for each pick, in the order of `sketch`. By default its own, if it has any.
        labels: Each cell's type.
        by: Each cell's group, such as its sample.
        dropped: Cells that take no part. By default those of `sketch`, or as in `skim.sketch`.
        seed: Draws the uniform sketch, and the cells that the Wasserstein distance transports.
        counts: Whether `X` holds counts. By default only a sparse matrix does.
        threads: As in `skim.sketch`.
        progress: As in `skim.sketch`.
        **options: Those below, and for counts those of `skim.pca`, by default the ones that `sketch` was drawn with.
    """
    matrix = named(X)
    rows = sketch_rows(sketch, matrix)
    order = np.argsort(rows)
    picks = sketch if isinstance(sketch, Sketch) else None
    if weights is None and picks is not None:
        weights = picks.weights
    ordered = np.empty(0)
    if weights is not None:
        names = None if matrix.cells is None else matrix.cells[rows]
        ordered = np.asarray(aligned("weights", weights, len(rows), names), dtype=float)[order]
    coded = {
        key: label_codes(what, column, matrix.rows, matrix.cells)
        for key, what, column in (("type", "labels", labels), ("group", "by", by))
        if column is not None
    }
    settings, options = plain(among(options, _core.evaluate_table)), without(options, _core.evaluate_table)
    with listening(progress) as listener:
        on_counts = holds_counts(matrix, counts)
        given = picks.dropped if picks and dropped is None else dropped
        failed = np.setdiff1d(dropped_cells(matrix, on_counts, given, options, threads, listener), rows)
        options = split_filters(options)[1]
        if on_counts:
            model = picks.pca.model if picks and picks.pca else None
            cells = as_cells(
                drawn_pca(matrix, model, picks.options if picks else {}, options, threads, listener, failed).embedding
            )
        else:
            refuse_options(options, "an evaluation in an embedding")
            cells = as_cells(matrix.values)
        found = _core.evaluate(
            cells, rows[order], ordered, failed, seed_of(seed), settings, threads_of(threads), listener
        )
    tables = {key: _composition(found, *column) for key, column in coded.items()}
    return Evaluation(
        Distances(*found.sketch),
        Distances(*found.uniform),
        found.robust_q,
        found.estimator,
        tables.get("type"),
        tables.get("group"),
        _verdict(found, matrix.cells, *coded.get("type", label_codes("labels", None, 0, None))),
        _Report(found, cells, matrix.cells, coded, picks),
    )


def _verdict(
    evaluation: _core.Evaluation, names: pd.Index | None, codes: NDArray[np.int32], levels: pd.Index
) -> Verdict:
    enough, found, size, missed_groups, missed_cells = evaluation.verdict(codes)
    labels = [*levels, None]
    groups = [
        MissedGroup(cells, row, row if names is None else names[row], distance, spread, labels[code])
        for cells, row, distance, spread, code in found
    ]
    return Verdict(enough, groups, size, missed_groups, missed_cells)


def _composition(evaluation: _core.Evaluation, codes: NDArray[np.int32], levels: pd.Index) -> pd.DataFrame:
    rows = evaluation.composition(codes)
    names = [*levels, None]  # A missing label's code is -1.
    index = pd.Index([names[row[0]] for row in rows], dtype=object, tupleize_cols=False)
    return pd.DataFrame([row[1:] for row in rows], index=index, columns=_COLUMNS)
