"""Times one piece of work through each interface and by its peer, and remembers the result."""

import json
import multiprocessing
import os
import shutil
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cache
from multiprocessing.connection import Connection
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks.measure import best_seconds, output_of, time_feature
from benchmarks.wide.cases import Case

#: Loads the inputs, and returns the work to time. It must be picklable.
Job = Callable[[], Callable[[], object]]

REPEATS, PATIENCE = 9, 1.0
#: Beyond so many seconds in C++, the other interfaces add nothing that could be seen.
SLOW = 3.0
#: A peer is stopped once it has taken this many times as long as skim, and at least 3 seconds.
LEASH = 7


@dataclass
class Figures:
    """Seconds. What was not timed is None."""

    cpp: float | None = None
    command: float | None = None
    python: float | None = None
    peer: float | None = None
    stopped: bool = False  #: The peer took longer than that.
    limit: float | None = None

    @property
    def ours(self) -> float:
        """The slower of the two libraries, which like the peers neither start a process nor read a file."""
        return max(self.cpp or 0, self.python or 0) or self.command or 0


def _work_in_child(job: Job, case: Case, pipe: Connection) -> None:
    os.environ.update(case.environment)
    work = job()
    with threadpool_limits(case.threads):
        pipe.send(None)
        first = best_seconds(work)
        pipe.send(None)
        pipe.send(first if first > 2 * PATIENCE else min(first, best_seconds(work, REPEATS - 1, PATIENCE)))


@dataclass(frozen=True)
class Bench:
    build: Path
    folder: Path

    def remembered(self, key: str, measure: Callable[[], Figures]) -> Figures:
        path = self.folder / "figures" / f"{key}.json"
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            path.write_text(json.dumps(asdict(measure())))
        return Figures(**json.loads(path.read_text()))

    def cpp(self, feature: str, case: Case, **settings: object) -> dict[str, float]:
        if isinstance(file := settings.get("input"), Path) and file.is_file():
            with file.open("rb") as source, open(os.devnull, "wb") as nowhere:
                shutil.copyfileobj(source, nowhere)  # Into the page cache, as slow work is timed only once.
        program = self.build / "benchmarks" / "time_feature"
        return time_feature(
            program, feature, case.environment, repeats=REPEATS, seconds=round(2 * PATIENCE), **settings
        )

    def run_command(self, case: Case, *words: object) -> None:
        output_of(self.build / "bin" / "skim", *words, "--quiet", environment=case.environment)

    def command(self, case: Case, *words: object) -> float:
        return best_seconds(lambda: self.run_command(case, *words, "-o", self.folder / "output"), REPEATS, PATIENCE)

    def python(self, job: Job, case: Case, leash: float | None = None) -> float | None:
        """The seconds of a job in a process of its own, or None if its first call outran the leash."""
        context = multiprocessing.get_context("forkserver")
        ours, theirs = context.Pipe(duplex=False)
        child = context.Process(target=_work_in_child, args=(job, case, theirs))
        child.start()
        theirs.close()
        try:
            ours.recv()
            if not ours.poll(leash):
                return None
            ours.recv()
            return float(ours.recv())
        finally:
            child.kill()
            child.join()

    def add_peer(self, figures: Figures, job: Job, case: Case, to_the_end: bool = False) -> None:
        leash = max(3.0, LEASH * figures.ours)
        seconds = self.python(job, case, None if to_the_end else leash)
        figures.peer, figures.stopped = seconds or leash, seconds is None

    def limits(self, case: Case) -> dict[str, float]:
        """The `products` and the `bytes` that the machine can do in a second."""
        return _limits(self, Case("", threads=case.threads, simd=case.simd))


@cache
def _limits(bench: Bench, case: Case) -> dict[str, float]:
    return bench.cpp("limits", case)
