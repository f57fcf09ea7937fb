"""The time of the whole job beside scanpy's on all cells, and what the graphs add to a sketch."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import scanpy as sc
import skim
from anndata import AnnData

from benchmarks.answers.sets import embedded
from benchmarks.baseline.simulate import simulate
from benchmarks.measure import Target, best_seconds


def by_sketch(adata: AnnData, size: int | None) -> None:
    sketch = skim.pp.sketch(adata, size, subset=True, progress=False)
    assert sketch is not None
    sc.tl.leiden(sketch, obsp="sketch_graph", flavor="igraph", n_iterations=2)
    skim.tl.project(adata, sketch, labels="leiden", progress=False)


def on_all_cells(adata: AnnData) -> None:
    sc.pp.neighbors(adata, use_rep="X_pca")
    sc.tl.leiden(adata, flavor="igraph", n_iterations=2)


def measure(folders: list[Path], repeats: int) -> Iterator[Target]:
    for folder in folders:
        adata = embedded(folder)
        on_all_cells(adata[:10_000].copy())  # So that numba has compiled.
        peer = best_seconds(partial(on_all_cells, adata.copy()))
        for size in (500, 2000, None):
            ours = best_seconds(partial(by_sketch, adata, size), repeats)
            what = f"{folder.name}, {size or 'default'} picks: {ours:.2f} s beside {peer:.1f} s"
            yield Target(f"times as fast on {what}", peer / ours, 20)
    adata = AnnData(obsm={"X_pca": simulate(2_000_000)[0]}, shape=(2_000_000, 0))
    alone = best_seconds(partial(skim.sketch, adata.obsm["X_pca"], 2000, progress=False), repeats)
    both = best_seconds(partial(skim.pp.sketch, adata, 2000, subset=True, progress=False), repeats)
    yield Target(f"of the sketch's {alone:.2f} s added by its graphs and subset", both / alone - 1, most=1)
