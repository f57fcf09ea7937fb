"""Simulates raw counts that resemble a droplet experiment, and writes them as an h5ad of any size.

    python -m benchmarks.simulate_counts 100000 counts.h5ad [--gzip]

Cell types of very unequal size each raise their own marker genes and shift many others. Within a type, cells vary in
depth and along a few continuous programmes. A cell has about 1,500 of 20,000 genes above zero.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

GENES = 20_000
TYPES = 30
STATES = 12  # Expression profiles within a type. Every cell is a blend of two.
MOLECULES = 2_700  # In the median cell.
BLOCK = 5_000


def profiles(genes: int, rng: np.random.Generator) -> NDArray[np.float64]:
    """The share of each gene in each state of each type."""
    base = rng.normal(0, 2.1, genes)
    programmes = rng.normal(0, 0.6, (10, genes)) * (rng.random((10, genes)) < 0.03)
    lineages = rng.normal(0, 1.0, (5, genes)) * (rng.random((5, genes)) < 0.1)
    logs = np.empty((TYPES, STATES, genes))
    for kind in range(TYPES):
        markers = rng.gamma(4, 0.6, genes) * (rng.random(genes) < 0.005)
        shifts = rng.normal(0, 0.5, genes) * (rng.random(genes) < 0.1)
        states = rng.normal(0, 0.7, (STATES, len(programmes))) @ programmes
        logs[kind] = np.minimum(base + lineages[kind % len(lineages)] + markers + shifts + states, 7.5)
    shares = np.exp(logs)
    return np.asarray(shares / shares.sum(axis=2, keepdims=True))


def cell_types(cells: int, seed: int = 0) -> NDArray[np.int64]:
    """Each cell's type. The commonest holds a fifth of the cells, and the rarest about one in 3,000."""
    shares = 0.8 ** np.arange(TYPES)
    return np.random.default_rng([seed, 1]).choice(TYPES, cells, p=shares / shares.sum())


def count_blocks(cells: int, genes: int = GENES, seed: int = 0) -> Iterator[sparse.csr_matrix]:
    """The counts of `cell_types(cells, seed)`, a few thousand cells at a time."""
    rng = np.random.default_rng(seed)
    # A molecule is drawn from a long list of genes, in which each stands as often as its share asks.
    slots = 200_000
    totals = profiles(genes, rng).reshape(-1, genes).cumsum(axis=1)
    lists = np.empty((len(totals), slots), np.int32)
    for state, total in enumerate(totals):
        lists[state] = total.searchsorted((np.arange(slots) + rng.random()) / slots)
    types = cell_types(cells, seed)
    for first in range(0, cells, BLOCK):
        rows = []
        for kind in types[first : first + BLOCK]:
            molecules = int(MOLECULES * rng.lognormal(0, 0.4))
            blend = rng.integers(molecules)
            one, other = (lists[kind * STATES + state] for state in rng.integers(STATES, size=2))
            drawn = rng.integers(slots, size=molecules)
            rows.append(np.unique(np.concatenate([one[drawn[:blend]], other[drawn[blend:]]]), return_counts=True))
        indices = np.concatenate([row[0] for row in rows])
        values = np.concatenate([row[1] for row in rows])
        # Bursts of transcription make some counts far larger than sampling alone would.
        bursts = np.flatnonzero(rng.random(len(values)) < 0.02)
        values[bursts] *= rng.geometric(0.6, len(bursts))
        offsets = np.cumsum([0] + [len(row[0]) for row in rows])
        yield sparse.csr_matrix((values.astype(np.float32), indices, offsets), shape=(len(rows), genes))


def simulate_counts(cells: int, genes: int = GENES, seed: int = 0) -> tuple[sparse.csr_matrix, NDArray[np.int64]]:
    """Counts in memory, cells by genes, and each cell's type."""
    return sparse.vstack(list(count_blocks(cells, genes, seed)), format="csr"), cell_types(cells, seed)


def write_h5ad(path: Path, cells: int, genes: int = GENES, seed: int = 0, gzip: bool = False) -> None:
    """Writes the counts as CSR, in the chunks that anndata would use, with the types in `obs["label"]`."""
    labels = pd.Categorical([f"type{kind}" for kind in cell_types(cells, seed)])
    obs = pd.DataFrame({"label": labels}, index=[f"cell{at}" for at in range(cells)])
    anndata.AnnData(obs=obs, var=pd.DataFrame(index=[f"gene{at}" for at in range(genes)])).write_h5ad(path)
    with h5py.File(path, "a") as file:
        matrix = file.create_group("X")
        matrix.attrs.update({"encoding-type": "csr_matrix", "encoding-version": "0.1.0", "shape": (cells, genes)})
        layout = {"shape": (cells * 1500,), "maxshape": (None,), "compression": "gzip" if gzip else None}
        data = matrix.create_dataset("data", dtype=np.float32, **layout)
        indices = matrix.create_dataset("indices", dtype=np.int32, **layout)
        offsets = [np.zeros(1, np.int64)]
        for block in count_blocks(cells, genes, seed):
            start = int(offsets[-1][-1])
            for dataset, values in ((data, block.data), (indices, block.indices)):
                dataset.resize((start + block.nnz,))
                dataset[start:] = values
            offsets.append(start + block.indptr[1:].astype(np.int64))
        matrix["indptr"] = np.concatenate(offsets).astype(np.int32 if len(data) < 2**31 else np.int64)


def simulated(folder: Path, cells: int, gzip: bool = False) -> Path:
    """An h5ad in `folder`, which is written unless it is there."""
    path = folder / f"{cells}{'_gzip' * gzip}.h5ad"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        write_h5ad(path.with_suffix(".part"), cells, gzip=gzip)
        path.with_suffix(".part").rename(path)
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cells", type=int)
    parser.add_argument("output", type=Path)
    parser.add_argument("--genes", type=int, default=GENES)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--gzip", action="store_true")
    arguments = parser.parse_args()
    write_h5ad(arguments.output, arguments.cells, arguments.genes, arguments.seed, arguments.gzip)


if __name__ == "__main__":
    main()
