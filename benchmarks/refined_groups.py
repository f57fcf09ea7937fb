"""What the refined method loses, in macro-F1 on the simulated labels, by working in coarse groups.

Usage: python -m benchmarks.refined_groups BUILD/bin/skim   (exits 1 if it loses more than 0.02)
"""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.baseline.quality import score
from benchmarks.baseline.simulate import simulate

CELLS, FRACTION, SEEDS, MOST_LOST = 216_611, 0.1, 2, 0.02


def refined(command: str, options: list[str], pcs: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    with tempfile.TemporaryDirectory() as folder:
        np.save(file := Path(folder, "pcs.npy"), pcs)
        call = [command, "sketch", str(file), "-q", "--method=refined", f"-n{size}", f"--seed={rng.integers(2**31)}"]
        table = subprocess.run([*call, *options], check=True, capture_output=True, text=True).stdout
    return np.array([int(line.split(",")[0]) for line in table.splitlines()[1:]])


def main() -> int:
    pcs, labels = simulate(CELLS)
    grouped, together = (
        score(pcs, labels, partial(refined, sys.argv[1], options), FRACTION, SEEDS)[1]
        for options in ([], [f"--group-picks={CELLS}"])
    )
    print(f"macro-F1 {grouped:.4f} in coarse groups, {together:.4f} with all cells together")
    return 0 if together - grouped <= MOST_LOST else 1


if __name__ == "__main__":
    sys.exit(main())
