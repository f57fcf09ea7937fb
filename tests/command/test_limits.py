"""A file that claims more than it holds, or passes a limit, is refused by name with under 1 GB of memory."""

import functools
import gzip
import io
import resource
import zlib
from pathlib import Path

import anndata
import h5py
import numpy as np
import pytest
import scipy.sparse

pytestmark = pytest.mark.heavy

BANNER = b"%%MatrixMarket matrix coordinate integer general\n"
MB = 2**20


def cap(megabytes):
    return lambda: resource.setrlimit(resource.RLIMIT_AS, (megabytes * MB, megabytes * MB))


def refusal(skim, *arguments, **options):
    return skim.refusal(*arguments, "--threads", 2, preexec_fn=cap(950), **options)


def npy_header(*shape):
    stream = io.BytesIO()
    np.lib.format.write_array_header_1_0(stream, {"descr": "<f4", "fortran_order": False, "shape": shape})
    return stream.getvalue()


def bomb(start, repeated):
    """Over 4 GB of `repeated` in 5 MB."""
    return gzip.compress(start) + gzip.compress(repeated * (MB // len(repeated))) * 4096


FILES = {
    "claim.npy": (lambda: npy_header(2 * 10**9, 50) + bytes(64), "truncated"),
    "claim.npy.gz": (lambda: bomb(npy_header(2 * 10**9, 50), b"\0"), "truncated"),
    "rows.npy": (lambda: npy_header(2**31, 1), "limits"),
    "columns.npy": (lambda: npy_header(1, 10**7 + 1), "limits"),
    "header.npy": (lambda: b"\x93NUMPY\2\0\xff\xff\xff\xff{}", "header is truncated"),
    "surplus.npy.gz": (lambda: bomb(npy_header(3, 2), b"\0"), "inconsistent"),
    "bomb.npy.gz": (lambda: bomb(npy_header(2**24, 16), b"\0"), "expands"),
    "entries.mtx": (lambda: BANNER + b"9 9 900000000000\n1 1 1\n", "too short"),
    "entries.mtx.gz": (lambda: gzip.compress(BANNER + b"2000000000 9 2000000000\n2000000000 1 1\n"), "too short"),
    "array.mtx": (lambda: BANNER.replace(b"coordinate", b"array") + b"2000000000 9000000\n1\n", "too short"),
    "cells.mtx": (lambda: BANNER + b"2000000000 9 1\n1 1 1\n", "would be empty"),
    "columns.mtx": (lambda: BANNER + b"9 2000000000 1\n1 1 1\n", "limits"),
    "bomb.mtx.gz": (lambda: bomb(BANNER + b"9 9 300000000\n", b"1 1 1\n"), "expands"),
    "rows.csv.gz": (lambda: bomb(b"PC1,PC2\n", b"0,0\n"), "expands"),
    "blank.csv.gz": (lambda: bomb(b"PC1,PC2\n.5,.5\n", b"\n"), "expands"),
    "line.csv.gz": (lambda: bomb(b"", b"1"), "expands"),
    "fields.csv": (lambda: b"PC1\n" + b"0," * 11_000_000 + b"\n", "line 2: the row has more than the limit"),
    "bomb.h5ad.gz": (lambda: bomb(b"\x89HDF\r\n\x1a\n", b"\0"), "expands"),
}


@pytest.mark.parametrize("name", FILES)
def test_files(skim, name):
    make, words = FILES[name]
    Path(name).write_bytes(make())
    error = refusal(skim, name)
    assert f"error: {name}: " in error and words in error


@pytest.mark.parametrize(
    "start, repeated, words",
    [
        (b"", b"1", "longer than the limit of 128 MB"),
        (b"", b",", "more than the limit of 10000000 columns"),
        (b'PC1\n.5\n.5\n"', b"1234567\n", "a quote is never closed"),
        (BANNER + b"2000000000 9 2000000000\n2000000000 1 1\n", b"", "1 of the 2000000000 entries"),
        (npy_header(2 * 10**9, 50), b"", "truncated"),
    ],
    ids=["line", "fields", "quote", "mtx", "npy"],
)
def test_pipes(skim, start, repeated, words):
    assert words in refusal(skim, "-", input=start + repeated * (130 * MB // max(len(repeated), 1)))


@pytest.mark.parametrize("option", ["--meta", "--include"])
@pytest.mark.parametrize("repeated", [b"\n", b"c,d\n", b","])
def test_tables_and_lists(skim, pcs_csv, option, repeated):
    Path("table.gz").write_bytes(bomb(b"cell,type\n", repeated))
    error = refusal(skim, pcs_csv, option, "table.gz", *["--by", "type"] * (option == "--meta"))
    assert "table.gz: " in error and "the limit" in error


@functools.cache
def packed_zeros():
    return zlib.compress(bytes(8 * MB))


def zeros(file, path, dtype):
    """2 GB that are all there, in 2 MB."""
    step = 8 * MB // np.dtype(dtype).itemsize
    array = file.create_dataset(path, (256 * step,), dtype, chunks=(step,), compression="gzip")
    for chunk in range(256):
        array.id.write_direct_chunk((chunk * step,), packed_zeros())


def unwritten(shape, **options):
    return lambda file, path, dtype: file.create_dataset(path, shape, dtype, **options)


CLAIMS = {
    "unwritten": unwritten((10**11,)),
    "unwritten chunks": unwritten((10**11,), chunks=(1000,), compression="gzip"),
    "overflow": unwritten((0, 2**31, 2**31), chunks=(1, 1, 1), maxshape=(None,) * 3),
    "chunk": unwritten((42,), chunks=(2**27,), maxshape=(None,), compression="gzip"),
    "zeros": zeros,
}


@pytest.fixture
def h5ad(skim, counts):
    anndata.AnnData(scipy.sparse.csr_matrix(counts.to_numpy())).write_h5ad("in.h5")
    return "in.h5"


@pytest.fixture
def tenx(skim):
    arrays = {"data": [1], "indices": [0], "indptr": [0, 1], "shape": [1, 1]}
    with h5py.File("in.h5", "w") as file:
        for name, values in (arrays | dict.fromkeys(["barcodes", "genes", "gene_names"], np.array([b"a"]))).items():
            file[f"mm10/{name}"] = values
    return "in.h5"


@pytest.mark.parametrize("claim", CLAIMS)
@pytest.mark.parametrize(
    "kind, path, dtype",
    [("h5ad", "obs/_index", "S16"), ("h5ad", "X/indptr", "i8"), ("tenx", "mm10/shape", "i8")],
)
def test_hdf5_arrays(skim, request, kind, path, dtype, claim):
    with h5py.File(request.getfixturevalue(kind), "a") as file:
        del file[path]
        CLAIMS[claim](file, path, dtype)
    error = refusal(skim, "in.h5")
    assert f"in.h5 ({path}): " in error and "claims" in error


@pytest.mark.parametrize(
    "shape, words", [((2**62, 23), "rows for 41 cells"), ((41, 2**62), "limits"), ((41, 10**7), "var has 23 rows")]
)
def test_h5ad_shapes(skim, h5ad, shape, words):
    with h5py.File(h5ad, "a") as file:
        file["X"].attrs["shape"] = shape
    assert words in refusal(skim, h5ad)


@pytest.mark.parametrize("shape, words", [((1, 2**31 - 2), "there are 1 names"), ((2**62, 1), "limits")])
def test_tenx_shapes(skim, tenx, shape, words):
    with h5py.File(tenx, "a") as file:
        file["mm10/shape"][:] = shape
    assert words in refusal(skim, tenx)


def test_running_out_of_memory_is_one_line(skim):
    values = np.random.default_rng(0).poisson(1, size=(4000, 400)).astype("f4")
    anndata.AnnData(scipy.sparse.csr_matrix(values)).write_h5ad("in.h5ad", compression="lzf")
    command = "sketch", "in.h5ad", "-n", 50, "--threads", 2, "-q", "-o", "out.csv", "--subset", "out.h5ad"
    starved = 0
    for megabytes in range(16, 1000, 4):
        done = skim(*command, status=None, preexec_fn=cap(megabytes))
        if done.returncode == 0:
            break
        if skim("--version", status=None, preexec_fn=cap(megabytes)).returncode == 0:
            assert done.returncode == 1 and done.stderr.count("\n") == 1 and "memory" in done.stderr, done.stderr
            assert [path.name for path in Path().iterdir()] == ["in.h5ad"]
            starved += 1
    assert starved > 3 and done.returncode == 0
