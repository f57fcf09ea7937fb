"""skim project as users call it, and what they trip over in other tools."""

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

PROJECT = ("project", "pcs.csv", "--sketch", "sketch.txt")
LABELS = ("--meta", "meta.csv", "--label", "type")


def write_sketch(names):
    pd.Series(names).to_csv("sketch.txt", index=False, header=False)


@pytest.fixture
def cells(skim):
    """200 cells of four types in pcs.csv. Every tenth is in sketch.txt, and has its labels in meta.csv."""
    kinds = np.arange(200) // 50
    names = [f"c{i}" for i in range(200)]
    pcs = np.random.default_rng(0).normal(size=(200, 5)) + 15 * np.eye(5)[kinds]
    table = pd.DataFrame(pcs, index=names).add_prefix("PC")
    table.to_csv("pcs.csv")
    table["type"] = np.array(["a_b", "x:y", 'T, "naive"', "007"])[kinds]
    table["lineage"] = np.array(["left", "right"])[kinds // 2]
    write_sketch(names[::10])
    table[["type", "lineage"]][::10].to_csv("meta.csv")
    return table


def test_every_cell_gets_a_label_as_typed_and_a_score(skim, cells):
    result = skim.table(*PROJECT, *LABELS)
    assert list(result.columns) == ["cell", "label", "score", "distance"]
    assert list(result.cell) == list(cells.index)
    assert list(result.label) == list(cells.type)
    assert result.score.between(0.5, 1).all()


def test_a_label_that_wins_nothing_is_kept_and_reported(skim, cells):
    cells.loc[["c0", "c50"], "type"] = "rare"
    cells[["type"]].to_csv("meta.csv")
    done = skim(*PROJECT, *LABELS, "--neighbours", 50, "-o", "out.csv")
    assert list(pd.read_csv("out.csv").query("label == 'rare'").cell) == ["c0", "c50"]
    assert any("outside the sketch" in line and "rare" in line for line in done.stderr.splitlines())


def test_only_labelled_sketch_cells_vote(skim, cells):
    meta = cells[["type"]].copy()
    meta.loc[~meta.index.isin(cells.index[::10]), "type"] = "Unknown"
    meta.loc[["c0", "c10", "c60"], "type"] = ["", "NA", ""]
    meta.to_csv("meta.csv")
    assert list(skim.table(*PROJECT, *LABELS).label) == list(cells.type)
    assert "3 sketch cells" in skim(*PROJECT, *LABELS).stderr
    meta.assign(type="").to_csv("meta.csv")
    assert "meta.csv" in skim.error(*PROJECT, *LABELS)


def test_rows_are_matched_by_name(skim, cells):
    cells[["PC0", "PC1"]].to_csv("umap.csv")
    expected = skim(*PROJECT, *LABELS, "--umap", "umap.csv").stdout
    shuffled = cells.sample(frac=1, random_state=0)
    shuffled[["type"]].to_csv("meta.csv")
    shuffled[["PC0", "PC1"]].to_csv("umap.csv")
    write_sketch(cells.index[::10][::-1])
    assert skim(*PROJECT, *LABELS, "--umap", "umap.csv").stdout == expected
    shuffled[["type"]].drop("c30").to_csv("meta.csv")
    assert "c30" in skim.error(*PROJECT, *LABELS)


def test_columns_project_alike_together_and_in_turn(skim, cells):
    first = skim.table(*PROJECT, *LABELS)
    second = skim.table(*PROJECT, "--meta", "meta.csv", "--label", "lineage")
    both = skim.table(*PROJECT, *LABELS, "--label", "lineage")
    assert list(both.columns) == ["cell", "type", "type_score", "lineage", "lineage_score", "distance"]
    assert both.values.tolist() == pd.concat([first.iloc[:, :3], second.iloc[:, 1:]], axis=1).values.tolist()
    assert list(second.label) == list(cells.lineage)


def test_labels_project_in_an_embedding_without_loadings(skim, cells):
    anndata.AnnData(obs=cells[["type"]], obsm={"X_harmony": cells.filter(like="PC").values}).write_h5ad("a.h5ad")
    call = ("project", "a.h5ad", "--embedding", "X_harmony", "--sketch", "sketch.txt", "--label", "type")
    assert list(skim.table(*call).label) == list(cells.type)
    assert "loadings" in skim.error(*call, "--pca", "pcs_out.csv")


def test_every_output_is_written_or_none(skim, cells):
    cells[["PC0", "PC1"]].drop("c20").to_csv("partial.csv")
    cells[["PC0"]].to_csv("line.csv")
    for table, cause in [("absent.csv", "absent.csv"), ("partial.csv", "c20"), ("line.csv", "2 or 3 columns")]:
        assert cause in skim.error(*PROJECT, *LABELS, "--umap", table, "-o", "out.csv")
    assert not (skim.folder / "out.csv").exists()
    assert "also an input" in skim.error(*PROJECT, *LABELS, "-o", "meta.csv")


@pytest.mark.parametrize(
    "call",
    [
        ("project", "pcs.csv", *LABELS),
        PROJECT,
        (*PROJECT, "--meta", "meta.csv"),
        (*PROJECT, *LABELS, "--neighbours", 0),
        (*PROJECT, *LABELS, "--metric", "manhattan"),
        (*PROJECT, *LABELS, "--carry", "mean"),
    ],
)
def test_wrong_calls(skim, cells, call):
    skim.error(*call, status=2)


def test_values_and_umap_append_their_columns(skim, cells):
    corrected = cells.PC1 - 15 * (cells.type == "x:y")
    values = pd.DataFrame({"score": (cells.lineage == "left") * 0.1, "harmony": corrected})
    values[::10].to_csv("values.csv")
    umap = cells[["PC0", "PC3"]][::10].set_axis(["umap_1", "umap_2"], axis=1).round(5)
    umap.to_csv("umap.csv")
    call = (*PROJECT, *LABELS, "--values", "values.csv", "--umap", "umap.csv", "--neighbours", 4)
    result = skim.table(*call).set_index("cell")
    assert list(result.columns) == ["label", "score", "score.1", "harmony", "umap_1", "umap_2", "distance"]
    assert list(result["score.1"]) == list(values.score)
    np.testing.assert_allclose(result[umap.columns][::10], umap, atol=1e-12)
    assert skim(*call, "--threads", 1).stdout == skim(*call, "--threads", 3).stdout


def test_a_batch_correction_is_recognised(skim, cells):
    pcs = cells.filter(like="PC")
    corrected = pcs - 15 * np.eye(5)[np.arange(200) // 50]
    write_sketch(cells.index[::2])
    corrected[::2].to_csv("values.csv")
    result = skim.table(*PROJECT, "--values", "values.csv").set_index("cell")
    np.testing.assert_allclose(result, corrected, atol=1e-5)
    assert "correction" in skim(*PROJECT, "--values", "values.csv").stderr
    averaged = skim.table(*PROJECT, "--values", "values.csv", "--carry", "mean").set_index("cell")
    assert (averaged - corrected).abs().max(axis=None) > 1


def test_counts_are_projected_in_the_pca_of_the_sketch(skim, cells):
    rates = np.random.default_rng(1).gamma(0.5, 2, size=(4, 300))[np.arange(200) // 50]
    counts = np.random.default_rng(2).poisson(rates).astype(np.float32)
    anndata.AnnData(sparse.csr_matrix(counts), obs=cells[["type"]]).write_h5ad("counts.h5ad")
    call = ("project", "counts.h5ad", "--sketch", "sketch.txt", "--label", "type", "--components", 3, "--refit")
    result = skim.table(*call, "--pca", "own.csv")
    assert list(result.label) == list(cells.type)

    logs = np.log1p(counts / counts.sum(axis=1, keepdims=True) * 1e4).astype(float)
    logs = logs[:, logs[::10].std(axis=0) > 0]
    scaled = np.minimum(10, (logs - logs[::10].mean(axis=0)) / logs[::10].std(axis=0, ddof=1))
    expected = scaled @ np.linalg.svd(scaled[::10], full_matrices=False).Vh[:3].T
    np.testing.assert_allclose(pd.read_csv("own.csv", index_col=0).abs(), abs(expected), atol=1e-4)
    assert skim.table("project", "own.csv", "--sketch", "sketch.txt", *LABELS).equals(result)


def test_a_value_stays_missing_off_its_lineage(skim, cells):
    pd.Series(np.where(cells.lineage == "left", 2.5, np.nan), cells.index, name="time").to_csv("t.csv", na_rep="NA")
    skim(*PROJECT, "--values", "t.csv", "-o", "out.csv")
    np.testing.assert_array_equal(pd.read_csv("out.csv").time, [2.5] * 100 + [np.nan] * 100)
