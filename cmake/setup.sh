# shellcheck shell=bash
# What the quick start, the tests and CI share. Source it from the top of the checkout.

build_dir=${SKIM_BUILD_DIR:-build}
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}

build_packages=(g++ cmake make ninja-build libeigen3-dev libfaiss-dev libopenblas-openmp-dev zlib1g-dev
    libdeflate-dev libfast-float-dev libhdf5-dev liblzf-dev libcli11-dev nlohmann-json3-dev catch2)
# shellcheck disable=SC2034  # Read by the scripts that source this one.
test_packages=("${build_packages[@]}" python3-venv python3-dev ccache)

# Installs those of the named Debian or Ubuntu packages that are missing.
install_packages() {
    if [[ -n ${SKIM_NO_APT:-} ]] || ! command -v apt-get >/dev/null; then
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        if [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) != installed* ]]; then
            missing+=("$package")
        fi
    done
    if ((${#missing[@]} == 0)); then
        return
    fi
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "Missing packages need root: apt-get install ${missing[*]}" >&2
            echo "docs/getting-started.md shows how to build without root." >&2
            return 1
        fi
        as_root=(sudo)
    fi
    echo "Installing ${missing[*]}" >&2
    # One unreachable third-party source fails the update, but need not stop the installation.
    "${as_root[@]}" apt-get update -qq || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# Installs a requirements file into .venv, which is made if need be.
install_python_packages() {
    if [[ ! -x .venv/bin/pip ]]; then
        python3 -m venv .venv
    fi
    .venv/bin/pip install --quiet --disable-pip-version-check --no-compile -r "$1"
}

# Configures $build_dir with the given CMake options. A new folder uses Ninja; an existing one keeps its settings.
configure() {
    if [[ ! -f $build_dir/CMakeCache.txt ]]; then
        set -- -G Ninja "$@"
    fi
    cmake -S . -B "$build_dir" --log-level=WARNING "$@"
}
