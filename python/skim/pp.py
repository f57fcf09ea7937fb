"""Preprocessing of AnnData, in the manner of `scanpy.pp`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from . import _anndata, _core, _leverage, _pca
from ._drawn import Drawn
from ._filters import dropped_cells, split_filters
from ._labels import find
from ._matrices import as_cells, as_counts, named
from ._options import seed_of, threads_of
from ._progress import Progress, listening
from ._record import Record
from ._slots import Sources, labels, store

if TYPE_CHECKING:
    from anndata import AnnData

__all__ = ["aggregate", "leverage", "metacells", "neighbors", "pca", "sketch"]


def sketch(
    adata: AnnData,
    n: int | None = None,
    *,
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
    """Marks a sketch in `adata`, which keeps all its cells.

    Sets `obs[key_added]` (picked or not), `obs[key_added + "_weight"]` (0 if not), `obs[key_added + "_pick"]` (the
    cell's pick, as a row of the subset, if the members were found) and `uns[key_added]`.

    Args:
        use_rep: The embedding in `obsm`, or "X". By default the PCs, and if there are none the counts, which are found
            as the command finds them. `counts=True` passes over the PCs.
        n_pcs: Uses only so many of its first columns.
        layer: Uses the counts, or their logarithms, in this layer.
        key_added: The name of the results.
        copy: Leaves `adata` as it is, and returns a marked copy.
        subset: Returns the picked cells alone, in memory and ready to analyse: with the PCs that were used, a graph for
            clustering in `obsp[key_added + "_graph"]`, and one for UMAP and PAGA where `scanpy.pp.neighbors` puts it.
        **options: Those of `skim.sketch`, such as `fraction`, `method` and `seed`. `by`, `include` and `exclude` may
            also name a column of `obs`.
    """
    output = adata if subset else _anndata.target(adata, copy)
    with listening(progress) as listener:
        drawn = Drawn(adata, n, (use_rep, layer, n_pcs), key_added, subset, threads, listener, options)
        if subset:
            slots = _core.subset_slots(
                drawn.picks, drawn.cells(), drawn.provenance, _anndata.pcs(adata) is not None, threads, listener
            )
            small = drawn.describe(_anndata.picked(adata, drawn.picks.indices), slots)
    if not subset or (not copy and _anndata.can_be_marked(adata)):
        drawn.mark(_anndata.target(output, False))
    return small if subset else output if copy else None


def metacells(
    adata: AnnData,
    n: int | None = None,
    *,
    use_rep: str | None = None,
    n_pcs: int | None = None,
    layer: str | None = None,
    key_added: str = "sketch",
    threads: int = 0,
    progress: Progress = None,
    **options: Any,
) -> AnnData:
    """Marks a sketch as `sketch` does, and returns each pick's members pooled as `aggregate` pools groups.

    A metacell has its pick's name, and the result has the graphs of a subset, so it serves as the sketch of `adata`.
    `layer` names the counts to pool. They are also what is sketched, unless `use_rep` names an embedding.
    """
    pooling: dict[str, Any] = {
        name: options[name] for name in ("total", "normalised", "feature_type") if name in options
    }
    sources = Sources.of(adata, layer, pooling, [options["by"]] if isinstance(options.get("by"), str) else [])
    space = (use_rep, layer if use_rep is None else None, n_pcs)
    if not _anndata.representation(adata, *space, {"counts": options.get("counts")})[1]:
        options = {name: value for name, value in options.items() if name not in pooling}
    with listening(progress) as listener:
        drawn = Drawn(adata, n, space, key_added, True, threads, listener, options)
        slots = _core.metacell_slots(drawn.picks, drawn.cells(), drawn.provenance, sources, threads, listener)
    pooled = drawn.describe(sources.pooled(adata.obs_names[drawn.picks.indices], {}), slots)
    drawn.mark(adata)
    return pooled


def aggregate(
    adata: AnnData,
    by: str | Sequence[str],
    *,
    layer: str | None = None,
    threads: int = 0,
    progress: Progress = None,
    **options: Any,
) -> AnnData:
    """Pools the cells of each combination of labels that occurs, in one pass: pseudobulk.

    `X` has the summed counts, or is None if the matrix holds logarithms. `layers["mean_log"]` has the mean of the
    log-normalised values, and `obsm["X_pca"]` the mean PCs. `obs` has `size`, and for each column of labels its
    commonest value and that value's share, as `name + "_purity"`. Cells that lack a label of `by` are left out.

    Args:
        by: Columns of `obs`.
        layer: The counts, if they are not in `X`.
        **options: `total`, `normalised` and the cell filters, as in `skim.pca`.
    """
    names = [by] if isinstance(by, str) else list(by)
    groups = [labels(adata, name) for name in names]
    sources = Sources.of(adata, layer, split_filters(options)[1], names)
    failed = dropped_cells(_anndata.expression(adata, layer, options)[0], True, None, options, threads, progress)
    with listening(progress) as listener:
        return sources.pooled(*_core.aggregate(groups, failed, sources, threads_of(threads), listener))


def neighbors(
    adata: AnnData,
    sketch: AnnData,
    *,
    use_rep: str | None = None,
    n_pcs: int | None = None,
    layer: str | None = None,
    seed: int = 0,
    threads: int = 0,
    progress: Progress = None,
) -> None:
    """Makes the graphs of `sketch` again, in an embedding of all cells of `adata` such as Harmony's.

    The picks keep their members. By default the space is the one that the sketch was drawn in.
    """
    record = Record(sketch)
    matrix, counts, chosen = record.space(adata, use_rep, layer, n_pcs)
    rows, threads = record.rows(adata, sketch), threads_of(threads)
    members = record.members(adata, sketch, rows)
    numbers = np.empty(0, np.int32) if members is None else _core.members_among(members, rows)
    with listening(progress) as listener:
        values = matrix.values
        if counts:
            values = _pca.drawn_pca(
                matrix, record.model(chosen["layer"]), record.params, {}, threads, listener
            ).embedding
        key = chosen.get("use_rep") or ""
        slots = _core.neighbour_slots(
            as_cells(named(values).values), rows, numbers, key, record.key, seed_of(seed), threads, listener
        )
    if key in sketch.obsm:
        slots.pop(f"obsm/{key}", None)
    store(sketch, slots)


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
    """`skim.pca` of the counts, which are found as the command finds them, and left as they are.

    Sets `obsm["X_pca"]` and `uns["pca"]`, or both under `key_added`, as `scanpy.pp.pca` does. The loadings go to
    `varm["pca_loadings"]`, or `key_added + "_loadings"`. They apply to normalised, scaled and clipped values, whereas
    scanpy applies its `varm["PCs"]` to `X`. So that key is not used, and what an earlier PCA left there is removed.
    """
    output = _anndata.target(adata, copy)
    matrix, chosen = _anndata.expression(adata, layer, options)
    failed = dropped_cells(matrix, True, options.get("dropped"), options, threads, progress)
    settled = _anndata.with_gene_mask(adata, split_filters(options)[1]) | {"dropped": failed}
    found = _pca.pca(matrix, threads=threads, progress=progress, **settled)
    model = found.model
    with listening(progress) as listener:
        counts = as_counts(matrix, {"normalised": model.normalised})[0]
        total = _core.total_variance(model, counts, failed, threads_of(threads), listener)
    features = _anndata.genes(adata, chosen["layer"]).index
    loadings = np.zeros((len(features), model.loadings.shape[1]))
    loadings[model.genes if matrix.kept is None else matrix.kept[model.genes]] = model.loadings
    if not features.equals(adata.var_names):  # Those of `raw`.
        loadings = loadings[find("adata.var_names", adata.var_names, features)]
    key = key_added or "pca"
    output.obsm[key_added or "X_pca"] = found.embedding
    output.varm.pop(key_added or "PCs", None)
    output.varm[f"{key}_loadings"] = loadings
    output.uns[key] = {
        "params": _anndata.parameters({**options, "layer": chosen["layer"], "normalised": model.normalised})
        | {"zero_center": True, "use_highly_variable": False},
        "variance": model.component_deviations**2,
        "variance_ratio": model.component_deviations**2 / (total or 1),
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
    matrix, counts, chosen = _anndata.representation(adata, use_rep, layer, n_pcs, options)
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
