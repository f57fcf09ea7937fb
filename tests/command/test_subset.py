"""--subset, read back by anndata and scanpy."""

import os
import resource
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
import scanpy
import scipy.sparse

pytestmark = pytest.mark.filterwarnings(
    "ignore::UserWarning", "ignore::FutureWarning", "ignore::PendingDeprecationWarning"
)


def pick(skim, source, subset, *options, size=11):
    return skim.table("sketch", source, "--method", "uniform", "-n", size, "--subset", subset, *options)


def assert_same(ours, expected):
    if isinstance(expected, pd.DataFrame):
        pd.testing.assert_frame_equal(ours, expected, check_categorical=False)
    elif expected is None:
        assert ours is None
    else:
        assert ours.dtype == expected.dtype and getattr(ours, "format", "") == getattr(expected, "format", "")
        np.testing.assert_array_equal(*(m.toarray() if scipy.sparse.issparse(m) else m for m in (ours, expected)))


def assert_is_slice(path, source, sketch):
    ours, whole = anndata.read_h5ad(path), anndata.read_h5ad(source)
    expected = whole[sketch["index"].to_numpy()].copy()
    np.testing.assert_allclose(ours.obs.pop("sketch_weight"), sketch["weight"])
    if "sketch_pick" in ours.obs:  # The oldest files have no room for it.
        assert list(ours.obs.pop("sketch_pick")) == list(range(len(sketch)))
    for part in "X", "obs", "var":
        assert_same(getattr(ours, part), getattr(expected, part))
    for part in "layers", "obsm", "varm":
        assert set(getattr(ours, part)) == set(getattr(expected, part)) | ({"X_pca"} if part == "obsm" else set())
        for key, value in getattr(expected, part).items():
            assert_same(getattr(ours, part)[key], value)
    if whole.raw is not None:
        assert_same(ours.raw.X, expected.raw.X)
        assert_same(ours.raw.var, expected.raw.var)
    assert set(ours.uns) == set(whole.uns) | {"sketch", "neighbors"}
    assert ours[2:5, 1:3].copy().shape == (3, 2)


@pytest.fixture
def atlas(counts):
    matrix, rng = scipy.sparse.csr_matrix(counts.to_numpy()), np.random.default_rng(0)
    obs = pd.DataFrame({"type": pd.Categorical(rng.choice(["B", "T", None], 41), ordered=True)}, index=counts.index)
    obs = obs.assign(note=counts.index + "é", depth=pd.array([None, *range(40)], dtype="Int32"), good=True)
    data = anndata.AnnData(matrix, obs=obs, var=pd.DataFrame({"gene_ids": "id" + counts.columns}, index=counts.columns))
    data.raw = data
    data.layers = {"dense": counts.to_numpy("i2"), "csc": matrix.astype("f8").tocsc() / 3, "none": matrix * 0}
    data.layers["none"].eliminate_zeros()
    data.obsm = {"X_pca": rng.normal(size=(41, 4)), "frame": obs, "cube": rng.normal(size=(41, 2, 3)), "csr": matrix}
    data.varm["PCs"] = rng.normal(size=(23, 4))
    data.obsp["distances"] = scipy.sparse.eye(41, format="csr")
    data.uns = {"title": "atlas", "deep": {"n": 3, "empty": np.array([]), "words": ["a", "b"], "frame": obs}}
    return data[:, :20].copy()


@pytest.mark.parametrize("compression", [None, "gzip", "lzf"])
def test_h5ad_carries_everything(skim, atlas, compression):
    atlas.write_h5ad("in.h5ad", compression=compression)
    sketch = pick(skim, "in.h5ad", "out.h5ad")
    assert_is_slice("out.h5ad", "in.h5ad", sketch)
    assert_same(anndata.read_h5ad("out.h5ad").uns["deep"]["frame"], atlas.uns["deep"]["frame"])
    with h5py.File("out.h5ad") as file:
        assert file["X/indptr"].dtype.kind == file["X/indices"].dtype.kind == "i"
    assert anndata.read_h5ad("out.h5ad", backed="r")[[1, 4]].X.shape == (2, 20)


def test_what_is_left_out_is_named(skim, atlas):
    atlas.obsp["velocity"] = atlas.obsp["distances"]
    atlas.write_h5ad("in.h5ad")
    assert "leaves out 'obsp/velocity'" in skim("sketch", "in.h5ad", "-n", 20, "--subset", "one.h5ad").stderr
    assert "former obs/sketch_weight" in skim("sketch", "one.h5ad", "-n", 5, "--subset", "two.h5ad").stderr
    assert anndata.read_h5ad("two.h5ad").obs["sketch_weight"].sum() == pytest.approx(20)
    assert "holds only obsm/X_pca" in skim("sketch", "in.h5ad", "-n", 5, "--subset", "out.npy").stderr


@pytest.mark.parametrize("name", ["anndata_0.5_pbmc68k_reduced", "anndata_0.7.0", "anndata_0.7.8", "pbmc68k_reduced"])
def test_h5ad_of_every_version(skim, shared, name):
    source = shared / "formats" / f"{name}.h5ad"
    assert_is_slice("out.h5ad", source, pick(skim, source, "out.h5ad"))


def test_every_format_from_an_h5ad(skim, atlas):
    atlas.write_h5ad("in.h5ad")
    expected = atlas[pick(skim, "in.h5ad", "folder/")["index"].to_numpy()]
    folder = scanpy.read_10x_mtx("folder")
    assert_same(folder.X.tocsr(), expected.X.copy())
    assert folder.obs_names.equals(expected.obs_names) and folder.var["gene_ids"].equals(expected.var["gene_ids"])
    pick(skim, "in.h5ad", "pcs.npy")
    assert_same(np.load("pcs.npy"), expected.obsm["X_pca"])
    expected = atlas[pick(skim, "in.h5ad", "counts.tsv.gz", "--counts")["index"].to_numpy()]
    found = pd.read_csv("counts.tsv.gz", sep="\t", index_col=0)
    assert list(found.index) == list(expected.obs_names) and list(found) == list(expected.var_names)
    np.testing.assert_array_equal(found, expected.to_df())


def test_10x_keeps_its_antibodies_in_a_folder(skim, shared):
    source = shared / "formats/10x_v6_antibody.h5"
    rows = pick(skim, source, "folder")["index"].to_numpy()
    pick(skim, source, "out.h5ad")
    for ours, genes_only in (
        (scanpy.read_10x_mtx("folder", gex_only=False), False),
        (scanpy.read_h5ad("out.h5ad"), True),
    ):
        expected = scanpy.read_10x_h5(source, gex_only=genes_only)[rows]
        assert (ours.X != expected.X).nnz == 0 and ours.obs_names.equals(expected.obs_names)
        assert list(ours.var["gene_ids"]) == list(expected.var["gene_ids"])


def test_h5ad_from_a_table(skim, pcs, pcs_csv):
    sketch = pick(skim, pcs_csv, "out.h5ad")
    ours = anndata.read_h5ad("out.h5ad")
    assert ours.to_df().equals(pcs.loc[sketch["cell"]]) and np.array_equal(ours.obsm["X_pca"], ours.X)
    np.testing.assert_allclose(ours.obs["sketch_weight"], sketch["weight"])


def test_impossible_subsets_are_refused(skim, pcs_csv):
    assert ".h5ad" in skim.error("sketch", pcs_csv, "-n", 3, "--subset", "out.rds", status=2)
    assert "--counts" in skim.error("sketch", pcs_csv, "-n", 3, "--subset", "folder/")
    assert "is also an input" in skim.error("sketch", pcs_csv, "-n", 3, "--subset", pcs_csv)
    assert os.listdir() == ["pcs.csv"]


@pytest.mark.parametrize("name", ["out.h5ad", "out.npy", "out.csv", "folder"])
def test_a_failed_write_changes_nothing(skim, atlas, name):
    atlas.write_h5ad("in.h5ad")
    pick(skim, "in.h5ad", name, size=30)
    size = max(path.stat().st_size for path in [Path(name), *Path(name).glob("*")] if path.is_file())
    target = "other" if name == "folder" else name
    before = {path: path.read_bytes() for path in Path().glob("out.*")}, sorted(os.listdir())
    for limit in 10, size // 3, size // 2, size - 1:
        error = skim.error(
            *("sketch", "in.h5ad", "--method", "uniform", "-n", 30, "--subset", target),
            preexec_fn=lambda limit=limit: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        )
        assert f"{target}: cannot write: File too large" in error
        assert before == ({path: path.read_bytes() for path in Path().glob("out.*")}, sorted(os.listdir()))
