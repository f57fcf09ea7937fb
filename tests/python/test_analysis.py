"""PCA, leverage, projection and evaluation, against numpy, scipy and the command."""

import html
import json
import pickle

import anndata
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import skim
from scipy.spatial import KDTree


def logs(counts):
    dense = counts.toarray().astype(float)
    return np.log1p(1e4 * dense / dense.sum(axis=1, keepdims=True))


def test_pca_is_the_svd_of_scaled_expression(counts):
    found = skim.pca(counts, components=3, genes=80)
    expression = logs(counts)[:, found.model.genes]
    scaled = np.minimum((expression - expression.mean(axis=0)) / expression.std(axis=0, ddof=1), 10)
    left, values, _ = np.linalg.svd(scaled, full_matrices=False)
    np.testing.assert_allclose(np.abs(found.embedding), np.abs(left[:, :3] * values[:3]), atol=1e-3)
    np.testing.assert_allclose(found.model.transform(counts[:10]), found.embedding[:10], atol=1e-5)


def wide_indices(matrix):
    matrix = scipy.sparse.csr_array(matrix.copy())
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int64), matrix.indptr.astype(np.int64)
    return matrix


@pytest.mark.parametrize(
    "convert",
    [
        scipy.sparse.csc_matrix,
        scipy.sparse.coo_array,
        wide_indices,
        lambda matrix: matrix.astype(np.int64),
        lambda matrix: matrix.astype(np.uint16),
        lambda matrix: matrix.toarray(),
        lambda matrix: matrix.toarray().astype(np.int32),
    ],
)
def test_the_form_of_counts_does_not_matter(counts, convert):
    expected = skim.sketch(skim.pca(counts, components=5).embedding, 60).indices
    np.testing.assert_array_equal(skim.sketch(convert(counts), 60, counts=True, components=5).indices, expected)


def test_dense_counts_are_not_taken_for_an_embedding(counts):
    wide = np.tile(counts[:300].toarray(), 2)
    with pytest.raises(ValueError, match="400 columns of whole numbers look like counts"):
        skim.sketch(wide, 10)
    with pytest.raises(ValueError, match="look like counts"):
        skim.project(wide, [0, 1], ["a", "b"])
    shifted = skim.sketch(wide + 0.5, 10, method="hopper").indices
    np.testing.assert_array_equal(skim.sketch(wide, 10, method="hopper", counts=False).indices, shifted)


def test_logarithms_are_not_normalised_again(counts):
    options = {"components": 3, "features": np.arange(50)}
    found = skim.pca(logs(counts), **options)
    assert found.model.normalised
    np.testing.assert_allclose(found.embedding, skim.pca(counts, **options).embedding, atol=1e-3)
    with pytest.raises(ValueError, match="negative"):
        skim.pca(logs(counts) - 1)
    with pytest.raises(ValueError, match="normalised=False"):
        skim.pca(counts * 10.5)
    mixed = counts.toarray()
    mixed[50] /= 7
    with pytest.raises(ValueError, match="another kind of value"):
        skim.pca(mixed)


def test_a_model_does_not_normalise_logarithms_again(counts):
    found = skim.pca(counts, components=3)
    with pytest.raises(ValueError, match="fitted on counts, but the matrix seems to hold logarithms"):
        found.model.transform(logs(counts))
    np.testing.assert_allclose(found.model.transform(logs(counts), normalised=True), found.embedding, atol=1e-3)
    with pytest.raises(ValueError, match="fitted on logarithms"):
        skim.pca(logs(counts), components=3).model.transform(counts)


def test_leverage_is_the_squared_length_of_singular_rows(counts, pcs):
    def expected(matrix, rank):
        return (np.linalg.svd(matrix.astype(float), full_matrices=False)[0][:, :rank] ** 2).sum(axis=1)

    np.testing.assert_allclose(skim.leverage(pcs, rank=4), expected(pcs, 4), rtol=1e-6)
    scores = skim.leverage(counts, rank=4, features=np.arange(60))
    np.testing.assert_allclose(scores, expected(logs(counts)[:, :60], 4), rtol=1e-3)
    halves = np.arange(1500) % 2
    np.testing.assert_allclose(np.bincount(halves, skim.leverage(counts, rank=4, by=halves)), 4)


@pytest.mark.parametrize("method", ["skim", "leverage"])
def test_the_command_picks_the_same_from_counts(command, counts, method):
    np.save("counts.npy", counts.toarray())
    expected = command("sketch", "counts.npy", "--counts", "-n", 80, "--method", method)
    assert skim.sketch(counts, 80, method=method).indices.tolist() == expected["index"].tolist()


def test_one_neighbour_gives_the_nearest_pick(pcs):
    rows = np.random.default_rng(0).permutation(len(pcs))[:100]
    numbers = np.arange(100) * 10
    found = skim.project(pcs, rows, numbers, values=numbers / 2, neighbours=1, metric="euclidean", carry="mean")
    nearest = KDTree(pcs[rows]).query(pcs)[1]
    assert found.labels.tolist() == numbers[nearest].tolist()
    np.testing.assert_allclose(found.values, numbers[nearest] / 2)


def test_the_command_projects_the_same(command, pcs, types):
    np.save("pcs.npy", pcs[:, :2])
    picks = skim.sketch(pcs[:, :2], 200)
    pd.DataFrame({"index": picks.indices, "cell": picks.indices, "weight": 1}).to_csv("sketch.csv", index=False)
    pd.DataFrame({"type": types}).to_csv("meta.csv", index_label="cell")
    expected = command("project", "pcs.npy", "--sketch", "sketch.csv", "--meta", "meta.csv", "--label", "type")
    found = skim.project(pcs[:, :2], picks.indices, types[picks.indices])
    assert found.labels.tolist() == expected["label"].tolist()
    np.testing.assert_allclose(found.scores, expected["score"], atol=1e-4)


def test_several_labels_by_name_with_missing_ones(pcs, types):
    frame = pd.DataFrame(pcs, index=[f"c{row}" for row in range(len(pcs))])
    picks = skim.sketch(frame, 300)
    table = pd.DataFrame({"type": pd.Categorical(types, ["rare", "T", "NK", "B"]), "t": types == "T"}, frame.index)
    known = table.iloc[picks.indices[::-1]].copy()
    known.iloc[:5, 0] = None
    found = skim.project(frame, picks, known, umap=pcs[picks.indices, :2])
    assert found.labels["type"].equals(table["type"])
    assert found.labels["t"].tolist() == table["t"].tolist()
    assert found.scores.shape == found.umap.shape == (len(pcs), 2)
    np.testing.assert_array_equal(found.umap[picks.indices], pcs[picks.indices, :2])
    with pytest.raises(ValueError, match="other names"):
        skim.project(frame[::-1], picks, known)


def test_counts_are_projected_in_the_pca_of_all_cells_unless_it_is_refitted(counts, types):
    picks = skim.sketch(counts, 300)
    for sketch in picks, picks.indices:
        np.testing.assert_array_equal(skim.project(counts, sketch).pca.embedding, skim.pca(counts).embedding)
    found = skim.project(counts, picks, types[picks.indices], refit=True)
    assert found.pca.embedding.shape == (1500, 30)
    assert (found.labels == types[:1500]).mean() > 0.99


@pytest.mark.parametrize("normalised", [False, True])
def test_the_command_projects_counts_the_same_from_a_file(command, counts, types, normalised):
    matrix = scipy.sparse.csr_matrix(logs(counts), dtype=np.float32) if normalised else counts
    names = pd.Index([f"c{row}" for row in range(1500)], name="cell")
    anndata.AnnData(matrix, pd.DataFrame(index=names)).write_h5ad("counts.h5ad")
    rng = np.random.default_rng(0)
    rows = rng.permutation(1500)[:200]
    # Labels that follow the cells only in part, so that the votes are close.
    labels = np.where(rng.random(200) < 0.4, "other", types[rows])
    values, umap = rng.random(200), rng.normal(0, 5, (200, 2))
    pd.DataFrame({"type": labels}, names[rows]).to_csv("labels.csv")
    pd.DataFrame({"time": values}, names[rows]).to_csv("values.csv")
    pd.DataFrame(umap, names[rows], ["x", "y"]).to_csv("umap.csv")
    names[rows].to_series().to_csv("sketch.txt", index=False)
    tables = ("--meta", "labels.csv", "--label", "type", "--values", "values.csv", "--umap", "umap.csv")
    expected = command("project", "counts.h5ad", "--sketch", "sketch.txt", "--pca", "own.csv", *tables)

    found = skim.project(matrix, rows, labels, values=values, umap=umap)
    np.testing.assert_array_equal(found.pca.embedding, pd.read_csv("own.csv", index_col=0).to_numpy(np.float32))
    assert found.labels.tolist() == expected["label"].tolist()
    assert 0.3 < found.scores.median() < 0.9
    numbers = np.column_stack([found.scores, found.values, found.umap])
    np.testing.assert_allclose(numbers, expected[["score", "time", "x", "y"]], rtol=1e-6)


def test_counts_are_evaluated_in_the_components_that_were_sketched(counts):
    picks = skim.sketch(counts, 50, components=4, genes=60)
    embedding = skim.pca(counts, components=4, genes=60).embedding
    distances = KDTree(embedding[picks.indices]).query(embedding)[0]
    assert skim.evaluate(counts, picks).sketch.mean_distance == pytest.approx(distances.mean(), rel=1e-5)
    with pytest.raises(TypeError, match="'genes' is not an option"):
        skim.evaluate(embedding, picks, genes=60)


def test_the_verdict_names_a_type_that_was_left_out():
    rng = np.random.default_rng(0)
    cells = pd.DataFrame(rng.normal(size=(2040, 15)), index=[f"c{row}" for row in range(2040)])
    cells.iloc[2000:, 0] += 15
    types = np.repeat(["common", "rare"], [2000, 40])
    found = skim.evaluate(cells, np.arange(200), labels=types)
    (group,) = found.verdict.poorly_covered
    assert (found.verdict.enough, group.cells, group.label, group.cell) == (False, 40, "rare", f"c{group.index}")
    assert group.index >= 2000
    assert f">{group.cell}<" in found.report()
    assert pickle.loads(pickle.dumps(found)).verdict == found.verdict

    (bare,) = skim.evaluate(cells.to_numpy(), np.arange(200)).verdict.poorly_covered
    assert (bare.cell, bare.label) == (group.index, None)
    larger = skim.sketch(cells, found.verdict.suggested_size, method="refined")
    assert skim.evaluate(cells, larger).verdict == skim.Verdict(True, [], len(larger.indices), 0, 0)


def test_evaluation(command, pcs, types):
    picks = skim.sketch(pcs, 100, exclude=types == "rare")
    found = skim.evaluate(pcs, picks, labels=types)
    distances = KDTree(pcs[picks.indices]).query(pcs)[0]
    assert found.sketch.hausdorff == pytest.approx(distances.max(), rel=1e-5)
    assert found.sketch.mean_distance == pytest.approx(distances.mean(), rel=1e-5)
    assert found.lost == pickle.loads(pickle.dumps(found)).lost == ["rare"]
    assert found.types.loc["T", ["cells", "picks"]].tolist() == [3000, (types[picks.indices] == "T").sum()]
    assert skim.evaluate(pcs, picks.indices[::-1], weights=picks.weights[::-1]).sketch == found.sketch
    assert skim.evaluate(pcs, picks.mask).sketch.wasserstein_weighted is None

    np.save("pcs.npy", pcs)
    table = pd.DataFrame({"index": picks.indices, "cell": picks.indices, "weight": picks.weights})
    table.to_csv("sketch.csv", index=False)
    expected = json.loads(command("evaluate", "pcs.npy", "--sketch", "sketch.csv"))
    assert vars(found.sketch) == pytest.approx(expected["sketch"])
    assert vars(found.uniform) == pytest.approx(expected["uniform"])


def test_the_report_keeps_text_as_text(pcs, types):
    picks = skim.sketch(pcs, 50, keep_feedback=True)
    page = skim.evaluate(pcs, picks, labels=np.char.add("<i>", types)).report(title="a & b", umap=pcs[:, 2:4])
    assert all(words in html.unescape(page) for words in ("a & b", "<i>rare", "UMAP 1"))
    assert "<i>rare" not in page
