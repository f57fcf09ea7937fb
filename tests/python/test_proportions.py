"""What the manual offers as proportions, and as a sign of a missing type, on real sets."""

import numpy as np
import pandas as pd
import pytest
import skim
from sklearn.metrics import roc_auc_score


def load(folder):
    return pd.read_csv(folder / "pca.csv.gz", index_col=0).to_numpy("f4"), pd.read_csv(folder / "labels.csv")


@pytest.mark.parametrize("method", ["refined", "skim", "leverage"])
def test_weights_misplace_at_most_twice_what_a_uniform_draw_does(shared, method):
    pcs, table = load(shared / "data/hao_pbmc")
    types = pd.factorize(table["label"])[0]
    sizes = np.bincount(types)

    def error(method):
        sketches = (skim.sketch(pcs, 1000, method=method, seed=seed) for seed in range(5))
        return sum(abs(np.bincount(types[one.indices], one.weights, len(sizes)) - sizes).sum() for one in sketches)

    assert error(method) <= 2 * error("uniform")


def test_projected_labels_give_each_samples_composition(shared):
    pcs, table = load(shared / "atlases/lambrechts_lung")
    picks = skim.sketch(pcs, 2000)
    found = np.asarray(skim.project(pcs, picks, table["label"].to_numpy()[picks.indices]).labels)
    truth, counted = (pd.crosstab(table["sample"], labels) for labels in (table["label"], found))
    assert truth.sub(counted, fill_value=0).abs().to_numpy().sum() / 2 < 0.03 * len(pcs)


def test_distance_finds_a_type_without_a_pick_better_than_the_score_does(shared):
    pcs, table = load(shared / "atlases/lambrechts_lung")
    types = table["label"].to_numpy()
    areas = []
    for missing in table["label"].value_counts().index[-8:]:
        rows = skim.sketch(pcs, 500, exclude=types == missing).indices
        found = skim.project(pcs, rows, types[rows])
        areas.append([roc_auc_score(types == missing, sign) for sign in (found.distances, -found.scores)])
    by_distance, by_score = np.mean(areas, axis=0)
    assert by_distance > max(by_score, 0.86)
