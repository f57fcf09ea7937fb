"""Every kind of output of every subcommand, under every way in which writing fails."""

import os
import resource
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import anndata
import numpy as np
import pytest
import scipy.sparse

SKETCH = "sketch in.h5ad -n 200 -o /dev/null"
PROJECT = "project in.h5ad --sketch sketch.csv"
EVALUATE = "evaluate in.h5ad --sketch sketch.csv"
STREAMS = [
    "sketch in.h5ad -n 200 -o out.csv",
    f"{SKETCH} --details out.csv.gz",
    f"{SKETCH} --report out.html",
    f"{SKETCH} --subset out.csv",
    f"{SKETCH} --subset out.npy",
    "pca in.h5ad -o out.csv",
    "pca in.h5ad -o /dev/null --loadings out.csv",
    "leverage in.h5ad -o out.csv",
    f"{PROJECT} --label type -o out.csv",
    f"{PROJECT} --counts --pca out.csv",
    f"{EVALUATE} --label type -o out.json",
    f"{EVALUATE} -o /dev/null --report out.html",
]
FILES = [f"{SKETCH} --subset out.h5ad", "sketch in.npy -n 200 -o /dev/null --subset out.h5ad"]
ALL = [*STREAMS, *FILES, f"{SKETCH} --subset out"]


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    random = np.random.default_rng(0)
    pcs = random.normal(size=(300, 4))
    counts = scipy.sparse.csr_matrix(random.poisson(2, size=(300, 60)).astype("f4"))
    anndata.AnnData(counts, {"type": random.integers(20, size=300)}, obsm={"X_pca": pcs}).write_h5ad(folder / "in.h5ad")
    np.save(folder / "in.npy", pcs)
    (folder / "sketch.csv").write_text("".join(f"{cell}\n" for cell in range(60)))
    return folder


@pytest.fixture(autouse=True)
def _copy_inputs(skim, inputs):
    shutil.copytree(inputs, ".", dirs_exist_ok=True)


def contents(folder="."):
    return {path: path.is_file() and not path.is_symlink() and path.read_bytes() for path in Path(folder).rglob("*")}


def file_size_limit(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.mark.heavy  # LLVM's OpenMP needs a file of its own.
@pytest.mark.parametrize("call", ALL)
def test_a_disk_that_fills_at_any_point(skim, call):
    *_, name = words = call.split()
    skim(*words)
    size = max(path.stat().st_size for path in [Path(name), *Path(name).glob("*")] if path.is_file())
    shutil.rmtree("out", ignore_errors=True)
    before = contents()
    for room in (0, size // 2, size - 1):
        assert f"{name}: cannot write: File too large" in skim.error(*words, preexec_fn=file_size_limit(room))
        assert contents() == before


@pytest.mark.heavy
def test_a_full_temporary_folder(skim, monkeypatch):
    monkeypatch.setenv("TMPDIR", ".")
    before = contents()
    for name in ("in.h5ad", "in.npy"):
        error = skim.error("sketch", "-", "-n", 5, input=Path(name).read_bytes(), preexec_fn=file_size_limit(1000))
        assert "(TMPDIR): cannot write" in error and contents() == before


@pytest.mark.parametrize("call", STREAMS)
def test_a_full_device_and_a_closed_pipe(skim, call):
    *_, name = words = call.split()
    os.symlink("/dev/stdout", name)
    before = contents()
    with open("/dev/full", "w") as full:
        assert f"{name}: cannot write: No space left" in skim.error(*words, stdout=full)
    reader, writer = os.pipe()
    os.close(reader)
    assert skim(*words, "-q", stdout=writer, status=-signal.SIGPIPE).stderr == ""
    os.close(writer)
    assert contents() == before


def test_help_and_closed_streams(skim):
    with open("/dev/full", "w") as full:
        assert "No space left" in skim.error("--help", stdout=full)
    assert "standard output: cannot write" in skim.error("leverage", "in.npy", preexec_fn=lambda: os.close(1))
    assert "standard input: the file is empty" in skim.error("leverage", "-", preexec_fn=lambda: os.close(0))


@pytest.mark.parametrize("call", [call for call in ALL if "/dev/null" in call])
def test_an_interruption_after_one_output_is_written(skim, call):
    os.mkfifo("pipe")  # Has no reader, so the command waits with its other output written.
    before = contents()
    command = skim.argv(*call.replace("/dev/null", "pipe").split(), "-q")
    options = {"stderr": subprocess.PIPE, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen(command, **options) as process:
        while not any(files for folder, _, files in os.walk(".") if folder != "."):
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.005)
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=30)[1] == b"" and process.returncode == -signal.SIGINT
    assert contents() == before


def test_an_unwritable_folder(skim):
    with tempfile.TemporaryDirectory() as folder:  # Unlike the test's own, it can be reached by any user.
        shutil.copytree(".", folder, dirs_exist_ok=True)
        skim.program, skim.folder = shutil.copy(skim.program, folder), folder
        os.mkdir(f"{folder}/closed", 0)
        os.chmod(folder, 0o555)
        user = 65534 if os.geteuid() == 0 else None
        skim(*SKETCH.split(), user=user)
        assert "closed: cannot list the folder: Permission denied" in skim.error("pca", "closed", user=user)
        for words in map(str.split, ALL):
            assert f"{words[-1]}: cannot write: Permission denied" in skim.error(*words, user=user)


@pytest.mark.parametrize("call", [*STREAMS, *FILES])
def test_an_output_that_is_an_input(skim, call):
    *_, name = words = call.split()
    for source in {words[1], "sketch.csv"} & set(words):
        for link in (os.symlink, os.link):
            link(source, name)
            before = contents()
            assert "is also an input" in skim.error(*words)
            assert contents() == before
            os.remove(name)


def test_every_option_that_names_an_input_protects_it(skim):
    skim(*SKETCH.split(), "--subset", "tenx")
    before = contents()
    for call in [
        *(f"sketch in.h5ad -n 9 --by type --report r.html --{word}" for word in ["meta", "include", "exclude", "umap"]),
        *(f"project in.h5ad --sketch in.npy --{word}" for word in ["values", "umap", "label type --meta"]),
        *(f"pca tenx --{word}" for word in ["features", "barcodes", "features-file"]),
    ]:
        assert "is also an input" in skim.error(*call.split(), "sketch.csv", "-o", "sketch.csv")
    for name in ("matrix.mtx.gz", "barcodes.tsv.gz", "features.tsv.gz"):
        for source in ("tenx", "tenx/matrix.mtx.gz"):
            assert "is also an input" in skim.error("pca", source, "-o", f"tenx/{name}")
    assert "not an empty folder" in skim.error("sketch", "tenx", "-n", 9, "--subset", "tenx")
    assert contents() == before
