// The libFuzzer targets. They share one program, to be compiled once, and SKIM_FUZZ names the one to run.
// An input is two bytes that choose options, and then the file or, for HDF5, the choices that make it.

#include <map>

#include "fuzz.hpp"
#include "hdf5_maker.hpp"
#include "skim/io/cell_tables.hpp"
#include "skim/io/lists.hpp"
#include "skim/io/stored_sketch.hpp"
#include "skim/io/subset.hpp"
#include "skim/io/text/records.hpp"

namespace {

using namespace skim;
using namespace skim::fuzz;

void fuzz_text_matrix(const std::string& path, unsigned common, unsigned layout) {
    const auto flag = [](unsigned bits) { return (bits & 2U) != 0 ? std::optional((bits & 1U) != 0) : std::nullopt; };
    io::OpenOptions options = options_from(common);
    options.text.header = flag(layout);
    options.text.names = flag(layout >> 2U);
    options.text.all_columns = (layout & 16U) != 0;
    if (const unsigned choice = layout >> 5U; choice > 3) {
        options.text.separator = io::detail::separators[choice - 4];
    } else if (choice == 3) {
        options.text.ignored_columns = {"2"};
    } else if (choice > 0) {
        options.text.decimal = choice == 1 ? '.' : ',';
    }
    check_file(path, options, (common & 16U) != 0);
}

void check_rows(std::span<const Index> rows, Index count) {
    require(std::ranges::adjacent_find(rows, std::greater_equal()) == rows.end(), "rows ascend");
    require(rows.empty() || (rows.front() >= 0 && rows.back() < count), "rows are in range");
}

void check_labels(const std::vector<io::Annotation>& columns, Index cells) {
    for (const io::Annotation& column : columns) {
        const auto is_known = [&](std::int32_t code) { return code >= -1 && code < std::ssize(column.levels); };
        require(std::ssize(column.codes) == cells && std::ranges::all_of(column.codes, is_known), "cells have labels");
    }
}

/// Reads the file as a table of labels or values, a sketch or a list, for an input with or without names.
void fuzz_cell_table(const std::string& path, unsigned kind) {
    static const io::Dataset named = io::open(write_file("named.csv", ",A,B\nc0,.5,.1\nc1,.2,.3\nc2,.7,.4\n"));
    static const io::Dataset bare = io::open(write_file("bare.csv", ".5,.1\n.2,.3\n.7,.4\n"));
    const io::Dataset& input = (kind & 1U) != 0 ? bare : named;
    const std::vector<Index> some = {0, 2};
    switch ((kind >> 1U) % 5) {
        case 0:
            return check_labels(io::read_annotations(path, input, {"type"}, {some, kind > 127}), input.rows());
        case 1:
            return require(io::read_cell_values(path, input, some, kind > 127).values.rows() == 2, "a row a cell");
        case 2:
            return check_rows(io::read_sketch(path, input).indices, input.rows());
        case 3:
            return check_rows(io::read_cell_list(path, input), input.rows());
        default:
            return check_rows(io::read_gene_list(path, input).genes, input.cols());
    }
}

void fuzz_text(unsigned common, unsigned own, std::string_view bytes) {
    const std::string path = write_file("in.csv", bytes);
    common < 128 ? fuzz_text_matrix(path, common, own) : may_refuse([&] { fuzz_cell_table(path, own); });
}

/// A bare matrix or, with two form feeds, a folder of matrix, barcodes and features.
void fuzz_market(unsigned common, unsigned own, std::string_view bytes) {
    io::OpenOptions options = options_from(common);
    options.feature_type = std::array{"", "", "all", "peaks"}[own % 4];
    const std::size_t first = bytes.find('\f');
    const std::size_t last = bytes.rfind('\f');
    if (first == last) {
        return check_file(write_file("bare.mtx", bytes), options, (common & 16U) != 0);
    }
    std::filesystem::create_directory(path_of("tenx"));
    write_file("tenx/matrix.mtx", bytes.substr(0, first));
    write_file("tenx/barcodes.tsv", bytes.substr(first + 1, last - first - 1));
    write_file("tenx/features.tsv", bytes.substr(last + 1));
    check_file(path_of("tenx"), options, (common & 16U) != 0);
}

void fuzz_npy(unsigned common, unsigned own, std::string_view bytes) {
    std::string path = write_file("in.npy", bytes);
    if (own > 200) {
        gzFile file = gzopen(path.c_str(), "wb1");
        gzfwrite(bytes.data(), 1, bytes.size(), file);
        gzclose(file);
    }
    check_file(path, options_from(common), (common & 16U) != 0);
}

void fuzz_hdf5(unsigned common, unsigned own, std::string_view bytes) {
    FuzzedDataProvider choices(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
    io::OpenOptions options = options_from(common & 7U);
    options.text.memory_limit = (common & 16U) != 0 ? 50 : 1U << 20U;
    options.feature_type = (common & 8U) != 0 ? "all" : "";
    const std::string path = path_of(own % 4 == 0 ? "in.h5" : "in.h5ad");
    Hdf5Maker maker(path, choices);
    if (own % 4 == 0) {
        std::move(maker).make_tenx();
        options.genome = own > 200 ? "a" : "";
    } else {
        std::move(maker).make_h5ad();
        options.layer = options.counts ? std::array{"", "", "raw", "counts"}[own % 4] : "";
    }
    may_refuse([&] {
        const io::Dataset input = io::open(path, options, serial);
        may_refuse([&] { check_dataset(input); });
        for (const std::string& column : input.obs_columns) {
            may_refuse([&] { check_labels(io::read_annotations(input, {column}), input.rows()); });
        }
        if (input.h5ad) {  // As a table of its own cells, and as their sketch.
            const std::vector<Index> first = {0};
            may_refuse([&] { check_labels(io::read_annotations(path, input, {"type"}), input.rows()); });
            may_refuse([&] {
                require(io::read_cell_values(path + ":X_pca", input, first, true).values.rows() == 1, "a row a cell");
            });
            may_refuse([&] { check_rows(io::StoredSketch(path).picks(input).indices, input.rows()); });
        }
        if (common > 127 && input.cols() < 1000) {
            io::Outputs outputs;
            const Selection last{{input.rows() - 1}, {1}};
            io::write_subset(outputs.add(path_of("out.h5ad"), io::OutputKind::file), input, last, serial);
        }
    });
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const auto target = [] {
        const char* name = std::getenv("SKIM_FUZZ");
        const std::map<std::string, decltype(&fuzz_text)> targets = {
            {"text", fuzz_text}, {"market", fuzz_market}, {"npy", fuzz_npy}, {"hdf5", fuzz_hdf5}};
        require(name != nullptr && targets.contains(name), "SKIM_FUZZ is text, market, npy or hdf5");
        return targets.at(name);
    }();
    if (size >= 2) {
        target(data[0], data[1], {reinterpret_cast<const char*>(data) + 2, size - 2});
    }
    return 0;
}
