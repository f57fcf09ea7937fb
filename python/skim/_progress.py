"""Shows the library's progress in one tqdm bar."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

Listener = Callable[[str, int, int], object]
Progress = bool | Listener | None


def silent(stage: str, done: int, total: int) -> None:
    """Shows nothing. The library still heeds Ctrl-C."""


class _Bar:
    """Appears only once the work has lasted `delay` seconds."""

    def __init__(self, delay: float) -> None:
        self.due = time.monotonic() + delay
        self.bar: Any = None

    def __call__(self, stage: str, done: int, total: int) -> None:
        if time.monotonic() < self.due:
            return
        if self.bar is None:
            from tqdm.auto import tqdm

            self.bar = tqdm(desc=stage, total=total, leave=False, bar_format="{l_bar}{bar}| {elapsed}")
        self.bar.total, self.bar.n = total, done
        self.bar.set_description_str(stage or self.bar.desc)


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


@contextmanager
def listening(progress: Progress) -> Iterator[Listener]:
    """What the library should call with its stage, the work done and the work in all."""
    if callable(progress):
        yield progress
    elif progress or (progress is None and _is_watched()):
        listener = _Bar(delay=0 if progress else 1)
        try:
            yield listener
        finally:
            if listener.bar is not None:
                listener.bar.close()
    else:
        yield silent
