"""Sketches of single-cell RNA-seq data: a few thousand cells that keep the rare types of a million.

`sketch`, `project`, `evaluate`, `pca` and `leverage` work on matrices; `pp`, `tl` and `pl` on AnnData.
"""

import os

from . import _core, pl, pp, tl
from ._evaluate import Distances, Evaluation, MissedGroup, Verdict, evaluate
from ._geosketch import gs
from ._leverage import leverage
from ._pca import Pca, PcaModel, pca
from ._project import Projection, project
from ._sketch import METHODS, Sketch, sketch

# GNU OpenMP keeps idle threads, and a forked child, which has none of them, would wait for them for ever.
if hasattr(os, "register_at_fork"):  # Windows does not fork.
    os.register_at_fork(before=_core.release_threads)

__version__ = _core.version
__all__ = [
    "METHODS",
    "Distances",
    "Evaluation",
    "MissedGroup",
    "Pca",
    "PcaModel",
    "Projection",
    "Sketch",
    "Verdict",
    "evaluate",
    "gs",
    "leverage",
    "pca",
    "pl",
    "pp",
    "project",
    "sketch",
    "tl",
]
