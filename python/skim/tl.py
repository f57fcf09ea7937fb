"""Tools for AnnData, in the manner of `scanpy.tl`."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import _anndata, _core, _evaluate, _project
from ._filters import dropped_cells, split_filters
from ._matrices import Named, is_dask
from ._options import among, without
from ._pca import drawn_pca
from ._progress import Progress
from ._record import Record

if TYPE_CHECKING:
    from anndata import AnnData

__all__ = ["evaluate", "project"]


def project(
    adata: AnnData,
    sketch: AnnData,
    labels: str | Sequence[str] = (),
    *,
    values: str | Sequence[str] = (),
    umap: bool | str = False,
    use_rep: str | None = None,
    n_pcs: int | None = None,
    layer: str | None = None,
    refit: bool = False,
    key_added: str | Sequence[str] | None = None,
    copy: bool = False,
    threads: int = 0,
    progress: Progress = None,
    **options: Any,
) -> AnnData | None:
    """Carries the analysis of `sketch` to all cells of `adata`. The other arguments are those of `skim.project`.

    Each result goes where it is in `sketch`, a label's share among the nearest picks to
    `obs[key + "_score"]`, and each cell's distance to the sketch to `obs["sketch_distance"]`. The parameters
    go to `uns["projection"][key]`. Anything else under a key is kept, as `key + "_before_projection"`.

    Args:
        adata: All cells. Neighbours are sought in the space that the sketch was drawn in.
        sketch: Some of them, in any order. They are found by the marks of `skim.pp.sketch`, or else by `obs_names`.
        labels: Columns of `sketch.obs`.
        values: Numeric columns of `sketch.obs`, or entries of `sketch.obsm`.
        umap: An entry of `sketch.obsm`. True means `X_umap`.
        use_rep: Another space, as in `skim.pp.sketch`, like `n_pcs` and `layer`.
        key_added: Other names for the results: one for each, in the order labels, values, UMAP.
        copy: Leaves `adata` as it is, and returns a copy with the results.
    """
    label_keys, value_keys = _listed(labels), _listed(values)
    umap_keys = ["X_umap"] if umap is True else _listed(umap or ())
    sources = label_keys + value_keys + umap_keys
    keys = sources if key_added is None else _listed(key_added)
    if not sources:
        raise TypeError("give labels, values or umap to project")
    if len(keys) != len(sources) or len(set(keys)) != len(keys):
        raise ValueError(f"the {len(sources)} results need as many different names, but have {keys}")
    tables = [_numbers(sketch, key) for key in value_keys]
    record = Record(sketch)
    if refit and use_rep is None:
        matrix, chosen = _anndata.expression(adata, layer, options)
        counts = True
    else:
        matrix, counts, chosen = record.space(adata, use_rep, layer, n_pcs)
    output = _anndata.target(adata, copy)
    rows = record.rows(adata, sketch)
    members = record.members(adata, sketch, rows)
    dropped = dropped_cells(
        matrix,
        counts,
        record.dropped(adata, members, options, threads, progress),
        split_filters(options)[1],
        threads,
        progress,
    )
    settled = _anndata.with_gene_mask(adata, split_filters(options)[1])
    if counts and not refit:
        given, settled = among(settled, _core.pca_table), without(settled, _core.pca_table)
        reduced = drawn_pca(matrix, record.model(chosen["layer"]), record.params, given, threads, progress, dropped)
        matrix, counts = Named(reduced.embedding, matrix.cells), False

    found = _project.project(
        replace(matrix, cells=None),  # The rows are known, and names may repeat.
        rows,
        {key: _anndata.entry(sketch.obs, key, "sketch.obs").array for key in label_keys} or None,
        values=np.column_stack(tables) if tables else None,
        umap=np.asarray(_anndata.entry(sketch.obsm, umap_keys[0], "sketch.obsm")) if umap_keys else None,
        members=members,
        dropped=dropped,
        refit=refit,
        counts=counts,
        threads=threads,
        progress=progress,
        **settled,
    )

    results = _Results(output, {"sketch_cells": sketch.n_obs, **chosen, **options, **found.options})
    names = iter(keys)
    for source, key in zip(label_keys, names, strict=False):
        results.put(key, found.labels[source].array, source)
        results.put(f"{key}_score", found.scores[source].to_numpy(), source)
        if f"{source}_colors" in sketch.uns:
            output.uns[f"{key}_colors"] = np.array(sketch.uns[f"{source}_colors"])
    if label_keys:
        results.put(f"{record.key}_distance", found.distances.to_numpy(), record.key)
    first = 0
    for source, table, key in zip(value_keys, tables, names, strict=False):
        width = table.size // len(table)
        columns = found.values[:, first : first + width]
        results.put(key, np.asarray(columns)[:, 0] if table.ndim == 1 else columns, source)
        first += width
    if umap_keys:
        results.put(keys[-1], found.umap, umap_keys[0])
    return output if copy else None


def evaluate(
    adata: AnnData,
    key: str = "sketch",
    *,
    labels: str | None = None,
    by: str | None = None,
    use_rep: str | None = None,
    n_pcs: int | None = None,
    layer: str | None = None,
    seed: int = 0,
    threads: int = 0,
    progress: Progress = None,
    **options: Any,
) -> _evaluate.Evaluation:
    """Returns `skim.evaluate` of the sketch marked in `obs[key]` by `skim.pp.sketch`.

    By default it is measured in the embedding or the layer that it was drawn from, and otherwise in `X_pca` or `X`.
    """
    picked = _anndata.mask(adata, key)
    record = Record(adata, key)
    matrix, counts, chosen = record.space(adata, use_rep, layer, n_pcs)
    members = np.asarray(adata.obs[f"{key}_pick"]) if f"{key}_pick" in adata.obs else None
    dropped = record.dropped(adata, members, options, threads, progress)
    options = split_filters(options)[1]
    if counts:
        given, options = among(options, _core.pca_table), without(options, _core.pca_table)
        reduced = drawn_pca(matrix, record.model(chosen["layer"]), record.params, given, threads, progress, dropped)
        matrix = Named(reduced.embedding, matrix.cells)
    weights = adata.obs.get(f"{key}_weight")
    return _evaluate.evaluate(
        matrix,
        picked,
        weights=None if weights is None else np.asarray(weights)[picked],
        labels=_anndata.column(adata, labels),
        by=_anndata.column(adata, by),
        dropped=dropped,
        seed=seed,
        counts=False,
        threads=threads,
        progress=progress,
        **options,
    )


def _listed(keys: str | Sequence[str]) -> list[str]:
    return [keys] if isinstance(keys, str) else list(keys)


def _numbers(sketch: AnnData, key: str) -> NDArray[np.float64]:
    if key not in sketch.obs:
        return np.asarray(_anndata.entry(sketch.obsm, key, "sketch.obs, nor in sketch.obsm"), dtype=float)
    if not pd.api.types.is_numeric_dtype(sketch.obs[key]):
        raise TypeError(f"sketch.obs[{key!r}] does not hold numbers; project it with labels")
    return np.asarray(sketch.obs[key].to_numpy(dtype=float, na_value=np.nan))


def _checksum(result: Any) -> int:
    """It survives saving, and dropping unused categories. A Dask array is not computed for it."""
    if is_dask(result):
        return 0
    values = (
        np.asarray(result)
        if result.ndim > 1 or result.dtype.kind == "f"
        else pd.util.hash_pandas_object(pd.Series(result), index=False).to_numpy()
    )
    return zlib.crc32(np.ascontiguousarray(values).data)


class _Results:
    """Writes results into an AnnData. Only an earlier projection that nobody has edited is ever replaced."""

    def __init__(self, adata: AnnData, params: dict[str, Any]) -> None:
        self.adata = adata
        self.params = params

    def put(self, key: str, result: Any, source: str) -> None:
        place = self.adata.obs if result.ndim == 1 else self.adata.obsm
        earlier = self.adata.uns.get("projection", {})
        if key in place and earlier.get(key, {}).get("checksum") != _checksum(place[key]):
            spare = f"{key}_before_projection"
            while spare in place:
                spare += "_"
            place[spare] = place[key]
            if f"{key}_colors" in self.adata.uns:
                self.adata.uns[f"{spare}_colors"] = self.adata.uns.pop(f"{key}_colors")
        # A view becomes an AnnData of its own when first written to, so `place` may be out of date.
        (self.adata.obs if result.ndim == 1 else self.adata.obsm)[key] = result
        params = _anndata.parameters({"source": source, **self.params})
        self.adata.uns["projection"] = {**earlier, key: {"params": params, "checksum": _checksum(result)}}
