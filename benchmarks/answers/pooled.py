"""A classifier and marker genes from 2% as metacells, beside all cells and beside single picks."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import scanpy as sc
import skim
from anndata import AnnData

from benchmarks.answers.sets import counted
from benchmarks.baseline import answers
from benchmarks.measure import Target

GENES = 1000
PICKS = [("refined", 0.02), *((method, 0.2) for method in ("refined", "leverage", "skim", "uniform", "geosketch"))]


def trials(adata: AnnData, seed: int) -> Iterator[dict[str, object]]:
    rows, held_out = np.split(np.random.default_rng(seed).permutation(adata.n_obs), [int(0.7 * adata.n_obs)])
    train, types = adata[rows].copy(), adata.obs["type"].to_numpy()
    train.obs["type"] = pd.Categorical(types[rows])
    logs = sc.pp.log1p(sc.pp.normalize_total(adata, target_sum=1e4, inplace=False)["X"])
    genes = skim.pca(train.X, genes=GENES, components=2, progress=False).model.genes
    chosen = logs[rows][:, genes].toarray()
    centre, scale = chosen.mean(axis=0), chosen.std(axis=0) + 1e-9
    markers = answers.markers(logs[rows], types[rows], np.ones(len(rows)))

    def scaled(values: np.ndarray) -> np.ndarray:
        return np.minimum((values[:, genes].toarray() - centre) / scale, 10)  # type: ignore[attr-defined]

    def scores(name: str, values: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> dict[str, object]:
        return {
            "from": name,
            "F1": answers.classifier_score(scaled(values), labels, scaled(logs[held_out]), types[held_out]),
            "markers": answers.marker_recall(answers.markers(values, labels, weights), markers),
        }

    yield scores("all cells", logs[rows], types[rows], np.ones(len(rows)))
    pooled = skim.pp.metacells(train, fraction=0.02, seed=seed, progress=False)
    sizes = pooled.obs["size"].to_numpy(float)
    yield scores("metacells", pooled.layers["mean_log"], np.asarray(pooled.obs["type"], int), sizes)
    for method, fraction in PICKS:
        picks = skim.sketch(train.X, fraction=fraction, method=method, seed=seed, progress=False)
        picked = rows[picks.indices]
        yield scores(f"{fraction:.0%} by {method}", logs[picked], types[picked], picks.weights)


def measure(folders: list[Path], seeds: int) -> Iterator[Target]:
    sets = ((folder.name, counted(folder)) for folder in folders)
    table = pd.DataFrame(
        [{"set": name, **row} for name, adata in sets for seed in range(seeds) for row in trials(adata, seed)]
    )
    means = table.drop(columns="set").groupby("from").mean()
    print(table.pivot_table("F1", "from", "set").round(3).to_string(), means.round(3).to_string(), sep="\n\n")
    ours, best_picks = means.loc["metacells"], means.drop(["metacells", "all cells"]).max()
    yield Target("of all cells' macro-F1", ours["F1"] / means["F1"]["all cells"], 0.95)
    yield Target("of the markers", ours["markers"], 0.88)
    yield Target("of the best picks' macro-F1", ours["F1"] / best_picks["F1"], 1)
    yield Target("of the best picks' markers", ours["markers"] / best_picks["markers"], 1)
