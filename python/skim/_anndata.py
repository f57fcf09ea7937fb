"""Finds things in an AnnData, by scanpy's conventions. Nothing here reads a backed `X`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ._labels import has_names
from ._matrices import Matrix, Named

if TYPE_CHECKING:
    from anndata import AnnData


def entry(mapping: Any, key: str, where: str) -> Any:
    if key not in mapping:
        raise KeyError(f"there is no {key!r} in {where}, which has: {', '.join(map(str, mapping.keys())) or 'nothing'}")
    return mapping[key]


def column(adata: AnnData, key: Any) -> Any:
    """A column of `obs`, or what was given instead of its name."""
    if not isinstance(key, str):
        return key
    found = entry(adata.obs, key, "adata.obs")
    return found if hasattr(found, "iloc") else pd.Series(np.asarray(found), index=adata.obs_names)


def _matrix(adata: AnnData, layer: str | None) -> Matrix:
    if _is_raw(adata, layer):
        return adata.raw.X
    values = adata.X if layer is None else entry(adata.layers, layer, "adata.layers")
    if values is None:
        raise ValueError("adata has no X; name an embedding with use_rep, or counts with layer")
    return values


def genes(adata: AnnData, layer: str | None) -> pd.DataFrame:
    """The table that describes the columns of a matrix."""
    table = adata.raw.var if _is_raw(adata, layer) else adata.var
    return table.to_memory() if hasattr(table, "to_memory") else table


def _is_raw(adata: AnnData, layer: str | None) -> bool:
    return layer == "raw" and layer not in adata.layers and adata.raw is not None


def expression(adata: AnnData, layer: str | None) -> Named:
    kinds = set(np.asarray(adata.var["feature_types"])) if "feature_types" in adata.var else set()
    if len(kinds) > 1 and "Gene Expression" in kinds:
        raise ValueError(
            "adata has other features beside genes, whose counts would distort each cell's total; give "
            "adata[:, adata.var['feature_types'] == 'Gene Expression'], or drop that column of var to use them all"
        )
    return Named(_matrix(adata, layer), adata.obs_names, genes(adata, layer).index)


def representation(
    adata: AnnData, use_rep: str | None, layer: str | None, n_pcs: int | None
) -> tuple[Named, bool, dict[str, Any]]:
    """The matrix to work on, whether it holds counts, and the parameters that say which it is."""
    if use_rep is not None and layer is not None:
        raise ValueError("give either use_rep, for an embedding, or layer, for counts")
    if use_rep is None and layer is None and "X_pca" in adata.obsm:
        use_rep = "X_pca"
    chosen = {"use_rep": use_rep, "layer": layer, "n_pcs": n_pcs}
    if use_rep is None:
        if n_pcs is not None:
            raise ValueError("n_pcs applies to an embedding; for counts give components")
        return expression(adata, layer), True, chosen

    is_x = use_rep == "X" and "X" not in adata.obsm
    values = _matrix(adata, None) if is_x else entry(adata.obsm, use_rep, "adata.obsm")
    if n_pcs is not None:
        if not 1 <= n_pcs <= values.shape[1]:
            raise ValueError(f"n_pcs must be from 1 to the {values.shape[1]} columns of {use_rep}, but is {n_pcs}")
        values = values.iloc[:, :n_pcs] if has_names(values) else values[:, :n_pcs]
    return Named(values, adata.obs_names), False, chosen


def cells(adata: AnnData, chosen: Any) -> Any:
    """A list of cells, or the mask in the column of `obs` that it names."""
    if isinstance(chosen, str) and (chosen in adata.obs or chosen not in adata.obs_names):
        return mask(adata, chosen)
    return chosen


def mask(adata: AnnData, key: str) -> NDArray[np.bool_]:
    found = column(adata, key)
    if found.dtype.kind != "b":
        raise TypeError(f"adata.obs[{key!r}] must hold True or False, but holds {found.dtype}")
    return np.asarray(found, dtype=bool)


def with_gene_mask(adata: AnnData, options: Mapping[str, Any]) -> Any:
    """The options, with `features` taken from `var` if it names a column there."""
    features = options.get("features")
    if isinstance(features, str) and features in adata.var:
        return {**options, "features": np.asarray(adata.var[features])}
    return options


def target(adata: AnnData, copy: bool) -> AnnData:
    """Where results go."""
    if copy and adata.isbacked:
        raise ValueError("a backed AnnData cannot be copied without loading X; leave copy=False")
    return adata.copy() if copy else adata


def parameters(given: Mapping[str, Any]) -> dict[str, Any]:
    """What can be written to an h5ad file: no None, and arrays in place of other collections."""

    def storable(value: Any) -> Any:
        if np.isscalar(value):
            return value
        values = np.asarray(sorted(value) if isinstance(value, set | frozenset) else value)
        return values if values.dtype.kind in "biuf" else values.astype(str).astype(object)

    return {name: storable(value) for name, value in given.items() if value is not None}
