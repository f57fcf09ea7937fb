"""Draws a sketch of an AnnData, and marks it there."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from . import _anndata, _core, _sketch
from ._filters import dropped_cells, split_filters
from ._matrices import anywhere, is_dask, named
from ._progress import Listener
from ._slots import store

if TYPE_CHECKING:
    from anndata import AnnData


class Drawn:
    def __init__(
        self,
        adata: AnnData,
        n: int | None,
        space: tuple[str | None, str | None, int | None],
        key: str,
        needs_members: bool,
        threads: int,
        listener: Listener,
        options: dict[str, Any],
    ) -> None:
        self.key, self.listener = key, listener
        self.matrix, counts, chosen = _anndata.representation(adata, *space, options)
        settled = {
            **_anndata.with_gene_mask(adata, options),
            "by": _anndata.column(adata, options.get("by")),
            "include": _anndata.cells(adata, options.get("include")),
            "exclude": _anndata.cells(adata, options.get("exclude")),
            "members": options.get("members") or (needs_members and not is_dask(self.matrix.values)),
        }
        filters, others = split_filters(settled)
        if filters and not counts:  # An embedding is sketched, and the counts beside it are filtered.
            beside = _anndata.expression(adata, None, {"feature_type": options.get("feature_type")})[0]
            settled = others | {
                "dropped": dropped_cells(beside, True, options.get("dropped"), filters, threads, listener)
            }
        self.picks = picks = _sketch.sketch(
            self.matrix, n, counts=counts, threads=threads, progress=listener, **settled
        )
        by = options.get("by")
        self.params = _anndata.parameters(
            {**options, "features": picks.options.get("features"), "by": by if isinstance(by, str) else None}
        )
        genes = [] if self.matrix.genes is None else self.matrix.genes.astype(str).tolist()
        inputs = [str(adata.filename)] if adata.isbacked else []
        where = (chosen["use_rep"] or "", chosen["layer"] or "", chosen["n_pcs"] or 0)
        self.provenance = _core.Provenance(key, inputs, *where, picks.method, picks.seed, genes)

    def cells(self) -> _core.Cells:
        """The embedding that was sketched."""
        return anywhere(self.picks.pca.embedding if self.picks.pca else named(self.matrix).values, self.listener)

    def describe(self, picked: AnnData, slots: dict[str, Any]) -> AnnData:
        """Completes an AnnData with a row for each pick."""
        picked.obs[self.key] = True
        return self._store(picked, slots)

    def mark(self, adata: AnnData) -> None:
        picks = self.picks
        weights = np.zeros(adata.n_obs)
        weights[picks.indices] = picks.weights
        slots = {f"obs/{self.key}": weights > 0, f"obs/{self.key}_weight": weights}
        if picks.members is not None:
            slots[f"obs/{self.key}_pick"] = picks.members.copy()
        self._store(adata, slots | _core.record_slots(picks, adata.n_obs, self.provenance))

    def _store(self, data: AnnData, slots: dict[str, Any]) -> AnnData:
        store(data, slots)
        if self.picks.members is None and f"{self.key}_pick" in data.obs:
            del data.obs[f"{self.key}_pick"]  # That of an earlier sketch.
        data.uns[self.key]["params"] = self.params | data.uns[self.key]["params"]
        return data
