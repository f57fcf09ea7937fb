"""Leiden and UMAP on a sketch, projected back, beside Leiden on all cells."""

import itertools
from collections.abc import Iterator
from pathlib import Path

import faiss
import numpy as np
import pandas as pd
import scanpy as sc
import skim
from anndata import AnnData
from sklearn.metrics import f1_score

from benchmarks.answers.sets import embedded
from benchmarks.baseline import answers
from benchmarks.measure import Target

SIZES = (500, 2000)


def projected(adata: AnnData, sketch: AnnData, labels: np.ndarray, **options: int) -> np.ndarray:
    sketch.obs["found"] = pd.Categorical(labels)
    skim.tl.project(adata, sketch, labels="found", **options)  # type: ignore[arg-type]
    return np.asarray(adata.obs.pop("found"), int)


def alike_in_umap(sketch: AnnData) -> float:
    """The share of each pick's five nearest in the map that have its type."""
    sc.tl.umap(sketch)
    places, types = np.ascontiguousarray(sketch.obsm["X_umap"], np.float32), sketch.obs["type"].to_numpy()
    return float((types[faiss.knn(places, places, 6)[1][:, 1:]] == types[:, None]).mean())


def trials(folder: Path, seeds: int) -> Iterator[dict[str, object]]:
    adata = embedded(folder)
    types = adata.obs["type"].to_numpy()
    whole = answers.leiden(answers.shared_neighbours(adata.obsm["X_pca"]))
    for size, seed in itertools.product(SIZES, range(seeds)):
        sketch = skim.pp.sketch(adata, size, seed=seed, subset=True, progress=False)
        assert sketch is not None
        sc.tl.leiden(sketch, obsp="sketch_graph", flavor="igraph", n_iterations=2)
        clusters = projected(adata, sketch, sketch.obs["leiden"].astype(int))
        as_many = projected(adata, sketch, answers.leiden_into(sketch.obsp["sketch_graph"], whole.max() + 1))
        score, agreement = answers.cluster_scores(clusters, whole, types)
        ours = alike_in_umap(sketch)
        sc.pp.neighbors(sketch, use_rep="X_pca", transformer="sklearn")
        yield {
            "picks": size,
            "set": folder.name,
            "F1 of all": answers.cluster_scores(whole, whole, types)[0],
            "F1": score,
            "F1, as many": answers.cluster_scores(as_many, whole, types)[0],
            "ARI": agreement,
            "clusters of all": whole.max() + 1,
            "clusters": clusters.max() + 1,
            "UMAP": ours,
            "UMAP of scanpy": alike_in_umap(sketch),
            "known types": f1_score(types, projected(adata, sketch, sketch.obs["type"]), average="macro"),
            "by vote": f1_score(types, projected(adata, sketch, sketch.obs["type"], neighbours=7), average="macro"),
        }


def measure(folders: list[Path], seeds: int) -> Iterator[Target]:
    table = pd.DataFrame([row for folder in folders for row in trials(folder, seeds)])
    means = table.drop(columns="set").groupby("picks").mean()
    print(table.groupby(["picks", "set"]).mean().round(3).to_string(), means.round(3).to_string(), sep="\n\n")
    for size, least_share, least_agreement in ((500, 0.97, 0.70), (2000, 1, 0.73)):
        mean = means.loc[size]
        yield Target(f"of all cells' macro-F1, at {size}", mean["F1"] / mean["F1 of all"], least_share)
        yield Target(f"with as many clusters, at {size}", mean["F1, as many"] / mean["F1 of all"], 1)
        yield Target(f"ARI, at {size}", mean["ARI"], least_agreement)
        yield Target(f"of scanpy's share of like neighbours, at {size}", mean["UMAP"] / mean["UMAP of scanpy"], 1)
    excess = means["clusters"][500] / means["clusters of all"][500] - 1
    yield Target("more or fewer clusters, at 500", abs(excess), most=0.2)
