"""Times the whole of `skim sketch` on a CSV file against `pandas.read_csv` alone. The target is a ratio of 3."""

import argparse
import sys
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.baseline.simulate import simulate
from benchmarks.measure import Target, best_seconds, check, output_of


def write_input(path: Path, cells: int) -> None:
    pd.DataFrame(simulate(cells)[0]).rename(index="cell{}".format, columns=lambda axis: f"PC{axis + 1}").to_csv(path)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("skim", help="the command to time")
    parser.add_argument("--cells", type=int, default=216_611, help="how many cells to simulate")
    parser.add_argument("--csv", type=Path, help="time this file, writing it first if it does not exist")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=5, help="the best of so many runs counts")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        path = arguments.csv or scratch / "pcs.csv"
        if not path.exists():
            write_input(path, arguments.cells)
        command = [
            arguments.skim,
            "sketch",
            path,
            "--method=skim",
            "--fraction",
            "0.1",
            "--threads",
            str(arguments.threads),
        ]
        command += ["--quiet", "-o", scratch / "sketch.csv"]
        # In turns, so that a slow spell of the machine hits both.
        runs = [
            (best_seconds(lambda: output_of(*command)), best_seconds(lambda: pd.read_csv(path)))
            for _ in range(arguments.repeats)
        ]
        print(f"{path.name}: {path.stat().st_size / 1e6:.0f} MB")

    ours, theirs = (min(times) for times in zip(*runs, strict=True))
    print(f"skim sketch      {ours:.3f} s")
    print(f"pandas.read_csv  {theirs:.3f} s (pandas {pd.__version__})")
    return check([Target("times as fast", theirs / ours, least=3)])


if __name__ == "__main__":
    sys.exit(main())
