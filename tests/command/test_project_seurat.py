"""skim project on real data, against the outputs of Seurat 5.5.1."""

import numpy as np
import pandas as pd
import pytest

SEURAT_VOTE = ("--neighbours", 50, "--metric", "euclidean")


class Reference:
    """One data set, with Seurat's 500-cell sketch of it."""

    def __init__(self, shared, name):
        self.name = name
        self.folder = shared / "reference/seurat" / name
        self.counts = shared / "data" / name / "counts"
        meta = shared / "data" / name / "labels.csv"
        self.labels = pd.read_csv(meta).label
        self.outside = ~self.labels.index.isin(self.table("sketch_cells").column)
        self.arguments = ("--sketch", self.path("sketch_cells"), "--meta", meta, "--label", "label")

    def path(self, table):
        return self.folder / f"{table}.csv.gz"

    def table(self, table):
        return pd.read_csv(self.path(table))


@pytest.fixture(params=["pbmc3k", "ifnb"])
def seurat(request, shared):
    return Reference(shared, request.param)


def check_vote(result, seurat):
    expected = seurat.table("projected_labels")[seurat.outside]
    assert list(result.label[seurat.outside]) == list(expected.label_exact)
    np.testing.assert_allclose(result.score[seurat.outside], expected.score_exact, rtol=0, atol=1e-6)
    assert result.label[~seurat.outside].equals(seurat.labels[~seurat.outside])


def test_vote_and_umap_in_seurats_pcs(skim, seurat):
    umap = ("--umap", seurat.path("sketch_umap"))
    result = skim.table("project", seurat.path("projected_pca"), *seurat.arguments, *SEURAT_VOTE, *umap)
    check_vote(result, seurat)
    placed = result[["umap_1", "umap_2"]].values
    distances = np.linalg.norm(placed - seurat.table("projected_umap").iloc[:, 1:].values, axis=1)
    assert np.median(distances) < 0.5
    assert np.array_equal(placed[~seurat.outside], seurat.table("sketch_umap").iloc[:, 1:])


def test_pca_and_vote_from_counts(skim, seurat):
    seurat.table("sketch_genes").gene.to_csv("genes.txt", index=False, header=False)
    own = ("--refit", "--features", "genes.txt", "--pca", "pcs.csv")
    check_vote(skim.table("project", seurat.counts, *seurat.arguments, *SEURAT_VOTE, *own), seurat)
    ours = pd.read_csv("pcs.csv", index_col=0).values
    theirs = seurat.table("projected_pca").iloc[:, 1:].values
    np.testing.assert_allclose(ours * np.sign((ours * theirs).sum(axis=0)), theirs, rtol=0, atol=1e-5)


def test_the_default_vote_keeps_dendritic_cells(skim, seurat):
    labels = skim.table("project", seurat.counts, *seurat.arguments).label
    rare = {"pbmc3k": "DC", "ifnb": "pDC"}[seurat.name]
    assert (labels == seurat.labels).mean() >= 0.85
    assert (labels[seurat.outside & (seurat.labels == rare)] == rare).mean() >= 0.5


def test_pseudotime_is_averaged_and_follows_the_truth(skim, shared):
    folder = shared / "data/pancreas_dev"
    truth = pd.read_csv(folder / "labels.csv", index_col=0).pseudotime
    truth[::8].to_csv("time.csv")
    truth.index[::8].to_series().to_csv("sketch.txt", index=False, header=False)
    carried = skim.table("project", folder / "pca.csv.gz", "--sketch", "sketch.txt", "--values", "time.csv").pseudotime
    assert np.corrcoef(carried, truth)[0, 1] > 0.98
    assert carried.between(truth.min(), truth.max()).all()
