"""Tables and folders as instruments and pipelines write them, and text that must come back as it was."""

import csv
import gzip
import io
import os
import subprocess
import tarfile
import zipfile
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse

ROWS = np.arange(120)


@pytest.fixture
def panel():
    """Counts of 120 cells, whose genes' names share nothing."""
    random = np.random.default_rng(2)
    genes = [f"{first}{second}X" for first in "ABCDEF" for second in "ABCDEFGHIJ"]
    return pd.DataFrame(random.poisson(random.gamma(1, 2, 60), (120, 60)), [f"c{row}" for row in ROWS], genes)


def same(read, expected):
    return read[0].astype(float).equals(expected.astype(float))


def test_rhapsody_ids_are_names(skim, panel):
    panel.index = (ROWS * 7919 % 880_000 + 1).astype(str)
    Path("in.csv").write_text(
        "####\n## BD Targeted Multiplex Rhapsody Analysis Pipeline\n" + panel.to_csv(index_label="Cell_Index")
    )
    assert same(skim.read("in.csv", "--counts"), panel)


BESIDE_COUNTS = {
    "EntityID": lambda f: (ROWS * 7919 % 1009) * 10**6 + 5,
    "fov": lambda f: ROWS // 40 + 1,
    "spot": lambda f: ROWS % 40 + 1,
    "center_x": lambda f: ROWS * 37 % 11 + 0.25,
    "UMIs": lambda f: f.sum(axis=1),
    "nFeature_RNA": lambda f: (f > 0).sum(axis=1),
    "Sample_Tag": lambda f: ROWS * 5 % 3,
}


@pytest.mark.parametrize("heading", BESIDE_COUNTS)
def test_what_stands_beside_counts_is_no_gene(skim, panel, heading):
    panel.assign(**{heading: BESIDE_COUNTS[heading](panel)}).to_csv("in.csv")
    error = skim.refusal("in.csv", "--counts")
    assert f"'{heading}'" in error and "--ignore-column 62" in error
    assert same(skim.read("in.csv", "--counts", "--ignore-column", 62), panel)


def test_strong_rare_and_binary_genes_are_genes(skim, panel):
    panel = panel.assign(INS=np.where(ROWS % 2, 5000 + ROWS * 7 % 13, 1), MALAT1=20 + ROWS * 7 % 13, LAST=ROWS // 119)
    for frame in (panel, panel.clip(upper=1)):
        frame.to_csv("in.csv")
        assert same(skim.read("in.csv", "--counts"), frame)


@pytest.mark.parametrize(
    "stem, other", [("PC", "tSNE_"), ("harmony_", "UMAP"), ("Factor ", "FA"), ("V", "umap_"), ("", "DC")]
)
def test_a_map_beside_components_is_refused(skim, pcs, stem, other):
    pcs.columns = [f"{stem}{number}" for number in (1, 2, 3, 4)]
    pcs.join(pcs.iloc[:, :2].set_axis([f"{other}1", f"{other}2"], axis=1) * 9).to_csv("in.csv")
    assert "--ignore-column 6 --ignore-column 7" in skim.refusal("in.csv")
    assert same(skim.read("in.csv", "--ignore-column", 6, "--ignore-column", 7), pcs)


def write(folder, files):
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, pd.DataFrame):
            scipy.io.mmwrite(path, scipy.sparse.csr_matrix(content.to_numpy()))
        else:
            path.write_text("".join(f"{line}\n" for line in content))


def tenx(counts, folder=""):
    features = [f"id{gene}\t{gene}\tGene Expression" for gene in counts]
    return {f"{folder}matrix.mtx": counts.T, f"{folder}barcodes.tsv": counts.index, f"{folder}features.tsv": features}


PIPELINES = {
    "STARsolo": lambda f: ("spliced.mtx", {**tenx(f), "spliced.mtx": f.T, "matrix.mtx": f.T * 2}),
    "Parse": lambda f: (
        "",
        {
            "count_matrix.mtx": f,
            "cell_metadata.csv": ["bc_wells,sample", *(f.index + ",s1")],
            "all_genes.csv": ["gene_id,gene_name,genome", *(f"id{gene},{gene},hg38" for gene in f)],
        },
    ),
    "kallisto": lambda f: (
        "",
        {"cells_x_genes.mtx": f, "cells_x_genes.barcodes.txt": f.index, "cells_x_genes.genes.txt": f.columns},
    ),
    "alevin-fry": lambda f: (
        "",
        {"quants_mat.mtx": f, "quants_mat_rows.txt": f.index, "quants_mat_cols.txt": f.columns},
    ),
    "write.csv": lambda f: (
        "umis.mtx",
        {
            "umis.mtx": f.T,
            "cells.csv": ['"","x"', *(f'"{row + 1}","c{row}"' for row in ROWS)],
            "genes.csv": ['"","x"', *(f'"{row + 1}","{gene}"' for row, gene in enumerate(f))],
        },
    ),
    "outs": lambda f: (
        "outs",
        tenx(f, "outs/filtered_feature_bc_matrix/") | tenx(f * 2, "outs/raw_feature_bc_matrix/"),
    ),
    "sample": lambda f: (
        "",
        tenx(f, "outs/filtered_gene_bc_matrices/hg19/") | tenx(f * 2, "outs/raw_gene_bc_matrices/hg19/"),
    ),
    "multi": lambda f: (
        "",
        tenx(f, "outs/per_sample_outs/a/count/sample_filtered_feature_bc_matrix/")
        | tenx(f * 2, "outs/multi/count/raw_feature_bc_matrix/"),
    ),
    "Solo.out": lambda f: ("", tenx(f, "Gene/filtered/") | tenx(f * 2, "Gene/raw/")),
}


@pytest.mark.parametrize("pipeline", PIPELINES)
def test_names_and_matrices_are_found(skim, panel, pipeline):
    path, files = PIPELINES[pipeline](panel)
    write("run", files)
    assert same(skim.read(Path("run", path)), panel)


def test_doubtful_folders_are_refused(skim, panel):
    write("two", tenx(panel, "a/filtered/") | tenx(panel, "b/filtered/"))
    assert "'two/a/filtered', 'two/b/filtered'" in skim.refusal("two")
    assert "is also an input" in skim.error("sketch", "two/a", "-n", 3, "-o", "two/a/filtered/barcodes.tsv")
    write("mixed", tenx(panel, "a_filtered/") | tenx(panel, "b/"))
    assert "several matrices" in skim.refusal("mixed")
    write("run", {"x.mtx": panel, "a_barcodes.tsv": panel.index, "b_barcodes.tsv": panel.index[::-1]})
    assert "--barcodes" in skim.refusal("run/x.mtx")
    write("long", tenx(panel) | {"barcodes.tsv": ["c999", *panel.index]})
    assert "121 names" in skim.refusal("long")


def test_peaks_are_named_by_their_regions(skim, panel):
    peaks = [f"chr1\t{100 * peak}\t{100 * peak + 50}" for peak in range(60)]
    write("atac", {"matrix.mtx": panel.T, "barcodes.tsv": panel.index, "peaks.bed": ["# id=sample", *peaks]})
    read, _ = skim.read("atac", "--embedding", "X", "--feature-type", "all")
    assert list(read.columns[:2]) == ["chr1:0-50", "chr1:100-150"]


@pytest.mark.parametrize("start, heading", [(0, ""), (1, ""), (0, "Unnamed: 0"), (1, "row")])
@pytest.mark.parametrize("part", ["all", "sketch"])
def test_sorted_labels_are_matched_by_their_row_numbers(skim, pcs, start, heading, part):
    np.save("pcs.npy", pcs)
    picks = skim.table("sketch", "pcs.npy", "-n", 20)
    picks.to_csv("sketch.csv", index=False)
    rows = picks["index"] if part == "sketch" else range(60)
    labels = pd.DataFrame({"label": [f"t{row % 7}" for row in rows], "cell": [f"AAC{row}" for row in rows]})
    labels.set_axis(labels.index + start).sort_values("label").to_csv("labels.csv", index_label=heading)
    found = skim.table("project", "pcs.npy", "--sketch", "sketch.csv", "--meta", "labels.csv", "--label", "label")
    assert list(found.label[picks["index"]]) == [f"t{row % 7}" for row in picks["index"]]


@pytest.fixture
def project(skim, pcs):
    """Projects the first 20 cells of an h5ad, whose obs has labels."""
    obs = pd.DataFrame({"type": ["NA", "T"] * 30, "batch": ["a", "b", "c"] * 20}, pcs.index)
    anndata.AnnData(obs=obs, obsm={"X_pca": pcs.to_numpy()}).write_h5ad("in.h5ad")
    write(".", {"sketch.txt": pcs.index[:20]})
    return "project", "in.h5ad", "--sketch", "sketch.txt"


@pytest.mark.parametrize("meta", ["meta.csv", "meta.h5ad"])
def test_an_old_label_does_not_stand_in(skim, project, pcs, meta):
    table = pd.DataFrame({"new": "x"}, pcs.index)
    table.to_csv("meta.csv")
    anndata.AnnData(obs=table).write_h5ad("meta.h5ad")
    for command in (project, ("evaluate", *project[1:])):
        assert "no column 'type'" in skim.error(*command, "--meta", meta, "--label", "type")
    by = "sketch", "in.h5ad", "-n", 9, "--by", "batch"
    assert skim(*by, "--meta", meta).stdout == skim(*by).stdout


def test_a_label_called_na_comes_back(skim, project):
    skim(*project, "--label", "type", "-o", "all.csv")
    assert list(skim.table(*project, "--meta", "all.csv", "--label", "label").label[:20]) == ["NA", "T"] * 10
    pd.read_csv("all.csv", keep_default_na=False).to_csv("quoted.csv", index=False, quoting=csv.QUOTE_ALL)
    assert set(skim.table(*project, "--meta", "quoted.csv", "--label", "label").label) == {"T"}


@pytest.mark.parametrize("word", ["Inf", "-inf", "Infinity", "obsm"])
def test_infinite_values_are_missing(skim, project, pcs, word):
    time = pcs.PC1.mask(np.arange(60) % 4 == 0).rename("time_1")
    time.to_csv("na.csv", na_rep="NA")
    time.to_csv("inf.csv", na_rep=word)
    anndata.AnnData(obs=pcs[[]], obsm={"time": time.fillna(np.inf).to_numpy()[:, None]}).write_h5ad("inf.h5ad")
    values = "inf.h5ad:time" if word == "obsm" else "inf.csv"
    assert skim(*project, "--values", values).stdout == skim(*project, "--values", "na.csv").stdout


@pytest.mark.parametrize("name", ["in.npy", "in.h5ad"])
def test_an_input_saved_again_meanwhile_is_refused(skim, pcs, name):
    def save(values):
        np.save("new.npy", np.ascontiguousarray(values))  # One stored by column would be read at once.
        anndata.AnnData(obsm={"X_pca": values}).write_h5ad("new.h5ad")
        Path(name).write_bytes(Path(name.replace("in", "new")).read_bytes())

    save(pcs.to_numpy())
    os.mkfifo("list")
    with subprocess.Popen(
        skim.argv("sketch", name, "-n", 9, "--include", "list"), stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as run:
        with Path("list").open("w") as pipe:  # The command has opened its input, and waits here.
            save(pcs.to_numpy()[::-1].copy())
            pipe.write("0\n")
        output, said = run.communicate(timeout=60)
    assert output == b"" and f"{name}: the file changed while it was being read" in said.decode()


@pytest.mark.parametrize("name", ["#{}", "# {}", "##{}"])
@pytest.mark.parametrize("options", [[], ["--no-header", "--names"]], ids=["guessed", "stated"])
def test_names_that_start_with_a_hash(skim, pcs, name, options):
    pcs.index = map(name.format, range(60))
    pcs.to_csv("in.csv", header=False)
    assert list(skim.read("in.csv", *options)[0].index) == list(pcs.index)


def test_a_stated_header_in_a_comment_costs_no_cell(skim, pcs):
    np.savetxt("in.txt", pcs, header=" ".join(pcs))
    np.testing.assert_array_equal(skim.read("in.txt", "--header")[0], pcs)


def test_a_list_of_such_names(skim, pcs):
    pcs.rename(index="#{}".format).to_csv("in.csv")
    write(".", {"list": ["# my cells", "#c7", "#c9"]})
    assert list(skim.table("sketch", "in.csv", "-n", 2, "--include", "list").cell) == ["#c7", "#c9"]


def test_a_last_row_named_sum(skim, pcs):
    pcs = pcs.rename(index={"c59": "sum"})
    pcs.to_csv("in.csv")
    assert "--all-columns" in skim.refusal("in.csv")
    assert same(skim.read("in.csv", "--all-columns"), pcs)


@pytest.mark.parametrize(
    "odd", ["Müller".encode("cp1252"), "細胞".encode("shift_jis"), b"\xc0\xaf", b"\xed\xa0\x80", b"\xe2\x82"]
)
def test_other_encodings_are_refused_with_the_line(skim, pcs, pcs_csv, odd):
    Path("in.csv").write_bytes(pcs_csv.read_bytes().replace(b"c41", odd))
    assert "in.csv: line 43 is not UTF-8" in skim.refusal("in.csv")
    Path("meta.csv").write_bytes(b"cell,type," + odd + b"\nc0,T,1\n")
    assert "meta.csv: line 1 is not UTF-8" in skim.refusal("pcs.csv", "--meta", "meta.csv", "--by", "type")


def test_every_length_of_utf8_is_read(skim, pcs):
    pcs = pcs.rename(index={"c1": "\x7f\x80\u07ff\u0800\ud7ff\ue000\uffff\U00010000\U0010ffff"})
    pcs.to_csv("in.csv")
    assert same(skim.read("in.csv"), pcs)


def test_only_zeros_may_follow_gzip(skim, pcs, pcs_csv):
    lines = pcs_csv.read_bytes().splitlines(keepends=True)
    first, second = (gzip.compress(b"".join(part)) for part in (lines[:30], lines[30:]))
    for rest in (b"\x1e" + second[1:], b"\x1f\x8a" + second[2:], b"\0" + second[1:], b"".join(lines[30:]), b"\x1f"):
        Path("in.gz").write_bytes(first + rest)
        assert "the gzip data is" in skim.refusal("in.gz")
    assert same(skim.read("-", input=first + second + gzip.compress(b"") + bytes(40_000)), pcs)


@pytest.mark.parametrize("name", ['"a"', " a", "a ", "'=a", 'a"b', "a b", "NA", "#a"])
def test_names_survive_a_10x_folder_or_are_refused(skim, panel, name):
    panel = panel.rename(index={"c0": name})
    anndata.AnnData(panel.astype("f4")).write_h5ad("in.h5ad")
    whole = "--method", "uniform", "--fraction", 1
    if name in ('"a"', " a", "a ", "'=a"):
        assert "cannot hold the name" in skim.error("sketch", "in.h5ad", *whole, "--subset", "out/")
    else:
        skim("sketch", "in.h5ad", *whole, "--subset", "out/")
        assert list(skim.table("sketch", "out", *whole).cell) == list(panel.index)


@pytest.mark.parametrize("options", [["--names"], ["--names", "--no-header"]], ids=str)
def test_a_column_of_empty_names_costs_no_component(skim, pcs, options):
    pcs.set_axis([""] * 60).to_csv("in.csv", header=len(options) == 1)
    np.testing.assert_array_equal(skim.read("in.csv", *options)[0], pcs)


def test_other_formats_are_named(skim):
    Path("object").write_bytes(gzip.compress(b"X\n\0\0\0\3" + bytes(99)))
    Path("sce.rds").write_bytes(b"BZh91AY&SY\0")
    Path("pcs.csv.xz").write_bytes(b"\xfd7zXZ\0")
    write(".", {"a.zarr/zarr.json": ["{}"], "packed/storage_order": ["col"], "packed/idxptr": []})
    with zipfile.ZipFile("a.zarr.zip", "w") as archive, tarfile.open("a.tar.gz", "w:gz") as tar:
        archive.writestr("zarr.json", "{}")
        tar.addfile(tarfile.TarInfo("matrix.mtx"), io.BytesIO())
    with h5py.File("a.loom", "w") as file:
        file["matrix"] = file["row_attrs/Gene"] = file["col_attrs/CellID"] = 1
    ways = {"object": "write.csv", "sce.rds": "write.csv", "pcs.csv.xz": "unpack", "a.zarr": "read_zarr"}
    ways |= {"a.zarr.zip": "read_zarr", "packed": "BPCells", "a.tar.gz": "tar -xf", "a.loom": "read_loom"}
    for name, way in ways.items():
        assert way in skim.refusal(name)
