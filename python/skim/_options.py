"""The keyword options of the public functions. Their defaults and ranges are the C++ library's."""

import operator
from collections.abc import Iterable, Mapping
from typing import Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike


class GeneOptions(TypedDict, total=False):
    """How counts are normalised, and which genes are used."""

    genes: int
    features: ArrayLike
    span: float
    total: float
    normalised: bool


class PcaOptions(GeneOptions, total=False):
    components: int
    clip: float


class LeverageOptions(GeneOptions, total=False):
    rank: int
    estimate: bool
    buckets: int
    distortion: float


class SketchOptions(PcaOptions, LeverageOptions, total=False):
    """Each method takes only its own."""

    clusters: int
    filter_ratio: float
    filter_guard: bool
    latent: int
    epochs: int
    stride: int
    batches: int
    learning_rate: float
    beta1: float
    beta2: float
    epsilon: float
    kmeans_rounds: int
    kmeans_sample: int
    keep_feedback: bool
    refine_rounds: int
    group_picks: int
    part_size: int
    splits: int


def plain(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options with Python's numbers in place of numpy's."""
    return {name: value.item() if isinstance(value, np.generic) else value for name, value in options.items()}


def pca_options_among(options: Mapping[str, Any]) -> Any:
    return {name: value for name, value in options.items() if name in PcaOptions.__annotations__}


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
