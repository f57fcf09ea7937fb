"""Rows that are no cells, and steps that must remember earlier ones."""

import json
import os
import subprocess

import anndata
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import skim

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

GENES = ["MT-CO1", "mt-Nd1", "MTOR", *(f"g{gene}" for gene in range(197))]


def annotated(matrix):
    obs = pd.DataFrame({"half": pd.Categorical(np.arange(matrix.shape[0]) % 2).rename_categories(["a", "b"])})
    return anndata.AnnData(
        scipy.sparse.csr_matrix(matrix, dtype="f4"), obs.rename(index="c{}".format), pd.DataFrame(index=GENES)
    )


def with_droplets(counts, droplets):
    """Cells of about 2,000 counts among droplets of the given depths, and which rows are cells."""
    rng = np.random.default_rng(0)
    cells = rng.poisson(counts[:600].toarray() * 12)
    soup = rng.multinomial(droplets, cells.sum(axis=0) / cells.sum())
    order = rng.permutation(600 + len(soup))
    return annotated(np.vstack([cells, soup])[order]), order < 600


@pytest.mark.parametrize(
    "depths", [[0] * 3000 + [1, 2, 3, 40] * 1000, [25] * 700, [1] * 20_000], ids=["raw", "ambient", "sparse"]
)
def test_an_unfiltered_matrix_is_refused_with_a_threshold_that_works(counts, command, depths):
    adata, is_cell = with_droplets(counts, depths)
    with pytest.raises(ValueError, match="looks unfiltered") as refusal:
        skim.pp.sketch(adata, 50)
    threshold = int(str(refusal.value).split("min_counts=")[1][:-1])
    skim.pp.sketch(adata, 50, min_counts=threshold)
    assert list(adata.obs["sketch_pick"] >= 0) == list(is_cell)
    adata.write_h5ad("raw.h5ad")
    done = subprocess.run([os.environ["SKIM_COMMAND"], "sketch", "raw.h5ad"], capture_output=True, text=True)
    assert done.returncode == 1 and "raw.h5ad" in done.stderr and f"--min-counts {threshold}" in done.stderr


@pytest.mark.parametrize(("depth", "spread"), [(10, 0.5), (10, 1.2), (200, 1), (3000, 1)])
def test_shallow_or_uneven_cells_are_no_droplets(depth, spread):
    rng = np.random.default_rng(1)
    counts = rng.poisson(depth / 200 * rng.lognormal(0, spread, (5000, 1)) * rng.lognormal(-0.3, 0.8, 200))
    picks = skim.sketch(scipy.sparse.csr_matrix(counts), 50, components=5)
    assert list(picks.dropped) == list(np.flatnonzero(counts.sum(axis=1) == 0))


def test_an_empty_cell_is_picked_only_when_no_others_are_left(counts, command):
    adata = annotated(counts[:30].multiply(np.arange(30)[:, None] >= 5))
    adata.write_h5ad("in.h5ad")
    for size, empty in (25, 0), (27, 2):
        picks = skim.sketch(adata.X, size)
        assert (picks.indices < 5).sum() == empty
        assert list(command("sketch", "in.h5ad", "-n", size)["index"]) == list(picks.indices)
    assert len(skim.sketch(adata.X, fraction=1)) == len(command("sketch", "in.h5ad", "--fraction", 1)) == 30


@pytest.mark.parametrize("embedded", [False, True])
def test_filters_give_the_results_of_a_filtered_file(counts, pcs, command, embedded):
    adata, values = annotated(counts), counts.toarray()
    totals, genes = values.sum(axis=1), (values > 0).sum(axis=1)
    mito = 100 * values[:, :2].sum(axis=1, dtype=float) / totals
    filters = {
        "min_counts": int(np.quantile(totals, 0.1)),
        "min_genes": int(np.quantile(genes, 0.1)),
        "max_mito": np.quantile(mito, 0.9) + 1e-6,
    }
    passes = (totals >= filters["min_counts"]) & (genes >= filters["min_genes"]) & (mito <= filters["max_mito"])
    if embedded:
        adata.obsm["X_pca"] = pcs[:1500].copy()
        adata.var = pd.DataFrame({"feature_name": pd.Categorical(GENES)}, [f"ENSG{gene:011}" for gene in range(200)])
    adata.write_h5ad("in.h5ad")
    clean = adata[passes].copy()
    expected = skim.pp.sketch(clean, fraction=0.1, by="half", subset=True)
    skim.tl.project(clean, expected, "half", key_added="guess")

    sketch = skim.pp.sketch(adata, fraction=0.1, by="half", subset=True, **filters)
    skim.tl.project(adata, sketch, "half", key_added="guess")
    pd.testing.assert_frame_equal(sketch.obs, expected.obs)
    pd.testing.assert_frame_equal(adata.obs[passes], clean.obs)
    assert adata.obs["guess"][~passes].isna().all() and (adata.obs["sketch_pick"][~passes] == -1).all()
    assert skim.tl.evaluate(adata, labels="half").types.equals(skim.tl.evaluate(clean, labels="half").types)
    assert "<html" in skim.tl.evaluate(adata, labels="half").report()
    sums = skim.pp.aggregate(clean, "half").X
    assert (sums != skim.pp.aggregate(adata, "half", **filters).X).nnz == 0

    flags = [word for name, value in filters.items() for word in ("--" + name.replace("_", "-"), value)]
    table = command(
        "sketch", "in.h5ad", "--fraction", 0.1, "--by", "half", "--subset", "small.h5ad", "--report", "r.html", *flags
    )
    assert list(table["cell"]) == list(expected.obs_names) and table["weight"].sum() == passes.sum()
    table.to_csv("sketch.csv", index=False)
    for call in ("--sketch", "small.h5ad"), ("--sketch", "sketch.csv", *flags):
        labels = command("project", "in.h5ad", "--label", "half", *call)
        assert list(labels["label"].isna()) == list(~passes)
        np.testing.assert_allclose(labels["distance"], adata.obs["sketch_distance"], rtol=1e-5)
        assert json.loads(command("evaluate", "in.h5ad", *call))["cells"] == passes.sum()
    command("aggregate", "in.h5ad", "--by", "half", "-o", "bulk.h5ad", *flags)
    assert (sums != anndata.read_h5ad("bulk.h5ad").X).nnz == 0
    found = command("pca", "in.h5ad", *flags).set_index("cell")[passes]
    np.testing.assert_array_equal(found.to_numpy("f4"), skim.pca(clean.X).embedding)


def test_projection_is_in_the_space_that_was_sketched(counts, pcs, types, command):
    adata = annotated(counts)
    adata.obs["type"] = types[:1500]
    adata.obsm = {"X_pca": np.random.default_rng(0).normal(size=(1500, 5)), "X_pca_harmony": pcs[:1500].copy()}
    sketch = skim.pp.sketch(adata, 100, use_rep="X_pca_harmony", n_pcs=10, subset=True)
    skim.tl.project(adata, sketch, "type", key_added="guess", neighbours=5)
    assert (adata.obs["guess"] == adata.obs["type"]).mean() > 0.99
    adata.write_h5ad("in.h5ad")
    sketch.write_h5ad("small.h5ad")
    table = command("project", "in.h5ad", "--sketch", "small.h5ad", "--label", "type", "--neighbours", 5)
    np.testing.assert_allclose(table["distance"], adata.obs["sketch_distance"], rtol=1e-5)


@pytest.mark.parametrize("later", ["nothing", "unique names", "sorting"])
def test_repeated_names_are_no_obstacle(counts, later):
    adata = annotated(counts)
    adata.obs_names = [f"AAAC{row % 500}-1" for row in range(1500)]
    adata.obs["row"] = np.arange(1500)
    sketch = skim.pp.sketch(adata, 150, subset=True, components=5)
    sketch.obs["own"] = sketch.obs["sketch_pick"].astype(str).astype("category")
    if later == "unique names":
        adata.obs_names_make_unique()
        sketch.obs_names_make_unique()
    elif later == "sorting":
        adata = adata[np.argsort(adata.obs_names)].copy()
    skim.tl.project(adata, sketch, "own")
    assert list(adata.obs["own"].astype(int)) == list(adata.obs["sketch_pick"])


def test_edits_of_a_projection_are_kept(counts, tmp_path):
    adata = annotated(counts)
    sketch = skim.pp.sketch(adata, 50, subset=True, components=5)
    sketch.obs["kind"] = sketch.obs["half"]
    skim.tl.project(adata, sketch, "kind")
    adata.write_h5ad(tmp_path / "cells.h5ad")
    adata = anndata.read_h5ad(tmp_path / "cells.h5ad")
    skim.tl.project(adata, sketch, "kind")
    assert not adata.obs.columns.str.contains("before").any()
    adata.obs["kind"] = adata.obs["kind"].cat.rename_categories({"a": "edited"})
    skim.tl.project(adata, sketch, "kind")
    assert set(adata.obs["kind_before_projection"]) == {"edited", "b"}


def test_nested_labels_come_only_in_pairs_that_a_pick_has(pcs):
    fine = np.random.default_rng(0).integers(12, size=300)
    labels = {"lineage": fine // 6, "subtype": fine, "type": fine // 2}
    found = skim.project(pcs, np.arange(300), labels).labels.astype(int)
    assert (found["type"] == found["subtype"] // 2).all() and (found["lineage"] == found["subtype"] // 6).all()
    assert list(found["subtype"]) == list(skim.project(pcs, np.arange(300), fine).labels)


def test_a_type_without_a_pick_lies_far_from_the_sketch(pcs, types):
    rarest = types == pd.Series(types).value_counts().idxmin()
    picks = skim.sketch(pcs, 200, exclude=rarest)
    distances = np.asarray(skim.project(pcs, picks, types[picks.indices]).distances)
    assert np.median(distances[rarest]) > np.quantile(distances[~rarest], 0.95)


def test_shares_of_variance_are_of_the_cells_that_pass(counts):
    adata, cells = with_droplets(counts, [25] * 2000)
    clean = adata[cells].copy()
    skim.pp.pca(adata, min_counts=100, components=5)
    skim.pp.pca(clean, components=5)
    np.testing.assert_allclose(adata.uns["pca"]["variance_ratio"], clean.uns["pca"]["variance_ratio"], rtol=1e-6)
