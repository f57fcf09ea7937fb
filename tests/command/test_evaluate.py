"""skim evaluate, against SciPy's distances and POT's exact transport."""

import json
from pathlib import Path

import numpy as np
import ot
import pandas as pd
import pytest
from scipy.spatial.distance import cdist


def exact_wasserstein(distances, weights):
    cells = len(distances)
    return ot.emd2(np.full(cells, 1 / cells), weights / weights.sum(), distances, numItermax=10**8)


def save_sketch(rows, weights):
    pd.DataFrame({"index": rows, "cell": rows, "weight": weights}).to_csv("sketch.csv", index=False)


def evaluate(skim, *arguments):
    return json.loads(skim("evaluate", *arguments).stdout)


def clustered(rng, cells, columns):
    centres = rng.normal(0, 4, (6, columns))
    return centres[rng.choice(6, cells, p=[0.6, 0.25, 0.1, 0.03, 0.015, 0.005])] + rng.normal(size=(cells, columns))


def check_against_exact(found, values, rows, weights, q):
    distances = cdist(values, values[rows])
    nearest = np.sort(distances.min(axis=1))
    assert found["hausdorff"] == pytest.approx(nearest[-1], rel=1e-5)
    assert found["robust_hausdorff"] == pytest.approx(nearest[int(np.ceil((1 - q) * len(values))) - 1], rel=1e-5)
    assert found["mean_distance"] == pytest.approx(nearest.mean(), rel=1e-5)
    assert found["wasserstein_weighted"] == pytest.approx(exact_wasserstein(distances, weights), rel=0.002)
    assert found["wasserstein_unweighted"] == pytest.approx(exact_wasserstein(distances, np.ones(len(rows))), rel=0.002)


@pytest.mark.parametrize(("columns", "size"), [(2, 60), (10, 5), (30, 100), (10, 700)])
def test_distances_are_the_exact_ones(skim, columns, size):
    rng = np.random.default_rng(size)
    values = clustered(rng, 800, columns)
    np.save("pcs.npy", values)
    rows, weights = np.sort(rng.choice(800, size, replace=False)), rng.lognormal(size=size)
    save_sketch(rows, weights)
    found = evaluate(skim, "pcs.npy", "--sketch", "sketch.csv", "--robust-q", 0.01)
    assert (found["cells"], found["columns"], found["picks"], found["robust_q"]) == (800, columns, size, 0.01)
    assert "on all cells" in found["wasserstein_estimator"]
    check_against_exact(found["sketch"], values, rows, weights, 0.01)


def test_the_verdict_names_the_type_whose_picks_were_taken_out(skim, shared):
    path, meta = shared / "data/hao_pbmc/pca.csv.gz", shared / "data/hao_pbmc/labels.csv"
    skim("sketch", path, "-n", 1000, "--method", "refined", "-o", "sketch.csv")
    verdict = evaluate(skim, path, "--sketch", "sketch.csv")["verdict"]
    assert (verdict["enough"], verdict["poorly_covered"]) == (True, [])

    picks, labels = pd.read_csv("sketch.csv"), pd.read_csv(meta)
    picks = picks[labels.label[picks["index"]].to_numpy() != "pDC"]
    picks.to_csv("sketch.csv", index=False)
    call = [path, "--sketch", "sketch.csv", "--meta", meta, "--label", "label", "--report", "page.html"]
    verdict = evaluate(skim, *call)["verdict"]
    (group,) = verdict["poorly_covered"]
    assert (verdict["enough"], group["label"]) == (False, "pDC")
    assert group["cells"] == pytest.approx(36, abs=5)
    assert labels.loc[group["index"], ["cell", "label"]].tolist() == [group["cell"], "pDC"]
    values = pd.read_csv(path, index_col=0).to_numpy()
    nearest = cdist(values[labels.label == "pDC"], values[picks["index"]]).min(axis=1)
    assert group["distance"] == pytest.approx(nearest.mean(), rel=0.2)
    assert f">{group['cell']}<" in Path("page.html").read_text()


@pytest.mark.parametrize("name", ["pbmc3k", "zeisel"])
def test_distances_are_the_exact_ones_on_real_data(skim, shared, name):
    path = shared / "data" / name / "pca.csv.gz"
    skim("sketch", path, "--fraction", 0.05, "-o", "sketch.csv")
    picks, values = pd.read_csv("sketch.csv"), pd.read_csv(path, index_col=0).to_numpy()
    found = evaluate(skim, path, "--sketch", "sketch.csv")
    check_against_exact(found["sketch"], values, picks["index"].to_numpy(), picks["weight"].to_numpy(), 1e-4)


def test_a_sample_ranks_sketches_as_the_exact_distance_does(skim):
    rng = np.random.default_rng(0)
    values = clustered(rng, 3000, 20)
    np.save("pcs.npy", values)
    rows = np.sort(rng.choice(3000, 60, replace=False))
    distances = cdist(values, values[rows])
    fitting = np.bincount(distances.argmin(axis=1))
    found, exact = [], []
    for blend in (0, 0.1, 0.3, 1):
        weights = (1 - blend) * fitting + blend * 50
        save_sketch(rows, weights)
        result = evaluate(skim, "pcs.npy", "--sketch", "sketch.csv", "--transport-cells", 360)
        assert "sample of about 360 cells" in result["wasserstein_estimator"]
        found.append(result["sketch"]["wasserstein_weighted"])
        exact.append(exact_wasserstein(distances, weights))
    assert found[0] == pytest.approx(exact[0], rel=1e-6)
    assert found == pytest.approx(exact, rel=0.01)
    assert np.all(np.diff(found) > 0) and np.all(np.diff(exact) > 0)


def test_types_and_groups_are_counted(skim, pcs, pcs_csv):
    meta = pd.DataFrame(
        {"type": ["T"] * 40 + ["B"] * 15 + ["rare"] * 2 + [""] * 3, "donor": ["a", "b"] * 30}, pcs.index
    )
    meta.sample(frac=1, random_state=0).to_csv("meta.csv")
    (skim.folder / "names.txt").write_text("c44\nc0\nc2\nc40\nc42\nc1\n")
    found = evaluate(skim, pcs_csv, "--sketch", "names.txt", "--meta", "meta.csv", "--label", "type", "--by", "donor")
    counts = found["types"]["counts"]
    assert [(row["name"], row["cells"]) for row in counts] == [("T", 40), ("B", 15), (None, 3), ("rare", 2)]
    assert counts[1]["sketch"] == pytest.approx({"picks": 3, "enrichment": 2, "weight": 30})
    assert sum(row["uniform"]["picks"] for row in counts) == 6
    assert found["types"]["lost"]["sketch"] == ["rare"]
    assert [row["sketch"]["picks"] for row in found["groups"]["counts"]] == [5, 1]
    assert found["sketch"]["wasserstein_weighted"] == found["sketch"]["wasserstein_unweighted"]


def test_labels_stay_as_they_are_in_json(skim, pcs, pcs_csv):
    labels = ['a "b"\\', "naïve"]
    pd.DataFrame({"type": labels * 30}, pcs.index).to_csv("meta.csv")
    (skim.folder / "names.txt").write_text("c0\nc1\n")
    found = evaluate(skim, pcs_csv, "--sketch", "names.txt", "--meta", "meta.csv", "--label", "type")
    assert sorted(row["name"] for row in found["types"]["counts"]) == labels


def test_the_seed_alone_decides_the_uniform_sketch(skim, pcs_csv):
    skim("sketch", pcs_csv, "-n", 10, "-o", "sketch.csv")
    first, again, other = (
        evaluate(skim, pcs_csv, "--sketch", "sketch.csv", "--seed", seed, "--threads", threads)
        for seed, threads in [(1, 1), (1, 3), (2, 1)]
    )
    assert first == again
    assert first["uniform"]["mean_distance"] != other["uniform"]["mean_distance"]


def test_wrong_calls_and_inputs_are_named(skim, pcs_csv):
    (skim.folder / "names.txt").write_text("c0\nstranger\n")
    assert "--sketch" in skim.error("evaluate", pcs_csv, status=2)
    call = ("evaluate", pcs_csv, "--sketch", "names.txt")
    assert "stranger" in skim.error(*call)
    assert "names.txt" in skim.error(*call, "-o", "names.txt")
    assert "from 0 to 1" in skim.error(*call, "--robust-q", 2, status=2)
    assert "--label" in skim.error(*call, "--meta", "meta.csv", status=2)
    assert "--report" in skim.error(*call, "--umap", "umap.csv", status=2)


def test_counts_are_evaluated_in_their_pcs(skim):
    rng = np.random.default_rng(0)
    np.save("counts.npy", rng.poisson(rng.gamma(1, 2, (3, 80))[rng.integers(3, size=200)]))
    save_sketch(np.arange(20), np.ones(20))
    counts = ("counts.npy", "--counts", "--components", 5)
    pcs = skim.table("pca", *counts).drop(columns="cell").to_numpy()
    found = evaluate(skim, *counts, "--sketch", "sketch.csv")
    assert found["sketch"]["hausdorff"] == pytest.approx(cdist(pcs, pcs[:20]).min(axis=1).max(), rel=1e-4)
