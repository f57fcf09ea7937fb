"""Small simulated files, under the names that the manual's examples use."""

import gzip
import os
import shutil
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse

CELLS, GENES = 2500, 200


def write_10x(folder, adata):
    folder.mkdir()
    with gzip.open(folder / "matrix.mtx.gz", "wb", compresslevel=1) as file:
        scipy.io.mmwrite(file, adata.X.T, field="integer")
    adata.obs[[]].to_csv(folder / "barcodes.tsv.gz", header=False)
    features = adata.var.assign(symbol=adata.var_names, kind="Gene Expression")
    features.to_csv(folder / "features.tsv.gz", sep="\t", header=False)


@pytest.fixture(scope="session")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    rng = np.random.default_rng(0)
    kinds = rng.choice(4, CELLS, p=[0.6, 0.3, 0.08, 0.02])
    counts = rng.poisson((rng.lognormal(-1, 1, GENES) * rng.lognormal(0, 0.8, (4, GENES)))[kinds])
    pcs = rng.normal(0, 3, (4, 30))[kinds] + rng.normal(size=(CELLS, 30))
    names = pd.Index([f"cell{row}-1" for row in range(CELLS)], name="cell")
    obs = pd.DataFrame({"cell_type": np.array(["T", "B", "NK", "DC"])[kinds]}, names)
    obs["sample"] = rng.choice(["a", "b", "c"], CELLS)

    genes = pd.DataFrame(index=[f"gene{column}" for column in range(GENES)])
    adata = anndata.AnnData(scipy.sparse.csr_matrix(counts, dtype=np.float32), obs, genes)
    adata.write_h5ad(folder / "counts.h5ad")
    write_10x(folder / "counts", adata)
    adata.obsm["X_pca"] = pcs.astype(np.float32)
    adata.write_h5ad(folder / "atlas.h5ad")
    adata.write_zarr(folder / "atlas.zarr")

    # The sketch's analysis has rows for all cells, so that it suits whichever sketch an example draws.
    table = pd.DataFrame(pcs, names, [f"PC{column + 1}" for column in range(30)])
    for name, content in {
        "pcs.csv": table,
        "cells.csv": obs,
        "sketch.csv": obs[[]][::5],
        "clusters.csv": obs["cell_type"].rename("celltype"),
        "pseudotime.csv": table["PC1"].rank(pct=True).rename("pseudotime"),
        "umap.csv": table.iloc[:, :2].set_axis(["umap_1", "umap_2"], axis=1),
        "harmony_of_sketch.csv": table + 1,
    }.items():
        content.to_csv(folder / name)
    return folder


@pytest.fixture(scope="session")
def build():
    """The build folder of the command that SKIM_COMMAND names."""
    return Path(os.environ.get("SKIM_COMMAND", Path(__file__).parents[2] / "build/bin/skim")).resolve().parents[1]


@pytest.fixture
def folder(samples, build, tmp_path, monkeypatch):
    """The current folder and home of a user who has the sample files, a build, and the command on the path."""
    shutil.copytree(samples, tmp_path, dirs_exist_ok=True)
    (tmp_path / "build").symlink_to(build)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(build / "bin"), prepend=os.pathsep)
    return tmp_path
