"""What the Python binding adds to the time of skim::sketch().

Usage: python -m benchmarks.python_speed BUILD/benchmarks/time_feature   (exits 1 if it adds over 5%)
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
import skim

from benchmarks.baseline.simulate import simulate
from benchmarks.measure import Target, best_seconds, check, time_feature

CELLS, PICKS, REPEATS = 216_611, 21_661, 5


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--rounds", type=int, default=9)
    arguments = parser.parse_args()

    pcs = simulate(CELLS)[0]
    shape = {"rows": CELLS, "columns": pcs.shape[1], "dtype": "float32", "order": "C", "size": PICKS}
    with tempfile.NamedTemporaryFile(suffix=".npy") as file:
        np.save(file.name, pcs)
        # In turn, so that a change in the machine's speed reaches both.
        rounds = [
            (
                time_feature(arguments.program, "skim", {}, input=file.name, repeats=REPEATS, seconds=60, **shape)[
                    "total"
                ],
                best_seconds(lambda: skim.sketch(pcs, PICKS, method="skim"), REPEATS),
            )
            for _ in range(arguments.rounds)
        ]
    cpp, python = np.median(rounds, axis=0)
    print(f"C++ {1000 * cpp:.1f} ms, Python {1000 * python:.1f} ms")
    return check([Target("times as long", python / cpp, most=1.05)])


if __name__ == "__main__":
    sys.exit(main())
