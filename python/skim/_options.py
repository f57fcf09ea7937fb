"""The keyword options of the public functions. Their names, defaults, ranges and help are the C++ library's."""

import inspect
import operator
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])
Table = Iterable[tuple[str, str, Any]]


def documented(**tables: Table) -> Callable[[Function], Function]:
    """Adds the options of the library's tables to a function's help, each table under its keyword."""

    def add(function: Function) -> Function:
        for heading, table in tables.items():
            lines = [f"    {name}: {text}{'' if usual is None else f' ({usual})'}." for name, text, usual in table]
            if lines and function.__doc__:
                function.__doc__ = "\n".join([inspect.cleandoc(function.__doc__), "", f"Options of {heading}:", *lines])
        return function

    return add


def plain(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options with Python's numbers in place of numpy's."""
    return {name: value.item() if isinstance(value, np.generic) else value for name, value in options.items()}


def among(options: Mapping[str, Any], table: Table) -> dict[str, Any]:
    """Those of `options` that a table has."""
    return {name: options[name] for name, _, _ in table if name in options}


def without(options: Mapping[str, Any], table: Table) -> dict[str, Any]:
    """The others."""
    return {name: value for name, value in options.items() if name not in {row[0] for row in table}}


def refuse_options(options: Mapping[str, Any], what: str) -> None:
    if options:
        raise TypeError(f"{next(iter(options))!r} is not an option of {what}")


def whole(name: str, value: Any, low: int = -(2**63), high: int = 2**63 - 1) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be a whole number, but is {value!r}")
    if not low <= (number := operator.index(value)) <= high:
        raise ValueError(f"{name} must be from {low} to {high}, but is {value}")
    return number


def seed_of(seed: int) -> int:
    return whole("the seed", seed, 0, 2**64 - 1)


def threads_of(threads: int) -> int:
    return whole("threads", threads, 0, 1024)


def choice(name: str, value: str, choices: Iterable[str]) -> str:
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}, but is {value!r}")
    return value
