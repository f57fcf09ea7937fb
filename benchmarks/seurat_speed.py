"""Times skim beside Seurat's SketchData and ProjectData, and beside Truecell. The target is 20 times Seurat's speed.

    python -m benchmarks.seurat_speed FOLDER [--truecell PYTHON]

The peers start from an object in memory that is normalised and has its variable genes, and for projection the sketch's
PCA. skim's time is that of the whole command, which reads raw counts from a file and does all of that itself.
All project the same sketch. What is prepared in FOLDER, some 4 GB by default, is kept for the next run.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import anndata
import pandas as pd

from benchmarks.measure import best_seconds
from benchmarks.simulate_counts import write_h5ad

TARGET = 20
HERE = Path(__file__).resolve().parent
TASKS = {"sketch": "leverage sketch", "labels": "project labels", "umap": "labels and UMAP"}


def write_inputs(folder: Path, cells: int) -> None:
    """The counts as an h5ad for skim, and as bare arrays for the peers."""
    folder.mkdir(parents=True, exist_ok=True)
    write_h5ad(folder / "counts.h5ad", cells)
    data = anndata.read_h5ad(folder / "counts.h5ad")
    for name, kind in (("data", "f4"), ("indices", "i4"), ("indptr", "i4")):
        getattr(data.X, name).astype(kind).tofile(folder / f"{name}.bin")
    (folder / "genes.txt").write_text("".join(f"{gene}\n" for gene in data.var_names))
    data.obs.to_csv(folder / "labels.csv")


def time_skim(arguments: argparse.Namespace, folder: Path) -> dict[str, Any]:
    def best(*words: str) -> float:
        command = [arguments.skim.resolve(), *words, "--threads", str(arguments.threads), "--quiet", "-o", "out.csv"]
        return best_seconds(lambda: subprocess.run(command, cwd=folder, check=True), arguments.repeats)

    project = ("project", "counts.h5ad", "--sketch", "sketch.txt", "--label", "label", "--refit")
    result: dict[str, Any] = {
        "name": "skim",
        "sketch": best("sketch", "counts.h5ad", "--method", "leverage", "-n", str(arguments.sketch)),
        "labels": best(*project),
        "umap": best(*project, "--umap", "umap.csv"),
    }
    result["accuracy"] = (pd.read_csv(folder / "out.csv").label == pd.read_csv(folder / "labels.csv").label).mean()
    return result


def print_row(result: dict[str, Any], ours: dict[str, Any]) -> None:
    cells = [f"{result[task]:.2f} s ({result[task] / ours[task]:.1f}x)" if task in result else "-" for task in TASKS]
    print(f"{result['name']:16}", *(f"{cell:>20}" for cell in cells), f"{result['accuracy']:9.3f}", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="where to keep the inputs")
    parser.add_argument("--skim", type=Path, default=HERE.parent / "build/bin/skim", help="the command to time")
    parser.add_argument("--rscript", default="Rscript", help="an R that has Seurat")
    parser.add_argument("--truecell", metavar="PYTHON", help="a Python that has truecell[analysis]")
    parser.add_argument("--cells", type=int, default=54_000)
    parser.add_argument("--sketch", type=int, default=5_000)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=3, help="the best of so many runs of skim counts")
    parser.add_argument("--prepare-only", action="store_true")
    arguments = parser.parse_args()

    folder = arguments.folder.resolve() / f"{arguments.cells}_{arguments.sketch}"
    peers = {"sketched.rds": [arguments.rscript, HERE / "seurat_speed.R"]}
    if arguments.truecell:
        peers["truecell.pickle"] = [arguments.truecell, HERE / "seurat_speed_truecell.py"]
    if not (folder / "labels.csv").exists():
        write_inputs(folder, arguments.cells)
    for prepared, program in peers.items():
        if not (folder / prepared).exists():
            subprocess.run([*program, "prepare", folder, str(arguments.sketch)], check=True)
    if arguments.prepare_only:
        return 0

    print(f"{'':16}", *(f"{heading:>20}" for heading in TASKS.values()), " accuracy")
    ours = time_skim(arguments, folder)
    print_row(ours, ours)
    theirs = []
    for program in peers.values():
        printed = subprocess.check_output([*program, "time", folder, str(arguments.sketch)], text=True)
        theirs.append(json.loads(printed.splitlines()[-1]))
        print_row(theirs[-1], ours)
    return 0 if all(theirs[0][task] >= TARGET * ours[task] for task in TASKS) else 1


if __name__ == "__main__":
    sys.exit(main())
