"""Each method, projection, evaluation and the report, on an embedding."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import fpsample
import geosketch
import numpy as np
import ot
import scsampler
import skim
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier

from benchmarks.baseline import torch_faiss
from benchmarks.wide.bench import SLOW, Bench, Figures
from benchmarks.wide.cases import CASES, Case, Inputs, inputs_of

ANALYSES = ("project", "evaluate", "report")
FEATURES = (*skim.METHODS, *ANALYSES)
#: What each method's peer does to one group of cells.
SKETCHERS: dict[str, Callable[[Any, int], object]] = {
    "geosketch": geosketch.gs,
    "treehopper": geosketch.gs,
    "hopper": fpsample.fps_sampling,
    "scsampler": lambda cells, size: scsampler.scsampler(cells, n_obs=size),
}
#: The most cells x picks whose distances POT is given.
POT_PAIRS = 50_000_000


def ours(feature: str, case: Case, inputs: Inputs) -> Callable[[], object]:
    cells, types = np.load(inputs.matrix), np.load(inputs.types)
    if feature not in ANALYSES:
        by = np.load(inputs.groups) if case.groups else None
        return partial(skim.sketch, cells, case.size, method=feature, by=by)
    picks = skim.sketch(cells, case.size, method="skim")
    if feature == "project":
        return partial(skim.project, cells, picks, types[picks.indices])
    evaluate = partial(skim.evaluate, cells, picks, labels=types)
    return evaluate if feature == "evaluate" else evaluate().report


def pot(cells: Any, picks: skim.Sketch) -> None:
    """The same three transports."""
    to_sketch = cdist(cells, cells[picks.indices])
    to_uniform = cdist(cells, np.random.default_rng(0).choice(cells, len(picks), replace=False))
    equal = ot.unif(len(picks))
    for distances, mass in ((to_sketch, picks.weights / len(cells)), (to_sketch, equal), (to_uniform, equal)):
        ot.emd2(ot.unif(len(cells)), mass, distances, numItermax=10**9)


def by_group(sketch: Callable[[Any, int], object], cells: Any, groups: Any, size: int) -> None:
    for rows in np.split(np.argsort(groups, kind="stable"), np.bincount(groups).cumsum()[:-1]):
        sketch(cells[rows], size)


def peer(feature: str, case: Case, inputs: Inputs) -> Callable[[], object]:
    cells = np.load(inputs.matrix)
    if feature in ("skim", "refined"):  # It has no groups, and takes only rows of floats.
        torch_faiss.sketch(np.ascontiguousarray(cells[:500], dtype=np.float32), 100)  # Loads its code.
        return lambda: torch_faiss.sketch(np.ascontiguousarray(cells, dtype=np.float32), case.size)
    if feature in SKETCHERS:
        sketch = SKETCHERS[feature]
        if case.groups:
            return partial(by_group, sketch, cells, np.load(inputs.groups), case.size // case.groups)
        return partial(sketch, cells, case.size)
    picks = skim.sketch(cells, case.size, method="skim")
    if feature == "evaluate":
        return partial(pot, cells, picks)
    labels = np.load(inputs.types)[picks.indices]
    return lambda: KNeighborsClassifier(7, n_jobs=case.threads).fit(cells[picks.indices], labels).predict(cells)


def limit(bench: Bench, feature: str, case: Case) -> float | None:
    """Where there is no peer: the time to read the cells once or to do the plain arithmetic, whichever is longer."""
    in_group = case.cells / max(case.groups, 1)
    kept = min(in_group, max(case.size, min(max(in_group / 5, 80_000), 100_000)))
    products = {
        "uniform": 0,
        "report": 0,
        # Doubles, which count twice: half a Gram matrix, and 50 components.
        "leverage": 2 * case.cells * case.columns * (case.columns / 2 + min(case.columns, 50)),
        # One trial of one radius.
        "sphetcher": max(case.groups, 1) * kept**2 * case.columns * (kept > case.size / max(case.groups, 1)),
    }
    if case.cells * case.size > POT_PAIRS:
        products["evaluate"] = 2 * case.cells * case.size * case.columns  # Each cell with each pick of two sketches.
    if feature not in products:
        return None
    rates = bench.limits(case)
    columns = 2 if feature == "report" else case.columns
    size = case.cells * columns * np.dtype(case.dtype).itemsize
    return float(max(products[feature] / rates["products"], size / rates["bytes"]))


def command_words(bench: Bench, feature: str, case: Case, inputs: Inputs) -> list[object]:
    if feature not in ANALYSES:
        groups = ["--meta", inputs.meta, "--by", "group"] if case.groups else []
        return ["sketch", inputs.matrix, "-n", case.size, "--method", feature, *groups]
    sketch = bench.folder / "sketch.csv"
    bench.run_command(case, "sketch", inputs.matrix, "-n", case.size, "--method=skim", "-o", sketch)
    given = [inputs.matrix, "--sketch", sketch, "--meta", inputs.meta, "--label", "type"]
    return ["evaluate", *given, "--report", bench.folder / "report.html"] if feature == "report" else [feature, *given]


def cpp_settings(case: Case, inputs: Inputs) -> dict[str, object]:
    shape = {"rows": case.cells, "columns": case.columns, "dtype": case.dtype, "order": case.order, "size": case.size}
    return {
        "input": inputs.matrix,
        "types": inputs.types,
        **shape,
        **({"groups": inputs.groups} if case.groups else {}),
    }


def measure(bench: Bench, feature: str, case: Case) -> Figures:
    if feature in ANALYSES and case.groups or feature == "report" and case.fraction != CASES[0].fraction:
        return Figures()
    if feature == "report":  # A small sketch, as the page must wait for its evaluation.
        case = replace(case, fraction=200 / case.cells)
    inputs = inputs_of(case, bench.folder)
    figures = Figures(bench.cpp(feature, case, **cpp_settings(case, inputs))["total"])
    if figures.ours < SLOW or case == CASES[0]:
        figures.command = bench.command(case, *command_words(bench, feature, case, inputs))
        figures.python = bench.python(partial(ours, feature, case, inputs), case)
    figures.limit = limit(bench, feature, case)
    if figures.limit is None:
        bench.add_peer(figures, partial(peer, feature, case, inputs), case, to_the_end=feature in ("skim", "refined"))
    return figures
