"""The rules about data, as the command and Python both obey them."""

import io
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
import skim

csr = scipy.sparse.csr_matrix
CELLS, GENES = 300, 240


@pytest.fixture
def run(launch):
    """Runs the command, and returns its table, or the line that it refuses with."""

    def run(*arguments):
        done = launch(*arguments)
        assert done.returncode in (0, 1), done.stderr
        run.said = done.stderr
        if done.returncode:
            return done.stderr.splitlines()[-1]
        return pd.read_csv(io.StringIO(done.stdout)) if done.stdout else None

    return run


def simulate(depth=600, seed=0, cells=CELLS, genes=GENES):
    rng = np.random.default_rng(seed)
    rates = (rng.lognormal(0, 1.3, genes) * rng.lognormal(0, 0.7, (3, genes)))[np.arange(cells) % 3]
    depths = depth * rng.lognormal(0, 0.4, (cells, 1))
    return rng.poisson(rates / rates.sum(axis=1, keepdims=True) * depths).astype(np.float32)


def scaled_to(values, total=1e4):
    return values / np.maximum(values.sum(axis=1, keepdims=True), 1e-9) * total


def logs(values, total=1e4):
    return np.log1p(scaled_to(values, total))


def estimated(values):
    return (values * np.random.default_rng(1).uniform(0.8, 1, values.shape)).astype(np.float32)


COUNTS, PANEL = simulate(), simulate(10, genes=100)
PCS = skim.pca(COUNTS, components=12).embedding
OTHER = np.random.default_rng(2).normal(size=(CELLS, 8))
ANTIBODIES = np.random.default_rng(3).poisson(np.random.default_rng(4).lognormal(5, 1, (CELLS, 1)), (CELLS, 10))


def make(values, var=None, names=None, **parts):
    names = [f"G{gene}" for gene in range(values.shape[1])] if names is None else names
    cells = pd.DataFrame({"type": pd.Categorical.from_codes(np.arange(len(values)) % 3, list("abc"))})
    return anndata.AnnData(csr(values, dtype="f4"), cells.rename(index="c{}".format), pd.DataFrame(var, names), **parts)


def outcomes(run, adata, **options):
    """The picks or the refusal of the command, and of Python."""
    adata.write_h5ad("in.h5ad")
    flags = {"use_rep": "--embedding", "layer": "--layer", "feature_type": "--feature-type"}
    arguments = []
    for name, value in options.items():
        arguments += [flags[name], value] if name in flags else ["--" + "not-" * (not value) + name]
    table = run("sketch", "in.h5ad", "-n", 25, "--threads", 1, *arguments)
    try:
        ours = np.flatnonzero(skim.pp.sketch(adata, 25, copy=True, threads=1, **options).obs["sketch"]).tolist()
    except (ValueError, KeyError) as error:
        ours = str(error)
    return table if isinstance(table, str) else table["index"].tolist(), ours


def assert_picks(run, adata, matrix, stated=None, **options):
    """Both pick what is picked from `matrix`, which is counts if it is sparse."""
    expected = skim.sketch(matrix, 25, threads=1, **(stated or {})).indices.tolist()
    assert outcomes(run, adata, **options) == (expected, expected)


def assert_refused(run, adata, *words, **options):
    for refusal in outcomes(run, adata, **options):
        assert isinstance(refusal, str) and all(word in refusal for word in words), refusal


# Which matrix


@pytest.mark.parametrize("key", ["X_pca", "X_PCA", "pca", "PCA"])  # scanpy 1, scpca-nf, scanpy 2, zellkonverter
def test_pcs_are_found_under_each_tools_key(run, key):
    adata = make(logs(COUNTS), obsm={"X_umap": OTHER[:, :2], key: PCS, "X_pca_harmony": OTHER})
    assert_picks(run, adata, PCS)
    assert skim.pp.sketch(adata, 25, copy=True).uns["sketch"]["params"]["use_rep"] == key
    run("aggregate", "in.h5ad", "--by", "type", "-o", "pooled.h5ad")
    for pooled in (anndata.read_h5ad("pooled.h5ad"), skim.pp.aggregate(adata, "type")):
        np.testing.assert_allclose(pooled.obsm["X_pca"], [PCS[at::3].mean(axis=0) for at in range(3)], atol=1e-4)


@pytest.mark.parametrize("layer", ["counts", "raw_counts", "UMIs", "raw"])
def test_counts_are_found_beside_what_was_made_of_them(run, layer):
    adata = make(logs(COUNTS), layers={"spliced": csr(COUNTS // 2), "logcounts": csr(logs(COUNTS, 100))})
    if layer == "raw":
        adata.raw = make(COUNTS)
        adata = adata[:, :50].copy()
    else:
        adata.layers[layer] = csr(COUNTS)
    assert_picks(run, adata, csr(COUNTS))
    assert skim.pp.sketch(adata, 25, copy=True).uns["sketch"]["params"]["layer"] == layer
    run("aggregate", "in.h5ad", "--by", "type", "-o", "pooled.h5ad")
    for pooled in (anndata.read_h5ad("pooled.h5ad"), skim.pp.aggregate(adata, "type")):
        np.testing.assert_array_equal(csr(pooled.X).toarray(), [COUNTS[at::3].sum(axis=0) for at in range(3)])
    assert skim.pp.metacells(adata, 20).X.sum() == COUNTS.sum()
    whole = skim.pca(COUNTS, components=3).model
    skim.pp.pca(adata, components=3)
    expected = pd.DataFrame(whole.loadings, whole.genes).reindex(range(adata.n_vars), fill_value=0)
    np.testing.assert_array_equal(adata.varm["pca_loadings"], expected)


def test_what_the_user_says_of_the_values_chooses_among_matrices(run):
    adata = make(logs(COUNTS), layers={"counts": csr(estimated(COUNTS))}, obsm={"X_pca": OTHER})
    assert_picks(run, adata, csr(estimated(COUNTS)), {"normalised": False}, normalised=False)
    assert_picks(run, adata, adata.X, normalised=True)
    assert_picks(run, adata, adata.X, counts=True)
    assert_picks(run, adata, adata.X, {"normalised": False}, normalised=False, layer="X")


def test_the_order_of_a_list_of_genes_does_not_matter(run):
    adata, genes = make(COUNTS), np.random.default_rng(0).permutation(GENES)[:80]
    adata.write_h5ad("in.h5ad")
    Path("genes.txt").write_text("\n".join(adata.var_names[genes]))
    expected = run("sketch", "in.h5ad", "-n", 25, "--features", "genes.txt")["index"].tolist()
    for features in (genes, np.sort(genes), adata.var_names[genes], [*genes, genes[0]]):
        assert (
            np.flatnonzero(skim.pp.sketch(adata, 25, features=features, copy=True).obs["sketch"]).tolist() == expected
        )


# What the values are

LOGS = {
    "scanpy's median": logs(COUNTS, 600),
    "log2 of CPM": logs(COUNTS, 1e6) / np.log(2),
    "log10": logs(COUNTS) / np.log(10),
    "not normalised": np.log1p(COUNTS),
    "log2 of a panel": np.log2(1 + PANEL),
    "a panel": logs(PANEL, 10),
    "some genes, rounded": logs(COUNTS)[:, :80].round(2),
    "of corrected counts": logs(estimated(COUNTS)),
    "some genes of those": logs(estimated(COUNTS))[:, :80],
}


@pytest.mark.parametrize("name", LOGS)
def test_logarithms_of_any_make_are_used_as_they_are(run, name):
    assert_picks(run, make(LOGS[name]), csr(LOGS[name], dtype="f4"), {"normalised": True})


LINEAR = {
    "proseg": estimated(np.minimum(COUNTS, 30)),
    "a shallow panel, estimated": estimated(PANEL),
    "normalize_total without log1p": scaled_to(PANEL, 10),
    "shares of one": scaled_to(COUNTS, 1),
    "alevin's halves": np.minimum(COUNTS, 20) - 0.5 * (COUNTS == 3),
}


@pytest.mark.parametrize("name", LINEAR)
def test_small_fractions_are_not_taken_for_logarithms(run, name):
    assert_refused(run, make(LINEAR[name]), "no logarithms", "normalised")
    assert_picks(run, make(LINEAR[name]), csr(LINEAR[name], dtype="f4"), {"normalised": False}, normalised=False)


@pytest.mark.parametrize("values", [COUNTS, np.minimum(COUNTS, 30), PANEL], ids=["deep", "capped", "panel"])
@pytest.mark.parametrize("first", [0, 150])
def test_a_merge_of_counts_and_logarithms_is_refused(run, values, first):
    merged = values.copy()
    merged[first : first + 150] = logs(values)[first : first + 150]
    for refusal in outcomes(run, make(merged)):
        of_counts, of_logs = (int(word) for word in refusal.split() if word.isdigit())
        assert of_logs - first in range(150) and of_counts - first not in range(150), refusal


def test_one_cell_of_counts_among_logarithms_is_found(run):
    values = simulate(cells=2000)
    merged = logs(values)
    merged[1111] = np.minimum(values[1111], 30)
    assert_refused(run, make(merged), "row 1111 holds counts")


def test_a_panel_of_ten_counts_a_cell_runs(run):
    assert_picks(run, make(PANEL), csr(PANEL), {"normalised": False})


def test_a_wide_table_of_tpm_is_no_embedding(run):
    values = scaled_to(simulate(150), 1e6)
    np.save("tpm.npy", values)
    assert "look like counts" in run("sketch", "tpm.npy")
    with pytest.raises(ValueError, match="look like counts"):
        skim.sketch(values, 10)


# Which features are genes


@pytest.mark.parametrize(
    ("heading", "gene", "other"),
    [
        ("feature_types", "GEX", "ADT"),
        ("feature_types", None, "Antibody Capture"),
        ("feature_type", "Gene Expression", "Negative Control Probe"),
        ("modality", "rna", "prot"),
        ("Type", "mRNA", "AbSeq"),
    ],
)
def test_other_features_are_left_out_and_named(run, caplog, heading, gene, other):
    types = pd.Categorical([other] * 10 + [gene] * GENES)
    adata = make(np.c_[ANTIBODIES, COUNTS], {heading: types})
    assert_picks(run, adata, csr(COUNTS))
    assert f"left out 10 features of '{other}'" in run.said and f"left out 10 features of '{other}'" in caplog.text
    assert_picks(run, adata, adata.X, feature_type="all")
    assert_picks(run, adata, adata.X[:, :10], feature_type=other)
    listed = skim.pp.pca(adata, features=np.arange(5, 60), components=3, copy=True)
    np.testing.assert_array_equal(
        listed.obsm["X_pca"], skim.pca(COUNTS, features=np.arange(50), components=3).embedding
    )
    assert np.flatnonzero(listed.varm["pca_loadings"][:, 0]).tolist() == list(range(10, 60))
    assert skim.pp.aggregate(adata, "type").var_names.equals(adata.var_names[10:])


def test_biotypes_and_numbered_names_are_genes(run):
    var = {"feature_type": ["protein_coding", "lncRNA", "gene", "mRNA"] * (GENES // 4)}
    assert_picks(run, make(COUNTS, var, [f"RP11-{gene}-{gene % 9}" for gene in range(GENES)]), csr(COUNTS))


def test_a_subset_beside_antibodies_serves_both_for_projection(run):
    adata = make(np.c_[ANTIBODIES, COUNTS], {"feature_types": ["ADT"] * 10 + ["GEX"] * GENES})
    adata.write_h5ad("in.h5ad")
    run("sketch", "in.h5ad", "-n", 30, "--components", 2, "--subset", "theirs.h5ad")
    skim.pp.sketch(adata, 30, components=2, subset=True, copy=True).write_h5ad("ours.h5ad")
    drawn = skim.sketch(csr(COUNTS), 30, components=2)
    expected = skim.project(drawn.pca.embedding, drawn, np.asarray(adata.obs["type"])[drawn.indices])
    for name in ("ours.h5ad", "theirs.h5ad"):
        table = run("project", "in.h5ad", "--sketch", name, "--label", "type")
        found = skim.tl.project(adata, anndata.read_h5ad(name), "type", key_added="guess", copy=True).obs
        for distances in (table.filter(like="distance").squeeze(), found["sketch_distance"]):
            np.testing.assert_allclose(distances, expected.distances, atol=1e-4)


@pytest.mark.parametrize("form", ["chr1_{}_{}", "chr1:{}-{}", "1-{}-{}"])
def test_peaks_need_an_embedding(run, form):
    peaks = [form.format(1000 * peak, 1000 * peak + 500) for peak in range(GENES)]
    assert_refused(run, make(COUNTS, names=peaks), "peaks", "embedding")
    assert_picks(run, make(COUNTS, names=peaks, obsm={"X_lsi": OTHER}), OTHER)
    assert_picks(run, make(COUNTS, names=peaks, obsm={"X_spectral": OTHER}), OTHER)
    both = make(np.c_[COUNTS, COUNTS[::-1]], names=[*make(COUNTS).var_names, *peaks], obsm={"X_lsi": OTHER})
    assert_picks(run, both, csr(COUNTS))
    table = make(COUNTS, names=peaks).to_df()
    table.to_csv("peaks.csv")
    assert "peaks" in run("sketch", "peaks.csv", "--counts")
    with pytest.raises(ValueError, match="peaks"):
        skim.sketch(table, 10, counts=True)


# Which way round, and rows that are no cells


def test_a_matrix_as_cell_ranger_stores_it_is_refused(run):
    scipy.io.mmwrite("matrix.mtx", csr(simulate(300, genes=2000).T))
    assert "rows look like genes" in run("sketch", "matrix.mtx")
    for call in (skim.sketch, skim.pca, skim.leverage):
        with pytest.raises(ValueError, match=r"2000 rows look like genes.*transpose"):
            call(scipy.io.mmread("matrix.mtx"))
    assert len(skim.sketch(scipy.io.mmread("matrix.mtx").T, 20)) == 20


COMMONEST = np.argsort(-COUNTS.sum(axis=0))[:150]
TURNED = {
    "logarithms": logs(COUNTS),
    "logarithms of common genes": logs(COUNTS)[:, COMMONEST],
    "PCs": PCS,
    "three PCs": PCS[:, :3],
    "corrected PCs": PCS + np.random.default_rng(5).normal(0.2, 0.3, PCS.shape),
}


@pytest.mark.parametrize("name", TURNED)
def test_a_table_on_its_side_is_refused(run, name):
    table = pd.DataFrame(TURNED[name]).add_prefix("CD").rename(index="cell{}".format)
    table.to_csv("upright.csv")
    table.T.to_csv("turned.csv")
    expected = skim.sketch(table, 3).indices.tolist()
    assert run("sketch", "upright.csv", "-n", 3)["index"].tolist() == expected
    assert run("sketch", "turned.csv", "-n", 3, "--genes-in-rows")["index"].tolist() == expected
    assert "--genes-in-rows" in run("sketch", "turned.csv", "-n", 3)
    assert "logarithms" not in name or "--genes-in-rows" in run("sketch", "turned.csv", "-n", 3, "--counts")
    assert len(run("sketch", "turned.csv", "-n", 3, "--all-columns")) == 3
    with pytest.raises(ValueError, match="transpose"):
        skim.sketch(table.T, 3)


def test_few_cells_of_a_wide_embedding_are_cells():
    values = np.random.default_rng(0).normal(size=(40, 512))
    assert len(skim.sketch(values - values.mean(axis=1, keepdims=True), 5)) == 5


@pytest.mark.parametrize("rows", [slice(200, None), slice(None, 30), slice(None, None, 4)])
def test_an_embedding_filled_out_with_zeros_is_refused(run, rows):
    filled = PCS.copy()
    filled[rows] = 0
    adata = make(COUNTS, obsm={"X_pca": filled})
    assert_refused(run, adata, "all zeros", "counts")
    assert_picks(run, adata, csr(COUNTS), counts=True)
    assert len(run("sketch", "in.h5ad", "-n", 25, "--counts", "--subset", "small.h5ad")) == 25


def test_duplicates_and_a_few_rows_of_zeros_are_cells(run):
    values = PCS.copy()
    values[:5], values[100:200] = 0, values[99]
    assert_picks(run, make(COUNTS, obsm={"X_pca": values}), values)


# Any layout


def random_layout(rng):
    def pick(*choices):
        return choices[rng.integers(len(choices))]

    def matrix():
        counts = np.c_[ANTIBODIES[:90, :4], simulate(pick(15, 300, 300), rng.integers(1000), 90, 60)]
        merged = np.r_[counts[:40], logs(counts[40:])]
        values = pick(counts, counts, logs(counts), logs(counts), estimated(counts), logs(counts) - 1, merged)
        return pick(csr, scipy.sparse.csc_matrix, np.array)(values.astype(pick("f4", "f8")))

    def var():
        genes, peaks = [f"G{at}" for at in range(64)], [f"chr2:{at}000-{at}400" for at in range(1, 65)]
        other, gene = pick(("ADT", "GEX"), ("Antibody Capture", None), ("Peaks", "Gene Expression"), ("a", "b"))
        types = {pick("feature_types", "modality"): pd.Categorical([other] * 4 + [gene] * 60)}
        return pd.DataFrame(pick(None, types), pick(genes, genes, genes, genes, peaks, peaks[:4] + genes[4:]))

    def some(keys, chance, make_one):
        return {str(key): make_one() for key in rng.permutation(keys) if rng.random() < chance}

    cells = pd.DataFrame(index=[f"c{at}" for at in range(90)])
    adata = anndata.AnnData(
        matrix() if rng.random() < 0.85 else None,
        cells,
        var(),
        layers=some(["counts", "Counts", "raw_counts", "logcounts", "spliced"], 0.25, matrix),
        obsm=some(["X_pca", "X_PCA", "pca", "X_lsi", "X_umap", "X_harmony"], 0.13, lambda: rng.normal(size=(90, 5))),
    )
    if rng.random() < 0.3:
        adata.raw = anndata.AnnData(matrix(), cells, var())
    stated = [{"counts": True}, {"normalised": True}, {"normalised": False}, {"layer": "counts"}, {"layer": "raw"}]
    return adata, pick(*[{}] * 7, *stated, {"use_rep": "harmony"}, {"counts": True, "feature_type": "all"})


def test_the_command_and_python_agree_on_any_layout(run):
    causes = ["negative", "no logarithms", "holds counts, but", "another kind", "peaks", "there is no"]
    refused = 0
    for seed in range(150):
        adata, options = random_layout(np.random.default_rng(seed))
        theirs, ours = outcomes(run, adata, **options)
        if isinstance(theirs, str):
            refused += 1
            assert (
                [cause for cause in causes if cause in theirs] == [cause for cause in causes if cause in ours] != []
            ), (seed, theirs, ours)
        else:
            backed = anndata.read_h5ad("in.h5ad", backed="r")
            small = skim.pp.sketch(backed, 25, subset=True, threads=1, **options)
            backed.file.close()
            assert theirs == ours == adata.obs_names.get_indexer(small.obs_names).tolist(), seed
    assert 15 < refused < 75


# scanpy and anndata


def test_scanpys_keys_mean_what_scanpy_means():
    scanpy = pytest.importorskip("scanpy")
    adata = make(logs(COUNTS))
    scanpy.pp.pca(adata)
    skim.pp.pca(adata, components=5, clip=3)
    assert "PCs" not in adata.varm
    values = logs(COUNTS)[:, COUNTS.any(axis=0)].astype(float)
    clipped = np.minimum((values - values.mean(axis=0)) / values.std(axis=0, ddof=1), 3)
    expected = np.linalg.svd(clipped, compute_uv=False)[:5] ** 2 / (CELLS - 1) / clipped.var(axis=0, ddof=1).sum()
    np.testing.assert_allclose(adata.uns["pca"]["variance_ratio"], expected, rtol=1e-4)
    pytest.importorskip("matplotlib").use("agg")
    scanpy.pl.pca_variance_ratio(adata, show=False)


@pytest.mark.parametrize("storage", [csr, scipy.sparse.csc_matrix, np.array, None])
@pytest.mark.parametrize("with_pcs", [True, False])
def test_backed_files_and_their_views(tmp_path, storage, with_pcs):
    adata = make(COUNTS, layers={"counts": csr(COUNTS)}, obsm={"X_pca": PCS} if with_pcs else {})
    adata.X = storage and storage(COUNTS)
    adata.write_h5ad(tmp_path / "in.h5ad")
    backed, mask = anndata.read_h5ad(tmp_path / "in.h5ad", backed="r"), np.arange(CELLS) % 4 > 0
    for given, loaded in ((backed[mask], adata[mask].copy()), (backed, adata)):
        small, expected = skim.pp.sketch(given, 25, subset=True), skim.pp.sketch(loaded, 25, subset=True)
        assert small.obs.equals(expected.obs) and not small.isbacked
        assert (csr(small.X if storage else small.layers["counts"]) != adata[small.obs_names].layers["counts"]).nnz == 0
    assert backed.obs["sketch"].sum() == 25
    assert len(skim.tl.project(backed[mask], skim.pp.sketch(backed[mask], 25, subset=True), "type", copy=True)) == 225


def test_after_read_lazy(tmp_path):
    pytest.importorskip("xarray")
    if not hasattr(anndata.experimental, "read_lazy"):
        pytest.skip("needs anndata 0.12")
    adata = make(COUNTS, obsm={"X_pca": PCS})
    adata.write_zarr(tmp_path / "in.zarr")
    lazy = anndata.experimental.read_lazy(tmp_path / "in.zarr")
    for data in (lazy, adata):
        small = skim.pp.sketch(data, 30, method="skim", subset=True)
        skim.tl.project(data, small, "type", key_added="guess", neighbours=3)
    assert (small.X != adata[small.obs_names].X).nnz == 0
    assert lazy.obs["guess"].tolist() == adata.obs["guess"].tolist()
    fresh = anndata.experimental.read_lazy(tmp_path / "in.zarr")
    skim.tl.project(fresh, small, "type", key_added="guess", neighbours=3)
    assert fresh.obs["guess"].tolist() == adata.obs["guess"].tolist()
