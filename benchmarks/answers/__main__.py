"""Scores the analysis of sketches on labelled sets, and exits with 1 if a target is missed."""

import argparse
import importlib
import sys
import warnings
from pathlib import Path

from benchmarks.measure import check

parser = argparse.ArgumentParser(prog="python -m benchmarks.answers", description=__doc__)
parser.add_argument("task", choices=["clusters", "pooled", "picks", "peers", "speed"])
parser.add_argument("folders", metavar="FOLDER", nargs="+", type=Path)
parser.add_argument("--seeds", type=int, default=3, help="or, for speed, repeats")
arguments = parser.parse_args()
warnings.simplefilter("ignore")
sys.exit(
    check(importlib.import_module(f"benchmarks.answers.{arguments.task}").measure(arguments.folders, arguments.seeds))
)
