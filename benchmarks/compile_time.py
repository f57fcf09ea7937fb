"""Times the compiling of one call of sketch() at -O3, in both forms of the library, beside an earlier revision."""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import Target, check

ROOT = Path(__file__).resolve().parents[1]
PROGRAM = """#include <skim/skim.hpp>
int main() {{
    const Eigen::MatrixXf pcs = Eigen::MatrixXf::Random(5000, 50);
    return skim::sketch({arguments}).indices.size() == 500 ? 0 : 1;
}}
"""


def compile_seconds(arguments: str, *flags: str) -> float:
    """The compiler's user CPU time, which other work on the machine changes least."""
    command = [os.environ.get("CXX", "c++"), "-std=c++20", "-O3", "-DNDEBUG", "-fopenmp", *flags]
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    subprocess.run(
        [*command, "-x", "c++", "-c", "-", "-o", os.devnull],
        input=PROGRAM.format(arguments=arguments),
        text=True,
        check=True,
    )
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("revision", help="the git revision to compare with; the targets are for release 0.1.0")
    parser.add_argument("--eigen", default="/usr/include/eigen3", help="the folder of Eigen's headers")
    parser.add_argument("--repeats", type=int, default=3, help="rounds, of which the least time counts")
    args = parser.parse_args()

    plain, with_options = "pcs, 500", "pcs, 500, {.method = skim::Method::refined, .seed = 7}"
    with tempfile.TemporaryDirectory() as earlier:
        archive = subprocess.check_output(["git", "-C", ROOT, "archive", args.revision, "include"])
        subprocess.run(["tar", "-x", "-C", earlier], input=archive, check=True)
        cases = {
            args.revision: (plain, f"-I{earlier}/include"),
            "header-only": (plain, f"-I{ROOT}/include"),
            "header-only, with options": (with_options, f"-I{ROOT}/include"),
            "compiled, with options": (with_options, f"-I{ROOT}/include", "-DSKIM_COMPILED"),
        }
        rounds = [
            {name: compile_seconds(*case, "-isystem", args.eigen) for name, case in cases.items()}
            for _ in range(args.repeats)
        ]

    seconds = {name: min(times[name] for times in rounds) for name in cases}
    for name, value in seconds.items():
        print(f"{name:<28}{value:6.1f} s")
    return check(
        Target(f"{name}, as a share of {args.revision}", seconds[name] / seconds[args.revision], most=most)
        for name, most in [("header-only", 1 / 2), ("compiled, with options", 1 / 8)]
    )


if __name__ == "__main__":
    sys.exit(main())
