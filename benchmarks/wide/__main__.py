"""Times every feature through C++, the command and Python, beside its peer, and prints the manual's tables.

    python -m benchmarks.wide BUILD FOLDER [--only FEATURE...]

FOLDER keeps the inputs (8 GB) and, under figures/, each result, so a run goes on where the last one stopped. The exit
status is 1 if anything but a reader is under 5 times as fast as its peer.
"""

import argparse
import multiprocessing
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from benchmarks.measure import Target, check
from benchmarks.wide import counts, embeddings, files
from benchmarks.wide.bench import Bench, Figures
from benchmarks.wide.cases import CASES, Case

LEAST_RATIO = 5
COLUMNS = 4


def number(value: float | None, unit: float = 1000) -> str:
    """Two digits, or a whole number."""
    if value is None:
        return "-"
    return f"{unit * value:,.0f}" if unit * value >= 9.95 else f"{unit * value:.2g}"


def entry(figures: Figures) -> str:
    if not figures.ours:
        return ""
    parts = [" / ".join(map(number, (figures.cpp, figures.command, figures.python)))]
    if figures.peer is not None:
        over = ">" * figures.stopped
        parts.append(f"{over}{number(figures.peer)} (**{over}{number(figures.peer / figures.ours, 1)}×**)")
    if figures.limit is not None:
        parts.append(f"limit {number(figures.limit)}")
    return "; ".join(parts)


class Tables:
    """Measures and prints entry by entry, and notes what falls short."""

    def __init__(self, bench: Bench, only: Sequence[str] | None) -> None:
        self.bench, self.only = bench, only
        self.missed: list[Target] = []

    def wanted(self, features: Sequence[str]) -> list[str]:
        return [feature for feature in features if self.only is None or feature in self.only]

    def entry(self, feature: str, row: str, measure: Callable[[], Figures]) -> str:
        figures = self.bench.remembered(f"{feature} {row.rstrip('/')}", measure)
        if feature != "read" and figures.peer is not None and figures.peer < LEAST_RATIO * figures.ours:
            self.missed.append(Target(f"times the peer: {feature}, {row}", figures.peer / figures.ours, LEAST_RATIO))
        return entry(figures)

    def grid(
        self, features: Sequence[str], cases: Sequence[Case], measure: Callable[[Bench, str, Case], Figures]
    ) -> None:
        features = self.wanted(features)
        for first in range(0, len(features), COLUMNS):
            some = features[first : first + COLUMNS]
            print(f"\n| | {' | '.join(some)} |\n|{'---|' * (len(some) + 1)}")
            for case in cases:
                row = (self.entry(name, case.name, partial(measure, self.bench, name, case)) for name in some)
                print(f"| {case.name} | {' | '.join(row)} |", flush=True)

    def column(self, feature: str, names: Sequence[str], measure: Callable[[Bench, str], Figures]) -> None:
        if self.wanted([feature]):
            print(f"\n| | {feature} |\n|---|---|")
            for name in names:
                print(f"| {name} | {self.entry(feature, name, partial(measure, self.bench, name))} |", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("build", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", choices=[*embeddings.FEATURES, *counts.FEATURES, "read", "write"])
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    multiprocessing.set_forkserver_preload([embeddings.__name__, counts.__name__, files.__name__, "torch._dynamo"])

    tables = Tables(Bench(arguments.build.resolve(), arguments.folder.resolve()), arguments.only)
    tables.grid(embeddings.FEATURES, CASES, embeddings.measure)
    tables.grid(counts.FEATURES, counts.CASES, counts.measure)
    tables.column("read", list(files.INPUTS), files.measure_reader)
    tables.column("write", list(files.OUTPUTS), files.measure_writer)
    print()
    return check(tables.missed)


if __name__ == "__main__":
    sys.exit(main())
