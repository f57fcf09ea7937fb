"""The analysis of a sketch: its members, graphs, metacells and projection, from Python and from the command."""

import anndata
import numpy as np
import pandas as pd
import pytest
import scanpy as sc
import scipy.sparse
import skim
from scipy.spatial.distance import cdist

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::UserWarning")


@pytest.fixture(scope="module")
def raw():
    """Counts of 8,000 cells in six common types, and 24 of a rare one."""
    rng = np.random.default_rng(0)
    kinds = rng.permutation(np.append(rng.integers(6, size=7976), [6] * 24))
    rates = rng.lognormal(-1, 1, 300) * rng.lognormal(0, 0.6, (7, 300))
    counts = rng.poisson(rates[kinds] * rng.lognormal(0, 0.3, (8000, 1))).astype(np.float32)
    obs = pd.DataFrame({"type": np.array(list("ABCDEF") + ["rare"])[kinds], "sample": rng.choice(["s1", "s2"], 8000)})
    obs = obs.astype("category").set_axis([f"c{row}" for row in range(8000)])
    return anndata.AnnData(scipy.sparse.csr_matrix(counts), obs, pd.DataFrame(index=[f"g{n}" for n in range(300)]))


@pytest.fixture
def adata(raw):
    return raw.copy()


def cluster(sketch):
    sc.tl.leiden(sketch, obsp="sketch_graph", flavor="igraph", n_iterations=2)


def dense(matrix):
    return matrix.toarray() if scipy.sparse.issparse(matrix) else np.asarray(matrix)


def test_a_rare_type_comes_out_as_its_own_cluster_from_raw_counts(adata):
    sketch = skim.pp.sketch(adata, 500, subset=True)
    cluster(sketch)
    sc.tl.paga(sketch, "leiden")
    skim.tl.project(adata, sketch, labels="leiden")
    rare = adata.obs["type"] == "rare"
    own = adata.obs["leiden"] == adata.obs["leiden"][rare].mode()[0]
    assert (own & rare).sum() > 0.8 * (own | rare).sum()
    assert pd.crosstab(adata.obs["leiden"], adata.obs["type"]).max(axis=1).sum() > 0.99 * adata.n_obs
    np.testing.assert_array_equal(sketch.obsm["X_pca"], skim.pca(adata.X).embedding[adata.obs["sketch"]])
    assert sketch.uns["sketch"]["params"]["method"] == "refined"


def test_the_graph_is_that_of_all_cells_contracted(pcs):
    """With no more than 30 members a pick, all cells are sampled."""
    cells = anndata.AnnData(obsm={"X_pca": pcs[:600]}, obs=pd.DataFrame(index=list(map(str, range(600)))))
    sketch = skim.pp.sketch(cells, 200, method="uniform", subset=True)
    members = np.eye(200)[cells.obs["sketch_pick"]]
    assert members.sum(axis=0).max() <= 30
    nearest = np.zeros((600, 600))
    np.put_along_axis(nearest, cdist(pcs[:600], pcs[:600]).argsort(axis=1)[:, :15], 1, axis=1)
    shared = nearest @ nearest.T
    expected = (members.T @ np.where(shared > 1, shared / (30 - shared), 0) @ members) ** 2 * (1 - np.eye(200))
    np.testing.assert_allclose(dense(sketch.obsp["sketch_graph"]), expected, rtol=1e-4)
    for key in "sketch_graph", "connectivities":
        assert (sketch.obsp[key] != sketch.obsp[key].T).nnz == 0
    assert sketch.obsp["connectivities"].max() <= 1


@pytest.mark.parametrize("method", skim.METHODS)
def test_members_keep_to_groups_and_to_included_cells(pcs, method):
    by = np.arange(len(pcs)) % 3
    options = {"by": by, "include": [5, 6], "exclude": range(100, 400), "method": method}
    picks = skim.sketch(pcs, 90, members=True, **options)
    sizes = np.bincount(picks.members)
    assert list(picks.members[picks.indices]) == list(range(90))
    assert (by[picks.indices[picks.members]] == by).all()
    assert list(sizes[picks.members[[5, 6]]]) == [1, 1]
    if method == "refined":
        np.testing.assert_array_equal(sizes, picks.weights)
        return
    assert skim.sketch(pcs, 90, **options).members is None
    distances = np.where(
        (by[:, None] == by[picks.indices]) & ~np.isin(picks.indices, [5, 6]), cdist(pcs, pcs[picks.indices]), np.inf
    )
    free = ~np.isin(np.arange(len(pcs)), [5, 6])
    np.testing.assert_allclose(
        distances[np.arange(len(pcs)), picks.members][free], distances.min(axis=1)[free], rtol=1e-5
    )


def test_very_many_picks_get_near_members():
    cells = np.random.default_rng(0).normal(size=(50_000, 3)).astype(np.float32)
    picks = skim.sketch(cells, 40_000, method="uniform", members=True)
    rows = np.flatnonzero(~picks.mask)[:500]
    assert (picks.members[rows] == cdist(cells[rows], cells[picks.indices]).argmin(axis=1)).mean() > 0.99


@pytest.mark.parametrize(("rows", "n"), [([0], 1), ([0] * 50, 7), (range(60), 60), (range(60), 1), ([0, 1] * 30, 60)])
def test_corner_cases(adata, rows, n):
    cells = adata[list(rows)].copy()
    cells.obs_names_make_unique()
    pooled = skim.pp.metacells(cells, n)
    assert pooled.obs["size"].sum() == cells.n_obs and pooled.X.sum() == cells.X.sum()
    assert all(np.isfinite(graph.data).all() and graph.shape == (n, n) for graph in pooled.obsp.values())
    skim.tl.project(cells, pooled, "type", key_added="guess")
    assert list(cells.obs["guess"]) == list(pooled.obs["type"].iloc[cells.obs["sketch_pick"]])


def test_pseudobulk_is_that_of_scanpy(adata, command):
    adata.obs.loc[adata.obs_names[:50], "sample"] = np.nan
    adata.write_h5ad("in.h5ad")
    logs = sc.pp.log1p(sc.pp.normalize_total(adata, target_sum=1e4, copy=True), copy=True)[50:].copy()
    sums = sc.get.aggregate(adata[50:].copy(), ["sample", "type"], "sum")
    means = sc.get.aggregate(logs, ["sample", "type"], "mean")
    command("aggregate", "in.h5ad", "--by", "sample", "--by", "type", "-o", "out.h5ad")
    for pooled in skim.pp.aggregate(adata, ["sample", "type"]), anndata.read_h5ad("out.h5ad"):
        assert list(pooled.obs_names) == list(sums.obs_names) and pooled.var_names.equals(adata.var_names)
        np.testing.assert_array_equal(dense(pooled.X), sums.layers["sum"])
        np.testing.assert_allclose(dense(pooled.layers["mean_log"]), means.layers["mean"], rtol=1e-5)
        assert list(pooled.obs["size"]) == list(adata.obs.groupby(["sample", "type"], observed=True).size())
        assert list(pooled.obs["type"]) == list(sums.obs["type"])

    from_logs = skim.pp.aggregate(logs, ["sample", "type"])
    assert from_logs.X is None
    np.testing.assert_allclose(dense(from_logs.layers["mean_log"]), means.layers["mean"], rtol=1e-5)


def test_metacells_pool_the_members(adata):
    pooled = skim.pp.metacells(adata, fraction=0.02, by="sample")
    members = scipy.sparse.csr_matrix(np.eye(160)[adata.obs["sketch_pick"]].T)
    table = pd.crosstab(adata.obs["sketch_pick"], adata.obs["type"])
    np.testing.assert_array_equal(dense(pooled.X), dense(members @ adata.X))
    assert list(pooled.obs["type"]) == list(table.idxmax(axis=1))
    np.testing.assert_allclose(pooled.obs["type_purity"], table.max(axis=1) / table.sum(axis=1))
    assert (pooled.obs["sample_purity"] == 1).all() and (pooled.obs["size"] == 1).mean() < 0.03
    means = members @ skim.pca(adata.X).embedding / pooled.obs["size"].to_numpy()[:, None]
    np.testing.assert_allclose(pooled.obsm["X_pca"], means, atol=1e-4)


@pytest.mark.parametrize("kind", ["subset", "metacells"])
def test_the_command_and_any_threads_give_the_same(adata, command, kind):
    adata.write_h5ad("in.h5ad")
    command("sketch", "in.h5ad", "-n", 200, f"--{kind}", "small.h5ad", "--threads", 3)
    theirs = anndata.read_h5ad("small.h5ad")
    ours = (
        skim.pp.sketch(adata, 200, subset=True, threads=1)
        if kind == "subset"
        else skim.pp.metacells(adata, 200, threads=1)
    )
    assert ours.obs_names.equals(theirs.obs_names)
    np.testing.assert_array_equal(theirs.uns["sketch"]["members"], adata.obs["sketch_pick"])
    np.testing.assert_array_equal(dense(ours.X), dense(theirs.X))
    for part in "obsp", "obsm", "layers":
        assert set(getattr(ours, part)) == set(getattr(theirs, part))
        for key, value in getattr(ours, part).items():
            np.testing.assert_array_equal(dense(value), dense(getattr(theirs, part)[key]))

    # Either's file serves the other, also after it was reordered and lost a pick.
    for sketch in ours, theirs:
        sketch.obs["own"] = pd.Categorical(np.arange(200).astype(str))
        sketch.obsm["X_umap"] = sketch.obsm["X_pca"][:, :2].copy()
        sketch[:0:-1].copy().write_h5ad("clustered.h5ad")
        table = command(
            "project", "in.h5ad", "--sketch", "clustered.h5ad", "--label", "own", "--umap", "clustered.h5ad"
        )
        cells = anndata.read_h5ad("in.h5ad")
        skim.tl.project(cells, anndata.read_h5ad("clustered.h5ad"), "own", umap=True)
        kept = adata.obs["sketch_pick"].to_numpy() > 0
        assert list(table["label"][kept]) == list(adata.obs["sketch_pick"][kept])
        assert list(table["label"].astype(str)) == list(cells.obs["own"])
        np.testing.assert_allclose(table[["umap_1", "umap_2"]], cells.obsm["X_umap"], atol=1e-5)
        np.testing.assert_allclose(table["distance"], cells.obs["sketch_distance"], rtol=1e-5)


def test_labels_follow_members_unless_neighbours_vote(pcs):
    picks = skim.sketch(pcs, 300)
    labels = np.where(np.arange(300) == np.argmax(picks.weights), "lone", "rest")
    found = skim.project(pcs, picks, labels)
    assert list(found.labels) == list(labels[picks.members])
    assert found.scores[found.labels == "lone"].median() < 0.6
    assert (skim.project(pcs, picks, labels, neighbours=30).labels == "lone").sum() < picks.weights.max() / 4
    np.testing.assert_allclose(found.distances, cdist(pcs, pcs[picks.indices]).min(axis=1), atol=1e-4)


def test_graphs_are_made_again_in_another_embedding(adata, command):
    skim.pp.pca(adata, components=10)
    adata.obsm["X_harmony"] = adata.obsm["X_pca"].copy()
    adata.obsm["X_pca"][:, 9] += 100 * (adata.obs["sample"] == "s1").to_numpy()
    adata.write_h5ad("in.h5ad")
    sketch = skim.pp.sketch(adata, 200, subset=True)[::-1].copy()
    sketch.write_h5ad("small.h5ad")
    crossing = np.not_equal.outer(*[sketch.obs["sample"].to_numpy(str)] * 2)
    assert dense(sketch.obsp["sketch_graph"])[crossing].sum() == 0

    skim.pp.neighbors(adata, sketch, use_rep="X_harmony")
    graph = dense(sketch.obsp["sketch_graph"])
    assert graph[crossing].sum() > 0.4 * graph.sum()
    command("neighbours", "in.h5ad", "--embedding", "X_harmony", "--sketch", "small.h5ad", "-o", "again.h5ad")
    again = anndata.read_h5ad("again.h5ad")
    np.testing.assert_array_equal(dense(again.obsp["sketch_graph"]), graph)
    assert again.uns["neighbors"]["params"]["use_rep"] == "X_harmony"
    pd.testing.assert_frame_equal(again.obs, sketch.obs, check_like=True)


def test_the_users_pcs_stay(adata):
    adata.obsm["X_pca"], adata.layers["counts"] = np.ones((adata.n_obs, 2)), adata.X
    sketch = skim.pp.sketch(adata, 50, layer="counts", subset=True)
    assert (sketch.obsm["X_pca"] == 1).all() and sketch.obsm["X_sketch_pca"].shape == (50, 50)
    assert sketch.uns["neighbors"]["params"]["use_rep"] == "X_sketch_pca"


def test_defaults(pcs):
    assert [len(skim.sketch(pcs[:rows])) for rows in (300, 2000, 9001)] == [300, 500, 900]
    assert len(skim.sketch(pcs, by=np.arange(9001) % 1000)) == 1000
    assert [skim.sketch(pcs, 20, **given).method for given in ({}, {"epochs": 2}, {"splits": 2})] == [
        "refined",
        "skim",
        "scsampler",
    ]
