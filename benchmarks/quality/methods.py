"""Every way to sketch that is compared: skim's methods, and three original packages."""

import contextlib
import io
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import anndata
import geosketch
import numpy as np
import pandas as pd
import scsampler
import scvalue
import skim


class Sketch(NamedTuple):
    indices: np.ndarray
    weights: np.ndarray


Sketcher = Callable[[np.ndarray, np.ndarray, int, int], Sketch]


@dataclass(frozen=True)
class Method:
    name: str
    sketch: Sketcher  #: Takes PCs, labels, a size and a seed.
    slow: bool = False  #: Runs with fewer seeds.


def _equal_weights(indices: Any) -> Sketch:
    distinct = np.unique(np.asarray(indices, dtype=np.int64))
    return Sketch(distinct, np.ones(len(distinct)))


def _ours(pcs: np.ndarray, _labels: np.ndarray, size: int, seed: int, **options: Any) -> Sketch:
    result = skim.sketch(pcs, size, seed=seed, threads=1, **options)
    return Sketch(result.indices, result.weights)


def _refined_by_label(pcs: np.ndarray, labels: np.ndarray, size: int, seed: int, **options: Any) -> Sketch:
    return _ours(pcs, labels, size, seed, method="refined", by=labels, **options)


def _geosketch(pcs: np.ndarray, _labels: np.ndarray, size: int, seed: int) -> Sketch:
    return _equal_weights(geosketch.gs(pcs, size, seed=seed))


def _scsampler(pcs: np.ndarray, _labels: np.ndarray, size: int, seed: int) -> Sketch:
    # The package raises distances to the power of -4 times the columns, which stays finite only if they are near 1.
    scaled = pcs / np.sqrt(pcs.var(axis=0).sum())
    return _equal_weights(scsampler.scsampler(scaled, n_obs=size, random_state=seed))


class _ScValue(scvalue.SCValue):
    """The original, on one thread. It keeps its last forest's values, which are the same for any sketch size."""

    _last: tuple[Any, pd.DataFrame] | None = None

    def train_rf(self) -> pd.DataFrame:
        key = (self.seed, self.adata.obsm["X_pca"].tobytes())
        if _ScValue._last is None or _ScValue._last[0] != key:
            self.rf_model.n_jobs = 1
            _ScValue._last = key, super().train_rf()
        return _ScValue._last[1]


def _scvalue(pcs: np.ndarray, labels: np.ndarray, size: int, seed: int) -> Sketch:
    obs = pd.DataFrame({"cell_type": labels}, index=np.arange(len(pcs)).astype(str))
    with contextlib.redirect_stdout(io.StringIO()):
        picked = _ScValue(anndata.AnnData(obs=obs, obsm={"X_pca": pcs}), size, seed=seed).value()
    return _equal_weights(picked.obs_names.astype(int))


def variant(name: str, **options: Any) -> Method:
    """SKIM or another of our methods, with the keywords of `skim.sketch()`."""
    return Method(name, partial(_ours, **{"method": "skim", **options}))


OURS = [
    variant(name, method=name)
    for name in (
        "refined",
        "skim",
        "uniform",
        "leverage",
        "geosketch",
        "hopper",
        "treehopper",
        "scsampler",
        "sphetcher",
    )
]
ORIGINALS = [
    Method("geosketch (original)", _geosketch, slow=True),
    Method("scsampler (original)", _scsampler, slow=True),
]
WITH_LABELS = [
    Method("refined by label", _refined_by_label),
    Method("refined by label, equal", partial(_refined_by_label, shares="equal")),
    Method("scvalue (original)", _scvalue, slow=True),
]
METHODS = OURS + ORIGINALS + WITH_LABELS
ALL_CELLS = Method("all cells", lambda pcs, *_: _equal_weights(np.arange(len(pcs))), slow=True)
