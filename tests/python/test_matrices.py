"""skim.sketch and gs on the matrices that users have."""

import tracemalloc

import geosketch
import h5py
import numpy as np
import pandas as pd
import pytest
import skim
import zarr


@pytest.mark.parametrize("method", skim.METHODS)
def test_the_command_picks_the_same_cells(command, pcs, method):
    np.save("pcs.npy", pcs)
    expected = command("sketch", "pcs.npy", "-n", 120, "--method", method, "--seed", 7)
    found = skim.sketch(pcs, 120, method=method, seed=7, threads=3)
    assert found.indices.tolist() == expected["index"].tolist()
    np.testing.assert_allclose(found.weights, expected["weight"], rtol=1e-6)


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("skim", {"clusters": 9, "filter_ratio": 0.1, "kmeans_rounds": 2, "kmeans_sample": 30}),
        ("skim", {"latent": 5, "epochs": 8, "stride": 2, "batches": 7, "learning_rate": 0.01}),
        ("skim", {"beta1": 0.5, "beta2": 0.7, "epsilon": 0.1}),
        ("refined", {"refine_rounds": 1, "group_picks": 16}),
        ("leverage", {"rank": 3}),
        ("treehopper", {"part_size": 200}),
        ("scsampler", {"splits": 4}),
    ],
)
def test_options_mean_what_they_do_in_the_command(command, pcs, method, options):
    np.save("pcs.npy", pcs)
    flags = [part for name, value in options.items() for part in ("--" + name.replace("_", "-"), value)]
    expected = command("sketch", "pcs.npy", "-n", 1000, "--method", method, *flags)["index"].tolist()
    assert skim.sketch(pcs, 1000, method=method, **options).indices.tolist() == expected
    assert skim.sketch(pcs, 1000, method=method).indices.tolist() != expected


def test_groups_are_those_of_the_command(command, pcs, types):
    np.save("pcs.npy", pcs)
    pd.DataFrame({"type": types}).to_csv("meta.csv", index_label="cell")
    expected = command("sketch", "pcs.npy", "-n", 200, "--meta", "meta.csv", "--by", "type", "--shares", "equal")
    assert skim.sketch(pcs, 200, by=types, shares="equal").indices.tolist() == expected["index"].tolist()


def unaligned(values):
    raw = np.empty(values.nbytes + 1, np.uint8)[1:].view(values.dtype).reshape(values.shape)
    raw[:] = values
    return raw


LAYOUTS = {
    "fortran": np.asfortranarray,
    "float64": lambda values: values.astype(float),
    "fortran float64": lambda values: np.asfortranarray(values, float),
    "strided": lambda values: np.repeat(np.repeat(values, 2, axis=0), 2, axis=1)[::2, ::2],
    "reversed": lambda values: values[::-1].copy()[::-1],
    "big-endian": lambda values: values.astype(">f4"),
    "unaligned": unaligned,
    "frame": pd.DataFrame,
    "nullable frame": lambda values: pd.DataFrame(values).astype("Float32"),
    "lists": np.ndarray.tolist,
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout_does_not_matter(pcs, layout):
    np.testing.assert_array_equal(skim.sketch(LAYOUTS[layout](pcs), 300).indices, skim.sketch(pcs, 300).indices)


def test_matrices_on_disk_and_of_integers(pcs, tmp_path):
    whole = (100 * pcs).astype(np.int16)
    expected = skim.sketch(whole.astype(float), 300).indices
    np.save(tmp_path / "pcs.npy", whole.astype(np.float32))
    with h5py.File(tmp_path / "pcs.h5", "w") as file:
        stored = [file.create_dataset(str(chunks), data=whole, chunks=chunks) for chunks in (None, (7, 5), (6001, 12))]
        stored += [zarr.array(whole, chunks=(2500, 12)), np.load(tmp_path / "pcs.npy", mmap_mode="r")]
        for matrix in (whole, *stored):
            np.testing.assert_array_equal(skim.sketch(matrix, 300).indices, expected)


@pytest.mark.parametrize("layout", ["fortran", "float64", "frame"])
def test_the_matrix_is_not_copied(pcs, layout):
    matrix = LAYOUTS[layout](pcs)
    tracemalloc.start()
    skim.sketch(matrix, 100)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < pcs.nbytes / 10


def test_details_and_weights(pcs, types):
    found = skim.sketch(pcs, fraction=0.05, keep_feedback=True)
    assert len(found) == found.mask.sum() == 450
    assert found.weights.sum() == pytest.approx(len(pcs))
    assert (types[found.indices] == "rare").mean() > 3 * (types == "rare").mean()
    np.testing.assert_allclose(found.decrement, found.feedback[:, 0] - found.feedback[:, -1], rtol=1e-6)
    np.testing.assert_array_equal(found.filtered, found.cluster < 0)
    assert skim.sketch(pcs, 10, filter_guard=False).filtered.sum() == 45
    assert skim.sketch(pcs, 10, method="uniform").cluster is None


def test_caps_minimums_and_forced_cells(pcs, types):
    capped = skim.sketch(pcs, by=types, cap=50)
    assert pd.Series(types[capped.indices]).value_counts().to_dict() == {"B": 50, "T": 50, "NK": 50, "rare": 20}
    assert (types[skim.sketch(pcs, 100, by=types, minimum=15).indices] == "rare").sum() == 15
    forced = skim.sketch(pcs, 100, include=[5, 3], exclude=(types == types[0]) & (np.arange(len(pcs)) > 5))
    assert {3, 5} <= set(forced.indices)
    assert types[0] not in types[forced.indices[forced.indices > 5]]


def test_pandas_is_matched_by_name(pcs, types):
    frame = pd.DataFrame(pcs, index=[f"c{row}" for row in range(len(pcs))])
    shuffled = pd.Series(types, frame.index).replace("NK", None).sample(frac=1, random_state=0)
    found = skim.sketch(frame, 90, by=shuffled, include={"c7"})
    np.testing.assert_array_equal(found.indices, skim.sketch(pcs, 90, by=types, include=[7]).indices)
    numbered = skim.sketch(pd.DataFrame(pcs), 90, by=pd.Series(types).sort_values(), include=[7])
    np.testing.assert_array_equal(numbered.indices, found.indices)
    assert found.names.tolist() == [f"c{row}" for row in found.indices]
    with pytest.raises(ValueError, match="no match, the first being 'c0'"):
        skim.sketch(frame, 90, by=shuffled.drop("c0"))
    with pytest.raises(ValueError, match="'c7' names more than one row"):
        skim.sketch(frame.rename({"c8": "c7"}), 90, include=["c7"])
    with pytest.raises(ValueError, match="those numbers in another order"):
        skim.sketch(pd.DataFrame(pcs)[::-1], 90, by=pd.Series(types))


def test_the_form_of_labels_does_not_matter(pcs, types):
    labels = np.where(types == "NK", None, types)
    expected = skim.sketch(pcs, 90, by=types).indices
    unused = pd.Categorical(labels, ["unused", "rare", "T", "B"])
    for form in (labels, labels.tolist(), unused, pd.Series(unused), pd.array(labels, "string")):
        np.testing.assert_array_equal(skim.sketch(pcs, 90, by=form).indices, expected)
        cells = skim.evaluate(pcs[:, :2], expected[:5], labels=form, transport_cells=50).types["cells"]
        assert cells.to_dict() == {"B": 5000, "T": 3000, None: 981, "rare": 20}


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({"n": 9002}, ValueError, "9001, but is 9002"),
        ({"n": 5, "fraction": 0.1}, TypeError, "either n or fraction"),
        ({"n": 0.1}, TypeError, "fraction=0.1"),
        ({"fraction": 2}, ValueError, "at most 1"),
        ({"n": 5, "method": "best"}, ValueError, "skim, refined"),
        ({"n": 5, "seed": -1}, ValueError, "seed"),
        ({"n": 5, "cluster": 3}, TypeError, "`cluster` is not an option.*group_picks"),
        ({"n": 5, "method": "uniform", "clusters": 3}, TypeError, "not an option of the method uniform"),
        ({"n": 5, "genes": 3}, TypeError, "on an embedding"),
        ({"n": 5, "epochs": 1.5}, TypeError, "`epochs` must be a whole number"),
        ({"n": 5, "epochs": np.int64(0)}, ValueError, "epochs"),
        ({"n": 5, "by": [1, 2]}, ValueError, "by has 2 entries, but needs 9001"),
        ({"n": 5, "by": "sample"}, TypeError, "one label for each cell"),
        ({"n": 5, "include": ["c1"]}, TypeError, "names"),
        ({"n": 5, "exclude": np.arange(9001) % 2}, TypeError, r"a mask needs \.astype"),
        ({"n": 5, "include": [-1]}, ValueError, "include"),
    ],
)
def test_a_wrong_call_says_why(pcs, arguments, error, words):
    with pytest.raises(error, match=words):
        skim.sketch(pcs, **arguments)


@pytest.mark.parametrize(
    ("matrix", "error", "words"),
    [
        ([[1, 2], [3, np.nan]], ValueError, "row 1, column 1 .* NaN"),
        (np.ma.masked_equal([[1, 2], [3, 4]], 3), ValueError, "row 1, column 0"),
        (np.zeros((0, 3)), ValueError, "empty"),
        (np.zeros(5), ValueError, "a row for each cell"),
        (np.ones((3, 3), complex), TypeError, "real numbers"),
        (pd.DataFrame({"cell": ["a", "b"], "PC1": [1, 2]}), TypeError, "column 'cell'"),
    ],
)
def test_a_bad_matrix_says_why(matrix, error, words):
    with pytest.raises(error, match=words):
        skim.sketch(matrix, 1)


def test_gs_is_the_method_geosketch(pcs):
    rows = skim.gs(pcs, 200, seed=4)
    assert rows == skim.sketch(pcs, 200, method="geosketch", seed=4).indices.tolist()
    assert skim.gs(pcs, 200, seed=4, one_indexed=True) == [row + 1 for row in rows]
    np.random.seed(0)
    first, second = skim.gs(pcs, 200), skim.gs(pcs, 200)
    np.random.seed(0)
    assert skim.gs(pcs, 200) == first != second


@pytest.mark.parametrize("arguments", [{}, {"k": 20, "alpha": 0.2}, {"replace": True}])
def test_gs_draws_types_as_geosketch_does(pcs, types, arguments):
    def shares(rows):
        return pd.Series(types[rows]).value_counts(normalize=True).reindex(np.unique(types), fill_value=0)

    ours = skim.gs(pcs[:3000, :4], 400, seed=0, **arguments)
    theirs = geosketch.gs(pcs[:3000, :4], 400, seed=0, **arguments)
    assert ours == sorted(ours)
    assert len(ours) == 400
    assert (len(set(ours)) < 400) == arguments.get("replace", False)
    np.testing.assert_allclose(shares(ours), shares(theirs), atol=0.08)
