#!/usr/bin/env bash
# Installs what is missing, builds, and runs the tests and the examples. Arguments go to CMake.
# Tests on real data sets run if SKIM_TEST_DATA names their folder; otherwise they are listed as skipped.
set -euo pipefail
if [[ -n ${SKIM_TEST_DATA:-} && $SKIM_TEST_DATA != /* ]]; then
    export SKIM_TEST_DATA=$PWD/$SKIM_TEST_DATA
fi
cd "$(dirname "$0")/.."
source cmake/setup.sh

install_packages "${test_packages[@]}"
install_python_packages tests/requirements.txt
# Through ccache, the wheel's build takes the compiled library from the C++ build. For that, the two must call the
# compiler by one name, and each must give paths from its own folder.
export CXX=${CXX:-c++}
set -- "-DCMAKE_CXX_COMPILER_LAUNCHER=$(command -v ccache || true)" "$@"
configure -DSKIM_BUILD_COMMAND=ON -DSKIM_BUILD_TESTS=ON "$@"
build_dir=$(cd "$build_dir" && pwd)
CCACHE_BASEDIR=$build_dir cmake --build "$build_dir" --target skim_compiled skim_io_compiled

# The Python package is built as users build it, beside the C++ programs, and installed in the build folder.
rm -rf "$build_dir"/python-{wheel,site}
CCACHE_BASEDIR=$build_dir/python-build .venv/bin/pip wheel . --quiet --disable-pip-version-check --no-deps \
    --no-build-isolation -w "$build_dir/python-wheel" "-Cbuild-dir=$build_dir/python-build" "${@/#/-Ccmake.args=}" &
wheel_job=$!
status=0
cmake --build "$build_dir" --target skim_command tests || status=1
wait "$wheel_job"
((status == 0)) || exit 1
.venv/bin/python -m zipfile --extract "$build_dir"/python-wheel/*.whl "$build_dir/python-site"

# Tests run side by side, so a waiting thread must give up its core.
export OMP_WAIT_POLICY=passive
ctest --test-dir "$build_dir" --parallel "$CMAKE_BUILD_PARALLEL_LEVEL" --output-on-failure --no-tests=error || status=1
grep '^SKIPPED' "$build_dir/Testing/Temporary/LastTest.log" || true
export SKIM_COMMAND=$build_dir/bin/skim
.venv/bin/pytest tests/command -n auto --maxprocesses 4 || status=1
PYTHONPATH=$build_dir/python-site .venv/bin/pytest tests/python -n auto --maxprocesses 4 || status=1

if ((status == 0)); then
    echo "All tests passed."
else
    echo "Some tests FAILED." >&2
fi
exit "$status"
