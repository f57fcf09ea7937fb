"""Fixtures for tests that run the command, which SKIM_COMMAND names."""

import io
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest


class Skim:
    """Runs the command in a test's own folder."""

    def __init__(self, program, folder):
        self.program = program
        self.folder = folder

    def argv(self, *arguments):
        return [self.program, *map(str, arguments)]

    def __call__(self, *arguments, status=0, **options):
        """Runs it, checks the exit status unless that is None, and returns the process with its output as text."""
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 120, **options}
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        elif isinstance(options["input"], str):
            options["input"] = options["input"].encode()
        done = subprocess.run(self.argv(*arguments), cwd=self.folder, **options)
        # Decoded here, as text mode would rewrite line breaks.
        done.stdout = (done.stdout or b"").decode()
        done.stderr = (done.stderr or b"").decode(errors="replace")
        assert status is None or done.returncode == status, done.stderr
        return done

    def table(self, *arguments, **options):
        """The CSV that a successful run prints, with names and labels kept as text."""
        text = self(*arguments, **options).stdout
        return pd.read_csv(io.StringIO(text), dtype={"cell": str, "label": str}, keep_default_na=False)

    def read(self, *arguments, **options):
        """The matrix that the command reads from an input, with its names, and what it says of it."""
        whole = "--method", "uniform", "--fraction", 1, "--subset", "-", "-o", os.devnull
        done = self("sketch", *arguments, *whole, **options)
        text = io.StringIO(done.stdout)
        return pd.read_csv(text, index_col=0, dtype={"cell": str}, float_precision="round_trip"), done.stderr

    def refusal(self, *arguments, **options):
        """The one line of error from reading all of an input."""
        return self.error(
            "sketch", *arguments, "--method", "uniform", "--fraction", 1, "--subset", "all.npy", **options
        )

    def error(self, *arguments, status=1, **options):
        """The one line of error from a run that must fail and print no result."""
        done = self(*arguments, status=status, **options)
        assert done.stdout == ""
        # LLVM's OpenMP warns where a test limits the size of files.
        lines = [line for line in done.stderr.splitlines() if not line.startswith("OMP: Warning #179")]
        assert all(line.startswith("skim: ") for line in lines), done.stderr
        assert [line for line in lines if line.startswith("skim: error: ")] == lines[-1:] != []
        return lines[-1]


@pytest.fixture(scope="session")
def skim_program():
    program = shutil.which(os.environ.get("SKIM_COMMAND", Path(__file__).parents[2] / "build/bin/skim"))
    if program is None:
        pytest.fail("build the command, and name it in SKIM_COMMAND")
    return os.path.abspath(program)


@pytest.fixture
def skim(skim_program, tmp_path, monkeypatch):
    """The command. The test, too, runs in its own empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OMP_WAIT_POLICY", "passive")
    return Skim(skim_program, tmp_path)


@pytest.fixture(scope="session")
def shared():
    """The folder of real data. Without it a test is skipped, or fails if CI=true."""
    folder = os.environ.get("SKIM_TEST_DATA")
    if not folder or not Path(folder, "data").is_dir():
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("needs real data in $SKIM_TEST_DATA")
    return Path(folder).resolve()


@pytest.fixture
def pcs():
    """A small embedding with named cells and columns."""
    values = np.random.default_rng(0).normal(size=(60, 4)) * [5, 3, 2, 1]
    return pd.DataFrame(values.round(5), index=[f"c{i}" for i in range(60)], columns=["PC1", "PC2", "PC3", "PC4"])


@pytest.fixture
def pcs_csv(pcs, tmp_path):
    """`pcs` as pandas saves it, in pcs.csv."""
    pcs.to_csv(tmp_path / "pcs.csv")
    return tmp_path / "pcs.csv"


@pytest.fixture
def counts():
    """Small counts of cells by genes, whose last cell and last gene are empty."""
    values = np.random.default_rng(1).poisson(np.linspace(0.1, 3, 23), size=(41, 23)).astype(np.float32)
    values[-1] = values[:, -1] = 0
    return pd.DataFrame(values, index=[f"c{i}-1" for i in range(41)], columns=[f"G{i}" for i in range(23)])
