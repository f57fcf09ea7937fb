"""`skim evaluate` beside POT's exact solver: error and time, then time and memory on a million cells.

Exits 1 if a target is missed.
"""

import argparse
import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import ot
from scipy.spatial.distance import cdist

from benchmarks.baseline.simulate import simulate
from benchmarks.measure import Run, Target, check, run


class Trial:
    """Simulated cells and their SKIM sketch, in a folder."""

    def __init__(self, skim: str, folder: Path, cells: int, picks: int) -> None:
        self.skim, self.folder = skim, folder
        self.pcs, self.types = simulate(cells)
        np.save(folder / "pcs.npy", self.pcs)
        self.run("sketch", "--method=skim", "-n", picks, "-o", folder / "sketch.csv")

    def run(self, subcommand: str, *options: object) -> Run:
        return run(self.skim, subcommand, self.folder / "pcs.npy", "--threads", 2, "--quiet", *options)

    def evaluate(self, *options: object) -> tuple[dict[str, float], float, float]:
        result = self.folder / "result.json"
        seconds, peak, _ = self.run("evaluate", "--sketch", self.folder / "sketch.csv", "-o", result, *options)
        return json.loads(result.read_text())["sketch"], seconds, peak

    def exact(self) -> tuple[dict[str, float], float]:
        """POT's two Wasserstein distances to the sketch, and its seconds."""
        rows, weights = np.loadtxt(self.folder / "sketch.csv", delimiter=",", skiprows=1, usecols=(0, 2), unpack=True)
        start = time.perf_counter()
        distances = cdist(self.pcs, self.pcs[rows.astype(int)])
        found = {
            name: float(ot.emd2(ot.unif(len(self.pcs)), mass / mass.sum(), distances, numItermax=10**9))
            for name, mass in [("wasserstein_weighted", weights), ("wasserstein_unweighted", np.ones_like(weights))]
        }
        return found, time.perf_counter() - start


def against_pot(trial: Trial, sample: int) -> list[Target]:
    exact, their_seconds = trial.exact()
    whole, seconds, _ = trial.evaluate()
    sampled, _, _ = trial.evaluate("--transport-cells", sample)
    print(f"POT {ot.__version__}, two of the three transports: {their_seconds:.2f} s")
    targets = [Target("seconds on 10,000 cells with 1,000 picks", seconds, most=1)]
    for name, value in exact.items():
        targets.append(Target(f"% from POT's {name}", 100 * abs(whole[name] / value - 1), most=0.2))
        targets.append(
            Target(f"% from POT's {name}, by a sample of 6 cells a pick", 100 * abs(sampled[name] / value - 1), most=1)
        )
    return targets


def at_scale(trial: Trial) -> list[Target]:
    meta, page = trial.folder / "meta.csv", trial.folder / "report.html"
    np.savetxt(meta, trial.types, fmt="type%d", header="type", comments="")
    _, seconds, peak = trial.evaluate("--meta", meta, "--label", "type", "--report", page)
    return [
        Target("seconds on a million cells with 20,000 picks", seconds, most=60),
        Target("MB at the peak, the input included", peak, most=500),
        Target("MB of report", page.stat().st_size / 1e6, most=5),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("skim", help="the command to time")
    parser.add_argument("--small", action="store_true", help="leave out the million cells")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        targets = against_pot(Trial(arguments.skim, Path(folder), 10_000, 1000), 6000)
        if not arguments.small:
            targets += at_scale(Trial(arguments.skim, Path(folder), 1_000_000, 20_000))
    return check(targets)


if __name__ == "__main__":
    sys.exit(main())
