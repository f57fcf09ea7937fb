"""Each reader and writer."""

import gzip
import os
import shutil
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import anndata
import h5py
import numpy as np
import pandas as pd
import scanpy
import scipy.io

from benchmarks.baseline.simulate import simulate
from benchmarks.measure import best_seconds
from benchmarks.simulate_counts import simulate_counts
from benchmarks.wide.bench import Bench, Figures
from benchmarks.wide.cases import Case

CASE = Case("")


@cache
def embedding(cells: int = 200_000) -> anndata.AnnData:
    names = pd.DataFrame(index="cell" + pd.RangeIndex(cells).astype(str))
    return anndata.AnnData(obs=names, obsm={"X_pca": simulate(cells, seed=1)[0]})


@cache
def counts() -> anndata.AnnData:
    data = anndata.AnnData(simulate_counts(30_000)[0])
    data.obs_names, data.var_names = "cell" + data.obs_names, "gene" + data.var_names
    return data


def write_csv(data: anndata.AnnData, path: Path) -> None:
    pd.DataFrame(data.obsm["X_pca"], index=data.obs_names).add_prefix("PC").to_csv(path)


def write_npy(data: anndata.AnnData, path: Path) -> None:
    np.save(path, data.obsm["X_pca"])


def write_10x_h5(data: anndata.AnnData, path: Path) -> None:
    """With Cell Ranger's types, chunks and filters."""
    genes = data.var_names.to_numpy("S")
    arrays = {"data": data.X.data.astype("i4"), "indices": data.X.indices.astype("i8"), "shape": data.shape[::-1]}
    arrays |= {"indptr": data.X.indptr.astype("i8"), "barcodes": data.obs_names.to_numpy("S")}
    arrays |= {"features/id": genes, "features/name": genes, "features/genome": [b"GRCh38"] * len(genes)}
    arrays["features/feature_type"] = [b"Gene Expression"] * len(genes)
    with h5py.File(path, "w") as file:
        for name, values in arrays.items():
            layout = {"chunks": (80_000,), "maxshape": (None,), "compression": "gzip", "shuffle": True}
            file.create_dataset(f"matrix/{name}", data=np.asarray(values), **layout)


def write_10x_folder(data: anndata.AnnData, path: Path, zipped: bool) -> None:
    path.mkdir()
    scipy.io.mmwrite(path / "matrix.mtx", data.X.T, field="integer")
    (path / "barcodes.tsv").write_text("".join(f"{name}\n" for name in data.obs_names))
    row = "{0}\t{0}\tGene Expression\n" if zipped else "{0}\t{0}\n"
    (path / ("features.tsv" if zipped else "genes.tsv")).write_text("".join(map(row.format, data.var_names)))
    for plain in list(path.iterdir()) if zipped else []:
        with plain.open("rb") as source, gzip.open(f"{plain}.gz", "wb", compresslevel=4) as target:
            shutil.copyfileobj(source, target)
        plain.unlink()


Writer = Callable[[anndata.AnnData, Path], object]
write_h5ad = anndata.AnnData.write_h5ad

#: Each input's data, its writer and the peer's reader.
INPUTS: dict[str, tuple[Callable[[], anndata.AnnData], Writer, Callable[[Path], object]]] = {
    "pcs.csv": (embedding, write_csv, pd.read_csv),
    "pcs.csv.gz": (embedding, write_csv, pd.read_csv),
    "pcs.npy": (embedding, write_npy, np.load),
    "pcs.h5ad": (embedding, write_h5ad, anndata.read_h5ad),
    "pcs-3000.h5ad": (partial(embedding, 3_000), write_h5ad, anndata.read_h5ad),
    "pcs-2000000.h5ad": (partial(embedding, 2_000_000), write_h5ad, anndata.read_h5ad),
    "csr.h5ad": (counts, write_h5ad, anndata.read_h5ad),
    "gzip.h5ad": (counts, partial(write_h5ad, compression="gzip"), anndata.read_h5ad),
    "lzf.h5ad": (counts, partial(write_h5ad, compression="lzf"), anndata.read_h5ad),
    "csc.h5ad": (
        counts,
        lambda data, path: anndata.AnnData(data.X.tocsc()).write_h5ad(path),
        lambda path: anndata.read_h5ad(path).X.tocsr(),
    ),
    "10x.h5": (counts, write_10x_h5, scanpy.read_10x_h5),
    "10x-folder": (counts, partial(write_10x_folder, zipped=False), scanpy.read_10x_mtx),
    "10x-folder-zipped": (counts, partial(write_10x_folder, zipped=True), scanpy.read_10x_mtx),
}

#: Each output's input, the option that asks for it, and the peer's writer of a subset.
OUTPUTS: dict[str, tuple[str, str, Writer | None]] = {
    "sketch.csv": ("pcs-2000000.h5ad", "-o", None),
    "details.csv": ("pcs-2000000.h5ad", "--details", None),
    "subset.csv": ("pcs.h5ad", "--subset", write_csv),
    "subset.npy": ("pcs.h5ad", "--subset", write_npy),
    "subset.h5ad": ("pcs.h5ad", "--subset", write_h5ad),
    "subset-counts.h5ad": ("csr.h5ad", "--subset", write_h5ad),
    "subset-10x/": ("csr.h5ad", "--subset", partial(write_10x_folder, zipped=True)),
}


def input_path(folder: Path, name: str) -> Path:
    """Writes the input unless it is there."""
    if not (folder / name).exists():
        make, write, _ = INPUTS[name]
        write(make(), folder / name)
    return folder / name


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)


def peer_read(name: str, path: Path) -> Callable[[], object]:
    return partial(INPUTS[name][2], path)


def measure_reader(bench: Bench, name: str) -> Figures:
    path = input_path(bench.folder, name)
    of_counts = INPUTS[name][0] is counts
    words = ["pca", "--genes", 10, "--components", 2] if of_counts else ["sketch", "--method", "uniform", "-n", 1]
    figures = Figures(bench.cpp("read", CASE, input=path)["total"], bench.command(CASE, *words, path))
    bench.add_peer(figures, partial(peer_read, name, path), CASE, to_the_end=True)
    return figures


def peer_write(name: str, source: Path, ours: Path) -> Callable[[], object]:
    """Writes what is in memory, and like skim waits until it is on the disk."""
    path = ours.with_name(f"peer-{ours.name}")
    write = OUTPUTS[name][2]
    data: Any = anndata.read_h5ad(source) if write else pd.read_csv(ours)

    def work() -> None:
        remove(path)
        if write is None:
            data.to_csv(path, index=False)
        else:
            write(data[::2].copy(), path)
        os.sync()

    return work


def plain_write(ours: Path) -> Callable[[], object]:
    """Puts the same bytes on the disk, and does nothing else."""
    contents = b"".join(file.read_bytes() for file in (ours.iterdir() if ours.is_dir() else [ours]))
    path = ours.with_name("plain")

    def work() -> None:
        remove(path)
        with path.open("wb", buffering=0) as file:
            file.write(contents)
            os.fsync(file.fileno())

    return work


def measure_writer(bench: Bench, name: str) -> Figures:
    """The time that the output adds to the command, for a sketch of half of the cells."""
    source, option, _ = OUTPUTS[name]
    path, output = input_path(bench.folder, source), bench.folder / name
    sketch = ["sketch", path, "--method", "uniform", *(["-n", 1] if option == "--details" else ["--fraction", 0.5])]
    others = [] if option == "-o" else ["-o", bench.folder / "output"]

    def work() -> None:
        remove(output)
        bench.run_command(CASE, *sketch, *others, option, f"{bench.folder}/{name}")

    without = bench.command(CASE, *(sketch if others else [*sketch[:-2], "-n", 1]))
    figures = Figures(command=best_seconds(work, 5) - without)
    figures.limit = bench.python(partial(plain_write, output), CASE)
    bench.add_peer(figures, partial(peer_write, name, path, output), CASE, to_the_end=True)
    return figures
