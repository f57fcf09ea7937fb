"""Reads what a sketch records of itself in `uns`: its space, its rows and its members."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import _anndata, _core
from ._filters import dropped_cells, split_filters
from ._labels import find
from ._matrices import Named
from ._pca import PcaModel
from ._progress import Progress

if TYPE_CHECKING:
    from anndata import AnnData


class Record:
    """It is empty for cells that skim did not pick."""

    def __init__(self, data: AnnData, key: str | None = None) -> None:
        """Without `key`, it is the record whose weights all cells of `data` have, and of several the default one."""
        if key is None:
            keys = [
                name for name in data.uns if f"{name}_weight" in data.obs and (data.obs[f"{name}_weight"] > 0).all()
            ]
            own = [name for name in keys if isinstance(data.uns[name], Mapping) and "members" in data.uns[name]]
            key = min(
                own or keys, key=lambda name: (len(data.uns[name].get("indices", ())), name != "sketch"), default=""
            )
        self.key = key or "sketch"
        self.entries: Mapping[str, Any] = data.uns.get(key, {})
        self.params: Mapping[str, Any] = self.entries.get("params", {})
        if self.entries.get("format", 1) > _core.sketch_format:
            raise ValueError(f"the sketch was written by skim {self.entries['version']}, which is newer than this one")

    def space(
        self, adata: AnnData, use_rep: str | None, layer: str | None, n_pcs: int | None
    ) -> tuple[Named, bool, dict[str, Any]]:
        """`_anndata.representation`, by default of the matrix that the sketch was drawn in."""
        if use_rep is not None or layer is not None:
            return _anndata.representation(adata, use_rep, layer, n_pcs)
        if "pca" in self.entries and n_pcs is None:
            layer = self.params.get("layer")
            return _anndata.expression(adata, layer, self.params)[0], True, {"layer": layer}
        return _anndata.representation(
            adata, self.params.get("use_rep"), self.params.get("layer"), n_pcs or self.params.get("n_pcs"), self.params
        )

    def model(self, layer: str | None) -> PcaModel | None:
        """The PCA that was sketched, if that was of this layer."""
        if "pca" not in self.entries or layer != self.params.get("layer"):
            return None
        fields = {
            name: value.item() if isinstance(value, np.generic) else value
            for name, value in self.entries["pca"].items()
        }
        names = fields.pop("gene_names")
        return PcaModel(**fields, gene_names=pd.Index(names) if len(names) else None)

    def rows(self, adata: AnnData, sketch: AnnData) -> NDArray[np.int64]:
        """Where the cells of `sketch` are in `adata`: where it marks them, whatever their names, or else by name."""
        column = f"{self.key}_pick"
        own = adata.uns.get(self.key, {})
        if "indices" in self.entries and column in sketch.obs:
            numbers = np.asarray(sketch.obs[column])
            if (
                column in adata.obs
                and self.key in adata.obs
                and np.array_equal(own.get("indices"), self.entries["indices"])
            ):
                marked = np.flatnonzero(_anndata.mask(adata, self.key))
                picks = pd.Index(np.asarray(adata.obs[column])[marked])
                if (
                    picks.is_unique
                    and np.asarray(sketch.obs.get(self.key, True)).all()
                    and (places := picks.get_indexer(numbers)).min() >= 0
                ):
                    return marked[places]
            if self.entries["cells"] == adata.n_obs:
                rows = np.asarray(self.entries["indices"])[numbers]
                if adata.obs_names[rows].equals(sketch.obs_names):
                    return rows
        return find("the sketch", sketch.obs_names, adata.obs_names)

    def dropped(
        self,
        adata: AnnData,
        members: NDArray[np.int32] | None,
        options: Mapping[str, Any],
        threads: int,
        progress: Progress,
    ) -> NDArray[np.int64] | None:
        """The cells that fail the filters of `options`, or else those that the sketch dropped, if that is known."""
        if split_filters(options)[0]:
            counts = _anndata.expression(adata, self.params.get("layer"), self.params)[0]
            return dropped_cells(counts, True, None, options, threads, progress)
        return None if members is None else np.flatnonzero(members < 0)

    def members(self, adata: AnnData, sketch: AnnData, rows: NDArray[np.int64]) -> NDArray[np.int32] | None:
        """Each cell's pick, from `adata.obs` or else from the record, if either still agrees with the sketch."""
        column = f"{self.key}_pick"
        if column not in sketch.obs:
            return None
        recorded = self.entries.get("members", ())
        for members in (adata.obs.get(column, ()), recorded):
            numbers = np.asarray(members)
            if (
                len(numbers) == adata.n_obs
                and numbers.dtype.kind == "i"
                and (numbers[rows] == np.asarray(sketch.obs[column])).all()
            ):
                return numbers.astype(np.int32, copy=False)
        return None
