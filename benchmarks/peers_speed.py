"""The command's five published sketchers beside the original GeoSketch and scSampler. Takes about two minutes.

Usage: python -m benchmarks.peers_speed BUILD/bin/skim   (exits 1 if a target is missed)

Our times are of the whole command, with reading and writing. The originals' are of the call alone.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.baseline.simulate import simulate
from benchmarks.measure import Run, Target, check, output_of, run

CELLS, PICKS, SPLITS, REPEATS = 216_611, 21_661, 16, 3

TIME_ORIGINAL = """
import sys, time
from importlib.metadata import version
import numpy, {package}
pcs = numpy.load(sys.argv[1])
start = time.perf_counter()
{package}.{call}
print(time.perf_counter() - start, "{package}", version("{package}"), "on NumPy", numpy.__version__)
"""


def time_original(package: str, call: str, pcs: Path) -> float:
    code = TIME_ORIGINAL.format(package=package, call=call)
    output = output_of(sys.executable, "-c", code, pcs)
    seconds, versions = output.strip().split(maxsplit=1)
    print(f"{float(seconds):8.2f} s {'':>8} {versions}", flush=True)
    return float(seconds)


def time_command(command: list[str], method: str) -> Run:
    median = sorted(run(*command, "--quiet", "--method", *method.split()) for _ in range(REPEATS))[REPEATS // 2]
    print(f"{median.seconds:8.2f} s {median.megabytes:5.0f} MB skim --method {method}", flush=True)
    return median


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program")
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()

    split = f"scsampler --splits {SPLITS}"
    with tempfile.TemporaryDirectory() as folder:
        pcs = Path(folder, "pcs.npy")
        np.save(pcs, simulate(CELLS)[0])
        command = [arguments.program, "sketch", str(pcs), "-n", str(PICKS), "--threads", str(arguments.threads)]
        methods = ["geosketch", "treehopper", "hopper", split, "scsampler", "sphetcher"]
        ours = {method: time_command(command, method) for method in methods}
        call = f"scsampler(pcs, n_obs={PICKS}, random_split={SPLITS})"
        scsampler = time_original("scsampler", call, pcs)
        geosketch = time_original("geosketch", f"gs(pcs, {PICKS}, seed=0)", pcs)

    print()
    ratios = [
        ("geosketch", "GeoSketch", geosketch, 50),
        (split, "scSampler", scsampler, 20),
        ("treehopper", "GeoSketch", geosketch, 50),
        ("hopper", "GeoSketch", geosketch, 8),
        ("sphetcher", "GeoSketch", geosketch, 1),
    ]
    targets = [
        Target(f"times as fast as {original}: {method}", seconds / ours[method].seconds, least)
        for method, original, seconds, least in ratios
    ]
    return check([*targets, Target("MB: sphetcher", ours["sphetcher"].megabytes, most=2000)])


if __name__ == "__main__":
    sys.exit(main())
