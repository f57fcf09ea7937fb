# shellcheck shell=bash disable=SC2034  # The variables are read by the scripts that source this one.
# What the checks share. Source it from the top of the checkout.

source cmake/setup.sh

work=$PWD/build-ci
jobs=$CMAKE_BUILD_PARALLEL_LEVEL

# For the checks that call a compiler without CMake.
flags=(-std=c++20 -fopenmp -Wall -Wextra -Wpedantic -Wshadow -Werror -I "$PWD/include" -I "$PWD/tests"
    -isystem /usr/include/eigen3 -isystem /usr/include/hdf5/serial -isystem /usr/include/liblzf
    "-DSKIM_TEST_FIXTURES=\"$PWD/tests/fixtures\"")

# Lists the project's files, committed or not, that match the given git patterns.
files() {
    git ls-files --cached --others --exclude-standard -- "$@" | while read -r file; do
        if [[ -f $file ]]; then
            echo "$file"
        fi
    done
}

# With these, the headers only declare, and the .ipp files are sources.
compiled=(-DSKIM_COMPILED -DSKIM_IO_COMPILED)

# Prints one source file that stands for all the given ones, as CMake's unity builds do.
join_sources() {
    realpath "$@" | sed 's/.*/#include "&"/'
}

# Prints the folders of the headers that the Python binding needs.
python_includes() {
    .venv/bin/python -m nanobind --include_dir
    .venv/bin/python -c 'import sysconfig; print(sysconfig.get_path("include"))'
}

# unpack_packages FOLDER ARCHITECTURE PACKAGE...: for Debian packages that cannot be installed beside the others.
unpack_packages() {
    [[ ! -d $1/usr ]] || return 0
    mkdir -p "$1/lists/partial"
    local apt=(apt-get -qq -o "APT::Architecture=$2" -o "APT::Architectures=$2" -o "Dir::State::Lists=$1/lists"
        -o "Dir::Cache=$1" -o Dir::State::Status=/dev/null) package
    "${apt[@]}" update || true  # One unreachable third-party source fails the update.
    (cd "$1" && "${apt[@]}" download "${@:3}")
    for package in "$1"/*.deb; do
        dpkg-deb --extract "$package" "$1"
    done
}

# Runs a command while no other check is doing so through this function.
alone() {
    mkdir -p "$work"
    (flock 9 && "$@") 9>"$work/lock"
}
