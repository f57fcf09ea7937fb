"""What skim 0.1.0 wrote still serves. tests/fixtures/files/make.py made the files."""

import gzip
from pathlib import Path

import anndata
import pandas as pd
import pytest

FILES = Path(__file__).parents[1] / "fixtures/files"
SKETCHES = ["0.1.0_sketch.csv", "0.1.0_details.csv", "0.1.0_subset.h5ad", "0.1.0_marked.h5ad"]


@pytest.fixture
def cells(skim):
    for path in FILES.glob("0.1.0_*"):
        Path(path.name.removesuffix(".gz")).write_bytes(
            (gzip.decompress if path.suffix == ".gz" else bytes)(path.read_bytes())
        )
    table = pd.read_csv(FILES / "cells.csv", index_col=0)
    anndata.AnnData(obs=table[["type"]], obsm={"X_pca": table.iloc[:, :3].to_numpy()}).write_h5ad("cells.h5ad")
    return table


@pytest.mark.parametrize("sketch", SKETCHES)
@pytest.mark.parametrize("source", ["cells.h5ad", "0.1.0_marked.h5ad"])
def test_projection(skim, cells, source, sketch):
    done = skim("project", source, "--sketch", sketch, "--label", "type", "--neighbours", 1, "-o", "all.csv")
    assert "projected 12 sketch cells" in done.stderr
    assert list(pd.read_csv("all.csv").label) == list(cells.type)


@pytest.mark.parametrize("sketch", ["0.1.0_sketch.csv", "0.1.0_subset.h5ad", "0.1.0_marked.h5ad"])
def test_evaluation_has_the_same_picks_and_weights(skim, cells, sketch):
    pd.read_csv("0.1.0_sketch.csv")[["cell", "weight"]].to_csv("plain.csv", index=False)
    expected = skim("evaluate", "cells.h5ad", "--sketch", "plain.csv", "--label", "type").stdout
    assert "NK" in expected
    assert skim("evaluate", "cells.h5ad", "--sketch", sketch, "--label", "type").stdout == expected
