"""Labelled sets as AnnData: a folder each, with pca.csv.gz, labels.csv and perhaps counts."""

from pathlib import Path

import numpy as np
import pandas as pd
import scanpy as sc
from anndata import AnnData
from scipy import sparse


def embedded(folder: Path) -> AnnData:
    """With the types as numbers in `obs["type"]`."""
    pcs = np.ascontiguousarray(pd.read_csv(folder / "pca.csv.gz", index_col=0), np.float32)
    types = pd.factorize(pd.read_csv(folder / "labels.csv", keep_default_na=False)["label"])[0]
    return AnnData(obs=pd.DataFrame({"type": types}, np.arange(len(pcs)).astype(str)), obsm={"X_pca": pcs})


def counted(folder: Path) -> AnnData:
    """The same with counts, and with no PCs."""
    file = folder / "counts.h5ad"
    counts = sc.read_h5ad(file) if file.exists() else sc.read_10x_mtx(folder / "counts")
    return AnnData(sparse.csr_matrix(counts.X, dtype=np.float32), embedded(folder).obs, counts.var[[]])
