// Prints a hash of the bits of each result of `skim` and `refined`, so that two machines can be compared.

#include <cstdint>
#include <iostream>
#include <skim/sketch.hpp>
#include <span>
#include <string>
#include <vector>

namespace {

using skim::Index;

/// Types of falling sizes, around an offset. Every value is exact, so that it is the same on any machine.
skim::RowMatrix<float> whole_number_cells(Index rows, Index cols) {
    const skim::detail::Random random(1, "cells");
    skim::RowMatrix<float> cells(rows, cols);
    for (Index row = 0; row < rows; ++row) {
        const skim::detail::Random type = random.fork(-1 - random.below(row, 1 + random.below(rows + row, 30)));
        const skim::detail::Random noise = random.fork(row);
        for (Index col = 0; col < cols; ++col) {
            const Index value = type.below(col, 1 << 20) + noise.below(col, 1 << 18) + noise.below(cols + col, 1 << 18);
            cells(row, col) = static_cast<float>(value) / (1 << 16);
        }
    }
    return cells;
}

template <typename Value>
void print_hash(const std::string& name, const Value* values, std::size_t count) {
    std::uint64_t hash = 0;
    for (const std::byte byte : std::as_bytes(std::span(values, count))) {
        hash = skim::detail::Random(hash, "").bits(static_cast<Index>(byte));
    }
    std::cout << name << ": " << count << " values, " << hash << '\n';
}

void print_sketch(const std::string& name, const skim::SketchResult& result) {
    print_hash(name + " picks", result.indices.data(), result.indices.size());
    print_hash(name + " weights", result.weights.data(), result.weights.size());
}

}  // namespace

int main() {
    struct Case {
        Index rows, cols, size;
    };
    for (const auto [rows, cols, size] : {Case{700, 3, 40}, {6000, 50, 300}, {30'000, 13, 1200}, {1500, 150, 100}}) {
        const skim::RowMatrix<float> cells = whole_number_cells(rows, cols);
        const std::string shape = std::to_string(rows) + " x " + std::to_string(cols);
        const skim::SketchResult result = skim::sketch(cells, size, {.seed = 1, .keep_feedback = true});
        print_hash(shape + " skim losses", result.feedback.data(), result.feedback.size());
        print_hash(shape + " skim clusters", result.cluster.data(), result.cluster.size());
        print_sketch(shape + " skim", result);
        print_sketch(shape + " refined", skim::sketch(cells, size, {.method = skim::Method::refined, .seed = 1}));
    }
}
