"""Which cells the filter takes, with its guard and without: doublets, or a rare type?"""

from functools import partial

import numpy as np
import scanpy as sc
import skim
from scipy.stats import rankdata

from .bench import Bench, Scores, each_seed
from .data import DataSet
from .methods import ALL_CELLS

FRACTION = 0.1
FILTERS = {"skim": True, "plain filter 0.005": False}


def doublet_percentiles(data: DataSet) -> np.ndarray:
    """Each cell's place among the set's Scrublet scores, from 0 to 100."""
    adata = sc.AnnData(data.counts.copy())
    sc.pp.scrublet(adata, threshold=0.25, use_approx_neighbors=False, verbose=False)
    return 100 * rankdata(adata.obs["doublet_score"]) / adata.n_obs


def score(bench: Bench, data: DataSet, guard: bool, seed: int) -> Scores:
    result = skim.sketch(
        data.pcs, round(FRACTION * len(data.pcs)), method="skim", seed=seed, threads=1, filter_guard=guard
    )
    filtered = np.asarray(result.filtered, bool)
    scores = {"cells filtered": filtered.sum()}
    if data.has_counts:
        percentiles = bench.array(ALL_CELLS, f"{data.name}-scrublet", partial(doublet_percentiles, data))
        scores["Scrublet percentile"] = percentiles[filtered].mean()
    if "doublet" in data.table:
        scores["doublets filtered"] = data.table["doublet"][filtered].sum()
    for kind, name in enumerate(data.types):
        scores[f"share filtered: {name}"] = filtered[data.labels == kind].mean()
        scores[f"picks: {name}"] = np.sum(data.labels[result.indices] == kind)
    return scores


def run(bench: Bench, sets: list[DataSet]) -> None:
    for seed in each_seed("filtering", bench.seeds):
        for data in sets:
            for name, guard in FILTERS.items():
                if not bench.has("filtering", name, key := (data.name, FRACTION, seed)):
                    bench.record("filtering", name, key, score(bench, data, guard, seed))
