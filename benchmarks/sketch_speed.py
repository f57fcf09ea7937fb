"""skim::sketch() beside SKIM on PyTorch and FAISS: speed, memory, growth and the k-means objective.

The refined method is timed in the same run. So are the share of peak arithmetic, and the share that is serial.

Usage: python -m benchmarks.sketch_speed BUILD/benchmarks/time_feature   (exits 1 if a target is missed)
"""

import argparse
import sys
import tempfile
from pathlib import Path

import faiss
import numpy as np

from benchmarks.baseline.simulate import simulate
from benchmarks.measure import Target, check, output_of, time_feature

CELLS, COLUMNS, FRACTION, REPEATS, CLUSTERS, EPOCHS, SERVER = 216_611, 50, 0.1, 5, 100, 15, 48
BASELINE = Path(__file__).parent / "baseline" / "torch_faiss.py"
#: For each cell: half a Gram matrix and, for each epoch, a triangular factor and the squares of its result.
PRODUCTS = (COLUMNS + 1) * (COLUMNS + 2) // 2 + EPOCHS * (COLUMNS * (COLUMNS + 1) // 2 + COLUMNS)


def objective(points: np.ndarray, cluster: np.ndarray) -> float:
    """The sum of squared distances from each point to its cluster's mean."""
    members = (points[cluster == number].astype(np.float64) for number in np.unique(cluster))
    return float(sum(group.var(axis=0).sum() * len(group) for group in members))


def objective_ratio(feedback: np.ndarray, cluster: np.ndarray) -> float:
    """Ours over the median of stock FAISS on the same points."""
    points = np.ascontiguousarray(feedback[cluster >= 0])
    stock = []
    for seed in range(REPEATS):
        kmeans = faiss.Kmeans(points.shape[1], CLUSTERS, seed=seed)
        kmeans.train(points)
        stock.append(objective(points, kmeans.assign(points)[1]))
    return objective(points, cluster[cluster >= 0]) / float(np.median(stock))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()

    threads = {"OMP_NUM_THREADS": str(arguments.threads)}
    sizes = (CELLS, 10 * CELLS)

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def timed(method: str, cells: int, **more: object) -> dict[str, float]:
            shape = {"rows": cells, "columns": COLUMNS, "dtype": "float32", "order": "C"}
            more |= {"input": folder / f"{cells}.npy", "size": round(FRACTION * cells), **shape}
            return time_feature(arguments.program, method, threads, repeats=REPEATS, seconds=60, **more)

        for cells in sizes:
            np.save(folder / f"{cells}.npy", simulate(cells)[0])
        pcs = folder / f"{CELLS}.npy"
        baseline = float(output_of(sys.executable, BASELINE, pcs, FRACTION, REPEATS, environment=threads))
        ours = timed("skim", CELLS, feedback=folder / "feedback", clusters=folder / "cluster")
        large = timed("skim", 10 * CELLS)
        refined, refined_large = (timed("refined", cells)["total"] for cells in sizes)
        servers = [timed("skim", cells, cores=SERVER) for cells in sizes]
        peak = time_feature(arguments.program, "limits", threads)["products"]
        feedback = np.fromfile(folder / "feedback", np.float32).reshape(CELLS, -1)
        cluster = np.fromfile(folder / "cluster", np.int32)

    print(f"{'stage (ms)':<24}{CELLS:>10,}{10 * CELLS:>12,}")
    for stage in (stage for stage in ours if stage != "memory"):
        print(f"{stage:<24}{1000 * ours[stage]:>10.1f}{1000 * large[stage]:>12.1f}")
    print(f"{'refined':<24}{1000 * refined:>10.1f}{1000 * refined_large:>12.1f}")
    print(f"{'PyTorch and FAISS':<24}{1000 * baseline:>10.1f}\n")
    for cells, run, server in zip(sizes, (ours, large), servers, strict=True):
        print(
            f"{cells:,} cells: {cells * PRODUCTS / run['total'] / peak:.0%} of the peak, {2 * peak / 1e9:.0f} GFLOP/s;",
            f"{server['serial'] / server['total']:.1%} of one thread's {1000 * server['total']:.0f} ms is serial;",
            f"{SERVER} cores would take at least {1000 * server['at best']:.0f} ms",
        )

    return check(
        [
            Target("times faster than PyTorch and FAISS", baseline / ours["total"], least=30),
            Target("k-means objective over stock FAISS's", objective_ratio(feedback, cluster), most=1.05),
            Target("MB beyond the input", ours["memory"] / 1e6, most=32 + 100 * CELLS / 1e6),
            Target("MB beyond the input, ten times the cells", large["memory"] / 1e6, most=32 + 1000 * CELLS / 1e6),
            Target("times as long for ten times the cells", large["total"] / ours["total"], most=15),
            Target("refined: times faster than PyTorch and FAISS", baseline / refined, least=10),
            Target("refined: times as long for ten times the cells", refined_large / refined, most=15),
        ]
    )


if __name__ == "__main__":
    sys.exit(main())
