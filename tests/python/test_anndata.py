"""skim.pp, skim.tl and skim.pl."""

import anndata
import matplotlib
import numpy as np
import pandas as pd
import pytest
import skim

matplotlib.use("agg")


@pytest.fixture
def adata(counts, pcs, types):
    obs = pd.DataFrame({"type": pd.Categorical(types[:1500])}, index=[f"c{row}" for row in range(1500)])
    obs["sample"] = pd.Categorical(np.arange(1500) % 3)
    var = pd.DataFrame(index=[f"g{gene}" for gene in range(200)])
    return anndata.AnnData(counts.copy(), obs, var, obsm={"X_pca": pcs[:1500].copy()})


def picked(adata, key="sketch"):
    return np.flatnonzero(adata.obs[key]).tolist()


def test_a_sketch_is_marked_and_recorded(adata, tmp_path):
    assert skim.pp.sketch(adata, fraction=0.1, by="sample", include=["c3"], clusters=5) is None
    expected = skim.sketch(adata.obsm["X_pca"], 150, by=np.arange(1500) % 3, include=[3], clusters=5)
    assert adata.n_obs == 1500
    assert picked(adata) == expected.indices.tolist()
    np.testing.assert_array_equal(adata.obs["sketch_weight"].iloc[expected.indices], expected.weights)
    adata.write_h5ad(tmp_path / "cells.h5ad")
    params = anndata.read_h5ad(tmp_path / "cells.h5ad").uns["sketch"]["params"]
    assert [params[name] for name in ("n", "by", "use_rep", "clusters")] == [150, "sample", "X_pca", 5]


@pytest.mark.parametrize(("copy", "subset"), [(True, False), (True, True), (False, True)])
def test_copy_and_subset(adata, copy, subset):
    found = skim.pp.sketch(adata, 40, key_added="few", copy=copy, subset=subset)
    assert (adata.n_obs, found.n_obs, found.obs["few"].sum()) == (1500, 40 if subset else 1500, 40)
    assert ("few" in adata.obs) == ("few" in adata.uns) == (not copy)
    assert not found.is_view


def test_the_choice_of_matrix(adata, counts):
    adata.layers["counts"] = counts.toarray()
    adata.obsm["other"] = pd.DataFrame(adata.obsm["X_pca"][:, ::-1], adata.obs_names)
    adata.var["wanted"] = np.arange(200) < 30
    for arguments, expected in [
        ({"layer": "counts"}, skim.sketch(counts, 40)),
        ({"layer": "counts", "features": "wanted"}, skim.sketch(counts, 40, features=range(30))),
        ({"use_rep": "other", "n_pcs": 3}, skim.sketch(adata.obsm["X_pca"][:, :-4:-1], 40)),
        ({"use_rep": "X"}, skim.sketch(counts.toarray(), 40)),
    ]:
        assert picked(skim.pp.sketch(adata, 40, copy=True, **arguments)) == expected.indices.tolist()
    with pytest.raises(KeyError, match="X_pca, other"):
        skim.pp.sketch(adata, 40, use_rep="X_harmony")
    with pytest.raises(KeyError, match="type, sample"):
        skim.pp.sketch(adata, 40, by="batch")
    with pytest.raises(TypeError, match=r"skim\.pp"):
        skim.sketch(adata, 40)


def test_a_sketch_of_counts_is_evaluated_as_it_was_drawn(adata, counts):
    adata.layers["counts"] = counts
    skim.pp.sketch(adata, 40, layer="counts", components=3, features=np.arange(50))
    picks = skim.sketch(counts, 40, components=3, features=np.arange(50))
    assert skim.tl.evaluate(adata).sketch == skim.evaluate(counts, picks).sketch


def test_antibodies_are_not_counted_as_genes(adata):
    adata.var["feature_types"] = ["Gene Expression"] * 190 + ["Antibody Capture"] * 10
    genes = skim.pp.pca(adata[:, :190], components=3, copy=True)
    skim.pp.pca(adata, components=3)
    np.testing.assert_array_equal(adata.obsm["X_pca"], genes.obsm["X_pca"])
    np.testing.assert_array_equal(adata.varm["pca_loadings"], np.r_[genes.varm["pca_loadings"], np.zeros((10, 3))])


def test_a_backed_x_is_not_touched(adata, tmp_path, monkeypatch):
    adata.write_h5ad(tmp_path / "cells.h5ad")
    backed = anndata.read_h5ad(tmp_path / "cells.h5ad", backed="r")
    sketch = skim.pp.sketch(backed, 100, subset=True)
    assert (sketch.X != adata[sketch.obs_names].X).nnz == 0
    monkeypatch.setattr(anndata.AnnData, "X", property(lambda self: pytest.fail("X was read")))
    skim.pp.sketch(backed, 100)
    skim.tl.project(backed, sketch, "type", key_added="guess")
    assert skim.tl.evaluate(backed, labels="type").lost == []
    assert (backed.obs["guess"] == backed.obs["type"]).mean() > 0.99
    with pytest.raises(ValueError, match="without loading X"):
        skim.pp.sketch(backed, 100, copy=True)


@pytest.mark.parametrize("dense", [False, True])
def test_backed_counts_stream(adata, counts, tmp_path, dense):
    del adata.obsm["X_pca"]
    adata.X = counts.toarray() if dense else counts
    adata.write_h5ad(tmp_path / "cells.h5ad")
    backed = anndata.read_h5ad(tmp_path / "cells.h5ad", backed="r")
    skim.pp.leverage(backed, rank=5)
    skim.pp.pca(backed, components=5)
    assert backed.isbacked
    np.testing.assert_array_equal(backed.obs["leverage"], skim.leverage(counts, rank=5))
    np.testing.assert_array_equal(backed.obsm["X_pca"], skim.pca(counts, components=5).embedding)
    assert backed.varm["pca_loadings"].shape == (200, 5)


def test_projection_matches_by_name_and_loses_nothing(adata, tmp_path):
    sketch = skim.pp.sketch(adata, 200, subset=True)[::-1].copy()
    truth = adata.obs["type"].copy()
    sketch.obs["type"] = sketch.obs["type"].cat.rename_categories(str.lower)
    sketch.obs["time"] = sketch.obsm["X_pca"][:, 0]
    sketch.obsm["X_umap"] = sketch.obsm["X_pca"][:, :2].copy()
    sketch.obsm["X_shifted"] = sketch.obsm["X_pca"] + 5
    adata.uns["type_colors"] = ["red", "green", "blue", "black"]
    skim.tl.project(adata, sketch, "type", values=["time", "X_shifted"], umap=True)
    skim.tl.project(adata, sketch, ["type", "sample"], key_added=["type", "guess"], neighbours=5)

    assert (adata.obs["type"].astype(str) == truth.str.lower()).mean() > 0.99
    assert adata.obs["type_before_projection"].equals(truth)
    assert adata.uns["type_before_projection_colors"][0] == "red"
    assert adata.obs["type_score"].between(0, 1).all()
    np.testing.assert_allclose(adata.obsm["X_shifted"], adata.obsm["X_pca"] + 5, atol=1e-3)
    np.testing.assert_array_equal(adata[sketch.obs_names].obsm["X_umap"], sketch.obsm["X_umap"])
    assert np.corrcoef(adata.obs["time"], adata.obsm["X_pca"][:, 0])[0, 1] > 0.9
    adata.write_h5ad(tmp_path / "cells.h5ad")
    recorded = anndata.read_h5ad(tmp_path / "cells.h5ad").uns["projection"]
    assert (recorded["guess"]["params"]["source"], recorded["guess"]["params"]["neighbours"]) == ("sample", 5)
    with pytest.raises(ValueError, match="no match"):
        skim.tl.project(adata[:100].copy(), sketch, "type")


def test_plots_show_the_picks(adata):
    skim.pp.sketch(adata, 60, exclude=adata.obs["type"] == "NK")
    axes = skim.pl.sketch(adata, color="type", show=False)
    drawn = np.concatenate([dots.get_offsets() for dots in axes.collections[1:]])
    assert sorted(drawn[:, 0]) == sorted(adata.obsm["X_pca"][picked(adata), 0])
    assert len(skim.pl.sketch(adata, color="sketch_weight", show=False).collections[1].get_array()) == 60
    axes = skim.pl.composition(adata, "type", show=False)
    assert "NK (lost)" in [label.get_text() for label in axes.get_yticklabels()]
    assert axes.patches[0].get_width() == pytest.approx(100 * (adata.obs["type"] == "B").mean())
