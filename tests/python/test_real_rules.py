"""The rules about data on real counts, and on what people make of them."""

import anndata
import numpy as np
import pytest
import scipy.io
import scipy.sparse
import skim

csr = scipy.sparse.csr_matrix


def read(shared, name):
    counts = scipy.io.mmread(shared / "data" / name / "counts/matrix.mtx.gz").T.tocsr().astype("f4")
    return counts[:: max(1, counts.shape[0] // 1000)]


@pytest.fixture(scope="module", params=["ifnb", "pancreas_dev", "pbmc3k", "zheng_facs"])
def real(shared, request):
    return read(shared, request.param)


def logs(counts, total=1e4):
    return csr(counts.multiply(total / np.maximum(counts.sum(axis=1), 1e-9))).log1p()


def estimated(counts):
    counts = counts.copy()
    counts.data *= np.random.default_rng(0).uniform(0.8, 1, counts.nnz).astype("f4")
    return counts


def gene_sets(counts):
    commonest = np.argsort(-np.asarray(counts.sum(axis=0)).ravel())
    return {
        "variable": skim.pca(counts, genes=2000, components=1).model.genes,
        "common": commonest[:400],
        "panel": commonest[150:650],
    }


def taken_for_logs(matrix):
    return skim.pca(matrix, features=np.arange(5), components=1).model.normalised


def test_logarithms_are_known_in_any_set_of_genes(real):
    sets = gene_sets(real)
    for made in (logs(real), logs(real, 1e6) / np.log(2), real.log1p(), logs(estimated(real)), logs(real, 2000)):
        rounded = made.copy()
        rounded.data = rounded.data.round(2)
        assert taken_for_logs(made)
        for name, genes in sets.items():
            assert taken_for_logs(made[:, genes]) and taken_for_logs(rounded[:, genes]), name


def test_estimated_counts_and_merges_are_not(real):
    panel = real[:, gene_sets(real)["panel"]]
    for most in (30, 10):
        with pytest.raises(ValueError, match="no logarithms"):
            taken_for_logs(estimated(panel.minimum(most)))
        with pytest.raises(ValueError, match="holds counts, but"):
            taken_for_logs(scipy.sparse.vstack([panel[:500].minimum(most), logs(panel[500:])]))


def test_logarithms_show_which_way_they_lie(real):
    sets = gene_sets(real)
    for values in (logs(real)[:, sets["variable"]], logs(real)[:, sets["common"]], logs(real[:, sets["panel"]])):
        assert len(skim.sketch(values.toarray(), 5, method="uniform")) == 5
        with pytest.raises(ValueError, match="rows look like genes"):
            skim.sketch(values.T.toarray(), 5, method="uniform")


def test_two_species_show_less_but_their_logarithms_are_known(shared):
    """Each cell lacks the other species' genes. So in a set of genes, only the step from 1 to 2 counts tells."""
    counts = read(shared, "species_mix")
    assert taken_for_logs(logs(counts)) and taken_for_logs(logs(estimated(counts)))
    for name, genes in gene_sets(counts).items():
        assert taken_for_logs(logs(counts)[:, genes]), name


def test_real_peaks_are_refused(shared):
    with pytest.raises(ValueError, match="peaks"):
        skim.pp.sketch(anndata.read_h5ad(shared / "atlases/snare_cortex/atac.h5ad"), 10)
