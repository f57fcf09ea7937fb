"""`skim sketch`: its results, options and messages."""

import os
import pty
import subprocess
import time

import pandas as pd
import pytest

REAL_SETS = "hao_pbmc ifnb jurkat_293t muraro pancreas_dev pbmc3k species_mix zeisel zheng_facs".split()  # noqa: SIM905


def test_sketch_and_details_agree(skim, pcs, pcs_csv):
    sketch = skim.table(
        "sketch", pcs_csv, "-n", 12, "--filter-ratio", 0.1, "--plain-filter", "--clusters", 3, "--details", "all.csv"
    )
    assert list(sketch.columns) == ["index", "cell", "weight"]
    assert list(sketch["index"]) == sorted(set(sketch["index"]))
    assert list(sketch.cell) == list(pcs.index[sketch["index"]])
    assert len(sketch) == 12
    assert sketch.weight.sum() == pytest.approx(60, rel=1e-12)

    cells = pd.read_csv("all.csv")
    assert list(cells.columns) == ["index", "cell", "selected", "filtered", "cluster", "decrement", "pick"]
    assert list(cells.cell) == list(pcs.index)
    assert list(cells["index"][cells.selected == 1]) == list(sketch["index"])
    assert set(cells.index[cells.filtered == 1]) == set(cells.decrement.nsmallest(6).index)
    assert set(cells.cluster[cells.filtered == 1]) == {-1}
    assert set(cells.cluster[cells.filtered == 0]) == {0, 1, 2}


@pytest.mark.parametrize(
    ("option", "value", "size"),
    [("--fraction", 0.125, 8), ("--fraction", 1e-9, 1), ("--fraction", 1, 60), ("-n", 60, 60), ("-n", "010", 10)],
)
def test_size(skim, pcs_csv, option, value, size):
    assert len(skim.table("sketch", pcs_csv, option, value)) == size


def test_too_many_cells(skim, pcs_csv):
    assert "cannot pick 61 cells from only 60" in skim.error("sketch", pcs_csv, "-n", 61)


@pytest.mark.parametrize(
    "option",
    [
        "--seed 18446744073709551615",
        "--latent 2",
        "--epochs 5",
        "--stride 3",
        "--batches 4",
        "--learning-rate 0.01",
        "--beta1 0.5",
        "--beta2 0.5",
        "--epsilon 0.1",
        "--kmeans-rounds 1",
        "--kmeans-sample 2",
    ],
)
def test_each_option_has_an_effect(skim, pcs_csv, option):
    call = ("sketch", pcs_csv, "-n", 10, "--clusters", 5, "-o", "/dev/null", "--details", "-")
    assert skim(*call, *option.split()).stdout != skim(*call).stdout


@pytest.mark.parametrize(
    "call",
    [
        "",
        "skech in.csv -n 1",
        "sketch -n 1",
        "sketch in.csv other.csv -n 1",
        "sketch in.csv -n",
        "sketch in.csv -n 0",
        "sketch in.csv -n -3",
        "sketch in.csv -n 1.5",
        "sketch in.csv -n 1 -n 2",
        "sketch in.csv -n 1 --fraction 0.1",
        "sketch in.csv --fraction 10",
        "sketch in.csv --fraction nan",
        "sketch in.csv -n 1 --sead 1",
        "sketch in.csv -n 1 --seed -1",
        "sketch in.csv -n 1 --threads -1",
        "sketch in.csv -n 1 --method magic",
        "sketch in.csv -n 1 --epochs 0",
        "sketch in.csv -n 1 --filter-ratio 2",
        "sketch in.csv -n 1 --clusters -1",
        "sketch in.csv -n 1 --header --no-header",
    ],
)
def test_a_wrong_call_exits_2_before_any_reading(skim, call):
    assert "--help" in skim.error(*call.split(), status=2)


def test_help_and_version(skim):
    assert "sketch" in skim("--help").stdout
    assert "--filter-ratio" in skim("sketch", "--help").stdout
    assert skim("--version").stdout.startswith("skim 0.")


def test_a_log_gets_only_plain_lines(skim, pcs_csv):
    expected = "skim: read 60 cells and 4 columns from pcs.csv\nskim: picked 5 cells of 60 by the method refined\n"
    assert skim("sketch", "pcs.csv", "-n", 5).stderr == expected
    assert skim("sketch", "pcs.csv", "-n", 5, "--quiet").stderr == ""


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_shows_only_on_a_terminal(skim, pcs, terminal):
    reader, writer = pty.openpty() if terminal else os.pipe()
    command = skim.argv("sketch", "-", "-n", 5, "-o", "out.csv")
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=writer) as process:
        process.stdin.write(b"\n" * 100_000)  # More than a pipe holds, so the command has started.
        process.stdin.flush()
        time.sleep(0.15)  # Quick runs draw no bar.
        process.communicate(pcs.to_csv().encode())
    assert (b"\x1b[Kreading" in os.read(reader, 10_000)) == terminal
    assert process.returncode == 0
    os.close(reader)
    os.close(writer)


@pytest.mark.heavy
@pytest.mark.parametrize("name", REAL_SETS)
def test_real_data_with_any_threads(skim, shared, name):
    path = shared / "data" / name / "pca.csv.gz"
    names = pd.read_csv(path, usecols=["cell"]).cell
    one, three = (skim.table("sketch", path, "--fraction", 0.1, "--threads", threads) for threads in (1, 3))
    assert one.equals(three)
    assert len(one) == int(0.1 * len(names) + 0.5)
    assert list(one.cell) == list(names[one["index"]])
    assert one.weight.sum() == pytest.approx(len(names))


def test_filtered_cells_are_doublets(skim, shared):
    folder = shared / "data/species_mix"
    skim("sketch", folder / "pca.csv.gz", "--fraction", 0.1, "--method", "skim", "--details", "all.csv")
    filtered = pd.read_csv("all.csv").query("filtered == 1").merge(pd.read_csv(folder / "labels.csv"), on="cell")
    assert len(filtered) == 6
    assert filtered.doublet.sum() >= 5


def test_an_option_of_another_method_is_pointed_out(skim, pcs_csv):
    assert "--splits is not an option of the method skim: it tunes another method" in skim.error(
        "sketch", pcs_csv, "-n", 5, "--splits", 2, "--method", "skim", status=2
    )
    assert "by the method scsampler" in skim("sketch", pcs_csv, "-n", 5, "--splits", 2).stderr


def test_the_filter_spares_erythrocytes(skim, shared):
    folder = shared / "data/hao_pbmc"
    rare = pd.read_csv(folder / "labels.csv").label == "Eryth"
    sketches = (skim.table("sketch", folder / "pca.csv.gz", "--fraction", 0.1, "--seed", seed) for seed in range(20))
    assert sum(rare[sketch["index"]].sum() for sketch in sketches) / 20 >= 2.5
