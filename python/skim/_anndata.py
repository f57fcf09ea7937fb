"""Finds things in an AnnData. Which matrix and which features is for the library to say, from a description."""

from __future__ import annotations

import functools
import logging
from collections.abc import Mapping
from copy import deepcopy
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import _core
from ._labels import has_names
from ._matrices import Matrix, Named, by_cell, gene_counts, named, stored_lines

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


def _in_memory(table: Any) -> pd.DataFrame:
    return table.to_memory() if hasattr(table, "to_memory") else table


def _has_x(adata: AnnData) -> bool:
    """Without reading it."""
    whole = adata._adata_ref if adata.is_view else adata
    if not whole.isbacked:
        return whole.X is not None
    if not whole.file.is_open:
        whole.file.open()
    return "X" in whole.file


def _paths(adata: AnnData) -> list[str]:
    paths = ["X"] * _has_x(adata) + ["raw/X"] * (adata.raw is not None)
    return paths + [f"{part}/{key}" for part in ("layers", "obsm") for key in getattr(adata, part) if key is not None]


def _matrix(adata: AnnData, path: str) -> Matrix:
    part, _, key = path.partition("/")
    return adata.X if path == "X" else adata.raw.X if part == "raw" else getattr(adata, part)[key]


def _key(path: str) -> str:
    return "raw" if path == "raw/X" else path.split("/", 1)[-1]


def genes(adata: AnnData, layer: str | None) -> pd.DataFrame:
    """The table that describes the columns of a matrix."""
    return _in_memory(adata.raw.var if layer == "raw" and layer not in adata.layers else adata.var)


def _feature_types(var: pd.DataFrame, wanted: str) -> list[str]:
    columns = []
    for _, column in var.items():
        if column.dtype.kind in "OU":
            codes, levels = pd.factorize(column)
            columns.append((codes.astype(np.int32), [str(level) for level in levels]))
    return _core.types_of_features(var.index.astype(str).tolist(), columns, wanted)


def pcs(adata: AnnData) -> Matrix | None:
    """The principal components, if it has any."""
    path = _core.find_pcs(_paths(adata))
    return _matrix(adata, path) if path else None


def expression(adata: AnnData, layer: str | None, options: Mapping[str, Any]) -> tuple[Named, dict[str, Any]]:
    """The counts, or else their logarithms, and the parameters that say which matrix that is."""
    matrix, _, chosen = representation(adata, None, layer, None, {**options, "counts": True})
    return matrix, chosen


def representation(
    adata: AnnData, use_rep: str | None, layer: str | None, n_pcs: int | None, options: Mapping[str, Any] | None = None
) -> tuple[Named, bool, dict[str, Any]]:
    """The matrix to work on, whether it holds counts, and the parameters that say which it is.

    Of `options`, it heeds `counts`, `normalised` and `feature_type`.
    """
    if use_rep is not None and layer is not None:
        raise ValueError("give either use_rep, for an embedding, or layer, for counts")
    given, paths = options or {}, _paths(adata)
    wanted, normalised = given.get("feature_type") or "", given.get("normalised")
    for key, part in ((use_rep, "obsm"), (layer, "layers")):
        if key not in (None, "X") and not _core.find_matrix(str(key), paths):
            entry(getattr(adata, part), str(key), f"adata.{part}")
    stored = functools.cache(lambda path: named(_matrix(adata, path)).values)

    @functools.cache
    def genes_of(path: str) -> tuple[Named, str]:
        var = genes(adata, _key(path))
        kept, note = _core.choose_features(len(var), _feature_types(var, wanted), wanted)
        some = kept if len(kept) < len(var) else None
        symbols = next((pd.Index(var[name])[kept] for name in var if _core.heads_symbols(str(name))), None)
        return Named(by_cell(stored(path)), adata.obs_names, var.index[kept], True, some, var.index, symbols), note

    path, is_embedding, why = _core.choose_matrix(
        paths,
        lambda path, whole: _core.kind_of(gene_counts(genes_of(path)[0]) if whole else stored_lines(stored(path))),
        lambda: _core.only_peaks(_feature_types(genes(adata, None), wanted)),
        use_rep or "",
        bool(given.get("counts")),
        layer or "",
        None if normalised is None else bool(normalised),
    )
    if not is_embedding:
        if n_pcs is not None:
            raise ValueError("n_pcs applies to an embedding; for counts give components")
        matrix, note = genes_of(path)
        for text in filter(None, (why, note)):
            logging.getLogger("skim").warning(text)
        return matrix, True, {"use_rep": None, "layer": None if path == "X" else _key(path), "n_pcs": None}

    values = _matrix(adata, path)
    if n_pcs is not None:
        if not 1 <= n_pcs <= values.shape[1]:
            raise ValueError(f"n_pcs must be from 1 to the {values.shape[1]} columns of {_key(path)}, but is {n_pcs}")
        values = values.iloc[:, :n_pcs] if has_names(values) else values[:, :n_pcs]
    return Named(values, adata.obs_names, None, True), False, {"use_rep": _key(path), "layer": None, "n_pcs": n_pcs}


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
    """The options for the matrix that `representation` gave, with `features` from `var` if it names a column there."""
    settled = {name: value for name, value in options.items() if not (name == "counts" and value)}
    features = options.get("features")
    if isinstance(features, str) and features in adata.var:
        column = np.asarray(adata.var[features])
        by_name = column.dtype.kind == "b" and adata.var_names.is_unique  # Then it fits `raw` too.
        settled["features"] = adata.var_names[column] if by_name else column
    return settled


def can_be_marked(adata: AnnData) -> bool:
    """anndata lets nothing be written to a view of a backed file."""
    return not (adata.isbacked and adata.is_view)


def target(adata: AnnData, copy: bool) -> AnnData:
    """Where results go."""
    if not can_be_marked(adata):
        if copy:
            return picked(adata, np.arange(adata.n_obs))
        raise ValueError("a view of a backed AnnData cannot hold results; give copy=True, which loads its cells")
    if copy and adata.isbacked:
        raise ValueError("a backed AnnData cannot be copied without loading X; leave copy=False")
    output = adata.copy() if copy else adata
    if hasattr(output.obs, "to_memory"):  # That of `read_lazy` takes no categories.
        output.obs = output.obs.to_memory()
    return output


def picked(adata: AnnData, rows: NDArray[np.int64]) -> AnnData:
    """Some cells, in memory."""
    from anndata import AnnData

    if can_be_marked(adata):
        view = adata[rows]
    else:  # Nor can such a view be indexed again.
        whole = adata._adata_ref
        view = whole[np.arange(whole.n_obs)[adata._oidx][rows], adata._vidx]
    if not view.isbacked or _has_x(view):
        return view.to_memory(copy=True)
    parts = {
        part: {key: getattr(view, part)[key].copy() for key in getattr(view, part) if key is not None}
        for part in ("layers", "obsm", "varm", "obsp", "varp")
    }
    raw = None if view.raw is None else {"X": view.raw.X, "var": view.raw.var.copy()}
    return AnnData(obs=view.obs.copy(), var=view.var.copy(), uns=deepcopy(dict(view.uns)), raw=raw, **parts)


def parameters(given: Mapping[str, Any]) -> dict[str, Any]:
    """What can be written to an h5ad file: no None, and arrays in place of other collections."""

    def storable(value: Any) -> Any:
        if np.isscalar(value):
            return value
        values = np.asarray(sorted(value) if isinstance(value, set | frozenset) else value)
        return values if values.dtype.kind in "biuf" else values.astype(str).astype(object)

    return {name: storable(value) for name, value in given.items() if value is not None}
