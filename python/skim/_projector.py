"""The library's `Projector`, in a form that can be sent to other machines."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._matrices import as_cells
from ._progress import Listener, silent

#: Columns of labels, values and a UMAP, for the sketch cells in ascending order; the members, or none; and the
#: dropped rows.
Analysis = tuple[list[list[str]], NDArray[np.float64], NDArray[np.float64], NDArray[np.int32], NDArray[np.int64]]


class Projector:
    """It travels as its arguments, and is fitted again where it arrives."""

    def __init__(
        self,
        coordinates: NDArray[np.float64],
        rows: NDArray[np.int64],
        analysis: Analysis,
        vote: Mapping[str, Any],
        threads: int = 1,
        listener: Listener = silent,
    ) -> None:
        self._arguments = (coordinates, rows, analysis, vote)
        self.core = _core.make_projector(
            as_cells(coordinates), rows, *analysis, _core.ProjectOptions(dict(vote)), threads, listener
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Projector, self._arguments
