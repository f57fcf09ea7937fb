"""The extension module, whose source is in python/src. It is private: its arguments are checked by its callers."""

import enum
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

_Array = NDArray[Any]
_Floats = NDArray[np.float32]
_Doubles = NDArray[np.float64]
_Rows = NDArray[np.int64]
_Codes = NDArray[np.int32]
_Options = Mapping[str, Any]
_Table = list[tuple[str, str, Any]]
_Listener = Callable[[str, int, int], object]
_Distances = tuple[float, float, float, float | None, float]

version: str
methods: dict[str, _Table]
pca_table: _Table
filter_table: _Table
leverage_table: _Table
project_table: _Table
evaluate_table: _Table
tile_rows: int
sketch_format: int
widest_embedding: int

def release_threads() -> None: ...

class Cells:
    rows: int
    cols: int

class Counts:
    rows: int
    cols: int

def cells_in_memory(array: _Array, /) -> Cells: ...
def cells_on_demand(rows: int, cols: int, read: Callable[[int, int], _Array], /) -> Cells: ...
def counts_in_memory(cols: int, offsets: _Array, genes: _Array, values: _Array, /) -> Counts: ...
def counts_on_demand(rows: int, cols: int, read: Callable[[int, int], Counts], /) -> Counts: ...
def counts_from_dense(cells: Cells, /) -> Counts: ...

class ValueKind(enum.Enum):
    counts = 0
    logs = 1
    linear = 2
    mixed = 3
    negative = 4

def kind_of(counts: Counts, /) -> ValueKind: ...
def settle_values(counts: Counts, normalised: bool | None, decided: Callable[[bool], object], /) -> Counts: ...
def find_matrix(key: str, paths: list[str], /) -> str: ...
def find_pcs(paths: list[str], /) -> str: ...
def choose_matrix(
    paths: list[str],
    kind: Callable[[str, bool], ValueKind],
    only_peaks: Callable[[], bool],
    embedding: str,
    counts: bool,
    layer: str,
    normalised: bool | None,
    /,
) -> tuple[str, bool, str]: ...
def types_of_features(names: list[str], columns: list[tuple[_Codes, list[str]]], wanted: str, /) -> list[str]: ...
def only_peaks(types: list[str], /) -> bool: ...
def heads_symbols(heading: str, /) -> bool: ...
def choose_features(count: int, types: list[str], wanted: str, /) -> tuple[_Rows, str]: ...
def column_view(counts: Counts, kept: _Rows, /) -> Counts: ...
def check_cells_in_rows(counts: Counts, /) -> None: ...
def check_embedding(cells: Cells, is_embedding: bool, cells_in_rows: bool, /) -> None: ...

class SketchOptions:
    def set_groups(
        self, labels: _Codes, equal: bool, cap: int, minimum: int, include: _Rows, exclude: _Rows, dropped: _Rows, /
    ) -> None: ...
    def settle_size(self, size: int | None, fraction: float | None, cells: int, filtered: bool, /) -> int: ...

class SketchResult:
    def take_arrays(self) -> dict[str, Any]: ...

def sketch_options(method: str, seed: int, options: _Options, on_counts: bool, members: bool, /) -> SketchOptions: ...
def default_method(options: _Options, on_one_machine: bool, /) -> str: ...
def sketch(
    matrix: Cells | Counts, size: int, options: SketchOptions, threads: int, listener: _Listener, /
) -> SketchResult: ...
def gs(
    cells: Cells, size: int, boxes: int, alpha: float, replace: bool, seed: int, listener: _Listener, /
) -> _Rows: ...

class LeverageOptions:
    def __init__(self, options: _Options, on_counts: bool, /) -> None: ...

def failing_cells(
    counts: Counts, options: _Options, normalised: bool, symbols: list[str], threads: int, listener: _Listener, /
) -> _Rows: ...
def pca(
    counts: Counts, dropped: _Rows, options: _Options, threads: int, listener: _Listener, /
) -> tuple[dict[str, Any], _Floats]: ...
def fit_sketch_pca(
    counts: Counts, rows: _Rows, options: _Options, threads: int, listener: _Listener, /
) -> dict[str, Any]: ...
def project_pca(model: object, counts: Counts, threads: int, listener: _Listener, /) -> _Floats: ...
def total_variance(model: object, counts: Counts, dropped: _Rows, threads: int, listener: _Listener, /) -> float: ...
def leverage_of_cells(
    cells: Cells, options: LeverageOptions, seed: int, threads: int, listener: _Listener, /
) -> _Doubles: ...
def leverage_of_counts(
    counts: Counts, options: LeverageOptions, groups: _Codes, seed: int, threads: int, listener: _Listener, /
) -> _Doubles: ...

class ProjectOptions:
    def __init__(self, options: _Options, /) -> None: ...

class Projector:
    def project(
        self, block: Cells, first_row: int, threads: int, listener: _Listener, /
    ) -> tuple[list[tuple[list[str], _Codes, _Doubles]], _Doubles, _Doubles, _Floats]: ...

def make_projector(
    sketch: Cells,
    rows: _Rows,
    labels: list[list[str]],
    values: _Doubles,
    umap: _Doubles,
    members: _Codes,
    dropped: _Rows,
    options: ProjectOptions,
    threads: int,
    listener: _Listener,
    /,
) -> Projector: ...
def copy_rows(cells: Cells, rows: _Rows, threads: int, listener: _Listener, /) -> _Doubles: ...

_Slots = dict[str, Any]

class Provenance:
    def __init__(
        self,
        key: str,
        inputs: list[str],
        use_rep: str,
        layer: str,
        n_pcs: int,
        method: str,
        seed: int,
        genes: list[str],
        /,
    ) -> None: ...

def members_among(members: _Codes, rows: _Rows, /) -> _Codes: ...
def record_slots(sketch: object, cells: int, provenance: Provenance, /) -> _Slots: ...
def subset_slots(
    sketch: object, cells: Cells, provenance: Provenance, has_pcs: bool, threads: int, listener: _Listener, /
) -> _Slots: ...
def metacell_slots(
    sketch: object, cells: Cells, provenance: Provenance, sources: object, threads: int, listener: _Listener, /
) -> _Slots: ...
def aggregate(
    by: object, dropped: _Rows, sources: object, threads: int, listener: _Listener, /
) -> tuple[list[str], _Slots]: ...
def neighbour_slots(
    cells: Cells, rows: _Rows, members: _Codes, use_rep: str, key: str, seed: int, threads: int, listener: _Listener, /
) -> _Slots: ...

class Evaluation:
    sketch: _Distances
    uniform: _Distances
    robust_q: float
    estimator: str
    def verdict(self, labels: _Codes, /) -> tuple[bool, list[tuple[int, int, float, float, int]], int, int, int]: ...
    def composition(self, labels: _Codes, /) -> list[tuple[Any, ...]]: ...
    def report(self, cells: Cells, labels: list[tuple[str, _Codes, list[str]]], parts: _Options, /) -> str: ...

def evaluate(
    cells: Cells,
    rows: _Rows,
    weights: _Doubles,
    dropped: _Rows,
    seed: int,
    options: _Options,
    threads: int,
    listener: _Listener,
    /,
) -> Evaluation: ...
def remote_cells(rows: int, cols: int, scheduler: object, /) -> Cells: ...
def run_block(message: bytes, block: Cells, first_row: int, rows: _Rows | None, /) -> bytes: ...
def keep_block(message: bytes, block: Cells, first_row: int, /) -> _Floats: ...
