"""skim pca and skim leverage, beside scanpy and NumPy."""

import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse


def make_counts(cells, genes):
    rng = np.random.default_rng(0)
    rates = rng.lognormal(-1.5, 1.5, genes) * rng.lognormal(0, 0.6, (4, genes))
    values = rng.poisson(rates[rng.integers(4, size=cells)] * rng.gamma(4, 0.25, (cells, genes)))
    return pd.DataFrame(values, index=[f"c{i}" for i in range(cells)], columns=[f"G{j}" for j in range(genes)])


def write_folder(folder, counts):
    folder.mkdir()
    io.mmwrite(folder / "matrix.mtx", sparse.coo_matrix(counts.to_numpy().T))
    (folder / "barcodes.tsv").write_text("".join(f"{cell}\n" for cell in counts.index))
    (folder / "features.tsv").write_text("".join(f"id{gene}\t{gene}\n" for gene in counts.columns))


def expression(counts):
    return np.log1p(1e4 * counts.div(counts.sum(axis=1), axis=0))


def svd_leverage(matrix, rank):
    return (np.linalg.svd(matrix, full_matrices=False)[0][:, :rank] ** 2).sum(axis=1)


@pytest.fixture
def counts(tmp_path):
    """400 cells and 600 genes, in the 10x folder `counts`."""
    values = make_counts(400, 600)
    write_folder(tmp_path / "counts", values)
    return values


@pytest.mark.filterwarnings("ignore")
def test_pca_matches_scanpy_to_the_last_component(skim, counts):
    import scanpy as sc

    # scanpy centres again after the clip and Seurat does not, so the two agree only without one.
    found = skim.table("pca", "counts", "--genes", 300, "--clip", 1e9, "--loadings", "model.csv").set_index("cell")
    model = pd.read_csv("model.csv", index_col="gene")
    data = sc.AnnData(counts.astype(float)).copy()
    sc.pp.normalize_total(data, target_sum=1e4)
    sc.pp.log1p(data)
    data = data[:, model.index.str.removeprefix("id")].copy()
    sc.pp.scale(data)
    sc.pp.pca(data, 50, svd_solver="full", dtype="float64")
    signs = np.sign((data.varm["PCs"] * model.loc[:, "PC1":]).sum()).to_numpy()
    assert list(found.index) == list(counts.index)
    assert list(found.columns) == [f"PC{k}" for k in range(1, 51)]
    np.testing.assert_allclose(found * signs, data.obsm["X_pca"], atol=1e-5)
    np.testing.assert_allclose(model[["mean", "deviation"]], data.var[["mean", "std"]], rtol=1e-9)


@pytest.mark.parametrize("options", [[], ["--genes", 100, "--components", 7]])
def test_sketching_the_pcs_is_sketching_the_counts(skim, counts, options):
    pcs = skim("pca", "counts", *options).stdout
    assert skim("sketch", "-", "-n", 40, input=pcs).stdout == skim("sketch", "counts", "-n", 40, *options).stdout


def test_results_do_not_depend_on_the_format_or_threads(skim, counts):
    counts.to_csv("counts.csv")
    for command in ("pca", "leverage"):
        expected = skim(command, "counts", "--threads", 1).stdout
        assert skim(command, "counts.csv", "--counts", "--threads", 3).stdout == expected


def test_normalised_values_are_not_normalised_again(skim, counts, tmp_path):
    (tmp_path / "genes.txt").write_text("\n".join(counts.columns[:80]))
    expression(counts).to_csv("normalised.csv")
    options = ["--features", "genes.txt", "--components", 5]
    found = skim.table("pca", "normalised.csv", *options)
    pd.testing.assert_frame_equal(found, skim.table("pca", "counts", *options), atol=1e-4)


def test_leverage_of_an_embedding_scores_its_columns(skim, pcs, pcs_csv):
    found = skim.table("leverage", pcs_csv)
    assert list(found.columns) == ["cell", "leverage"]
    np.testing.assert_allclose(found.leverage, svd_leverage(pcs, 4), atol=1e-12)
    np.testing.assert_allclose(skim.table("leverage", pcs_csv, "--rank", 2).leverage, svd_leverage(pcs, 2), atol=1e-12)


def test_a_gene_list_is_used_as_given(skim, counts, tmp_path):
    genes = list(counts.columns[100:158])
    (tmp_path / "genes.txt").write_text("\n".join([*genes, "ABSENT1", "ABSENT2"]))
    done = skim("leverage", "counts", "--features", "genes.txt", "-o", "scores.csv")
    assert all(part in done.stderr for part in ("ABSENT1", "ABSENT2", "58 genes"))
    expected = svd_leverage(expression(counts)[genes], 50)
    np.testing.assert_allclose(pd.read_csv("scores.csv").leverage, expected, atol=1e-9)
    assert "genes.txt" in skim.error("leverage", "counts", "--features", "genes.txt", "-o", "genes.txt", status=None)
    (tmp_path / "genes.txt").write_text("ABSENT1\nABSENT2\n")
    assert "none of its 2 genes" in skim.error("leverage", "counts", "--features", "genes.txt")


def test_more_genes_than_cells_is_no_limit(skim, tmp_path):
    wide = make_counts(300, 6000)
    write_folder(tmp_path / "wide", wide)
    assert "2000 genes" in skim("leverage", "wide").stderr
    (tmp_path / "genes.txt").write_text("\n".join(wide.columns))
    assert "6000 genes" in skim("leverage", "wide", "--features", "genes.txt", "-o", "scores.csv").stderr
    np.testing.assert_allclose(pd.read_csv("scores.csv").leverage, svd_leverage(expression(wide), 50), atol=1e-7)


def test_groups_are_scored_alone(skim, counts):
    samples = pd.Series(["a", "b", "b", "b"] * 100, counts.index, name="sample")
    samples.iloc[::-1].to_csv("meta.csv")
    found = skim.table("leverage", "counts", "--meta", "meta.csv", "--by", "sample", "--rank", 5).set_index("cell")
    for _, cells in counts.groupby(samples):
        np.testing.assert_allclose(found.leverage[cells.index], svd_leverage(expression(cells), 5), atol=1e-8)


@pytest.mark.parametrize("field", ["NA", "nan", "inf", ""])
def test_a_missing_value_is_named(skim, pcs, field):
    table = pcs.astype(object)
    table.iloc[6, 2] = field
    table.to_csv("holed.csv")
    error = skim.error("leverage", "holed.csv")
    assert all(part in error for part in ("holed.csv", "8", "PC3"))


def test_an_unwritable_output_is_named(skim, pcs_csv):
    assert "absent/scores.csv" in skim.error("leverage", pcs_csv, "-o", "absent/scores.csv")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("pca --components 0", "components"),
        ("pca --genes 100000", "65535"),
        ("pca --genes 10 --features genes.txt", "--features"),
        ("leverage --genes 3", "--counts"),
        ("leverage --estimate --rank 3", "--rank"),
        ("leverage --buckets 100", "--estimate"),
    ],
)
def test_an_option_that_cannot_apply_is_refused(skim, pcs_csv, call, cause):
    assert cause in skim.error(*call.split(), pcs_csv, status=2)
