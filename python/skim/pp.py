"""Preprocessing of AnnData, in the manner of `scanpy.pp`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _anndata, _leverage, _pca, _sketch
from ._progress import Progress

if TYPE_CHECKING:
    from anndata import AnnData

__all__ = ["leverage", "pca", "sketch"]


def sketch(
    adata: AnnData,
    n: int | None = None,
    *,
    fraction: float | None = None,
    method: str = "skim",
    seed: int = 0,
    by: str | ArrayLike | None = None,
    shares: Literal["proportional", "equal"] = "proportional",
    cap: int | None = None,
    minimum: int = 1,
    include: str | ArrayLike | None = None,
    exclude: str | ArrayLike | None = None,
    use_rep: str | None = None,
    n_pcs: int | None = None,
    layer: str | None = None,
    key_added: str = "sketch",
    copy: bool = False,
    subset: bool = False,
    threads: int = 0,
    progress: Progress = None,
    **options: Any,
) -> AnnData | None:
    """Marks a sketch in `adata`, which keeps all its cells. The other arguments are those of `skim.sketch`.

    Sets `obs[key_added]` (picked or not), `obs[key_added + "_weight"]` (0 if not) and `uns[key_added]["params"]`.

    Args:
        by: A column of `obs`, or a label for each cell.
        include: A column of `obs` that holds True or False, or cells as names, rows or a mask.
        exclude: Likewise.
        use_rep: The embedding in `obsm`, or "X". By default `X_pca`, and if there is none the counts in `X`.
        n_pcs: Uses only so many of its first columns.
        layer: Uses the counts, or their logarithms, in this layer.
        key_added: The name of the results.
        copy: Leaves `adata` as it is, and returns a marked copy.
        subset: Returns the picked cells alone, as a new AnnData in memory.
    """
    matrix, counts, chosen = _anndata.representation(adata, use_rep, layer, n_pcs)
    output = adata if subset else _anndata.target(adata, copy)
    picks = _sketch.sketch(
        matrix,
        n,
        fraction=fraction,
        method=method,
        seed=seed,
        by=_anndata.column(adata, by),
        shares=shares,
        cap=cap,
        minimum=minimum,
        include=_anndata.cells(adata, include),
        exclude=_anndata.cells(adata, exclude),
        counts=counts,
        threads=threads,
        progress=progress,
        **_anndata.with_gene_mask(adata, options),
    )
    params = {"n": len(picks), "fraction": fraction, "method": method, "seed": seed, "cap": cap, **chosen}
    params |= {"include": include, "exclude": exclude, **picks.options}
    if by is not None:
        params |= {"by": by if isinstance(by, str) else None, "shares": shares, "minimum": minimum}

    def mark(data: AnnData, rows: ArrayLike) -> AnnData:
        weights = np.zeros(data.n_obs)
        weights[np.asarray(rows)] = picks.weights
        data.obs[key_added] = weights > 0
        data.obs[f"{key_added}_weight"] = weights
        data.uns[key_added] = {"params": _anndata.parameters(params)}
        return data

    if not (subset and copy):
        mark(output, picks.indices)
    if subset:
        return mark(adata[picks.indices].to_memory(copy=True), np.arange(len(picks)))
    return output if copy else None


def pca(
    adata: AnnData,
    *,
    layer: str | None = None,
    key_added: str | None = None,
    copy: bool = False,
    threads: int = 0,
    progress: Progress = None,
    **options: Any,
) -> AnnData | None:
    """`skim.pca` of the counts in `X` or `layer`, which are left as they are.

    Sets `obsm["X_pca"]`, `varm["PCs"]` and `uns["pca"]`, or all three under `key_added`, as `scanpy.pp.pca` does.
    """
    output = _anndata.target(adata, copy)
    matrix = _anndata.expression(adata, layer)
    found = _pca.pca(matrix, threads=threads, progress=progress, **_anndata.with_gene_mask(adata, options))
    model = found.model
    loadings = np.zeros((adata.n_vars, model.loadings.shape[1]))
    loadings[model.genes] = model.loadings
    output.obsm[key_added or "X_pca"] = found.embedding
    output.varm[key_added or "PCs"] = loadings
    output.uns[key_added or "pca"] = {
        "params": _anndata.parameters({**options, "layer": layer, "normalised": model.normalised}),
        "variance": model.component_deviations**2,
    }
    return output if copy else None


def leverage(
    adata: AnnData,
    *,
    by: str | ArrayLike | None = None,
    use_rep: str | None = None,
    n_pcs: int | None = None,
    layer: str | None = None,
    key_added: str = "leverage",
    copy: bool = False,
    seed: int = 0,
    threads: int = 0,
    progress: Progress = None,
    **options: Any,
) -> AnnData | None:
    """Sets `obs[key_added]` to `skim.leverage`, and `uns[key_added]["params"]`. The matrix is chosen as in `sketch`."""
    matrix, counts, chosen = _anndata.representation(adata, use_rep, layer, n_pcs)
    output = _anndata.target(adata, copy)
    output.obs[key_added] = _leverage.leverage(
        matrix,
        by=_anndata.column(adata, by),
        counts=counts,
        seed=seed,
        threads=threads,
        progress=progress,
        **_anndata.with_gene_mask(adata, options),
    )
    params = {"by": by if isinstance(by, str) else None, "seed": seed, **chosen, **options}
    output.uns[key_added] = {"params": _anndata.parameters(params)}
    return output if copy else None
