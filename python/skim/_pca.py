from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import _core
from ._filters import dropped_cells, split_filters
from ._matrices import Matrix, Named, as_counts, named
from ._options import among, documented, threads_of
from ._progress import Progress, listening


@dataclass(frozen=True, eq=False)
class PcaModel:
    """A cell lies at the sum over `genes` of `min(clip, (expression - mean) / deviation) * loadings`."""

    matrix_genes: int  #: The number of columns of the matrix that it was fitted on.
    total: float
    normalised: bool  #: Whether that matrix held logarithms already.
    clip: float
    genes: NDArray[np.int64] = field(repr=False)  #: The columns that it uses.
    means: NDArray[np.float64] = field(repr=False)
    deviations: NDArray[np.float64] = field(repr=False)
    loadings: NDArray[np.float64] = field(repr=False)  #: Genes by components.
    component_deviations: NDArray[np.float64] = field(repr=False)
    gene_names: pd.Index | None = field(default=None, repr=False)  #: Those of `genes`.

    @classmethod
    def named(cls, fields: Mapping[str, Any], matrix: Named) -> "PcaModel":
        return cls(**fields, gene_names=None if matrix.genes is None else matrix.genes[fields["genes"]])

    def has_genes_of(self, matrix: Named) -> bool:
        """Whether its genes have the same names and places in `matrix`, as far as both have names."""
        if matrix.genes is None or self.gene_names is None:
            return True
        return len(matrix.genes) == self.matrix_genes and bool(matrix.genes[self.genes].equals(self.gene_names))

    def transform(
        self, X: Matrix, *, normalised: bool | None = None, threads: int = 0, progress: Progress = None
    ) -> NDArray[np.float32]:
        """Places cells in this PCA.

        `X` needs the genes of the fit, in their order. It must hold counts if the fit did, and logarithms if that did,
        unless `normalised` says which it holds.
        """
        matrix = replace(named(X), annotated=True)  # Its columns must be those of the fit.
        if not self.has_genes_of(matrix):
            raise ValueError("the matrix needs the genes that the PCA was fitted on, in the same order")
        counts, settled = as_counts(matrix, {"normalised": normalised})
        if normalised is None and settled["normalised"] != self.normalised:
            fitted, given = ("logarithms", "counts") if self.normalised else ("counts", "logarithms")
            raise ValueError(
                f"the PCA was fitted on {fitted}, but the matrix seems to hold {given}; give normalised=False to "
                f"scale each cell to {self.total:g} and take logarithms, or normalised=True to use it as it is"
            )
        model = replace(self, normalised=settled["normalised"])
        with listening(progress) as listener:
            return _core.project_pca(model, counts, threads_of(threads), listener)


@dataclass(frozen=True, eq=False)
class Pca:
    """A PCA, and the cells that it was fitted on."""

    embedding: NDArray[np.float32]  #: Cells by components.
    model: PcaModel


@documented(PCA=_core.pca_table, filters=_core.filter_table)
def pca(X: Matrix, *, dropped: Any = None, threads: int = 0, progress: Progress = None, **options: Any) -> Pca:
    """Chooses variable genes, normalises, scales and finds principal components, as Seurat does.

    Args:
        X: Counts, or their logarithms, with one row a cell: dense or sparse, in memory or on disk.
        dropped: As in `skim.sketch`. They are placed in the PCA, but do not shape it.
        threads: As in `skim.sketch`.
        progress: As in `skim.sketch`.
        **options: Those below. `features` may be names, positions or a mask.
    """
    matrix = named(X)
    counts, settled = as_counts(matrix, split_filters(options)[1])
    failed = dropped_cells(matrix, True, dropped, options, threads, progress)
    with listening(progress) as listener:
        fields, embedding = _core.pca(counts, failed, settled, threads_of(threads), listener)
    return Pca(embedding, PcaModel.named(fields, matrix))


def drawn_pca(
    matrix: Named,
    model: PcaModel | None,
    drawn: Mapping[str, Any],
    options: Mapping[str, Any],
    threads: int,
    progress: Progress,
    dropped: Any = None,
) -> Pca:
    """Counts in the space that a sketch was drawn in: its `model` if that still fits, or a PCA with its options.

    Any `options` ask for another PCA.
    """
    if matrix.kept is not None and drawn.get("features") is not None:  # They were recorded as places among the genes.
        drawn = {**drawn, "features": matrix.kept[drawn["features"]]}
    if model is None or options or model.matrix_genes != matrix.cols or not model.has_genes_of(matrix):
        usual = {name: value for name, value in among(drawn, _core.pca_table).items() if name != "normalised"}
        return pca(matrix, dropped=dropped, threads=threads, progress=progress, **(options or usual))
    try:
        normalised = as_counts(matrix, {})[1]["normalised"]  # The user may have normalised them since.
    except ValueError:  # Their kind does not show, so the user named it for the sketch.
        normalised = model.normalised
    return Pca(model.transform(matrix, normalised=normalised, threads=threads, progress=progress), model)
