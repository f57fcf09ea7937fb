#!/usr/bin/env bash
# tests/fuzz/run.sh [SECONDS [TARGET...]]: fuzzes text, market, npy and hdf5 in turn, for 600 s each by default.
# The corpus grows from run to run in build/fuzz, where an input that fails is also left. To replay one:
#     SKIM_FUZZ=text build/fuzz/fuzz build/fuzz/text-crash-...
set -euo pipefail
cd "$(dirname "$0")/../.."
source cmake/setup.sh

seconds=${1:-600}
targets=("${@:2}")
((${#targets[@]})) || targets=(text market npy hdf5)
build_dir=$build_dir/fuzz

install_packages "${build_packages[@]}" clang libomp-dev libclang-rt-dev llvm python3
configure -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_BUILD_TYPE=None -DSKIM_BUILD_FUZZERS=ON
cmake --build "$build_dir" --target fuzz
python3 tests/fuzz/seeds.py "$build_dir/corpus"

# Freed memory is soon used again, which makes HDF5 several times faster.
export ASAN_OPTIONS=${ASAN_OPTIONS:-quarantine_size_mb=32:malloc_context_size=8}
for target in "${targets[@]}"; do
    SKIM_FUZZ=$target "$build_dir/fuzz" "$build_dir/corpus/$target" "-dict=$build_dir/corpus/words" \
        "-artifact_prefix=$build_dir/$target-" "-max_total_time=$seconds" -max_len=4096 -timeout=20 \
        -malloc_limit_mb=1024 -print_final_stats=1
done
