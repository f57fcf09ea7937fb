"""How often the verdict is wrong, on labelled sets, for sketches of many sizes by three methods.

Each FOLDER holds pca.csv.gz and labels.csv (cell,label). A sketch has lost a type if one of 20 or more cells has no
pick. Exits 1 if over a tenth of the sketches that lost one, or of those called enough, are both.
"""

import argparse
import itertools
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import skim

METHODS = ["refined", "uniform", "skim"]
SIZES = [20, 50, 100, 200, 500, 1000, 2000, 5000]
LEAST_CELLS, MOST_WRONG = 20, 0.1


def trials(folder: Path, seeds: int) -> Iterator[dict[str, object]]:
    pcs = pd.read_csv(folder / "pca.csv.gz", index_col=0).to_numpy(np.float32)
    labels = pd.read_csv(folder / "labels.csv")["label"]
    types = set(labels.value_counts().loc[lambda cells: cells >= LEAST_CELLS].index)

    def trial(kind: str, method: str, rows: np.ndarray) -> dict[str, object]:
        verdict = skim.evaluate(pcs, rows, transport_cells=1).verdict
        lost = bool(types - set(labels.iloc[rows]))
        case = {"set": folder.name, "kind": kind, "method": method, "size": len(rows)}
        return case | {"lost": lost, "enough": verdict.enough, "suggested": verdict.suggested_size}

    suggested: set[Any] = set()
    for method, size, seed in itertools.product(METHODS, [*SIZES, None], range(seeds)):
        cells = size or int(np.clip(round(len(pcs) / 10), 500, 5000))
        if cells < len(pcs):
            rows = skim.sketch(pcs, cells, method=method, seed=seed + (size or 0)).indices
            yield (row := trial("sizes" if size else "default", method, rows))
            if not row["enough"]:
                suggested.add(row["suggested"])
    for size in suggested:
        yield trial("suggested", "refined", skim.sketch(pcs, size, method="refined").indices)


def share(cases: pd.Series) -> str:
    return f"{cases.sum()} of {len(cases)} ({cases.mean():.1%})" if len(cases) else "none"


def errors(table: pd.DataFrame) -> pd.Series:
    return pd.Series(
        {
            "lost a type, of those enough": share(table.lost[table.enough]),
            "enough, of those that lost one": share(table.enough[table.lost]),
            "not enough, of those that lost none": share(~table.enough[~table.lost]),
        }
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", metavar="FOLDER", nargs="+", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--table", type=Path, help="also write every sketch's result to this CSV file")
    arguments = parser.parse_args()
    table = pd.DataFrame([row for folder in arguments.folders for row in trials(folder, arguments.seeds)])
    if arguments.table:
        table.to_csv(arguments.table, index=False)
    sizes = table[table.kind == "sizes"]
    for key in ("set", "method", "size"):
        print(pd.DataFrame({name: errors(part) for name, part in sizes.groupby(key)}).T.to_string(), end="\n\n")
    print(errors(sizes).to_string(), end="\n\n")
    for (kind, method), part in table[table.kind != "sizes"].groupby(["kind", "method"]):
        print(f"{method} at the {kind} size: enough {share(part.enough)}, lost a type {share(part.lost)}")
    return int(max(sizes.lost[sizes.enough].mean(), sizes.enough[sizes.lost].mean()) > MOST_WRONG)


if __name__ == "__main__":
    sys.exit(main())
