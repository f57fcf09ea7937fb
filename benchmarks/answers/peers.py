"""Metacells of 50 cells beside SEACells 0.3.3, from the same PCs, and Metacell-2 0.9.5, from the same counts."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import skim
from anndata import AnnData

from benchmarks.answers.sets import counted
from benchmarks.measure import Target

CELLS = 50


def from_pcs(adata: AnnData) -> np.ndarray:
    return np.asarray(skim.sketch(adata.obsm["X_pca"], adata.n_obs // CELLS, progress=False).members)


def from_counts(adata: AnnData) -> np.ndarray:
    skim.pp.metacells(adata, adata.n_obs // CELLS, layer="X", progress=False)
    return adata.obs["sketch_pick"].to_numpy()


def seacells(adata: AnnData) -> np.ndarray:
    import SEACells

    model = SEACells.core.SEACells(adata, "X_pca", adata.n_obs // CELLS, verbose=False)
    model.construct_kernel_matrix()
    model.initialize_archetypes()
    model.fit()
    return pd.factorize(model.get_hard_assignments()["SEACell"])[0]


def metacell2(adata: AnnData) -> np.ndarray:
    """Its outliers get -1."""
    import metacells

    metacells.pl.mark_lateral_genes(adata, lateral_gene_names=[])
    metacells.pl.mark_noisy_genes(adata, noisy_gene_names=[])
    metacells.pl.divide_and_conquer_pipeline(adata, target_metacell_size=CELLS, random_seed=1)
    metacells.pl.collect_metacells(adata, random_seed=1)
    return adata.obs["metacell"].to_numpy()


TOOLS: dict[str, Callable[[AnnData], np.ndarray]] = {
    "skim, PCs": from_pcs,
    "SEACells": seacells,
    "skim, counts": from_counts,
    "Metacell-2": metacell2,
}


def trials(folder: Path) -> Iterator[dict[str, object]]:
    adata = counted(folder)
    skim.pp.pca(adata, progress=False)
    for name, tool in TOOLS.items():
        fresh, start = adata.copy(), time.perf_counter()
        groups = tool(fresh)
        seconds = time.perf_counter() - start
        table = pd.crosstab(groups[groups >= 0], adata.obs["type"].to_numpy()[groups >= 0]).to_numpy()
        yield {
            "set": folder.name,
            "tool": name,
            "seconds": seconds,
            "groups": len(table),
            "purity": table.max(axis=1).sum() / table.sum(),
            "single": (table.sum(axis=1) == 1).mean(),
            "outliers": (groups < 0).mean(),
        }


def measure(folders: list[Path], _seeds: int) -> Iterator[Target]:
    table = pd.DataFrame([row for folder in folders for row in trials(folder)])
    print(table.round(4).to_string(index=False))
    for name, part in table.groupby("set"):
        rows = part.set_index("tool")
        for ours, peer in (("skim, PCs", "SEACells"), ("skim, counts", "Metacell-2")):
            yield Target(f"times as fast as {peer} on {name}", rows.seconds[peer] / rows.seconds[ours], 100)
            yield Target(f"of the purity of {peer} on {name}", rows.purity[ours] / rows.purity[peer], 1)
        yield Target(f"single cells on {name}", rows.single["skim, counts"], most=0.03)
