"""Stores the library's slots in an AnnData, and describes what it should pool."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from . import _anndata, _core
from ._labels import label_codes
from ._matrices import as_cells, as_counts, is_dask, named

if TYPE_CHECKING:
    from anndata import AnnData


def store(adata: AnnData, slots: Mapping[str, Any]) -> AnnData:
    """Each entry of `uns` that the slots touch is replaced whole."""
    records: dict[str, Any] = {}
    for path, slot in slots.items():
        place, _, key = path.partition("/")
        value = _value(slot)
        if place == "X":
            adata.X = value
        elif place == "uns":
            *folders, name = key.split("/")
            folder = records
            for step in folders:
                folder = folder.setdefault(step, {})
            folder[name] = value
        else:
            getattr(adata, place)[key] = value
    for key, record in records.items():
        adata.uns[key] = record
    return adata


def _value(slot: Any) -> Any:
    if isinstance(slot, list):
        return np.array(slot, dtype=object)
    if not isinstance(slot, tuple):
        return slot
    if len(slot) == 2:
        return pd.Categorical.from_codes(*slot)
    from scipy.sparse import csr_matrix  # anndata needs scipy, and skim alone does not.

    return csr_matrix(slot[:3], shape=(len(slot[2]) - 1, slot[3]))


def labels(adata: AnnData, name: str) -> tuple[str, Any, list[str]]:
    codes, levels = label_codes(name, _anndata.column(adata, name), adata.n_obs, None)
    return name, codes, [str(level) for level in levels]


@dataclass(frozen=True)
class Sources:
    """The library's `PoolSources`."""

    counts: _core.Counts
    options: dict[str, Any]
    labels: list[tuple[str, Any, list[str]]]
    embeddings: dict[str, _core.Cells]
    var: pd.DataFrame

    @classmethod
    def of(cls, adata: AnnData, layer: str | None, options: Mapping[str, Any], by: list[str]) -> Sources:
        """The expression, the columns of `by`, every categorical column or one of text, and the PCs."""
        matrix, chosen = _anndata.expression(adata, layer, options)
        counts, settled = as_counts(matrix, options)
        columns = [name for name in adata.obs.columns if name in by or adata.obs[name].dtype.kind in "OU"]
        pcs = _anndata.pcs(adata)
        embeddings = {} if pcs is None or is_dask(pcs) else {"X_pca": as_cells(named(pcs).values)}
        var = _anndata.genes(adata, chosen["layer"])
        var = var if matrix.kept is None else var.iloc[matrix.kept]
        return cls(counts, settled, [labels(adata, name) for name in columns], embeddings, var)

    def pooled(self, names: Any, slots: Mapping[str, Any]) -> AnnData:
        from anndata import AnnData

        return store(AnnData(obs=pd.DataFrame(index=pd.Index(names).astype(str)), var=self.var.copy()), slots)
