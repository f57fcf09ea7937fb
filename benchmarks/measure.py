"""What the benchmarks share: running and timing programs, and checking targets."""

import math
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

# A child's peak memory starts from its parent's, so a small process starts the program and reports for it.
_REPORTER = """import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.run(sys.argv[1:]).returncode
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024)
sys.exit(status)"""


class Run(NamedTuple):
    seconds: float
    megabytes: float  #: Resident, at the peak.
    output: str


class Target(NamedTuple):
    what: str
    value: float
    least: float = -math.inf
    most: float = math.inf


def output_of(*command: object, environment: Mapping[str, str] | None = None) -> str:
    return subprocess.check_output(list(map(str, command)), env={**os.environ, **(environment or {})}, text=True)


def run(*command: object) -> Run:
    """Runs a program once, on Linux."""
    output, _, last = output_of(sys.executable, "-c", _REPORTER, *command).rstrip().rpartition("\n")
    seconds, peak = map(float, last.split())
    return Run(seconds, peak / 1e6, output)


def best_seconds(work: Callable[[], object], repeats: int = 1, patience: float = math.inf) -> float:
    """The least time of some calls. No more start after `patience` seconds."""
    times: list[float] = []
    while len(times) < repeats and sum(times) < patience:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def time_feature(
    program: object, feature: str, environment: Mapping[str, str] | None = None, **settings: object
) -> dict[str, float]:
    """What time_feature.cpp prints."""
    pairs = (f"{name}={value}" for name, value in settings.items())
    lines = output_of(program, feature, *pairs, environment=environment).splitlines()
    return {name: float(value) for name, _, value in (line.rpartition(",") for line in lines)}


def check(targets: Iterable[Target]) -> int:
    """Prints the targets, and returns the exit status: 1 if any is missed."""
    status = 0
    for what, value, least, most in targets:
        bound = f"at least {least:.4g}" if math.isfinite(least) else f"at most {most:.4g}"
        missed = not least <= value <= most
        print(f"{value:9.3f} {what} ({bound}){': MISSED' * missed}")
        status |= missed
    return status
