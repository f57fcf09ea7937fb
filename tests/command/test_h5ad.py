"""h5ad as anndata writes it, and as it is found damaged."""

import gzip
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

LAYOUTS = {"dense": np.array, "csr": scipy.sparse.csr_matrix, "csc": scipy.sparse.csc_matrix}


def make(counts, matrix=None, **parts):
    matrix = scipy.sparse.csr_matrix(counts.to_numpy()) if matrix is None else matrix
    return anndata.AnnData(
        matrix, obs=pd.DataFrame(index=counts.index), var=pd.DataFrame(index=counts.columns), **parts
    )


def replace(path, values=None, **options):
    with h5py.File("in.h5ad", "a") as file:
        values = file[path][()] if values is None and "shape" not in options else values
        del file[path]
        file.create_dataset(path, data=values, **options)


def logs(counts):
    return np.log1p(counts / (counts.to_numpy().sum(axis=1, keepdims=True) + 1) * 1e4).astype("f4")


def same(read, expected):
    return read[0].astype("f4").equals(expected.astype("f4"))


@pytest.mark.parametrize("compression", [None, "gzip", "lzf"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_counts_wherever_and_however_stored(skim, counts, layout, compression):
    matrix = LAYOUTS[layout](counts.to_numpy())
    make(counts, matrix, layers={"umis": matrix}, raw=make(counts, matrix)).write_h5ad(
        "in.h5ad", compression=compression
    )
    np.save("counts.npy", counts)
    options = "-n", 8, "--components", 5
    expected = skim.table("sketch", "counts.npy", "--counts", *options)["index"]
    for layer, part in [("X", "X"), ("raw", "raw/X"), ("umis", "layers/umis")]:
        read = skim.read("in.h5ad", "--layer", layer)
        assert same(read, counts) and f"from in.h5ad ({part})" in read[1]
        assert skim.table("sketch", "in.h5ad", "--layer", layer, *options)["index"].equals(expected)


@pytest.mark.parametrize("libver", ["earliest", ("v110", "v110")], ids=str)
@pytest.mark.parametrize(
    "options",
    [
        {"chunks": (2, 1)},
        {"chunks": (7, 3), "dtype": ">f8"},
        {"chunks": (64, 8), "maxshape": (None, None)},
        {"chunks": (9, 2), "compression": "gzip", "shuffle": True},
        {"chunks": (9, 4), "compression": "lzf", "shuffle": True, "dtype": "f8"},
        {"chunks": (9, 4), "compression": "gzip", "fletcher32": True},
    ],
    ids=str,
)
def test_chunks_of_any_shape(skim, pcs, options, libver):
    pcs = pcs.astype("f4")
    make(pcs).write_h5ad("in.h5ad")
    with h5py.File("in.h5ad", "a", libver=libver) as file:
        file.create_dataset("obsm/X_pca", data=pcs.to_numpy(), **options)
    np.testing.assert_array_equal(skim.read("in.h5ad")[0].astype("f4"), pcs)


def test_chunks_that_were_never_written_are_zeros(skim, counts):
    make(counts, counts.to_numpy()).write_h5ad("in.h5ad")
    replace("X", shape=counts.shape, dtype="f4", chunks=(1, 23), compression="gzip")
    with h5py.File("in.h5ad", "a") as file:
        file["X"][:-1] = counts[:-1]
    assert same(skim.read("in.h5ad"), counts)


def test_large_and_fractional_values_survive_the_cache(skim, counts):
    counts.iloc[3, 4], counts.iloc[20, 9], counts.iloc[30, 2] = 65536, 0.5, 2**23 + 2
    make(counts).write_h5ad("in.h5ad")
    replace("X/data", chunks=(16,), compression="gzip")
    assert same(skim.read("in.h5ad", "--not-normalised"), counts)


def test_zipped_whole_or_piped(skim, counts, tmp_path, monkeypatch):
    make(counts).write_h5ad("in.h5ad")
    data = Path("in.h5ad").read_bytes()
    Path("in.h5ad.gz").write_bytes(gzip.compress(data))
    Path("scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "scratch"))
    assert same(skim.read("in.h5ad.gz"), counts) and same(skim.read("-", input=data), counts)
    assert not any(Path("scratch").iterdir())


def test_which_embedding(skim, counts):
    pcs = np.random.default_rng(0).normal(size=(41, 3))
    frame = pd.DataFrame(pcs * 3, index=counts.index, columns=list("abc"))
    obsm = {"X_pca": pcs, "X_harmony": pcs * 2, "frame": frame, "sparse": scipy.sparse.csr_matrix(pcs * 4)}
    make(counts, obsm=obsm).write_h5ad("in.h5ad")
    assert "(obsm/X_pca)" in skim.read("in.h5ad")[1]
    assert same(skim.read("in.h5ad", "--counts"), counts)
    for factor, key in enumerate(["X_pca", "harmony", "frame", "obsm/sparse"], 1):
        np.testing.assert_allclose(skim.read("in.h5ad", "--embedding", key)[0], pcs * factor, rtol=2e-7)
    assert "'obsm/X_harmony'" in skim.refusal("in.h5ad", "--embedding", "X_scvi")
    assert "'X'" in skim.refusal("in.h5ad", "--layer", "counts")
    skim.refusal("in.h5ad", "--embedding", "X_pca", "--counts", status=2)

    anndata.AnnData(obsm={"X_harmony": pcs, "X_umap": pcs[:, :2]}).write_h5ad("bare.h5ad")
    assert "(obsm/X_harmony)" in skim.read("bare.h5ad")[1]
    anndata.AnnData(obs=frame).write_h5ad("empty.h5ad")
    assert "there is no matrix" in skim.refusal("empty.h5ad")


def test_a_sketch_reads_only_the_embedding(skim, counts):
    make(counts, obsm={"X_pca": counts.to_numpy()[:, 10:15]}).write_h5ad("in.h5ad")
    replace("X/indptr", [-1])
    assert len(skim.table("sketch", "in.h5ad", "-n", 5)) == 5


def test_counts_are_preferred_to_what_was_made_of_them(skim, counts):
    scaled = (logs(counts) - 4).to_numpy()
    for data, part, expected in [
        (make(counts, logs(counts).to_numpy(), layers={"counts": counts.to_numpy()}), "layers/counts", counts),
        (make(counts, scaled, raw=make(counts)), "raw/X", counts),
        (make(counts, scaled, raw=make(logs(counts))), "raw/X", logs(counts)),
        (make(logs(counts)), "X", logs(counts)),
    ]:
        data.write_h5ad("in.h5ad")
        read = skim.read("in.h5ad")
        assert same(read, expected) and f"({part})" in read[1]
        assert ("not normalised again" in read[1]) == (expected is not counts)


def test_logarithms_are_not_normalised_again(skim, counts):
    counts = counts[counts.sum(axis=1) > 0]
    make(logs(counts)).write_h5ad("in.h5ad")
    scores = skim.table("pca", "in.h5ad", "--components", 3).iloc[:, 1:]
    varying = logs(counts).iloc[:, :-1]
    left, lengths, _ = np.linalg.svd((varying - varying.mean()) / varying.std(), full_matrices=False)
    np.testing.assert_allclose(abs(scores), abs(left * lengths)[:, :3], atol=1e-3)


def test_other_values_are_refused_with_the_option(skim, counts):
    make(counts - 1).write_h5ad("scaled.h5ad")
    assert "--embedding X" in skim.refusal("scaled.h5ad")
    assert same(skim.read("scaled.h5ad", "--embedding", "X"), counts - 1)
    make(counts * 100.25).write_h5ad("linear.h5ad")
    assert "--not-normalised" in skim.refusal("linear.h5ad")
    assert same(skim.read("linear.h5ad", "--not-normalised"), counts * 100.25)


@pytest.mark.parametrize("odd", [0.5, -1])
def test_one_odd_cell_among_counts_is_found(skim, odd):
    values = np.random.default_rng(0).poisson(3, size=(800, 40)).astype("f4")
    values[437, 5] = odd
    anndata.AnnData(scipy.sparse.csr_matrix(values)).write_h5ad("in.h5ad")
    assert "row 437, column 5" in skim.refusal("in.h5ad")


def test_unsorted_repeated_and_64_bit_indices(skim, counts):
    make(counts.iloc[:2, :4]).write_h5ad("in.h5ad")
    replace("X/indptr", np.array([0, 4, 7], "i8"))
    replace("X/indices", np.array([2, 0, 3, 2, 1, 3, 0], "i8"))
    replace("X/data", np.array([1, 2, 3, 4, 5, 6, 7], "u2"))
    np.testing.assert_array_equal(skim.read("in.h5ad")[0], [[2, 0, 5, 3], [7, 5, 0, 6]])


def test_obs_of_every_kind_serves_as_meta(skim, counts):
    """Nullable strings, for the index too, are what anndata writes under pandas 3."""
    data = make(counts, obsm={"X_pca": counts.to_numpy()[:, 10:15]})
    numbers = pd.Series(np.arange(41) % 3, index=counts.index).astype("Int64").mask(np.arange(41) == 4)
    words = numbers.map({0: "B", 1: "T, naïve", 2: "NK"}).astype("string")
    columns = {"Int64": numbers, "string": words, "category": words.astype(object).astype("category")}
    columns |= {"float": numbers.astype("f4") / 4, "bool": numbers.fillna(0).astype(bool), "boolean": numbers > 0}
    data.obs = pd.DataFrame(columns | {"numbered": numbers.astype("category")})
    with anndata.settings.override(allow_write_nullable_strings=True):
        data.write_h5ad("in.h5ad", convert_strings_to_categoricals=False)
        with h5py.File("in.h5ad", "a") as file:
            anndata.io.write_elem(file["obs"], "_index", pd.array(counts.index, dtype="string"))
            assert isinstance(file["obs/_index"], h5py.Group)
    data.obs.to_csv("obs.csv")
    for column in data.obs:
        from_obs = skim.table("sketch", "in.h5ad", "-n", 12, "--by", column)
        assert from_obs.equals(skim.table("sketch", "in.h5ad", "-n", 12, "--by", column, "--meta", "obs.csv"))
        groups = data.obs[column].astype(str)
        totals = from_obs.groupby(groups[from_obs["cell"]].to_numpy())["weight"].sum()
        assert totals.round(6).to_dict() == groups.value_counts().to_dict()
    assert "'category'" in skim.error("sketch", "in.h5ad", "-n", 12, "--by", "sample")


@pytest.mark.parametrize(
    "path, change, words",
    [
        ("X/indptr", lambda values: np.where(values > 300, values - 2**32, values.astype("i8")), "overflowed 32 bits"),
        ("X/indptr", lambda values: values * 1000, "indptr[41]"),
        ("X/indptr", lambda values: values[:-1], "42 whole offsets"),
        ("X/indices", lambda values: values + 2, "outside its 23 columns"),
        ("X/indices", lambda values: values - 1, "outside its 23 columns"),
        ("X/data", lambda values: np.where(np.arange(len(values)) == 0, np.nan, values), "row 0, column"),
        ("X/data", lambda values: values.astype("S"), "array of numbers"),
        ("obs/_index", lambda values: values[:-1], "41 rows for 40 cells"),
        ("var/_index", lambda values: values[:-1], "var has 22 rows"),
    ],
)
def test_inconsistent_files(skim, counts, path, change, words):
    make(counts).write_h5ad("in.h5ad")
    with h5py.File("in.h5ad") as file:
        values = change(file[path][()].astype("i8") if path == "X/indptr" else file[path][()])
    replace(path, values)
    error = skim.refusal("in.h5ad")
    assert "in.h5ad" in error and words in error


@pytest.mark.parametrize("path, dtype", [("obs/_index", "S20"), ("X/data", "f4"), ("X/indptr", "i8")])
def test_a_lying_size_allocates_nothing(skim, counts, path, dtype):
    make(counts).write_h5ad("in.h5ad")
    replace(path, shape=(10**12,), dtype=dtype, chunks=(1000,), compression="gzip")
    assert "claims" in skim.refusal("in.h5ad")


def test_truncation_bad_chunks_and_unknown_filters(skim, counts):
    make(counts).write_h5ad("in.h5ad", compression="gzip")
    Path("cut.h5ad").write_bytes(Path("in.h5ad").read_bytes()[:5000])
    assert "truncated" in skim.refusal("cut.h5ad")
    with h5py.File("in.h5ad", "a") as file:
        file["X/data"].id.write_direct_chunk((0,), b"not deflate")
    assert "(X/data): the file is damaged" in skim.refusal("in.h5ad")
    replace("X/data", shape=(5,), dtype="f4", compression=40123, allow_unknown_filter=True)
    assert "(X/data): it is compressed with HDF5 filter 40123" in skim.refusal("in.h5ad")
