"""The inputs: one usual case, and others that each differ from it in one way."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.baseline.simulate import simulate


@dataclass(frozen=True)
class Case:
    name: str
    cells: int = 200_000
    columns: int = 50
    fraction: float = 0.02
    dtype: str = "float32"
    order: str = "C"
    by_type: bool = False  #: Whether the rows are sorted.
    threads: int = 2
    simd: str = ""
    groups: int = 0

    @property
    def size(self) -> int:
        return round(self.fraction * self.cells)

    @property
    def environment(self) -> dict[str, str]:
        return {"OMP_NUM_THREADS": str(self.threads), "SKIM_SIMD": self.simd}


CASES = [
    Case("Usual"),
    Case("3,000 cells", cells=3_000),
    Case("2,000,000 cells", cells=2_000_000),
    Case("8 columns", columns=8),
    Case("512 columns", columns=512),
    Case("0.1%", fraction=0.001),
    Case("50%", fraction=0.5),
    Case("Double", dtype="float64"),
    Case("By column", order="F"),
    Case("Double, by column", dtype="float64", order="F"),
    Case("Sorted", by_type=True),
    Case("1 thread", threads=1),
    Case("AVX2", simd="avx2"),
    Case("2 groups", groups=2),
    Case("2,000 groups", groups=2_000),
]


@dataclass(frozen=True)
class Inputs:
    """A case's files."""

    matrix: Path
    types: Path
    groups: Path
    meta: Path  #: The types and groups as a table.


def inputs_of(case: Case, folder: Path) -> Inputs:
    """Writes them unless they are there."""
    labels = f"{case.cells}x{case.columns}{'-sorted' * case.by_type}"
    inputs = Inputs(
        folder / f"{labels}-{case.dtype}-{case.order}.npy",
        folder / f"{labels}-types.npy",
        folder / f"{labels}-{case.groups}-groups.npy",
        folder / f"{labels}-{case.groups}-meta.csv",
    )
    if not (inputs.matrix.exists() and inputs.meta.exists()):
        pcs, types = simulate(case.cells, seed=1, width=case.columns)
        rows = np.argsort(types, kind="stable") if case.by_type else slice(None)
        groups = np.random.default_rng(0).integers(max(case.groups, 1), size=case.cells)
        np.save(inputs.types, types[rows].astype(np.int32))
        np.save(inputs.groups, groups.astype(np.int32))
        np.savetxt(inputs.meta, np.c_[types[rows], groups], fmt="t%d,g%d", header="type,group", comments="")
        pcs = pcs[rows].astype(case.dtype)
        np.save(inputs.matrix, np.asfortranarray(pcs) if case.order == "F" else pcs)
    return inputs
