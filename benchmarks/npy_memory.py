"""The memory that the command needs for 1% of an npy file of 10,000,000 x 50 (2 GB). Exits 1 above 1.2 GB."""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.baseline.simulate import simulate
from benchmarks.measure import Target, check, run


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("skim", help="the command")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        pcs = Path(folder, "pcs.npy")
        np.save(pcs, simulate(10_000_000)[0])
        seconds, peak, _ = run(
            arguments.skim, "sketch", pcs, "--method=skim", "--fraction", 0.01, "--threads", 2, "--quiet"
        )
    return check([Target(f"MB at the peak, in {seconds:.1f} s", peak, most=1200)])


if __name__ == "__main__":
    sys.exit(main())
