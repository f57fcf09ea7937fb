"""Fixtures for the tests of the installed package. Comparisons with the command find it through SKIM_COMMAND."""

import io
import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.sparse


@pytest.fixture(scope="session")
def types():
    """Three common types and a rare one, in random order."""
    return np.random.default_rng(0).permutation(np.repeat(["B", "T", "NK", "rare"], [5000, 3000, 981, 20]))


@pytest.fixture(scope="session")
def pcs(types):
    """9,001 cells: a little over four of the library's tiles."""
    rng = np.random.default_rng(1)
    centres = rng.normal(0, 3, (4, 12)) * [[1], [1], [1], [2]]
    values = (centres[pd.factorize(types, sort=True)[0]] + rng.normal(size=(len(types), 12))).astype(np.float32)
    values.flags.writeable = False
    return values


@pytest.fixture(scope="session")
def counts(types):
    """The first 1,500 cells, with 200 genes."""
    rng = np.random.default_rng(2)
    rates = rng.lognormal(-1, 1, 200) * rng.lognormal(0, 0.8, (4, 200))
    return scipy.sparse.csr_matrix(rng.poisson(rates[pd.factorize(types[:1500], sort=True)[0]]).astype(np.float32))


@pytest.fixture(scope="session")
def shared():
    folder = os.environ.get("SKIM_TEST_DATA")
    if not folder or not Path(folder, "data").is_dir():
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("needs real data in $SKIM_TEST_DATA")
    return Path(folder)


@pytest.fixture
def launch(tmp_path, monkeypatch):
    """Runs the command in the test's own folder, and returns the finished process."""
    program = Path(os.environ.get("SKIM_COMMAND", Path(__file__).parents[2] / "build/bin/skim")).resolve()
    monkeypatch.chdir(tmp_path)
    return lambda *words: subprocess.run([program, *map(str, words)], capture_output=True, text=True, timeout=120)


@pytest.fixture
def command(launch):
    """Runs the command, and returns the table that it prints, or else its text."""

    def run(*arguments):
        done = launch(*arguments)
        assert done.returncode == 0, done.stderr
        if not done.stdout or done.stdout.startswith("{"):
            return done.stdout
        return pd.read_csv(io.StringIO(done.stdout))

    return run
