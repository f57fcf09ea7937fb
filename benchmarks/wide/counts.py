"""PCA, leverage and projection of counts."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import anndata
import numpy as np
import skim

from benchmarks.counts_speed import scanpy_pca
from benchmarks.simulate_counts import cell_types, simulated
from benchmarks.wide.bench import Bench, Figures
from benchmarks.wide.cases import Case

FEATURES = ("pca", "counts-leverage", "counts-project")
#: Columns are components here.
CASES = [
    Case("30,000 cells", cells=30_000),
    Case("3,000 cells", cells=3_000),
    Case("200,000 cells"),
    Case("8 components", cells=30_000, columns=8),
    Case("512 components", cells=30_000, columns=512),
    Case("1 thread", cells=30_000, threads=1),
    Case("AVX2", cells=30_000, simd="avx2"),
]


def ours(feature: str, case: Case, path: Path) -> Callable[[], object]:
    counts = anndata.read_h5ad(path).X
    if feature == "pca":
        return partial(skim.pca, counts, components=case.columns)
    if feature == "counts-leverage":
        return partial(skim.leverage, counts)
    rows = skim.sketch(counts, case.size, method="uniform").indices
    return partial(skim.project, counts, rows, cell_types(case.cells)[rows], refit=True)


def peer(route: str, case: Case, path: Path) -> Callable[[], object]:
    scanpy_pca(anndata.read_h5ad(simulated(path.parent, 500)), route)  # So that numba has compiled.
    data = anndata.read_h5ad(path)
    return lambda: scanpy_pca(data.copy(), route, case.columns)


def measure(bench: Bench, feature: str, case: Case) -> Figures:
    if feature != "pca" and case.columns != CASES[0].columns:
        return Figures()
    path = simulated(bench.folder, case.cells)
    types, sketch = bench.folder / "types.npy", bench.folder / "sketch.csv"
    np.save(types, cell_types(case.cells).astype(np.int32))
    bench.run_command(case, "sketch", path, "-n", case.size, "--method", "uniform", "-o", sketch)
    words = {
        "pca": ["pca", path, "--components", case.columns],
        "counts-leverage": ["leverage", path],
        "counts-project": ["project", path, "--sketch", sketch, "--label", "label", "--refit"],
    }
    figures = Figures(
        bench.cpp(feature, case, input=path, columns=case.columns, size=case.size, types=types)["total"],
        bench.command(case, *words[feature]),
        bench.python(partial(ours, feature, case, path), case),
    )
    if feature != "pca":
        figures.limit = path.stat().st_size / bench.limits(case)["bytes"]
        return figures
    # Which of scanpy's solvers is fastest depends on the shape.
    times = [bench.python(partial(peer, route, case, path), case) for route in ("dense", "dense-randomized")]
    figures.peer = min(seconds for seconds in times if seconds is not None)
    return figures
