"""Scores several votes on the cells outside sketches of labelled data sets.

DATA holds a folder a set, with pca.csv.gz, labels.csv (cell,label) and perhaps counts/. Every set is sketched by each
method at each size, and projected in its PCs and, where it has counts, in the sketch's own PCA.
"""

import argparse
import io
import itertools
import subprocess
import tempfile
from pathlib import Path

import pandas as pd

VOTES = [("compressed", 7), ("cosine", 7), ("euclidean", 7), ("compressed", 15), ("euclidean", 50)]
RARE_SHARE = 0.03


def scores(truth: pd.Series, predicted: pd.Series, sketched: pd.Series) -> dict[str, float]:
    """Accuracy, and two means over the types that the sketch holds: F1, and the recall of those that are rare."""
    sizes = truth[truth.isin(sketched)].value_counts()
    hits = truth[truth == predicted].value_counts().reindex(sizes.index, fill_value=0)
    calls = predicted.value_counts().reindex(sizes.index, fill_value=0)
    return {
        "accuracy": (truth == predicted).mean(),
        "mean F1": (2 * hits / (sizes + calls)).mean(),
        "rare recall": (hits / sizes)[sizes < RARE_SHARE * len(truth)].mean(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--skim", default=str(Path(__file__).parent.parent / "build/bin/skim"))
    parser.add_argument("--methods", nargs="+", default=["skim", "uniform", "leverage", "hopper"])
    parser.add_argument("--sizes", nargs="+", type=int, default=[200, 600])
    arguments = parser.parse_args()

    def skim(*words: object) -> str:
        return subprocess.check_output([arguments.skim, *map(str, words), "--quiet"], text=True)

    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        sketch, own = Path(scratch, "sketch.csv"), Path(scratch, "own.csv")
        sets = sorted(arguments.data.glob("*/labels.csv"))
        for meta, method, size in itertools.product(sets, arguments.methods, arguments.sizes):
            spaces = {"embedding": meta.with_name("pca.csv.gz")}
            skim("sketch", spaces["embedding"], "--method", method, "-n", size, "-o", sketch)
            if meta.with_name("counts").exists():
                skim("project", meta.with_name("counts"), "--sketch", sketch, "--refit", "--pca", own)
                spaces["own PCA"] = own
            truth = pd.read_csv(meta, dtype=str).label
            inside = truth.index.isin(pd.read_csv(sketch)["index"])
            for space, (metric, k) in itertools.product(spaces, VOTES):
                vote = ("--meta", meta, "--label", "label", "--metric", metric, "--neighbours", k)
                table = pd.read_csv(io.StringIO(skim("project", spaces[space], "--sketch", sketch, *vote)), dtype=str)
                result = scores(truth[~inside], table.label[~inside], truth[inside])
                rows.append({"space": space, "vote": f"{metric} {k}", **result})
    print(pd.DataFrame(rows).groupby(["space", "vote"]).mean().round(3))


if __name__ == "__main__":
    main()
