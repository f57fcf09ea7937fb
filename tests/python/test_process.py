"""The module among its neighbours: signals, threads, progress bars and other users of FAISS and OpenMP."""

import gc
import importlib.util
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import skim

ENDLESS = {"epochs": 10_000, "stride": 10_000, "batches": 1024, "latent": 1024}


class Enough(Exception):
    pass


def test_other_threads_run_and_ctrl_c_stops_the_work(pcs):
    # Only a thread that gets the GIL during the call can send the signal.
    timer = threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT))
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            skim.sketch(pcs, 10, **ENDLESS)
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, before)
    assert len(skim.sketch(pcs, 10)) == 10


def test_calls_from_several_threads_equal_lone_calls(pcs, counts, types):
    picks = skim.sketch(pcs, 100)
    calls = [lambda method=method: skim.sketch(pcs[:4500], 60, method=method).indices for method in skim.METHODS]
    calls += [
        lambda: skim.sketch(pcs.astype(np.float16), 60, by=types).weights,  # Its reader takes the GIL.
        lambda: skim.pca(counts, components=4).embedding,
        lambda: skim.leverage(counts, rank=4),
        lambda: skim.project(pcs, picks, types[picks.indices]).scores,
        lambda: skim.evaluate(pcs, picks, labels=types).report(),
    ]
    with ThreadPoolExecutor(4) as pool:
        together = [[pool.submit(call) for _ in range(3)] for call in calls]
    for call, futures in zip(calls, together, strict=True):
        alone = call()
        for future in futures:
            np.testing.assert_array_equal(future.result(), alone)


@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_a_forked_child_can_use_threads(pcs):
    expected = skim.sketch(pcs, 20, threads=2).indices
    with multiprocessing.get_context("fork").Pool(1) as pool:
        found = pool.apply_async(skim.sketch, (pcs, 20), {"threads": 2}).get(timeout=120)
    np.testing.assert_array_equal(found.indices, expected)
    np.testing.assert_array_equal(skim.sketch(pcs, 20, threads=2).indices, expected)


def test_running_out_of_memory_raises_memory_error(tmp_path):
    script = """
import resource, numpy, pytest, skim
cells = numpy.random.default_rng(0).normal(size=(400_000, 2))
expected = skim.sketch(cells[:9000], 10, threads=2).indices
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 2**27, resource.RLIM_INFINITY))
with pytest.raises(MemoryError):
    skim.sketch(cells, 10, epochs=1000, threads=2)  # 1.6 GB of losses
assert (skim.sketch(cells[:9000], 10, threads=2).indices == expected).all()
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_an_evaluation_keeps_its_matrix_alive(pcs):
    matrix = pcs.copy()
    alive = weakref.ref(matrix)
    found = skim.evaluate(matrix, [1, 2, 3])
    del matrix
    gc.collect()
    assert alive() is not None
    del found
    gc.collect()
    assert alive() is None


def test_a_listener_hears_of_progress_and_can_stop_the_work(pcs):
    def listener(stage, done, total):
        assert stage
        assert 0 <= done <= total
        raise Enough

    with pytest.raises(Enough):
        skim.sketch(pcs, 10, progress=listener, **ENDLESS)


def test_the_bar_shows_only_if_asked_for_or_watched(pcs, capfd):
    class Slow:
        shape, dtype = pcs.shape, pcs.dtype

        def __getitem__(self, rows):
            threading.Event().wait(0.03)
            return pcs[rows]

    skim.sketch(Slow(), 10, method="uniform", threads=1)
    assert capfd.readouterr() == ("", "")
    skim.sketch(Slow(), 10, method="uniform", threads=1, progress=True)
    assert "measuring the cells" in capfd.readouterr().err


def test_an_error_in_reading_arrives_as_itself(pcs):
    class Broken:
        shape, dtype = pcs.shape, pcs.dtype

        def __getitem__(self, rows):
            raise Enough

    with pytest.raises(Enough):
        skim.sketch(Broken(), 10, threads=3)


USES = {
    "skim": "print(skim.sketch(cells, 50).indices.tolist())",
    "faiss": "faiss.Kmeans(12, 5, niter=2).train(cells)",
    "sklearn.cluster": "sklearn.cluster.KMeans(3, n_init=1).fit(cells)",
    "torch": "assert (torch.tensor(cells) @ torch.tensor(cells[:99]).T).isfinite().all()",
}


@pytest.mark.parametrize("skim_first", [True, False])
@pytest.mark.parametrize("other", list(USES)[1:])
def test_any_order_of_imports(pcs, tmp_path, other, skim_first):
    if importlib.util.find_spec(other) is None:
        pytest.skip(f"{other} is not installed")
    np.save(tmp_path / "pcs.npy", pcs)
    order = ["skim", other] if skim_first else [other, "skim"]
    # Global symbols are the harder case: they can stand in for those of a library that is loaded later.
    lines = ["import os, sys, numpy, pandas", "cells = numpy.load('pcs.npy')"]
    lines += ["sys.setdlopenflags(os.RTLD_NOW | os.RTLD_GLOBAL)"] * (other == "faiss")
    lines += [f"import {name}; {USES[name]}" for name in order + order]
    done = subprocess.run([sys.executable, "-c", "\n".join(lines)], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines() == [str(skim.sketch(pcs, 50).indices.tolist())] * 2
