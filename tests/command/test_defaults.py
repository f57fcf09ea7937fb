"""A call that would quietly give something else than its user means is refused."""

import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse

pytestmark = pytest.mark.usefixtures("pcs_csv")


def test_meta_needs_a_column_and_a_label_is_counted(skim, pcs):
    types = pd.Series(np.where(np.arange(60) < 20, "B", "T"), pcs.index, name="type")
    types.to_csv("meta.csv")
    call = "sketch", "pcs.csv", "-n", 10, "--meta", "meta.csv"
    assert "--by" in skim.error(*call, status=2)
    picked = (types[skim.table(*call, "--label", "type")["cell"]] == "B").sum()
    assert f"type B: {picked} of 20 cells" in skim(*call, "--label", "type").stderr


@pytest.mark.parametrize("name", ["small.h5ad", "small.NPY", "small.mtx.gz"])
def test_a_table_is_not_written_under_the_name_of_data(skim, name):
    assert "--subset" in skim.error("sketch", "pcs.csv", "-n", 10, "-o", name, status=2)


def test_only_one_file_can_be_standard_input(skim):
    assert "only one file" in skim.error("sketch", "-", "-n", 1, "--include", "-", status=2)


def test_wide_counts_are_not_taken_for_an_embedding(skim):
    values = np.random.default_rng(0).poisson(0.5, size=(20, 300))
    np.save("counts.npy", values)
    assert "--counts" in skim.refusal("counts.npy")
    for options in (["--counts"], ["--embedding", "X"]):
        np.testing.assert_array_equal(skim.read("counts.npy", *options)[0], values)


@pytest.mark.parametrize("cell, gene", [("s1_AAACCTGAGAAGGCCT-{}", "G{}"), ("c{}", "ENSMUSG000000{:05}")])
def test_genes_are_not_taken_for_cells(skim, counts, cell, gene):
    counts.index, counts.columns = map(cell.format, range(41)), map(gene.format, range(23))
    counts.to_csv("cells.csv")
    counts.T.to_csv("genes.csv")
    assert "give --genes-in-rows" in skim.refusal("genes.csv", "--counts")
    assert skim.read("genes.csv", "--counts", "--genes-in-rows")[0].equals(skim.read("cells.csv", "--counts")[0])
    assert skim.read("genes.csv", "--counts", "--all-columns")[0].shape == (23, 41)


@pytest.mark.parametrize("name", ["counts.mtx", "counts.npy", "counts.csv"])
def test_genes_without_names_are_not_taken_for_cells(skim, name):
    random = np.random.default_rng(0)
    values = random.poisson(np.outer(random.lognormal(0, 0.4, 150), random.lognormal(-3, 2, 400)))
    save = {
        "counts.mtx": lambda matrix: scipy.io.mmwrite(name, scipy.sparse.csc_matrix(matrix)),
        "counts.npy": lambda matrix: np.save(name, matrix),
        "counts.csv": lambda matrix: pd.DataFrame(matrix).add_prefix("x").rename(index="y{}".format).to_csv(name),
    }[name]
    save(values)
    np.testing.assert_array_equal(skim.read(name, "--counts")[0], values)
    save(values.T)
    assert "400 rows look like genes" in skim.refusal(name, "--counts")
    np.testing.assert_array_equal(skim.read(name, "--counts", "--genes-in-rows")[0], values)
    np.testing.assert_array_equal(skim.read(name, "--counts", "--all-columns")[0], values.T)


@pytest.mark.heavy
@pytest.mark.parametrize("name", ["ifnb", "pancreas_dev", "pbmc3k", "species_mix", "zheng_facs"])
def test_real_counts_show_which_way_they_lie(skim, shared, name):
    by_gene = scipy.io.mmread(shared / "data" / name / "counts/matrix.mtx.gz")
    scipy.io.mmwrite("genes.mtx", by_gene)
    scipy.io.mmwrite("cells.mtx", by_gene.T)
    assert "give --genes-in-rows" in skim.error("sketch", "genes.mtx", "-n", 1)
    assert f"read {by_gene.shape[1]} cells" in skim("sketch", "cells.mtx", "-n", 1, "--method", "uniform").stderr


@pytest.mark.parametrize("separator", ["\t", ",", ";"])
def test_features_as_a_spreadsheet_saves_them(skim, tmp_path, separator):
    kinds = ["Gene Expression", "Antibody Capture", "Gene\xa0Expression", ""]
    rows = [separator.join([f"id{row}", f"G{row}", kind]) for row, kind in enumerate(kinds)]
    (tmp_path / "features.tsv").write_text("\n".join(rows), encoding="utf-8")
    (tmp_path / "barcodes.tsv").write_text("s1,c0\n")
    (tmp_path / "matrix.mtx").write_text("%%MatrixMarket matrix array integer general\n4 1\n1\n2\n3\n4\n")
    assert skim.read(".")[0].to_dict("index") == {"s1,c0": {"G0": 1, "G2": 3, "G3": 4}}
