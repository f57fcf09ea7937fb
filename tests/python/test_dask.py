"""Dask arrays give the results of one machine, to the bit."""

import os
import signal

import anndata
import dask.array as da
import numpy as np
import pytest
import scipy.sparse
import skim
from distributed import Client, LocalCluster

CHUNKS = [(1000, 5), (2049, 12), (-1, 1), ((1, 0, 3000, 17, 2500, 3483), (12,))]


def assert_same(found, expected):
    for name in ("indices", "weights", "filtered", "cluster", "decrement", "leverage"):
        np.testing.assert_array_equal(getattr(found, name), getattr(expected, name), err_msg=name)


@pytest.mark.parametrize("chunks", CHUNKS)
@pytest.mark.parametrize("method", ["skim", "uniform", "leverage"])
def test_any_chunking(pcs, chunks, method):
    options = {"n": 300, "method": method, "seed": 3}
    assert_same(skim.sketch(da.from_array(pcs, chunks), **options), skim.sketch(pcs, **options))


@pytest.mark.parametrize("seed", range(8))
def test_random_shapes_and_options(seed):
    rng = np.random.default_rng(seed)
    rows = int(rng.choice([1, 40, 2048, 7000]))
    cells = (100 * rng.standard_t(3, (rows, rng.integers(1, 40)))).astype(rng.choice(["f4", "f8", "i4"]))
    options = {
        "n": int(rng.integers(min(rows, 5), rows + 1)),
        "seed": seed,
        "by": rng.integers(3, size=rows),
        "include": [0],
        "filter_ratio": rng.uniform(0, 0.3),
        "filter_guard": bool(seed % 2),
        "batches": rng.integers(1, 50),
        "stride": rng.integers(1, 5),
        "clusters": rng.integers(1, 300),
        "kmeans_sample": rng.integers(1, 20),
    }
    array = da.from_array(cells, (rng.integers(500, 3000), 16))
    assert_same(skim.sketch(array, **options), skim.sketch(cells, **options))
    np.testing.assert_array_equal(skim.leverage(array, rank=3), skim.leverage(cells, rank=3))


def test_large_chunks_are_split(pcs, monkeypatch):
    monkeypatch.setattr("skim._dask._MOST_BLOCK_BYTES", 200_000)
    blocks = set()
    found = skim.sketch(da.from_array(pcs, -1), 50, progress=lambda stage, done, total: blocks.add((stage, total)))
    assert ("measuring the cells", 3) in blocks
    assert_same(found, skim.sketch(pcs, 50, method="skim"))


def test_chunks_of_unknown_size(pcs):
    array = da.from_array(pcs, (3000, -1))
    assert_same(skim.sketch(array[array[:, 1] > -3], 50), skim.sketch(pcs[pcs[:, 1] > -3], 50, method="skim"))


def test_what_cannot_be_done_says_so(pcs, counts):
    array = da.from_array(pcs, (3000, -1))
    for method in set(skim.METHODS) - {"skim", "uniform", "leverage"}:
        with pytest.raises(ValueError, match="one machine"):
            skim.sketch(array, 10, method=method)
    with pytest.raises(ValueError, match="one machine"):
        skim.sketch(da.from_array(counts.toarray()).map_blocks(scipy.sparse.csr_matrix), 10)
    with pytest.raises(ValueError, match="one machine"):
        skim.evaluate(array, [1, 2])
    array[5000, 2] = np.inf
    with pytest.raises(ValueError, match="row 5000, column 2"):
        skim.sketch(array, 10, method="uniform")


def test_a_cluster_that_loses_a_worker(pcs, types, tmp_path):
    anndata.AnnData(obs={"type": types}, obsm={"X_pca": pcs}).write_zarr(tmp_path / "cells.zarr")
    adata = anndata.AnnData(obs={"type": types})
    adata.obsm["X_pca"] = da.from_zarr(str(tmp_path / "cells.zarr"), "obsm/X_pca").rechunk((1500, -1))
    expected = skim.sketch(pcs, 300, method="skim")
    labels, umap = types[expected.indices], pcs[expected.indices, :2]
    projected = skim.project(pcs, expected, labels, umap=umap)
    sketch = anndata.AnnData(obs=adata.obs.iloc[expected.indices].copy(), obsm={"X_umap": umap})

    settings = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard": False}}
    with LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster, Client(cluster) as client:
        killed = []

        def kill_once(stage, done, total):
            if stage == "finding extremes" and not killed:  # The workers hold the losses by now.
                held = client.has_what()
                killed.append(client.run(os.getpid)[max(held, key=lambda worker: len(held[worker]))])
                os.kill(killed[0], signal.SIGKILL)

        assert_same(skim.sketch(adata.obsm["X_pca"], 300, progress=kill_once), expected)
        assert killed
        skim.pp.sketch(adata, 300, method="leverage")
        np.testing.assert_array_equal(adata.obs["sketch"], skim.sketch(pcs, 300, method="leverage").mask)
        skim.tl.project(adata, sketch, "type", umap=True, key_added=["guess", "X_umap"])
        assert adata.obs["guess"].tolist() == projected.labels.tolist()
        np.testing.assert_array_equal(adata.obs["guess_score"], projected.scores)
        np.testing.assert_array_equal(adata.obsm["X_umap"].compute(), projected.umap)
