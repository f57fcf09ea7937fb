"""The less usual ways in which anndata and HDF5 store sound data."""

import gzip
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

FILES = Path(__file__).parents[1] / "fixtures/files"


def members(group):
    """Those of a group that anndata 0.14 has numbered, by name."""
    listing, prefix = ("columns", "column") if "columns" in group else ("keys", "item")
    assert len(group) == len(group[listing]) + 1
    return {name: group[f"{prefix}_{place}"] for place, name in enumerate(group[listing].asstr())}


def test_numbered_members_are_read_and_kept(skim):
    Path("in.h5ad").write_bytes(gzip.decompress((FILES / "anndata_0.14.h5ad.gz").read_bytes()))
    cells = pd.read_csv(FILES / "cells.csv", index_col=0)
    pcs = cells.iloc[:, :3]
    assert list(skim.read("in.h5ad")[0].index) == list(cells.index)
    np.testing.assert_array_equal(skim.read("in.h5ad", "--embedding", "a/b")[0], pcs * 2)
    np.testing.assert_array_equal(skim.read("in.h5ad", "--layer", "counts")[0], np.arange(300).reshape(60, 5) % 7)

    picks = skim.table("sketch", "in.h5ad", "-n", 12, "--by", "CD4/CD8", "--subset", "out.h5ad")
    with h5py.File("out.h5ad") as file:
        obs = members(file["obs"])
        assert list(file["obs"].attrs["df:shape"]) == [12, len(obs)]
        assert list(obs["depth"]) == list(picks["index"]) and list(obs["sketch_weight"]) == list(picks.weight)
        np.testing.assert_array_equal(members(members(file["obsm"])["a/b"])["PC2"], pcs.PC2[picks.cell] * 2)
        assert "graph" not in members(file["obsp"])
        uns = members(file["uns"])
        assert members(uns["x/y"])["z"][()] == 2 and list(uns["sketch"]["indices"]) == list(picks["index"])
    assert list(skim.table("project", "in.h5ad", "--sketch", "out.h5ad", "--label", "CD4/CD8").label) == list(
        cells.type
    )


@pytest.mark.parametrize("path", ["/", "obs", "obs/_index", "X", "layers"])
def test_a_newer_encoding_is_named(skim, counts, path):
    anndata.AnnData(scipy.sparse.csr_matrix(counts.to_numpy())).write_h5ad("in.h5ad")
    with h5py.File("in.h5ad", "a") as file:
        file[path].attrs["encoding-version"] = "0.10.0"
    assert "encoding-version '0.10.0' is unknown" in skim.refusal("in.h5ad")


@pytest.mark.parametrize("dtype", ["Int64", "UInt8", "boolean"])
def test_nullable_columns_of_an_embedding(skim, pcs, dtype):
    pcs["PC4"] = (pcs.PC4 > 0).astype(dtype)
    anndata.AnnData(obs=pcs[[]], obsm={"X_pca": pcs}).write_h5ad("in.h5ad")
    np.testing.assert_array_equal(skim.read("in.h5ad")[0], pcs.astype(float))
    pcs.loc["c7", "PC4"] = pd.NA
    anndata.AnnData(obs=pcs[[]], obsm={"X_pca": pcs}).write_h5ad("in.h5ad")
    assert "row 7 (counting from 0) of column 'PC4' is missing" in skim.refusal("in.h5ad")


@pytest.mark.parametrize("size", [512, 4096])
@pytest.mark.parametrize("libver", ["earliest", ("v110", "v110")], ids=str)
@pytest.mark.parametrize("options", [{}, {"compression": "gzip"}, {"compression": "lzf"}], ids=str)
def test_a_user_block(skim, counts, size, libver, options):
    with h5py.File("in.h5ad", "w", userblock_size=size, libver=libver) as file:
        anndata.io.write_elem(file, "/", anndata.AnnData(counts), dataset_kwargs=options)
    assert skim.read("in.h5ad")[0].astype("f4").equals(counts)


@pytest.mark.heavy
def test_ones_that_shrink_beyond_deflate(skim):
    """As under zstd, which needs a plugin. HDF5's own scale-offset filter shrinks them as far."""
    ones = np.ones((3000, 2000), "i4")
    ones[:, 0] = np.arange(3000) % 2
    anndata.AnnData(scipy.sparse.csr_matrix(ones)).write_h5ad("in.h5ad")
    with h5py.File("in.h5ad", "a") as file:
        values = file.pop("X/data")[()]
        data = file.create_dataset("X/data", data=values, chunks=(2**19,), scaleoffset=0, compression="gzip")
        assert data.id.get_storage_size() * 5000 < values.nbytes
    picks = skim.table("sketch", "in.h5ad", "--embedding", "X", "-n", 5, "--method", "uniform", "--subset", "out.npy")
    np.testing.assert_array_equal(np.load("out.npy"), ones[picks["index"]])


def test_a_column_with_a_slash_in_the_layout_of_anndata_0_7(skim, pcs):
    anndata.AnnData(obs=pcs[[]], obsm={"X_pca": pcs.to_numpy()}).write_h5ad("in.h5ad")
    with h5py.File("in.h5ad", "a") as file:
        obs = file["obs"]
        obs.attrs.update({"encoding-version": "0.1.0", "column-order": ["CD4/CD8"]})
        obs["CD4/CD8"] = np.arange(60, dtype="i1") % 2
        obs["__categories/CD4/CD8"] = ["high", "low/none"]
        obs["CD4/CD8"].attrs["categories"] = obs["__categories/CD4/CD8"].ref
    picks = skim.table("sketch", "in.h5ad", "-n", 10, "--subset", "out.h5ad")
    with h5py.File("out.h5ad") as file:
        codes = file["obs/CD4/CD8"]
        assert list(codes) == list(picks["index"] % 2)
        assert list(file[codes.attrs["categories"]].asstr()) == ["high", "low/none"]
