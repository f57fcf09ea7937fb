"""Sketches a zarr array on local worker processes of 2 GB each: undisturbed, and with a worker killed midway.

Usage: python -m benchmarks.dask_scale make FILE.zarr [--cells 30000000]   (writes 200 bytes a cell)
       python -m benchmarks.dask_scale run FILE.zarr                       (exits 1 if the sketches differ; Linux only)
"""

import argparse
import os
import signal
import sys
import time
from pathlib import Path
from typing import Any

import dask.array as da
import numpy as np
import psutil
import skim
import zarr
from dask.sizeof import sizeof
from distributed import Client, LocalCluster

from benchmarks.baseline.simulate import simulate

CHUNK_ROWS, COLUMNS = 100_000, 50


def make(path: Path, cells: int) -> None:
    """Draws cells from one simulated population, and adds noise so that no two are equal."""
    population = simulate(1_000_000)[0]
    rng = np.random.default_rng(1)
    array = zarr.create_array(path, shape=(cells, COLUMNS), chunks=(CHUNK_ROWS, COLUMNS), dtype="f4", compressors=None)
    for first in range(0, cells, CHUNK_ROWS):
        rows = min(CHUNK_ROWS, cells - first)
        noise = rng.random((rows, COLUMNS), dtype=np.float32) - 0.5
        array[first : first + rows] = population[rng.integers(len(population), size=rows)] + noise


class MeteredClient(Client):
    """Counts the bytes of the results that it fetches."""

    received = 0

    def gather(self, *arguments: Any, **options: Any) -> Any:
        results = super().gather(*arguments, **options)
        self.received += sum(map(sizeof, results))
        return results


def peak_bytes() -> int:
    lines = Path("/proc/self/status").read_text().splitlines()
    return 1024 * next(int(line.split()[1]) for line in lines if line.startswith("VmHWM"))


def loopback_bytes() -> int:
    return int(psutil.net_io_counters(pernic=True)["lo"].bytes_sent)


def timed(client: MeteredClient, array: Any, picks: int, method: str, kill: bool) -> skim.Sketch:
    starts: dict[str, float] = {}
    killed: list[int] = []

    def listener(stage: str, done: int, total: int) -> None:
        starts.setdefault(stage, time.perf_counter())
        if kill and not killed and stage == "recording losses" and 2 * done >= total:
            killed.append(min(client.run(os.getpid).values()))
            os.kill(killed[0], signal.SIGKILL)

    client.received, sent, start = 0, loopback_bytes(), time.perf_counter()
    result = skim.sketch(array, picks, method=method, progress=listener)
    end, moved = time.perf_counter(), loopback_bytes() - sent
    print(
        f"{method}{', one worker killed' if killed else ''}: {end - start:.1f} s; for each cell"
        f" {client.received / len(array):.1f} bytes to the client and {moved / len(array):.1f} between"
        f" all processes; peak memory {max(client.run(peak_bytes).values()) / 1e9:.2f} GB in a worker and"
        f" {peak_bytes() / 1e9:.2f} GB in the client"
    )
    lengths = np.diff([*starts.values(), end])
    print(
        "    " + ", ".join(f"{stage} {length:.1f}" for stage, length in zip(starts, lengths, strict=True)), flush=True
    )
    return result


def run(path: Path, workers: int, picks: int, method: str, kill: bool) -> bool:
    array = da.from_zarr(str(path))
    local = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard": False}}
    with (
        LocalCluster(n_workers=workers, threads_per_worker=1, memory_limit="2GB", **local) as cluster,
        MeteredClient(cluster) as client,
    ):
        sketches = [timed(client, array, picks, method, kill=False)]
        if kill:
            sketches.append(timed(client, array, picks, method, kill=True))
    cells = array.compute()
    start = time.perf_counter()
    expected = skim.sketch(cells, picks, method=method, progress=False)
    print(f"in memory on one machine: {time.perf_counter() - start:.1f} s")
    same = all(
        np.array_equal(one.indices, expected.indices) and np.array_equal(one.weights, expected.weights)
        for one in sketches
    )
    print("The cells and weights are the same." if same else "The sketches DIFFER.")
    return same


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("action", choices=["make", "run"])
    parser.add_argument("path", type=Path)
    parser.add_argument("--cells", type=int, default=30_000_000)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--picks", type=int, default=100_000)
    parser.add_argument("--method", choices=["skim", "leverage", "uniform"], default="skim")
    given = parser.parse_args()
    if given.action == "make":
        make(given.path, given.cells)
        return 0
    return 0 if run(given.path, given.workers, given.picks, given.method, kill=given.method == "skim") else 1


if __name__ == "__main__":
    sys.exit(main())
