"""Times `skim sketch` on an h5ad of counts beside scanpy's routes from the same file to 50 PCs of 3,000 genes.

    python -m benchmarks.counts_speed build/bin/skim FOLDER [--cells 100000] [--gzip] [--no-scanpy]

The input is simulated into FOLDER, once. skim's time is that of its whole process. scanpy's leaves out its imports and
a first run on a small file, in which numba compiles. Each has the best of `--repeats` runs. The exit status is 1 if a
target is missed: on an uncompressed file 5 times scanpy's fastest route with a quarter of its memory, and 1.2 GB.
"""

import argparse
import sys
import warnings
from functools import partial
from pathlib import Path

import anndata
import scanpy as sc

from benchmarks.measure import Target, best_seconds, check, run
from benchmarks.simulate_counts import simulated

# The choice of genes, whether the scaled matrix is dense, and the solver.
ROUTES = {
    "dense": ("seurat", True, "covariance_eigh"),
    "dense-vst": ("seurat_v3", True, "covariance_eigh"),
    "dense-randomized": ("seurat", True, "randomized"),
    "dense-arpack": ("seurat", True, "arpack"),
    "sparse": ("seurat", False, "covariance_eigh"),
    "sparse-arpack": ("seurat", False, "arpack"),
}


def scanpy_pca(data: anndata.AnnData, route: str, components: int = 50) -> None:
    warnings.simplefilter("ignore")
    flavor, dense, solver = ROUTES[route]
    if flavor == "seurat_v3":
        sc.pp.highly_variable_genes(data, flavor=flavor, n_top_genes=3000)
    sc.pp.normalize_total(data, target_sum=1e4)
    sc.pp.log1p(data)
    if flavor == "seurat":
        sc.pp.highly_variable_genes(data, flavor=flavor, n_top_genes=3000)
    data = data[:, data.var["highly_variable"]].copy()
    if dense:
        data.X = data.X.toarray()  # Left to `scale`, it would become float64.
    sc.pp.scale(data, max_value=10, zero_center=dense)
    sc.pp.pca(data, n_comps=components, svd_solver=solver)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("skim")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cells", type=int, default=100_000)
    parser.add_argument("--gzip", action="store_true")
    parser.add_argument("--repeats", type=int, default=2)
    parser.add_argument("--routes", nargs="+", choices=ROUTES, default=list(ROUTES))
    parser.add_argument("--no-scanpy", action="store_true", help="for files that scanpy cannot hold")
    parser.add_argument("--child", choices=ROUTES, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    small, path = simulated(arguments.folder, 500), simulated(arguments.folder, arguments.cells, arguments.gzip)
    if arguments.child:
        route = partial(scanpy_pca, route=arguments.child)
        route(sc.read_h5ad(small))
        print(best_seconds(lambda: route(sc.read_h5ad(path)), arguments.repeats))
        return 0

    seconds, peak, _ = min(run(arguments.skim, "sketch", path, "-n", 5000, "-q") for _ in range(arguments.repeats))
    print(f"{'skim':24} {seconds:6.2f} s {peak:6.0f} MB", flush=True)
    peers = []
    for name in [] if arguments.no_scanpy else arguments.routes:
        _, memory, output = run(sys.executable, "-m", "benchmarks.counts_speed", *sys.argv[1:], "--child", name)
        peers.append((float(output), memory))
        print(f"{'scanpy ' + name:24} {float(output):6.2f} s {memory:6.0f} MB", flush=True)
    targets = [Target("MB at the peak", peak, most=1200)]
    if peers and not arguments.gzip:
        targets += [
            Target("times as fast as scanpy's fastest route", min(peers)[0] / seconds, least=5),
            Target("of the memory of its leanest", peak / min(memory for _, memory in peers), most=0.25),
        ]
    return check(targets)


if __name__ == "__main__":
    sys.exit(main())
