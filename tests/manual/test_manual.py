"""Runs the fenced blocks of the README and the manual, and checks their links and options.

A page's blocks of one language run in order, as one program. Blocks of output or syntax are marked `text`.
"""

import os
import re
import runpy
import shutil
import subprocess
import warnings
from pathlib import Path

import matplotlib
import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)

#: Commands that other steps of CI run, each with the script and the words there that do so.
RUN_BY_CI = {
    "examples/quickstart.sh": (".ci/run", "\n    examples/quickstart.sh\n"),
    "tests/run.sh": (".ci/run", "\n    tests/run.sh "),
    "python3 -m venv .venv && source .venv/bin/activate": (".ci/wheel", "python3 -m venv"),
    'pip install ".[scanpy,dask]"': ("tests/run.sh", "pip wheel . "),  # .ci/wheel installs it.
}


def blocks(page, language):
    return [code for marked, code in FENCE.findall(page.read_text()) if marked == language]


def pages_with(language):
    return [pytest.param(page, id=page.name) for page in PAGES if blocks(page, language)]


def commands(block):
    """Its lines, joined where they continue, without comments."""
    lines = (re.sub(r"(^|\s+)#.*", "", line) for line in block.replace("\\\n", "").splitlines())
    return [line for line in lines if line]


def needs_conda(block):
    return block.startswith("micromamba ")


def is_measurement(block):
    """Benchmarks need their peers, real data or a quiet machine, so CI does not run them."""
    return "benchmarks" in block


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def run_shell(script):
    run("bash", "-euxo", "pipefail", "-c", script)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_block_has_a_language_that_is_run(page):
    assert {marked for marked, _ in FENCE.findall(page.read_text())} <= {"sh", "python", "r", "cpp", "cmake", "text"}
    prose = FENCE.sub("", page.read_text())
    assert not re.search(r"```|~~~|\n\n(    |\t)", prose), "a block is unmarked or indented"


@pytest.mark.parametrize("page", pages_with("sh"))
def test_shell(page, folder):
    script = []
    for block in blocks(page, "sh"):
        if is_measurement(block):
            assert page.name in ("benchmarks.md", "results.md")
            for name in re.findall(r"(?<![\w/])benchmarks[/.][\w/.]+", block):
                module = name.replace(".", "/")
                assert any((ROOT / path).exists() for path in (name, module, f"{module}.py")), name
            warnings.warn(f"not run: the commands that measure the figures of {page.name}", stacklevel=1)
        elif not needs_conda(block):
            script += commands(block)
    for command in RUN_BY_CI.keys() & script:
        file, words = RUN_BY_CI[command]
        assert words in (ROOT / file).read_text(), f"{file} no longer runs {command}"
    run_shell("\n".join(command for command in script if command not in RUN_BY_CI))


@pytest.mark.skipif("SKIM_TEST_CONDA" not in os.environ, reason="it builds skim anew; .ci/run conda runs it")
def test_conda(tmp_path, monkeypatch):
    (block,) = [block for page in PAGES for block in blocks(page, "sh") if needs_conda(block)]
    shutil.copytree(ROOT, tmp_path / "skim", ignore=shutil.ignore_patterns(".*", "build*"))
    monkeypatch.chdir(tmp_path / "skim")
    monkeypatch.setenv("MAMBA_ROOT_PREFIX", str(tmp_path / "mamba"))
    monkeypatch.delenv("SKIM_BUILD_DIR", raising=False)
    run_shell(f'set +u; eval "$(micromamba shell hook --shell bash)"\n{block}"$CONDA_PREFIX/bin/skim" --version')


@pytest.mark.parametrize("page", pages_with("python"))
def test_python(page, folder):
    matplotlib.use("agg")
    Path("example.py").write_text("\n".join(blocks(page, "python")))
    runpy.run_path("example.py")


@pytest.mark.parametrize("page", pages_with("r"))
def test_r(page, folder):
    if os.environ.get("CI") != "true" and not shutil.which("Rscript"):
        pytest.skip("Rscript, with Seurat 5, is not on the path")
    Path("example.R").write_text("\n".join(blocks(page, "r")))
    run("Rscript", "example.R")


def build_app(cmake, source, build):
    """Builds and runs a user's project, with skim installed and without optimisation."""
    prefix = Path("prefix").resolve()
    run("cmake", "--install", build, "--prefix", prefix)
    Path("app.cpp").write_text(source)
    start = "cmake_minimum_required(VERSION 3.22)\nproject(app CXX)\nadd_executable(app app.cpp)\n"
    Path("CMakeLists.txt").write_text(start + cmake.replace("/path/to/skim", str(ROOT)))
    # The checkout need not have the branch that an example fetches. .ci/package fetches from a repository.
    run("cmake", "-B", "app", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}", f"-DFETCHCONTENT_SOURCE_DIR_SKIM={ROOT}")
    run("cmake", "--build", "app")
    run("app/app")


@pytest.mark.parametrize(
    "cmake", [block for page in PAGES for block in blocks(page, "cmake")], ids=lambda text: text[:12]
)
def test_cmake(cmake, folder, build):
    build_app(cmake, "#include <skim/core/types.hpp>\nint main() { return skim::all_rows(1)[0]; }\n", build)


def test_cpp(folder, build):
    """All pages make one program, since to compile the library takes far longer than to run them."""
    includes, scopes = [], []
    for page in PAGES:
        lines = "".join(blocks(page, "cpp")).splitlines(keepends=True)
        includes += [line for line in lines if line.startswith("#include")]
        scopes += ["{\n", *(line for line in lines if not line.startswith("#include")), "}\n"]
    cmake = "find_package(skim CONFIG REQUIRED COMPONENTS io)\ntarget_link_libraries(app PRIVATE skim::io)\n"
    build_app(cmake, "".join([*includes, "int main() {\n", *scopes, "}\n"]), build)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CONTRIBUTING.md"], ids=lambda page: page.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", FENCE.sub("", page.read_text())):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_options_in_the_text_exist(folder):
    names = "sketch", "pca", "leverage", "project", "evaluate", "aggregate", "neighbours"
    helps = " ".join(run("skim", name, "--help") for name in names)
    option = re.compile(r"--[a-z][a-z0-9-]*")
    for page in PAGES:
        spans = re.findall(r"`([^`]*)`", FENCE.sub("", page.read_text()))
        named = option.findall(" ".join(span for span in spans if span.startswith(("--", "skim "))))
        assert page.name == "benchmarks.md" or set(named) <= set(option.findall(helps)), page.name
