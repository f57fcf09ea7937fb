"""npy and Matrix Market, as NumPy and SciPy write them."""

import gzip
import io
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse

BANNER = "%%MatrixMarket matrix coordinate integer general\n"


def npy_bytes(array, **options):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, array, **options)
    return stream.getvalue()


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", ["<f2", "<f4", "<f8", ">f4", ">f8", "i1", "u1", ">i2", "<u2", "<i4", "<i8", "?"])
def test_npy_of_any_type_and_order(skim, pcs, dtype, order):
    array = np.asarray(abs(pcs) if "u" in dtype else pcs).astype(dtype, order=order)
    np.save("pcs.npy", array)
    skim("sketch", "pcs.npy", "--method", "uniform", "--fraction", 1, "--subset", "out.npy")
    np.testing.assert_array_equal(np.load("out.npy"), array)


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_npy_from_a_pipe_or_gzip(skim, pcs, version):
    data = npy_bytes(pcs.to_numpy(), version=version)
    Path("pcs.npy.gz").write_bytes(gzip.compress(data))
    np.testing.assert_array_equal(skim.read("-", input=data)[0], pcs)
    np.testing.assert_array_equal(skim.read("pcs.npy.gz")[0], pcs)


def test_npy_of_one_dimension_or_many_columns(skim):
    wide = np.random.default_rng(0).normal(size=(7, 300))
    for array, options, expected in [
        (wide[0], [], wide[:1].T),
        (np.asfortranarray(wide), [], wide),
        (wide.T.copy(), ["--genes-in-rows"], wide),
    ]:
        np.save("in.npy", array)
        np.testing.assert_array_equal(skim.read("in.npy", *options)[0], expected)


def test_npy_and_text_give_one_sketch(skim, pcs, pcs_csv):
    np.save("pcs.npy", pcs)
    assert skim.table("sketch", "pcs.npy", "-n", 9)["index"].equals(skim.table("sketch", pcs_csv, "-n", 9)["index"])


GOOD = npy_bytes(np.ones((30, 4)))


@pytest.mark.parametrize(
    "data, words",
    [
        (GOOD[:-1], "truncated"),
        (GOOD[:40], "header is truncated"),
        (GOOD[:6], "header is truncated"),
        (b"", "empty"),
        (GOOD + b"more", "inconsistent"),
        (GOOD.replace(b"(30, 4), }        ", b"(2000000000, 4), }"), "truncated"),
        (GOOD.replace(b"(30, 4), }          ", b"(200000000000, 4), }"), "limits"),
        (GOOD.replace(b"(30, 4)", b"(-3, 4)"), "-3 cells"),
        (GOOD.replace(b"shape", b"shame"), "no 'shape'"),
        (npy_bytes(np.ones((2, 3, 4))), "3 dimensions"),
        (npy_bytes(np.ones((0, 4))), "0 cells"),
        (npy_bytes(np.array([[1, None]])), "not a plain number"),
        (npy_bytes(np.ones((3, 2), complex)), "not a plain number"),
        (npy_bytes(np.zeros(3, "f4,f4")), "not a plain number"),
        (npy_bytes(np.array([[1, 2], [3, 4], [5, np.nan]])), "row 2, column 1"),
        (npy_bytes(np.array([[1, 2], [np.inf, 4], [5, 6]], "f4", order="F")), "row 1, column 0"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_npy(skim, data, words):
    Path("bad.npy").write_bytes(data)
    error = skim.refusal("bad.npy")
    assert "bad.npy" in error and words in error


@pytest.mark.parametrize("layout", ["csr", "csc", "dense", "pattern"])
def test_bare_matrix_market(skim, counts, layout):
    values = np.minimum(counts.to_numpy(), 1 if layout == "pattern" else np.inf)
    matrix = values if layout == "dense" else scipy.sparse.coo_matrix(values).asformat(layout.replace("pattern", "coo"))
    scipy.io.mmwrite("bare.mtx", matrix, field="pattern" if layout == "pattern" else "real")
    np.testing.assert_array_equal(skim.read("bare.mtx")[0], values)
    np.testing.assert_array_equal(skim.read("-", "--genes-in-rows", input=Path("bare.mtx").read_bytes())[0], values.T)


@pytest.mark.parametrize("dense", [False, True])
@pytest.mark.parametrize("symmetry, sign", [("symmetric", 1), ("skew-symmetric", -1)])
def test_one_triangle_stands_for_both(skim, counts, dense, symmetry, sign):
    square = counts.to_numpy()[:9, 10:19]
    square = square + sign * square.T
    scipy.io.mmwrite("half.mtx", square if dense else scipy.sparse.coo_matrix(square), symmetry=symmetry)
    np.testing.assert_array_equal(skim.read("half.mtx", "--embedding", "X")[0], square)


def test_matrix_market_as_typed(skim):
    text = BANNER.lower() + "% note\n\n 2  3  3\n1\t1\t5\n\n  2 3   1e+01 \n2 1 +2"
    Path("typed.mtx").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    np.testing.assert_array_equal(skim.read("typed.mtx")[0], [[5, 0, 0], [2, 0, 10]])


@pytest.mark.parametrize(
    "text, words",
    [
        (BANNER + "2 2 3\n1 1 1\n2 2 1\n", "2 of the 3 entries"),
        (BANNER + "2 2 1\n1 1 1\n2 2 1\n", "more entries"),
        (BANNER + "2 2 2\n1 1 1\n2 2", "line 4: expected 3 numbers"),
        (BANNER + "2 2 1\n3 1 1\n", "line 3: row '3'"),
        (BANNER + "2 2 1\n1 0 1\n", "counting from 1"),
        (BANNER + "2 2 1\n4294967297 1 1\n", "not within"),
        (BANNER + "2 2 1\n1 1 NA\n", "'NA' is not a finite"),
        (BANNER + "2 2 1\n1 1 1e300\n", "finite"),
        (BANNER + "2 2 900000000000\n1 1 1\n", "truncated"),
        (BANNER + "2000000000 2 2000000000\n2000000000 1 1\n", "too short"),
        (BANNER + "2000000000 2 1\n2000000000 1 1\n", "would be empty"),
        (BANNER + "2 2000000000 1\n1 1 1\n", "limits"),
        (BANNER + "2 two 1\n", "line 2"),
        (BANNER, "sizes"),
        (BANNER.replace("integer", "complex") + "1 1 1\n1 1 1 1\n", "banner"),
        ("2 2 1\n1 1 1\n", "banner"),
    ],
)
def test_bad_matrix_market(skim, text, words):
    Path("bad.mtx").write_text(text)
    error = skim.refusal("bad.mtx")
    assert "bad.mtx" in error and words in error


def test_text_counts_with_genes_in_rows(skim, counts):
    counts.T.astype(int).to_csv("genes.tsv", sep="\t")
    assert "read 23 cells and 41 genes" in skim.read("genes.tsv", "--counts")[1]
    frame, said = skim.read("genes.tsv", "--counts", "--genes-in-rows")
    assert "read 41 cells and 23 genes" in said
    assert frame.astype("f4").equals(counts)


@pytest.mark.parametrize("option", ["--layer=raw", "--embedding=X_pca", "--genome=mm10", "--barcodes=x", "--header"])
def test_an_option_for_another_format_is_refused(skim, pcs, option):
    np.save("pcs.npy", pcs)
    assert "only for" in skim.refusal("pcs.npy", option)
