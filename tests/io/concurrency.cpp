#include <future>

#include "io/files.hpp"
#include "skim/io/cell_tables.hpp"
#include "skim/io/subset.hpp"
#include "support/shared_data.hpp"

namespace {

/// Saves every other cell of `input` at `path`.
void save_half(const skim::io::Dataset& input, const std::string& path) {
    skim::Selection half;
    for (skim::Index cell = 0; cell < input.rows(); cell += 2) {
        half.indices.push_back(cell);
        half.weights.push_back(2);
    }
    skim::io::Outputs outputs;
    skim::io::write_subset(outputs.add(path, skim::io::output_kind(skim::io::subset_format(path))), input, half, {2});
    outputs.commit();
}

/// What is left of the counts in `path` after a way through an h5ad and a table, whose names start with `job`.
std::string after_round_trip(const std::string& path, const skim::test::Folder& folder, const std::string& job) {
    save_half(skim::io::open(path, {.counts = true}, {2}), folder / (job + ".h5ad"));
    const skim::io::Dataset half = skim::io::open(folder / (job + ".h5ad"), {.counts = true}, {2});
    save_half(half, folder / (job + ".csv"));
    return folder.read(job + ".csv") + skim::io::read_annotations(half, {"sketch_weight"})[0].levels[0];
}

}  // namespace

TEST_CASE("a user's threads can read and write every format at once", "[concurrency]") {
    const skim::test::Folder folder;
    std::string text = "cell,A,B,C\n";
    for (int cell = 0; cell < 400; ++cell) {
        text += skim::detail::message("c", cell, ',', cell % 3, ',', cell % 7, ',', cell % 11, '\n');
    }
    std::vector<std::string> paths = {folder.write("in.csv", text)};
    for (const char* name : {"in.h5ad", "in.npy", "in.tsv.gz", "tenx"}) {
        save_half(skim::io::open(paths[0], {.counts = true}), paths.emplace_back(folder / name));
    }
    if (const auto formats = skim::test::shared_data("formats")) {
        for (const char* name : {"10x_v6.h5", "anndata_0.7.8.h5ad", "pbmc68k_reduced.h5ad"}) {
            paths.push_back(*formats / name);
        }
    }

    std::vector<std::future<std::string>> jobs;
    for (std::size_t job = 0; job < 3 * paths.size(); ++job) {
        jobs.push_back(
            std::async(std::launch::async, after_round_trip, paths[job / 3], std::cref(folder), std::to_string(job)));
    }
    for (std::size_t job = 0; job < jobs.size(); ++job) {
        CAPTURE(paths[job / 3]);
        const std::string together = jobs[job].get();
        CHECK(together.size() > 100);
        CHECK((together == after_round_trip(paths[job / 3], folder, "alone")));
    }
}
