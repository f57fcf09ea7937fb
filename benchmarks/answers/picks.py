"""A classifier from the picks' PCs, by the number of picks."""

import itertools
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import skim

from benchmarks.answers.sets import embedded
from benchmarks.baseline import quality
from benchmarks.measure import Target

METHODS = ("refined", "skim", "uniform", "leverage", "geosketch", "sphetcher")
SIZES = (125, 250, 500, 1000, 2000, 4000)


def pick(method: str, pcs: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    return skim.sketch(pcs, size, method=method, seed=int(rng.integers(2**31)), progress=False).indices


def measure(folders: list[Path], seeds: int) -> Iterator[Target]:
    rows = []
    for adata, method, size in itertools.product(map(embedded, folders), METHODS, SIZES):
        fraction = size / int(0.7 * adata.n_obs)
        scores = quality.score(
            adata.obsm["X_pca"], adata.obs["type"].to_numpy(), partial(pick, method), fraction, seeds
        )
        rows.append({"method": method, "picks": size, "F1": scores[1]})
    print(pd.DataFrame(rows).pivot_table("F1", "method", "picks").round(3).to_string())
    yield from ()
